"""The math dialect. Each operation is a function: `sqrt(x)`."""

from ._dialect import Dialect, OpFunction, op_function
from ._native import Value

_dialect = Dialect("math", op_function)

sincos: OpFunction[tuple[Value, Value]]


def __getattr__(op: str) -> OpFunction[Value]:
    return _dialect.lookup(op)


def __dir__() -> list[str]:
    return _dialect.names([])
