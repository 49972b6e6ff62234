"""The types of values that are made of a fixed number of others."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tpal.types.base import Type


class Record(Type):
    """A range, a slice, an iterator, a closure: `cls` says which."""

    def __init__(self, items: Iterable[Type], cls: Any) -> None:
        self.items = tuple(items)
        self.cls = cls
        super().__init__(cls, self.items)

    def with_items(self, items: Iterable[Type]) -> Record:
        return type(self)(items, self.cls)

    @property
    def general(self) -> Record:
        return self.with_items(item.general for item in self.items)

    def __str__(self) -> str:
        return str(self.cls.__name__).strip("_").lower()


class Tuple(Record):
    """`cls` is `tuple`, a named tuple's class, or `list` for a list display."""

    def __init__(self, items: Iterable[Type], cls: Any = tuple) -> None:
        super().__init__(items, cls)

    def __len__(self) -> int:
        return len(self.items)

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        shown = [*map(str, self.items[:6]), *["..."] * (len(self.items) > 6)]
        return f"{self.cls.__name__} ({', '.join(shown)})"
