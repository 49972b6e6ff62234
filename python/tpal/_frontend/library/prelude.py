"""The library's functions that are written as kernels.

They are compiled like any other, so a test of a rank or of None costs nothing.
Errors and ops in them are attributed to the call in the user's code.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._intrinsics import par, prange

#: Up to this many items are sorted by insertion.
_SHORT_RUN = 24


def require(condition: object, what: str) -> None:
    """Refuses the call, while it is compiled, unless `condition` is known to hold."""


# Python's own


def _sum(iterable: Any, /, start: Any = 0) -> Any:
    for item in iterable:
        start = start + item
    return start


def _prod(iterable: Any, /, *, start: Any = 1) -> Any:
    for item in iterable:
        start = start * item
    return start


def _any(iterable: Any, /) -> Any:
    return any(item for item in iterable)


def _all(iterable: Any, /) -> Any:
    return all(item for item in iterable)


def is_integer(x: Any) -> Any:
    return bool(x - np.floor(x) == 0)


def _multiply_modulo(a: Any, b: Any, modulus: Any) -> Any:
    if (a | b) >> 32 == 0:
        return a * b % modulus
    result = np.uint64(0)
    while b:
        if b & 1:
            result = (result + a) % modulus
        a, b = (a + a) % modulus, b >> 1
    return result


def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if mod <= 0 or exp < 0:
        raise ValueError("pow() needs a positive modulus, and no negative exponent")
    modulus = np.uint64(np.int64(int(mod)))
    result, square = 1 % modulus, np.uint64(base % mod)
    while exp:
        if exp & 1:
            result = _multiply_modulo(result, square, modulus)
        square, exp = _multiply_modulo(square, square, modulus), exp >> 1
    return int(np.int64(result))


def _isqrt(n: Any, /) -> Any:
    if n >> 0 < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = min(int(math.sqrt(n)), 2**32 - 1)
    return root - (np.uint64(root) ** 2 > n).item()


def _factorial(n: Any, /) -> Any:
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    if n > 20:
        raise OverflowError("factorial() does not fit in 64 bits")
    return math.prod(range(1, n + 1))


def _comb(n: Any, k: Any, /) -> Any:
    if n < 0 or k < 0:
        raise ValueError("comb() takes no negative arguments")
    result = int(k <= n)
    for step in range(1, min(k, n - k) + 1):
        common = math.gcd(result, step)
        factor = (int(n) - step + 1) // (step // common)
        if result // common > (2**63 - 1) // factor:
            raise OverflowError("comb() does not fit in 64 bits")
        result = result // common * factor
    return result


def _math_isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    gap = abs(float(a) - float(b))
    limit = max(rel_tol * max(abs(float(a)), abs(float(b))), abs_tol)
    return bool(a == b or (gap <= limit and gap < math.inf))


# Linear algebra


def _matmul(a: Any, b: Any, /) -> Any:
    require(1 <= a.ndim <= 2 and 1 <= b.ndim <= 2, "vectors and matrices")
    if a.shape[-1] != b.shape[0]:
        raise ValueError("the shapes of a product's operands are not aligned")
    dtype = np.result_type(a, b)
    if a.ndim == 1 and b.ndim == 1:
        total = dtype.type(0)
        for k in prange(len(a)):
            total += a[k] * b[k]
        return total
    if a.ndim == 1:
        return _matmul(a[None, :], b)[0]
    result = np.zeros((len(a), *b.shape[1:]), dtype)
    for i in prange(len(a)):
        if b.ndim == 1:
            result[i] = _matmul(a[i], b)
        else:
            for k in range(len(b)):
                factor = a[i, k]
                for j in range(b.shape[1]):
                    result[i, j] += factor * b[k, j]
    return result


def _dot(a: Any, b: Any) -> Any:
    return np.multiply(a, b) if np.ndim(a) == 0 or np.ndim(b) == 0 else _matmul(a, b)


def _vdot(a: Any, b: Any, /) -> Any:
    return _matmul(np.conj(a.ravel()), b.ravel())


def _outer(a: Any, b: Any) -> Any:
    return a.ravel()[:, None] * b.ravel()


def _cross(a: Any, b: Any) -> Any:
    require(np.ndim(a) == 1 and np.ndim(b) == 1, "vectors")
    (x, y, z), (u, v, w) = a, b
    return np.array((y * w - z * v, z * u - x * w, x * v - y * u))


def _norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    require(ord is None or axis is not None or x.ndim == 1, "the norms of vectors")
    if ord is None:
        return np.sqrt(np.sum((x * 1.0 * np.conj(x * 1.0)).real, axis))
    sizes = np.abs(x * 1.0)
    if ord == math.inf:
        return sizes.max(axis)
    if ord <= 0:
        raise ValueError("the order of a norm must be positive in a kernel")
    return np.sum(sizes**ord, axis) ** (1 / ord)


def _diag(v: Any) -> Any:
    require(1 <= v.ndim <= 2, "vectors and matrices")
    size = min(v.shape)
    result = np.zeros((size,) * (3 - v.ndim), v.dtype)
    for i in range(size):
        result[(i,) * result.ndim] = v[(i,) * v.ndim]
    return result


def _trace(a: Any) -> Any:
    require(a.ndim == 2, "matrices")
    return _diag(a).sum()


# Statistics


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


# Making arrays


def _linspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True) -> Any:
    result = np.empty(num, np.result_type(start, stop, 1.0))
    step = (stop * 1.0 - start) / max(num - bool(endpoint), 1)
    for i in prange(num):
        result[i] = i * step + start
    if endpoint and num > 1:
        result[-1] = stop
    return result


def _repeat(a: Any, repeats: Any) -> Any:
    items = np.ravel(a)
    counts = np.full(len(items), repeats)
    if np.any(counts < 0):
        raise ValueError("repeats may not be negative")
    result, at = np.empty(counts.sum(), items.dtype), 0
    for i in range(len(items)):
        for _ in range(counts[i]):
            result[at] = items[i]
            at += 1
    return result


def _roll(a: Any, shift: Any) -> Any:
    items = a.ravel()
    split = -int(shift) % max(len(items), 1)
    return np.concatenate((items[split:], items[:split])).reshape(a.shape)


def _append(arr: Any, values: Any) -> Any:
    return np.concatenate((np.ravel(arr), np.ravel(values)))


# Sorting


def _precedes(a: Any, b: Any) -> Any:
    return a < b or (b != b and a == a)


def _merge_sort(items: Any, scratch: Any, key: Any) -> None:
    """Sorts `items`, stably. `scratch` starts as a copy of them."""
    size = len(items)
    if size <= _SHORT_RUN:
        for i in range(1, size):
            item, j = items[i], i
            while j > 0 and _precedes(key(item), key(items[j - 1])):
                items[j] = items[j - 1]
                j -= 1
            items[j] = item
        return
    half = size // 2
    par(
        lambda: _merge_sort(scratch[:half], items[:half], key),
        lambda: _merge_sort(scratch[half:], items[half:], key),
    )
    left, right = 0, half
    for i in range(size):
        is_right = left == half or (
            right < size and _precedes(key(scratch[right]), key(scratch[left]))
        )
        items[i] = scratch[right if is_right else left]
        left, right = left + (not is_right), right + bool(is_right)


def sort_in_place(a: Any, *, kind: Any = None) -> None:
    if a.ndim == 1:
        _merge_sort(a, a.copy(), lambda item: item)
    else:
        for i in prange(len(a)):
            sort_in_place(a[i])


def _sort(a: Any, *, kind: Any = None) -> Any:
    result = np.array(a)
    sort_in_place(result)
    return result


def _argsort(a: Any, *, kind: Any = None) -> Any:
    require(a.ndim == 1, "vectors")
    order = np.arange(len(a))
    _merge_sort(order, order.copy(), lambda index: a[index])
    return order


def _unique(a: Any) -> Any:
    items = _sort(a.ravel())
    is_new = np.ones(len(items), np.bool)
    is_new[1:] = (items[1:] != items[:-1]) & (items[:-1] == items[:-1])
    return items[is_new]


def _searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    require(
        a.ndim == 1 and side in ("left", "right"), 'a vector, and "left" or "right"'
    )
    if np.ndim(v) > 0:
        result = np.empty(np.shape(v), np.int64)
        for i in prange(len(v)):
            result[i] = _searchsorted(a, v[i], side)
        return result
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        if _precedes(a[middle], v) if side == "left" else not _precedes(v, a[middle]):
            low = middle + 1
        else:
            high = middle
    return np.int64(low)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sum: _sum,
    any: _any,
    all: _all,
    pow: _pow,
    math.comb: _comb,
    math.factorial: _factorial,
    math.isclose: _math_isclose,
    math.isqrt: _isqrt,
    math.prod: _prod,
    np.allclose: _allclose,
    np.append: _append,
    np.argsort: _argsort,
    np.array_equal: _array_equal,
    np.bincount: _bincount,
    np.cross: _cross,
    np.cumprod: _cumprod,
    np.cumsum: _cumsum,
    np.diag: _diag,
    np.diff: _diff,
    np.dot: _dot,
    np.isclose: _isclose,
    np.linalg.norm: _norm,
    np.linspace: _linspace,
    np.matmul: _matmul,
    np.median: _median,
    np.outer: _outer,
    np.repeat: _repeat,
    np.roll: _roll,
    np.searchsorted: _searchsorted,
    np.sort: _sort,
    np.std: _std,
    np.trace: _trace,
    np.unique: _unique,
    np.var: _var,
    np.vdot: _vdot,
}
