"""The types of values that are made of a fixed number of others."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from tpal.types.base import Type
from tpal.types.scalars import DType


class Record(Type):
    """A range, a slice, an iterator, a closure: `cls` says which."""

    def __init__(self, items: Iterable[Type], cls: Any) -> None:
        self.items = tuple(items)
        self.cls = cls
        super().__init__(cls, self.items)

    def with_items(self, items: Iterable[Type]) -> Self:
        return type(self)(items, self.cls)

    @property
    def general(self) -> Record:
        return self.with_items(item.general for item in self.items)

    def __str__(self) -> str:
        return str(self.cls.__name__).strip("_").lower()


class Tuple(Record):
    """`cls` is `tuple`, a named tuple's class, or `list` for a display."""

    def __init__(self, items: Iterable[Type], cls: Any = tuple) -> None:
        super().__init__(items, cls)

    def __len__(self) -> int:
        return len(self.items)

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        shown = [*map(str, self.items[:6]), *["..."] * (len(self.items) > 6)]
        return f"{self.cls.__name__} ({', '.join(shown)})"


class Layer(NamedTuple):
    """Stands for the class of a `Bundle`."""

    dtype: DType
    #: None for a scalar.
    ndim: int | None


class Bundle(Record):
    """An array or a scalar whose dtype is structured, or counts time.

    A structured one has an array, or a bundle, for each field, so its scalars are
    views too. Any other has its ticks, as int64.
    """

    cls: Layer

    @property
    def dtype(self) -> DType:
        return self.cls.dtype

    @property
    def is_array(self) -> bool:
        return self.cls.ndim is not None

    @property
    def ndim(self) -> int:
        return self.cls.ndim or 0

    def __str__(self) -> str:
        return (
            f"{self.ndim}-d array of {self.dtype}" if self.is_array else str(self.dtype)
        )


class Stream(Record):
    """A source of random numbers, of the class `cls`. It holds their state."""
