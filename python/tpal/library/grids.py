"""Grids of coordinates, and windows."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.library.creation import tabulate
from tpal.library.define import implements
from tpal.library.machine import kind, require
from tpal.library.tuples import map_items
from tpal.library.ufuncs import as_snapshot
from tpal.types import Constant


def _spread(vectors: Any, before: Any = 0) -> Any:
    """Gives each vector an axis of its own."""
    if not vectors:
        return ()
    index = (*(None,) * before, slice(None), *(None,) * (len(vectors) - 1))
    return (vectors[0][index], *_spread(vectors[1:], before + 1))


def _fill_out(vectors: Any) -> Any:
    shape = map_items(len, vectors)
    return map_items(lambda each: np.full(shape, each), _spread(vectors))


@implements(np.meshgrid)
def _meshgrid(*xi: Any, sparse: Any = False, indexing: Any = "xy") -> Any:
    require(indexing in ("xy", "ij"), 'the indexing "xy" or "ij"', "pass one of those")
    vectors = map_items(lambda x: np.asarray(x).flatten(), xi)
    grids = _spread(vectors) if sparse else _fill_out(vectors)
    if indexing == "ij" or len(xi) < 2:
        return grids
    return map_items(lambda grid: np.array(grid.swapaxes(0, 1), order="C"), grids)


implements(np.indices)(
    lambda dimensions, dtype=int: np.stack(
        _fill_out(map_items(lambda n: np.arange(n, dtype=dtype), dimensions))
    )
)
implements(np.ix_)(lambda *args: _spread(map_items(_to_indices, args)))


def _to_indices(sequence: Any) -> Any:
    items = np.asarray(sequence)
    require(items.ndim == 1, "vectors")
    return np.flatnonzero(items) if kind(items) == "b" else items


def _to_points(bounds: Any) -> Any:
    require(
        isinstance(bounds, slice) and bounds.stop is not None,
        "slices that end",
        "write each as `start:stop:step`",
    )
    start = 0 if bounds.start is None else bounds.start
    step = 1 if bounds.step is None else bounds.step
    if kind(step) == "c":
        return np.linspace(start, bounds.stop, int(abs(step)))
    return np.arange(start, bounds.stop, step)


def _to_axes(key: Any) -> Any:
    vectors = map_items(_to_points, key)
    own = np.result_type(*vectors)
    return map_items(lambda each: np.asarray(each, own), vectors)


implements(operator.getitem, when=Constant(np.mgrid).__eq__)(
    lambda grid, key: (
        np.stack(_fill_out(_to_axes(key)))
        if isinstance(key, tuple)
        else _to_points(key)
    )
)
implements(operator.getitem, when=Constant(np.ogrid).__eq__)(
    lambda grid, key: (
        _spread(_to_axes(key)) if isinstance(key, tuple) else _to_points(key)
    )
)


@implements(np.broadcast_to)
def _broadcast_to(array: Any, shape: Any) -> Any:
    require(
        np.ndim(array) <= (len(shape) if isinstance(shape, (tuple, list)) else 1),
        "no fewer axes",
    )
    return as_snapshot(np.full(shape, array))


@implements(np.logspace)
def _logspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: Any = True,
    base: Any = 10.0,
    dtype: Any = None,
) -> Any:
    return np.asarray(np.power(base, np.linspace(start, stop, num, endpoint)), dtype)


@implements(np.geomspace)
def _geomspace(
    start: Any, stop: Any, num: Any = 50, endpoint: Any = True, dtype: Any = None
) -> Any:
    if start == 0 or stop == 0:
        raise ValueError("a geometric sequence cannot include zero")
    own = np.result_type(np.asarray(start), np.asarray(stop), 1.0, np.dtype(dtype))
    # Turned by this, the sequence starts on the positive real axis.
    sign = np.sign(own.type(start))
    first, last = own.type(start) / sign, own.type(stop) / sign
    result = np.logspace(np.log10(first), np.log10(last), num, endpoint)
    if endpoint and num > 1:
        result[-1] = last
    result[:1] = first
    return np.asarray(result * sign, dtype)


def _define_window(function: Any, shape: Any) -> None:
    """`shape` takes the points from -1 to 1."""
    implements(function)(
        lambda M: tabulate(  # noqa: N803
            max(M, 0), float, lambda i: shape((2 * i + 1 - M) / (M - 1)) if M > 1 else 1
        )
    )


_define_window(np.bartlett, lambda x: 1 - abs(x))
_define_window(np.hanning, lambda x: 0.5 + 0.5 * np.cos(np.pi * x))
_define_window(np.hamming, lambda x: 0.54 + 0.46 * np.cos(np.pi * x))
_define_window(
    np.blackman, lambda x: 0.42 + 0.5 * np.cos(np.pi * x) + 0.08 * np.cos(2 * np.pi * x)
)


@implements(np.kaiser)
def _kaiser(M: Any, beta: Any) -> Any:  # noqa: N803
    middle = (M - 1) / 2
    if M == 1:
        return np.ones(1)
    return np.i0(beta * np.sqrt(1 - ((np.arange(M) - middle) / middle) ** 2)) / np.i0(
        np.float64(beta)
    )
