"""Sorting and selecting."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._intrinsics import par
from tpal.library.axes import map_along, visit_along
from tpal.library.define import implements, is_array, method, shared
from tpal.library.indexing import peek, poke
from tpal.library.machine import kind, require

#: Up to this many items are sorted by insertion.
_SHORT_RUN = 24
#: A selection reads its items about three times. After this many, it sorts them.
_PASSES_TO_SELECT = 10


def _precedes(a: Any, b: Any) -> Any:
    return (a < b) | ((b != b) & (a == a))


def _get_key(keys: Any, item: Any) -> Any:
    return item if keys is None else peek(keys, item)


@shared
def _merge_sort(items: Any, scratch: Any, keys: Any) -> None:
    """Sorts `items`, stably, by the `keys` that they index. `scratch` has them too."""
    size = len(items)
    if size <= _SHORT_RUN:
        for i in range(1, size):
            item, j = peek(items, i), np.int64(i)
            while j > 0 and _precedes(
                _get_key(keys, item), _get_key(keys, peek(items, j - 1))
            ):
                poke(items, j, peek(items, j - 1))
                j -= 1
            poke(items, j, item)
        return
    half = size // 2
    par(
        lambda: _merge_sort(scratch[:half], items[:half], keys),
        lambda: _merge_sort(scratch[half:], items[half:], keys),
        independent=True,
    )
    left, right = np.int64(0), np.int64(half)
    for i in range(size):
        is_right = left == half or (
            right < size
            and _precedes(
                _get_key(keys, peek(scratch, right)),
                _get_key(keys, peek(scratch, left)),
            )
        )
        poke(items, i, peek(scratch, right if is_right else left))
        left, right = left + ~is_right, right + is_right


@shared
def select(items: Any, keys: Any, kth: Any) -> None:
    """Puts at `kth` what sorting would, and the other items on their sides of it."""
    low, high = np.int64(0), np.int64(len(items) - 1)
    # Bad pivots would take quadratic time.
    patience = _PASSES_TO_SELECT * len(items)
    while high - low > _SHORT_RUN and patience > 0:
        patience -= int(high - low)
        a, b, pivot = (
            _get_key(keys, peek(items, low)),
            _get_key(keys, peek(items, high)),
            _get_key(keys, peek(items, (low + high) >> 1)),
        )
        if _precedes(a, b) == _precedes(b, pivot):
            pivot = b
        elif _precedes(b, a) == _precedes(a, pivot):
            pivot = a
        i, j = low, high
        while i <= j:
            while _precedes(_get_key(keys, peek(items, i)), pivot):
                i += 1
            while _precedes(pivot, _get_key(keys, peek(items, j))):
                j -= 1
            if i <= j:
                first = peek(items, i)
                poke(items, i, peek(items, j))
                poke(items, j, first)
                i, j = i + 1, j - 1
        if j < kth < i:
            return
        low, high = (low, j) if kth <= j else (i, high)
    rest = items[low : high + 1]
    _merge_sort(rest, rest.copy(), keys)


def _arrange(items: Any, keys: Any, kth: Any) -> None:
    """Sorts, or with a `kth` partitions."""
    if kth is not None and len(items):
        places = np.asarray(kth)
        require(kind(places) in "iu", "places that are integers")
        if np.any((places < -len(items)) | (places >= len(items))):
            raise ValueError(f"kth is out of bounds ({len(items)})")
    if kth is None or np.ndim(kth) > 0:
        _merge_sort(items, items.copy(), keys)
    elif len(items):
        select(items, keys, int(kth) % len(items))


def _arrange_in_place(a: Any, axis: Any, kth: Any) -> None:
    visit_along(lambda items, _: _arrange(items, None, kth), a, a, axis)


def _arrange_copy(a: Any, axis: Any, kth: Any) -> Any:
    result = np.asarray(a).flatten() if axis is None else np.array(a)
    _arrange_in_place(result, -1 if axis is None else axis, kth)
    return result


def _find_order(a: Any, axis: Any, kth: Any) -> Any:
    def fill(keys: Any, order: Any) -> None:
        order[:] = np.arange(len(keys))
        _arrange(order, keys, kth)

    return map_along(fill, np.asarray(a), axis, np.int64)


def _define_sort(function: Any, *targets: object, when: Any = None) -> None:
    implements(*targets, when=when)(
        lambda a, axis=-1, kind=None, *, stable=None: function(a, axis, None)
    )


def _define_partition(function: Any, *targets: object, when: Any = None) -> None:
    implements(*targets, when=when)(lambda a, kth, axis=-1: function(a, axis, kth))


_define_sort(_arrange_in_place, method("sort"), when=is_array)
_define_sort(_arrange_copy, np.sort)
_define_sort(_find_order, np.argsort, method("argsort"))
_define_partition(_arrange_in_place, method("partition"), when=is_array)
_define_partition(_arrange_copy, np.partition)
_define_partition(_find_order, np.argpartition, method("argpartition"))
