"""Which instances become functions, and the public function of a kernel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tpal.errors import Span
from tpal.frontend.emit import control, values
from tpal.frontend.emit.blocks import emit_body
from tpal.frontend.emit.builder import Ssa, declare, listed, typed, types_of
from tpal.frontend.emit.catching import Catcher, Speculation
from tpal.frontend.emit.control import Exit
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.interface import Interface
from tpal.frontend.emit.module import Module
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.plans import OUTPUT, THREAD, Instance, find_reachable
from tpal.types import INT, Type
from tpal.types.records import Stream

#: The attribute of a function of the library that is too large to be inlined.
SHARED = "_tpal_is_shared"
#: That of one which only changes the container that is its first argument. Its
#: calls from parallel code take effect in the serial order.
POSTED = "_tpal_is_posted"
#: A recursion that never ends must use up the stack, so that it raises.
_ATTRIBUTES = 'passthrough = [["disable-tail-calls", "true"]]'


class _Private(NamedTuple):
    instance: Instance
    #: The types of a catcher's operands. With any, it first returns if it has failed.
    catching: tuple[str, ...]


class Functions:
    """`arrays` are the types of those from outside, by their places in the trace."""

    def __init__(self, arrays: dict[int, Type]) -> None:
        self.module = Module()
        self.module.streams = {at for at, x in arrays.items() if isinstance(x, Stream)}
        self._arrays = arrays
        self._needed: dict[Instance, list[int]] = {}
        self._pending: list[tuple[_Private, str, Span]] = []

    def _find_arrays(self, instance: Instance) -> list[int]:
        if instance not in self._needed:
            reachable = find_reachable([instance])
            self._needed[instance] = sorted(
                {at for x in reachable for at in x.arrays} - {OUTPUT}
            )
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
        catcher = None if hasattr(callee.function.owner, POSTED) else emitter.catcher
        extra = catcher.operands if catcher else []
        private = _Private(callee, tuple(each.type for each in extra))
        symbol, is_new = self.module.name(private, callee.function.name)
        if is_new:
            span = emitter.span if callee.function.is_library else callee.function.span
            self._pending.append((private, symbol, span))
        pairs = zip(arguments, callee.parameters, strict=True)
        operands = [
            part for pair in pairs for part in values.convert(emitter, *pair).parts
        ]
        operands += [emitter.arrays[at] for at in self._find_arrays(callee)]
        operands += extra
        types = ("i1",) * bool(catcher) + values.layout(callee.result)
        signature = f"({types_of(operands)}) -> ({listed(types)})"
        results = emitter.write(
            f"func.call {symbol}({listed(operands)}) : {signature}", types
        )
        emitter.num_risks += not hasattr(callee.function.owner, POSTED)
        if catcher:
            control.leave_if(emitter, results.pop(0), lambda: catcher.exit)
        return Value(callee.result, tuple(results))

    def _finish(
        self,
        emitter: Emitter,
        head: str,
        parameters: Sequence[Ssa],
        results: Sequence[Ssa],
        attributes: str = "",
    ) -> None:
        emitter.write(f"func.return {typed(results)}")
        lines = [
            *emitter.preamble.lines,
            *emitter.region.lines,
            f"}} {emitter.location}",
        ]
        signature = f"{head}({declare(parameters)}) -> ({types_of(results)})"
        self.module.definitions += [
            f"func.func {signature} attributes {{{_ATTRIBUTES}{attributes}}} {{",
            *lines,
        ]

    def _write_private(self, private: _Private, symbol: str, span: Span) -> None:
        instance = private.instance
        emitter = Emitter(self.module, span, self._invoke)
        arguments = [
            Value(x, tuple(map(emitter.fresh, values.layout(x))))
            for x in instance.parameters
        ]
        for at in self._find_arrays(instance):
            emitter.arrays[at] = emitter.fresh(
                values.layout(self._arrays.get(at, INT))[0]
            )
        parameters = [
            *(part for each in arguments for part in each.parts),
            *emitter.arrays.values(),
        ]
        extra = [*map(emitter.fresh, private.catching)]
        results = (
            self._write_catching(emitter, instance, arguments, extra)
            if extra
            else emit_body(emitter, instance, arguments).parts
        )
        attributes = ", no_inline, tpal.posted" * hasattr(
            instance.function.owner, POSTED
        )
        self._finish(
            emitter, f"private {symbol}", [*parameters, *extra], results, attributes
        )

    def _write_catching(
        self,
        emitter: Emitter,
        instance: Instance,
        arguments: list[Value],
        extra: list[Ssa],
    ) -> Sequence[Ssa]:
        start, nothing = emitter.region, values.make_poison(emitter, instance.result)
        failed = Exit(start, [emitter.boolean(True), *nothing.parts])
        emitter.catcher = Catcher(
            failed, Speculation(*extra) if extra[1:] else extra[0]
        )
        result = emit_body(emitter, instance, arguments)
        emitter.region.end = Exit(start, [emitter.boolean(False), *result.parts])
        return control.meet(emitter, start, failed, has_others=False)

    def write_kernel(
        self, kernel: Instance, prologue: Instance | None, is_disjoint: bool
    ) -> Interface:
        """The `prologue` first gets a tuple of the arguments."""
        emitter = Emitter(self.module, kernel.function.span, self._invoke)
        interface = Interface(emitter, unboxes=kernel.settings.traits.is_numba)
        arguments = [interface.receive(type) for type in kernel.parameters]
        emitter.arrays = {
            at: interface.receive(type).ssa for at, type in self._arrays.items()
        } | {THREAD: emitter.integer(-1)}
        if not is_disjoint:
            interface.hold_parameters(find_reachable([kernel]))
        if prologue:
            emit_body(
                emitter, prologue, [values.pack(prologue.parameters[0], arguments)]
            )
        run = self._call if kernel.callers else emit_body
        interface.finish(run(emitter, kernel, arguments))
        symbol, _ = self.module.name(None, kernel.function.name)
        self._finish(
            emitter, symbol, [*interface.parameters], [x for x, _ in interface.results]
        )
        while self._pending:
            self._write_private(*self._pending.pop())
        return interface
