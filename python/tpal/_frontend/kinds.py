"""What is known of a value where paths meet: after a branch, or in a loop.

A *tree* is a binding, or a Python tuple or dict of trees. Its *kind* has the same
form, with a `NumberKind` or `ArrayKind` for each leaf that has to be passed as an
MLIR value. A leaf that is the same on all paths is its own kind. None, or a
missing key, means that a path has no such value and will not be asked for it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Any, TypeAlias

import numpy as np

from tpal._frontend.buffers import Buffer
from tpal._frontend.machine import (
    BOOL,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT64,
    UINT64,
    Bounds,
    Number,
    is_within,
    limits,
)
from tpal._frontend.values import (
    UNBOUND,
    Array,
    Layout,
    MaybeBound,
    Record,
    Refused,
    Root,
    describe,
)
from tpal._types import DType, Scalar
from tpal.errors import TypingError

Tree: TypeAlias = Any
Kind: TypeAlias = Any

_FLOAT32_MAX = float(np.finfo(FLOAT32).max)


@dataclass(frozen=True)
class NumberKind:
    type: Scalar
    #: A float has bounds only if it is a constant that overflows float32.
    bounds: Bounds


@dataclass(frozen=True)
class ArrayKind:
    dtype: DType
    ndim: int
    layout: Layout
    roots: frozenset[object]


def any_number(type: Scalar) -> NumberKind:
    return NumberKind(type, limits(*type))


def map_leaves(function: Callable[[Any], Any], tree: Tree) -> Tree:
    if isinstance(tree, Record):
        return Record(tree.cls, map_leaves(function, tree.items))
    if isinstance(tree, tuple):
        return tuple([map_leaves(function, item) for item in tree])
    if isinstance(tree, dict):
        return {key: map_leaves(function, item) for key, item in tree.items()}
    return function(tree)


def leaves(tree: Tree) -> Iterator[Any]:
    if isinstance(tree, Record):
        tree = tree.items
    if isinstance(tree, tuple | dict):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    else:
        yield tree


def _generalize(leaf: Any) -> Kind:
    if isinstance(leaf, Array):
        return ArrayKind(leaf.dtype, leaf.ndim, leaf.layout, leaf.roots)
    if not isinstance(leaf, Number):
        return leaf
    if leaf.is_integer:
        return NumberKind(leaf.type, leaf.bounds)
    if isinstance(leaf.constant, float) and _FLOAT32_MAX < abs(leaf.constant) < inf:
        return NumberKind(leaf.type, (leaf.constant, leaf.constant))
    return any_number(leaf.type)


def generalize(tree: Tree) -> Kind:
    """Returns the kind of a tree whose every number and array may change."""
    return map_leaves(_generalize, tree)


def leaving(tree: Tree, depth: int) -> Kind:
    """Returns the kind of a tree that leaves a region at `depth`."""

    def hand_on(root: object) -> object:
        is_local = isinstance(root, Buffer) and root.depth >= depth
        return Root.HANDED_ON if is_local else root

    def leave(leaf: Any) -> Kind:
        if not isinstance(leaf, Number | Array) or leaf.depth < depth:
            return leaf
        kind = _generalize(leaf)
        if isinstance(kind, ArrayKind):
            return replace(kind, roots=frozenset(map(hand_on, kind.roots)))
        return kind

    return map_leaves(leave, tree)


def _sometimes_missing(kind: Kind) -> Kind:
    def mark(leaf: Any) -> Kind:
        if isinstance(leaf, ArrayKind):
            return replace(leaf, roots=leaf.roots | {Root.NOWHERE})
        return leaf

    return map_leaves(mark, kind)


def _join_weak(weak: NumberKind, strong: DType) -> DType:
    """A Python number takes the other's type if that can hold it."""
    own = weak.type.dtype
    if own == BOOL or (strong == BOOL and own.kind in "iu"):
        return strong if own == BOOL else own
    if own.kind in "iu" and strong.kind in "iu":
        if is_within(weak.bounds, limits(strong)):
            return strong
        is_negative = -inf < weak.bounds[0] < 0
        return UINT64 if UINT64 in (own, strong) and not is_negative else INT64
    if own.kind == "f" and weak.bounds[1] < inf:
        return np.promote_types(FLOAT64, strong)
    return np.result_type(1j if own == COMPLEX128 else own.type(0).item(), strong)


def _join_types(a: NumberKind, b: NumberKind) -> Scalar | None:
    if a.type == b.type:
        return a.type
    for x, y in (a, b), (b, a):
        # No type holds both. Only a hash's seed can do with the low 64 bits.
        is_signed = y.type.dtype.kind == "i" and y.bounds[0] < 0
        is_large = x.type.dtype == UINT64 and x.bounds[1] >= 2**63
        if is_signed and is_large and (x.bounds[0] >= 2**63 or not y.type.weak):
            return None
    if a.type.weak != b.type.weak:
        weak, strong = (a, b) if a.type.weak else (b, a)
        return Scalar(_join_weak(weak, strong.type.dtype))
    dtype = np.promote_types(a.type.dtype, b.type.dtype)
    if dtype.kind == "f" and {a.type.dtype.kind, b.type.dtype.kind} == {"i", "u"}:
        # NumPy's choice for uint64 and a signed type would round them both.
        is_small = max(a.bounds[1], b.bounds[1]) < 2**63
        dtype = INT64 if is_small and min(a.bounds[0], b.bounds[0]) < 0 else UINT64
    return Scalar(dtype, a.type.weak)


def _join_numbers(old: NumberKind, new: NumberKind, widen: bool) -> Kind:
    type = _join_types(old, new)
    if type is None:
        return _conflict(old, new)
    if type.dtype.kind in "fc":
        huge = [
            kind.bounds
            for kind in (old, new)
            if kind.type == type and kind.bounds[1] < inf
        ]
        return NumberKind(type, huge[0]) if huge else any_number(type)
    least, most = limits(*type)
    low, high = min(old.bounds[0], new.bounds[0]), max(old.bounds[1], new.bounds[1])
    if widen and low < old.bounds[0]:
        low = 0 if low >= 0 else least
    if widen and high > old.bounds[1]:
        high = most
    return NumberKind(type, (max(low, least), min(high, most)))


def _join_layouts(a: Layout, b: Layout) -> Layout:
    if a == b or a.upper() != b.upper():
        return a if a == b else "A"
    return "c" if a in "Cc" else "f"


def _conflict(a: Kind, b: Kind) -> Refused:
    return Refused(
        TypingError,
        f"is {describe(a)} on one path and {describe(b)} on another",
        "give it one type on all paths: convert one value, or use a sentinel "
        "such as -1 or NaN for None",
    )


def _is_uncertain(kind: Kind) -> bool:
    return kind == UNBOUND or (isinstance(kind, Record) and kind.cls is MaybeBound)


def _if_bound(kind: Kind) -> Kind:
    if not _is_uncertain(kind):
        return kind
    return None if kind == UNBOUND else kind.items[1]


def _record(cls: object, items: tuple[Kind, ...]) -> Kind:
    refusals = (item for item in items if isinstance(item, Refused))
    return next(refusals, Record(cls, items))


def join(old: Kind, new: Kind, widen: bool = False) -> Kind:
    """Returns a kind that covers both, in which `Refused` marks each conflict.

    With `widen`, bounds that grow go to their limits, so that a loop settles.
    """
    if old is None or new is None:
        return _sometimes_missing(new if old is None else old)
    if isinstance(old, dict):
        return {key: join(old.get(key), new.get(key), widen) for key in old | new}
    if isinstance(old, tuple):
        return tuple([join(a, b, widen) for a, b in zip(old, new, strict=True)])
    if isinstance(old, Refused) or old == new:
        return old
    if isinstance(new, Refused):
        return new
    if _is_uncertain(old) or _is_uncertain(new):
        value = join(_if_bound(old), _if_bound(new), widen)
        return _record(MaybeBound, (any_number(Scalar(BOOL, weak=True)), value))
    old, new = _generalize(old), _generalize(new)
    match old, new:
        case NumberKind(), NumberKind():
            return _join_numbers(old, new, widen)
        case ArrayKind(), ArrayKind() if (old.dtype, old.ndim) == (new.dtype, new.ndim):
            layout = _join_layouts(old.layout, new.layout)
            return replace(old, layout=layout, roots=old.roots | new.roots)
        case Record(), Record() if (old.cls, len(old.items)) == (
            new.cls,
            len(new.items),
        ):
            return _record(old.cls, join(old.items, new.items, widen))
    return _conflict(old, new)


def require(tree: Tree, subject: str) -> Tree:
    """Returns `tree`, or raises the error that it stands for."""
    if isinstance(tree, Refused):
        raise tree.cls(f"{subject} {tree.message}", tree.hint)
    return tree
