"""Differences of neighbours, and the slopes and areas that they give."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tpal.library.axes import as_tuple, make_tuple
from tpal.library.define import implements
from tpal.library.machine import kind, require
from tpal.library.shapes import along, normalize_axis


def _as_edge(edge: Any, a: Any, axis: Any) -> Any:
    if edge is None:
        return ()
    if np.ndim(edge):
        return (edge,)
    return (np.full((*a.shape[:axis], 1, *a.shape[axis + 1 :]), edge),)


@implements(np.diff)
def _diff(
    a: Any, n: Any = 1, axis: Any = -1, prepend: Any = None, append: Any = None
) -> Any:
    result = np.asarray(a)
    own = normalize_axis(axis, result.ndim)
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    if prepend is not None or append is not None:
        whole = np.concatenate(
            (*_as_edge(prepend, result, own), result, *_as_edge(append, result, own)),
            own,
        )
        if n == 0 and whole.dtype != result.dtype:
            raise ValueError(
                "in a kernel, diff() of the order 0 cannot change the dtype"
            )
        result = np.asarray(result, whole.dtype) if n == 0 else whole
    before, after = along(own, slice(-1)), along(own, slice(1, None))
    subtract = np.not_equal if result.dtype == np.bool else np.subtract
    if n == 1:
        return subtract(result[after], result[before])
    for _ in range(n):
        result = subtract(result[after], result[before])
    return result


def _as_end(end: Any, dtype: Any) -> Any:
    if end is None:
        return ()
    require(
        np.can_cast(np.asarray(end).dtype, dtype, "same_kind"),
        "ends of the array's kind of dtype",
        "convert them with `.astype()`",
    )
    return (np.ravel(end).astype(dtype),)


@implements(np.ediff1d)
def _ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    items = np.ravel(ary)
    steps = items[1:] - items[:-1]
    if to_begin is None and to_end is None:
        return steps
    return np.concatenate(
        (*_as_end(to_begin, items.dtype), steps, *_as_end(to_end, items.dtype))
    )


@implements(np.unwrap)
def _unwrap(
    p: Any, discont: Any = None, axis: Any = -1, *, period: Any = math.tau
) -> Any:
    array = np.asarray(p)
    steps = np.diff(array, 1, axis)
    own = np.result_type(steps, period)
    half = period // 2 if own.kind in "iu" else period / 2
    wrapped = (steps + half) % period - half
    if own.kind not in "iu" or period % 2 == 0:
        # A step of half a period keeps its sign.
        wrapped = np.where((wrapped == -half) & (steps > 0), half, wrapped)
    is_small = np.abs(steps) < (period / 2 if discont is None else discont)
    result, later = (
        array.astype(own),
        along(normalize_axis(axis, array.ndim), slice(1, None)),
    )
    result[later] = array[later] + np.where(is_small, 0, wrapped - steps).cumsum(axis)
    return result


def _find_parabola_slope(f: Any, before: Any, after: Any, at: Any) -> Any:
    """At `at` from the middle one of three points, whose heights are `f`."""
    return (
        f[0] * ((2 * at - after) / (before * (before + after)))
        + f[1] * ((after - before - 2 * at) / (before * after))
        + f[2] * ((2 * at + before) / (after * (before + after)))
    )


def _find_gaps(spacing: Any, size: Any) -> Any:
    if np.ndim(spacing) == 0:
        return np.full(size - 1, spacing * 1.0)
    require(
        np.ndim(spacing) == 1, "a spacing that is a number, or a vector of coordinates"
    )
    if len(spacing) != size:
        raise ValueError("there must be one coordinate for each element along the axis")
    return np.diff(np.asarray(spacing) * 1.0)


def _find_slopes(array: Any, axis: Any, spacing: Any, edge_order: Any) -> Any:
    result = np.empty_like(array)
    f, slopes = np.moveaxis(array, axis, -1), np.moveaxis(result, axis, -1)
    if f.shape[-1] <= max(edge_order, 1):
        raise ValueError("a gradient needs more elements than its `edge_order`")
    gaps = _find_gaps(spacing, f.shape[-1])
    if np.ndim(spacing) == 0 or np.all(gaps == gaps[0]):
        slopes[..., 1:-1] = (f[..., 2:] - f[..., :-2]) / (2 * gaps[0])
    else:
        middles = f[..., :-2], f[..., 1:-1], f[..., 2:]
        slopes[..., 1:-1] = _find_parabola_slope(middles, gaps[:-1], gaps[1:], 0)
    if edge_order == 1:
        slopes[..., 0] = (f[..., 1] - f[..., 0]) / gaps[0]
        slopes[..., -1] = (f[..., -1] - f[..., -2]) / gaps[-1]
    else:
        first, last = (
            (f[..., 0], f[..., 1], f[..., 2]),
            (f[..., -3], f[..., -2], f[..., -1]),
        )
        slopes[..., 0] = _find_parabola_slope(first, gaps[0], gaps[1], -gaps[0])
        slopes[..., -1] = _find_parabola_slope(last, gaps[-2], gaps[-1], gaps[-1])
    return result


@implements(np.gradient)
def _gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: Any = 1) -> Any:
    array = np.asarray(f, None if kind(np.asarray(f)) in "fc" else np.float64)
    axes = make_tuple(lambda k: k, array.ndim) if axis is None else as_tuple(axis)
    is_shared = not varargs or (len(varargs) == 1 and np.ndim(varargs[0]) == 0)
    spacings = (varargs or (1.0,)) * len(axes) if is_shared else varargs
    require(
        len(spacings) == len(axes),
        "one spacing for all axes, or one for each",
        "give as many as there are axes",
    )
    if edge_order != 1 and edge_order != 2:
        raise ValueError("`edge_order` must be 1 or 2")
    results = make_tuple(
        lambda k: _find_slopes(array, axes[k], spacings[k], edge_order), len(axes)
    )
    return results[0] if len(results) == 1 else results


@implements(np.trapezoid)
def _trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Any:
    heights = np.asarray(y)
    place = normalize_axis(axis, heights.ndim)
    if x is None:
        widths = dx
    elif np.ndim(x) == 1:
        widths = np.diff(x)[(..., *(None,) * (heights.ndim - 1 - place))]
    else:
        widths = np.diff(x, 1, axis)
    sides = heights[along(place, slice(1, None))] + heights[along(place, slice(-1))]
    return np.sum(widths * sides / 2.0, axis)
