"""The body of one instance."""

from __future__ import annotations

from collections.abc import Sequence

from tpal.errors import Span
from tpal.frontend.emit import control, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.casts import INT64
from tpal.frontend.emit.control import Exit, Loop
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.plans import Instance
from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Block, Label
from tpal.frontend.ir.operations import Wish
from tpal.types import NEVER, UNBOUND, Literal, Record, members


class _Frame:
    def __init__(self, emitter: Emitter, instance: Instance) -> None:
        self._emitter = emitter
        self._instance = instance
        self._is_library = instance.function.is_library
        self.values: dict[nodes.Value, Value] = {}

    def _move_to(self, span: Span) -> None:
        """The library's ops are where the user has called it."""
        if not self._is_library:
            self._emitter.span = span

    def _receive(self, label: Label, parts: Sequence[Ssa]) -> None:
        start = 0
        for parameter in label.parameters:
            type = self._instance.types[parameter]
            end = start + len(values.layout(type))
            self.values[parameter], start = Value(type, tuple(parts[start:end])), end

    def _pass(self, jump: nodes.Jump) -> list[Ssa]:
        self._move_to(jump.span)
        pairs = zip(jump.arguments, jump.label.parameters, strict=True)
        types = self._instance.types
        return [
            x
            for a, p in pairs
            for x in values.convert(self._emitter, self.values[a], types[p]).parts
        ]

    def run(self, block: Block) -> None:
        emitter, types = self._emitter, self._instance.types
        for node in block:
            match node:
                case nodes.Known(result, _):
                    self.values[result] = Value(types[result])
                case nodes.Global() | nodes.Call():
                    self._move_to(node.span)
                    operands = (
                        [node.callee, *node.arguments]
                        if isinstance(node, nodes.Call)
                        else []
                    )
                    given = [self.values[each] for each in operands]
                    plan = self._instance.plans[node]
                    self.values[node.result] = emitter.carry_out(
                        plan, given, self._is_library
                    )
                    if plan.result == NEVER:
                        return
                case nodes.Scope(label, body):
                    start = emitter.region
                    self.run(body)
                    parts = control.resume(emitter, start, label)
                    if parts is None:
                        return
                    self._receive(label, parts)
                case nodes.Jump():
                    parts = self._pass(node)
                    emitter.region.end = Exit(node.label, parts)
                case nodes.If():
                    self._branch(node)
                case nodes.Loop(entry, body):
                    loop = Loop(emitter, entry.label, self._pass(entry))
                    self._receive(entry.label, loop.arguments)
                    self.run(body)
                    loop.finish()
                case nodes.For():
                    self._count(node)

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

    def _get_wish(self, node: nodes.For, kind: object) -> str | None:
        if kind in (Wish.PARALLEL, Wish.INDEPENDENT):
            return "tpal.wanted" + " {independent}" * (kind is Wish.INDEPENDENT)
        # The terms of a prange's float sum may be grouped within its inner loops too.
        around = set[str]().union(*self._emitter.pranges)
        for parameter in node.entry.label.parameters:
            types = values.layout(self._instance.types[parameter])
            if parameter.name in around and any(
                "f" in x and "memref" not in x for x in types
            ):
                return None if self._is_library else "tpal.wanted {quiet}"
        return None

    def _unbind_private(self, node: nodes.For) -> None:
        """What an empty inner loop left unassigned raises, so ties no iterations."""
        body = nodes.flatten(node.body)
        for inner in body:
            for given in inner.entry.arguments if isinstance(inner, nodes.For) else ():
                type = self._instance.types.get(given, NEVER)
                if given in node.private and UNBOUND in members(type):
                    self.values[given] = values.convert(
                        self._emitter, Value(UNBOUND), type
                    )

    def _count(self, node: nodes.For) -> None:
        emitter, head = self._emitter, node.entry.label
        positions, initial = self.values[node.positions], self._pass(node.entry)
        assert isinstance(positions.type, Record)
        start, stop = (
            emitter.index(values.cast(emitter, x, INT64)) for x in positions.items[:2]
        )
        wish, span = self._get_wish(node, positions.type.cls), emitter.span
        is_marked = positions.type.cls is not range
        if self._instance.leaves_early(node):
            if is_marked:
                emitter.module.remark(span, "loop stays serial: it may end early")
            return self._count_until_left(node, start, stop, initial)

        loop = Loop(emitter, head, initial)
        counter = emitter.fresh("index")
        if wish:
            emitter.write(wish)
        self._receive(head, loop.arguments)
        if is_marked:
            self._unbind_private(node)
        self.values[node.counter] = Value(
            self._instance.types[node.counter], (emitter.index(counter, "i64"),)
        )
        emitter.pranges += [{each.name for each in head.parameters}] * is_marked
        self.run(node.body)
        del emitter.pranges[len(emitter.pranges) - is_marked :]
        self._receive(head, loop.finish_counted(counter, start, stop))
        self.run(node.done)

    def _count_until_left(
        self, node: nodes.For, start: Ssa, stop: Ssa, initial: list[Ssa]
    ) -> None:
        emitter, head, again = self._emitter, node.entry.label, object()
        stop = emitter.index(stop, "i64")
        loop = Loop(emitter, again, [emitter.index(start, "i64"), *initial])
        counter, *arguments = loop.arguments
        body, done = control.fork(emitter, emitter.compare("slt", counter, stop))
        done.end = Exit(node, arguments)
        emitter.region = body
        self._receive(head, arguments)
        self.values[node.counter] = Value(
            self._instance.types[node.counter], (counter,)
        )
        self.run(node.body)
        if (parts := control.resume(emitter, body, head)) is not None:
            following = emitter.op("arith.addi", counter, emitter.integer(1))
            emitter.region.end = Exit(again, [following, *parts])
        loop.finish()
        parts = control.resume(emitter, emitter.region, node)
        self._receive(head, parts or ())
        self.run(node.done)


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
    emitter.region, emitter.span = start, span
    model = Exit(function.exit, values.make_poison(emitter, instance.result).parts)
    return Value(instance.result, tuple(control.close(emitter, start, model)))
