"""What a `for` loop needs of an iterable: its positions, and the item at each."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.errors import UnsupportedError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.frontend.ir.operations import Operation, Step, Wish
from tpal.library import integers
from tpal.library.coercion import TOO_LARGE, expect_index, to_index
from tpal.library.containers import has_holes, is_list, is_table, is_view
from tpal.library.define import (
    FALSE,
    ONE,
    ZERO,
    Choice,
    get_known,
    implements,
    intrinsic,
    is_array,
    is_record,
)
from tpal.library.fancy import unravel
from tpal.library.indexing import peek
from tpal.library.machine import cast, field, make_record
from tpal.types import INT, NONE, Literal, Record, Tuple, Type

positions: Any = Operation.POSITIONS
item_at: Any = Operation.ITEM_AT
RANGES = range, *Wish
_TAKE, _SKIP, _STOP = map(int, Step)
_is_range = is_record(*RANGES)


def _plan_range(cls: object, bounds: Sequence[Type]) -> Choice:
    if not 1 <= len(bounds) <= 3:
        return None
    for bound in bounds:
        expect_index(bound)
    every = (ZERO, *bounds, ONE) if len(bounds) == 1 else (*bounds, ONE)[:3]
    types = [
        Literal(int(x.value))
        if isinstance(x, Literal) and abs(x.value) < 2**63
        else INT
        for x in every
    ]

    def emit(emitter: Emitter, *given: Value) -> list[Ssa]:
        own = [*[Value(ZERO)] * (len(bounds) == 1), *given[: len(bounds)], Value(ONE)]
        numbers = [to_index(emitter, each) for each in own[:3]]
        emitter.check(
            emitter.compare("ne", numbers[2], 0),
            ValueError,
            "range() arg 3 must not be zero",
        )
        return [
            number for number, type in zip(numbers, types, strict=True) if type == INT
        ]

    return Primitive(Record(types, cls), emit)


intrinsic(range, unions=True)(lambda site, *bounds: _plan_range(range, bounds))


@intrinsic(prange, unions=True)
def _prange(site: Site, *bounds: Type, independent: Type = FALSE) -> Choice:
    if get_known(independent, "`independent`"):
        return _plan_range(Wish.INDEPENDENT, bounds)
    if site.is_users and site.traits.parallel:
        return _plan_range(Wish.OUTERMOST, bounds)
    # Without `parallel=True`, Numba's is a range.
    is_serial = site.is_users and site.traits.is_numba
    return _plan_range(range if is_serial else Wish.PARALLEL, bounds)


@intrinsic()
def quiet_prange(site: Site, stop: Type) -> Choice:
    """It is parallel only if that changes nothing, and says nothing if not."""
    return _plan_range(Wish.QUIET, [stop])


@intrinsic(len)
def _count_range(site: Site, items: Type, /) -> Choice:
    def emit(emitter: Emitter, given: Value) -> Ssa:
        start, stop, step = (
            values.cast(emitter, each, casts.INT64) for each in given.items
        )
        is_back = emitter.compare("slt", step, 0)
        low, high = (
            emitter.select(is_back, stop, start),
            emitter.select(is_back, start, stop),
        )
        if step.constant in (1, -1) and low.constant == 0:
            return emitter.maximum(high, 0)
        count = emitter.sub(high, low)
        if step.constant not in (1, -1):
            pace = emitter.select(is_back, emitter.sub(0, step), step)
            count = emitter.add(
                integers.divide(emitter, emitter.add(count, -1), pace, is_signed=False)[
                    0
                ],
                1,
            )
        count = emitter.select(emitter.compare("slt", low, high), count, 0)
        emitter.check(emitter.compare("sge", count, 0), OverflowError, TOO_LARGE)
        return count

    return Primitive(INT, emit) if _is_range(items) else None


@intrinsic(unions=True)
def _between(site: Site, like: Record, start: Type, stop: Type) -> Choice:
    """Returns positions that are as parallel as the range `like`."""
    result = Record([start, stop, ONE], like.cls)
    return Primitive(result, lambda _, __, *bounds: values.pack(result, bounds))


def skip_first(span: Any) -> Any:
    return _between(span, span.start + 1, span.stop)


@intrinsic()
def _is_unit(site: Site, items: Record) -> Choice:
    return Literal(items.items[2] == ONE)


implements(positions, when=_is_range)(
    lambda r: r if _is_unit(r) else _between(r, 0, len(r))
)
implements(item_at, when=_is_range)(
    lambda r, k: k if _is_unit(r) else int(cast(k, "l") * r.step + r.start)
)


@implements(operator.getitem, when=_is_range)
def _index_range(r: Any, index: Any) -> Any:
    position = operator.index(index) + (len(r) if index < 0 else 0)
    if not 0 <= position < len(r):
        raise IndexError("range object index out of range")
    return r.start + position * r.step


@implements(operator.contains, when=_is_range)
def _is_in_range(r: Any, x: Any) -> Any:
    return bool(
        (r.start <= x < r.stop if r.step > 0 else r.stop < x <= r.start)
        and (x - r.start) % r.step == 0
    )


implements(positions, when=lambda x: isinstance(x, Tuple) or (is_array(x) and x.ndim))(
    lambda x: range(len(x))
)
implements(item_at, when=is_array)(lambda a, k: peek(a, k))


@intrinsic()
def has_item(site: Site, iterable: Type, k: Type) -> Choice:
    """Dicts and sets, which have positions with no item, overload this."""
    return None if has_holes(iterable) else Literal(True)


@intrinsic()
def _close_holes(site: Site, iterable: Type) -> Choice:
    """Returns a list of an iterable that has not just one item for each position."""
    try:
        site.call(item_at, iterable, INT)
    except UnsupportedError:
        return site.call(list, iterable)
    return site.call(list if has_holes(iterable) else _identity, iterable)


def _identity(x: Any) -> Any:
    return x


def _close_all(iterables: Any) -> Any:
    return (_close_holes(iterables[0]), *_close_all(iterables[1:])) if iterables else ()


def _get_table(iterable: Type) -> Type | None:
    own = (
        iterable.items[0]
        if isinstance(iterable, Record) and is_view(iterable)
        else iterable
    )
    return own if is_table(own) else None


@intrinsic(Operation.WATCH)
def _watch(site: Site, iterable: Type) -> Choice:
    return site.call(len, iterable) if _get_table(iterable) else NONE


def _probe_table(table: Any, k: Any, length: Any) -> Any:
    if len(table) != length:
        raise RuntimeError("the container changed size during iteration")
    return (
        _STOP if k >= positions(table).stop else _TAKE if has_item(table, k) else _SKIP
    )


def _may_grow(iterable: Type) -> bool:
    if is_record(enumerate, zip)(iterable):
        assert isinstance(iterable, Record)
        inner = iterable.items[0]
        return any(
            map(_may_grow, vars(inner)["items"] if iterable.cls is zip else [inner])
        )
    return is_list(iterable)


@intrinsic(Operation.PROBE)
def _probe(site: Site, iterable: Type, k: Type, watched: Type) -> Choice:
    if _get_table(iterable):
        return site.call(_probe_table, iterable, k, watched)
    if _may_grow(iterable):
        return site.call(
            lambda own, at: _TAKE if at < positions(own).stop else _STOP, iterable, k
        )
    return Literal(_TAKE)


# Iterators hold what they were made of.


@implements(enumerate)
def _enumerate(iterable: Any, start: Any = 0) -> Any:
    return make_record(enumerate, _close_holes(iterable), operator.index(start))


@implements(item_at, when=is_record(enumerate))
def _get_numbered(items: Any, k: Any) -> Any:
    inner = field(items, 0)
    return k - positions(inner).start + field(items, 1), item_at(inner, k)


implements(positions, when=is_record(enumerate))(
    lambda items: positions(field(items, 0))
)


@implements(reversed)
def _reversed(sequence: Any, /) -> Any:
    len(sequence)
    own = _close_holes(sequence)
    return make_record(reversed, own, positions(own))


implements(positions, when=is_record(reversed))(lambda items: field(items, 1))


@implements(item_at, when=is_record(reversed))
def _get_reversed(items: Any, k: Any) -> Any:
    span = field(items, 1)
    return item_at(field(items, 0), span.stop - 1 - (k - span.start))


implements(zip)(
    lambda *iterables, strict=False: make_record(zip, _close_all(iterables), strict)
)


def _count_common(iterables: Any, is_strict: Any) -> Any:
    count = len(positions(iterables[0]))
    if len(iterables) == 1:
        return count
    rest = _count_common(iterables[1:], is_strict)
    if is_strict and rest != count:
        raise ValueError("the arguments of zip() differ in length")
    return min(count, rest)


def _get_each(iterables: Any, k: Any) -> Any:
    if not iterables:
        return ()
    return (
        item_at(iterables[0], positions(iterables[0]).start + k),
        *_get_each(iterables[1:], k),
    )


@implements(positions, when=is_record(zip))
def _find_common(items: Any) -> Any:
    iterables = field(items, 0)
    return (
        _between(positions(iterables[0]), 0, _count_common(iterables, field(items, 1)))
        if iterables
        else range(0)
    )


implements(item_at, when=is_record(zip))(lambda items, k: _get_each(field(items, 0), k))


@implements(np.ndindex)
def _ndindex(*shape: Any) -> Any:
    sizes = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape
    if sizes and min(sizes) < 0:
        raise ValueError("negative dimensions are not allowed")
    return make_record(np.ndindex, sizes)


implements(positions, when=is_record(np.ndindex))(
    lambda items: range(math.prod(field(items, 0)))
)
implements(item_at, when=is_record(np.ndindex))(
    lambda items, k: unravel(k, field(items, 0))
)
implements(np.ndenumerate)(lambda arr: make_record(np.ndenumerate, np.asarray(arr)))
implements(positions, when=is_record(np.ndenumerate))(
    lambda items: range(field(items, 0).size)
)


@implements(item_at, when=is_record(np.ndenumerate))
def _get_indexed(items: Any, k: Any) -> Any:
    index = unravel(k, field(items, 0).shape)
    return index, field(items, 0)[index]
