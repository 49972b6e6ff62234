"""Finding, in a prange, one iteration's store to what its neighbour reads or writes.

That is `a[i] = a[i - 1] + 1`. Only what every iteration does is considered, since
a condition may keep the two apart, as in a red-black sweep.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tpal._frontend import liveness
from tpal._frontend.liveness import Names

#: Further apart than this many iterations, the loop may be too short for them to meet.
_MAX_DISTANCE = 2


def _offset(index: ast.expr, counter: str) -> int | None:
    """Reads `index` as `counter + offset`."""
    match index:
        case ast.Name(name) if name == counter:
            return 0
        case ast.BinOp(
            ast.Name(name), ast.Add() | ast.Sub() as op, ast.Constant(int(k))
        ):
            return (k if isinstance(op, ast.Add) else -k) if name == counter else None
        case ast.BinOp(ast.Constant(int(k)), ast.Add(), ast.Name(name)):
            return k if name == counter else None
    return None


def _unconditional(
    node: ast.AST, varying: Names
) -> Iterator[tuple[ast.Subscript, Names]]:
    """Yields the subscripts that all iterations reach, with the names that differ."""
    if isinstance(node, (ast.If, ast.IfExp, ast.BoolOp, ast.While, *liveness.SCOPES)):
        return
    if isinstance(node, ast.Subscript):
        yield node, varying
    if isinstance(node, ast.For):
        if liveness.used(node.iter) & varying:
            return
        varying -= liveness.assigned([node.target])
    for child in ast.iter_child_nodes(node):
        yield from _unconditional(child, varying)


def find_neighbours(
    loop: ast.For, step: int, count: float
) -> tuple[ast.expr, ast.expr] | None:
    """Returns a store, and an access that meets it. `count` bounds the iterations."""
    nodes = liveness.walk_scope(loop.body)
    if not isinstance(loop.target, ast.Name) or any(
        isinstance(x, ast.Continue) for x in nodes
    ):
        return None
    counter, rebound = loop.target.id, liveness.assigned(loop.body)
    accesses: dict[tuple[str, ...], list[tuple[int, ast.Subscript]]] = {}
    for statement in loop.body if counter not in rebound else ():
        for node, varying in _unconditional(statement, rebound | {counter}):
            indices = getattr(node.slice, "elts", [node.slice])
            moving = [x for x in (node.value, *indices) if liveness.used(x) & varying]
            if (
                len(moving) == 1
                and moving[0] is not node.value
                and isinstance(node.value, ast.Name)
            ):
                offset = _offset(moving[0], counter)
                key = tuple(
                    "" if x in moving else ast.dump(x) for x in (node.value, *indices)
                )
                if offset is not None:
                    accesses.setdefault(key, []).append((offset, node))
    for group in accesses.values():
        for here, store in group:
            for there, other in group if isinstance(store.ctx, ast.Store) else ():
                distance, rest = divmod(abs(here - there), abs(step))
                if not rest and 0 < distance <= min(_MAX_DISTANCE, count - 1):
                    return store, other
    return None
