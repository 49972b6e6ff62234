"""Copying Python's containers to the rows that kernels use, and back.

All the containers at one depth are handled at once, a column at a time. Arrays in
them are not copied.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tpal import _bundles, _rows, _runtime
from tpal._rows import HEADER_WORDS, HOLE, HOST_REFERENCE, Cell, Header, Row
from tpal.types.objects import get_container_class

Words: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
_INT64 = np.dtype(np.int64)


def _get_wide_dtype(dtype: str) -> np.dtype[Any]:
    return np.dtype({"f": "d", "c": "D", "u": "L"}.get(np.dtype(dtype).kind, "l"))


def _matches(cell: Cell, value: Any) -> bool:
    match cell:
        case _rows.Known(known):
            return value is known or (isinstance(value, str) and value == known)
        case _rows.Number(cls, dtype, _):
            return type(value) in (
                cls,
                None if cls else type(np.dtype(dtype).type(0).item()),
            )
        case _rows.View(dtype, ndim, _, _):
            return isinstance(value, np.ndarray) and (value.dtype.name, value.ndim) == (
                dtype,
                ndim,
            )
        case _rows.Nested(row, _, _):
            return row is not None and get_container_class(value) is row.cls
        case _rows.Items(_, cls, items):
            own = _bundles.split(value) or value
            return getattr(own, "layer", type(own)) == cls and len(own) == len(items)
    return type(value) is int


def _view_words(address: int, *shape: int) -> Words:
    strides = (8 * shape[-1], 8)[-len(shape) :]
    words: Words = _runtime.view(address, _INT64, shape, strides, None)
    return words


def _view_rows(header: Words) -> Words:
    count, width, _, _, address = header[: Header.SIZE].tolist()
    return _view_words(address, count, width)


def _locate(array: np.ndarray[Any, Any]) -> object:
    return (
        _runtime.get_address(array),
        array.shape,
        array.__array_interface__["strides"],
    )


class Batch(NamedTuple):
    """Containers that have been packed together."""

    row: Row
    originals: Sequence[Any]
    headers: Words
    rows: Words
    #: The rows as they were, if they may be written.
    before: Words | None


class Packer:
    """Holds the memory of one call's containers."""

    def __init__(self) -> None:
        #: The arrays in the containers, by their references.
        self.arrays: list[np.ndarray[Any, Any]] = []
        #: For each read-only one, the copy that stands in for it.
        self.copies: list[tuple[Any, Any]] = []
        self.batches: list[Batch] = []
        #: The headers of the containers that are in others.
        self.inner: list[Words] = []
        self._headers: dict[int, tuple[Row, Words]] = {}
        self._is_written = False

    def pack(self, row: Row, container: Any, is_written: bool) -> Words:
        """Returns its header."""
        self._is_written = is_written
        return self._pack_all(row, [container])[0]

    def _pack_all(self, row: Row, containers: Sequence[Any]) -> list[Words]:
        fresh = [*{id(x): x for x in containers if id(x) not in self._headers}.values()]
        lengths = np.array([*map(len, fresh)], np.int64)
        headers = np.zeros((len(fresh), HEADER_WORDS), np.int64)
        rows = np.zeros((lengths.sum(), row.width), np.int64)
        starts = _runtime.get_address(rows) + 8 * row.width * (
            lengths.cumsum() - lengths
        )
        headers[:, Header.ROWS] = headers[:, Header.LENGTH] = lengths
        headers[:, Header.WIDTH : Header.COUNT] = row.width, row.references
        headers[:, Header.DATA], headers[:, Header.SIZE] = starts, lengths * row.width
        self._headers.update(
            (id(x), (row, own)) for x, own in zip(fresh, headers, strict=True)
        )

        chain = itertools.chain.from_iterable
        keys = (
            fresh[0] if len(fresh) == 1 and type(fresh[0]) is list else [*chain(fresh)]
        )
        self._encode(row.cells[row.cls is not list], keys, rows)
        if row.cls is dict:
            self._encode(row.cells[2], [*chain(x.values() for x in fresh)], rows)
        self.batches.append(
            Batch(row, fresh, headers, rows, rows.copy() if self._is_written else None)
        )

        found = [self._headers[id(each)] for each in containers]
        if any(own is not row and repr(own) != repr(row) for own, _ in found):
            raise TypeError(
                "a container is passed twice, with items of two types; pass a copy"
            )
        return [header for _, header in found]

    def _encode(self, cell: Cell, items: Sequence[Any], rows: Words) -> None:
        if not len(items):
            return
        match cell:
            case _rows.Number(_, dtype, column):
                words = (
                    np.array(items, _get_wide_dtype(dtype))
                    .view(np.int64)
                    .reshape(len(items), -1)
                )
                rows[:, column : column + words.shape[1]] = words
            case _rows.Wide(column):
                rows[:, column] = items
                rows[:, column + 1] = rows[:, column] >> 63
            case _rows.View(_, ndim, reference, column):
                rows[:, reference] = np.arange(len(items)) + (
                    HOST_REFERENCE + len(self.arrays)
                )
                rows[:, column : column + 1 + 2 * ndim] = [
                    *map(self._describe_array, items)
                ]
            case _rows.Nested(row, reference, column):
                assert row
                headers = self._pack_all(row, items)
                self.inner += headers
                rows[:, reference] = HOST_REFERENCE
                rows[:, column] = [*map(_runtime.get_address, headers)]
            case _rows.Items(_, cls, cells):
                whole = items if isinstance(cls, type) else map(_bundles.split, items)
                for own, column_items in zip(
                    cells, zip(*whole, strict=True), strict=True
                ):
                    self._encode(own, column_items, rows)
            case _rows.Choice(column, cells):
                self._encode_choice(column, cells, items, rows)

    def _describe_array(self, array: np.ndarray[Any, Any]) -> tuple[int, ...]:
        if self._is_written and not array.flags.writeable:
            self.copies.append((array, array.copy("K")))
            array = self.copies[-1][1]
        self.arrays.append(array)
        strides = (each // array.itemsize for each in array.strides)
        return _runtime.get_address(array), *array.shape, *strides

    def _encode_choice(
        self, column: int, cells: Sequence[Cell], items: Sequence[Any], rows: Words
    ) -> None:
        # Under Numba's rules, any number goes to the one member that is a number.
        other = next(
            (at for at, x in enumerate(cells) if isinstance(x, _rows.Number)), 0
        )
        rows[:, column] = [
            next((at for at, cell in enumerate(cells) if _matches(cell, item)), other)
            for item in items
        ]
        for at, cell in enumerate(cells):
            chosen = np.flatnonzero(rows[:, column] == at)
            own = rows[chosen]
            self._encode(cell, [items[each] for each in chosen.tolist()], own)
            rows[chosen] = own


class Unpacker:
    """Makes Python's objects of what a call has left.

    With no `leftovers`, the arrays that it makes last only as long as the call.
    """

    def __init__(
        self,
        leftovers: _runtime.Leftovers | None = None,
        packer: Packer | None = None,
        lent: Sequence[object] = (),
        containers: dict[int, Any] | None = None,
    ) -> None:
        self._leftovers = leftovers
        packer = packer or Packer()
        self._originals = {id(copy): original for original, copy in packer.copies}
        self._owners: dict[int, Any] = dict(enumerate(packer.arrays, HOST_REFERENCE))
        self._owners |= {
            _runtime.get_address(x): x for x in lent if isinstance(x, np.ndarray)
        }
        self._arrays: dict[tuple[object, ...], Any] = {}
        self._containers: dict[int, Any] = {
            _runtime.get_address(batch.headers) + 8 * HEADER_WORDS * at: original
            for batch in packer.batches
            for at, original in enumerate(batch.originals)
        } | (containers or {})

    def unbox(self, row: Row, address: int) -> Any:
        """Returns the only item of a list."""
        return self._decode(
            row.cells[0], _view_rows(_view_words(address, HEADER_WORDS))
        )[0]

    def write_back(self, batch: Batch) -> None:
        """Gives the containers that the kernel has changed their new items."""
        if batch.before is None:
            return
        headers, row = batch.headers, batch.row
        changed = headers[:, Header.CHANGES] != 0
        if row.cls is list:
            lengths = headers[:, Header.LENGTH]
            changed = (headers[:, Header.ROWS] != lengths) | (
                headers[:, Header.OWNS_DATA] != 0
            )
            differing = np.flatnonzero((batch.rows != batch.before).any(axis=1))
            changed[np.searchsorted(lengths.cumsum(), differing, "right")] = True
        chosen = np.flatnonzero(changed).tolist()
        self.fill(
            row, [batch.originals[at] for at in chosen], [headers[at] for at in chosen]
        )

    def fill(
        self, row: Row, containers: Sequence[Any], headers: Sequence[Words]
    ) -> None:
        blocks = [*map(_view_rows, headers)]
        if row.cls is not list:
            assert isinstance(row.cells[0], _rows.Number)
            blocks = [x[x[:, row.cells[0].column] != HOLE] for x in blocks]
        if not blocks:
            return
        rows = np.concatenate(blocks) if len(blocks) > 1 else blocks[0]
        items = self._decode(row.cells[row.cls is not list], rows)
        if row.cls is dict:
            items = [*zip(items, self._decode(row.cells[2], rows), strict=True)]
        start = 0
        for container, block in zip(containers, blocks, strict=True):
            own = items[start : start + len(block)]
            start += len(block)
            # A typed container would convert each item again.
            plain = getattr(container, "_changed", container)
            plain.clear()
            plain.extend(own) if row.cls is list else plain.update(own)

    def _decode(self, cell: Cell, rows: Words) -> list[Any]:
        match cell:
            case _rows.Number(cls, dtype, column):
                wide = _get_wide_dtype(dtype)
                words = np.ascontiguousarray(
                    rows[:, column : column + wide.itemsize // 8]
                )
                numbers = words.view(wide).reshape(-1).astype(dtype, copy=False)
                if cls and issubclass(cls, np.generic):
                    return [*numbers]
                return [*map(cls, numbers.tolist())] if cls else numbers.tolist()
            case _rows.Wide(column):
                return [
                    high << 64 | low % 2**64
                    for low, high in rows[:, column : column + 2].tolist()
                ]
            case _rows.View(dtype, ndim, reference, column):
                words = rows[:, [reference, *range(column, column + 1 + 2 * ndim)]]
                return [
                    self._make_array(np.dtype(dtype), *each) for each in words.tolist()
                ]
            case _rows.Nested(row, _, column):
                assert row
                return self._make_containers(row, rows[:, column].tolist())
            case _rows.Items(make, cls, cells):
                assert make
                columns = [self._decode(each, rows) for each in cells]
                whole = zip(*columns, strict=True) if cells else [()] * len(rows)
                return [*(whole if cls is tuple else itertools.starmap(make, whole))]
            case _rows.Choice(column, cells):
                tags = rows[:, column]
                own = [
                    iter(self._decode(x, rows[tags == at]))
                    for at, x in enumerate(cells)
                ]
                return [next(own[tag]) for tag in tags.tolist()]
        return [cell.value] * len(rows)

    def _make_containers(self, row: Row, addresses: Sequence[int]) -> list[Any]:
        fresh = [x for x in dict.fromkeys(addresses) if x not in self._containers]
        made = [(row.declared or row.cls)() for _ in fresh]
        self._containers.update(zip(fresh, made, strict=True))
        self.fill(row, made, [_view_words(each, HEADER_WORDS) for each in fresh])
        return [*map(self._containers.__getitem__, addresses)]

    def _make_array(
        self, dtype: np.dtype[Any], reference: int, address: int, *extents: int
    ) -> Any:
        key = dtype, address, *extents
        if key not in self._arrays:
            if reference not in self._owners:
                self._owners[reference] = self._leftovers and self._leftovers.claim(
                    reference
                )
            owner, ndim = self._owners[reference], len(extents) // 2
            strides = [each * dtype.itemsize for each in extents[ndim:]]
            array = _runtime.view(address, dtype, extents[:ndim], strides, owner)
            if isinstance(owner, np.ndarray):
                is_same = _locate(array) == _locate(owner)
                original = self._originals.get(id(owner), owner)
                array.flags.writeable = original.flags.writeable
                array = original if is_same else array
            self._arrays[key] = array
        return self._arrays[key]
