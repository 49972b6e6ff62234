"""NumPy's running sums and products, and the methods of its ufuncs."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.library.axes import map_along, reduce_along
from tpal.library.define import implements, is_ufunc, method
from tpal.library.indexing import peek, poke
from tpal.library.machine import cast, deliver, kind, require
from tpal.library.reductions import count_reduced, get_sum_dtype
from tpal.library.ufuncs import nan_as


def _is_sum(ufunc: Any) -> Any:
    return ufunc is np.add or ufunc is np.multiply


def _get_dtype(ufunc: Any, a: Any, dtype: Any) -> Any:
    if dtype is not None or _is_sum(ufunc):
        return get_sum_dtype(a, dtype)
    return ufunc(cast(1, a.dtype), cast(1, a.dtype)).dtype


def _scan(ufunc: Any, items: Any, result: Any) -> None:
    own = result.dtype
    # A scan regroups, so products of floats could overflow on the way.
    if ufunc is np.add and (own.kind in "iu" or own == np.float32 or own == np.float64):
        # Adding to -0.0 changes nothing.
        total = cast(-0.0, own)
        for i in prange(len(items), independent=True):
            total += cast(peek(items, i), own)
            poke(result, i, total)
    elif len(items):
        total = cast(peek(items, 0), own)
        poke(result, 0, total)
        for i in range(1, len(items)):
            total = cast(ufunc(total, cast(peek(items, i), own)), own)
            poke(result, i, total)


def _scan_along(ufunc: Any, a: Any, axis: Any, dtype: Any) -> Any:
    return map_along(
        lambda items, result: _scan(ufunc, items, result),
        a,
        axis,
        _get_dtype(ufunc, a, dtype),
    )


implements(method("accumulate"), when=is_ufunc)(
    lambda ufunc, array, axis=0, dtype=None: _scan_along(
        ufunc, np.asarray(array), axis, dtype
    )
)


def _define_scan(ufunc: np.ufunc, skips_nans: bool, *targets: object) -> None:
    @implements(*targets)
    def scan(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
        array = nan_as(a, ufunc is np.multiply) if skips_nans else a
        return deliver(_scan_along(ufunc, np.asarray(array), axis, dtype), out)


_define_scan(np.add, False, np.cumsum, method("cumsum"))
_define_scan(np.multiply, False, np.cumprod, method("cumprod"))
_define_scan(np.add, True, np.nancumsum)
_define_scan(np.multiply, True, np.nancumprod)


def _fold(ufunc: Any, items: Any, own: Any) -> Any:
    total = cast(peek(items, 0) if len(items) else _get_identity(ufunc), own)
    for i in range(1, len(items)):
        total = cast(ufunc(total, cast(peek(items, i), own)), own)
    return total


def _get_identity(ufunc: Any) -> Any:
    if ufunc.identity is None:
        raise ValueError("zero-size array to a reduction that has no identity")
    return ufunc.identity


@implements(method("reduce"), when=is_ufunc)
def _reduce(
    ufunc: Any, array: Any, axis: Any = 0, dtype: Any = None, *, keepdims: Any = False
) -> Any:
    a = np.asarray(array)
    own = _get_dtype(ufunc, a, dtype)
    if _is_sum(ufunc):
        return (np.sum if ufunc is np.add else np.prod)(a, axis, own, keepdims=keepdims)
    if ufunc is np.maximum or ufunc is np.minimum:
        find = np.max if ufunc is np.maximum else np.min
        return find(np.asarray(a, own), axis, keepdims=keepdims)
    if count_reduced(a, axis) == 0:
        _get_identity(ufunc)
    return reduce_along(lambda items: _fold(ufunc, items, own), a, axis, keepdims, own)


@implements(method("reduceat"), when=is_ufunc)
def _reduceat(ufunc: Any, array: Any, indices: Any) -> Any:
    a, starts = np.asarray(array), np.asarray(indices)
    require(a.ndim == starts.ndim == 1 and kind(starts) in "iu", "vectors")
    if np.any((starts < 0) | (starts >= len(a))):
        raise IndexError("an index of `reduceat` is out of bounds")
    result = np.empty(len(starts), _get_dtype(ufunc, a, None))
    for i in prange(len(starts), independent=True):
        start = int(starts[i])
        end = int(starts[i + 1]) if i + 1 < len(starts) else len(a)
        poke(result, i, ufunc.reduce(a[start : max(end, start + 1)]))
    return result


@implements(method("outer"), when=is_ufunc)
def _outer(ufunc: Any, a: Any, b: Any, /) -> Any:
    return ufunc(np.asarray(a)[(..., *(None,) * np.ndim(b))], np.asarray(b))


@implements(method("at"), when=is_ufunc)
def _at(ufunc: Any, a: Any, indices: Any, b: Any = None, /) -> None:
    require(
        isinstance(a, np.ndarray) and a.ndim > 0, "updating an array that has an axis"
    )
    require(
        not isinstance(indices, tuple),
        "indices along the first axis",
        "update the elements in a loop",
    )
    given = np.array(indices)
    require(
        kind(given) in "iu",
        "indices that are integers",
        "convert a mask with `np.flatnonzero`",
    )
    if np.any((given < -len(a)) | (given >= len(a))):
        raise IndexError("an index of `at` is out of bounds")
    if b is None:
        for index in given.ravel():
            a[index] = ufunc(a[index])
        return
    others = np.full(given.shape + a.shape[1:], b).reshape(given.size, *a.shape[1:])
    for i, index in enumerate(given.ravel()):
        a[index] = ufunc(a[index], others[i]).astype(a.dtype)
