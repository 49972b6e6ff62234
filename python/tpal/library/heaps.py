"""Lists in order: `heapq`, `sorted` and `list.sort`."""

from __future__ import annotations

import heapq
from typing import Any

import numpy as np

from tpal.frontend.infer.calls import Site
from tpal.library.containers import (
    ITEM,
    encode,
    get_part,
    get_row,
    get_width,
    is_list,
    plan_new,
    put,
    read,
    replace,
    thaw,
)
from tpal.library.define import (
    FALSE,
    Choice,
    implements,
    intrinsic,
    method,
    posted,
    shared,
)
from tpal.library.indexing import peek, poke
from tpal.library.lists import fill, push
from tpal.types import NONE, Container, Literal, Scalar, Type


def _precedes(items: Any, first: Any, second: Any) -> Any:
    return read(items, first, ITEM) < read(items, second, ITEM)


def _raise_row(heap: Any, top: Any, at: Any) -> None:
    item, row = read(heap, at, ITEM), get_row(heap, at)
    while at > top and item < read(heap, (at - 1) >> 1, ITEM):
        put(heap, at, get_row(heap, (at - 1) >> 1))
        at = (at - 1) >> 1
    put(heap, at, row)


@shared
def _lower_row(heap: Any, top: Any) -> None:
    """As Python's does, it goes to a leaf and back, which leaves the same heap."""
    at, row = np.int64(top), get_row(heap, top)
    while (child := 2 * at + 1) < len(heap):
        if child + 1 < len(heap):
            child += not _precedes(heap, child, child + 1)
        put(heap, at, get_row(heap, child))
        at = child
    put(heap, at, row)
    _raise_row(heap, top, at)


@posted
def _post_row(heap: Any, row: Any) -> None:
    push(heap, row)
    _raise_row(heap, 0, np.int64(len(heap) - 1))


def _push(heap: Any, item: Any) -> None:
    _post_row(heap, encode(heap, ITEM, item))


def _replace(heap: Any, item: Any) -> Any:
    least = heap[0]
    replace(heap, 0, ITEM, item)
    _lower_row(heap, 0)
    return least


def _pop(heap: Any) -> Any:
    last = heap.pop()
    return _replace(heap, last) if heap else last


def _push_and_pop(heap: Any, item: Any) -> Any:
    return _replace(heap, item) if heap and heap[0] < item else item


def _heapify(heap: Any) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _lower_row(heap, top)


def _define(function: object, kernel: object) -> None:
    @intrinsic(function, unions=True)
    def choose(site: Site, heap: Type, *others: Type) -> Choice:
        return site.call(kernel, thaw(heap), *others) if is_list(thaw(heap)) else None


_define(heapq.heappush, _push)
_define(heapq.heappop, _pop)
_define(heapq.heapreplace, _replace)
_define(heapq.heappushpop, _push_and_pop)
_define(heapq.heapify, _heapify)


@intrinsic()
def _holds_reals(site: Site, items: Container) -> Choice:
    return Literal(type(items.item) is Scalar and items.item.dtype.kind != "c")


@shared
def _find_order(keys: Any) -> Any:
    """A stable merge sort, which only uses `<`."""
    if _holds_reals(keys):
        return np.argsort(np.array(keys), kind="stable")
    count, run = len(keys), 1
    order, merged = np.arange(count), np.empty(count, np.int64)
    while run < count:
        for start in range(0, count, 2 * run):
            middle, end = min(start + run, count), min(start + 2 * run, count)
            left, right = start, middle
            for at in range(start, end):
                is_right = left == middle or (
                    right < end
                    and bool(_precedes(keys, peek(order, right), peek(order, left)))
                )
                poke(merged, at, peek(order, right if is_right else left))
                left, right = left + (not is_right), right + is_right
        order, merged, run = merged, order, 2 * run
    return order


@implements(method("sort"), when=is_list)
def _sort(items: Any, *, key: Any = None, reverse: Any = False) -> None:
    keys = items if key is None else [key(item) for item in items]
    if len(keys) != len(items):
        raise ValueError("list modified during sort")
    # Equal items then keep their order.
    order = (
        len(items) - 1 - _find_order(keys[::-1])[::-1] if reverse else _find_order(keys)
    )
    width, words = get_width(items), get_part(items, 0)
    old = words[: len(items) * width].copy()
    for at in range(len(items)):
        for column in range(width):
            poke(
                words, at * width + column, peek(old, peek(order, at) * width + column)
            )


def _fill_sorted(items: Any, iterable: Any, key: Any, reverse: Any) -> None:
    fill(items, iterable)
    _sort(items, key=key, reverse=reverse)


@intrinsic(sorted)
def _sorted(
    site: Site, iterable: Type, /, *, key: Type = NONE, reverse: Type = FALSE
) -> Choice:
    return plan_new(site, list, _fill_sorted, iterable, key, reverse)


implements(heapq.nsmallest)(
    lambda n, iterable, key=None: sorted(iterable, key=key)[: max(n, 0)]
)
implements(heapq.nlargest)(
    lambda n, iterable, key=None: sorted(iterable, key=key, reverse=True)[: max(n, 0)]
)
