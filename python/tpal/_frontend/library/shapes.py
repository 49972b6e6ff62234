"""NumPy's functions that give another view of an array."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._frontend import emit, indexing, integers, memory, sequences
from tpal._frontend.elementwise import as_array, as_lazy
from tpal._frontend.library.creation import Given, as_axis, as_sizes, contiguous
from tpal._frontend.machine import (
    ONE,
    ZERO,
    Number,
    check,
    every,
    literal,
    maximum,
    mlir_type,
    product,
    select,
)
from tpal._frontend.values import Array, Record, Value, as_dtype, make_tuple, mismatch
from tpal._types import NONE
from tpal.errors import UnsupportedError


def _with_shape(array: Array, shape: list[Number]) -> Array:
    if array.ndim != 1:
        array = contiguous(array)
    place = memory.locate(array)
    step = place.strides[-1] if array.ndim else ONE
    strides = tuple(each * step for each in memory.contiguous_strides(shape, "C"))
    place = place._replace(strides=strides)
    return memory.make_view(place, array.dtype, shape, array.layout, array.roots)


def flattened(a: Value) -> Array:
    array = as_array(a)
    return _with_shape(array, [product(array.shape)])


def reshape(a: Value, /, shape: Given) -> Value:
    array, sizes = as_array(a), as_sizes(shape)
    total, message = product(array.shape), "cannot reshape the array into this shape"
    unknown = [size < 0 for size in sizes]
    if not every([~each for each in unknown]).constant:
        count = sum((select(each, ONE, 0) for each in unknown), ZERO)
        rest = product(
            tuple(
                select(~u, size, 1).within(0)
                for u, size in zip(unknown, sizes, strict=True)
            )
        )
        check(count.eq(0) | (count.eq(1) & (rest > 0)), ValueError, message)
        missing = integers.divide(total, maximum(rest, 1))[0]
        sizes = [
            select(u, missing, size).within(0)
            for u, size in zip(unknown, sizes, strict=True)
        ]
    check(product(tuple(sizes)).eq(total), ValueError, message)
    return _with_shape(array, sizes)


def transpose(a: Value, axes: Given = None) -> Value:
    array = as_array(a)
    if axes is None:
        return memory.transpose(array)
    order = [as_axis(axis, array.ndim) for axis in as_sizes(axes)]
    if sorted(order) != list(range(array.ndim)):
        raise mismatch("each axis once", axes, "check the rank of the array")
    return memory.permute(array, order)


def _swapaxes(a: Value, axis1: Value, axis2: Value) -> Value:
    array = as_array(a)
    first, second = as_axis(axis1, array.ndim), as_axis(axis2, array.ndim)
    order = list(range(array.ndim))
    order[first], order[second] = second, first
    return memory.permute(array, order)


def _subscripted(array: Array, items: list[Value]) -> Value:
    return indexing.read(indexing.resolve(array, make_tuple(*items)))


def _flip(m: Value, axis: Given = None) -> Value:
    array, backwards = as_array(m), Record(slice, (NONE, NONE, literal(-1)))
    if axis is None:
        return _subscripted(array, [backwards] * array.ndim)
    return _subscripted(
        array, [*[indexing.WHOLE] * as_axis(axis, array.ndim), backwards]
    )


def _expand_dims(a: Value, axis: Value) -> Value:
    array = as_array(a)
    return _subscripted(
        array, [*[indexing.WHOLE] * as_axis(axis, array.ndim + 1), NONE]
    )


def view(a: Value, dtype: Value) -> Value:
    """Only a scalar can be taken as another type."""
    wanted = as_dtype(dtype)
    kinds = {wanted.kind, as_lazy(a).dtype.kind}
    if (
        not isinstance(a, Number)
        or a.dtype.itemsize != wanted.itemsize
        or kinds & set("bc")
    ):
        raise UnsupportedError(
            "`view` works only between integers and floats of one size, not on arrays",
            "make the view outside the kernel, and pass it in",
        )
    return Number(emit.op("arith.bitcast", [a.ssa], mlir_type(wanted)), wanted)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.expand_dims: _expand_dims,
    np.flip: _flip,
    np.ndim: lambda a: literal(as_lazy(sequences.as_operand(a)).ndim),
    np.ravel: lambda a: flattened(contiguous(a)),
    np.reshape: reshape,
    np.shape: lambda a: make_tuple(*as_lazy(sequences.as_operand(a)).shape),
    np.size: lambda a: product(as_lazy(sequences.as_operand(a)).shape),
    np.swapaxes: _swapaxes,
    np.transpose: transpose,
}
