"""NumPy's products and norms."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._frontend.library.prelude.checks import require
from tpal._intrinsics import prange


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


def _inner(a: Any, b: Any, /) -> Any:
    return _matmul(a, b.T)


def _convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    require(a.ndim == v.ndim == 1 and mode in ("full", "same", "valid"), "vectors")
    shorter, longer = min(len(a), len(v)), max(len(a), len(v))
    if shorter == 0:
        raise ValueError("an empty array cannot be convolved")
    first, size = 0, longer + shorter - 1
    if mode == "same":
        first, size = (shorter - 1) // 2, longer
    elif mode == "valid":
        first, size = shorter - 1, longer - shorter + 1
    result = np.zeros(size, np.result_type(a, v))
    for i in prange(first, first + size):
        for k in range(max(i - len(a) + 1, 0), min(i + 1, len(v))):
            result[i - first] += a[i - k] * v[k]
    return result


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.convolve: _convolve,
    np.cross: _cross,
    np.diag: _diag,
    np.dot: _dot,
    np.inner: _inner,
    np.linalg.norm: _norm,
    np.matmul: _matmul,
    np.outer: _outer,
    np.trace: _trace,
    np.vdot: _vdot,
}
