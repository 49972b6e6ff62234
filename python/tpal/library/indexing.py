"""Indexing an array with integers, slices, `None` and `...`."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from tpal._lowered import Formatted, Late
from tpal.errors import TypingError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import elementwise, integers, memory
from tpal.library.coercion import (
    WORD,
    coerce_for_store,
    expect_index,
    expect_storable,
    refuse_snapshot,
    to_index,
)
from tpal.library.define import (
    ONE,
    Choice,
    intrinsic,
    is_array,
    is_number,
    list_numbers,
    mismatch,
)
from tpal.library.memory import Part
from tpal.types import (
    INT,
    NONE,
    Array,
    Constant,
    Container,
    Layout,
    Record,
    Scalar,
    Tuple,
    Type,
    Union,
    members,
)
from tpal.types.unions import subtract

ELLIPSIS = Constant(...)
WHOLE = Record([NONE] * 3, slice)


def is_slice(type: Type) -> bool:
    return isinstance(type, Record) and type.cls is slice


def list_items(index: Value) -> list[Value]:
    return (
        index.items
        if isinstance(index.type, Tuple) and index.type.cls is not list
        else [index]
    )


def is_fancy(item: Type) -> bool:
    return isinstance(item, Tuple | Container) or (
        is_array(item) and (item.ndim > 0 or item.dtype.kind == "b")
    )


def spread(array: Array, index: Value) -> list[Value]:
    """Returns an item for each axis, and those that are None."""
    items = list_items(index)
    types = [item.type for item in items]
    missing = array.ndim - sum(each not in (NONE, ELLIPSIS) for each in types)
    if missing < 0:
        raise TypingError(
            f"too many indices for a {array}", "check the ranks of the arguments"
        )
    at = types.index(ELLIPSIS) if ELLIPSIS in types else len(items)
    return [*items[:at], *[Value(WHOLE)] * missing, *items[at + 1 :]]


def check_item(item: Type) -> None:
    if isinstance(item, Record) and is_slice(item):
        for bound in item.items:
            if bound != NONE:
                expect_index(bound)
    elif item != NONE:
        if all(
            isinstance(each, Scalar) and each.dtype.kind == "b"
            for each in members(item)
        ):
            raise mismatch(
                "an integer",
                item,
                "NumPy takes a bool for a mask; convert it with `int()`",
            )
        expect_index(item)


def find_position(
    emitter: Emitter, index: Value, size: Ssa, axis: int | str, is_checked: bool
) -> Ssa:
    """`axis` is a number, or the whole message."""
    type = index.type
    is_unsigned = isinstance(type, Scalar) and type.dtype.kind == "u"
    bools = [
        each
        for each in list_numbers(type)
        if each.cls is bool and isinstance(axis, int)
    ]
    emitter.check(
        emitter.negate(values.is_one_of(emitter, index, bools)),
        TypeError,
        "a bool cannot index an array",
    )
    given = (
        values.cast(emitter, index, casts.INT64)
        if is_unsigned
        else to_index(emitter, index)
    )
    is_negative = (
        emitter.boolean(False) if is_unsigned else emitter.compare("slt", given, 0)
    )
    position = (
        given
        if is_negative.constant == 0
        else emitter.select(is_negative, emitter.add(given, size), given)
    )
    if not is_checked:
        return position
    holds = emitter.compare("ult", position, size)
    if isinstance(axis, str):
        emitter.check(holds, IndexError, axis)
    else:
        shown = Late(int, "u8") if is_unsigned else WORD
        message = Formatted(
            f"index {{}} is out of bounds for axis {axis} with size {{}}", (shown, WORD)
        )
        emitter.check(holds, IndexError, message, words=[given, size])
    return position


def _get_bound(emitter: Emitter, bound: Value, default: Ssa, clamp: Any) -> Ssa:
    if bound.type == NONE:
        return default
    given = values.convert(emitter, bound, subtract(bound.type, NONE))
    is_absent = values.is_one_of(emitter, bound, [NONE])
    return emitter.branch(
        is_absent, lambda: default, lambda: clamp(to_index(emitter, given))
    )


def find_part(emitter: Emitter, bounds: Value, size: Ssa) -> Part:
    """As `slice.indices`."""
    start, stop, stride = bounds.items
    step = _get_bound(emitter, stride, emitter.integer(1), lambda x: x)
    emitter.check(
        emitter.compare("ne", step, 0), ValueError, "slice step cannot be zero"
    )
    is_back = emitter.compare("slt", step, 0)
    low, high = (
        emitter.select(is_back, -1, 0),
        emitter.select(is_back, emitter.add(size, -1), size),
    )

    def clamp(bound: Ssa, is_limited: bool) -> Ssa:
        is_negative = emitter.compare("slt", bound, 0)
        if is_negative.constant == 1:
            return emitter.maximum(emitter.add(bound, size), low)
        wrapped = emitter.select(
            is_negative, emitter.maximum(emitter.add(bound, size), low), bound
        )
        return emitter.minimum(wrapped, high) if is_limited else wrapped

    # A start past the end takes nothing, so it may stay as it is for the proofs.
    first = _get_bound(
        emitter,
        start,
        emitter.select(is_back, high, low),
        lambda x: clamp(x, is_back.constant != 0),
    )
    end = _get_bound(
        emitter, stop, emitter.select(is_back, low, high), lambda x: clamp(x, True)
    )
    is_unit = stride.type in (NONE, ONE)
    if is_unit and first.constant == 0 and end is size:
        return Part(first, size)
    distance = emitter.maximum(
        emitter.select(is_back, emitter.sub(first, end), emitter.sub(end, first)), 0
    )
    if is_unit:
        return Part(first, distance)
    pace = emitter.select(is_back, emitter.sub(0, step), step)
    count, _ = integers.divide(
        emitter, emitter.add(distance, emitter.add(pace, -1)), pace, is_signed=False
    )
    return Part(first, count, step)


def type_of_view(array: Array, items: Sequence[Type]) -> Array:
    """`items` are those of `spread`."""
    own = [each for each in items if each != NONE]
    ordered = own[::-1] if array.is_column_major else own
    slices = [each for each in ordered if isinstance(each, Record)]
    is_unit = [isinstance(x, Record) and x.items[2] in (NONE, ONE) for x in ordered]
    layout: Layout = "A"
    if array.layout != "A" and slices and is_unit[-1]:
        rest = ordered[len(ordered) - len(slices) :]
        is_dense = is_unit[-len(slices)] and all(each == WHOLE for each in rest[1:])
        layout = array.layout if is_dense else "f" if array.is_column_major else "c"
    kept = Array(array.dtype, len(slices), layout)
    return array.view(len(slices) + len(items) - len(own), kept.layout)


def find_parts(
    emitter: Emitter, array: Value, items: Sequence[Value], is_checked: bool
) -> list[Part]:
    own = (each for each in items if each.type != NONE)
    return [
        find_part(emitter, item, size)
        if is_slice(item.type)
        else Part(find_position(emitter, item, size, axis, is_checked))
        for axis, (item, size) in enumerate(
            zip(own, memory.get_shape(emitter, array), strict=True)
        )
    ]


def make_view(
    emitter: Emitter, array: Value, items: Sequence[Value], is_checked: bool
) -> Value:
    own = [each.type for each in items if each.type != NONE]
    if any(each != WHOLE for each in own):
        parts = find_parts(emitter, array, items, is_checked)
        array = memory.take(
            emitter, array, parts, type_of_view(memory.get_type(array), own)
        )
    axes = [each.type for each in items if each.type == NONE or is_slice(each.type)]
    return memory.add_axes(
        emitter, array, [at for at, each in enumerate(axes) if each == NONE]
    )


def type_of_subscript(array: Type, index: Type) -> Array | Scalar | None:
    """Returns None for what other overloads are left to take."""
    is_mixed = isinstance(index, Union) and not is_number(index)
    given = [each.type for each in list_items(Value(index))]
    if not isinstance(array, Array) or is_mixed or any(map(is_fancy, given)):
        return None
    items = [each.type for each in spread(array, Value(index))]
    for item in items:
        check_item(item)
    view = type_of_view(array, items)
    return view if view.ndim or ELLIPSIS in given else array.element


def find_element(
    emitter: Emitter, array: Value, index: Value, is_checked: bool
) -> list[Any]:
    return [
        part.first for part in find_parts(emitter, array, list_items(index), is_checked)
    ]


def _plan_get(array: Type, index: Type, is_checked: bool) -> Choice:
    result = type_of_subscript(array, index)

    def emit(emitter: Emitter, owner: Value, given: Value) -> Value:
        if isinstance(result, Scalar):
            return memory.load(
                emitter, owner, find_element(emitter, owner, given, is_checked)
            )
        return make_view(
            emitter, owner, spread(memory.get_type(owner), given), is_checked
        )

    return result and Primitive(result, emit)


def _set_from_sequence(array: Any, index: Any, items: Any) -> None:
    array[index] = np.array(items, array.dtype)


def _plan_set(
    site: Site, array: Type, index: Type, value: Type, is_checked: bool
) -> Choice:
    part = type_of_subscript(array, index)
    if not part or (isinstance(value, Union) and not is_number(value)):
        return None
    refuse_snapshot(array)
    if isinstance(value, Record | Container):
        return site.call(_set_from_sequence, array, index, value)
    if not is_number(value) and (
        not is_array(value) or (value.ndim and isinstance(part, Scalar))
    ):
        raise mismatch("a number", value, "check the ranks of the arguments")
    expect_storable(value, part.dtype)

    def emit(emitter: Emitter, owner: Value, given: Value, source: Value) -> None:
        if isinstance(part, Scalar):
            indices = find_element(emitter, owner, given, is_checked)
            element = coerce_for_store(
                emitter, elementwise.unwrap(emitter, source), part.dtype
            )
            return memory.store(emitter, owner, indices, element)
        view = make_view(
            emitter, owner, spread(memory.get_type(owner), given), is_checked
        )
        if is_array(value):
            return elementwise.assign(emitter, view, source)
        return elementwise.fill(
            emitter, view, coerce_for_store(emitter, source, part.dtype)
        )

    return Primitive(NONE, emit)


@intrinsic(operator.getitem, unions=True)
def _get_item(site: Site, array: Type, index: Type) -> Choice:
    if isinstance(array, Scalar):
        raise TypingError(
            f"{array} cannot be indexed",
            "only arrays and tuples can; check the ranks of the arguments",
        )
    return _plan_get(array, index, site.checks_bounds)


@intrinsic(operator.setitem, unions=True)
def _set_item(site: Site, array: Type, index: Type, value: Type) -> Choice:
    return _plan_set(site, array, index, value, site.checks_bounds)


@intrinsic(unions=True)
def peek(site: Site, array: Array, index: Type) -> Choice:
    """`array[index]`, for an index that is known to be in range and not negative."""
    result = type_of_subscript(array, index)
    assert result

    def emit(emitter: Emitter, owner: Value, given: Value) -> Value:
        position = values.cast(emitter, given, casts.INT64)
        if isinstance(result, Scalar):
            return memory.load(emitter, owner, [position])
        rest = (Part(0, size) for size in memory.get_shape(emitter, owner)[1:])
        return memory.take(emitter, owner, [Part(position), *rest], result)

    return Primitive(result, emit)


@intrinsic(unions=True)
def poke(site: Site, vector: Array, index: Type, value: Type) -> Choice:
    """As `peek`, for storing a number, which is converted as by `astype`."""
    refuse_snapshot(vector)

    def emit(emitter: Emitter, owner: Value, given: Value, number: Value) -> None:
        position = values.cast(emitter, given, casts.INT64)
        memory.store(
            emitter, owner, [position], values.cast(emitter, number, vector.dtype)
        )

    return Primitive(NONE, emit)


@intrinsic(unions=True)
def slice_range(site: Site, bounds: Record, length: Type) -> Choice:
    """Returns the range of the positions that a slice takes."""
    check_item(bounds)
    result = Record([INT, INT, ONE if bounds.items[2] in (NONE, ONE) else INT], range)

    def emit(emitter: Emitter, given: Value, size: Value) -> list[Ssa]:
        first, count, step = find_part(emitter, given, to_index(emitter, size))
        assert count
        stop = emitter.add(first, emitter.mul(count, step or 1))
        return [emitter.integer(first), stop, *filter(None, [step])]

    return Primitive(result, emit)


@intrinsic(slice, unions=True)
def _slice(site: Site, first: Type, /, *others: Type) -> Choice:
    bounds = (first, *others, NONE)[:3] if others else (NONE, first, NONE)
    result = Record(bounds, slice)
    return (
        Primitive(result, lambda _, *given: values.pack(result, given))
        if len(others) < 3
        else None
    )
