"""A compiled MLIR module, as data that the disk cache can hold."""

from __future__ import annotations

import operator
import os
import re
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from tpal import _runtime, _services
from tpal.errors import (
    CompileError,
    CompileWarning,
    Diagnostic,
    RaceError,
    SerialLoopWarning,
)

PointForm: TypeAlias = Literal["poll", "rollforward"]

FloatingPoint: TypeAlias = Literal["default", "strict"]

Product: TypeAlias = Literal["image", "mlir", "llvm", "asm"]

#: Machine code, as python/lib/compile/Link.h describes it.
Image: TypeAlias = tuple[Any, ...]

#: How a function's results make one Python value. None stands for the next
#: result, and `(value,)` for a constant. `(make, layouts)` is what `make` makes
#: of those; with None for `make`, the next result says which of them it is.
Layout: TypeAlias = "tuple[object] | tuple[object, Sequence[Layout]] | None"

#: Held while compiling. A fork waits for it, or the child would inherit the
#: locks of a compiler thread that it does not have.
compiler_lock = threading.RLock()
os.register_at_fork(
    before=compiler_lock.acquire,
    after_in_parent=compiler_lock.release,
    after_in_child=compiler_lock.release,
)


class Options(NamedTuple):
    """The user's choices that change the machine code."""

    serial: bool
    prppt: PointForm
    max_strip: int
    check: bool = False
    #: Whether the code is for the simulator.
    metered: bool = False
    fp: FloatingPoint = "default"

    def checked(self) -> Options:
        if self.prppt not in ("poll", "rollforward"):
            raise ValueError(
                f"prppt must be 'poll' or 'rollforward', not {self.prppt!r}"
            )
        if self.fp not in ("default", "strict"):
            raise ValueError(f"fp must be 'default' or 'strict', not {self.fp!r}")
        if not 0 <= operator.index(self.max_strip) < 2**63:
            raise ValueError("max_strip must be a count of iterations, or 0 for any")
        return self._replace(
            serial=bool(self.serial),
            max_strip=int(self.max_strip),
            check=bool(self.check),
        )


class Slot(NamedTuple):
    """A parameter or a result. An extent that is None is dynamic."""

    #: As MLIR or the front end prints it.
    type: str
    dtype: str
    #: Whether the unsigned dtype of the same width will do too.
    is_signless: bool
    is_array: bool
    is_tensor: bool
    #: None if the rank is unknown.
    shape: list[int | None] | None
    #: In elements. None for the identity layout. Empty if the rank is unknown, and
    #: any strides will do.
    strides: list[int | None] | None
    offset: int
    is_written: bool
    #: Whether a scalar result is NumPy's, not Python's.
    is_boxed: bool = False


class Signature(NamedTuple):
    """A public function."""

    name: str
    type: str
    #: Why it cannot be called, if it cannot.
    obstacle: str
    trampoline: int
    parameters: list[Slot]
    results: list[Slot]


class Explanation(NamedTuple):
    """What to raise for a failed call, and the frame to add to its traceback."""

    exception: BaseException
    filename: str
    line: int
    function: str


class Program(NamedTuple):
    """All that it takes to run a module, or else one of its listings."""

    diagnostics: list[Diagnostic]
    functions: list[Signature]
    #: The file, line and column of each symbol.
    declarations: dict[str, tuple[str, int, int]]
    retains_buffers: bool
    image: Image
    listing: str

    def load(
        self,
        options: Options,
        libraries: Sequence[str] = (),
        addresses: dict[str, int] | None = None,
    ) -> _runtime.Code:
        """Warns of what the compiler warned of, and maps the code."""
        is_in_order = options.serial or options.check
        for diagnostic in dict.fromkeys(self.diagnostics):
            if diagnostic.severity == "warning":
                _warn(diagnostic, CompileWarning)
            elif "stays serial" in diagnostic.message and not is_in_order:
                _warn(diagnostic, SerialLoopWarning)
        known = _services.find_addresses(self.declarations) | (addresses or {})
        try:
            return _runtime.Code(
                self.image,
                known,
                libraries,
                not self.retains_buffers,
                options.metered,
            )
        except KeyError as error:
            symbol: str = error.args[0]
        place = self.declarations.get(symbol.removeprefix("_mlir_ciface_"), ("", 0, 0))
        message = (
            f"undefined symbol '{symbol}': it is in neither the program, "
            "its shared_libs nor this process"
        )
        prefix = "{}:{}:{}: ".format(*place) if place[0] else ""
        raise CompileError(
            [Diagnostic("error", message, *place, f"{prefix}error: {message}")]
        )

    def report(self) -> str:
        """Says what became of each parallel loop and `par`, a line for each."""
        remarks = {
            (each.filename, each.line, each.column, each.message): None
            for each in self.diagnostics
            if each.severity == "remark"
        }
        ordered = sorted(remarks, key=lambda remark: remark[:3])
        return "\n".join("{}:{}:{}: {}".format(*remark) for remark in ordered)


def _warn(diagnostic: Diagnostic, category: type[Warning]) -> None:
    filename = diagnostic.filename or "<unknown>"
    warnings.warn_explicit(diagnostic.message, category, filename, diagnostic.line)


def build(
    source: bytes,
    filename: str,
    options: Options,
    *,
    is_kernel: bool = False,
    disjoint: bool = False,
    emit: Product = "image",
) -> Program:
    """Compiles MLIR text or bytecode. Only this loads MLIR and LLVM."""
    with compiler_lock:
        from tpal import _compiler

        succeeded, messages, functions, *rest = _compiler.compile(
            source,
            filename.encode(errors="replace").decode(),
            serial=options.serial,
            check=options.check,
            rollforward=options.prppt == "rollforward",
            strict=options.fp == "strict",
            is_kernel=is_kernel,
            disjoint=disjoint,
            metered=options.metered,
            max_strip=options.max_strip,
            emit=emit,
        )
    diagnostics = [
        Diagnostic._make((severity, message, *place, text.rstrip()))
        for severity, message, place, text in messages
    ]
    if not succeeded:
        raise CompileError([each for each in diagnostics if each.severity == "error"])
    signatures = [
        Signature._make((*head, *([Slot(*slot) for slot in each] for each in lists)))
        for head, lists in ((function[:4], function[4:]) for function in functions)
    ]
    return Program(diagnostics, signatures, *rest)


#: The exception for each kind of failure that a message may start with.
_FAILURES: dict[str, Callable[[str], Exception]] = {
    "assertion failed": AssertionError,
    "division by zero": ZeroDivisionError,
    "index out of bounds": IndexError,
    "out of memory": MemoryError,
    "overflow": OverflowError,
    "overlap": ValueError,
    "race": RaceError,
    "recursion": RecursionError,
    "wrong shape": ValueError,
}


def explain(function: str, message: bytes) -> Explanation:
    """Takes apart the message with which a call of `function` failed."""
    text = os.fsdecode(message)
    failure = re.fullmatch(
        rf"(?:(.*?):(\d+):\d+: )?error: ({'|'.join(_FAILURES)}): (.*)", text, re.DOTALL
    )
    if not failure:
        return Explanation(RuntimeError(text), "", 0, function)
    filename, line, kind, detail = failure.groups("")
    return Explanation(_FAILURES[kind](detail), filename, int(line or 0), function)
