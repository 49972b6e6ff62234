"""NumPy's products and norms."""

from __future__ import annotations

import copy
import math
from typing import Any

import numpy as np

from tpal.frontend.emit.builder import Ssa, typed
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import memory
from tpal.library.creation import tabulate
from tpal.library.define import (
    Choice,
    implements,
    intrinsic,
    is_array,
    method,
    operators,
    shared,
)
from tpal.library.indexing import peek
from tpal.library.machine import kind, require
from tpal.library.statistics import square_size
from tpal.types import NONE, Array

#: linalg adds the terms of a product in order. In float32, no more than this many.
_MAX_ORDERED_TERMS = 2**14


@intrinsic()
def _add_product(site: Site, a: Array, b: Array, result: Array) -> Choice:
    """Their dtypes are the same, their shapes agree, and they do not overlap."""
    name = {(2, 2): "matmul", (2, 1): "matvec", (1, 2): "vecmat"}[a.ndim, b.ndim]

    def emit(emitter: Emitter, left: Value, right: Value, output: Value) -> None:
        ins, outs = typed([left.ssa, right.ssa]), typed([output.ssa])
        emitter.write(f"linalg.{name} ins({ins}) outs({outs})")

    return Primitive(NONE, emit)


@intrinsic()
def _with_shape_of(site: Site, a: Array, other: Array) -> Choice:
    """Says that the shapes are equal, so that neither array is broadcast."""

    def emit(emitter: Emitter, array: Value, like: Value) -> Ssa:
        memref = copy.copy(array.ssa)
        memref.shape = memory.get_shape(emitter, like)
        return memref

    return Primitive(a, emit)


@shared
def _multiply(a: Any, b: Any) -> Any:
    result = np.zeros((*a.shape[:-1], *b.shape[1:]), a.dtype)
    if a.dtype != np.float32 and a.dtype != np.complex64:
        _add_product(a, b, result)
        return result
    for first in range(0, len(b), _MAX_ORDERED_TERMS):
        terms = slice(first, first + _MAX_ORDERED_TERMS)
        part = np.zeros_like(result) if first else result
        _add_product(a[..., terms], b[terms], part)
        if first:
            result += part
    return result


@implements(np.matmul, operators("matmul")[0])
def _matmul(a: Any, b: Any, /) -> Any:
    left, right = np.asarray(a), np.asarray(b)
    require(1 <= left.ndim <= 2 and 1 <= right.ndim <= 2, "vectors and matrices")
    if left.shape[-1] != right.shape[0]:
        raise ValueError(f"shapes {left.shape} and {right.shape} are not aligned")
    dtype = np.result_type(left, right)
    own = np.int64 if dtype == np.bool else np.float32 if dtype == np.float16 else dtype
    x, y = np.asarray(left, own), np.asarray(right, own)
    if x.ndim == y.ndim == 1:
        return (x * _with_shape_of(y, x)).sum(dtype=own).astype(dtype)
    return np.asarray(_multiply(x, y), dtype)


@implements(operators("matmul")[1], when=is_array)
def _update(a: Any, b: Any) -> Any:
    require(b.ndim == 2, "a matrix on the right")
    if b.shape[0] != b.shape[1]:
        raise ValueError("`@=` needs a square matrix")
    return np.positive(a @ b, out=a)


@implements(np.dot, method("dot"))
def _dot(a: Any, b: Any) -> Any:
    return (
        np.asarray(a) * np.asarray(b)
        if np.ndim(a) == 0 or np.ndim(b) == 0
        else np.matmul(a, b)
    )


implements(np.vdot)(lambda a, b, /: np.ravel(a).conj() @ np.ravel(b))
implements(np.inner)(lambda a, b, /: np.dot(a, np.transpose(b)))
implements(np.outer)(lambda a, b: np.ravel(a)[:, None] * np.ravel(b))


@implements(np.cross)
def _cross(a: Any, b: Any) -> Any:
    require(np.ndim(a) == 1 and np.ndim(b) == 1, "vectors")
    (x, y, z), (u, v, w) = a, b
    return np.array((y * w - z * v, z * u - x * w, x * v - y * u))


@implements(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Any:
    given = np.asarray(x)
    array = given if kind(given) in "fc" else given.astype(float)
    if ord is None:
        return np.sqrt(np.sum(square_size(array), axis, keepdims=keepdims))
    require(
        array.ndim == 1 if axis is None else np.isscalar(axis), "the norms of vectors"
    )
    sizes = np.abs(array)
    if abs(ord) == math.inf:
        return (
            sizes.max(axis, keepdims=keepdims)
            if ord > 0
            else sizes.min(axis, keepdims=keepdims)
        )
    if ord == 0:
        return np.sum(sizes != 0, axis, sizes.dtype, keepdims=keepdims)
    return np.sum(
        sizes ** sizes.dtype.type(ord), axis, keepdims=keepdims
    ) ** sizes.dtype.type(1 / ord)


@implements(np.diag)
def _diag(v: Any) -> Any:
    array = np.asarray(v)
    require(1 <= array.ndim <= 2, "vectors and matrices")
    if array.ndim == 2:
        return tabulate(min(array.shape), array.dtype, lambda i: array[i, i])
    return tabulate(
        array.shape * 2, array.dtype, lambda i, j: peek(array, i) if i == j else 0
    )


@implements(np.trace, method("trace"))
def _trace(a: Any) -> Any:
    require(np.ndim(a) == 2, "matrices")
    return np.diag(a).sum()


@implements(np.convolve)
def _convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    x, y = np.asarray(a), np.asarray(v)
    require(x.ndim == y.ndim == 1 and mode in ("full", "same", "valid"), "vectors")
    shorter, longer = min(len(x), len(y)), max(len(x), len(y))
    if shorter == 0:
        raise ValueError("an empty array cannot be convolved")
    first = (
        (shorter - 1) // 2 if mode == "same" else shorter - 1 if mode == "valid" else 0
    )
    size = (
        longer
        if mode == "same"
        else longer - shorter + 1
        if mode == "valid"
        else longer + shorter - 1
    )
    dtype = np.result_type(x, y)

    def add_terms(at: Any) -> Any:
        i, total = at + first, dtype.type(0)
        for k in range(max(i - len(x) + 1, 0), min(i + 1, len(y))):
            total += peek(x, np.subtract(i, k)) * peek(y, k)
        return total

    return tabulate(size, dtype, add_terms)
