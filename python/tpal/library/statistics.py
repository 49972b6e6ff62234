"""NumPy's means, moments and comparisons."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.library.axes import make_tuple, with_rank
from tpal.library.define import implements, method
from tpal.library.machine import deliver, kind, require
from tpal.library.reductions import count_reduced
from tpal.library.shapes import normalize_axis
from tpal.library.ufuncs import nan_as


def square_size(z: Any) -> Any:
    return np.real(z) ** 2 + np.imag(z) ** 2 if kind(z) == "c" else z * z


def _check_moment_dtype(a: Any, dtype: Any) -> None:
    require(
        dtype is None or (np.dtype(dtype).kind == "f" and kind(a) != "c"),
        "a `dtype` of floats, for real numbers",
        "convert the result with `.astype()`",
    )


def _find_variance(a: Any, axis: Any, dtype: Any, ddof: Any, keepdims: Any) -> Any:
    _check_moment_dtype(a, dtype)
    squares = square_size(a - np.mean(a, axis, dtype, keepdims=axis is not None))
    total = np.sum(squares, axis, dtype, keepdims=keepdims)
    return (total / max(count_reduced(a, axis) - ddof, 0)).astype(
        total.dtype, copy=False
    )


def _find_nan_variance(a: Any, axis: Any, dtype: Any, ddof: Any, keepdims: Any) -> Any:
    if kind(a) not in "fc":
        return _find_variance(a, axis, dtype, ddof, keepdims)
    mean = np.nanmean(a, axis, dtype, keepdims=axis is not None)
    squares = square_size((a - mean).astype(a.dtype, copy=False))
    total = np.sum(
        np.where(np.isnan(a), False, squares), axis, dtype, keepdims=keepdims
    )
    freedom = _count_numbers(a, axis, keepdims) - ddof
    return np.where(freedom > 0, total / freedom, np.nan).astype(total.dtype)


def _define_spread(find_variance: Any, is_root: bool, *targets: object) -> None:
    @implements(*targets)
    def spread(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = False,
    ) -> Any:
        variance = find_variance(np.asarray(a), axis, dtype, ddof, keepdims)
        return deliver(np.sqrt(variance) if is_root else variance, out)


_define_spread(_find_variance, False, np.var, method("var"))
_define_spread(_find_variance, True, np.std, method("std"))
_define_spread(_find_nan_variance, False, np.nanvar)
_define_spread(_find_nan_variance, True, np.nanstd)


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


@implements(np.array_equal)
def _array_equal(a1: Any, a2: Any, equal_nan: Any = False) -> Any:
    a, b = np.asarray(a1), np.asarray(a2)
    if a.shape != b.shape:
        return False
    return bool(np.all((a == b) | (np.isnan(a) & np.isnan(b)) if equal_nan else a == b))


@implements(np.array_equiv)
def _array_equiv(a1: Any, a2: Any) -> Any:
    a, b = with_rank(a1, np.ndim(a2)), with_rank(a2, np.ndim(a1))
    fits = make_tuple(
        lambda k: a.shape[k] == b.shape[k] or a.shape[k] == 1 or b.shape[k] == 1, a.ndim
    )
    return (not fits or all(fits)) and bool(np.all(a == b))


implements(np.ptp)(
    lambda a, axis=None, out=None, keepdims=False: deliver(
        np.max(a, axis, None, keepdims) - np.min(a, axis, None, keepdims), out
    )
)
implements(np.nansum)(
    lambda a, axis=None, dtype=None, out=None, keepdims=False: np.sum(
        nan_as(a, False), axis, dtype, out, keepdims
    )
)
implements(np.nanprod)(
    lambda a, axis=None, dtype=None, out=None, keepdims=False: np.prod(
        nan_as(a, True), axis, dtype, out, keepdims
    )
)


def _count_numbers(a: Any, axis: Any, keepdims: Any) -> Any:
    return np.count_nonzero(~np.isnan(a), axis, keepdims=keepdims)


@implements(np.nanmean)
def _nanmean(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    array = np.asarray(a)
    if kind(array) not in "fc":
        return np.mean(array, axis, dtype, out, keepdims)
    _check_moment_dtype(array, dtype)
    total = np.nansum(array, axis, dtype, None, keepdims)
    return deliver(
        (total / _count_numbers(array, axis, keepdims)).astype(total.dtype), out
    )


def _skip_nans(a: Any, axis: Any, worst: Any) -> Any:
    if kind(a) not in "fc":
        return a
    if np.any(np.all(np.isnan(a), axis)):
        raise ValueError("All-NaN slice encountered")
    return nan_as(a, worst)


implements(np.nanargmax)(
    lambda a, axis=None: np.argmax(_skip_nans(np.asarray(a), axis, -np.inf), axis)
)
implements(np.nanargmin)(
    lambda a, axis=None: np.argmin(_skip_nans(np.asarray(a), axis, np.inf), axis)
)


@implements(np.average)
def _average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return np.mean(a, axis)
    array, given = np.asarray(a), np.asarray(weights)
    own = np.result_type(array, given, np.float64 if kind(array) in "biu" else array)
    if given.ndim == array.ndim:
        shares, wanted = given, array.shape
    else:
        require(
            given.ndim == 1 and np.isscalar(axis),
            "weights for all, or for one axis",
            "give `axis`, or weights of the array's shape",
        )
        place = normalize_axis(axis, array.ndim)
        shares = given[(..., *(None,) * (array.ndim - 1 - place))]
        shares, wanted = with_rank(shares, array.ndim), (array.shape[place],)
    if given.shape != wanted:
        raise ValueError(f"the weights have the shape {given.shape}, not {wanted}")
    total = np.sum(shares, axis, own)
    if np.any(total == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return np.sum(np.asarray(array, own) * shares, axis) / total


def _to_variables(m: Any, rowvar: Any) -> Any:
    require(1 <= np.ndim(m) <= 2, "vectors and matrices")
    return with_rank(m, 2) if np.ndim(m) == 1 or rowvar else np.transpose(m)


@implements(np.cov)
def _cov(
    m: Any, y: Any = None, rowvar: Any = True, bias: Any = False, ddof: Any = None
) -> Any:
    x = _to_variables(m, rowvar)
    if y is not None:
        x = np.concatenate((x, _to_variables(y, rowvar)))
    x = np.asarray(x, np.result_type(x, np.float64))
    centred = x - x.mean(1, keepdims=True)
    freedom = x.shape[1] - (int(not bias) if ddof is None else ddof)
    result = (centred @ centred.T.conj()) * np.divide(1.0, max(freedom, 0))
    if np.ndim(m) == 1 and y is None:
        return result.reshape(())
    if len(result) == 1:
        raise ValueError("in a kernel, pass a single variable as a vector")
    return result


@implements(np.corrcoef)
def _corrcoef(x: Any, y: Any = None, rowvar: Any = True) -> Any:
    products = np.cov(x, y, rowvar)
    if products.ndim == 0:
        return products / products
    spreads = np.sqrt(np.diag(products).real)
    result = products / spreads[:, None] / spreads
    if kind(result) == "c":
        return np.clip(result.real, -1, 1) + 1j * np.clip(result.imag, -1, 1)
    return np.clip(result, -1, 1)
