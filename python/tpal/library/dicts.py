"""Dicts, and iterating over them and over sets."""

from __future__ import annotations

import operator
from typing import Any

from tpal.frontend.infer.calls import Site
from tpal.frontend.ir.operations import Operation
from tpal.library.containers import (
    KEY,
    ROWS,
    VALUE,
    Items,
    Keys,
    Values,
    are_equal,
    empty_like,
    get_word,
    is_dict,
    is_table,
    is_view,
    plan_new,
    read,
    set_word,
)
from tpal.library.define import EMPTY, Choice, implements, intrinsic, is_record, method
from tpal.library.generators import accumulate
from tpal.library.iteration import has_item, item_at, positions
from tpal.library.lists import settle
from tpal.library.machine import field, make_record
from tpal.library.tables import delete, delete_row, find, is_hole, store
from tpal.types import Type


def _require(table: Any, key: Any) -> Any:
    row, slot = find(table, key)
    if row < 0:
        raise KeyError(key)
    return row, slot


implements(operator.getitem, when=is_dict)(
    lambda table, key: read(table, _require(table, key)[0], VALUE)
)
implements(operator.setitem, when=is_dict)(
    lambda table, key, value: store(table, key, value)
)
implements(operator.delitem, when=is_dict)(
    lambda table, key: delete(table, *_require(table, key))
)


@implements(method("get"), when=is_dict)
def _get(table: Any, key: Any, default: Any = None, /) -> Any:
    row = find(table, key)[0]
    return default if row < 0 else read(table, row, VALUE)


@implements(method("setdefault"), when=is_dict)
def _set_default(table: Any, key: Any, default: Any = None, /) -> Any:
    if key not in table:
        store(table, key, default)
    return table[key]


@implements(method("pop"), when=is_dict)
def _pop(table: Any, key: Any, /, *default: Any) -> Any:
    row, slot = find(table, key)
    if row < 0:
        if default:
            return default[0]
        raise KeyError(key)
    value = read(table, row, VALUE)
    delete(table, row, slot)
    return value


@implements(method("popitem"), when=is_dict)
def _pop_item(table: Any) -> Any:
    if not table:
        raise KeyError("popitem(): dictionary is empty")
    row = get_word(table, ROWS) - 1
    while is_hole(table, row):
        row -= 1
    item = read(table, row, KEY), read(table, row, VALUE)
    delete_row(table, row)
    set_word(table, ROWS, row)
    return item


def _store_pair(table: Any, pair: Any) -> None:
    key, value = pair
    store(table, key, settle(value))


@implements(method("update"), when=is_dict)
def update(table: Any, other: Any = (), /) -> None:
    pairs = other.items() if isinstance(other, dict) else other
    accumulate(lambda _, pair: _store_pair(table, pair), None, pairs)


def _fill(table: Any, *entries: Any) -> None:
    _store_all(table, entries)


def _store_all(table: Any, entries: Any) -> None:
    if len(entries) > 2:
        _store_all(table, entries[: len(entries) // 4 * 2])
        _store_all(table, entries[len(entries) // 4 * 2 :])
    elif entries:
        _store_pair(table, entries)


intrinsic(Operation.DICT, unions=True)(
    lambda site, *entries: plan_new(site, dict, _fill, *entries)
)
intrinsic(dict)(lambda site, other=EMPTY, /: plan_new(site, dict, update, other))


@implements(method("copy"), when=is_table)
def _copy(table: Any) -> Any:
    result = empty_like(table)
    result.update(table)
    return result


def _are_equal(a: Any, b: Any) -> Any:
    return len(a) == len(b) and all(
        key in b and are_equal(x, b[key]) for key, x in a.items()
    )


@intrinsic(operator.eq)
def _plan_equality(site: Site, a: Type, b: Type) -> Choice:
    return site.call(_are_equal, a, b) if is_dict(a) and is_dict(b) else None


implements(operator.ne, when=is_table)(lambda a, b: not a == b)  # noqa: SIM201

# Iteration

implements(method("keys"), when=is_dict)(lambda table: make_record(Keys, table))
implements(method("values"), when=is_dict)(lambda table: make_record(Values, table))
implements(method("items"), when=is_dict)(lambda table: make_record(Items, table))
implements(len, when=is_view)(lambda view, /: len(field(view, 0)))
implements(operator.contains, when=is_record(Keys))(
    lambda keys, key: key in field(keys, 0)
)
implements(operator.contains, when=is_record(Values, Items))(
    lambda view, item: any(are_equal(each, item) for each in view)
)
implements(positions, when=is_table)(lambda table: range(get_word(table, ROWS)))
implements(positions, when=is_view)(lambda view: positions(field(view, 0)))
implements(has_item, when=is_view)(lambda view, k: has_item(field(view, 0), k))
implements(has_item, when=is_table)(
    lambda table, k: k >= get_word(table, ROWS) or not is_hole(table, k)
)


@implements(item_at, when=is_table)
def _get_key(table: Any, k: Any) -> Any:
    if k >= get_word(table, ROWS) or is_hole(table, k):
        raise RuntimeError("the container changed during iteration")
    return read(table, k, KEY)


implements(item_at, when=is_record(Keys))(lambda view, k: _get_key(field(view, 0), k))


@implements(item_at, when=is_record(Items))
def _get_pair(view: Any, k: Any) -> Any:
    return _get_key(field(view, 0), k), read(field(view, 0), k, VALUE)


implements(item_at, when=is_record(Values))(lambda view, k: _get_pair(view, k)[1])
