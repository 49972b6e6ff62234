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
_MAX_EXPONENT = 128


def get_operator(name: str) -> Any:
    return getattr(operator, f"__{name}__")


def fold(node: ast.expr) -> Any:
    """Returns the number that `node` is, or None if that takes running it."""
    match node:
        case ast.Constant(int() | float() | complex() as number):
            return number
        case ast.UnaryOp(op, operand):
            operands = [fold(operand)]
        case ast.BinOp(left, op, right) if (last := fold(right)) is not None:
            is_huge = isinstance(op, ast.Pow | ast.LShift) and abs(last) > _MAX_EXPONENT
            operands = [None if is_huge else fold(left), last]
        case _:
            return None
    try:
        return (
            None if None in operands else get_operator(OPERATORS[type(op)])(*operands)
        )
    except (ArithmeticError, TypeError, ValueError):
        return None
