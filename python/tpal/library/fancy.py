"""Indexing an array with arrays of integers, and with masks."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import elementwise, indexing, memory
from tpal.library.coercion import coerce, expect_storable, refuse_snapshot
from tpal.library.define import (
    Choice,
    implements,
    intrinsic,
    is_array,
    method,
    mismatch,
)
from tpal.library.indexing import (
    ELLIPSIS,
    WHOLE,
    is_fancy,
    is_slice,
    list_items,
    peek,
    poke,
)
from tpal.library.machine import is_known, require
from tpal.types import NONE, Array, Tuple, Type

#: The items of a mask that are counted, and then copied, together.
_BLOCK = 2048


def _is_pick(item: Type) -> bool:
    return item not in (NONE, ELLIPSIS) and not is_slice(item)


class _Selection:
    """An index of which the items that *pick* are integers and arrays of them.

    Their broadcast takes their place in the result if they stand together, and
    otherwise comes first.
    """

    def __init__(self, array: Array, index: Tuple) -> None:
        self._array = array
        items = [each.type for each in indexing.spread(array, Value(index))]
        for item in items:
            if not is_array(item):
                indexing.check_item(item)
            elif item.dtype.kind not in "iu":
                raise mismatch(
                    "integers or a mask", item, "convert it with `.astype(int)`"
                )
        self._picked = [at for at, item in enumerate(items) if _is_pick(item)]
        written = [at for at, item in enumerate(index.items) if _is_pick(item)]
        self._first = self._picked[0] if written[-1] - written[0] < len(written) else 0
        self._others = [at for at in range(len(items)) if at not in self._picked]
        self._rank = max(elementwise.get_rank(items[at]) for at in self._picked)
        self.type = Array(array.dtype, len(self._others) + self._rank)

    def prepare(
        self, emitter: Emitter, array: Value, index: Value
    ) -> tuple[Value, list[Value], list[Ssa]]:
        """Returns what the slices leave, the picks as operands, and the whole shape."""
        items = indexing.spread(self._array, index)
        sliced = [
            Value(WHOLE) if at in self._picked else item
            for at, item in enumerate(items)
        ]
        view = indexing.make_view(emitter, array, sliced, is_checked=False)
        picks = [items[at] for at in self._picked]
        shapes = (
            memory.get_shape(emitter, each) for each in picks if is_array(each.type)
        )
        shape = [memory.get_shape(emitter, view)[at] for at in self._others]
        shape[self._first : self._first] = elementwise.broadcast_shapes(
            emitter, shapes, IndexError
        )
        after = len(self._others) - self._first
        for at, pick in enumerate(picks):
            if rank := elementwise.get_rank(pick.type):
                picks[at] = memory.add_axes(emitter, pick, range(rank, rank + after))
        return view, picks, shape

    def locate(
        self,
        emitter: Emitter,
        view: Value,
        picks: Sequence[Value],
        get_position: Callable[[int], Ssa],
        is_checked: bool,
    ) -> list[Ssa]:
        """Returns the indices in `view`, given the elements of the picks."""
        shape = memory.get_shape(emitter, view)
        indices = {
            at: get_position(n + self._rank * (n >= self._first))
            for n, at in enumerate(self._others)
        }
        for at, pick in zip(self._picked, picks, strict=True):
            indices[at] = indexing.find_position(
                emitter, pick, shape[at], at, is_checked
            )
        return [indices[at] for at in range(len(shape))]


@intrinsic()
def _gather(site: Site, array: Array, index: Tuple) -> Choice:
    selection = _Selection(array, index)

    def emit(emitter: Emitter, owner: Value, given: Value) -> Value:
        view, picks, shape = selection.prepare(emitter, owner, given)

        def get_position(axis: int) -> Ssa:
            return elementwise.get_position(emitter, selection.type, axis)

        def compute(*own: Value) -> Ssa:
            return memory.load(
                emitter,
                view,
                selection.locate(emitter, view, own, get_position, site.checks_bounds),
            ).ssa

        return elementwise.map_elements(emitter, selection.type, picks, compute, shape)

    return Primitive(selection.type, emit)


@intrinsic(unions=True)
def _scatter(site: Site, array: Array, index: Tuple, value: Type) -> Choice:
    """Neither the picks nor `value` overlap `array`. The last of equal picks wins."""
    selection = _Selection(array, index)
    expect_storable(value, array.dtype)
    refuse_snapshot(array)

    def emit(emitter: Emitter, owner: Value, given: Value, source: Value) -> None:
        view, picks, shape = selection.prepare(emitter, owner, given)
        if is_array(value):
            source = elementwise.fit_to(emitter, source, shape)
        else:
            source = Value(array.element, (coerce(emitter, source, array.dtype),))
        operands = [
            memory.stretch(emitter, x, shape) if is_array(x.type) else x
            for x in (source, *picks)
        ]

        def visit(position: list[Ssa]) -> None:
            element, *own = (
                memory.load(emitter, x, position) if is_array(x.type) else x
                for x in operands
            )
            indices = selection.locate(
                emitter, view, own, position.__getitem__, site.checks_bounds
            )
            memory.store(emitter, view, indices, element.ssa)

        elementwise.visit_in_order(emitter, shape, visit)

    return Primitive(NONE, emit)


def _is_mask(item: Any) -> Any:
    return isinstance(item, np.ndarray) and item.dtype == np.bool


def _count_axes(items: Any) -> Any:
    if not items:
        return 0
    first = np.array(items[0]) if isinstance(items[0], (tuple, list)) else items[0]
    own = first.ndim if _is_mask(first) else first is not None and first is not ...
    return own + _count_axes(items[1:])


def _check_mask(shape: Any, mask: Any) -> None:
    if shape[: mask.ndim] != mask.shape:
        raise IndexError(
            f"a boolean index of shape {mask.shape} does not match {shape}"
        )


def _to_picks(shape: Any, items: Any, target: Any) -> Any:
    """Returns `items` with arrays of integers for lists and masks.

    `shape` is that of the axes that are left. Nothing will overlap `target`.
    """
    if not items:
        return ()
    first, rest = items[0], items[1:]
    if isinstance(first, (tuple, list)):
        return _to_picks(
            shape,
            (
                np.array(first, int if is_known(len(first)) and not first else None),
                *rest,
            ),
            None if not rest else target,
        )
    if _is_mask(first):
        require(first.ndim > 0, "masks that have an axis", "test it with `if`")
        _check_mask(shape, first)
        return (*np.nonzero(first), *_to_picks(shape[first.ndim :], rest, target))
    if (
        target is not None
        and isinstance(first, np.ndarray)
        and first.dtype == target.dtype
    ):
        first = first.copy()
    used = len(shape) - _count_axes(rest) if first is ... else first is not None
    return (first, *_to_picks(shape[used:], rest, target))


def _get(a: Any, index: Any) -> Any:
    if _is_mask(index) and index.ndim == a.ndim:
        _check_mask(a.shape, index)
        items = a.ravel()
        return _compress(index.ravel(), a.dtype, lambda at: peek(items, at))
    return _gather(
        a, _to_picks(a.shape, index if isinstance(index, tuple) else (index,), None)
    )


def _set(a: Any, index: Any, value: Any) -> None:
    if _is_mask(index) and index.ndim == a.ndim and np.ndim(value) == 0:
        _check_mask(a.shape, index)
        a[...] = np.where(index, a.dtype.type(value), a)
    else:
        picks = _to_picks(a.shape, index if isinstance(index, tuple) else (index,), a)
        _scatter(
            a,
            picks,
            np.array(value, a.dtype) if np.ndim(value) else a.dtype.type(value),
        )


def _takes(array: Type, index: Type) -> bool:
    return is_array(array) and any(
        is_fancy(each.type) for each in list_items(Value(index))
    )


intrinsic(operator.getitem)(
    lambda site, a, index: site.call(_get, a, index) if _takes(a, index) else None
)
intrinsic(operator.setitem)(
    lambda site, a, index, x: site.call(_set, a, index, x) if _takes(a, index) else None
)


def _compress(mask: Any, dtype: Any, get_item: Any) -> Any:
    """A filter would branch on each item, which takes seven times as long."""
    blocks = -(-len(mask) // _BLOCK)
    starts = np.empty(blocks + 1, np.int64)
    for i in prange(blocks, independent=True):
        poke(starts, i + 1, np.count_nonzero(mask[i * _BLOCK : (i + 1) * _BLOCK]))
    poke(starts, 0, 0)
    for i in range(blocks):
        poke(starts, i + 1, peek(starts, i + 1) + peek(starts, i))
    result = np.empty(peek(starts, blocks), dtype)
    for i in prange(blocks, independent=True):
        # Each item is stored, and the wanted ones are kept.
        at, kept, end = np.int64(i * _BLOCK), peek(starts, i), peek(starts, i + 1)
        while kept < end:
            poke(result, kept, get_item(at))
            at, kept = at + 1, kept + peek(mask, at)
    return result


@implements(np.flatnonzero)
def _flatnonzero(a: Any) -> Any:
    return _compress(np.ravel(a).astype(bool, copy=False), np.int64, lambda at: at)


def unravel(positions: Any, shape: Any) -> Any:
    if len(shape) <= 1:
        return (positions,) * len(shape)
    return (*unravel(positions // shape[-1], shape[:-1]), positions % shape[-1])


@implements(np.nonzero, method("nonzero"))
def _nonzero(a: Any) -> Any:
    require(np.ndim(a) > 0, "arrays that have an axis", "pass `np.atleast_1d()` of it")
    return unravel(np.flatnonzero(a), np.shape(a))


implements(np.argwhere)(lambda a: np.stack(np.nonzero(a), 1))
