"""`for` loops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from tpal.frontend.emit import control, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.casts import INT64
from tpal.frontend.emit.catching import Catcher, Speculation
from tpal.frontend.emit.control import Exit, Loop
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.foreign import call_foreign
from tpal.frontend.emit.streams import Splitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.plans import THREAD, Instance, find_reachable, find_uses
from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Block, Label
from tpal.frontend.ir.operations import Operation, Step, Wish
from tpal.frontend.syntax.uses import get_operands
from tpal.types import NEVER, UNBOUND, Literal, Record, members

#: A loop that may end early first tries this many iterations, and then each time
#: as many as it has done. Passing over the needless ones so takes no longer than
#: the others did.
_FIRST_BLOCK = 4096


class Frame(Protocol):
    """What a loop needs of the function that it is in."""

    values: dict[nodes.Value, Value]
    #: What to do with the results of some calls.
    after_call: dict[nodes.Call, Callable[[Value], None]]
    #: In a speculative iteration, the labels that are within it.
    inner_labels: set[Label] | None

    def run(self, block: Block) -> None: ...
    def receive(self, label: Label, parts: Sequence[Ssa]) -> None: ...


def count_threads(emitter: Emitter) -> Ssa:
    [count] = call_foreign(emitter, "tpal_get_num_workers", [], ["i32"])
    return emitter.convert("arith.extsi", count, "i64")


def _hinders_speculation(instance: Instance, node: nodes.Node) -> bool:
    """A branch for each check would cost an inner loop its vectors."""
    if isinstance(node, nodes.For) and id(node.body) in instance.exits:
        return not instance.leaves_early(node)
    return isinstance(node, nodes.Known) and node.value is Operation.TRY


class Counting:
    """Writes one loop."""

    def __init__(
        self, emitter: Emitter, instance: Instance, frame: Frame, node: nodes.For
    ) -> None:
        self._emitter = emitter
        self._instance = instance
        self._frame = frame
        self._node = node
        self._head = node.entry.label
        self._positions = frame.values[node.positions]
        assert isinstance(self._positions.type, Record)
        self._kind = self._positions.type.cls
        self._is_marked = self._kind is not range
        self._body = nodes.flatten(node.body) if self._is_marked else []
        self._callees, self._arrays = find_uses(instance, self._body)

    def write(self, carried: Sequence[Ssa]) -> None:
        emitter, node = self._emitter, self._node
        start, stop = (
            values.cast(emitter, x, INT64) for x in self._positions.items[:2]
        )
        probe = node.probe and self._instance.types.get(node.probe.result)
        is_probed = (
            probe is not None and not isinstance(probe, Literal) and not self._is_marked
        )

        def count() -> None:
            write = self._count_by_threads if THREAD in self._arrays else self._count
            self._frame.receive(
                self._head, write(start, stop, carried, self._get_wish())
            )

        if (
            is_probed
            or self._instance.leaves_early(node)
            or not emitter.write_unless_risky(count)
        ):
            # A loop of the library that leaves early runs over the user's prange.
            is_users = self._is_marked and (
                not self._instance.function.is_library
                or self._instance.leaves_early(node)
            )
            if is_users and self._can_speculate():
                start, carried = self._skip_ahead(start, stop, carried)
            elif is_users:
                emitter.module.remark(
                    emitter.span, "loop stays serial: it may end early"
                )
            if not self._count_until_left(start, None if is_probed else stop, carried):
                return
        self._frame.run(node.done)

    def _get_wish(self) -> str | None:
        emitter = self._emitter
        if self._kind is Wish.INDEPENDENT or (
            self._kind is Wish.OUTERMOST and not emitter.pranges
        ):
            return "{independent}"
        if self._is_marked:
            return "{quiet}" * (self._kind is Wish.QUIET)
        if self._instance.function.is_library:
            return None
        # The terms of a prange's float sum may be grouped within its inner loops too.
        around = set[str]().union(*emitter.pranges)
        for parameter in self._head.parameters:
            types = values.layout(self._instance.types[parameter])
            is_free = (
                parameter.name in around or self._instance.settings.traits.reassociates
            )
            if is_free and any("f" in x and "memref" not in x for x in types):
                return "{quiet}"
        return None

    def _enter(self, counter: Ssa, carried: Sequence[Ssa]) -> None:
        self._frame.receive(self._head, carried)
        type = self._instance.types[self._node.counter]
        self._frame.values[self._node.counter] = Value(type, (counter,))

    def _unbind_private(self) -> None:
        """What an empty inner loop left unassigned raises, so ties no iterations."""
        for inner in self._body:
            for given in inner.entry.arguments if isinstance(inner, nodes.For) else ():
                type = self._instance.types.get(given, NEVER)
                if given in self._node.private and UNBOUND in members(type):
                    self._frame.values[given] = values.convert(
                        self._emitter, Value(UNBOUND), type
                    )

    def _run_marked(self) -> None:
        self._unbind_private()
        self._emitter.pranges.append({each.name for each in self._head.parameters})
        self._frame.run(self._node.body)
        self._emitter.pranges.pop()

    def _count(
        self, start: Ssa, stop: Ssa, carried: Sequence[Ssa], wish: str | None
    ) -> list[Ssa]:
        emitter, own = self._emitter, self._frame.values
        splits = self._is_marked and self._kind is not Wish.QUIET
        defined = {getattr(each, "result", None) for each in self._body}
        used = (x for each in self._body if splits for x in get_operands(each))
        captured = {
            x: own[x]
            for x in used
            if x in own and x not in defined and x not in self._head.parameters
        }
        splitter = Splitter(emitter, captured.values(), self._arrays if splits else ())
        bounds = emitter.index(start), emitter.index(stop)
        loop = Loop(emitter, self._head, carried)
        counter = emitter.fresh("index")
        if wish is not None:
            emitter.write(f"tpal.wanted {wish}")
        self._enter(emitter.index(counter, "i64"), loop.arguments)
        if self._is_marked:
            with splitter.entering(emitter.index(counter, "i64")):
                own |= {name: splitter.translate(x) for name, x in captured.items()}
                self._run_marked()
                own |= captured
        else:
            self._frame.run(self._node.body)
        return loop.finish_counted(counter, *bounds)

    def _count_by_threads(
        self, start: Ssa, stop: Ssa, carried: Sequence[Ssa], wish: str | None
    ) -> list[Ssa]:
        """A body that asks for its thread's number must be the only one with it."""
        emitter, label = self._emitter, object()
        outer = emitter.arrays[THREAD]
        is_outermost = emitter.compare("slt", outer, 0)
        parts = emitter.select(is_outermost, count_threads(emitter), 1)
        trips = emitter.maximum(emitter.sub(stop, start), 0)
        size = emitter.op("arith.ceildivui", trips, parts)
        bounds = emitter.index(0), emitter.index(parts)
        loop = Loop(emitter, label, carried)
        counter = emitter.fresh("index")
        emitter.write(f"tpal.wanted {wish}")
        part = emitter.index(counter, "i64")
        first = emitter.add(start, emitter.mul(part, size))
        emitter.arrays[THREAD] = emitter.add(emitter.maximum(outer, 0), part)
        end = emitter.minimum(emitter.add(first, size), stop)
        results = self._count(first, end, loop.arguments, None)
        emitter.arrays[THREAD] = outer
        emitter.region.end = Exit(label, results)
        return loop.finish_counted(counter, *bounds)

    def _count_until_left(
        self, start: Ssa, stop: Ssa | None, carried: Sequence[Ssa]
    ) -> bool:
        """With no `stop`, the probe says when. Returns whether it can finish."""
        emitter, node, again = self._emitter, self._node, object()
        loop = Loop(emitter, again, [start, *carried])
        counter, *arguments = loop.arguments
        exits = {
            Step.STOP: Exit(node, arguments),
            Step.SKIP: Exit(self._head, arguments),
        }

        def leave_if(condition: Ssa, step: Step) -> None:
            control.leave_if(emitter, condition, lambda: exits[step])

        def follow(step: Value) -> None:
            for each in exits:
                leave_if(emitter.compare("eq", step.ssa, int(each)), each)

        emitter.poll()
        if stop:
            leave_if(emitter.compare("sge", counter, stop), Step.STOP)
        elif node.probe:
            self._frame.after_call[node.probe] = follow
        body = emitter.region
        self._enter(counter, arguments)
        self._frame.run(node.body)
        if (parts := control.resume(emitter, body, self._head)) is not None:
            following = emitter.op("arith.addi", counter, emitter.integer(1))
            emitter.region.end = Exit(again, [following, *parts])
        loop.finish()
        parts = control.resume(emitter, emitter.region, node)
        self._frame.receive(self._head, parts or ())
        return parts is not None

    # Speculation

    def _can_speculate(self) -> bool:
        catcher = self._emitter.catcher
        if catcher and isinstance(catcher.reason, Speculation):
            return False
        bodies = [(self._instance, self._body)]
        bodies += [(x, nodes.flatten(x.function.body)) for x in self._callees]
        return not (
            THREAD in self._arrays
            or any(x in find_reachable(x.callees) for x in self._callees)
            or any(_hinders_speculation(x, node) for x, body in bodies for node in body)
        )

    def _try_block(
        self, start: Ssa, stop: Ssa, carried: Sequence[Ssa]
    ) -> tuple[Ssa, list[Ssa]]:
        """Returns an iteration before which none leaves or fails, and the results."""
        emitter, frame, label, left = self._emitter, self._frame, object(), object()
        [cell] = emitter.write("memref.alloca() : memref<i64>", ["memref<i64>"])
        emitter.write(f"memref.store {stop}, {cell}[] : {cell.type}")
        bounds = emitter.index(start), emitter.index(stop)
        loop = Loop(emitter, label, [emitter.boolean(False), *carried])
        counter, arguments = emitter.fresh("index"), loop.arguments[1:]
        emitter.write("tpal.wanted {speculative}")
        speculation = Speculation(cell, emitter.index(counter, "i64"))
        same = Exit(self._head, arguments)
        control.leave_if(emitter, speculation.is_needless(emitter), lambda: same)

        self._enter(speculation.iteration, arguments)
        entries = (
            getattr(each, "entry", each)
            for each in self._body
            if nodes.get_blocks(each)
        )
        frame.inner_labels = {
            self._head,
            *(x.label for x in entries if hasattr(x, "label")),
        }
        with emitter.catching(
            Catcher(Exit(left, ()), speculation, frozenset(arguments))
        ):
            self._run_marked()
        frame.inner_labels = None

        if control.resume(emitter, loop.region, left) is not None:
            emitter.write(
                f"memref.atomic_rmw mins {speculation.iteration}, {cell}[] "
                f"{{tpal.hint}} : (i64, {cell.type}) -> i64",
                ["i64"],
            )
            emitter.region.end = same
        following = control.meet(emitter, loop.region, same, has_others=False)
        loop.region.end = Exit(label, [emitter.boolean(True), *following])
        has_run, *results = loop.finish_counted(counter, *bounds)
        [first] = emitter.write(f"memref.load {cell}[] : {cell.type}", ["i64"])
        return emitter.select(has_run, first, start), results

    def _skip_ahead(
        self, start: Ssa, stop: Ssa, carried: Sequence[Ssa]
    ) -> tuple[Ssa, Sequence[Ssa]]:
        """Runs in parallel the iterations before the first that leaves or fails."""
        emitter, again, after = self._emitter, object(), object()
        loop = Loop(emitter, again, [start, stop, *carried])
        done, limit, *arguments = loop.arguments
        control.leave_if(
            emitter,
            emitter.compare("sge", done, limit),
            lambda: Exit(after, [done, *arguments]),
        )
        size = emitter.maximum(emitter.sub(done, start), _FIRST_BLOCK)
        end = emitter.add(
            done, emitter.op("arith.minui", size, emitter.sub(limit, done))
        )
        first, results = self._try_block(done, end, arguments)
        is_whole = emitter.compare("eq", first, end)
        # Otherwise the results have later iterations in them, so this part is redone.
        reached = first if results == arguments else emitter.select(is_whole, end, done)
        kept = (
            emitter.select(is_whole, *pair)
            for pair in zip(results, arguments, strict=True)
        )
        state = [reached, emitter.select(is_whole, limit, first), *kept]
        emitter.region.end = Exit(again, state)
        loop.finish()
        found = control.resume(emitter, emitter.region, after)
        assert found
        return found[0], found[1:]
