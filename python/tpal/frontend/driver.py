"""The stages of the front end, in order."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from types import FunctionType

import tpal.library  # noqa: F401
from tpal._lowered import Lowered
from tpal._trace import Trace
from tpal.errors import KernelError, Span, UnsupportedError
from tpal.frontend.emit.functions import Functions, find_reachable
from tpal.frontend.infer.plans import Settings
from tpal.frontend.infer.solver import Solver
from tpal.frontend.ir import printer
from tpal.types import Constant, Record, Type, members
from tpal.types.objects import typeof
from tpal.types.promotion import NUMPY

#: Each level of a kernel's syntax, and of its calls, takes a dozen frames here.
_EXTRA_FRAMES = 12_000


def _pin_constants(result: Type, trace: Trace) -> None:
    """The code returns the very objects that it was compiled for."""
    for type in members(result):
        if isinstance(type, Constant):
            trace.pin(type.value)
        for item in type.items if isinstance(type, Record) else ():
            _pin_constants(item, trace)


def _list_arrays(trace: Trace) -> Iterator[tuple[int, Type]]:
    """Yields those from outside that the kernel can have used, and drops the rest."""
    for position in trace.arrays:
        try:
            yield position, typeof(trace.objects[position])
        except TypeError:
            trace.leaves.remove(position)


def _lower(
    function: FunctionType,
    arguments: Sequence[object],
    trace: Trace,
    boundscheck: bool | None,
) -> Lowered:
    parameters = tuple(map(typeof, arguments))
    kernel = Solver(trace).solve(function, parameters, Settings(boundscheck, NUMPY))
    _pin_constants(kernel.result, trace)
    functions = Functions(dict(_list_arrays(trace)))
    try:
        interface = functions.write_kernel(kernel)
    except KernelError as error:
        error.span = error.span or kernel.function.span
        raise
    own = (each for each in find_reachable(kernel) if not each.function.is_library)
    typed = "\n".join(printer.show(each.function, each.types) for each in own)
    module = functions.module
    return Lowered(
        module.text(),
        typed.encode(errors="surrogateescape"),
        *interface,
        module.failures,
        module.remarks,
    )


def lower(
    function: FunctionType,
    arguments: Sequence[object],
    trace: Trace,
    boundscheck: bool | None,
) -> Lowered:
    """Specialises `function` for `arguments`, which are in the order of its variables.

    Raises a `KernelError` if that cannot be done.
    """
    sys.setrecursionlimit(sys.getrecursionlimit() + _EXTRA_FRAMES)
    try:
        return _lower(function, arguments, trace, boundscheck)
    except RecursionError:
        code = function.__code__
        raise UnsupportedError(
            f"`{code.co_name}` is nested too deeply to be compiled",
            "split its longest expression, or chain of branches or of calls",
            Span(code.co_filename, code.co_firstlineno, code.co_name, "", 0, 0),
        ) from None
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - _EXTRA_FRAMES)
