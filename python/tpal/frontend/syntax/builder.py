"""Making nodes, with variables turned into SSA values on the way."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from tpal.errors import Span
from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Block, Function, Jump, Label, Value
from tpal.frontend.ir.operations import Operation
from tpal.frontend.syntax.names import Variable
from tpal.frontend.syntax.source import Source
from tpal.types import UNBOUND

#: Where a branch goes: to a label, or into what a callback builds.
Target: TypeAlias = Label | Callable[[], None]
Variables: TypeAlias = dict[Variable, Value]


class Builder:
    def __init__(self, function: Function, source: Source) -> None:
        self.function = function
        self.span: Span = function.span
        #: None where control has left.
        self.block: Block | None = function.body
        self.variables: Variables = {}
        #: For each enclosing `try`: the label of its handlers, and its exception.
        self.handlers: list[tuple[Label, Value]] = []
        self._source = source
        self._unbound = self.known(UNBOUND)
        self._maybe_unbound = {self._unbound}
        #: The jumps to each label that is still open, and what they may pass.
        self._jumps: dict[Label, list[tuple[Jump, Variables]]] = {}

    @contextmanager
    def at(self, node: ast.expr | ast.stmt | ast.arg) -> Iterator[None]:
        outer, self.span = self.span, self._source.span(node, self.function.name)
        yield
        self.span = outer

    def add(self, node: nodes.Node) -> None:
        if self.block is None:
            return
        self.block.append(node)
        if isinstance(node, nodes.Call) and self.handlers:
            label, node.exception = self.handlers[-1]
            node.failure = Jump(label, [], self.span)
            self._jumps[label].append((node.failure, self.variables.copy()))

    def _end(self, node: nodes.Node) -> None:
        self.add(node)
        self.block = None

    def known(self, value: object) -> Value:
        result = Value()
        self.add(nodes.Known(result, value))
        return result

    def call(self, function: object, *arguments: Value) -> Value:
        result = Value()
        self.add(nodes.Call(result, self.known(function), [*arguments], self.span))
        return result

    def refuse(self, message: str, hint: str) -> Value:
        self._end(nodes.Refusal(message, hint, self.span))
        return self._unbound

    # Variables

    def get(self, variable: Variable) -> Value:
        """Its value may be unbound."""
        return self.variables.get(variable, self._unbound)

    def read(self, variable: Variable) -> Value:
        value = self.get(variable)
        if value in self._maybe_unbound:
            value = self.call(Operation.READ, value, self.known(variable.name))
        return value

    def write(self, variable: Variable, value: Value, *, is_bound: bool = True) -> None:
        value.name = value.name or variable.name
        self.variables[variable] = value
        if not is_bound:
            self._maybe_unbound.add(value)

    def delete(self, variable: Variable) -> None:
        self.variables.pop(variable, None)

    # Control flow

    def jump(self, label: Label) -> None:
        if self.block is not None:
            jump = Jump(label, [], self.span)
            self._jumps[label].append((jump, self.variables.copy()))
            self._end(jump)

    def leave(self, result: Value) -> None:
        self._end(Jump(self.function.exit, [result], self.span))

    def _build(self, target: Target, variables: Variables) -> Block:
        block: Block = []
        self.block, self.variables = block, variables.copy()
        if isinstance(target, Label):
            self.jump(target)
        else:
            target()
        return block

    def fork(self, condition: Value, yes: Target, no: Target) -> None:
        """Both targets must end in jumps."""
        if (block := self.block) is not None:
            span, before = self.span, self.variables
            block.append(
                nodes.If(
                    condition, self._build(yes, before), self._build(no, before), span
                )
            )

    def _pass(self, label: Label, variable: Variable, parameter: Value) -> None:
        label.parameters.append(parameter)
        for jump, variables in self._jumps[label]:
            jump.arguments.append(variables.get(variable, self._unbound))

    @contextmanager
    def scope(self) -> Iterator[Label]:
        """What is built inside goes on after it, as do the jumps to the label."""
        label, outer, before = Label(), self.block, self.variables
        jumps = self._jumps[label] = []
        if outer is not None:
            self.block, self.variables = [], before.copy()
            outer.append(nodes.Scope(label, self.block))
        yield label
        self.jump(label)
        self.block, self.variables = outer if jumps else None, before
        changed: dict[Variable, None] = {}
        for _, variables in jumps:
            changed |= {
                x: None for x, value in variables.items() if before.get(x) is not value
            }
            changed |= {x: None for x in before if x not in variables}
        for variable in changed:
            passed = (variables.get(variable, self._unbound) for _, variables in jumps)
            is_bound = self._maybe_unbound.isdisjoint(passed)
            self.write(variable, Value(), is_bound=is_bound)
            self._pass(label, variable, self.get(variable))
        del self._jumps[label]

    def loop(
        self,
        changed: Iterable[Variable],
        body: Callable[[Label], None],
        counting: tuple[Value, Value, Target] | None = None,
    ) -> None:
        """Repeats `body`, which assigns the variables that are `changed`.

        `counting` has the positions, the counter, and what follows the last.
        """
        if (block := self.block) is None:
            return
        head = Label()
        entry = Jump(head, [], self.span)
        self._jumps[head] = [(entry, self.variables.copy())]
        parameters = {variable: Value() for variable in changed}
        for variable, parameter in parameters.items():
            is_deleted = any(
                isinstance(getattr(x, "ctx", None), ast.Del) for x in variable.stores
            )
            is_bound = self.get(variable) not in self._maybe_unbound and not is_deleted
            self.write(variable, parameter, is_bound=is_bound)
        start = self.variables

        def iterate() -> None:
            body(head)
            self.jump(head)

        repeated = self._build(iterate, start)
        if counting:
            positions, counter, done = counting
            loop = nodes.For(
                entry, positions, counter, repeated, self._build(done, start)
            )
            block.append(loop)
            if getattr(repeated[0], "value", None) is Operation.PROBE:
                assert isinstance(repeated[1], nodes.Call)
                loop.probe = repeated[1]
        else:
            block.append(nodes.Loop(entry, repeated))
        for variable, parameter in parameters.items():
            self._pass(head, variable, parameter)
        del self._jumps[head]
