"""What rests on sorted order: searching, interpolating, and sorting by several keys."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.library.define import implements, method
from tpal.library.indexing import peek, poke
from tpal.library.machine import cast, kind, make_complex, require
from tpal.library.ufuncs import as_operand, by_element

#: So many values are searched for together.
_BATCH = 128


def precedes(a: Any, b: Any) -> Any:
    """The order of a sort, in which NaN comes last."""
    return (a < b) | ((b != b) & (a == a))


def _lies_before(item: Any, wanted: Any, side: Any) -> Any:
    return precedes(item, wanted) if side == "left" else ~precedes(wanted, item)


def _bisect(size: Any, get_item: Any, v: Any, side: Any) -> Any:
    # Here NumPy does not take Python's numbers as weak.
    wanted, low, high = np.result_type(v).type(v), np.int64(0), np.int64(size)
    while low < high:
        middle = (low + high) >> 1
        if _lies_before(get_item(middle), wanted, side):
            low = middle + 1
        else:
            high = middle
    return low


def _bisect_all(size: Any, get_item: Any, wanted: Any, side: Any) -> Any:
    """Takes one step for each of a batch in turn, so no step waits for the last."""
    found = np.empty(len(wanted), np.int64)
    for batch in prange(-(-len(wanted) // _BATCH), independent=True):
        part = slice(batch * _BATCH, (batch + 1) * _BATCH)
        own, lows, places = wanted[part], found[part], np.int64(size) + 1
        for at in range(len(lows)):
            poke(lows, at, 0)
        while places > 1:
            half = places >> 1
            for at in range(len(lows)):
                low = peek(lows, at)
                passes = _lies_before(get_item(low + half - 1), peek(own, at), side)
                poke(lows, at, low + half * passes)
            places -= half
    return found


@implements(np.searchsorted, method("searchsorted"))
def _searchsorted(a: Any, v: Any, side: Any = "left", sorter: Any = None) -> Any:
    items = np.asarray(a)
    require(items.ndim == 1, "searching a vector", "search each row in a loop")
    require(
        side in ("left", "right"), 'the sides "left" and "right"', "pass one of those"
    )
    order = None if sorter is None else np.asarray(sorter)
    if order is not None:
        require(
            order.ndim == 1 and kind(order) in "iu",
            "a `sorter` that is a vector of integers",
        )
        if len(order) != len(items):
            raise ValueError("`sorter` must have an index for each item")

    def get_item(at: Any) -> Any:
        if order is None:
            return peek(items, at)
        if not 0 <= peek(order, at) < len(items):
            raise ValueError("an index of `sorter` is out of range")
        return peek(items, peek(order, at))

    if np.ndim(v) == 0:
        return by_element(
            lambda x: _bisect(len(items), get_item, x, side), as_operand(v)
        )
    wanted = np.asarray(v)
    return _bisect_all(len(items), get_item, wanted.ravel(), side).reshape(wanted.shape)


def _blend(x: Any, x0: Any, x1: Any, f0: Any, f1: Any) -> Any:
    if kind(f0) == "c":
        return make_complex(
            _blend(x, x0, x1, f0.real, f1.real), _blend(x, x0, x1, f0.imag, f1.imag)
        )
    slope = (f1 - f0) / (x1 - x0)
    result = slope * (x - x0) + f0
    if np.isnan(result):
        result = slope * (x - x1) + f1
    return f1 if np.isnan(result) and f1 == f0 else result


def _interpolate(x: Any, xp: Any, fp: Any, left: Any, right: Any) -> Any:
    if x != x:
        return fp[0] if len(xp) == 1 else cast(x, fp.dtype)
    k = _bisect(len(xp), lambda at: peek(xp, at), x, "right")
    if k == 0:
        return left
    if peek(xp, k - 1) == x:
        return peek(fp, k - 1)
    if k == len(xp):
        return right
    return _blend(x, peek(xp, k - 1), peek(xp, k), peek(fp, k - 1), peek(fp, k))


@implements(np.interp)
def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    points, given = np.asarray(xp, float), np.asarray(fp)
    heights = np.asarray(given, np.result_type(given, np.float64))
    require(points.ndim == heights.ndim == 1, "vectors of points")
    if len(points) != len(heights) or len(points) == 0:
        raise ValueError("xp and fp must have one length, which is not 0")
    below = heights[0] if left is None else heights.dtype.type(left)
    above = heights[-1] if right is None else heights.dtype.type(right)
    return by_element(
        lambda at: _interpolate(np.float64(at), points, heights, below, above),
        as_operand(x),
    )


def _refine(order: Any, key: Any, axis: Any) -> Any:
    """Sorts by one more key, which counts for more than those before it."""
    if np.shape(key) != order.shape:
        raise ValueError("all keys must have one shape")
    ranks = np.argsort(np.take_along_axis(key, order, axis), axis, "stable")
    return np.take_along_axis(order, ranks, axis)


@implements(np.lexsort)
def _lexsort(keys: Any, axis: Any = -1) -> Any:
    if len(keys) == 0:
        raise TypeError("lexsort() needs a key")
    if isinstance(keys, (tuple, list)) and len(keys) > 1:
        return _refine(_lexsort(keys[:-1], axis), keys[-1], axis)
    order = np.argsort(keys[0], axis, "stable")
    if isinstance(keys, np.ndarray):
        for key in keys[1:]:
            order = _refine(order, key, axis)
    return order
