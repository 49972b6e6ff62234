"""Python's sets."""

from __future__ import annotations

import operator
from typing import Any

from tpal.frontend.infer.calls import Site
from tpal.frontend.ir.operations import Operation
from tpal.library.containers import (
    CHANGES,
    KEY,
    ROWS,
    get_word,
    is_set,
    plan_new,
    read,
    set_word,
)
from tpal.library.define import EMPTY, Choice, implements, intrinsic, method
from tpal.library.generators import accumulate
from tpal.library.tables import delete, delete_row, find, is_hole, store
from tpal.types import Type


def _define(name: str, kernel: Any) -> Any:
    return implements(method(name), when=is_set)(kernel)


_define("add", lambda items, item, /: store(items, item, None))


def _update(items: Any, other: Any = (), /) -> None:
    accumulate(lambda _, item: store(items, item, None), None, other)


_define("update", _update)
intrinsic(set)(lambda site, other=EMPTY, /: plan_new(site, set, _update, other))
intrinsic(Operation.SET, unions=True)(
    lambda site, *items: plan_new(
        site, set, lambda result, *own: _update(result, own), *items
    )
)


def _discard(items: Any, item: Any) -> Any:
    """Returns whether it was there."""
    row, slot = find(items, item)
    if row >= 0:
        delete(items, row, slot)
    return row >= 0


@implements(method("discard"), when=is_set)
def _discard_quietly(items: Any, item: Any, /) -> None:
    _discard(items, item)


@implements(method("remove"), when=is_set)
def _remove(items: Any, item: Any, /) -> None:
    if not _discard(items, item):
        raise KeyError(item)


@implements(method("pop"), when=is_set)
def _pop(items: Any) -> Any:
    if not items:
        raise KeyError("pop from an empty set")
    # The search goes on where the last one ended, or emptying would be quadratic.
    row = (get_word(items, CHANGES) >> 1) % get_word(items, ROWS)
    while is_hole(items, row):
        row = (row + 1) % get_word(items, ROWS)
    item = read(items, row, KEY)
    delete_row(items, row)
    set_word(items, CHANGES, 2 * row + 3)
    return item


def _as_set(iterable: Any) -> Any:
    return iterable if isinstance(iterable, set) else set(iterable)


def _intersect(items: Any, other: Any) -> Any:
    if isinstance(other, set) and len(other) > len(items):
        return {item for item in items if item in other}
    return {item for item in other if item in items}


def _intersect_in_place(items: Any, other: Any) -> None:
    common = _intersect(items, other)
    items.clear()
    _update(items, common)


def _subtract_in_place(items: Any, other: Any) -> None:
    for item in list(other):
        _discard(items, item)


def _toggle(items: Any, other: Any) -> None:
    for item in list(_as_set(other)):
        if not _discard(items, item):
            items.add(item)


def _define_operation(name: str, symbol: str, change: Any, make: Any = None) -> None:
    def change_copy(items: Any, other: Any) -> Any:
        result = set(items)
        change(result, other)
        return result

    def change_and_return(items: Any, other: Any) -> Any:
        change(items, other)
        return items

    _define(name, make or change_copy)
    if name != "union":
        _define(f"{name}_update", change)
    _define_operator(f"__{symbol}__", make or change_copy)
    _define_operator(f"__i{symbol}__", change_and_return)


def _define_operator(name: str, kernel: Any) -> None:
    @intrinsic(getattr(operator, name))
    def choose(site: Site, a: Type, b: Type) -> Choice:
        return site.call(kernel, a, b) if is_set(a) and is_set(b) else None


_define_operation("union", "or", _update)
_define_operation("intersection", "and", _intersect_in_place, _intersect)
_define_operation("difference", "sub", _subtract_in_place)
_define_operation("symmetric_difference", "xor", _toggle)


def _includes(items: Any, other: Any) -> Any:
    return all(item in items for item in other)


_define("issuperset", _includes)
_define("issubset", lambda items, other: _includes(_as_set(other), items))
_define("isdisjoint", lambda items, other: not any(item in items for item in other))
_define_operator("eq", lambda a, b: len(a) == len(b) and _includes(a, b))
_define_operator("ge", lambda a, b: len(a) >= len(b) and _includes(a, b))
_define_operator("gt", lambda a, b: len(a) > len(b) and _includes(a, b))
_define_operator("le", lambda a, b: b >= a)
_define_operator("lt", lambda a, b: b > a)
