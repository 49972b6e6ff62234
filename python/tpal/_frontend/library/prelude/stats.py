"""NumPy's statistics and scans."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._frontend.library.prelude.checks import require


def _var(a: Any, axis: Any = None, *, ddof: Any = 0) -> Any:
    deviations = a - np.mean(a, axis, keepdims=True)
    count = a.size if axis is None else a.shape[axis]
    return np.sum((deviations * np.conj(deviations)).real, axis) / max(count - ddof, 0)


def _std(a: Any, axis: Any = None, *, ddof: Any = 0) -> Any:
    return np.sqrt(_var(a, axis, ddof=ddof))


def _median(a: Any) -> Any:
    items = np.sort(a.ravel())
    middle = items[(len(items) - 1) // 2 : len(items) // 2 + 1]
    return np.mean(items[-1:] if len(items) and np.isnan(items[-1]) else middle)


def _scan(combine: Any, a: Any, dtype: Any) -> Any:
    result = a.ravel().astype(np.sum(a.ravel()[:0], dtype=dtype).dtype)
    for i in range(1, len(result)):
        result[i] = combine(result[i - 1], result[i])
    return result


def _cumsum(a: Any, *, dtype: Any = None) -> Any:
    return _scan(np.add, a, dtype)


def _cumprod(a: Any, *, dtype: Any = None) -> Any:
    return _scan(np.multiply, a, dtype)


def _diff(a: Any) -> Any:
    return a[..., 1:] != a[..., :-1] if a.dtype == np.bool else a[..., 1:] - a[..., :-1]


def _bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Any:
    require(x.ndim == 1, "vectors")
    if len(x) and x.min() < 0:
        raise ValueError("bincount() takes no negative values")
    if weights is not None and len(weights) != len(x):
        raise ValueError("the weights and the values differ in length")
    size = max(int(x.max()) + 1 if len(x) else 0, minlength)
    counts = np.zeros(size, np.int64 if weights is None else np.float64)
    for i in range(len(x)):
        counts[x[i]] += 1 if weights is None else weights[i]
    return counts


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return (np.abs(a * 1.0 - b) <= atol + rtol * np.abs(b)) & np.isfinite(b) | (a == b)


def _allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return bool(np.all(_isclose(a, b, rtol, atol)))


def _array_equal(a: Any, b: Any) -> Any:
    return np.shape(a) == np.shape(b) and bool(np.all(np.equal(a, b)))


def _ptp(a: Any, axis: Any = None) -> Any:
    return np.max(a, axis) - np.min(a, axis)


def _nansum(a: Any, axis: Any = None) -> Any:
    return np.sum(np.where(np.isnan(a), 0, a), axis)


def _nanmean(a: Any, axis: Any = None) -> Any:
    total = _nansum(a * 1.0, axis)
    return (total / np.count_nonzero(~np.isnan(a), axis)).astype(total.dtype)


def _without_nan(combine: Any, a: Any) -> Any:
    if a.size == 0:
        raise ValueError("zero-size array to a reduction that has no identity")
    items = a.ravel()
    result = items[0]
    for item in items:
        result = combine(result, item)
    return result


def _nanmin(a: Any) -> Any:
    return _without_nan(np.fmin, a)


def _nanmax(a: Any) -> Any:
    return _without_nan(np.fmax, a)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.allclose: _allclose,
    np.array_equal: _array_equal,
    np.bincount: _bincount,
    np.cumprod: _cumprod,
    np.cumsum: _cumsum,
    np.diff: _diff,
    np.isclose: _isclose,
    np.median: _median,
    np.nanmax: _nanmax,
    np.nanmean: _nanmean,
    np.nanmin: _nanmin,
    np.nansum: _nansum,
    np.ptp: _ptp,
    np.std: _std,
    np.var: _var,
}
