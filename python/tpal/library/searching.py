"""Searching sorted vectors, and interpolating in them."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.library.define import implements, method
from tpal.library.indexing import peek
from tpal.library.machine import require
from tpal.library.ufuncs import by_element


def _precedes(a: Any, b: Any) -> Any:
    return (a < b) | ((b != b) & (a == a))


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
