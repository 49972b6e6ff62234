"""Whole-array expressions, each of which becomes one parallel loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from tpal._frontend import emit, memory
from tpal._frontend.buffers import allocate
from tpal._frontend.casts import cast, coerce
from tpal._frontend.kinds import Tree
from tpal._frontend.machine import (
    FALSE,
    ONE,
    ZERO,
    Number,
    check,
    every,
    poison,
    product,
    select,
)
from tpal._frontend.parallel import Reducer, parallel_loop
from tpal._frontend.regions import branch, for_loop, when
from tpal._frontend.values import (
    Array,
    ArrayLike,
    Layout,
    Lazy,
    Reader,
    Value,
    mismatch,
)
from tpal._types import DType
from tpal.errors import TypingError

T = TypeVar("T")
Shape = tuple[Number, ...]
Point = Sequence[Number]

#: A loop that is never longer than this is not worth marking as parallel.
_MAX_SERIAL_SIZE = 256


def as_lazy(value: Value | None) -> Lazy:
    if isinstance(value, Lazy):
        return value
    if isinstance(value, Array):
        return Lazy(value.dtype, value.shape, (value,), lambda read: read(value))
    if isinstance(value, Number):
        return Lazy(value.dtype, (), (), lambda _: value)
    raise mismatch("an array or a number", value, "make one with `np.array()`")


def _broadcast_sizes(a: Number, b: Number) -> Number:
    if a == b or b.constant == 1:
        return a
    if a.constant == 1:
        return b
    message = "operands could not be broadcast together"
    check(a.eq(b) | a.eq(1) | b.eq(1), ValueError, message)
    return select(a.eq(1), b, a)


def _broadcast_shapes(a: Shape, b: Shape) -> Shape:
    if len(a) < len(b):
        a, b = b, a
    extra = len(a) - len(b)
    return a[:extra] + tuple(map(_broadcast_sizes, a[extra:], b))


def sample(value: Lazy) -> Number:
    """Returns an element that can only be asked for its type."""
    with emit.Scope(emit.current()).active():
        return value.element(lambda array: Number(poison(array.dtype), array.dtype))


def map_elements(function: Callable[..., Number], *operands: Value | None) -> Value:
    """Applies a function of numbers to numbers and arrays, with broadcasting."""
    if all(isinstance(each, Number) for each in operands):
        return function(*operands)
    lazies = list(map(as_lazy, operands))
    shape: Shape = ()
    for each in lazies:
        shape = _broadcast_shapes(shape, each.shape)

    def element(read: Reader) -> Number:
        return function(*(each.element(read) for each in lazies)).as_weak(False)

    if not shape:
        return element(lambda array: memory.load(array, ()))
    arrays = tuple(dict.fromkeys(array for each in lazies for array in each.operands))
    tables = tuple(table for each in lazies for table in each.tables)
    result = Lazy(lazies[0].dtype, shape, arrays, element, tables)
    return replace(result, dtype=sample(result).dtype)


def _serial_nest(
    shape: Shape, initial: T, body: Callable[[Point, T], T], cold: bool
) -> T:
    def nest(point: Point, state: T) -> T:
        if len(point) == len(shape):
            return body(point, state)
        return for_loop(
            ZERO,
            shape[len(point)],
            state,
            lambda index, inner: nest((*point, index), inner),
            is_cold=cold,
        )

    return nest((), initial)


def reduce_points(
    shape: Shape,
    body: Callable[[Point], Tree],
    reducer: Reducer | None = None,
    initial: Tree = (),
    *,
    serial: bool = False,
    cold: bool = False,
) -> Tree:
    """Combines what `body` gives at each point of `shape`, in row-major order."""

    def step(point: Point, state: Tree) -> Tree:
        value = body(point)
        return reducer.combine(state, value) if reducer else ()

    if serial or cold or product(shape).high <= _MAX_SERIAL_SIZE:
        return _serial_nest(shape, initial, step, cold)
    ranges = [(ZERO, size) for size in shape]
    if reducer is None:
        return parallel_loop(ranges, lambda point, _: step(point, ()))
    return parallel_loop(
        ranges, lambda point, _: (body(point),), (initial,), [reducer]
    )[0]


def _stretched(array: Array, shape: Shape) -> list[Number]:
    """Whether `array` is broadcast along each of its axes."""
    sizes = shape[len(shape) - array.ndim :]
    return [
        FALSE if own == size else own.ne(size)
        for own, size in zip(array.shape, sizes, strict=True)
    ]


def reader_at(shape: Shape, point: Point, unstretched: int | None = None) -> Reader:
    """`unstretched` is an axis on which only a size known to be 1 is broadcast."""

    def read(array: Array) -> Number:
        indices = []
        first = len(shape) - array.ndim
        for axis, is_stretched in enumerate(_stretched(array, shape), first):
            if array.shape[axis - first].constant == 1:
                indices.append(ZERO)
            elif axis == unstretched:
                indices.append(point[axis])
            else:
                indices.append(select(is_stretched, ZERO, point[axis]))
        return memory.load(array, indices)

    return read


def traverse(
    shape: Shape,
    value: Lazy,
    visit: Callable[[Point, Number], Tree],
    reducer: Reducer | None = None,
    initial: Tree = (),
    *,
    order: Layout = "C",
    serial: bool = False,
) -> Tree:
    """Visits each element of `value`, broadcast to `shape`."""
    step = -1 if order in "Ff" else 1
    inner = range(len(shape))[::step][-1] if shape else 0

    def run(cold: bool) -> Tree:
        def body(point: Point) -> Tree:
            read = reader_at(shape, point[::step], None if cold else inner)
            return visit(point[::step], value.element(read))

        return reduce_points(
            shape[::step], body, reducer, initial, serial=serial, cold=cold
        )

    # Only a loop that steps through all its operands can be vectorised.
    in_step = [
        ~_stretched(array, shape)[axis]
        for array in value.operands
        if 0 <= (axis := inner - len(shape) + array.ndim) < array.ndim
        and array.shape[axis].constant != 1
    ]
    return branch(every(in_step), lambda: run(False), lambda: run(True))


def natural_order(value: Lazy) -> Layout:
    """The layout that NumPy gives to the result of an expression."""
    layouts = {array.layout.upper() for array in value.operands if array.ndim > 1}
    return "F" if layouts == {"F"} else "C"


def _fill(target: Array, value: Lazy, *, serial: bool = False) -> None:
    def put(point: Point, element: Number) -> None:
        memory.store(target, point, cast(element, target.dtype))

    traverse(target.shape, value, put, order=target.layout, serial=serial)


def compute(
    value: Value, dtype: DType | None = None, layout: Layout | None = None
) -> Array:
    """Returns a new array with the elements of `value`."""
    lazy = as_lazy(value)
    dtype = lazy.dtype if dtype is None else dtype
    result = allocate(dtype, lazy.shape, layout or natural_order(lazy))
    _fill(result, lazy)
    return result


def force(value: Value) -> Value:
    return compute(value) if isinstance(value, Lazy) else value


def as_array(value: Value | None) -> Array:
    if isinstance(value, Array | Lazy):
        return value if isinstance(value, Array) else compute(value)
    raise mismatch("an array", value, "make one with `np.array()` or `np.empty()`")


def tabulate(shape: Shape, dtype: DType, element: Callable[[Point], Number]) -> Array:
    """Returns a new array, from a function of its indices."""
    result = allocate(dtype, shape)
    reduce_points(
        shape, lambda point: memory.store(result, point, cast(element(point), dtype))
    )
    return result


def fill_new(target: Array, value: Number) -> Array:
    """Sets every element of an array that has just been allocated."""
    size = product(target.shape)
    place = memory.locate(target)
    flat = memory.make_view(
        place._replace(strides=(ONE,)), target.dtype, [size], "C", target.roots
    )
    # An iteration's scratch array is not worth the code of a parallel loop.
    _fill(flat, as_lazy(value), serial=emit.current().task.depth > 0)
    return target


def check_same_kind(value: ArrayLike | Number, dtype: DType) -> None:
    """`+=` and `out=` refuse to turn floats into integers, or complex into real."""
    is_int = isinstance(value, Number) and value.weak and value.is_integer
    if not np.can_cast(
        np.uint8 if is_int and dtype.kind == "u" else value.dtype, dtype, "same_kind"
    ):
        raise TypingError(
            f"a result of {value.dtype} cannot be put in an array of {dtype}",
            "convert one of them with `astype()` first",
        )


def assign(target: Array, value: ArrayLike | Number) -> None:
    """`target[...] = value`, as if all of `value` were read first."""
    if isinstance(value, Number):
        value = coerce(value, target.dtype)
    extra = max(len(as_lazy(value).shape) - target.ndim, 0)
    if extra:
        value = _drop_leading(as_array(value), extra)
    source = as_lazy(value)
    fits = [
        own.eq(size) | own.eq(1)
        for own, size in zip(source.shape[::-1], target.shape[::-1], strict=False)
        if own != size
    ]
    check(every(fits), ValueError, _MISFIT)

    is_hazard = FALSE
    for arrays, in_step in (source.operands, True), (source.tables, False):
        for array in arrays:
            is_hazard |= memory.may_clobber(target, array, in_step=in_step)
    order: Layout = "F" if target.layout in "Ff" else "C"
    destination = branch(
        is_hazard, lambda: allocate(target.dtype, target.shape, order), lambda: target
    )
    destination = replace(destination, shape=target.shape)
    _fill(destination, source)
    when(is_hazard, lambda: _fill(target, as_lazy(destination), serial=True))


_MISFIT = "could not broadcast the value to the shape of the target"


def _drop_leading(array: Array, count: int) -> Array:
    check(every([size.eq(1) for size in array.shape[:count]]), ValueError, _MISFIT)
    place = memory.locate(array)
    return memory.make_view(
        place._replace(strides=place.strides[count:]),
        array.dtype,
        array.shape[count:],
        array.layout if array.layout in "Cc" else "A",
        array.roots,
    )
