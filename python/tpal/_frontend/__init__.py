"""The front end of `tpal.jit`: from a Python function to an MLIR module.

It interprets the syntax tree with types in place of values, and emits ops as it
goes. Each layer uses only those listed before it:

- emit, machine, casts, values: ops, numbers and the other values
- memory, buffers: arrays, and who frees them
- kinds, passing, regions, parallel: control flow, where types are inferred
- integers, floats, ufuncs, operators: arithmetic
- elementwise, indexing, sequences, comparisons, raising: operations on values
- library: the functions of Python and NumPy, as tables
- source, liveness, units, outside, flow, generators, refusals: syntax and names
- reductions, races, distances, affine: analyses of loops
- frame, expressions, calls, assignments, statements, loops, pranges: the visitor
- functions, entry: specialisation, recursion and the interface
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import FunctionType

from tpal import ir
from tpal._frontend.entry import lower_unit
from tpal._frontend.functions import Program
from tpal._lowered import Lowered
from tpal._types import Type
from tpal.errors import KernelError, Span, UnsupportedError

#: Each level of a kernel's syntax, and of its calls, takes a dozen frames here.
_EXTRA_FRAMES = 4000


def _lower(function: FunctionType, types: Sequence[Type], boundscheck: bool) -> Lowered:
    program = Program()
    unit = program.unit(function)
    try:
        with program.output.module:
            return lower_unit(program, unit, types, boundscheck)
    except KernelError as error:
        error.span = error.span or unit.span(unit.node)
        raise


def lower(
    function: FunctionType, types: Sequence[Type], *, boundscheck: bool = False
) -> Lowered:
    """Specialises `function` for `types`, which are in the order of its variables.

    Raises a `KernelError` if that cannot be done.
    """
    sys.setrecursionlimit(sys.getrecursionlimit() + _EXTRA_FRAMES)
    try:
        return _lower(function, types, boundscheck)
    except (RecursionError, ir.Error) as error:
        if isinstance(error, ir.Error) and "regions nest more" not in str(error):
            raise
        code = function.__code__
        raise UnsupportedError(
            f"`{code.co_name}` is nested too deeply to be compiled",
            "split its longest expression, or chain of branches or of calls",
            Span(code.co_filename, code.co_firstlineno, code.co_name, "", 0, 0),
        ) from None
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - _EXTRA_FRAMES)
