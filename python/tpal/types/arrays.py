"""The type of arrays."""

from __future__ import annotations

import typing

from tpal.types.base import Type
from tpal.types.scalars import DType, Scalar

#: "C" and "F" are contiguous, in C's order and in Fortran's. "c" and "f" are
#: blocks of such arrays, so the last or the first stride is 1. "A" is any.
Layout: typing.TypeAlias = typing.Literal["C", "F", "c", "f", "A"]


class Array(Type):
    """An `ndarray`."""

    def __init__(self, dtype: DType, ndim: int, layout: Layout = "C") -> None:
        self.element = Scalar.of(dtype)
        self.dtype = self.element.dtype
        self.ndim = ndim
        is_plain = ndim == 0 or (ndim == 1 and layout != "A")
        self.layout: Layout = "C" if is_plain else layout
        super().__init__(self.dtype, ndim, self.layout)

    @property
    def is_column_major(self) -> bool:
        return self.layout in "Ff"

    def view(self, ndim: int, layout: Layout) -> Array:
        return type(self)(self.dtype, ndim, layout)

    def with_layout_of_both(self, other: Array) -> Array:
        own = other if isinstance(other, Snapshot) else self
        if self.layout == other.layout:
            return own
        kinds = {self.layout.lower(), other.layout.lower()}
        layout: Layout = "c" if kinds == {"c"} else "f" if kinds == {"f"} else "A"
        return own.view(self.ndim, layout)

    def __str__(self) -> str:
        return f"{self.ndim}-d array of {self.dtype}"


class Snapshot(Array):
    """A copy that stands for a view, as `z.real` does. It is not written or kept."""
