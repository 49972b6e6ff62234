"""NumPy's functions that make arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from tpal._frontend import elementwise, indexing, memory, sequences
from tpal._frontend.buffers import allocate
from tpal._frontend.casts import cast, coerce, to_int
from tpal._frontend.elementwise import (
    Shape,
    as_array,
    as_lazy,
    compute,
    map_elements,
    tabulate,
)
from tpal._frontend.indexing import WHOLE
from tpal._frontend.machine import (
    FLOAT64,
    ONE,
    TRUE,
    ZERO,
    Number,
    check,
    every,
    maximum,
)
from tpal._frontend.regions import branch
from tpal._frontend.sequences import as_operand
from tpal._frontend.values import (
    Array,
    Layout,
    Lazy,
    Record,
    Value,
    as_dtype,
    as_index,
    as_known,
    as_number,
    make_tuple,
    mismatch,
)
from tpal._types import NONE, Constant, DType
from tpal.errors import TypingError

Given = Value | None


def as_sizes(shape: Given) -> list[Number]:
    is_sequence = isinstance(shape, Record) and shape.is_sequence
    return list(map(as_index, sequences.unpack(shape) if is_sequence else [shape]))


def _as_shape(shape: Given) -> Shape:
    sizes = as_sizes(shape)
    check(
        every([size >= 0 for size in sizes]),
        ValueError,
        "negative dimensions are not allowed",
    )
    sizes = [size.within(0) for size in sizes]
    if any(size.high > 2**10 for size in sizes) or len(sizes) > 5:
        total = reduce(lambda a, b: a * b, (cast(size, FLOAT64) for size in sizes))
        check(total < 2.0**58, MemoryError, "array is too big")
    return tuple(sizes)


def as_order(order: Given, like: Lazy | None = None) -> Layout:
    name = as_known(order, "`order`")
    if name in (None, "K") and like:
        return elementwise.natural_order(like)
    if name not in (None, "C", "F"):
        raise mismatch('the order "C" or "F"', order, "leave it out")
    return "F" if name == "F" else "C"


def as_axis(axis: Given, ndim: int) -> int:
    number = as_known(as_index(axis), "an axis")
    if not -ndim <= number < ndim:
        raise TypingError(
            f"axis {number} is out of bounds for an array of dimension {ndim}",
            "check the ranks of the arguments",
        )
    return int(number % ndim)


def _new(shape: Shape, dtype: DType, layout: Layout, fill: Given) -> Array:
    result = allocate(dtype, shape, layout)
    if isinstance(fill, Number):
        elementwise.fill_new(
            result, coerce(fill, dtype) if fill.is_integer else cast(fill, dtype)
        )
    elif fill is not None:
        elementwise.assign(result, as_operand(fill))
    return result


def _maker(fill: Given) -> Callable[..., Value]:
    def make(shape: Value, dtype: Given = None, order: Given = None) -> Value:
        return _new(_as_shape(shape), as_dtype(dtype, FLOAT64), as_order(order), fill)

    return make


def _full(
    shape: Value, fill_value: Value, dtype: Given = None, order: Given = None
) -> Value:
    fill = as_operand(fill_value)
    return _new(_as_shape(shape), as_dtype(dtype, fill.dtype), as_order(order), fill)


def _full_like(
    a: Value,
    fill_value: Given,
    dtype: Given = None,
    order: Given = None,
    *,
    shape: Given = None,
) -> Value:
    model = as_lazy(as_operand(a))
    sizes = _as_shape(shape) if shape else model.shape
    return _new(sizes, as_dtype(dtype, model.dtype), as_order(order, model), fill_value)


def _maker_like(fill: Given) -> Callable[..., Value]:
    def make(
        a: Value, dtype: Given = None, order: Given = None, *, shape: Given = None
    ) -> Value:
        return _full_like(a, fill, dtype, order, shape=shape)

    return make


def copy(a: Value, order: Given = None) -> Value:
    return _array(a, order=order)


def _array(object: Value, dtype: Given = None, *, order: Given = None) -> Array:
    wanted = as_dtype(dtype) if dtype else None
    if isinstance(object, Record) and object.cls is range:
        start, stop, step = object.items
        return _arange(start, stop, step, dtype)
    if isinstance(object, Record) and object.is_sequence:
        result = sequences.to_array(object, wanted)
        return compute(result, layout="F") if as_order(order) == "F" else result
    source = as_lazy(object)
    return compute(source, wanted, as_order(order, source))


def _asarray(a: Value, dtype: Given = None) -> Array:
    is_ready = isinstance(a, Array) and as_dtype(dtype, a.dtype) == a.dtype
    return a if isinstance(a, Array) and is_ready else _array(a, dtype)


def contiguous(a: Value, dtype: Given = None) -> Array:
    """Returns the array itself if it is contiguous in C's order, and else a copy."""
    if not isinstance(a, Array) or as_dtype(dtype, a.dtype) != a.dtype:
        return _array(a, dtype, order=Constant("C"))
    if a.layout == "C":
        return a
    place = memory.locate(a)
    wanted = memory.contiguous_strides(a.shape, "C")
    triples = zip(a.shape, place.strides, wanted, strict=True)
    is_ready = every([size.eq(1) | own.eq(stride) for size, own, stride in triples])
    place = place._replace(strides=wanted)
    result = branch(
        is_ready & (place.offset >= 0),
        lambda: memory.make_view(place, a.dtype, a.shape, "C", a.roots),
        lambda: compute(a, layout="C"),
    )
    return replace(result, shape=a.shape)


def astype(a: Value, dtype: Value, *, copy: Value = TRUE) -> Value:
    wanted = as_dtype(dtype)
    if isinstance(a, Array) and a.dtype == wanted and not as_known(copy, "`copy`"):
        return a
    return map_elements(lambda x: cast(x, wanted), a)


def _arange(
    start: Value, stop: Given = None, step: Given = None, dtype: Given = None
) -> Array:
    bounds = [as_number(x) for x in ((start, stop) if stop else (ZERO, start))]
    bounds.append(as_number(step or ONE))
    is_whole = all(each.is_integer for each in bounds)
    first, end, stride = (as_index(x) if is_whole else cast(x, FLOAT64) for x in bounds)
    check(stride.ne(0), ZeroDivisionError, "division by zero")
    if is_whole:
        count = indexing.count_steps(first, end, stride)
    else:
        count = maximum(to_int(((end - first) / stride).apply("math.ceil")), 0)
        stride = (first + stride) - first
    return tabulate(
        _as_shape(count),
        as_dtype(dtype, first.dtype),
        lambda point: first + cast(point[0], first.dtype) * stride,
    )


def _eye(N: Value, M: Given = None, k: Value = ZERO, dtype: Given = None) -> Value:  # noqa: N803
    shape, shift = _as_shape(make_tuple(N, M or N)), as_index(k)
    return tabulate(
        shape, as_dtype(dtype, FLOAT64), lambda at: (at[0] + shift).eq(at[1])
    )


def _arrays(sequence: Value) -> list[Array]:
    if (
        not isinstance(sequence, Record)
        or not sequence.is_sequence
        or not sequence.items
    ):
        raise mismatch("a tuple of arrays", sequence, "write them as `(a, b)`")
    return [_asarray(each) for each in sequence.items]


def _along(array: Array, axis: int, item: Value) -> Array:
    return as_array(
        indexing.read(indexing.resolve(array, make_tuple(*[WHOLE] * axis, item)))
    )


def _join(arrays: list[Array], axis: int) -> Value:
    shape = list(arrays[0].shape)
    for array in arrays[1:]:
        if array.ndim != len(shape):
            raise mismatch(f"{len(shape)}-d arrays", array, "give them one rank")
        agree = [a.eq(b) for a, b in zip(shape, array.shape, strict=True)]
        message = "the arrays' sizes must match, except along the axis"
        check(every(agree[:axis] + agree[axis + 1 :]), ValueError, message)
        shape[axis] += array.shape[axis]
    result = allocate(np.result_type(*(each.dtype for each in arrays)), shape)
    start = ZERO
    for array in arrays:
        stop = start + array.shape[axis]
        part = _along(result, axis, Record(slice, (start, stop, NONE)))
        elementwise.assign(replace(part, shape=array.shape), array)
        start = stop
    return result


def _concatenate(arrays: Value, /, axis: Value = ZERO) -> Value:
    items = _arrays(arrays)
    return _join(items, as_axis(axis, items[0].ndim))


def _stack(arrays: Value, axis: Value = ZERO) -> Value:
    items = _arrays(arrays)
    number = as_axis(axis, items[0].ndim + 1)
    return _join([_along(each, number, NONE) for each in items], number)


def _as_matrices(arrays: Value, axis: int) -> Value:
    items = [_along(x, axis, NONE) if x.ndim == 1 else x for x in _arrays(arrays)]
    return _concatenate(make_tuple(*items), ZERO + axis)


def _hstack(arrays: Value) -> Value:
    return _concatenate(arrays, ONE if _arrays(arrays)[0].ndim > 1 else ZERO)


def nonzero(a: Value) -> Value:
    array = as_lazy(as_operand(a))
    found = indexing.flat_nonzero(array)
    if array.ndim == 1:
        return make_tuple(found)

    def along(axis: int) -> Value:
        return compute(
            map_elements(
                lambda x: indexing.unravel(as_index(x), array.shape)[axis], found
            )
        )

    return make_tuple(*map(along, range(array.ndim)))


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.empty: _maker(None),
    np.zeros: _maker(ZERO),
    np.ones: _maker(ONE),
    np.full: _full,
    np.empty_like: _maker_like(None),
    np.zeros_like: _maker_like(ZERO),
    np.ones_like: _maker_like(ONE),
    np.full_like: _full_like,
    np.array: _array,
    np.asarray: _asarray,
    np.ascontiguousarray: contiguous,
    np.asfortranarray: lambda a: memory.transpose(
        contiguous(memory.transpose(as_array(a)))
    ),
    np.copy: copy,
    np.arange: _arange,
    np.eye: _eye,
    np.identity: lambda n, dtype=None: _eye(n, dtype=dtype),
    np.concatenate: _concatenate,
    np.stack: _stack,
    np.hstack: _hstack,
    np.vstack: lambda arrays: _as_matrices(arrays, 0),
    np.column_stack: lambda arrays: _as_matrices(arrays, 1),
    np.nonzero: nonzero,
    np.ndindex: lambda *shape: Record(
        np.ndindex, _as_shape(shape[0] if len(shape) == 1 else make_tuple(*shape))
    ),
    np.ndenumerate: lambda arr: Record(np.ndenumerate, (as_array(arr),)),
    np.flatnonzero: lambda a: indexing.flat_nonzero(as_lazy(as_operand(a))),
}
