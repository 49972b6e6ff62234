"""Comprehensions and generators, which go straight into what takes their items."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from tpal.errors import UnsupportedError
from tpal.frontend.infer.calls import Site
from tpal.frontend.ir.operations import Operation
from tpal.library.containers import has_holes
from tpal.library.define import Choice, implements, intrinsic, is_record
from tpal.library.iteration import has_item, item_at, positions
from tpal.library.machine import field, make_record, without
from tpal.types import INT, Constant, Literal, Record, Type, members

SKIP = Operation.SKIP


class Comprehension(list[Any]):
    """Its record holds an iterable, and what makes an element of each item."""


class Generator:
    """As `Comprehension`, but Python would only make the elements that are needed."""


is_comprehension = is_record(Comprehension)
is_generated = is_record(Comprehension, Generator)


@implements(Operation.GENERATOR)
def _make_generator(items: Any, make: Any, is_lazy: Any) -> Any:
    cls = Generator if is_lazy else Comprehension
    return make_record(cls, list(items) if is_nested(items) else items, make)


implements(Operation.FLATTEN)(lambda inner: make_record(Operation.FLATTEN, inner))
implements(positions, when=is_generated)(lambda items: positions(field(items, 0)))


@intrinsic()
def attempt(site: Site, items: Type, k: Type) -> Choice:
    """As `item_at`, but it may give `SKIP`, or several items as one."""
    if is_generated(items):
        return site.call(_make_element, items, k)
    if has_holes(items):
        return site.call(
            lambda own, at: item_at(own, at) if has_item(own, at) else SKIP, items, k
        )
    return site.call(item_at, items, k)


def _make_element(items: Any, k: Any) -> Any:
    source, make = field(items, 0), field(items, 1)
    item = attempt(source, k)
    return SKIP if item is SKIP else make(without(item, SKIP))


def list_consumers() -> list[object]:
    """Returns the functions that take a comprehension without a list being made."""
    return [np.array, np.asarray, sum, min, max, any, all, math.prod, list, set, sorted]


def _list_attempts(site: Site, items: Type) -> tuple[Type, ...]:
    return members(site.call(attempt, items, INT).result)


def list_elements(site: Site, items: Type) -> list[Type]:
    found: list[Type] = []
    for each in _list_attempts(site, items):
        if isinstance(each, Record) and each.cls is Operation.FLATTEN:
            found += list_elements(site, each.items[0])
        elif each != Constant(SKIP):
            found.append(each)
    return found


@intrinsic()
def is_nested(site: Site, items: Type) -> Choice:
    return Literal(any(map(is_record(Operation.FLATTEN), _list_attempts(site, items))))


@intrinsic()
def is_plain(site: Site, items: Type) -> Choice:
    """Whether there is one element for each position."""
    found = _list_attempts(site, items)
    return Literal(
        Constant(SKIP) not in found
        and not any(map(is_record(Operation.FLATTEN), found))
    )


@intrinsic(item_at)
def _get_element(site: Site, items: Type, k: Type) -> Choice:
    if is_generated(items) and site.call(is_plain, items).result == Literal(False):
        raise UnsupportedError(
            "a generator with an `if` or several `for` cannot be iterated here",
            "make it a list comprehension",
        )
    return site.call(attempt, items, k) if is_generated(items) else None


implements(map)(
    lambda function, /, *iterables: (
        function(*each) for each in zip(*iterables, strict=False)
    )
)
implements(filter)(
    lambda test, iterable, /: (x for x in iterable if (x if test is None else test(x)))
)


def accumulate(step: Any, state: Any, items: Any) -> Any:
    for k in positions(items):
        item = attempt(items, k)
        if item is not SKIP:
            element = without(item, SKIP)
            state = (
                accumulate(step, state, field(element, 0))
                if is_nested(items)
                else step(state, element)
            )
    return state


implements(sum)(lambda iterable, /, start=0: accumulate(operator.add, start, iterable))
implements(math.prod)(
    lambda iterable, /, *, start=1: accumulate(operator.mul, start, iterable)
)


def _has(wanted: Any, items: Any) -> Any:
    """Returns whether the truth of some item is `wanted`."""
    if type(items) is list:
        return accumulate(
            lambda found, item: found | (bool(item) == wanted), False, items
        )
    for k in positions(items):
        item = attempt(items, k)
        if item is not SKIP:
            element = without(item, SKIP)
            if (
                _has(wanted, field(element, 0))
                if is_nested(items)
                else bool(element) == wanted
            ):
                return True
    return False


implements(any)(lambda iterable, /: _has(True, iterable))
implements(all)(lambda iterable, /: not _has(False, iterable))
