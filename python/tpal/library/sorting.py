"""Sorting and searching."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._intrinsics import par, prange
from tpal.library.define import implements, is_array, method, shared
from tpal.library.indexing import peek, poke
from tpal.library.machine import require
from tpal.library.ufuncs import by_element

#: Up to this many items are sorted by insertion.
_SHORT_RUN = 24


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


@implements(method("sort"), when=is_array)
def _sort_in_place(a: Any, *, kind: Any = None, stable: Any = None) -> None:
    require(a.ndim > 0, "arrays that have an axis")
    if a.ndim == 1:
        _merge_sort(a, a.copy(), None)
    else:
        for i in prange(len(a), independent=True):
            _sort_in_place(a[i])


@implements(np.sort)
def _sort(a: Any, *, kind: Any = None, stable: Any = None) -> Any:
    result = np.array(a)
    result.sort()
    return result


@implements(np.argsort, method("argsort"))
def _argsort(a: Any, *, kind: Any = None, stable: Any = None) -> Any:
    require(np.ndim(a) == 1, "vectors")
    order = np.arange(len(a))
    _merge_sort(order, order.copy(), np.asarray(a))
    return order


@implements(np.unique)
def _unique(ar: Any) -> Any:
    items = np.sort(np.ravel(ar))
    is_new = np.ones(len(items), np.bool)
    is_new[1:] = (items[1:] != items[:-1]) & (items[:-1] == items[:-1])
    return items[is_new]


def _bisect(a: Any, v: Any, side: Any) -> Any:
    # Here NumPy does not take Python's numbers as weak.
    wanted, low, high = np.result_type(v).type(v), np.int64(0), np.int64(len(a))
    while low < high:
        middle = (low + high) >> 1
        if (
            _precedes(peek(a, middle), wanted)
            if side == "left"
            else ~_precedes(wanted, peek(a, middle))
        ):
            low = middle + 1
        else:
            high = middle
    return low


@implements(np.searchsorted, method("searchsorted"))
def _searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    items = np.asarray(a)
    require(
        items.ndim == 1 and side in ("left", "right"), 'a vector, and "left" or "right"'
    )
    return by_element(
        lambda x: _bisect(items, x, side), v if np.isscalar(v) else np.asarray(v)
    )


def _interpolate(x: Any, xp: Any, fp: Any) -> Any:
    k = _bisect(xp, x, "right")
    if k == 0 or k == len(xp) or xp[k - 1] == x:
        return fp[max(k - 1, 0)] + (0 if x == x else x)
    slope = (fp[k] - fp[k - 1]) / (xp[k] - xp[k - 1])
    result = slope * (x - xp[k - 1]) + fp[k - 1]
    if np.isnan(result):
        result = slope * (x - xp[k]) + fp[k]
    return fp[k] if np.isnan(result) and fp[k] == fp[k - 1] else result


@implements(np.interp)
def _interp(x: Any, xp: Any, fp: Any) -> Any:
    points, given = np.asarray(xp, float), np.asarray(fp)
    heights = np.asarray(given, np.result_type(given, np.float64))
    require(points.ndim == heights.ndim == 1, "vectors of points")
    if len(points) != len(heights) or len(points) == 0:
        raise ValueError("xp and fp must have one length, which is not 0")
    return by_element(
        lambda at: _interpolate(np.float64(at), points, heights),
        x if np.isscalar(x) else np.asarray(x),
    )
