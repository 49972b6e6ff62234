"""Operands that may be given as Python integers."""

from collections.abc import Iterable
from operator import index as as_int
from typing import TypeAlias

from ._builder import create
from ._native import Attribute, Type, Value
from ._types import DYNAMIC, attribute, dense_array, index

Index: TypeAlias = Value | int


def as_value(operand: Index, type: Type = index) -> Value:
    if isinstance(operand, Value):
        return operand
    value = attribute(as_int(operand), type)
    return create("arith.constant", (), [type], {"value": value}).result


def as_list(operands: Index | Iterable[Index]) -> list[Index]:
    return list(operands) if isinstance(operands, Iterable) else [operands]


def as_values(operands: Index | Iterable[Index]) -> list[Value]:
    return [as_value(operand) for operand in as_list(operands)]


def known(operands: Iterable[Index]) -> list[int | None]:
    return [None if isinstance(x, Value) else as_int(x) for x in operands]


def split(operands: list[Index]) -> tuple[list[Value], Attribute]:
    """Gives the dynamic operands, and the attribute that holds the static ones."""
    static = dense_array(DYNAMIC if x is None else x for x in known(operands))
    return [x for x in operands if isinstance(x, Value)], static
