"""NumPy's functions that put elements together in a new order."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.library.axes import as_tuple, with_rank
from tpal.library.creation import tabulate
from tpal.library.define import implements, method
from tpal.library.generators import accumulate
from tpal.library.indexing import poke
from tpal.library.machine import is_known, kind, require
from tpal.library.shapes import along, normalize_axis
from tpal.library.tuples import map_items


def _place(result: Any, axis: Any, start: Any, arrays: Any) -> Any:
    """Returns where the last of `arrays` ends."""
    if len(arrays) > 1:
        half = len(arrays) // 2
        return _place(
            result, axis, _place(result, axis, start, arrays[:half]), arrays[half:]
        )
    return _place_one(result, axis, start, arrays[0])


def _place_one(result: Any, axis: Any, start: Any, array: Any) -> Any:
    require(
        array.ndim == result.ndim, "arrays of one rank", "add axes, as in `x[None]`"
    )
    end = start + array.shape[axis]
    part = result[along(axis, slice(start, end))]
    if part.shape != array.shape:
        raise ValueError("the arrays must have one shape, but along the axis")
    part[...] = array
    return end


@implements(np.concatenate)
def _concatenate(arrays: Any, /, axis: Any = 0) -> Any:
    if axis is None:
        return _concatenate(map_items(np.ravel, arrays))
    items = map_items(np.asarray, arrays)
    if not items:
        raise ValueError("need at least one array to concatenate")
    shape, own = items[0].shape, normalize_axis(axis, items[0].ndim)
    length = sum(map_items(lambda a: a.shape[own], items))
    dtype = np.result_type(*items) if is_known(len(items)) else np.result_type(items[0])
    result = np.empty((*shape[:own], length, *shape[own + 1 :]), dtype)
    if is_known(len(items)):
        _place(result, own, 0, items)
    else:
        accumulate(lambda start, array: _place_one(result, own, start, array), 0, items)
    return result


implements(np.stack)(
    lambda arrays, axis=0: np.concatenate(
        map_items(lambda a: np.expand_dims(a, axis), arrays), axis
    )
)
# Later versions of NumPy lack the second name.
implements(*{np.vstack, getattr(np, "row_stack", np.vstack)})(
    lambda tup: np.concatenate(map_items(lambda a: with_rank(a, 2), tup))
)
implements(np.hstack)(
    lambda tup: np.concatenate(
        map_items(lambda a: with_rank(a, 1), tup), int(np.ndim(tup[0]) > 1)
    )
)
implements(np.dstack)(lambda tup: np.concatenate(map_items(np.atleast_3d, tup), 2))
implements(np.column_stack)(
    lambda tup: np.concatenate(
        map_items(lambda a: a if np.ndim(a) > 1 else with_rank(a, 2).T, tup), 1
    )
)
implements(np.append)(
    lambda arr, values, axis=None: np.concatenate((arr, values), axis)
)


def _list_repeated(counts: Any) -> Any:
    """Returns each position as often as its count says."""
    if np.any(counts < 0):
        raise ValueError("repeats may not be negative")
    total = 0
    for count in counts:
        total += int(count)
    result, at = np.empty(total, np.int64), np.int64(0)
    for position, count in enumerate(counts):
        for _ in range(int(count)):
            poke(result, at, position)
            at += 1
    return result


@implements(np.repeat, method("repeat"))
def _repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    if axis is None:
        return np.repeat(np.ravel(a), repeats, 0)
    array = np.asarray(a)
    require(
        kind(np.asarray(repeats)) in "biu",
        "counts that are integers",
        "convert them with `.astype(int)`",
    )
    if np.ndim(repeats):
        return array.take(_list_repeated(np.full(array.shape[axis], repeats)), axis)
    shape, own, count = array.shape, normalize_axis(axis, array.ndim), int(repeats)
    if count < 0:
        raise ValueError("repeats may not be negative")
    copies = np.full(
        (*shape[: own + 1], count, *shape[own + 1 :]), np.expand_dims(array, own + 1)
    )
    return copies.reshape(*shape[:own], shape[own] * count, *shape[own + 1 :])


@implements(np.roll)
def _roll(a: Any, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return np.roll(np.ravel(a), shift, 0).reshape(np.shape(a))
    array, own = np.asarray(a), normalize_axis(axis, np.ndim(a))
    split = -operator.index(shift) % max(array.shape[own], 1)
    halves = array[along(own, slice(split, None))], array[along(own, slice(split))]
    return np.concatenate(halves, own)


def _pair_up(outer: Any, inner: Any) -> Any:
    return (outer[0], inner[0], *_pair_up(outer[1:], inner[1:])) if outer else ()


def _multiply_sizes(outer: Any, inner: Any) -> Any:
    return (
        (outer[0] * inner[0], *_multiply_sizes(outer[1:], inner[1:])) if outer else ()
    )


@implements(np.tile)
def _tile(A: Any, reps: Any) -> Any:  # noqa: N803
    given = as_tuple(reps)
    array = with_rank(A, len(given))
    counts = (1,) * (array.ndim - len(given)) + given
    inner = array[(None, slice(None)) * array.ndim]
    copies = np.full(_pair_up(counts, array.shape), inner)
    return copies.reshape(_multiply_sizes(counts, array.shape))


@implements(np.kron)
def _kron(a: Any, b: Any) -> Any:
    left, right = with_rank(a, np.ndim(b)), with_rank(b, np.ndim(a))
    products = (
        left[(slice(None), None) * left.ndim] * right[(None, slice(None)) * left.ndim]
    )
    return np.reshape(products, _multiply_sizes(left.shape, right.shape))


@implements(np.resize)
def _resize(a: Any, new_shape: Any) -> Any:
    items, result = np.ravel(a), np.zeros(new_shape, np.asarray(a).dtype)
    if len(items):
        result.ravel()[:] = tabulate(
            result.size, items.dtype, lambda i: items[i % len(items)]
        )
    return result


def _grow(shape: Any, widths: Any) -> Any:
    """Returns a larger shape, and where the old one lies in it."""
    if not shape:
        return (), ()
    before, after = int(widths[0, 0]), int(widths[0, 1])
    sizes, index = _grow(shape[1:], widths[1:])
    return (before + shape[0] + after, *sizes), (
        slice(before, before + shape[0]),
        *index,
    )


@implements(np.pad)
def _pad(
    array: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0
) -> Any:
    require(
        mode == "constant" and np.isscalar(constant_values),
        "padding with one number",
        "index with `np.clip` or `%` of a longer `np.arange`",
    )
    inner, widths = np.asarray(array), np.full((np.ndim(array), 2), pad_width)
    require(kind(widths) in "iu", "widths that are integers")
    if np.any(widths < 0):
        raise ValueError("index can't contain negative values")
    shape, index = _grow(inner.shape, widths)
    result = np.full(shape, constant_values, inner.dtype)
    result[index] = inner
    return result
