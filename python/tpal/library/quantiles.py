"""Medians and quantiles."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.library.axes import get_reduced_shape, reduce_along, to_rows
from tpal.library.define import implements
from tpal.library.indexing import peek
from tpal.library.machine import cast, kind, require
from tpal.library.sorting import select
from tpal.library.ufuncs import as_operand

#: For more quantiles than this, a sort is quicker than a selection for each.
_FEW = 4


def _copy_numbers(row: Any, skips_nans: Any) -> Any:
    """Returns no items if the answer is NaN."""
    if kind(row) not in "fc":
        return row.copy()
    if skips_nans:
        return row[~np.isnan(row)]
    return row[: 0 if np.isnan(row).any() else len(row)].copy()


def _find_pair(items: Any, low: Any) -> Any:
    """Returns what sorting would put at `low` and after it; the last one twice."""
    select(items, None, low)
    rest = items[min(low + 1, len(items) - 1) :]
    return items[low], np.sort(rest)[0] if kind(rest) == "c" else rest.min()


def _get_dtype(a: Any) -> Any:
    return a.dtype if kind(a) in "fc" else np.dtype(np.float64)


def _find_median(row: Any, skips_nans: Any) -> Any:
    items, own = _copy_numbers(row, skips_nans), _get_dtype(row)
    if len(items) == 0:
        return cast(np.nan, own)
    a, b = _find_pair(items, (len(items) - 1) // 2)
    wide = np.result_type(own, np.float32)
    return cast(a if len(items) % 2 else (cast(a, wide) + b) / 2, own)


def _define_median(function: Any, skips_nans: bool) -> None:
    @implements(function)
    def median(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        array = np.asarray(a, np.uint8 if np.asarray(a).dtype == np.bool else None)
        return reduce_along(
            lambda row: _find_median(row, skips_nans),
            array,
            axis,
            keepdims,
            _get_dtype(array),
        )


def _find_quantiles(items: Any, shares: Any, results: Any) -> None:
    if len(items) == 0:
        results[:] = np.nan
        return
    if len(shares) > _FEW:
        items.sort()
    for at, share in enumerate(shares):
        place = share * (len(items) - 1)
        low = min(int(place), len(items) - 1)
        if len(shares) > _FEW:
            a, b = items[low], items[min(low + 1, len(items) - 1)]
        else:
            a, b = _find_pair(items, low)
        part = cast(place - low, results.dtype)
        results[at] = a + (b - a) * part if part < 0.5 else b - (b - a) * (1 - part)


def _define_quantile(function: Any, whole: int, skips_nans: bool) -> None:
    @implements(function)
    def quantile(a: Any, q: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        array, given = np.asarray(a), as_operand(q)
        require(
            kind(array) in "iuf", "real numbers", "convert them with `.astype(float)`"
        )
        shares, rows = np.ravel(np.divide(given, whole)), to_rows(array, axis)
        if not np.all((shares >= 0) & (shares <= 1)):
            raise ValueError(f"`q` must be from 0 to {whole}")
        if not skips_nans and rows.shape[1] == 0:
            raise IndexError("an empty array has no quantile")
        if skips_nans and np.ndim(given) and array.size == 0:
            raise ValueError("in a kernel, an empty array takes only one quantile")
        own = np.result_type(_get_dtype(array), given * 1.0)
        results = np.empty((len(rows), len(shares)), own)
        for i in prange(len(rows), independent=True):
            items = _copy_numbers(peek(rows, i), skips_nans)
            _find_quantiles(items, shares, peek(results, i))
        shape = np.shape(given) + get_reduced_shape(array, axis, keepdims)
        return np.ascontiguousarray(results.T).reshape(shape)[()]


_define_median(np.median, skips_nans=False)
_define_median(np.nanmedian, skips_nans=True)
_define_quantile(np.quantile, 1, skips_nans=False)
_define_quantile(np.nanquantile, 1, skips_nans=True)
_define_quantile(np.percentile, 100, skips_nans=False)
_define_quantile(np.nanpercentile, 100, skips_nans=True)
