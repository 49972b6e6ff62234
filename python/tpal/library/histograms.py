"""Counting values in bins."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.library.define import implements
from tpal.library.indexing import peek, poke
from tpal.library.machine import cast, kind, require


def _count(size: Any, bins: Any, dtype: Any, weights: Any, find_bin: Any) -> Any:
    """`find_bin` takes a value's position. One more bin is for those left out."""
    counts = np.zeros(bins + 1, dtype)
    for i in prange(size):
        at = cast(find_bin(i), np.int64)
        weight = cast(1 if weights is None else peek(weights, i), dtype)
        poke(counts, at, peek(counts, at) + weight)
    return counts[:-1]


@implements(np.bincount)
def _bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Any:
    x = np.asarray(x)
    require(x.ndim == 1 and kind(x) in "biu", "vectors of integers")
    # One pass finds a negative value too, since that is the largest without its sign.
    largest = np.uint64(0)
    for at in prange(len(x)):
        largest = max(largest, cast(peek(x, at), "L"))
    if minlength < 0 or cast(largest, "l") < 0:
        raise ValueError("bincount() takes no negative values")
    if weights is not None and len(weights) != len(x):
        raise ValueError("the weights and the values differ in length")
    return _count(
        len(x),
        max(int(cast(largest, "l")) + 1 if len(x) else 0, minlength),
        np.int64 if weights is None else np.float64,
        None if weights is None else np.asarray(weights),
        lambda i: peek(x, i),
    )


@implements(np.histogram_bin_edges)
def _find_edges(a: Any, bins: Any = 10, range: Any = None) -> Any:
    require(
        not isinstance(bins, str),
        "a number of bins, or their edges",
        "call `np.histogram_bin_edges` outside the kernel",
    )
    items = np.ravel(a)
    if np.ndim(bins) == 1:
        edges = np.asarray(bins)
        if np.any(edges[:-1] > edges[1:]):
            raise ValueError("`bins` must increase monotonically, when an array")
        return edges
    if operator.index(bins) < 1:
        raise ValueError("`bins` must be positive, when an integer")
    if range is not None:
        require(np.ndim(range) == 1, "a `range` that is a pair", "write `(low, high)`")
        low, high = range[0] * 1.0, range[1] * 1.0
    elif len(items):
        low, high = items.min() * 1.0, items.max() * 1.0
    else:
        low, high = items.dtype.type(0) * 1.0, items.dtype.type(1) * 1.0
    if not (np.isfinite(low) and np.isfinite(high) and low <= high):
        raise ValueError(f"the range from {low} to {high} is not finite and ascending")
    if low == high:
        low, high = low - 0.5, high + 0.5
    edges = np.linspace(low, high, bins + 1, dtype=np.result_type(low, high, items))
    if np.any(edges[:-1] >= edges[1:]):
        raise ValueError(f"the range is too narrow for {bins} bins")
    return edges


@implements(np.histogram)
def _histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    items, edges = np.ravel(a), np.histogram_bin_edges(a, bins, range)
    require(kind(items) != "c", "real numbers")
    if weights is not None and np.shape(weights) != np.shape(a):
        raise ValueError("weights should have the same shape as a.")
    low, high, last = edges[0], edges[-1], np.int64(len(edges) - 2)
    scale = (last + 1) / (np.float64(high) - low)

    def find_bin(i: Any) -> Any:
        x = peek(items, i)
        if not low <= x <= high or last < 0:
            return last + 1
        if np.ndim(bins) == 1:
            return np.minimum(np.searchsorted(edges, x, "right") - 1, last)
        # Near an edge, the guess may be off by one.
        at = np.clip(cast((np.float64(x) - low) * scale, np.int64), 0, last)
        return at - (x < peek(edges, at)) + ((x >= peek(edges, at + 1)) & (at != last))

    counts = _count(
        len(items),
        last + 1,
        np.int64 if weights is None else np.asarray(weights).dtype,
        None if weights is None else np.ravel(weights),
        find_bin,
    )
    if density:
        return counts / np.diff(edges).astype(float) / counts.sum(), edges
    return counts, edges


@implements(np.digitize)
def _digitize(x: Any, bins: Any, right: Any = False) -> Any:
    edges = np.asarray(bins)
    require(edges.ndim == 1, "bins that are a vector of edges")
    falls = np.any(edges[1:] < edges[:-1])
    if falls and np.any(edges[1:] > edges[:-1]):
        raise ValueError("bins must be monotonically increasing or decreasing")
    rising = edges[:: -1 if falls else 1]
    found = np.searchsorted(rising, x) if right else np.searchsorted(rising, x, "right")
    return len(edges) - found if falls else found
