"""Numba's typed containers, which convert what is put in them.

Between calls, one whose items are numbers stays in the rows that kernels use, so
passing it takes constant time. It is unpacked only when Python looks at it.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Iterable, Iterator, MutableMapping, MutableSequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from tpal import _runtime
from tpal._packing import Packer, Unpacker, Words
from tpal._rows import Header, Row
from tpal.types import declared
from tpal.types.declared import Declared
from tpal.types.objects import TypedContainer, describe_object


def convert(type: Declared, value: Any) -> Any:
    """Returns `value` as Numba gives back an item of `type`."""
    if isinstance(type, declared.Numeric):
        if not isinstance(value, int | float | complex | np.number | np.bool):
            raise TypeError(f"expected {type}, not {value.__class__.__name__}")
        return type(value).item()
    if (
        isinstance(type, declared.BaseTuple)
        and isinstance(value, tuple)
        and len(value) == len(type)
    ):
        return tuple.__new__(value.__class__, map(convert, type, value))
    if isinstance(type, declared.Optional):
        return None if value is None else convert(type.type, value)
    if not declared.is_like(describe_object(value), type):
        raise TypeError(f"expected {type}, not {describe_object(value)}")
    return value


class _Image(NamedTuple):
    row: Row
    header: Words
    #: What keeps its rows and its index alive.
    owners: list[object]


class Typed(TypedContainer):
    def __init__(self, *fields: Declared) -> None:
        self._fields = fields
        self._items: Any = self._plain_class()
        self._image: _Image | None = None
        self._lock = threading.RLock()

    @property
    def _current(self) -> Any:
        """The plain container, for reading."""
        with self._lock:
            if self._items is None:
                assert self._image
                items = self._plain_class()
                Unpacker().fill(self._image.row, [items], [self._image.header])
                self._items = items
            return self._items

    @property
    def _changed(self) -> Any:
        """The same, for writing."""
        with self._lock:
            items, self._image = self._current, None
            return items

    def _convert(self, *items: Any) -> list[Any]:
        if not self._fields:
            known = (
                self._current.items() if isinstance(self, Dict) else zip(self._current)
            )
            self._fields = tuple(map(describe_object, next(iter(known), items)))
        return [*map(convert, self._fields, items)]

    @contextmanager
    def _lend(self, row: Row, leftovers: _runtime.Leftovers) -> Iterator[Words]:
        with self._lock:
            if not self._image or (
                self._image.row is not row and repr(self._image.row) != repr(row)
            ):
                packer = Packer()
                self._image = _Image(
                    row,
                    packer.pack(row, self._current, False),
                    [packer.batches[0].rows, None],
                )
            _, header, owners = self._image
            header[Header.CHANGES] = 0
            before, items, self._items = header.copy(), self._items, None
            try:
                yield header
            except BaseException:
                # What the call had allocated is gone, and the index may point there.
                header[:] = before
                _ = self._changed
                raise
            for at, part in enumerate([Header.DATA, Header.INDEX]):
                if header[part + 2]:
                    owners[at], header[part + 2] = leftovers.claim(int(header[part])), 0
            if self._plain_class is dict and not header[Header.CHANGES]:
                self._items = items

    def __len__(self) -> int:
        if self._image:
            return int(
                self._image.header[
                    Header.ROWS if self._plain_class is list else Header.LENGTH
                ]
            )
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        yield from self._current

    def __eq__(self, other: object) -> bool:
        return bool(
            self._current == (other._current if isinstance(other, Typed) else other)
        )

    def __delitem__(self, key: Any) -> None:
        del self._changed[key]

    def __str__(self) -> str:
        return str(self._current)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._current!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self._fields, self._current.copy())

    def clear(self) -> None:
        self._changed.clear()

    def copy(self) -> Any:
        return _restore(type(self), self._fields, self._current.copy())


def _restore(cls: type[Typed], fields: tuple[Declared, ...], items: Any) -> Any:
    result = cls._make_empty(fields)
    result._items = items
    return result


@functools.total_ordering
class List(Typed, MutableSequence[Any]):
    """A list whose items have one type: that of the first, unless it is declared."""

    _plain_class = list

    def __init__(self, iterable: Iterable[Any] = (), /) -> None:
        super().__init__()
        self.extend(iterable)

    @classmethod
    def empty_list(cls, item_type: object, allocated: int = 0) -> List:
        result: List = cls._make_empty((declared.read(item_type),))
        return result

    def __getitem__(self, index: Any) -> Any:
        found = self._current[index]
        return (
            _restore(List, self._fields, found) if isinstance(index, slice) else found
        )

    def __setitem__(self, index: Any, value: Any) -> None:
        is_slice = isinstance(index, slice)
        self._changed[index] = (
            [self._convert(x)[0] for x in value]
            if is_slice
            else self._convert(value)[0]
        )

    def __lt__(self, other: Any) -> bool:
        return bool(self._current < list(other))

    def insert(self, index: int, value: Any) -> None:
        self._changed.insert(index, *self._convert(value))

    def sort(self, **options: Any) -> None:
        self._changed.sort(**options)


class Dict(Typed, MutableMapping[Any, Any]):
    """A dict whose keys have one type, and whose values have one."""

    _plain_class = dict

    def __init__(self, items: Any = (), /) -> None:
        super().__init__()
        self.update(items)

    @classmethod
    def empty(cls, key_type: object, value_type: object, n_keys: int = 0) -> Dict:
        result: Dict = cls._make_empty(
            (declared.read(key_type), declared.read(value_type))
        )
        return result

    def __getitem__(self, key: Any) -> Any:
        return self._current[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        key, value = self._convert(key, value)
        self._changed[key] = value

    def popitem(self) -> tuple[Any, Any]:
        item: tuple[Any, Any] = self._changed.popitem()
        return item
