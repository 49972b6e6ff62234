"""Which instances become functions, and the public function of a kernel."""

from __future__ import annotations

from collections.abc import Sequence

from tpal._lowered import Leaf
from tpal._program import Layout
from tpal.errors import Span
from tpal.frontend.emit import values
from tpal.frontend.emit.blocks import emit_body
from tpal.frontend.emit.builder import Ssa, declare, listed, typed, types_of
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.interface import Interface
from tpal.frontend.emit.module import Module
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.plans import Instance
from tpal.types import (
    Type,
)

#: The attribute of a function of the library that is too large to be inlined.
SHARED = "_tpal_is_shared"
#: A recursion that never ends must use up the stack, so that it raises.
_ATTRIBUTES = '{passthrough = [["disable-tail-calls", "true"]]}'


def find_reachable(root: Instance) -> list[Instance]:
    found = {root: None}
    pending = [root]
    while pending:
        fresh = [each for each in pending.pop().callees if each not in found]
        found |= dict.fromkeys(fresh)
        pending += fresh
    return [*found]


class Functions:
    """`arrays` are the types of those from outside, by their places in the trace."""

    def __init__(self, arrays: dict[int, Type]) -> None:
        self.module = Module()
        self._arrays = arrays
        self._needed: dict[Instance, list[int]] = {}
        self._pending: list[tuple[Instance, str, Span]] = []

    def _find_arrays(self, instance: Instance) -> list[int]:
        if instance not in self._needed:
            reachable = find_reachable(instance) if self._arrays else []
            self._needed[instance] = sorted({at for x in reachable for at in x.arrays})
        return self._needed[instance]

    def _invoke(
        self,
        emitter: Emitter,
        callee: Instance,
        arguments: list[Value],
        inlines_closures: bool,
    ) -> Value:
        function = callee.function
        if function.is_library:
            is_inlined = function.is_nested or not hasattr(function.owner, SHARED)
        else:
            is_inlined = function.is_nested and inlines_closures
        if is_inlined and callee not in emitter.active:
            return emit_body(emitter, callee, arguments)
        return self._call(emitter, callee, arguments)

    def _call(
        self, emitter: Emitter, callee: Instance, arguments: Sequence[Value]
    ) -> Value:
        symbol, is_new = self.module.name(callee, callee.function.name)
        if is_new:
            span = emitter.span if callee.function.is_library else callee.function.span
            self._pending.append((callee, symbol, span))
        pairs = zip(arguments, callee.parameters, strict=True)
        operands = [
            part for pair in pairs for part in values.convert(emitter, *pair).parts
        ]
        operands += [emitter.arrays[at] for at in self._find_arrays(callee)]
        types = values.layout(callee.result)
        signature = f"({types_of(operands)}) -> ({listed(types)})"
        text = f"func.call {symbol}({listed(operands)}) : {signature}"
        return Value(callee.result, tuple(emitter.write(text, types)))

    def _finish(
        self,
        emitter: Emitter,
        head: str,
        parameters: Sequence[Ssa],
        results: Sequence[Ssa],
    ) -> None:
        emitter.write(f"func.return {typed(results)}")
        lines = [
            *emitter.preamble.lines,
            *emitter.region.lines,
            f"}} {emitter.location}",
        ]
        signature = f"{head}({declare(parameters)}) -> ({types_of(results)})"
        self.module.definitions += [
            f"func.func {signature} attributes {_ATTRIBUTES} {{",
            *lines,
        ]

    def _write_private(self, instance: Instance, symbol: str, span: Span) -> None:
        emitter = Emitter(self.module, span, self._invoke)
        arguments = [
            Value(x, tuple(map(emitter.fresh, values.layout(x))))
            for x in instance.parameters
        ]
        for at in self._find_arrays(instance):
            emitter.arrays[at] = emitter.fresh(values.layout(self._arrays[at])[0])
        parameters = [
            *(part for each in arguments for part in each.parts),
            *emitter.arrays.values(),
        ]
        result = emit_body(emitter, instance, arguments)
        self._finish(emitter, f"private {symbol}", parameters, result.parts)

    def write_kernel(self, kernel: Instance) -> tuple[list[Leaf], list[Leaf], Layout]:
        """Returns what its parameters and its results are, and how those make one."""
        emitter = Emitter(self.module, kernel.function.span, self._invoke)
        interface = Interface(emitter)
        arguments = [interface.receive(type) for type in kernel.parameters]
        emitter.arrays = {
            at: interface.receive(type).ssa for at, type in self._arrays.items()
        }
        run = self._call if kernel.callers else emit_body
        layout = interface.give(run(emitter, kernel, arguments))
        symbol, _ = self.module.name(None, kernel.function.name)
        self._finish(
            emitter, symbol, [*interface.parameters], [x for x, _ in interface.results]
        )
        while self._pending:
            self._write_private(*self._pending.pop())
        return (
            [*interface.parameters.values()],
            [x for _, x in interface.results],
            layout,
        )
