"""The arith dialect. Each operation is a function: `addi(a, b)`.

Casts take their type as `result=`. Other keywords are attributes.
"""

from typing import Literal, TypeAlias, get_args

from ._builder import create
from ._dialect import Dialect, OpFunction, op_function
from ._native import Attribute, Type, Value
from ._types import attribute

__all__ = ["cmpf", "cmpi", "constant"]

# In the order of MLIR's enums.
IntegerPredicate: TypeAlias = Literal[
    "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"
]
FloatPredicate: TypeAlias = Literal[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
]  # fmt: skip

_dialect = Dialect("arith", op_function)

# These have two results.
addui_extended: OpFunction[tuple[Value, Value]]
mulsi_extended: OpFunction[tuple[Value, Value]]
mului_extended: OpFunction[tuple[Value, Value]]


def __getattr__(op: str) -> OpFunction[Value]:
    return _dialect.lookup(op)


def __dir__() -> list[str]:
    return _dialect.names(__all__)


def constant(value: float | Attribute, type: Type | None = None) -> Value:
    """An i1, i64 or f64, unless `type` says otherwise."""
    return create("arith.constant", attributes={"value": attribute(value, type)}).result


def _compare(
    op: str, names: tuple[str, ...], predicate: str, *operands: Value
) -> Value:
    if predicate not in names:
        raise ValueError(f"the predicate of {op} is one of {names}, not {predicate!r}")
    return create(op, operands, attributes={"predicate": names.index(predicate)}).result


def cmpi(predicate: IntegerPredicate, lhs: Value, rhs: Value) -> Value:
    return _compare("arith.cmpi", get_args(IntegerPredicate), predicate, lhs, rhs)


def cmpf(predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value:
    return _compare("arith.cmpf", get_args(FloatPredicate), predicate, lhs, rhs)
