"""The body of one instance."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tpal.errors import Span
from tpal.frontend.emit import control, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.catching import Catcher
from tpal.frontend.emit.control import Exit, Loop
from tpal.frontend.emit.counting import Counting
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.plans import Instance
from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Block, Label
from tpal.types import NEVER, Literal


class _Frame:
    def __init__(self, emitter: Emitter, instance: Instance) -> None:
        self._emitter = emitter
        self._instance = instance
        self._is_library = instance.function.is_library
        self.values: dict[nodes.Value, Value] = {}
        self.after_call: dict[nodes.Call, Callable[[Value], None]] = {}
        self.inner_labels: set[Label] | None = None

    def _move_to(self, span: Span) -> None:
        """The library's ops are where the user has called it."""
        if not self._is_library:
            self._emitter.span = span

    def receive(self, label: Label, parts: Sequence[Ssa]) -> None:
        start = 0
        for parameter in label.parameters:
            type = self._instance.types[parameter]
            end = start + len(values.layout(type))
            self.values[parameter], start = Value(type, tuple(parts[start:end])), end

    def _pass(self, jump: nodes.Jump) -> list[Ssa]:
        self._move_to(jump.span)
        pairs = zip(jump.arguments, jump.label.parameters, strict=True)
        types = self._instance.types
        convert = values.recast if self._instance.is_numba else values.convert
        return [
            x
            for a, p in pairs
            for x in convert(self._emitter, self.values[a], types[p]).parts
        ]

    def _leaves_speculation(self, labels: set[Label]) -> bool:
        """The serial loop will do what an iteration does on its way out."""
        if self.inner_labels is None or not self.inner_labels.isdisjoint(labels):
            return False
        self._emitter.throw([])
        return True

    def _call(self, node: nodes.Global | nodes.Call) -> Value:
        emitter, plan = self._emitter, self._instance.plans[node]
        self._move_to(node.span)
        operands = (
            [node.callee, *node.arguments] if isinstance(node, nodes.Call) else []
        )
        given = [self.values[each] for each in operands]
        failure = self._instance.get_failure(node)
        if not failure or self.inner_labels is not None:
            return emitter.carry_out(plan, given, self._is_library)
        assert isinstance(node, nodes.Call) and node.exception
        handler = Exit(failure.label, self._pass(failure))
        with emitter.catching(Catcher(handler, self.values[node.exception].ssa)):
            return emitter.carry_out(plan, given, self._is_library)

    def run(self, block: Block) -> None:
        emitter, types = self._emitter, self._instance.types
        if self._leaves_speculation(self._instance.exits[id(block)]):
            return
        for node in block:
            match node:
                case nodes.Known(result, _):
                    self.values[result] = Value(types[result])
                case nodes.Global() | nodes.Call():
                    value = self.values[node.result] = self._call(node)
                    if self._instance.plans[node].result == NEVER:
                        return
                    if isinstance(node, nodes.Call) and node in self.after_call:
                        self.after_call[node](value)
                case nodes.Scope(label, body):
                    start = emitter.region
                    self.run(body)
                    parts = control.resume(emitter, start, label)
                    if parts is None:
                        return
                    self.receive(label, parts)
                case nodes.Jump():
                    if self._leaves_speculation({node.label}):
                        return
                    parts = self._pass(node)
                    emitter.region.end = Exit(node.label, parts)
                case nodes.If():
                    self._branch(node)
                case nodes.Loop(entry, body):
                    loop = Loop(emitter, entry.label, self._pass(entry))
                    self.receive(entry.label, loop.arguments)
                    emitter.poll()
                    self.run(body)
                    loop.finish()
                case nodes.For():
                    Counting(emitter, self._instance, self, node).write(
                        self._pass(node.entry)
                    )

    def _branch(self, node: nodes.If) -> None:
        emitter, condition = self._emitter, self.values[node.condition]
        if isinstance(condition.type, Literal):
            return self.run(node.then if condition.type.value else node.otherwise)
        self._move_to(node.span)
        holds = condition.ssa
        if holds.constant is not None:
            return self.run(node.then if holds.constant else node.otherwise)
        if self._instance.only_raises(node.then):
            emitter.fail_if(holds, lambda: self.run(node.then))
            return self.run(node.otherwise)
        if self._instance.only_raises(node.otherwise):
            emitter.fail_if(emitter.negate(holds), lambda: self.run(node.otherwise))
            return self.run(node.then)
        for arm, block in zip(
            control.fork(emitter, holds), (node.then, node.otherwise), strict=True
        ):
            emitter.region = arm
            self.run(block)


def emit_body(
    emitter: Emitter, instance: Instance, arguments: Sequence[Value]
) -> Value:
    """Writes what `instance` does, in place, and returns its result."""
    function, frame = instance.function, _Frame(emitter, instance)
    own = [*function.captures, *function.parameters]
    for parameter, type, argument in zip(
        own, instance.parameters, arguments, strict=True
    ):
        frame.values[parameter] = values.convert(emitter, argument, type)
    start, span = emitter.region, emitter.span
    emitter.active.append(instance)
    frame.run(function.body)
    emitter.active.pop()
    emitter.span = span
    model = Exit(function.exit, values.make_poison(emitter, instance.result).parts)
    parts = control.meet(emitter, start, model, has_others=bool(emitter.catcher))
    return Value(instance.result, tuple(parts))
