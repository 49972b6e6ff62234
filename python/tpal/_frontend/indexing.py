"""Subscripts of arrays: elements, views, and arrays as indices."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from tpal._frontend import elementwise, emit, integers, memory
from tpal._frontend.buffers import allocate
from tpal._frontend.casts import cast, coerce
from tpal._frontend.elementwise import Point, as_array, as_lazy, map_elements
from tpal._frontend.machine import (
    BOOL,
    INT64,
    ONE,
    ZERO,
    Number,
    check,
    every,
    maximum,
    minimum,
    select,
)
from tpal._frontend.parallel import SUM, Reducer
from tpal._frontend.regions import when
from tpal._frontend.values import (
    Array,
    ArrayLike,
    Layout,
    Lazy,
    Record,
    Value,
    as_index,
    describe,
)
from tpal._types import NONE, Constant
from tpal.errors import TypingError, UnsupportedError

WHOLE = Record(slice, (NONE, NONE, NONE))
_ELLIPSIS = Constant(Ellipsis)


def count_steps(start: Number, stop: Number, step: Number) -> Number:
    """`len(range(start, stop, step))`, for a step that is not 0."""
    ascends = step > 0
    low, high = select(ascends, start, stop), select(ascends, stop, start)
    if step.constant in (1, -1):
        return (maximum(high, low) - low).within(0)
    # As an unsigned number, the distance cannot overflow.
    gaps = (high - low - 1).apply("arith.divui", integers.absolute(step))
    return select(low < high, gaps + 1, 0).within(0)


def wrap_index(index: Value, size: Number, axis: int) -> Number:
    """Counts a negative index from the end."""
    if isinstance(index, Number) and index.dtype == BOOL:
        raise TypingError("a bool cannot index an array", "convert it with `int()`")
    position = as_index(index)
    is_unsigned = isinstance(index, Number) and index.low >= 0
    if emit.current().body.boundscheck:
        # Asked of a new number, since an int that has wrapped defies its bounds.
        actual = Number(position.ssa, INT64, True)
        least = ZERO if is_unsigned else -size
        message = f"index is out of bounds for axis {axis}"
        check((actual >= least) & (actual < size), IndexError, message)
    if is_unsigned:
        return position.within(0)
    return select(position < 0, position + size, position).within(0)


class _Axis(NamedTuple):
    start: Number
    size: Number
    step: Number


def resolve_slice(bounds: Record, size: Number) -> _Axis:
    """Clamps a slice to a sequence of `size` items."""
    start, stop, step = (None if x == NONE else as_index(x) for x in bounds.items)
    step = step or ONE
    check(step.ne(0), ValueError, "slice step cannot be zero")
    ascends = step > 0
    least, most = select(ascends, ZERO, -1), select(ascends, size, size - 1)

    def clamp(bound: Number | None, default: Number) -> Number:
        if bound is None:
            return default
        return select(bound < 0, maximum(bound + size, least), minimum(bound, most))

    first = clamp(start, select(ascends, least, most)).within(least.low)
    end = clamp(stop, select(ascends, most, least))
    if start is None and stop is None and step.constant in (1, -1):
        return _Axis(maximum(first, 0), size, step)
    return _Axis(maximum(first, 0), count_steps(first, end, step), step)


def _is_slice(item: Value) -> bool:
    return isinstance(item, Record) and item.cls is slice


def _expand(array: Array, index: Value) -> list[Value]:
    """Returns an item for each axis, and None for each new one."""
    items: list[Value] = [index]
    if isinstance(index, Record) and index.is_sequence:
        items = list(index.items)
    used = sum(item not in (NONE, _ELLIPSIS) for item in items)
    if used > array.ndim or items.count(_ELLIPSIS) > 1:
        raise TypingError(
            f"too many indices: {used} for a {describe(array)}",
            "pass an array of the rank that the kernel expects",
        )
    at = items.index(_ELLIPSIS) if _ELLIPSIS in items else len(items)
    return [*items[:at], *[WHOLE] * (array.ndim - used), *items[at + 1 :]]


def _view_layout(layout: Layout, items: list[Value]) -> Layout:
    if layout in "Ff":
        mirrored = _view_layout("C" if layout == "F" else "c", items[::-1])
        return "A" if mirrored == "A" else "F" if mirrored == "C" else "f"
    items = [item for item in items if item != NONE]
    steps = [
        ONE if item.items[2] == NONE else item.items[2]
        for item in items
        if isinstance(item, Record)
    ]
    if layout == "A" or not steps or not _is_slice(items[-1]):
        return "A"
    if steps[-1].constant != 1 or any(step.low < 0 for step in steps):
        return "A"
    is_block = all(item == WHOLE for item in items[len(items) - len(steps) + 1 :])
    return "C" if layout == "C" and is_block and steps[0].constant == 1 else "c"


def _view(array: Array, items: list[Value]) -> Array:
    if all(item == WHOLE for item in items):
        return array
    base, offset, old_strides = memory.locate(array)
    axes = enumerate(zip(array.shape, old_strides, strict=True))
    shape, strides = [], []
    for item in items:
        if item == NONE:
            shape.append(ONE)
            strides.append(ONE)
            continue
        axis, (size, stride) = next(axes)
        if isinstance(item, Record) and _is_slice(item):
            start, count, step = resolve_slice(item, size)
            shape.append(count)
            strides.append(stride * step)
        else:
            start = wrap_index(item, size, axis)
        offset += start * stride
    place = memory.Strided(base, offset, tuple(strides))
    layout = _view_layout(array.layout, items)
    return memory.make_view(place, array.dtype, shape, layout, array.roots)


class Element(NamedTuple):
    array: Array
    indices: Sequence[Number]


class Selection(NamedTuple):
    """The elements, or the rows, that an array of integers or bools picks."""

    array: Array
    picks: ArrayLike
    #: The axis that integers pick from.
    axis: int


Part: TypeAlias = Element | Array | Selection


def _pick_points(array: Array, items: list[Value]) -> Selection:
    """`array[rows, columns]` picks from a vector of all the memory that it spans."""
    base, offset, strides = memory.locate(array)
    reaches = [
        (size - 1) * stride for size, stride in zip(array.shape, strides, strict=True)
    ]
    lowest = sum((minimum(each, 0) for each in reaches), ZERO)
    length = sum(map(integers.absolute, reaches), ONE)

    def position(*indices: Number) -> Number:
        point = map(wrap_index, indices, array.shape, range(array.ndim))
        return sum(map(operator.mul, point, strides), -lowest)

    place = memory.Strided(base, offset + lowest, (ONE,))
    span = memory.make_view(place, array.dtype, [length], "A", array.roots)
    return Selection(span, as_lazy(map_elements(position, *items)), 0)


def resolve(array: Array, index: Value) -> Part:
    """Returns the part of `array` that `index` names."""
    items = _expand(array, index)
    fancy = [at for at, item in enumerate(items) if isinstance(item, Array | Lazy)]
    if not fancy:
        has_ellipsis = _ELLIPSIS in (index, *getattr(index, "items", ()))
        if has_ellipsis or any(item == NONE or _is_slice(item) for item in items):
            return _view(array, items)
        return Element(
            array, list(map(wrap_index, items, array.shape, range(array.ndim)))
        )
    if len(fancy) > 1 and all(getattr(x, "dtype", BOOL).kind in "iu" for x in items):
        return _pick_points(array, items)
    at = fancy[0]
    picks = items[at]
    assert isinstance(picks, Array | Lazy)
    scalars = [number for number, item in enumerate(items) if isinstance(item, Number)]
    group = sorted([at, *scalars])
    if len(fancy) > 1 or group[-1] - group[0] != len(scalars) or NONE in items:
        raise UnsupportedError(
            "this combination of an index array with other indices is not supported",
            "index in two steps, or write a loop",
        )
    if picks.dtype.kind not in "biu":
        raise TypingError(
            f"a {describe(picks)} cannot be an index", "convert it with `astype(int)`"
        )
    items[at] = WHOLE
    return Selection(_view(array, items), picks, at - group.index(at))


def _check_mask(array: Array, mask: ArrayLike, axis: int) -> None:
    sizes = array.shape[axis : axis + mask.ndim]
    if len(sizes) < mask.ndim:
        raise TypingError(
            f"a {mask.ndim}-d mask cannot index a {describe(array)}",
            "give the mask the shape of the array",
        )
    matches = every([a.eq(b) for a, b in zip(sizes, mask.shape, strict=True)])
    check(matches, IndexError, "boolean index did not match indexed array")


def flat_nonzero(mask: ArrayLike) -> Array:
    """`np.flatnonzero(mask)`"""
    lazy = as_lazy(mask)
    count = elementwise.traverse(
        lazy.shape, lazy, lambda _, x: cast(cast(x, BOOL), INT64, True), SUM, ZERO
    )
    result = allocate(INT64, [count.within(0)])
    strides = memory.contiguous_strides(lazy.shape, "C")

    def append(length: Number, found: tuple[Point, Number]) -> Number:
        point, is_set = found
        position = sum((a * b for a, b in zip(point, strides, strict=True)), ZERO)
        when(is_set, lambda: memory.store(result, [length], position))
        return length + cast(is_set, INT64, True)

    elementwise.traverse(
        lazy.shape,
        lazy,
        lambda point, x: (point, cast(x, BOOL)),
        Reducer(lambda _: ZERO, append),
        ZERO,
        serial=True,
    )
    return result


def unravel(position: Number, shape: Sequence[Number]) -> list[Number]:
    """The indices of the element that is at `position` in row-major order."""
    point: list[Number] = []
    for size in shape[:0:-1]:
        position, index = integers.divide(position.within(0), size)
        point.insert(0, index)
    return [position, *point][: len(shape)]


class _Picked:
    """A selection's shape, and where each of its elements is in the array."""

    def __init__(self, selection: Selection) -> None:
        self.array, picks, self.axis = selection
        self.axes = 1
        if picks.dtype == BOOL:
            _check_mask(*selection)
            self.axes, picks = picks.ndim, flat_nonzero(picks)
        self.picks = as_array(picks)
        whole = self.array.shape
        self.shape = (
            *whole[: self.axis],
            *picks.shape,
            *whole[self.axis + self.axes :],
        )

    def locate(self, point: Point) -> list[Number]:
        first, end = self.axis, self.axis + self.picks.ndim
        pick = memory.load(self.picks, point[first:end])
        sizes = self.array.shape[first : first + self.axes]
        if self.axes == 1:
            middle = [wrap_index(pick, sizes[0], first)]
        else:
            middle = unravel(as_index(pick), sizes)
        return [*point[:first], *middle, *point[end:]]


def gather(selection: Selection) -> Value:
    array, picks, _ = selection
    if array.ndim == 1 and picks.dtype != BOOL:
        result = map_elements(
            lambda pick: memory.load(array, [wrap_index(pick, array.shape[0], 0)]),
            picks,
        )
        if isinstance(result, Lazy):
            return replace(result, tables=(*result.tables, array))
        return result
    picked = _Picked(selection)
    return elementwise.tabulate(
        picked.shape,
        array.dtype,
        lambda point: memory.load(array, picked.locate(point)),
    )


def scatter(selection: Selection, value: ArrayLike | Number) -> None:
    array, picks, _ = selection
    if picks.dtype == BOOL and picks.ndim == array.ndim and isinstance(value, Number):
        _check_mask(*selection)
        mask, fill = as_array(picks), coerce(value, array.dtype)

        def put(point: Point, is_set: Number) -> None:
            when(is_set, lambda: memory.store(array, point, fill))

        elementwise.traverse(mask.shape, as_lazy(mask), put)
        return
    if isinstance(picks, Array) and picks.roots & array.roots:
        selection = selection._replace(picks=elementwise.compute(picks))
    picked = _Picked(selection)
    staged = allocate(array.dtype, picked.shape)
    elementwise.assign(staged, value)
    # Serial, since the last of several values for one element wins.
    elementwise.traverse(
        picked.shape,
        as_lazy(staged),
        lambda point, element: memory.store(array, picked.locate(point), element),
        serial=True,
    )


def read(part: Part) -> Value:
    if isinstance(part, Element):
        return memory.load(*part)
    return gather(part) if isinstance(part, Selection) else part
