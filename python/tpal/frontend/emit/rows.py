"""Values as words, in the rows of a container. `tpal._rows` is Python's side."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tpal import _bundles, _rows
from tpal._lowered import Formatted, build_tuple
from tpal._rows import Cell, Header, Row
from tpal.errors import TypingError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa, listed
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import HEADER, Value
from tpal.types import (
    INT,
    Array,
    Constant,
    Container,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    Union,
    WideInt,
    members,
)
from tpal.types.records import Bundle

WORDS = "memref<?xi64>"
_DOUBLE_COMPLEX = np.dtype("D")


def get_maker(type: Record) -> Callable[..., object]:
    """Returns what makes Python's object of a record's items."""
    if isinstance(type, Bundle):
        return functools.partial(_bundles.assemble, type.cls)
    if type.cls is Formatted:
        return str.format
    if not isinstance(type, Tuple):
        raise TypingError(
            f"a kernel cannot give a {type} to Python",
            "use numbers, arrays, None, or tuples, lists, dicts or sets of them",
        )
    return functools.partial(build_tuple, type.cls)


def list_fields(type: Container) -> list[Type]:
    """A row of a dict or a set starts with the hash of its key."""
    return [type.item] if type.cls is list else [INT, type.item, type.value]


def _count_references(type: Type) -> int:
    inner = (
        type.items
        if isinstance(type, Record)
        else members(type)
        if isinstance(type, Union)
        else ()
    )
    return isinstance(type, Array | Container) + sum(map(_count_references, inner))


class _Layouter:
    """With `unboxes` other than None, it also says what Python needs to know."""

    def __init__(self, fields: Sequence[Type], unboxes: bool | None) -> None:
        self._unboxes = unboxes
        count = sum(map(_count_references, fields))
        self._references, self._width = itertools.count(), count
        cells = tuple(map(self._place, fields))
        self.row = Row(max(self._width, 1), count, cells)

    def _take(self, count: int) -> int:
        self._width += count
        return self._width - count

    def _place(self, type: Type) -> Cell:
        is_shown = self._unboxes is not None
        if isinstance(type, Constant | Literal):
            return _rows.Known(type.value)
        if isinstance(type, WideInt):
            return _rows.Wide(self._take(2))
        if isinstance(type, Scalar):
            cls = (
                None
                if type.is_weak or (self._unboxes and not type.is_python)
                else type.cls
            )
            return _rows.Number(
                cls, type.dtype.name, self._take(1 + (type.dtype.kind == "c"))
            )
        if isinstance(type, Array):
            return _rows.View(
                type.dtype.name,
                type.ndim,
                next(self._references),
                self._take(1 + 2 * type.ndim),
            )
        if isinstance(type, Container):
            row = describe_for_python(type, bool(self._unboxes)) if is_shown else None
            return _rows.Nested(row, next(self._references), self._take(1))
        if isinstance(type, Union):
            return _rows.Choice(self._take(1), tuple(map(self._place, type.members)))
        if isinstance(type, Record):
            make = get_maker(type) if is_shown else None
            return _rows.Items(
                make,
                type.cls if is_shown else None,
                tuple(map(self._place, type.items)),
            )
        return _rows.Known(None)


def describe(type: Container) -> Row:
    return _Layouter(list_fields(type), None).row


def describe_for_python(type: Container, unboxes: bool) -> Row:
    if type.holds_itself:
        raise TypingError(
            f"a {type} that holds its own kind cannot go to Python",
            "keep the nodes of a tree in one list, and refer to them by their indices",
        )
    row = _Layouter(list_fields(type), unboxes).row
    return row._replace(cls=type.cls, declared=type.contents.declared)


def hold(emitter: Emitter, memref: Ssa) -> list[Ssa]:
    """Returns a reference and an address."""
    return emitter.write(f"tpal.hold {memref} : {memref.type}", ["i64", "i64"])


def create(emitter: Emitter, row: Row) -> Ssa:
    text = f"tpal.container width {row.width} references {row.references} : {HEADER}"
    return emitter.write(text, [HEADER])[0]


def resize(emitter: Emitter, header: Ssa, part: int, words: Ssa) -> None:
    emitter.write(
        f"tpal.resize {header}[{part}] to {emitter.index(words)} of i64 : {HEADER}"
    )


def get_part(emitter: Emitter, header: Ssa, part: int) -> Ssa:
    text = f"tpal.part {header}[{part}] : {HEADER} to {WORDS}"
    return emitter.write(text, [WORDS], is_pure=True)[0]


def load_word(emitter: Emitter, memref: Ssa, at: Ssa | int) -> Ssa:
    text = f"memref.load {memref}[{emitter.index(at)}] : {memref.type}"
    return emitter.write(text, ["i64"], is_pure=True)[0]


def store_word(emitter: Emitter, memref: Ssa, at: Ssa | int, word: Ssa) -> None:
    emitter.write(f"memref.store {word}, {memref}[{emitter.index(at)}] : {memref.type}")


def _encode_number(emitter: Emitter, number: Value, type: Scalar) -> list[Ssa]:
    if type.is_integer:
        return [values.cast(emitter, number, casts.INT64)]
    parts = (
        casts.split_complex(emitter, values.cast(emitter, number, _DOUBLE_COMPLEX))
        if type.dtype.kind == "c"
        else [values.cast(emitter, number, casts.FLOAT64)]
    )
    return [emitter.convert("arith.bitcast", each, "i64") for each in parts]


def _encode_array(emitter: Emitter, memref: Ssa, type: Array) -> list[Ssa]:
    types = [
        f"memref<{casts.stored_type(type.dtype)}>",
        *["index"] * (1 + 2 * type.ndim),
    ]
    text = (
        f"memref.extract_strided_metadata {memref} : {memref.type} -> {listed(types)}"
    )
    return [
        emitter.index(x, "i64") for x in emitter.write(text, types, is_pure=True)[2:]
    ]


def encode(emitter: Emitter, value: Value, cell: Cell) -> Iterator[tuple[int, Ssa]]:
    """Yields columns and their words. The references among them are held."""
    type = value.type
    match cell:
        case _rows.Number(_, _, column):
            assert isinstance(type, Scalar)
            yield from enumerate(_encode_number(emitter, value, type), column)
        case _rows.Wide(column):
            low, wide, _ = value.parts
            high = emitter.op("arith.shrsi", wide, emitter.integer(64, "i128"))
            yield from enumerate(
                [low, emitter.convert("arith.trunci", high, "i64")], column
            )
        case _rows.View() | _rows.Nested():
            reference, address = hold(emitter, value.ssa)
            others = (
                _encode_array(emitter, value.ssa, type)
                if isinstance(type, Array)
                else []
            )
            yield cell.reference, reference
            yield from enumerate([address, *others], cell.column)
        case _rows.Choice(column, cells):
            yield column, casts.resize(emitter, value.parts[0], casts.UINT64, "i64")
            for member, own in zip(members(type), cells, strict=True):
                yield from encode(emitter, values.project(value, member), own)
        case _rows.Items(_, _, cells):
            for item, own in zip(value.items, cells, strict=True):
                yield from encode(emitter, item, own)


def _decode_number(emitter: Emitter, words: Sequence[Ssa], type: Scalar) -> Ssa:
    if type.is_integer:
        return casts.cast(emitter, words[0], casts.INT64, type.dtype)
    parts = [emitter.convert("arith.bitcast", each, "f64") for each in words]
    if type.dtype.kind == "f":
        return casts.cast(emitter, parts[0], casts.FLOAT64, type.dtype)
    return casts.cast(
        emitter, casts.make_complex(emitter, *parts), _DOUBLE_COMPLEX, type.dtype
    )


def _fetch(emitter: Emitter, type: Type, reference: Ssa, words: Sequence[Ssa]) -> Ssa:
    address, *extents = words
    if isinstance(type, Container):
        extents = [emitter.integer(len(Header)), emitter.integer(1)]
    rank, [result] = len(extents) // 2, values.layout(type)
    sizes, strides = (
        listed([*map(emitter.index, x)]) for x in (extents[:rank], extents[rank:])
    )
    text = f"tpal.fetch {reference} at {address} [{sizes}] by [{strides}] : {result}"
    [memref] = emitter.write(text, [result])
    memref.shape = extents[:rank]
    return memref


def decode(
    emitter: Emitter, type: Type, cell: Cell, load: Callable[[int], Ssa]
) -> Value:
    """`load` returns the word of a column."""

    def load_all(column: int, count: int) -> list[Ssa]:
        return [*map(load, range(column, column + count))]

    match cell:
        case _rows.Number(_, _, column):
            assert isinstance(type, Scalar)
            words = load_all(column, 1 + (type.dtype.kind == "c"))
            return Value(type, (_decode_number(emitter, words, type),))
        case _rows.Wide(column):
            low, high = load_all(column, 2)
            lower, upper = (
                emitter.convert("arith.extui", x, "i128") for x in (low, high)
            )
            upper = emitter.op("arith.shli", upper, emitter.integer(64, "i128"))
            return Value(
                type,
                (low, emitter.op("arith.ori", lower, upper), emitter.boolean(True)),
            )
        case _rows.View() | _rows.Nested():
            words = load_all(cell.column, 1 + 2 * getattr(type, "ndim", 0))
            return Value(type, (_fetch(emitter, type, load(cell.reference), words),))
        case _rows.Choice(column, cells):
            tag = load(column)
            parts: Any = values.make_poison(emitter, type).parts
            for at, (member, own) in enumerate(zip(members(type), cells, strict=True)):
                holds = emitter.compare("eq", tag, at)
                found = values.convert(
                    emitter, decode(emitter, member, own, load), type
                )
                parts = [
                    emitter.select(holds, *x)
                    for x in zip(found.parts, parts, strict=True)
                ]
            return Value(type, tuple(parts))
        case _rows.Items(_, _, cells):
            assert isinstance(type, Record)
            pairs = zip(type.items, cells, strict=True)
            return values.pack(type, [decode(emitter, *pair, load) for pair in pairs])
    return Value(type)


def box(emitter: Emitter, value: Value, unboxes: bool) -> tuple[Ssa, Row]:
    """Returns a new list that has just `value`, for Python to read."""
    row = _Layouter([value.type], unboxes).row
    header = create(emitter, row)
    resize(emitter, header, 0, emitter.integer(row.width))
    words = get_part(emitter, header, 0)
    for column, word in encode(emitter, value, row.cells[0]):
        store_word(emitter, words, column, word)
    store_word(emitter, header, int(Header.ROWS), emitter.integer(1))
    return header, row
