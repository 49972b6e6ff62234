"""A function for each operation that MLIR has registered in a dialect."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

from ._builder import create
from ._native import Attribute, Type, Value, list_operations
from ._types import AttributeLike

_F = TypeVar("_F")
_R_co = TypeVar("_R_co", covariant=True)

# Flags that may be given as they are printed: fastmath="nnan, ninf".
_FLAGS = {"fastmath": "#arith.fastmath", "overflowFlags": "#arith.overflow"}


class OpFunction(Protocol[_R_co]):
    def __call__(
        self,
        *operands: Value | Iterable[Value],
        result: Type | Iterable[Type] | None = None,
        **attributes: AttributeLike,
    ) -> _R_co: ...


class Dialect(Generic[_F]):
    """Provides the `__getattr__` and `__dir__` of a dialect's module."""

    def __init__(
        self, name: str, make_function: Callable[[str, list[str]], _F | None]
    ) -> None:
        self._name = name
        self._make_function = make_function

    @cached_property
    def _functions(self) -> dict[str, _F]:
        return {
            op.replace(".", "_"): function
            for op, attributes in list_operations(self._name).items()
            if (function := self._make_function(f"{self._name}.{op}", attributes))
        }

    def lookup(self, op: str) -> _F:
        # Tools probe modules for dunder names, which should load no dialect.
        if op.startswith("__") or op not in self._functions:
            raise AttributeError(f"tpal.ir.{self._name} has no operation {op!r}")
        return self._functions[op]

    def names(self, written: Iterable[str]) -> list[str]:
        return sorted({*written, *self._functions})


def check_attributes(name: str, given: Iterable[str], known: list[str]) -> None:
    for key in given:
        if key not in known:
            raise TypeError(f"{name} has no attribute {key!r}; it has {known}")


def op_function(name: str, known: list[str]) -> OpFunction[Any]:
    """Makes a function that returns the op's only result, or else a tuple."""

    def function(
        *operands: Value | Iterable[Value],
        result: Type | Iterable[Type] | None = None,
        **attributes: AttributeLike,
    ) -> object:
        check_attributes(name, attributes, known)
        for key, prefix in _FLAGS.items():
            if isinstance(flags := attributes.get(key), str):
                attributes[key] = Attribute(f"{prefix}<{flags}>")
        types = [result] if isinstance(result, Type) else result
        results = create(name, operands, types, attributes).results
        return results[0] if len(results) == 1 else results

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Makes a `{name}`, whose attributes are {known}."
    return function
