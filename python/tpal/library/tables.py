"""The hash table of dicts and sets.

The index has the number of a row in each slot that is in use. A dict's rows are in
the order of their insertion. A set has a row for each slot, and probes and grows as
Python's sets do, so that it has their order.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal import _rows
from tpal._rows import HOLE
from tpal.frontend.emit import rows
from tpal.frontend.infer.calls import Site
from tpal.library.containers import (
    CHANGES,
    FILL,
    HASH,
    INDEX_SIZE,
    KEY,
    LENGTH,
    ROWS,
    VALUE,
    are_equal,
    encode,
    fit,
    get_part,
    get_width,
    get_word,
    is_table,
    mark,
    put,
    read,
    release,
    resize,
    set_word,
    write,
)
from tpal.library.define import Choice, implements, intrinsic, method, posted, shared
from tpal.library.indexing import peek, poke
from tpal.library.machine import cast
from tpal.types import NONE, Container, Literal, Type
from tpal.types.containers import list_contents, walk

_EMPTY, _DELETED = -1, -2
_MIN_SLOTS, _RUN = 8, 10
#: A set with more items doubles, and a smaller one quadruples.
_LARGE = 50_000


def _probe(table: Any, code: Any, has_key: Any) -> Any:
    """Returns the row for which `has_key`, and its slot; or else -1 and a free slot."""
    index, mask = get_part(table, 1), get_word(table, INDEX_SIZE) - 1
    start, rest, free = cast(code, "l") & mask, cast(code, "L"), np.int64(-1)
    slot = start
    while True:
        row = peek(index, slot)
        if row == _EMPTY:
            return row, slot if free < 0 else free
        if row == _DELETED:
            free = slot
        elif read(table, row, HASH) == code and has_key(row):
            return row, slot
        slot += 1
        if slot == start + _RUN or start + _RUN > mask + 1:
            rest >>= 5
            start = slot = start * 5 + 1 + cast(rest, "l") & mask


def _search(table: Any, code: Any, key: Any) -> Any:
    return _probe(table, code, lambda row: are_equal(read(table, row, KEY), key))


@shared
def find(table: Any, key: Any) -> Any:
    """Returns the row and the slot of `key`. The row is negative if there is none."""
    code = hash(key)
    return _search(table, code, key) if len(table) else (np.int64(-1), np.int64(-1))


def is_hole(table: Any, row: Any) -> Any:
    return read(table, row, HASH) == HOLE


def _note_change(table: Any) -> None:
    """The other bits of that word are for `set.pop`."""
    set_word(table, CHANGES, get_word(table, CHANGES) | 1)


def _claim(table: Any, slot: Any) -> Any:
    """Returns the row for a new item that has `slot`."""
    row = slot if type(table) is set else get_word(table, ROWS)
    set_word(table, ROWS, max(get_word(table, ROWS), row + 1))
    is_fresh = type(table) is dict or peek(get_part(table, 1), slot) == _EMPTY
    set_word(table, FILL, get_word(table, FILL) + is_fresh)
    set_word(table, LENGTH, len(table) + 1)
    poke(get_part(table, 1), slot, row)
    return row


@shared
def _rebuild(table: Any, least: Any) -> None:
    """Drops the holes, and makes more than `least` slots."""
    slots, width, count = _MIN_SLOTS, get_width(table), get_word(table, ROWS)
    while slots <= least:
        slots *= 2
    old = np.empty(count * width, np.int64)
    for at in range(len(old)):
        poke(old, at, peek(get_part(table, 0), at))
    for word in (ROWS, FILL, LENGTH):
        set_word(table, word, 0)
    # So that nothing is copied.
    resize(table, 0, 0)
    resize(table, 1, 0)
    resize(table, 0, (slots if type(table) is set else slots * 3 // 5 + 2) * width)
    resize(table, 1, slots)
    for slot in range(slots):
        poke(get_part(table, 1), slot, _EMPTY)
        if type(table) is set:
            write(table, slot, HASH, HOLE)
    if type(table) is set:
        set_word(table, ROWS, slots)
    for start in range(0, len(old), width):
        code = peek(old, start + _get_hash_column(table))
        if code != HOLE:
            row = _claim(table, _probe(table, code, lambda _: False)[1])
            for column in range(width):
                poke(
                    get_part(table, 0), row * width + column, peek(old, start + column)
                )


@intrinsic()
def _get_hash_column(site: Site, table: Container) -> Choice:
    return Literal(_rows.list_columns(rows.describe(table).cells[HASH])[0])


@posted
def _store(table: Any, key: Any, value: Any) -> None:
    if get_word(table, INDEX_SIZE) == 0:
        _rebuild(table, 0)
    code = hash(key)
    row, slot = _search(table, code, key)
    _note_change(table)
    if row >= 0:
        release(table, row)
        put(table, row, value)
        return
    row = _claim(table, slot)
    write(table, row, HASH, code)
    write(table, row, KEY, key)
    put(table, row, value)
    if get_word(table, FILL) * 5 >= (get_word(table, INDEX_SIZE) - 1) * 3:
        growth = 3 if type(table) is dict else 2 if len(table) > _LARGE else 4
        _rebuild(table, len(table) * growth)
    return None


def store(table: Any, key: Any, value: Any) -> None:
    hash(key)
    _store(table, fit(table, KEY, key), encode(table, VALUE, value))


def delete(table: Any, row: Any, slot: Any) -> None:
    mark(table, "has_holes")
    release(table, row)
    write(table, row, HASH, HOLE)
    poke(get_part(table, 1), slot, _DELETED)
    set_word(table, LENGTH, len(table) - 1)
    _note_change(table)


def delete_row(table: Any, row: Any) -> None:
    delete(table, *_probe(table, read(table, row, HASH), lambda other: other == row))


implements(operator.contains, when=is_table)(
    lambda table, key: bool(find(table, key)[0] >= 0)
)


@implements(method("clear"), when=is_table)
def _clear(table: Any) -> None:
    for row in range(get_word(table, ROWS) * (type(table) is dict)):
        release(table, row)
    for word in (ROWS, FILL, LENGTH):
        set_word(table, word, 0)
    resize(table, 1, 0)
    _note_change(table)


# Arguments


def holds_tables(type: Type) -> bool:
    fields = (x for contents in list_contents([type]) for x in contents.fields)
    return any(is_table(x) for each in (type, *fields) for x in walk(each))


def _prepare_items(items: Any) -> None:
    if len(items):
        prepare(items[0])
        _prepare_items(items[1:])


@shared
def _prepare_table(table: Any) -> None:
    is_indexed = get_word(table, INDEX_SIZE) != 0
    if is_indexed and (type(table) is set or get_word(table, ROWS) == len(table)):
        return
    for row in range(0 if is_indexed else get_word(table, ROWS)):
        write(table, row, HASH, hash(read(table, row, KEY)))
    _rebuild(table, 2 * len(table))
    if type(table) is dict:
        for row in range(len(table)):
            prepare(read(table, row, VALUE))


def _prepare_each(items: Any) -> None:
    for at in range(len(items)):
        prepare(read(items, at, 0))


@intrinsic()
def prepare(site: Site, value: Type) -> Choice:
    """Gives the dicts and the sets in an argument their indices."""
    if not holds_tables(value):
        return NONE
    if isinstance(value, Container):
        return site.call(_prepare_each if value.cls is list else _prepare_table, value)
    return site.call(_prepare_items, value)


def prepare_arguments(*arguments: Any) -> None:
    prepare(arguments)
