"""The stages of the front end, in order."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import cast

from tpal._lowered import Lowered, Request, Rows
from tpal._trace import Trace
from tpal._traits import Traits
from tpal.errors import KernelError, Span, UnsupportedError
from tpal.frontend.emit.functions import Functions
from tpal.frontend.infer.plans import Settings, find_reachable
from tpal.frontend.infer.solver import Solver
from tpal.frontend.ir import printer
from tpal.library import tables
from tpal.types import Constant, Container, Tuple, Type
from tpal.types.containers import list_contents, outline, walk
from tpal.types.objects import typeof

#: Each level of a kernel's syntax, and of its calls, takes a dozen frames here.
_EXTRA_FRAMES = 12_000


def _pin_constants(result: Type, trace: Trace) -> None:
    """The code returns the very objects that it was compiled for."""
    for type in walk(result):
        if isinstance(type, Constant):
            trace.pin(type.value)


def _list_arrays(trace: Trace) -> Iterator[tuple[int, Type]]:
    """Yields those from outside that the kernel can have used, and drops the rest."""
    for position in trace.arrays:
        try:
            yield position, typeof(trace.objects[position])
        except TypeError:
            trace.leaves.remove(position)


def _pin_in_containers(types: Sequence[Type], trace: Trace) -> None:
    for contents in list_contents(types):
        for field in contents.fields:
            _pin_constants(field, trace)


def _type_arguments(arguments: Sequence[object], is_numba: bool) -> tuple[Type, ...]:
    types = tuple(map(typeof, arguments))
    # Containers that look alike may be one and the same, and so need one layout.
    alike: dict[object, Container] = {}
    pending = [*types]
    while pending:
        for each in walk(pending.pop()):
            if isinstance(each, Container):
                pending += each.contents.fields
                each.contents.unifies = is_numba
                each.merge(alike.setdefault(outline(each), each))
    return types


def _lower(
    function: FunctionType, arguments: Sequence[object], trace: Trace, request: Request
) -> Lowered:
    traits, solver = request.traits, Solver(trace)
    parameters = _type_arguments(arguments, traits.is_numba)
    boundscheck = request.options.check or request.boundscheck
    settings = Settings(boundscheck, traits._replace(signatures=(), locals=()))
    kernel = solver.solve(solver.translate(function, traits), parameters, settings)
    whole = Tuple(parameters)
    prologue = None
    if tables.holds_tables(whole):
        source = cast(FunctionType, tables.prepare_arguments)
        prepare = solver.translate(source, Traits())
        prologue = solver.solve(prepare, (whole,), settings)
    _pin_constants(kernel.result, trace)
    _pin_in_containers([kernel.result, *parameters], trace)
    functions = Functions(dict(_list_arrays(trace)))
    try:
        interface = functions.write_kernel(kernel, prologue, request.disjoint)
    except KernelError as error:
        error.span = error.span or kernel.function.span
        raise
    own = (each for each in find_reachable([kernel]) if not each.function.is_library)
    typed = "\n".join(printer.show(each.function, each.types) for each in own)
    module = functions.module
    return Lowered(
        module.text(),
        typed.encode(errors="surrogateescape"),
        [*interface.parameters.values()],
        [leaf for _, leaf in interface.results],
        interface.layout,
        Rows(interface.containers, interface.result_row, module.printed),
        module.failures,
        module.remarks,
    )


def lower(
    function: FunctionType, arguments: Sequence[object], trace: Trace, request: Request
) -> Lowered:
    """Specialises `function` for `arguments`, which are in the order of its variables.

    Raises a `KernelError` if that cannot be done.
    """
    sys.setrecursionlimit(sys.getrecursionlimit() + _EXTRA_FRAMES)
    try:
        return _lower(function, arguments, trace, request)
    except RecursionError:
        code = function.__code__
        raise UnsupportedError(
            f"`{code.co_name}` is nested too deeply to be compiled",
            "split its longest expression, or chain of branches or of calls",
            Span(code.co_filename, code.co_firstlineno, code.co_name, "", 0, 0),
        ) from None
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - _EXTRA_FRAMES)
