"""NumPy's reductions, as `linalg.generic`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tpal.frontend.emit import values
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import elementwise, memory
from tpal.library.axes import reduce_along
from tpal.library.creation import tabulate
from tpal.library.define import Choice, get_known, implements, intrinsic, method
from tpal.library.loops import plan_loop
from tpal.library.machine import cast, deliver, kind
from tpal.library.shapes import get_axes, normalize_axis
from tpal.types import INT, NONE, Array, Constant, Scalar, Type
from tpal.types.promotion import Loop


def _get_reduced(axis: Type, ndim: int) -> list[int]:
    return [*range(ndim)] if axis == NONE else sorted(get_axes(axis, ndim))


@intrinsic()
def _reduce(
    site: Site, ufunc: Constant, a: Array, axis: Type, keepdims: Type, start: Scalar
) -> Choice:
    """Computes in the dtype of `start`, which must be the identity of `ufunc`."""
    assert isinstance(ufunc.value, np.ufunc)
    dtype, reduced = start.dtype, _get_reduced(axis, a.ndim)
    combine = plan_loop(site, ufunc.value, Loop((dtype, dtype), dtype))
    assert combine
    type = Array(dtype, a.ndim - len(reduced), "F" if a.is_column_major else "C")
    added = reduced if get_known(keepdims, "`keepdims`") else []

    def emit(emitter: Emitter, _: Value, array: Value, *others: Value) -> Value:
        shape = [
            size
            for at, size in enumerate(memory.get_shape(emitter, array))
            if at not in reduced
        ]
        identity = values.cast(emitter, others[-1], dtype)
        result = memory.allocate(emitter, type, shape)
        if shape:
            elementwise.fill(emitter, result, identity)
        else:
            memory.store(emitter, result, (), identity)
        elementwise.write_generic(
            emitter,
            [array],
            result,
            lambda x, total: combine(
                emitter, total.ssa, values.cast(emitter, x, dtype)
            ),
            reduced,
        )
        return elementwise.unwrap(emitter, memory.add_axes(emitter, result, added))

    ndim = type.ndim + len(added)
    return Primitive(Array(dtype, ndim, type.layout) if ndim else type.element, emit)


@intrinsic()
def count_reduced(site: Site, a: Array, axis: Type) -> Choice:
    """Returns how many elements make up one of the result."""
    reduced = _get_reduced(axis, a.ndim)
    return Primitive(
        INT,
        lambda e, x, _: memory.count(e, [memory.get_shape(e, x)[at] for at in reduced]),
    )


def get_sum_dtype(a: Any, dtype: Any) -> Any:
    if dtype is not None:
        return np.dtype(dtype)
    return (
        np.dtype("L")
        if kind(a) == "u"
        else np.dtype("l")
        if kind(a) in "bi"
        else a.dtype
    )


def _accumulate(ufunc: Any, a: Any, axis: Any, dtype: Any, keepdims: Any) -> Any:
    own = get_sum_dtype(a, dtype)
    if own == np.bool:
        return (
            np.any(a, axis, keepdims=keepdims)
            if ufunc is np.add
            else np.all(a, axis, keepdims=keepdims)
        )
    wide = np.float32 if own == np.float16 else own
    return _reduce(ufunc, a, axis, keepdims, cast(ufunc is np.multiply, wide)).astype(
        own, copy=False
    )


@implements(np.sum, method("sum"))
def _sum(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    return deliver(_accumulate(np.add, np.asarray(a), axis, dtype, keepdims), out)


@implements(np.prod, method("prod"))
def _prod(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    return deliver(_accumulate(np.multiply, np.asarray(a), axis, dtype, keepdims), out)


@implements(np.mean, method("mean"))
def _mean(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    array = np.asarray(a)
    own = (
        (array.dtype if kind(array) in "fc" else np.float64) if dtype is None else dtype
    )
    total = np.sum(
        array,
        axis,
        np.float32 if np.dtype(own) == np.float16 else own,
        keepdims=keepdims,
    )
    return deliver((total / count_reduced(array, axis)).astype(own, copy=False), out)


def _fold(ufunc: Any, items: Any) -> Any:
    best = items[0]
    for item in items[1:]:
        best = ufunc(best, item)
    return best


def find_extreme(ufunc: Any, a: Any, axis: Any, keepdims: Any) -> Any:
    if count_reduced(a, axis) == 0:
        raise ValueError("zero-size array to a reduction that has no identity")
    is_largest = ufunc is np.maximum or ufunc is np.fmax
    if kind(a) == "b":
        return (
            np.any(a, axis, keepdims=keepdims)
            if is_largest
            else np.all(a, axis, keepdims=keepdims)
        )
    if kind(a) == "c":
        return reduce_along(
            lambda items: _fold(ufunc, items), a, axis, keepdims, a.dtype
        )
    if kind(a) in "iu":
        start = cast(
            np.iinfo(a.dtype).min if is_largest else np.iinfo(a.dtype).max, a.dtype
        )
    elif ufunc is np.fmax or ufunc is np.fmin:
        start = cast(math.nan, np.result_type(a, np.float32))
    else:
        start = cast(
            -math.inf if is_largest else math.inf, np.result_type(a, np.float32)
        )
    return _reduce(ufunc, a, axis, keepdims, start).astype(a.dtype, copy=False)


def _define_extreme(ufunc: np.ufunc, *targets: object) -> None:
    implements(*targets)(
        lambda a, axis=None, out=None, keepdims=False: deliver(
            find_extreme(ufunc, np.asarray(a), axis, keepdims), out
        )
    )


_define_extreme(np.maximum, np.max, np.amax, method("max"))
_define_extreme(np.minimum, np.min, np.amin, method("min"))
_define_extreme(np.fmax, np.nanmax)
_define_extreme(np.fmin, np.nanmin)


def _find_first(ufunc: Any, a: Any, axis: Any, keepdims: Any) -> Any:
    """Returns where the extreme is. Two passes vectorise, which one would not."""
    if axis is None:
        position = _find_first(ufunc, a if a.ndim == 1 else a.ravel(), 0, False)
        return np.full((1,) * a.ndim, position) if keepdims else position
    own = normalize_axis(axis, a.ndim)
    extreme = find_extreme(ufunc, a, own, a.ndim > 1)
    indices = tabulate(a.shape, np.int64, lambda *index: index[own])
    return np.where((a == extreme) | (a != a), indices, 2**63 - 1).min(
        own, keepdims=keepdims
    )


def _define_position(ufunc: np.ufunc, *targets: object) -> None:
    implements(*targets)(
        lambda a, axis=None, *, keepdims=False: _find_first(
            ufunc, np.asarray(a), axis, keepdims
        )
    )


_define_position(np.maximum, np.argmax, method("argmax"))
_define_position(np.minimum, np.argmin, method("argmin"))


@implements(np.any, method("any"))
def _any(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(np.bitwise_or, np.asarray(a, bool), axis, keepdims, np.uint8(0)) != 0


@implements(np.all, method("all"))
def _all(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return ~np.any(np.logical_not(a), axis, keepdims=keepdims)


@implements(np.count_nonzero)
def _count_nonzero(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return np.sum(np.asarray(a, bool), axis, keepdims=keepdims)
