"""Tuples, ranges and arrays as sequences: their items, and iterating over them."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from tpal._frontend import emit, indexing, memory
from tpal._frontend.buffers import allocate
from tpal._frontend.casts import cast, coerce
from tpal._frontend.elementwise import as_array, assign
from tpal._frontend.kinds import NumberKind, generalize, join, require
from tpal._frontend.machine import (
    BOOL,
    ONE,
    ZERO,
    Number,
    check,
    fail,
    literal,
    minimum,
    product,
    select,
)
from tpal._frontend.regions import branch
from tpal._frontend.values import (
    Array,
    Lazy,
    Record,
    Value,
    as_index,
    as_known,
    describe,
    make_tuple,
    mismatch,
)
from tpal._intrinsics import prange
from tpal._types import DType
from tpal.errors import TypingError

#: The `cls` of the records that can be iterated over only once.
ITERATORS = (enumerate, zip, reversed, np.ndindex, np.ndenumerate)


class Iteration(NamedTuple):
    """The items are `item(k)`, for each k in `range(start, stop)`."""

    start: Number
    stop: Number
    item: Callable[[Number], Value]
    is_parallel: bool = False

    def from_zero(self) -> Iteration:
        start, stop, item, is_parallel = self
        count = indexing.count_steps(start, stop, ONE)
        return Iteration(
            ZERO,
            count,
            lambda k: item((start + k).within(high=stop.high - 1)),
            is_parallel,
        )


def _over_range(start: Number, stop: Number, step: Number) -> Iteration:
    if step.constant == 1:
        return Iteration(start, stop, lambda k: k)
    lows = [start.low] * (step.high > 0) + [stop.low + 1] * (step.low < 0)
    highs = [stop.high - 1] * (step.high > 0) + [start.high] * (step.low < 0)
    bounds = min(lows, default=0), max(highs, default=0)
    count = indexing.count_steps(start, stop, step)
    return Iteration(ZERO, count, lambda k: (start + k * step).within(*bounds))


def _over_zip(iterations: list[Iteration], is_strict: bool) -> Iteration:
    counts = [each.stop for each in iterations] or [ZERO]
    for count in counts[1:] if is_strict else ():
        check(count.eq(counts[0]), ValueError, "zip() arguments differ in length")
    return Iteration(
        ZERO,
        reduce(minimum, counts),
        lambda k: make_tuple(*(each.item(k) for each in iterations)),
        any(each.is_parallel for each in iterations),
    )


def _over_elements(array: Array) -> Iteration:
    def item(position: Number) -> Value:
        point = indexing.unravel(position, array.shape)
        return make_tuple(make_tuple(*point), memory.load(array, point))

    return Iteration(ZERO, product(array.shape), item)


def iterate(value: Value | None) -> Iteration:
    if isinstance(value, Array | Lazy) and value.ndim:
        array = as_array(value)
        return Iteration(
            ZERO,
            array.shape[0],
            lambda k: indexing.read(indexing.resolve(array, k.within(0))),
        )
    if isinstance(value, Record):
        items = value.items
        if value.is_sequence:
            return Iteration(ZERO, literal(len(items)), lambda k: _pick(items, k))
        if value.cls in (range, prange):
            return _over_range(*items)._replace(is_parallel=value.cls is prange)
        if value.cls is np.ndindex:
            return Iteration(
                ZERO, product(items), lambda k: make_tuple(*indexing.unravel(k, items))
            )
        if value.cls is np.ndenumerate:
            return _over_elements(items[0])
        if value.cls is zip:
            return _over_zip(
                [iterate(x).from_zero() for x in items[1:]], items[0].constant
            )
        if value.cls is enumerate:
            inner = iterate(items[0]).from_zero()
            return inner._replace(
                item=lambda k: make_tuple(items[1] + k, inner.item(k))
            )
        if value.cls is reversed:
            inner = iterate(items[0]).from_zero()
            return inner._replace(
                item=lambda k: inner.item((inner.stop - 1 - k).within(0))
            )
    raise mismatch(
        "something to iterate over", value, "use a range, an array or a tuple"
    )


def length(value: Value | None) -> Number:
    if isinstance(value, Lazy):
        return value.shape[0]
    if isinstance(value, Record) and value.cls in ITERATORS:
        raise mismatch("a sequence", value, "take the length of what it iterates over")
    return iterate(value).from_zero().stop


def _look_up(constants: Sequence[Number], kind: NumberKind, position: Number) -> Number:
    dtype, weak = kind.type
    items = np.array([cast(x, dtype).constant for x in constants], dtype)
    item = memory.load(memory.constant_table(items), [position])
    return item.as_weak(weak).within(*kind.bounds)


def _pick(items: Sequence[Value], position: Number) -> Value:
    """`items[position]`, for a position that is in range."""
    if not items:
        raise emit.Unreachable
    if position.constant is not None or len(items) == 1:
        return items[position.constant or 0]
    kind = reduce(join, map(generalize, items))
    require(kind, "an item of this tuple, if it is chosen at run time,")
    constants = [x for x in items if isinstance(x, Number) and x.constant is not None]
    if len(constants) == len(items):
        return _look_up(constants, kind, position)
    half = len(items) // 2
    return branch(
        position < half,
        lambda: _pick(items[:half], position),
        lambda: _pick(items[half:], position - half),
    )


def subscript(sequence: Record, index: Value) -> Value:
    """Indexes or slices a tuple, or indexes a range."""
    if isinstance(index, Record) and index.cls is slice and sequence.is_sequence:
        bounds = [as_known(each, "a tuple's slice") for each in index.items]
        if bounds[2] == 0 or not all(
            x is None or hasattr(x, "__index__") for x in bounds
        ):
            raise TypingError(
                "this slice is not valid", "use integers, and a step other than 0"
            )
        return Record(
            list if sequence.cls is list else tuple, sequence.items[slice(*bounds)]
        )
    position, size = as_index(index), length(sequence)
    is_valid = (position >= -size) & (position < size)
    if position.constant is not None and is_valid.constant is False:
        fail(IndexError, "tuple index out of range")
    check(is_valid, IndexError, "tuple index out of range")
    position = select(position < 0, position + size, position)
    return iterate(sequence).from_zero().item(position.within(0))


def unpack(value: Value | None, count: int | None = None) -> Sequence[Value]:
    """Returns the items of a sequence that has `count` of them, if that is given."""
    if isinstance(value, Record) and value.is_sequence:
        if count not in (None, len(value.items)):
            raise TypingError(
                f"cannot unpack a {describe(value)} into {count} variables",
                "give one variable for each item",
            )
        return value.items
    _, size, item, _ = iterate(value).from_zero()
    if count is None:
        count = as_known(size, "the length of this sequence")
    check(size >= count, ValueError, f"not enough values to unpack (expected {count})")
    check(size <= count, ValueError, f"too many values to unpack (expected {count})")
    return [item(literal(k)) for k in range(count)]


def _element_dtype(value: Value) -> DType:
    if isinstance(value, Record) and value.is_sequence:
        dtypes = map(_element_dtype, value.items)
        return reduce(
            np.promote_types, dtypes, BOOL if value.items else np.dtype(float)
        )
    if isinstance(value, Number | Array | Lazy):
        return value.dtype
    raise mismatch("numbers or arrays", value, "use nested lists or tuples of numbers")


def _shape_of(value: Value) -> tuple[Number, ...]:
    if not isinstance(value, Record):
        return getattr(value, "shape", ())
    shapes = list(map(_shape_of, value.items)) or [()]
    message = "setting an array element with a sequence: the shape is inhomogeneous"
    for shape in shapes[1:]:
        if len(shape) != len(shapes[0]):
            raise TypingError(message, "give all the items one shape")
        for a, b in zip(shape, shapes[0], strict=True):
            check(a.eq(b), ValueError, message)
    return literal(len(value.items)), *shapes[0]


def to_array(sequence: Record, dtype: DType | None = None) -> Array:
    """`np.array(sequence, dtype)`"""
    inferred = _element_dtype(sequence)
    result = allocate(inferred if dtype is None else dtype, _shape_of(sequence))

    def put(value: Value, indices: tuple[Number, ...]) -> None:
        if isinstance(value, Record):
            for k, item in enumerate(value.items):
                put(item, (*indices, literal(k)))
        elif isinstance(value, Number):
            memory.store(result, indices, coerce(value, result.dtype))
        else:
            assign(
                as_array(indexing.read(indexing.resolve(result, make_tuple(*indices)))),
                as_array(value),
            )

    put(sequence, ())
    return result


def as_operand(value: Value | None) -> Number | Array | Lazy:
    """Takes a list or a tuple as an array, as NumPy's functions do."""
    if isinstance(value, Record) and value.is_sequence:
        return to_array(value)
    if isinstance(value, Number | Array | Lazy):
        return value
    raise mismatch("a number or an array", value, "pass one of those")


def as_subscript(index: Value) -> Value:
    """Takes the lists in an array's subscript as index arrays."""
    if not isinstance(index, Record) or not index.is_sequence:
        return index
    if index.cls is list:
        return to_array(index)
    is_nested = [isinstance(x, Record) and x.is_sequence for x in index.items]
    pairs = zip(index.items, is_nested, strict=True)
    return make_tuple(*(to_array(x) if nested else x for x, nested in pairs))


def combine(op: ast.operator, a: Value, b: Value) -> Record:
    """Joins or repeats tuples."""
    if isinstance(op, ast.Mult) and isinstance(a, Number):
        a, b = b, a
    if isinstance(a, Record) and a.is_sequence and a.cls is not list:
        if isinstance(op, ast.Add) and isinstance(b, Record) and b.is_sequence:
            return make_tuple(*a.items, *b.items)
        if isinstance(op, ast.Mult):
            return make_tuple(*a.items * as_known(as_index(b), "a tuple's length"))
    raise TypingError(
        f"this operator is not supported for {describe(a)} and {describe(b)}",
        "use an array, from `np.array()` or `np.zeros()`",
    )
