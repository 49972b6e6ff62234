"""NumPy's statistics and scans."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.library.define import implements, method
from tpal.library.indexing import peek, poke
from tpal.library.machine import kind, require
from tpal.library.reductions import count_reduced, get_sum_dtype


def square_size(z: Any) -> Any:
    return np.real(z) ** 2 + np.imag(z) ** 2 if kind(z) == "c" else z * z


@implements(np.var, method("var"))
def _var(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Any:
    array = np.asarray(a)
    squares = square_size(array - np.mean(array, axis, keepdims=axis is not None))
    return np.sum(squares, axis, keepdims=keepdims) / max(
        count_reduced(array, axis) - ddof, 0
    )


@implements(np.std, method("std"))
def _std(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Any:
    return np.sqrt(np.var(a, axis, ddof=ddof, keepdims=keepdims))


@implements(np.median)
def _median(a: Any) -> Any:
    items = np.sort(np.ravel(a))
    middle = items[(len(items) - 1) // 2 : len(items) // 2 + 1]
    return np.mean(items[-1:] if len(items) and np.isnan(items[-1]) else middle)


def _scan(ufunc: Any, a: Any, dtype: Any) -> Any:
    own = get_sum_dtype(a, dtype)
    result = np.empty(len(a), own)
    # Adding to -0.0 changes nothing.
    total = np.float64(1.0 if ufunc is np.multiply else -0.0).astype(own)
    for i, item in enumerate(a):
        total = ufunc(total, item.astype(own))
        poke(result, i, total)
    return result


implements(np.cumsum, method("cumsum"))(
    lambda a, *, dtype=None: _scan(np.add, np.ravel(a), dtype)
)
implements(np.cumprod, method("cumprod"))(
    lambda a, *, dtype=None: _scan(np.multiply, np.ravel(a), dtype)
)


@implements(np.diff)
def _diff(a: Any) -> Any:
    array = np.asarray(a)
    return (np.not_equal if kind(array) == "b" else np.subtract)(
        array[..., 1:], array[..., :-1]
    )


@implements(np.bincount)
def _bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Any:
    require(x.ndim == 1 and kind(x) in "biu", "vectors of integers")
    if minlength < 0 or (len(x) and x.min() < 0):
        raise ValueError("bincount() takes no negative values")
    if weights is not None and len(weights) != len(x):
        raise ValueError("the weights and the values differ in length")
    counts = np.zeros(
        max(int(x.max()) + 1 if len(x) else 0, minlength),
        np.int64 if weights is None else np.float64,
    )
    for i, item in enumerate(x):
        poke(
            counts,
            item,
            peek(counts, np.int64(item)) + (1 if weights is None else weights[i]),
        )
    return counts


@implements(np.isclose)
def _isclose(
    a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False
) -> Any:
    wanted = b * 1.0 if isinstance(b, (int, float, complex)) else np.asarray(b) * 1.0
    is_near = (
        np.abs(np.subtract(a, wanted)) <= atol + rtol * np.abs(wanted)
    ) & np.isfinite(wanted)
    return (
        is_near
        | np.equal(a, wanted)
        | (np.isnan(a) & np.isnan(wanted) & bool(equal_nan))
    )


@implements(np.allclose)
def _allclose(
    a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False
) -> Any:
    return bool(np.all(np.isclose(a, b, rtol, atol, equal_nan)))


implements(np.array_equal)(
    lambda a1, a2: np.shape(a1) == np.shape(a2) and bool(np.all(np.equal(a1, a2)))
)
implements(np.ptp)(lambda a, axis=None: np.max(a, axis) - np.min(a, axis))
implements(np.nansum)(
    lambda a, axis=None: np.sum(np.where(np.isnan(a), False, a), axis)
)


@implements(np.nanmean)
def _nanmean(a: Any, axis: Any = None) -> Any:
    total = np.nansum(np.multiply(a, 1.0), axis)
    return (total / np.count_nonzero(~np.isnan(a), axis)).astype(total.dtype)
