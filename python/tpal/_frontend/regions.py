"""Structured control flow over trees of values. This is where types are inferred.

A region is given as a function that emits it. A loop's function is called again,
with wider kinds, until what it carries has settled.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from tpal import ir
from tpal._frontend import emit, passing
from tpal._frontend.emit import Scope, Ssa, Unreachable
from tpal._frontend.kinds import Kind, Tree, generalize, join, leaving
from tpal._frontend.machine import FALSE, INT64, ONE, Bounds, Number

T = TypeVar("T")
U = TypeVar("U")

_COLD = "#llvm.loop_annotation<disableNonforced = true>"


class Arm(NamedTuple):
    """A region that lacks only its terminator."""

    scope: Scope
    #: None if control never reaches the region's end.
    result: Tree

    @property
    def kind(self) -> Kind:
        return leaving(self.result, self.scope.depth)

    def close(self, terminator: str, kind: Kind, *leading: Number) -> int:
        """Passes on the result as `kind`. Returns what it varies with."""
        with self.scope.active():
            values = passing.flatten(self.result, kind, ends_region=True)
            emit.ops(terminator, [*(each.ssa for each in leading), *values])
        return union(values)


def union(values: Sequence[Ssa | Number]) -> int:
    varies = 0
    for value in values:
        varies |= value.varies
    return varies


def build(scope: Scope, function: Callable[[], Tree]) -> Arm:
    with scope.active():
        try:
            return Arm(scope, function())
        except Unreachable:
            return Arm(scope, None)


def branch(condition: Number, then: Callable[[], T], otherwise: Callable[[], T]) -> T:
    """Returns the result of one function or the other. Neither may return None."""
    if condition.constant is not None:
        return then() if condition.constant else otherwise()
    arms = [
        build(Scope(emit.current(), control=condition.varies), function)
        for function in (then, otherwise)
    ]
    kind = join(arms[0].kind, arms[1].kind)
    varies = arms[0].close("scf.yield", kind) | arms[1].close("scf.yield", kind)
    scopes = [arm.scope for arm in arms]
    results = emit.ops(
        "scf.if", [condition.ssa], passing.types(kind), None, scopes, varies
    )
    if kind is None:
        raise Unreachable
    merged: T = passing.unflatten(results, kind)
    return merged


def when(condition: Number, then: Callable[[], object]) -> None:
    branch(condition, lambda: (then(), ())[1], tuple)


def settle(initial: Tree, attempt: Callable[[Kind], tuple[T, Kind]]) -> tuple[T, Kind]:
    """Finds a kind that covers `initial`, and what `attempt` makes of that kind."""
    kind = generalize(initial)
    while True:
        built, produced = attempt(kind)
        wider = kind if produced is None else join(kind, produced, widen=True)
        if wider == kind:
            return built, kind
        kind = wider


def counter_bounds(start: Number, stop: Number) -> Bounds:
    return start.low, max(start.low, stop.high - 1)


def for_loop(
    start: Number,
    stop: Number,
    initial: T,
    body: Callable[[Number, T], T],
    *,
    is_cold: bool = False,
) -> T:
    """Folds `body` over `range(start, stop)`. A cold loop is kept small."""
    varies = start.varies | stop.varies

    def attempt(kind: Kind) -> tuple[Arm, Kind]:
        scope = Scope(emit.current(), control=varies, repeats=True)
        ssa = scope.add_argument(ir.i64, varies)
        counter = Number(ssa, INT64, True, counter_bounds(start, stop))
        arm = build(scope, lambda: body(counter, passing.receive(scope, kind)))
        return arm, arm.kind

    arm, kind = settle(initial, attempt)
    arm.close("scf.yield", kind)
    attributes = {"loop_annotation": emit.parse_attribute(_COLD)} if is_cold else None
    operands = [start.ssa, stop.ssa, ONE.ssa]
    operands += passing.flatten(initial, kind, ends_region=False)
    results = emit.ops(
        "scf.for",
        operands,
        passing.types(kind),
        attributes,
        [arm.scope],
        emit.anything(),
    )
    final: T = passing.unflatten(results, kind)
    return final


def while_loop(
    initial: T, test: Callable[[T], tuple[Number, U]], body: Callable[[U], T]
) -> U:
    """Alternates `test` and `body`. Returns what `test` gives along with False."""

    def attempt(kind: Kind) -> tuple[tuple[Number, Arm, Arm], Kind]:
        head = Scope(emit.current(), repeats=True)
        before = build(head, lambda: test(passing.receive(head, kind)))
        goes_on, forwarded = before.result or (FALSE, None)
        before = Arm(head, forwarded)
        tail = Scope(emit.current(), control=goes_on.varies, repeats=True)

        def run_body() -> T:
            received = passing.receive(tail, before.kind)
            if goes_on.constant is False:
                raise Unreachable
            return body(received)

        after = build(tail, run_body)
        return (goes_on, before, after), after.kind

    (goes_on, before, after), kind = settle(initial, attempt)
    before.close("scf.condition", before.kind, goes_on)
    after.close("scf.yield", kind)
    results = emit.ops(
        "scf.while",
        passing.flatten(initial, kind, ends_region=False),
        passing.types(before.kind),
        None,
        [before.scope, after.scope],
        emit.anything(),
    )
    if before.result is None or goes_on.constant:
        raise Unreachable
    final: U = passing.unflatten(results, before.kind)
    return final


def fork_join(branches: Sequence[Callable[[], T]]) -> list[T]:
    """Returns the results of functions that may run in parallel."""
    if len(branches) < 2:
        return [function() for function in branches]
    arms = [build(Scope(emit.current(), is_task=True), each) for each in branches]
    varies = 0
    for arm in arms:
        varies |= arm.close("tpal.yield", arm.kind)
    types = [passing.types(arm.kind) for arm in arms]
    flat = [type for each in types for type in each]
    results = iter(
        emit.ops("tpal.par", [], flat, None, [arm.scope for arm in arms], varies)
    )
    if any(arm.result is None for arm in arms):
        raise Unreachable
    return [
        passing.unflatten([next(results) for _ in each], arm.kind)
        for arm, each in zip(arms, types, strict=True)
    ]
