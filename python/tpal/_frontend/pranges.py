"""Emitting a `prange`: its reductions, and the variables that are private to it."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

import numpy as np

from tpal._frontend import distances, flow, liveness, operators, parallel, races, ufuncs
from tpal._frontend.casts import truth
from tpal._frontend.flow import Exit, Variables
from tpal._frontend.kinds import Kind, NumberKind, Tree, require
from tpal._frontend.liveness import Names
from tpal._frontend.loops import Loops
from tpal._frontend.machine import Number
from tpal._frontend.parallel import Reducer, parallel_loop
from tpal._frontend.reductions import Finder, Operation, Reduction
from tpal._frontend.regions import branch
from tpal._frontend.sequences import Iteration, length, unpack
from tpal._frontend.values import (
    UNBOUND,
    Binding,
    Record,
    Refused,
    Value,
    describe,
    make_tuple,
    split_binding,
)
from tpal._types import Constant
from tpal.errors import RaceError, TypingError, UnsupportedError

_MONOIDS = {
    Operation.SUM: parallel.SUM,
    Operation.PRODUCT: parallel.PRODUCT,
    Operation.AND: parallel.AND,
    Operation.OR: parallel.OR,
    Operation.XOR: parallel.XOR,
    Operation.MIN: parallel.MIN_NUMBER,
    Operation.MAX: parallel.MAX_NUMBER,
    Operation.MINIMUM: parallel.MINIMUM,
    Operation.MAXIMUM: parallel.MAXIMUM,
}

_OF_TUPLES = {Operation.MIN: min, Operation.MAX: max}

#: The kinds of dtype that an operation takes, if not just the real ones.
_KINDS = {
    **dict.fromkeys([Operation.SUM, Operation.PRODUCT], "biufc"),
    **dict.fromkeys([Operation.AND, Operation.OR, Operation.XOR], "biu"),
}

_CARRIED = Refused(
    RaceError,
    "may carry a value from one iteration of a prange to the next, and is not a "
    "reduction",
    "set it at the start of each iteration; or update it only as in `s += x`, "
    "`m = max(m, x)` or `a = tpal.fold(f, a, x)`; or make the loop a `range`",
)
_PRIVATE = Refused(
    RaceError,
    "is private to each iteration of a prange, and has no value after it",
    "store it in an array, or make it a reduction, or assign it again first",
)

#: The values of a reduction's variables.
Group = tuple[Value, ...]


def _is_definite(binding: Binding) -> bool:
    return not isinstance(binding, Refused) and bool(split_binding(binding)[0].constant)


def _of_monoid(reduction: Reduction, monoid: Reducer) -> Reducer:
    """A partial result has the variable's bounds, so that it mixes types alike."""

    def start(kinds: Kind) -> Tree:
        kind, name = kinds[0], reduction.names[0]
        require(kind, f"`{name}`")
        if not isinstance(kind, NumberKind):
            raise TypingError(
                f"`{name}` is {describe(kind)}, but such a reduction takes numbers",
                "use `tpal.fold` for tuples; update an array with `tpal.atomic`, or "
                "give each iteration a row of its own",
            )
        allowed = (
            "b" if reduction.is_logical else _KINDS.get(reduction.operation, "biuf")
        )
        if kind.type.dtype.kind not in allowed:
            raise TypingError(
                f"`{name}` is {reduction.operation.value}, so it cannot be {kind.type}",
                "convert it and what it is combined with, as with `bool()` or `int()`",
            )
        return (Number(monoid.start(kind).ssa, *kind.type, kind.bounds),)

    def combine(a: tuple[Number], b: tuple[Number]) -> Tree:
        result = monoid.combine(*(Number(x.ssa, *x.type) for x in (a[0], b[0])))
        return (Number(result.ssa, *a[0].type, a[0].bounds),)

    return Reducer(start, combine)


def _of_selection(reduction: Reduction) -> Reducer:
    """The variables that go with the extreme are unbound until it is first beaten."""
    is_maximum = reduction.detail in (ast.Gt, ast.GtE)
    key = _of_monoid(
        reduction, parallel.MAX_NUMBER if is_maximum else parallel.MIN_NUMBER
    )

    def combine(a: tuple[Number, ...], b: tuple[Number, ...]) -> Tree:
        beats = truth(operators.binary(reduction.detail, b[0], a[0]))
        return branch(split_binding(b[1])[0] & beats, lambda: b, lambda: a)

    return Reducer(
        lambda kinds: key.start(kinds) + (UNBOUND,) * (len(kinds) - 1), combine
    )


def _unless_empty(combine: Callable[[Group, Group], Group]) -> Reducer:
    """Without an identity, a partial result is unbound until it has a value."""

    def values(group: Group) -> Group:
        return tuple(split_binding(each)[1] or UNBOUND for each in group)

    def combine_partial(a: Group, b: Group) -> Group:
        has_a, has_b = split_binding(a[0])[0], split_binding(b[0])[0]
        return branch(
            has_b,
            lambda: branch(
                has_a, lambda: combine(values(a), values(b)), lambda: values(b)
            ),
            lambda: a,
        )

    return Reducer(lambda kinds: (UNBOUND,) * len(kinds), combine_partial)


class Pranges(Loops):
    def _of_fold(self, reduction: Reduction, rebound: Names) -> Reducer:
        site = reduction.sites[0]
        assert isinstance(site, ast.Assign) and isinstance(site.value, ast.Call)
        node, is_one = site.value.args[0], isinstance(site.targets[0], ast.Name)
        with self.at(node):
            if liveness.used(node) & rebound:
                raise RaceError(
                    "the combiner of a reduction must be the same in all iterations",
                    "put what varies into the value that is combined",
                )
        function = self.compute(node)

        def combine(a: Group, b: Group) -> Group:
            with self.at(site.value):
                if is_one:
                    return (self.call(function, [a[0], b[0]], {}),)
                result = self.call(function, [make_tuple(*a), make_tuple(*b)], {})
                return tuple(unpack(result, len(a)))

        return _unless_empty(combine)

    def _reducer(self, reduction: Reduction, initial: Group, rebound: Names) -> Reducer:
        if reduction.operation is Operation.FOLD:
            return self._of_fold(reduction, rebound)
        if reduction.operation is Operation.FLAG:
            return _unless_empty(lambda _, b: b)
        if isinstance(initial[0], Record) and reduction.operation in _OF_TUPLES:
            # A value may count any number of times, so it serves as the identity.
            function = Constant(_OF_TUPLES[reduction.operation])
            return Reducer(
                lambda _: initial, lambda a, b: (self.call(function, a + b, {}),)
            )
        if reduction.operation is Operation.SELECTION:
            reducer = _of_selection(reduction)
        else:
            reducer = _of_monoid(reduction, _MONOIDS[reduction.operation])

        def start(kinds: Kind) -> Tree:
            with self.at(reduction.sites[0]):
                return reducer.start(kinds)

        return reducer._replace(start=start)

    def _find_reductions(self, node: ast.For, rebound: Names) -> list[Reduction]:
        if escape := flow.find_escape(node.body):
            with self.at(escape):
                raise UnsupportedError(
                    f"`{type(escape).__name__.lower()}` cannot leave a prange",
                    "set a flag or take a minimum, and act on it after the loop; or "
                    "make the loop a `range`",
                )
        live = self.unit.live.at_head[node]
        candidates = rebound & live - liveness.assigned([node.target])
        found = Finder(node.body, live, candidates, self.resolve, self.unit.span).find()
        for reduction in found:
            if shared := self.unit.live.captured & set(reduction.names):
                with self.at(reduction.sites[0]):
                    raise RaceError(
                        f"`{min(shared)}` is reduced, but a nested function reads it",
                        "pass it to that function as an argument, after the loop",
                    )
        return found

    def check_neighbours(self, node: ast.For, counters: Record) -> None:
        step = counters.items[2].constant
        pair = step and distances.find_neighbours(node, step, length(counters).high)
        if pair:
            raise RaceError(
                f"another iteration stores this element, as `{ast.unparse(pair[0])}`",
                "write to a second array, or make the loop a `range`",
                self.span(pair[1]),
            )

    def _initial(self, reduction: Reduction) -> Group:
        """A partial result of an enclosing prange may still be unbound."""
        site = reduction.sites[0]
        needed = (
            reduction.names
            if reduction.operation is Operation.FOLD
            else reduction.names[:1]
        )
        with self.at(site):
            if reduction.operation is not Operation.FLAG and site not in self.updates:
                for name in needed:
                    self.read(ast.copy_location(ast.Name(name, ast.Load()), site))
            bindings = (self.variables.get(name, UNBOUND) for name in reduction.names)
            return tuple(UNBOUND if isinstance(x, Refused) else x for x in bindings)

    def run_prange(self, node: ast.For, iteration: Iteration) -> Variables:
        rebound = self.rebound(node)
        reductions = self._find_reductions(node, rebound)
        outer_updates = self.updates
        initial = tuple(map(self._initial, reductions))
        reducers = list(
            map(partial(self._reducer, rebound=rebound), reductions, initial)
        )
        before = self.variables
        private = rebound - {name for each in reductions for name in each.names}
        # What an earlier loop left in its variable is not meant to be read here.
        counters = liveness.assigned(
            each.target
            for each in liveness.walk_scope([node])
            if isinstance(each, ast.For)
        )
        inside = (
            self.inside(node, iteration)
            | {
                name: _CARRIED if _is_definite(before.get(name, UNBOUND)) else UNBOUND
                for name in private - counters
            }
            | dict.fromkeys(private & counters, UNBOUND)
        )

        def body(point: list[Number], starts: tuple[Group, ...]) -> tuple[Tree, ...]:
            variables = dict(inside)
            for reduction, start in zip(reductions, starts, strict=True):
                variables.update(zip(reduction.names, start, strict=True))
            item = iteration.item(point[0])
            result = self.run_iteration(node, variables, item)[Exit.CONTINUE]
            return tuple(
                tuple(result[name] for name in each.names) for each in reductions
            )

        bit = races.prange_bit(len(self.pranges))
        earlier_reads, self.unbound_reads = self.unbound_reads, {}
        self.updates = outer_updates.union(*(each.sites for each in reductions))
        self.pranges.append(node)
        try:
            finals = parallel_loop([iteration[:2]], body, initial, reducers, bit)
        finally:
            self.pranges.pop()
            self.updates = outer_updates
            reads, self.unbound_reads = self.unbound_reads, earlier_reads
        for read in reads:
            if read.id in private:
                with self.at(read):
                    require(_CARRIED, f"`{read.id}`")
        self.unbound_reads |= reads

        after = before | dict.fromkeys(private, _PRIVATE)
        for reduction, start, final in zip(reductions, initial, finals, strict=True):
            after.update(
                zip(reduction.names, _complete(reduction, start, final), strict=True)
            )
        return after


def _complete(reduction: Reduction, start: Group, final: Group) -> Group:
    """Restores what is known of a result from the value that it started with."""
    first = start[0]
    if reduction.operation in (Operation.MIN, Operation.MAX) and isinstance(
        first, Number
    ):
        # No comparison beats a NaN.
        return branch(
            truth(ufuncs.apply(np.isnan, first)), lambda: start, lambda: final
        )
    return tuple(
        split_binding(value)[1] or value if _is_definite(old) else value
        for old, value in zip(start, final, strict=True)
    )
