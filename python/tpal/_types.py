"""The types of the values that enter and leave a kernel.

They are hashable, compare by value and pickle.
"""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]

#: Contiguous in C's order, contiguous in Fortran's, or with any strides.
Layout: TypeAlias = Literal["C", "F", "A"]

#: The NumPy types that kernels compute with.
DTYPES: frozenset[DType] = frozenset(map(np.dtype, "?bBhHiIlLqQfdFD"))

#: How kernels represent Python's own numbers.
PYTHON_DTYPES: dict[type, DType] = {
    python: np.dtype(python) for python in (bool, int, float, complex)
}


class Scalar(NamedTuple):
    """A NumPy scalar or, if `weak`, Python's bool, int, float or complex."""

    dtype: DType
    weak: bool = False

    @property
    def python_type(self) -> type:
        """The class of such a value."""
        scalar = self.dtype.type(0)
        return type(scalar.item() if self.weak else scalar)

    def __str__(self) -> str:
        return self.python_type.__name__ if self.weak else f"np.{self.dtype}"


class Array(NamedTuple):
    """An `ndarray`. One that is contiguous in both orders has the layout "C"."""

    dtype: DType
    ndim: int
    layout: Layout

    def __str__(self) -> str:
        return f"{self.ndim}-d array of {self.dtype}"


class Tuple(NamedTuple):
    """A tuple. `cls` is `tuple`, or a named tuple's class."""

    items: tuple[Type, ...]
    cls: type = tuple

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.items))}{',' * (len(self.items) == 1)})"


class Constant:
    """One object, known while compiling: None, a string, a dtype, a function."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value

    def _key(self) -> object:
        by_value = isinstance(self.value, str | np.dtype)
        return (type(self.value), self.value) if by_value else id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"Constant({self.value!r})"

    def __str__(self) -> str:
        return getattr(self.value, "__name__", None) or repr(self.value)


Type: TypeAlias = Scalar | Array | Tuple | Constant

NONE = Constant(None)


def _supported(dtype: DType) -> DType:
    if dtype not in DTYPES:
        raise TypeError(
            f"kernels do not support the dtype {dtype}; convert it with astype() "
            "to bool, an integer type, float32, float64, complex64 or complex128"
        )
    # `long long` equals `long`, but has a scalar class of its own.
    return np.dtype(dtype.name)


def typeof(value: object) -> Type:
    """Returns the type of `value`. Raises TypeError if kernels have none for it."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        layout: Layout = (
            "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        )
        return Array(_supported(value.dtype), value.ndim, layout)
    if value is None or isinstance(value, str | np.dtype) or callable(value):
        return Constant(value)
    if isinstance(value, np.generic):
        return Scalar(_supported(value.dtype))
    for python, dtype in PYTHON_DTYPES.items():
        if isinstance(value, python):
            return Scalar(dtype, weak=True)
    if isinstance(value, tuple):
        cls = type(value) if hasattr(value, "_fields") else tuple
        return Tuple(tuple(map(typeof, value)), cls)
    raise TypeError(
        f"kernels do not support values of type {type(value).__name__}; "
        "use numbers, NumPy arrays and tuples of them"
    )
