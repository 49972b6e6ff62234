"""`break`, `continue` and `return`, in regions that have only one way out.

Running a statement gives a *state*: for each exit that it may take, what goes
that way, and a number that says which it took. A state is a tree, so the regions
merge it like any other, and LLVM threads the tests of that number away.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeAlias

from tpal._frontend.machine import FALSE, Number, literal
from tpal._frontend.regions import branch
from tpal._frontend.values import Binding

Variables: TypeAlias = dict[str, Binding]
State: TypeAlias = dict[Any, Any]

_TAKEN = "taken"


class Exit(IntEnum):
    """A RETURN goes with its value, and the others with the live variables."""

    NEXT = 0
    CONTINUE = 1
    BREAK = 2
    RETURN = 3


def leave(exit: Exit, payload: object) -> State:
    return {_TAKEN: literal(exit), exit: payload}


def exits(state: State) -> list[Exit]:
    return [key for key in state if key != _TAKEN]


def took(state: State, exit: Exit) -> Number:
    taken: Number = state[_TAKEN]
    return taken.eq(exit) if exit in state else FALSE


def without(state: State, exit: Exit) -> State:
    others = [each for each in exits(state) if each != exit]
    if len(others) == 1:
        return leave(others[0], state[others[0]])
    return {key: item for key, item in state.items() if key != exit}


def resume(
    state: State,
    exit: Exit,
    then: Callable[[Variables], State],
    otherwise: Callable[[State], State] = dict,
) -> State:
    """Goes on with `then` if `exit` was taken, and else with the rest of `state`."""
    if exits(state) == [exit]:
        return then(state[exit])
    return branch(
        took(state, exit),
        lambda: then(state[exit]),
        lambda: otherwise(without(state, exit)),
    )


def always_jumps(body: list[ast.stmt]) -> bool:
    """Whether `body` plainly ends in a `break`, a `continue` or a `return`."""
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return always_jumps(last.body) and always_jumps(last.orelse)
    return isinstance(last, ast.Break | ast.Continue | ast.Return)


def find_escape(body: list[ast.stmt], *, breaks: bool = True) -> ast.stmt | None:
    """Returns a `break` or a `return` that leaves a loop with this body."""
    for node in body:
        if isinstance(node, ast.Return) or (breaks and isinstance(node, ast.Break)):
            return node
        if isinstance(node, ast.If | ast.For | ast.While | ast.With):
            is_loop = isinstance(node, ast.For | ast.While)
            found = find_escape(node.body, breaks=breaks and not is_loop)
            if found := found or find_escape(
                getattr(node, "orelse", []), breaks=breaks
            ):
                return found
    return None
