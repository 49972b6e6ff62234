"""Python's operators on numbers.

If either operand is NumPy's they are ufuncs. This file has what differs when all
are Python's own.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tpal._frontend import emit, integers, ufuncs
from tpal._frontend.casts import cast, coerce, truth
from tpal._frontend.machine import (
    BOOL,
    FLOAT64,
    INT64,
    UINT64,
    Number,
    check,
    literal,
    require_64_bits,
)
from tpal._types import DType


class Operator(NamedTuple):
    python: Callable[..., Any]
    ufunc: Any


OPERATORS: dict[type[ast.AST], Operator] = {
    ast.Add: Operator(operator.add, np.add),
    ast.Sub: Operator(operator.sub, np.subtract),
    ast.Mult: Operator(operator.mul, np.multiply),
    ast.Div: Operator(operator.truediv, np.true_divide),
    ast.FloorDiv: Operator(operator.floordiv, np.floor_divide),
    ast.Mod: Operator(operator.mod, np.remainder),
    ast.Pow: Operator(operator.pow, np.power),
    ast.LShift: Operator(operator.lshift, np.left_shift),
    ast.RShift: Operator(operator.rshift, np.right_shift),
    ast.BitAnd: Operator(operator.and_, np.bitwise_and),
    ast.BitOr: Operator(operator.or_, np.bitwise_or),
    ast.BitXor: Operator(operator.xor, np.bitwise_xor),
    ast.USub: Operator(operator.neg, np.negative),
    ast.UAdd: Operator(operator.pos, np.positive),
    ast.Invert: Operator(lambda x: -1 - operator.index(x), np.invert),
    ast.Eq: Operator(operator.eq, np.equal),
    ast.NotEq: Operator(operator.ne, np.not_equal),
    ast.Lt: Operator(operator.lt, np.less),
    ast.LtE: Operator(operator.le, np.less_equal),
    ast.Gt: Operator(operator.gt, np.greater),
    ast.GtE: Operator(operator.ge, np.greater_equal),
}
ABS = Operator(abs, np.absolute)

_BITWISE = (np.bitwise_and, np.bitwise_or, np.bitwise_xor)
_DIVISIONS = (np.true_divide, np.floor_divide, np.remainder)
_SHIFTS = (np.left_shift, np.right_shift)

#: Constants are not folded into integers of more bits than about this.
_MAX_FOLDED_BITS = 4096


def _fold(which: Operator, operands: tuple[Number, ...]) -> Number | None:
    constants = [each.constant for each in operands]
    if None in constants:
        return None
    grows = which.ufunc in (np.power, np.left_shift)
    if grows and isinstance(constants[1], int) and constants[1] > _MAX_FOLDED_BITS:
        return None
    # An error is left for when, and if, the code runs.
    with suppress(ArithmeticError, TypeError, ValueError):
        return literal(which.python(*constants))
    return None


def _holder(ufunc: Any, operands: tuple[Number, ...]) -> DType:
    """An int is held in an int64, unless it may need the 64th bit for its size."""
    if ufunc in _SHIFTS:
        operands = operands[:1]
    if all(each.dtype != UINT64 for each in operands):
        return INT64
    if ufunc in (np.subtract, np.negative, np.invert):
        return INT64
    is_signed = any(each.low < 0 for each in operands)
    return INT64 if is_signed and ufunc in (np.add, np.multiply) else UINT64


def _on_integers(ufunc: Any, *operands: Number) -> Number:
    a, b = operands[0], operands[-1]
    if ufunc in ufuncs.COMPARISONS:
        return integers.compare_exactly(ufuncs.COMPARISONS[ufunc], a, b)
    if ufunc is np.true_divide:
        return cast(a, FLOAT64) / cast(b, FLOAT64)
    if ufunc is np.power and b.low < 0 and b.high <= 0:
        return ufuncs.apply(ufunc, cast(a, FLOAT64), b)
    if ufunc is np.power:
        check(b >= 0, ValueError, "an int to a negative power: make the base a float")
    if ufunc is np.remainder and b.constant in (2**63, 2**64):
        ufunc, operands = np.bitwise_and, (a, literal(b.constant - 1))
    if ufunc in _SHIFTS:
        check(b >= 0, ValueError, "negative shift count")
        operands = a, b.within(0)
    if ufunc in _BITWISE and a.dtype == b.dtype == BOOL:
        return ufuncs.apply(ufunc, a, b)

    for each in operands:
        require_64_bits(each.constant or 0)
    dtype = _holder(ufunc, operands)
    loop = ufuncs.find_loop(ufunc, dtype)
    assert loop is not None
    # The low 64 bits of most results depend only on those of the operands.
    needs_value = dtype == UINT64 and ufunc in (np.floor_divide, np.remainder)
    convert = coerce if needs_value else cast
    result = loop(
        *(x if x.dtype == dtype else convert(x, dtype).as_weak() for x in operands)
    )
    if dtype == INT64:
        return result
    if result.low >= 0 and result.high < 2**63:
        return cast(result, INT64)
    return Number(result.ssa, UINT64)


def _check_divisor(divisor: Number) -> None:
    # A test in each iteration would keep a parallel loop from vectorising.
    if divisor.is_integer or not divisor.varies & emit.current().pranges:
        check(truth(divisor), ZeroDivisionError, "division by zero")


def apply(which: Operator, *operands: Number) -> Number:
    if not all(each.weak for each in operands):
        return ufuncs.apply(which.ufunc, *operands)
    if (folded := _fold(which, operands)) is not None:
        return folded
    if which.ufunc in _DIVISIONS:
        _check_divisor(operands[1])
    if all(each.is_integer for each in operands):
        return _on_integers(which.ufunc, *operands).as_weak()
    return ufuncs.apply(which.ufunc, *operands).as_weak()


def binary(node: type[ast.AST], a: Number, b: Number) -> Number:
    return apply(OPERATORS[node], a, b)
