"""Arithmetic on the constants of the source, which Python does while it compiles.

It has Python's meaning under Numba's rules too, so `2**64 - 1` is a mask.
"""

from __future__ import annotations

import ast
import operator
from typing import Any

#: The names that `operator` has for them.
OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv"},
    **{ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul"},
    **{ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert", ast.Not: "not"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le"},
    **{ast.Gt: "gt", ast.GtE: "ge"},
}
#: CPython leaves larger ints to run time, where Numba's wrap.
_MAX_BITS = 128


def get_operator(name: str) -> Any:
    return getattr(operator, f"__{name}__")


def _estimate_bits(op: ast.operator, a: Any, b: Any) -> int:
    if not (isinstance(a, int) and isinstance(b, int) and a and b):
        return 0
    if isinstance(op, ast.Mult):
        return a.bit_length() + b.bit_length()
    if isinstance(op, ast.Pow):
        return a.bit_length() * b
    return a.bit_length() + b if isinstance(op, ast.LShift) else 0


def fold(node: ast.expr) -> Any:
    """Returns the number that `node` is, or None if that takes running it."""
    match node:
        case ast.Constant(int() | float() | complex() as number):
            return number
        case ast.UnaryOp(op, operand):
            operands = [fold(operand)]
        case ast.BinOp(left, op, right) if (last := fold(right)) is not None:
            operands = [fold(left), last]
            if _estimate_bits(op, *operands) > _MAX_BITS:
                return None
        case _:
            return None
    try:
        return (
            None if None in operands else get_operator(OPERATORS[type(op)])(*operands)
        )
    except (ArithmeticError, TypeError, ValueError):
        return None
