"""Sorting and searching."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._frontend.library.prelude.checks import require
from tpal._intrinsics import par, prange

#: Up to this many items are sorted by insertion.
_SHORT_RUN = 24


def _precedes(a: Any, b: Any) -> Any:
    return a < b or (b != b and a == a)


def _merge_sort(items: Any, scratch: Any, key: Any) -> None:
    """Sorts `items`, stably. `scratch` starts as a copy of them."""
    size = len(items)
    if size <= _SHORT_RUN:
        for i in range(1, size):
            item, j = items[i], i
            while j > 0 and _precedes(key(item), key(items[j - 1])):
                items[j] = items[j - 1]
                j -= 1
            items[j] = item
        return
    half = size // 2
    par(
        lambda: _merge_sort(scratch[:half], items[:half], key),
        lambda: _merge_sort(scratch[half:], items[half:], key),
    )
    left, right = 0, half
    for i in range(size):
        is_right = left == half or (
            right < size and _precedes(key(scratch[right]), key(scratch[left]))
        )
        items[i] = scratch[right if is_right else left]
        left, right = left + (not is_right), right + bool(is_right)


def sort_in_place(a: Any, *, kind: Any = None) -> None:
    if a.ndim == 1:
        _merge_sort(a, a.copy(), lambda item: item)
    else:
        for i in prange(len(a)):
            sort_in_place(a[i])


def _sort(a: Any, *, kind: Any = None) -> Any:
    result = np.array(a)
    sort_in_place(result)
    return result


def _argsort(a: Any, *, kind: Any = None) -> Any:
    require(a.ndim == 1, "vectors")
    order = np.arange(len(a))
    _merge_sort(order, order.copy(), lambda index: a[index])
    return order


def _unique(a: Any) -> Any:
    items = _sort(a.ravel())
    is_new = np.ones(len(items), np.bool)
    is_new[1:] = (items[1:] != items[:-1]) & (items[:-1] == items[:-1])
    return items[is_new]


def _searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    require(
        a.ndim == 1 and side in ("left", "right"), 'a vector, and "left" or "right"'
    )
    if np.ndim(v) > 0:
        result = np.empty(np.shape(v), np.int64)
        for i in prange(len(v)):
            result[i] = _searchsorted(a, v[i], side)
        return result
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        if _precedes(a[middle], v) if side == "left" else not _precedes(v, a[middle]):
            low = middle + 1
        else:
            high = middle
    return np.int64(low)


def _interp(x: Any, xp: Any, fp: Any) -> Any:
    require(xp.ndim == fp.ndim == 1, "vectors of points")
    if np.ndim(x) > 0:
        result = np.empty(np.shape(x), np.result_type(fp, np.float64))
        for i in prange(len(x)):
            result[i] = _interp(x[i], xp, fp)
        return result
    if len(xp) != len(fp) or len(xp) == 0:
        raise ValueError("xp and fp must have one length, which is not 0")
    k, one = _searchsorted(xp, x, "right"), np.float64(1)
    if k == 0 or k == len(xp) or xp[k - 1] == x:
        return fp[max(k - 1, 0)] * (one if x == x else np.nan)
    slope = (fp[k] * one - fp[k - 1]) / (xp[k] * one - xp[k - 1])
    return slope * (x * one - xp[k - 1]) + fp[k - 1]


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.argsort: _argsort,
    np.interp: _interp,
    np.searchsorted: _searchsorted,
    np.sort: _sort,
    np.unique: _unique,
}
