"""Recognising the reductions of a prange in its syntax tree."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from tpal._frontend import liveness
from tpal._frontend.liveness import Names
from tpal._intrinsics import fold
from tpal.errors import RaceError, Span


class Operation(Enum):
    SUM = "a sum"
    PRODUCT = "a product"
    AND = "an `and`"
    OR = "an `or`"
    XOR = "an `xor`"
    #: These two skip NaNs, as a comparison does.
    MIN = "a minimum"
    MAX = "a maximum"
    MINIMUM = "an `np.minimum`"
    MAXIMUM = "an `np.maximum`"
    #: `if x > m: m = x; k = i`
    SELECTION = "a search for an extreme"
    #: `found = True`
    FLAG = "a flag"
    FOLD = "a `tpal.fold`"


_COMMUTING: dict[Any, Operation] = {
    **dict.fromkeys([ast.Add, np.add], Operation.SUM),
    **dict.fromkeys([ast.Mult, np.multiply], Operation.PRODUCT),
    **dict.fromkeys(
        [ast.BitAnd, ast.And, np.bitwise_and, np.logical_and], Operation.AND
    ),
    **dict.fromkeys([ast.BitOr, ast.Or, np.bitwise_or, np.logical_or], Operation.OR),
    **dict.fromkeys([ast.BitXor, np.bitwise_xor, np.logical_xor], Operation.XOR),
    **dict.fromkeys([builtins.min, np.fmin], Operation.MIN),
    **dict.fromkeys([builtins.max, np.fmax], Operation.MAX),
    np.minimum: Operation.MINIMUM,
    np.maximum: Operation.MAXIMUM,
}
#: These reduce only what is on their left.
_INVERSES: dict[Any, Operation] = {
    ast.Sub: Operation.SUM,
    np.subtract: Operation.SUM,
    ast.Div: Operation.PRODUCT,
}
_LOGICAL = (ast.And, ast.Or, np.logical_and, np.logical_or, np.logical_xor)
_MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}


@dataclass
class Reduction:
    """Variables that are combined together, and the code that updates them."""

    names: tuple[str, ...]
    operation: Operation
    #: What all its updates agree on: a selection's comparison, with the candidate
    #: on its left; a flag's value; a fold's combiner.
    detail: Any
    sites: list[ast.stmt] = field(compare=False)
    #: The reads and assignments of its variables that belong to it.
    nodes: set[ast.AST] = field(compare=False)
    #: Whether it gives one of its operands, as `and` does, or else a bool.
    is_logical: bool = field(default=False, compare=False)


class _Chain(NamedTuple):
    """An expression that combines a variable with things that do not depend on it."""

    #: None if it is just the variable.
    operation: Operation | None
    nodes: set[ast.AST]
    is_logical: bool = False


def _same(a: ast.AST, b: ast.AST) -> bool:
    return ast.dump(a) == ast.dump(b)


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _pairs(node: ast.stmt) -> list[tuple[ast.Name, ast.expr]] | None:
    """Returns what a statement assigns, if it does nothing but assign names."""
    match node:
        case ast.Assign([ast.Name() as target], value):
            return [(target, value)]
        case ast.AnnAssign(ast.Name() as target, _, ast.expr() as value):
            return [(target, value)]
        case ast.AugAssign(ast.Name() as target, op, value):
            return [(target, ast.BinOp(ast.Name(target.id, ast.Load()), op, value))]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            names = [each for each in targets if isinstance(each, ast.Name)]
            if len(names) == len(targets) == len(values):
                return list(zip(names, values, strict=True))
    return None


def _comparison(test: ast.expr, name: str) -> tuple[Any, ast.expr, ast.expr] | None:
    """Reads `test` as `candidate <operator> name`."""
    match test:
        case ast.Compare(left, [op], [right]) if type(op) in _MIRRORED:
            if _is_name(right, name):
                return type(op), left, right
            if _is_name(left, name):
                return _MIRRORED[type(op)], right, left
        case ast.BoolOp(ast.And(), values):
            return next(
                filter(None, (_comparison(each, name) for each in values)), None
            )
    return None


def _extreme(comparison: Any) -> Operation:
    return Operation.MAX if comparison in (ast.Gt, ast.GtE) else Operation.MIN


class Finder:
    """`resolve` gives the Python object that a function's name stands for."""

    def __init__(
        self,
        body: list[ast.stmt],
        live: Names,
        candidates: Names,
        resolve: Callable[[ast.expr], object],
        span: Callable[[ast.expr | ast.stmt], Span],
    ) -> None:
        self._body = body
        #: What an iteration may not assign without it showing.
        self._observed = live | liveness.used(*body)
        self._candidates = candidates
        self._resolve = resolve
        self._span = span

    def _choice(self, node: ast.IfExp, name: str) -> _Chain | None:
        for new, old, negated in (
            (node.body, node.orelse, 0),
            (node.orelse, node.body, 1),
        ):
            found = _comparison(node.test, name)
            is_plain = isinstance(node.test, ast.Compare) or not negated
            if found and is_plain and _is_name(old, name) and _same(found[1], new):
                op = _MIRRORED[found[0]] if negated else found[0]
                return _Chain(_extreme(op), {found[2], old})
        a, b = self._chain(node.body, name), self._chain(node.orelse, name)
        if a and b and len({a.operation, b.operation} - {None}) < 2:
            is_logical = a.is_logical or b.is_logical
            return _Chain(a.operation or b.operation, a.nodes | b.nodes, is_logical)
        return None

    def _chain(self, node: ast.expr, name: str) -> _Chain | None:
        key: Any
        match node:
            case ast.Name():
                return _Chain(None, {node}) if node.id == name else None
            case ast.IfExp():
                return self._choice(node, name)
            case ast.BinOp(left, op, right):
                key, operands = type(op), [left, right]
            case ast.BoolOp(boolean, operands):
                key = type(boolean)
            case ast.Call(function, [_, _, *_] as operands, []):
                key = self._resolve(function)
            case _:
                return None
        holders = [each for each in operands if name in liveness.used(each)]
        table = _COMMUTING | _INVERSES if holders == operands[:1] else _COMMUTING
        operation = next((table[each] for each in table if each is key), None)
        inner = self._chain(holders[0], name) if len(holders) == 1 else None
        if operation and inner and inner.operation in (None, operation):
            return _Chain(operation, inner.nodes, inner.is_logical or key in _LOGICAL)
        return None

    def _selection(self, node: ast.If) -> Reduction | None:
        groups = [_pairs(each) for each in node.body]
        if node.orelse or None in groups:
            return None
        pairs = [pair for group in groups for pair in group or ()]
        for target, value in pairs:
            found = _comparison(node.test, target.id)
            if (
                not found
                or not _same(found[1], value)
                or target.id not in self._candidates
            ):
                continue
            others = [each for each, _ in pairs if each is not target]
            if liveness.used(value) & {each.id for each in others}:
                return None
            others = [each for each in others if each.id in self._observed]
            nodes: set[ast.AST] = {found[2], target, *others}
            if not others:
                return Reduction((target.id,), _extreme(found[0]), None, [node], nodes)
            names = target.id, *sorted({each.id for each in others})
            return Reduction(names, Operation.SELECTION, found[0], [node], nodes)
        return None

    def _fold(self, node: ast.stmt) -> Reduction | None:
        match node:
            case ast.Assign([target], ast.Call(function, [combine, old, _], [])):
                if self._resolve(function) is not fold:
                    return None
            case _:
                return None
        stores, loads = (getattr(each, "elts", [each]) for each in (target, old))
        names = tuple(getattr(each, "id", "") for each in stores)
        if not all(names) or ast.unparse(target) != ast.unparse(old):
            return None
        return Reduction(
            names, Operation.FOLD, ast.dump(combine), [node], {*stores, *loads}
        )

    def _simple(
        self, node: ast.stmt, target: ast.Name, value: ast.expr
    ) -> Reduction | None:
        names = (target.id,)
        chain = self._chain(value, target.id)
        if chain and chain.operation:
            nodes = chain.nodes | {target}
            return Reduction(
                names, chain.operation, None, [node], nodes, chain.is_logical
            )
        if isinstance(value, ast.Constant | ast.UnaryOp) and not liveness.used(value):
            return Reduction(names, Operation.FLAG, ast.dump(value), [node], {target})
        return None

    def _updates(self) -> Iterator[Reduction]:
        claimed: set[ast.AST] = set()
        for node in liveness.walk_scope(self._body):
            if not isinstance(node, ast.stmt):
                continue
            whole = (
                self._selection(node) if isinstance(node, ast.If) else self._fold(node)
            )
            if whole:
                claimed |= whole.nodes
                yield whole
            for target, value in _pairs(node) or ():
                if target not in claimed and (
                    part := self._simple(node, target, value)
                ):
                    yield part

    def _merge(self, updates: list[Reduction]) -> Reduction | None:
        """Returns the one reduction that `updates` make, if they are all there is."""
        first = updates[0]
        nodes = {node for each in updates for node in each.nodes}
        stores = {
            n for name, n in liveness.assignments(self._body) if name in first.names
        }
        flags = [each.operation is Operation.FLAG for each in updates]
        if not stores <= nodes or any(flags) != all(flags):
            return None
        strays = [
            n
            for n in liveness.reads(self._body)
            if n.id in first.names and n not in nodes
        ]
        for each in updates:
            if each == first:
                continue
            if any(flags):
                return None
            raise RaceError(
                f"`{first.names[0]}` is {first.operation.value} elsewhere in this "
                "prange, and is updated in another way here",
                "use one operation for each variable, or make the loop a `range`",
                self._span(each.sites[0]),
            )
        if strays and not any(flags):
            raise RaceError(
                f"`{strays[0].id}` is {first.operation.value} over this prange, so "
                "it has no value until the loop ends",
                "read it after the loop; or set it at the start of each iteration; "
                "or make the loop a `range`",
                self._span(strays[0]),
            )
        sites = [site for each in updates for site in each.sites]
        is_logical = any(each.is_logical for each in updates)
        merged = Reduction(
            first.names, first.operation, first.detail, sites, nodes, is_logical
        )
        return None if strays else merged

    def find(self) -> list[Reduction]:
        """Returns the reductions whose first variable is one of the candidates."""
        updates: dict[str, list[Reduction]] = {}
        for update in self._updates():
            if update.names[0] in self._candidates:
                updates.setdefault(update.names[0], []).append(update)
        return list(filter(None, map(self._merge, updates.values())))
