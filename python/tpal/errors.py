"""The errors and warnings of `tpal.jit` and `tpal.compile`."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

__all__ = [
    "CompileError",
    "CompileWarning",
    "Diagnostic",
    "KernelError",
    "RaceError",
    "SerialLoopWarning",
    "Span",
    "TypingError",
    "UnsupportedError",
]


def _display_width(text: str) -> int:
    return sum(
        0
        if unicodedata.combining(character)
        else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )


class Span(NamedTuple):
    """A part of one line of source. Columns count characters, from 0."""

    filename: str
    lineno: int
    function: str
    line: str
    start: int
    end: int

    @property
    def text(self) -> str:
        """The part that is underlined."""
        return self.line[self.start : self.end]

    def __str__(self) -> str:
        place = f'  File "{self.filename}", line {self.lineno}, in {self.function}'
        if not self.text:
            return place
        margin = " " * _display_width(self.line[: self.start].lstrip())
        underline = "^" * _display_width(self.text)
        return f"{place}\n    {self.line.strip()}\n    {margin}{underline}"


class KernelError(Exception):
    """A kernel cannot be compiled.

    `span` is the offending expression, `hint` suggests a way out, and `callers`
    are the calls that led there, outermost first.
    """

    def __init__(self, message: str, hint: str = "", span: Span | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint
        self.span = span
        self.callers: list[Span] = []

    def __str__(self) -> str:
        spans = [*self.callers, self.span] if self.span else []
        return "\n".join(
            [self.message, *map(str, spans), *[f"hint: {self.hint}"] * bool(self.hint)]
        )


class UnsupportedError(KernelError, NotImplementedError):
    """A kernel uses a part of Python or NumPy that cannot be compiled."""


class TypingError(KernelError, TypeError):
    """A value in a kernel has no type, or not one that its use allows."""


class RaceError(KernelError):
    """`check=True` has found two accesses that break a promise of independence."""

    def __init__(self, message: str, hint: str = "", span: Span | None = None) -> None:
        super().__init__(
            message, hint or "order the two accesses, or drop the promise", span
        )


class Diagnostic(NamedTuple):
    """What the compiler says about a place in MLIR or in a kernel.

    `filename` is empty if the place is not known. `text` is the whole as the tools
    print it, with the line of source and any notes.
    """

    severity: str
    message: str
    filename: str
    line: int
    column: int
    text: str


class CompileError(Exception):
    """MLIR cannot be parsed, verified, lowered or linked, as `diagnostics` say."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(diagnostic.text for diagnostic in self.diagnostics)


class CompileWarning(UserWarning):
    """The compiler has warned."""


class SerialLoopWarning(CompileWarning):
    """A loop that was marked parallel stays serial."""
