"""NumPy's products and norms."""

from __future__ import annotations

import copy
import math
from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.frontend.emit.builder import Ssa, typed
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import memory
from tpal.library.axes import get_reduced_shape, to_rows, with_rank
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
from tpal.library.machine import deliver, is_known, kind, require
from tpal.library.reductions import count_reduced
from tpal.library.statistics import square_size
from tpal.library.tuples import map_items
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


def _fill_stack(a: Any, b: Any, result: Any) -> None:
    """They have one rank, and the stacks of `a` and `b` broadcast."""
    if result.ndim == 2:
        result[...] = _multiply(a, b)
        return
    for i in prange(len(result), independent=True):
        left, right = peek(a, min(i, len(a) - 1)), peek(b, min(i, len(b) - 1))
        _fill_stack(left, right, peek(result, i))


def _multiply_stacks(a: Any, b: Any) -> Any:
    if a.ndim <= 2 and b.ndim <= 2:
        return _multiply(a, b)
    if b.ndim <= 2:
        return _multiply(to_rows(a, -1), b).reshape(a.shape[:-1] + b.shape[1:])
    if a.ndim == 1:
        return _multiply_stacks(a[None], b)[..., 0, :]
    stack = (a[..., :0, :0] + b[..., :0, :0]).shape[:-2]
    result = np.empty((*stack, a.shape[-2], b.shape[-1]), a.dtype)
    _fill_stack(with_rank(a, result.ndim), with_rank(b, result.ndim), result)
    return result


@implements(operators("matmul")[0])
def _matmul(a: Any, b: Any, /) -> Any:
    left, right = np.asarray(a), np.asarray(b)
    require(
        left.ndim > 0 and right.ndim > 0,
        "arrays that have an axis",
        "multiply by a number with `*`",
    )
    if left.shape[-1] != right.shape[-min(right.ndim, 2)]:
        raise ValueError(f"shapes {left.shape} and {right.shape} are not aligned")
    dtype = np.result_type(left, right)
    own = np.int64 if dtype == np.bool else np.float32 if dtype == np.float16 else dtype
    x, y = np.asarray(left, own), np.asarray(right, own)
    if x.ndim == y.ndim == 1:
        return (x * _with_shape_of(y, x)).sum(dtype=own).astype(dtype)
    return np.asarray(_multiply_stacks(x, y), dtype)


implements(np.matmul)(lambda a, b, /, out=None: deliver(_matmul(a, b), out))


@implements(operators("matmul")[1], when=is_array)
def _update(a: Any, b: Any) -> Any:
    require(np.ndim(b) == 2, "a matrix on the right", "write `a = a @ b`")
    if b.shape[0] != b.shape[1]:
        raise ValueError("`@=` needs a square matrix")
    return np.positive(a @ b, out=a)


@implements(np.dot, method("dot"))
def _dot(a: Any, b: Any, out: Any = None) -> Any:
    if isinstance(out, np.ndarray) and not out.flags.c_contiguous:
        raise ValueError("the `out` of dot() must be contiguous in C's order")
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return deliver(np.asarray(a) * np.asarray(b), out)
    return deliver(
        _matmul(a, b) if np.ndim(b) <= 2 else np.tensordot(a, b, (-1, -2)), out
    )


def _count_up(start: Any, stop: Any) -> Any:
    return (start, *_count_up(start + 1, stop)) if start < stop else ()


@implements(np.tensordot)
def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    left, right = np.asarray(a), np.asarray(b)
    require(
        isinstance(axes, (tuple, list)) or (isinstance(axes, int) and is_known(axes)),
        "`axes` that are known while compiling: a count, or a pair",
        "use a literal or a global",
    )
    ours, theirs = (
        (_count_up(-axes, 0), _count_up(0, axes)) if isinstance(axes, int) else axes
    )
    outer = (
        get_reduced_shape(left, ours, False),
        get_reduced_shape(right, theirs, False),
    )
    if _get_sizes(left, ours) != _get_sizes(right, theirs):
        raise ValueError("shape-mismatch for sum")
    products = to_rows(left, ours) @ to_rows(right, theirs).T
    return products.reshape(outer[0] + outer[1])


def _get_sizes(a: Any, axes: Any) -> Any:
    if np.isscalar(axes):
        return (a.shape[axes],)
    return map_items(lambda axis: a.shape[axis], axes)


implements(np.vdot)(lambda a, b, /: np.ravel(a).conj() @ np.ravel(b))
implements(np.inner)(
    lambda a, b, /: np.dot(
        a, np.swapaxes(np.asarray(b), -1, -2) if np.ndim(b) > 1 else b
    )
)
implements(np.outer)(
    lambda a, b, out=None: np.multiply(np.ravel(a)[:, None], np.ravel(b), out)
)


@implements(np.cross)
def _cross(a: Any, b: Any) -> Any:
    left, right = np.asarray(a), np.asarray(b)
    require(left.ndim > 0 and right.ndim > 0, "vectors, and arrays of them")
    if left.shape[-1] != 3 or right.shape[-1] != 3:
        raise ValueError("in a kernel, cross() takes vectors of 3 components")
    (x, y, z), (u, v, w) = np.moveaxis(left, -1, 0), np.moveaxis(right, -1, 0)
    parts = y * w - z * v, z * u - x * w, x * v - y * u
    return np.array(parts) if left.ndim == right.ndim == 1 else np.stack(parts, -1)


def _find_largest(sizes: Any, axis: Any, keepdims: Any) -> Any:
    """Of no sizes, it is 0."""
    if count_reduced(sizes, axis) == 0:
        return np.zeros(get_reduced_shape(sizes, axis, keepdims), sizes.dtype)[()]
    return sizes.max(axis, keepdims=keepdims)


def _find_matrix_norm(a: Any, ord: Any) -> Any:
    if isinstance(ord, str):
        require(
            ord in ("fro", "nuc"),
            'the norms "fro" and "nuc"',
            "pass one of those, or a number",
        )
        return np.linalg.norm(a) if ord == "fro" else np.linalg.svdvals(a).sum()
    if abs(ord) == 2:
        sizes = np.linalg.svdvals(a)
    elif abs(ord) == 1:
        sizes = np.abs(a).sum(0)
    elif abs(ord) == math.inf:
        sizes = np.abs(a).sum(1)
    else:
        raise ValueError("Invalid norm order for matrices.")
    return _find_largest(sizes, None, False) if ord > 0 else sizes.min()


@implements(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Any:
    given = np.asarray(x)
    array = given if kind(given) in "fc" else given.astype(float)
    if ord is None:
        return np.sqrt(np.sum(square_size(array), axis, keepdims=keepdims))
    if axis is None and array.ndim == 2:
        size = _find_matrix_norm(array, ord)
        return np.full((1, 1), size) if keepdims else size
    require(
        array.ndim == 1 if axis is None else np.isscalar(axis),
        "one axis, or a whole matrix",
        "take each matrix in a loop",
    )
    sizes = np.abs(array)
    if abs(ord) == math.inf:
        return (
            _find_largest(sizes, axis, keepdims)
            if ord > 0
            else sizes.min(axis, keepdims=keepdims)
        )
    if ord == 0:
        return np.sum(sizes != 0, axis, sizes.dtype, keepdims=keepdims)
    return np.sum(
        sizes ** sizes.dtype.type(ord), axis, keepdims=keepdims
    ) ** sizes.dtype.type(1 / ord)


@implements(np.convolve)
def _convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    x, y = np.asarray(a), np.asarray(v)
    require(x.ndim == y.ndim == 1, "vectors")
    require(
        mode in ("full", "same", "valid"),
        'the modes "full", "same" and "valid"',
        "pass one of those",
    )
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


@implements(np.correlate)
def _correlate(a: Any, v: Any, mode: Any = "valid") -> Any:
    x, y = np.asarray(a), np.asarray(v)
    # Which way the middle of "same" is rounded depends on this.
    if len(x) < len(y):
        return np.convolve(y.conj(), x[::-1], mode)[::-1]
    return np.convolve(x, y[::-1].conj(), mode)
