"""Passing trees of values across a boundary, as flat lists of MLIR values.

The arrays that may take a buffer along are followed, at the end, by a flag each.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tpal import ir
from tpal._frontend import buffers, memory
from tpal._frontend.casts import cast
from tpal._frontend.emit import Scope, Ssa, anything
from tpal._frontend.kinds import ArrayKind, Kind, NumberKind, Tree, leaves, map_leaves
from tpal._frontend.machine import BOOL, FALSE, Number, mlir_type, poison, typed_literal
from tpal._frontend.values import (
    Array,
    MaybeBound,
    Record,
    Root,
    memref_type,
    split_binding,
)


def slots(kind: Kind) -> list[NumberKind | ArrayKind]:
    return [leaf for leaf in leaves(kind) if isinstance(leaf, NumberKind | ArrayKind)]


def _hands_on(slot: NumberKind | ArrayKind) -> bool:
    return isinstance(slot, ArrayKind) and Root.HANDED_ON in slot.roots


def types(kind: Kind) -> list[ir.Type]:
    passed = slots(kind)
    return [
        mlir_type(slot.type.dtype)
        if isinstance(slot, NumberKind)
        else memref_type(slot.dtype, slot.ndim, slot.layout)
        for slot in passed
    ] + [ir.i1] * sum(map(_hands_on, passed))


def _zero(leaf: Any) -> Number | None:
    return typed_literal(0, *leaf.type) if isinstance(leaf, NumberKind) else None


def _match(tree: Tree, kind: Kind) -> Iterator[Any]:
    """Yields the leaf of `tree`, or None, for each slot of `kind`."""
    if isinstance(kind, NumberKind | ArrayKind):
        yield tree
    elif tree is None:
        yield from [None] * len(slots(kind))
    elif isinstance(kind, dict):
        for key, item in kind.items():
            yield from _match(tree.get(key), item)
    elif isinstance(kind, Record) and kind.cls is MaybeBound:
        is_bound, value = split_binding(tree)
        # Not poison: the pipeline may test a loop's bounds ahead of its guards.
        value = value or map_leaves(_zero, kind.items[1])
        yield from _match((is_bound, value), kind.items)
    elif isinstance(kind, Record):
        yield from _match(tree.items, kind.items)
    elif isinstance(kind, tuple):
        for each, item in zip(tree, kind, strict=True):
            yield from _match(each, item)


def _convert(leaf: Any, slot: NumberKind | ArrayKind) -> Ssa:
    if isinstance(slot, ArrayKind):
        array = leaf or memory.placeholder(slot.dtype, slot.ndim, slot.layout)
        return memory.relax(array, slot.layout)
    return poison(slot.type.dtype) if leaf is None else cast(leaf, *slot.type).ssa


def flatten(tree: Tree, kind: Kind, *, ends_region: bool) -> list[Ssa]:
    """Converts `tree` to `kind`, which covers it."""
    pairs = list(zip(_match(tree, kind), slots(kind), strict=True))
    values = [_convert(leaf, slot) for leaf, slot in pairs]
    arrays = [leaf for leaf, slot in pairs if _hands_on(slot)]
    if not ends_region:
        return values + [FALSE.ssa] * len(arrays)
    takes = iter(buffers.release([array for array in arrays if array]))
    return values + [(next(takes) if array else FALSE).ssa for array in arrays]


def unflatten(values: Sequence[Ssa], kind: Kind) -> Tree:
    """Rebuilds a tree. The current region adopts the buffers that come with it."""
    passed = slots(kind)
    owners = [ssa for ssa, slot in zip(values, passed, strict=False) if _hands_on(slot)]
    adopted = {
        buffers.adopt(memref, Number(flag, BOOL))
        for memref, flag in zip(owners, values[len(passed) :], strict=True)
    }
    remaining = iter(values)

    def rebuild(leaf: Any) -> Any:
        if isinstance(leaf, NumberKind):
            return Number(next(remaining), *leaf.type, leaf.bounds)
        if not isinstance(leaf, ArrayKind):
            return leaf
        roots = leaf.roots
        if _hands_on(leaf):
            roots = roots - {Root.HANDED_ON} | adopted
        return memory.wrap(next(remaining), leaf.dtype, leaf.ndim, leaf.layout, roots)

    return map_leaves(rebuild, kind)


def receive(scope: Scope, kind: Kind) -> Tree:
    """Gives the current region, `scope`, a tree as its arguments."""
    return unflatten(
        [scope.add_argument(type, anything()) for type in types(kind)], kind
    )


def with_roots(kind: Kind, outside: frozenset[object]) -> Kind:
    """Translates the kind of a callee's result: `outside` is what it was given."""

    def translate(leaf: Any) -> Any:
        if isinstance(leaf, ArrayKind) and Root.OUTSIDE in leaf.roots:
            return replace(leaf, roots=leaf.roots | outside)
        return leaf

    return map_leaves(translate, kind)


def arrays_in(tree: Tree) -> Iterator[Array]:
    return (leaf for leaf in leaves(tree) if isinstance(leaf, Array))
