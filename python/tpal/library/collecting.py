"""`np.array` and `np.asarray`: of arrays, numbers, tuples and comprehensions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import elementwise, memory
from tpal.library.coercion import coerce, coerce_for_store, expect_storable
from tpal.library.creation import copy_as
from tpal.library.define import (
    Choice,
    implements,
    intrinsic,
    is_buffer,
    is_number,
    mismatch,
)
from tpal.library.generators import (
    SKIP,
    Comprehension,
    accumulate,
    attempt,
    is_nested,
    is_plain,
    list_elements,
)
from tpal.library.iteration import item_at, positions, skip_first
from tpal.library.machine import field, get_dtype, without
from tpal.types import (
    Array,
    Constant,
    Container,
    DType,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    members,
)


def _describe(site: Site, type: Type) -> tuple[set[DType], int]:
    """Returns the dtypes and the rank that `np.array` finds."""
    if isinstance(type, Scalar | Array):
        is_huge = isinstance(type, Literal) and type.is_integer and type.value >= 2**63
        return {np.dtype("u8") if is_huge else type.dtype}, type.ndim
    if (
        isinstance(type, Record | Container)
        and type.cls in (Comprehension, range, list)
        and not isinstance(type, Tuple)
    ):
        items, added = list_elements(site, type), 1
    elif isinstance(type, Tuple):
        items, added = [*dict.fromkeys(type.items)], 1
    elif len(members(type)) > 1:
        items, added = [*members(type)], 0
    else:
        raise mismatch(
            "numbers, arrays, or tuples or lists of them",
            type,
            "use a list comprehension",
        )
    found = [_describe(site, item) for item in items]
    if len({rank for _, rank in found}) > 1:
        raise TypingError(
            "the items differ in their dimensions", "give them all one shape"
        )
    return set[DType]().union(*(dtypes for dtypes, _ in found)), added + (
        found[0][1] if found else 0
    )


@intrinsic(unions=True)
def _find_type(site: Site, items: Type) -> Choice:
    dtypes, ndim = _describe(site, items)
    return Tuple([Constant(np.result_type(*dtypes or [float])), Literal(ndim)])


def _find_shape(type: Type) -> tuple[int, ...] | None:
    """Returns None unless `type` is of a number, or of nested tuples of them."""
    if not isinstance(type, Tuple):
        return () if is_number(type) else None
    shapes = {_find_shape(item) for item in type.items} or {()}
    if len(shapes) > 1 and None not in shapes:
        raise TypingError(
            "the items differ in their lengths", "give them all one shape"
        )
    inner = shapes.pop()
    return None if shapes or inner is None else (len(type), *inner)


def _list_numbers(value: Value) -> Iterator[Value]:
    if not isinstance(value.type, Tuple):
        yield value
    for item in value.items if isinstance(value.type, Tuple) else ():
        yield from _list_numbers(item)


def _make_table(numbers: list[Type], dtype: DType) -> np.ndarray[Any, Any] | None:
    known = [each.value for each in numbers if isinstance(each, Literal)]
    try:
        with np.errstate(all="raise"):
            return (
                np.array(known, dtype) if known and len(known) == len(numbers) else None
            )
    except (ArithmeticError, ValueError):
        return None


@intrinsic(unions=True)
def _from_numbers(site: Site, items: Type, dtype: Type) -> Choice:
    shape, own = _find_shape(items), get_dtype(dtype)
    if shape is None:
        return site.call(_from_rows, items, dtype)
    type, numbers = (
        Array(own, len(shape)),
        [x.type for x in _list_numbers(Value(items))],
    )
    for number in set(numbers):
        expect_storable(number, own)
    table = _make_table(numbers, own) if shape else None

    def emit(emitter: Emitter, given: Value, _: Value) -> Value:
        if table is not None:
            return elementwise.map_elements(
                emitter,
                type,
                [memory.make_table(emitter, table.reshape(shape))],
                lambda x: x.ssa,
            )
        array = memory.allocate(emitter, type, [*map(emitter.integer, shape)])
        for position, number in zip(
            np.ndindex(shape), _list_numbers(given), strict=True
        ):
            memory.store(
                emitter,
                array,
                position,
                (coerce_for_store if shape else coerce)(emitter, number, own),
            )
        return array

    return Primitive(type, emit)


def _put_row(result: Any, at: Any, item: Any) -> None:
    if result.ndim == 1:
        result[at] = item
        return
    row = np.asarray(item, result.dtype)
    if row.shape != result.shape[1:]:
        raise ValueError("the items of an array must all have one shape")
    result[at] = row


def _from_rows(items: Any, dtype: Any) -> Any:
    ndim, span = _find_type(items)[1], positions(items)
    if ndim == 1:
        result = np.empty(len(span), dtype)
        for k in span:
            result[k - span.start] = item_at(items, k)
        return result
    if len(span) == 0:
        return np.empty((0,) * ndim, dtype)
    first = np.asarray(item_at(items, span.start), dtype)
    result = np.empty((len(span), *first.shape), dtype)
    result[0] = first
    for k in skip_first(span):
        _put_row(result, k - span.start, item_at(items, k))
    return result


def _from_filter(items: Any, dtype: Any) -> Any:
    span = positions(items)
    result, count = np.empty(len(span), dtype), 0
    for k in span:
        item = attempt(items, k)
        if item is not SKIP:
            result[count] = without(item, SKIP)
            count += 1
    return result[:count]


def _from_unknown_count(items: Any, dtype: Any) -> Any:
    def append(state: Any, item: Any) -> Any:
        rows, count = state
        row = item if rows.ndim == 1 else np.asarray(item, dtype)
        if count == len(rows):
            grown = np.empty(
                (2 * count + 8, *(rows.shape[1:] if count else np.shape(row))), dtype
            )
            if count:
                grown[:count] = rows
            rows = grown
        _put_row(rows, count, row)
        return rows, count + 1

    rows, count = accumulate(
        append, (np.empty((0,) * _find_type(items)[1], dtype), 0), items
    )
    return rows[:count]


def _collect(items: Any, dtype: Any) -> Any:
    found, ndim = _find_type(items)
    own = found if dtype is None else dtype
    if np.isscalar(items) or _is_display(items):
        return _from_numbers(items, own)
    if is_plain(items):
        return _from_rows(items, own)
    return (
        _from_unknown_count(items, own)
        if ndim > 1 or is_nested(items)
        else _from_filter(items, own)
    )


@intrinsic(unions=True)
def _is_display(site: Site, items: Type) -> Choice:
    return Literal(isinstance(items, Tuple))


@intrinsic(unions=True)
def _get_memory(site: Site, items: Type) -> Choice:
    """Returns the array of a buffer, and anything else as it is."""
    return (
        site.call(lambda own: field(own, 0), items)
        if is_buffer(items)
        else Primitive(items, lambda _, given: given)
    )


@implements(np.array)
def _array(
    object: Any, dtype: Any = None, *, order: Any = "K", copy: Any = True
) -> Any:
    object = _get_memory(object)
    if isinstance(object, np.ndarray):
        return copy_as(object, dtype, order) if copy else np.asarray(object, dtype)
    result = _collect(object, dtype)
    return copy_as(result, None, "F") if order == "F" else result


@implements(np.asarray, np.asanyarray)
def _asarray(a: Any, dtype: Any = None) -> Any:
    a = _get_memory(a)
    if isinstance(a, np.ndarray) and (dtype is None or a.dtype == np.dtype(dtype)):
        return a
    return np.array(a, dtype)
