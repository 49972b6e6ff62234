"""MLIR's diagnostics, and the exception that carries them."""

from typing import Literal, NamedTuple


class Diagnostic(NamedTuple):
    """One message of MLIR's. A note follows the message that it explains."""

    severity: Literal["error", "warning", "remark", "note"]
    message: str
    file: str | None = None
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        place = "" if self.file is None else f"{self.file}:{self.line}:{self.column}: "
        return f"{place}{self.severity}: {self.message}"


class Error(Exception):
    """IR could not be built, parsed, verified or transformed."""

    __module__ = "tpal.ir"

    def __init__(self, diagnostics: tuple[Diagnostic, ...]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(str(d) for d in self.diagnostics if d.severity != "remark")


def error(message: str) -> Error:
    return Error((Diagnostic("error", message),))
