"""Emitting statements, other than loops."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import or_
from typing import NoReturn

import numpy as np

from tpal._frontend import (
    buffers,
    emit,
    flow,
    liveness,
    passing,
    races,
    raising,
    refusals,
)
from tpal._frontend.assignments import Assignments
from tpal._frontend.flow import Exit, State, Variables
from tpal._frontend.kinds import Kind, generalize, join, require
from tpal._frontend.machine import Number, fail
from tpal._frontend.regions import branch, when
from tpal._frontend.values import UNBOUND, Value
from tpal._lowered import Failure, Formatted
from tpal._types import NONE, Constant
from tpal.errors import UnsupportedError


class Statements(Assignments):
    """Each statement's method returns its state, or None if it just goes on."""

    _returned: Kind = None

    def run(self, body: Sequence[ast.stmt], variables: Variables) -> State:
        state = flow.leave(Exit.NEXT, variables)
        pending = list(body)
        while pending and Exit.NEXT in state:
            state = flow.resume(state, Exit.NEXT, partial(self._run_straight, pending))
        return state

    def _run_straight(self, pending: list[ast.stmt], variables: Variables) -> State:
        """Takes statements from `pending`, up to the first that may jump."""
        first_buffer = len(emit.current().buffers)
        while True:
            self.variables = dict(variables)
            node = pending.pop(0)
            state = self._execute(node, pending)
            if flow.exits(state) != [Exit.NEXT]:
                return state
            variables = state[Exit.NEXT]
            buffers.free_unreachable(first_buffer, passing.arrays_in(variables))
            if not pending:
                return state

    def _execute(self, node: ast.stmt, pending: list[ast.stmt]) -> State:
        with self.at(node):
            if isinstance(node, ast.If):
                return self._if(node, pending)
            visit: Callable[[ast.stmt], State | None] | None
            visit = getattr(self, f"_{type(node).__name__.lower()}", None)
            if visit is None:
                raise refusals.unsupported(node)
            return visit(node) or self.go_on(node)

    def go_on(self, node: ast.stmt) -> State:
        return flow.leave(Exit.NEXT, self.keep(self.unit.live.after[node]))

    def run_part(
        self, node: ast.stmt, body: Sequence[ast.stmt], variables: Variables
    ) -> State:
        """Runs a block, perhaps empty, that ends where `node` does."""
        self.variables = variables
        return self.run(body, variables) if body else self.go_on(node)

    def _singled_out(self, test: ast.expr, op: type[ast.cmpop]) -> int:
        """Returns the pranges of which `test` picks one iteration, as `i == 0` does."""
        match test:
            case ast.BoolOp(ast.And(), values) if op is ast.Eq:
                return reduce(or_, (self._singled_out(each, op) for each in values))
            case ast.Compare(left, [found], [right]) if isinstance(found, op):
                names = {
                    each.id for each in (left, right) if isinstance(each, ast.Name)
                }
                return sum(
                    races.prange_bit(nesting)
                    for nesting, loop in enumerate(self.pranges)
                    if names & liveness.assigned([loop.target])
                )
        return 0

    def _if(self, node: ast.If, pending: list[ast.stmt]) -> State:
        condition = self.test(node.test)
        before, arms = self.variables, [node.body, node.orelse]
        # What follows joins the arm that goes on. That saves a test, and is the
        # form from which the pipeline peels the base case of a recursion.
        if any(map(flow.always_jumps, arms)):
            arms = [arm if flow.always_jumps(arm) else arm + pending for arm in arms]
            pending.clear()

        def run_arm(body: list[ast.stmt], op: type[ast.cmpop]) -> State:
            if condition.constant is None:
                emit.current().pranges &= ~self._singled_out(node.test, op)
            return self.run_part(node, body, before)

        return branch(
            condition,
            partial(run_arm, arms[0], ast.Eq),
            partial(run_arm, arms[1], ast.NotEq),
        )

    def _return(self, node: ast.Return) -> State:
        value = self.compute(node.value) if node.value else NONE
        self._returned = join(self._returned, generalize(value))
        is_implicit = node.value is None and node.lineno == self.unit.node.lineno
        ending = ", which can end without a `return`," * is_implicit
        require(self._returned, f"the result of `{self.unit.name}`{ending}")
        return flow.leave(Exit.RETURN, value)

    def _with(self, node: ast.With) -> State:
        for item in node.items:
            manager = item.context_expr
            is_errstate = (
                isinstance(manager, ast.Call)
                and self.resolve(manager.func) is np.errstate
            )
            if not is_errstate or item.optional_vars or "raise" in ast.unparse(manager):
                raise refusals.unsupported(node)
        return self.run(node.body, self.variables)

    def _expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def _pass(self, node: ast.Pass) -> None:
        pass

    def _global(self, node: ast.Global) -> None:
        if any(name in self.unit.locals for name in node.names):
            raise refusals.unsupported(node)

    def _delete(self, node: ast.Delete) -> None:
        if not all(isinstance(each, ast.Name) for each in node.targets):
            raise refusals.unsupported(node)
        self.variables.update(dict.fromkeys(liveness.assigned([node]), UNBOUND))

    def _functiondef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise UnsupportedError(
                "a nested function cannot have a decorator",
                "remove it: the function is compiled with its kernel",
            )
        self.define(node.name, node)

    def _exception_argument(self, node: ast.expr, late: list[Number]) -> object:
        if not isinstance(node, ast.JoinedStr):
            with self.at(node):
                return raising.as_argument(self.compute(node), late)
        fields = [x for x in node.values if isinstance(x, ast.FormattedValue)]
        items = tuple(self._exception_argument(each.value, late) for each in fields)
        return Formatted(self.template(node), items)

    def _fail(
        self, cls: type[BaseException], nodes: list[ast.expr], site: ast.stmt
    ) -> NoReturn:
        late: list[Number] = []
        arguments = tuple(self._exception_argument(each, late) for each in nodes)
        raising.raise_with(Failure(cls, arguments), late, self.unit.span(site))

    def _raise(self, node: ast.Raise) -> None:
        call = node.exc if isinstance(node.exc, ast.Call) else None
        raised = call.func if call else node.exc
        value: Value = self.evaluate(raised) if raised else NONE
        cls = value.value if isinstance(value, Constant) else None
        if isinstance(cls, BaseException) and not call:
            fail(type(cls), *cls.args)
        is_exception = isinstance(cls, type) and issubclass(cls, BaseException)
        if not isinstance(cls, type) or not is_exception or (call and call.keywords):
            raise UnsupportedError(
                "a kernel can raise only an exception class, with positional arguments",
                'write it as in `raise ValueError("why")`',
            )
        self._fail(cls, call.args if call else [], node)

    def _assert(self, node: ast.Assert) -> None:
        if __debug__:
            holds: Number = self.test(node.test)
            before, self.variables = self.variables, dict(self.variables)
            messages = [node.msg] if node.msg else []
            when(~holds, lambda: self._fail(AssertionError, messages, node))
            self.variables = before
