"""What an expression evaluates to while it is being compiled."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np

from tpal import ir
from tpal._frontend.casts import cast, coerce
from tpal._frontend.emit import Ssa
from tpal._frontend.machine import BOOL, FALSE, INT8, INT64, TRUE, Number, mlir_type
from tpal._types import DTYPES, NONE, Constant, DType
from tpal.errors import KernelError, TypingError

#: Besides the layouts of arguments there are "c" and "f": parts of an array that
#: is "C" or "F", whose last or first stride is still 1, and none is negative.
Layout: TypeAlias = Literal["C", "F", "A", "c", "f"]


class Root(Enum):
    """Memory that an array may be a view of, other than a `Buffer`."""

    #: That of a parameter or a global.
    OUTSIDE = auto()
    #: None: the array stands in on a path where there is no value.
    NOWHERE = auto()
    #: A buffer that a region hands on, along with the duty to free it.
    HANDED_ON = auto()


@dataclass(frozen=True, eq=False)
class Array:
    """An array in memory."""

    memref: Ssa
    dtype: DType
    layout: Layout
    shape: tuple[Number, ...]
    #: The `Buffer`s and `Root`s of which it may be a view.
    roots: frozenset[object]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def depth(self) -> int:
        return self.memref.depth


#: Gives the element of an array that belongs to the current position.
Reader: TypeAlias = Callable[[Array], Number]


@dataclass(frozen=True, eq=False)
class Lazy:
    """A whole-array expression that has not been computed, so that it can fuse.

    It lasts only until the end of its statement, or until a kernel is called.
    """

    dtype: DType
    shape: tuple[Number, ...]
    #: The arrays that `element` gives to its reader.
    operands: tuple[Array, ...]
    element: Callable[[Reader], Number]
    #: The arrays that `element` reads at positions of its own choice.
    tables: tuple[Array, ...] = ()

    @property
    def ndim(self) -> int:
        return len(self.shape)


@dataclass(frozen=True)
class Record:
    """A fixed number of values: a tuple, a range, a slice or a closure."""

    cls: Any
    items: tuple[Any, ...]

    @property
    def is_sequence(self) -> bool:
        return isinstance(self.cls, type) and issubclass(self.cls, tuple | list)


Value: TypeAlias = Number | Array | Lazy | Record | Constant
ArrayLike: TypeAlias = Array | Lazy


@dataclass(frozen=True)
class Refused:
    """Stands for a variable that it would be an error to read."""

    cls: type[KernelError]
    #: Follows the variable's name.
    message: str
    hint: str


class MaybeBound:
    """The `cls` of a variable's record of whether it is bound, and to what."""


UNBOUND = Constant(MaybeBound)

Binding: TypeAlias = Value | Refused


def split_binding(binding: Any) -> tuple[Number, Value | None]:
    """Returns whether a variable is bound, and its value if it is."""
    if binding == UNBOUND:
        return FALSE, None
    if isinstance(binding, Record) and binding.cls is MaybeBound:
        return binding.items[0], binding.items[1]
    return TRUE, binding


def make_tuple(*items: Value) -> Record:
    return Record(tuple, items)


def stored_dtype(dtype: DType) -> DType:
    return INT8 if dtype == BOOL else dtype


@cache
def memref_type(dtype: DType, ndim: int, layout: Layout) -> ir.Type:
    strides = ["?"] * ndim
    if ndim and layout != "A":
        strides[-1 if layout in "Cc" else 0] = "1"
    element = mlir_type(stored_dtype(dtype))
    return ir.Type(
        f"memref<{'?x' * ndim}{element}, strided<[{', '.join(strides)}], offset: ?>>"
    )


def describe(value: Any) -> str:
    """Names the type of a value, or a kind, for a message."""
    if isinstance(value, Record):
        if value.is_sequence:
            return f"{value.cls.__name__} ({', '.join(map(describe, value.items))})"
        return str(getattr(value.cls, "__name__", "function"))
    if value is None or isinstance(value, Constant):
        return f"`{value}`"
    if hasattr(value, "ndim"):
        return f"{value.ndim}-d array of {value.dtype}"
    return str(value.type)


def mismatch(expected: str, value: Value | None, hint: str) -> TypingError:
    return TypingError(f"expected {expected}, got {describe(value)}", hint)


def as_number(value: Value | None) -> Number:
    if isinstance(value, Number):
        return value
    is_array = isinstance(value, Array | Lazy)
    hint = "index it, or use NumPy's function" if is_array else "pass a number"
    raise mismatch("a number", value, hint)


def as_index(value: Value | None) -> Number:
    """`operator.index(value)`, as an int64."""
    if isinstance(value, Number) and value.is_integer:
        if value.weak and value.constant is not None:
            return coerce(value, INT64).as_weak()
        return cast(value, INT64, weak=True)
    raise mismatch("an integer", value, "use `int()`, or divide with `//`")


def as_known(value: Value | None, what: str) -> Any:
    """Returns the Python object that a constant stands for."""
    if value is None or isinstance(value, Constant):
        return (value or NONE).value
    if isinstance(value, Number) and value.constant is not None:
        return value.constant if value.weak else value.dtype.type(value.constant)
    if isinstance(value, Record) and value.is_sequence:
        return tuple(as_known(item, what) for item in value.items)
    raise TypingError(
        f"{what} must be known when the kernel is compiled",
        "write a literal, or use a global or closure variable",
    )


def as_dtype(value: Value | None, default: DType | None = None) -> DType:
    if value is None and default is not None:
        return default
    hint = "use bool, an integer type, np.float32, np.float64 or a complex type"
    spelling: Any = value.value if isinstance(value, Constant) else object
    with suppress(TypeError, ValueError):
        if np.dtype(spelling) in DTYPES:
            dtype: DType = np.dtype(np.dtype(spelling).name)
            return dtype
    raise mismatch("a dtype that kernels support", value, hint)
