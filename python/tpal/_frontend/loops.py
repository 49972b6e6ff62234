"""Emitting serial loops, and whole functions."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable
from functools import partial

from tpal._frontend import affine, emit, flow, liveness, sequences
from tpal._frontend.flow import Exit, State, Variables
from tpal._frontend.liveness import Names
from tpal._frontend.machine import TRUE, Number
from tpal._frontend.regions import branch, for_loop, while_loop
from tpal._frontend.sequences import Iteration
from tpal._frontend.statements import Statements
from tpal._frontend.values import Array, Record, Value
from tpal._intrinsics import prange

Loop = ast.For | ast.While
_Counter = Number | tuple[()]


class Loops(Statements):
    def run_function(self, variables: Variables) -> Value:
        end = ast.copy_location(ast.Return(None), self.unit.node)
        result: Value = self.run([*self.unit.body, end], variables)[Exit.RETURN]
        return result

    def _break(self, node: ast.Break) -> State:
        return flow.leave(Exit.BREAK, self.keep(self.unit.live.after[self.loops[-1]]))

    def _continue(self, node: ast.Continue) -> State:
        live = self.unit.live.at_head[self.loops[-1]]
        return flow.leave(Exit.CONTINUE, self.keep(live))

    def rebound(self, node: Loop) -> Names:
        """The variables that a loop binds. `array += x` is not one."""
        parts = [node.target if isinstance(node, ast.For) else node.test, *node.body]
        augmented = {
            each.target
            for each in liveness.walk_scope(parts)
            if isinstance(each, ast.AugAssign)
        }
        return frozenset(
            name
            for name, binder in liveness.assignments(parts)
            if binder not in augmented
            or not isinstance(self.variables.get(name), Array)
        )

    def _carried(self, node: Loop) -> Variables:
        return self.keep(self.rebound(node) & self.unit.live.at_head[node])

    def run_iteration(
        self, node: Loop, variables: Variables, item: Value | None = None
    ) -> State:
        """Never takes the exit NEXT, since the end of the body is a `continue`."""
        self.variables = dict(variables)
        if isinstance(node, ast.For) and item:
            self.bind(node.target, item)
        self.loops.append(node)
        try:
            end = ast.copy_location(ast.Continue(), node)
            return self.run([*node.body, end], self.variables)
        finally:
            self.loops.pop()

    def inside(self, node: ast.For, iteration: Iteration) -> Variables:
        """Within `for i in range(n)` it is known that n is positive."""
        rebound = self.rebound(node)
        return {
            name: value.within(iteration.start.low + 1)
            if value == iteration.stop
            and isinstance(value, Number)
            and name not in rebound
            else value
            for name, value in self.variables.items()
        }

    def _finish(self, node: Loop, state: State) -> State:
        """`state` takes the exit NEXT if the loop ran to its end."""
        return flow.resume(
            state,
            Exit.NEXT,
            partial(self.run_part, node, node.orelse),
            lambda rest: flow.resume(rest, Exit.BREAK, partial(flow.leave, Exit.NEXT)),
        )

    def _with_exits(
        self, node: Loop, start: _Counter, step: Callable[..., State]
    ) -> State:
        """Repeats `step`, with a counter if there is a `start`, while it continues."""
        before, carried = self.variables, self._carried(node)

        def test(
            head: tuple[_Counter, Variables],
        ) -> tuple[Number, tuple[_Counter, State]]:
            state = step(head[0], before | head[1])
            return flow.took(state, Exit.CONTINUE), (head[0], state)

        def advance(tail: tuple[_Counter, State]) -> tuple[_Counter, Variables]:
            counter, variables = tail[0], tail[1][Exit.CONTINUE]
            counter = counter + 1 if isinstance(counter, Number) else ()
            return counter, {name: variables[name] for name in carried}

        state = flow.without(
            while_loop((start, carried), test, advance)[1], Exit.CONTINUE
        )
        if not flow.exits(state):
            raise emit.Unreachable
        return self._finish(node, state)

    def _ended(self, node: Loop, variables: Variables) -> State:
        self.variables = variables
        return flow.leave(Exit.NEXT, self.keep(self.unit.live.at_else[node]))

    def _while(self, node: ast.While) -> State:
        def test(variables: Variables) -> tuple[Number, Variables]:
            self.variables = dict(variables)
            return self.test(node.test), self.variables

        def step(_: object, variables: Variables) -> State:
            goes_on, variables = test(variables)
            return branch(
                goes_on,
                lambda: self.run_iteration(node, variables),
                lambda: self._ended(node, variables),
            )

        if flow.find_escape(node.body):
            return self._with_exits(node, (), step)
        before, carried = self.variables, self._carried(node)

        def body(variables: Variables) -> Variables:
            result = self.run_iteration(node, variables)[Exit.CONTINUE]
            return {name: result[name] for name in carried}

        final = while_loop(carried, lambda head: test(before | head), body)
        return self.run_part(node, node.orelse, final)

    def _for(self, node: ast.For) -> State:
        with self.at(node.iter):
            iterable = self.evaluate(node.iter)
            iteration = sequences.iterate(iterable)
        if isinstance(iterable, Record) and iterable.cls is prange:
            self.check_neighbours(node, iterable)
        before, inside = self.variables, self.inside(node, iteration)
        if flow.find_escape(node.body) and not iteration.is_parallel:
            return self._for_with_exits(node, iteration)

        def look_up(name: ast.Name) -> object:
            if self.unit.resolve(name.id):
                return inside.get(name.id)
            with self.at(name):
                return self.lift(self.read_outside(name.id))

        is_natural, indices = TRUE, set[ast.expr]()
        if isinstance(iterable, Record) and iterable.cls in (range, prange):
            is_natural, indices = affine.find_natural_indices(node, iteration, look_up)

        def run_copy(is_usual: bool) -> Variables:
            self.variables = dict(before)
            self.natural_indices = indices if is_usual else set()
            if iteration.is_parallel:
                self.variables = self.run_prange(node, iteration)
            else:
                self.variables = self._counted(node, iteration, is_cold=not is_usual)
            final: Variables = self._ended(node, self.variables)[Exit.NEXT]
            return final

        final = branch(is_natural, partial(run_copy, True), partial(run_copy, False))
        return self.run_part(node, node.orelse, final)

    def _sums_for_prange(self, node: ast.For, carried: Variables) -> bool:
        """An innermost loop's part of a prange's float sum may be regrouped too."""
        parts = set(liveness.walk_scope(node.body))
        updated = {name for name, _ in liveness.assignments(self.updates & parts)}
        reals = {
            name
            for name, each in carried.items()
            if isinstance(each, Number) and each.dtype.kind == "f"
        }
        is_innermost = not any(isinstance(each, Loop) for each in parts)
        return is_innermost and bool(reals) and reals <= updated

    def _counted(self, node: ast.For, iteration: Iteration, is_cold: bool) -> Variables:
        before, inside = self.variables, self.inside(node, iteration)
        start, stop, item, _ = iteration
        carried = self._carried(node)

        def body(counter: Number, variables: Variables) -> Variables:
            state = self.run_iteration(node, inside | variables, item(counter))
            following = {name: state[Exit.CONTINUE][name] for name in carried}
            if self._sums_for_prange(node, following):
                emit.ops(
                    "tpal.wanted", attributes={"quiet": emit.parse_attribute("unit")}
                )
            return following

        return before | for_loop(start, stop, carried, body, is_cold=is_cold)

    def _for_with_exits(self, node: ast.For, iteration: Iteration) -> State:
        before, inside = self.variables, self.inside(node, iteration)
        facts = {name: x for name, x in inside.items() if x is not before[name]}
        start, stop, item, _ = iteration

        def step(counter: Number, variables: Variables) -> State:
            position = counter.within(high=stop.high - 1)
            return branch(
                counter < stop,
                lambda: self.run_iteration(node, variables | facts, item(position)),
                lambda: self._ended(node, variables),
            )

        return self._with_exits(node, start, step)

    @abstractmethod
    def check_neighbours(self, node: ast.For, counters: Record) -> None: ...

    @abstractmethod
    def run_prange(self, node: ast.For, iteration: Iteration) -> Variables: ...
