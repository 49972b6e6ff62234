"""NumPy's functions that put elements together in a new order."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.library.define import implements, method
from tpal.library.indexing import poke
from tpal.library.machine import kind, require
from tpal.library.shapes import along, normalize_axis


def _apply_to_each(function: Any, items: Any) -> Any:
    require(isinstance(items, (tuple, list)), "a tuple or a list display")
    if len(items) <= 1:
        return (function(items[0]),) if items else ()
    half = len(items) // 2
    return _apply_to_each(function, items[:half]) + _apply_to_each(
        function, items[half:]
    )


def _place(result: Any, axis: Any, start: Any, arrays: Any) -> Any:
    """Returns where the last of `arrays` ends."""
    if len(arrays) > 1:
        half = len(arrays) // 2
        return _place(
            result, axis, _place(result, axis, start, arrays[:half]), arrays[half:]
        )
    require(arrays[0].ndim == result.ndim, "arrays of one rank")
    end = start + arrays[0].shape[axis]
    part = result[along(axis, slice(start, end))]
    if part.shape != arrays[0].shape:
        raise ValueError("the arrays must have one shape, but along the axis")
    part[...] = arrays[0]
    return end


@implements(np.concatenate)
def _concatenate(arrays: Any, /, axis: Any = 0) -> Any:
    if axis is None:
        return _concatenate(_apply_to_each(np.ravel, arrays))
    items = _apply_to_each(np.asarray, arrays)
    shape, own = items[0].shape, normalize_axis(axis, items[0].ndim)
    length = sum(_apply_to_each(lambda a: a.shape[own], items))
    result = np.empty((*shape[:own], length, *shape[own + 1 :]), np.result_type(*items))
    _place(result, own, 0, items)
    return result


def _with_rank(a: Any, ndim: Any) -> Any:
    return np.asarray(a)[(*(None,) * (ndim - np.ndim(a)), ...)]


implements(np.stack)(
    lambda arrays, axis=0: np.concatenate(
        _apply_to_each(lambda a: np.expand_dims(a, axis), arrays), axis
    )
)
implements(np.vstack)(
    lambda tup: np.concatenate(_apply_to_each(lambda a: _with_rank(a, 2), tup))
)
implements(np.hstack)(
    lambda tup: np.concatenate(
        _apply_to_each(lambda a: _with_rank(a, 1), tup), int(np.ndim(tup[0]) > 1)
    )
)
implements(np.column_stack)(
    lambda tup: np.concatenate(
        _apply_to_each(lambda a: a if np.ndim(a) > 1 else _with_rank(a, 2).T, tup), 1
    )
)
implements(np.append)(
    lambda arr, values, axis=None: np.concatenate((arr, values), axis)
)


@implements(np.repeat, method("repeat"))
def _repeat(a: Any, repeats: Any) -> Any:
    items = np.ravel(a)
    counts = np.full(len(items), repeats)
    require(kind(counts) in "biu", "counts that are integers")
    total = 0
    for count in counts:
        if count < 0:
            raise ValueError("repeats may not be negative")
        total += int(count)
    result, at = np.empty(total, items.dtype), np.int64(0)
    for item, count in zip(items, counts, strict=False):
        for _ in range(int(count)):
            poke(result, at, item)
            at += 1
    return result


@implements(np.roll)
def _roll(a: Any, shift: Any) -> Any:
    items = np.ravel(a)
    split = -operator.index(shift) % max(len(items), 1)
    return np.concatenate((items[split:], items[:split])).reshape(np.shape(a))


@implements(np.tile)
def _tile(A: Any, reps: Any) -> Any:  # noqa: N803
    require(np.ndim(A) == 1 and np.ndim(reps) == 0, "a vector and a count")
    return np.full((reps, len(A)), A).ravel()
