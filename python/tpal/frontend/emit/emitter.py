"""Carrying out plans. An intrinsic's `emit` is given an `Emitter` first."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tpal._lowered import Failure
from tpal.errors import Span
from tpal.frontend.emit import control, values
from tpal.frontend.emit.builder import Builder, Region, Ssa, listed, typed
from tpal.frontend.emit.catching import EXCEPTION_WORDS, Catcher, Speculation
from tpal.frontend.emit.module import Module
from tpal.frontend.emit.values import Value
from tpal.frontend.infer import plans
from tpal.frontend.infer.plans import Instance, Operand, Plan
from tpal.types import NEVER, Type


class Emitter(Builder):
    """Writes one MLIR function. `invoke` calls an instance, or inlines it."""

    def __init__(
        self,
        module: Module,
        span: Span,
        invoke: Callable[[Emitter, Instance, list[Value], bool], Value],
    ) -> None:
        super().__init__(module.locations, span)
        self.module = module
        #: The arrays from outside, by their places in the trace.
        self.arrays: dict[int, Ssa] = {}
        #: The instances that are being written, outermost first.
        self.active: list[Instance] = []
        #: For each enclosing prange, the names of the variables that it carries.
        self.pranges: list[set[str]] = []
        self.catcher: Catcher | None = None
        #: In a whole-array operation that is written as loops, their counters.
        self.positions: Sequence[Ssa] | None = None
        #: How many checks and calls have been written.
        self.num_risks = 0
        self._invoke = invoke
        self._last_failure: tuple[Region, str] | None = None

    # Failing

    def check(
        self,
        condition: Ssa,
        cls: type[BaseException],
        *args: object,
        words: Sequence[Ssa] = (),
    ) -> None:
        """Raises `cls(*args)` unless `condition` holds. `words` are those of `Late`."""
        key = f"check {condition}"
        if condition.constant == 1 or (condition.constant is None and self.find(key)):
            return
        number = self.module.number(Failure(cls, args, self.span))
        if self.catcher:
            self.fail_if(
                self.negate(condition),
                lambda: self.throw([self.integer(number), *words]),
            )
        else:
            self._write_check(condition, f"#{number}", words)
        self.region.known[key] = condition

    def _write_check(self, condition: Ssa, start: str, words: Sequence[Ssa]) -> None:
        shown = f"({listed([*map(self.index, words)])})" if words else ""
        message = f"{start}{' {}' * len(words)}".replace("# ", "#")
        text = f'"{message}"{shown}'
        is_first = not self.region.has_effects
        self.write(f"tpal.check {condition}, {text}")
        self.num_risks += 1
        self._last_failure = (
            (self.region, text) if is_first and condition.constant == 0 else None
        )

    def throw(self, words: Sequence[Ssa]) -> None:
        """Raises the failure whose number is the first of `words`."""
        if not self.catcher:
            return self._write_check(self.boolean(False), "#", words)
        if isinstance(exception := self.catcher.reason, Ssa):
            for at, word in enumerate(words[:EXCEPTION_WORDS]):
                place = f"{exception}[{self.index(at)}]"
                self.write(f"memref.store {word}, {place} : {exception.type}")
        self.region.end = self.catcher.exit
        control.abandon(self)

    @contextmanager
    def catching(self, catcher: Catcher | None) -> Iterator[None]:
        outer, self.catcher = self.catcher, catcher
        yield
        self.catcher = outer

    def write_unless_risky(self, build: Callable[[], object]) -> bool:
        """For what no jump can leave. Writes nothing if a failure must be caught."""
        region, before = self.region, self.num_risks
        saved = len(region.lines), region.known.copy()
        with self.catching(None):
            build()
        if not self.catcher or self.num_risks == before:
            return True
        del region.lines[saved[0] :]
        self.region, region.known, region.end = region, saved[1], None
        return False

    def poll(self) -> None:
        """Leaves a speculative iteration that has turned out to be needless."""
        if (catcher := self.catcher) and isinstance(catcher.reason, Speculation):
            control.leave_if(
                self, catcher.reason.is_needless(self), lambda: catcher.exit
            )

    def check_if(
        self,
        applies: Ssa,
        condition: Ssa,
        cls: type[BaseException],
        *args: object,
        words: Sequence[Ssa] = (),
    ) -> None:
        """Where it does not apply, `condition` may be poison."""
        self.check(
            self.select(applies, condition, self.boolean(True)), cls, *args, words=words
        )

    def fail(
        self, cls: type[BaseException], *args: object, words: Sequence[Ssa] = ()
    ) -> None:
        self.check(self.boolean(False), cls, *args, words=words)

    def fail_if(self, condition: Ssa, build: Callable[[], object]) -> None:
        """Writes what only raises, under `condition`. It is a check, if it can be."""
        if self.catcher:
            return control.leave_if(self, condition, build)
        outer, arm = self.region, Region(self.region)
        self.region = arm
        build()
        control.close(self, arm, control.Exit(arm, ()))
        self.region = outer
        if (
            self._last_failure
            and self._last_failure[0] is arm
            and "tpal.check" in arm.lines[-1]
            and not any("memref.load" in line for line in arm.lines)
        ):
            location = arm.lines[-1].rpartition(" ")[2]
            outer.lines += arm.lines[:-1]
            holds, message = self.negate(condition), self._last_failure[1]
            outer.lines.append(f"tpal.check {holds}, {message} {location}")
            outer.has_effects = True
        else:
            self.write(f"scf.if {condition} {control.enclose(self, arm)}")

    # Branching

    def branch(
        self, condition: Ssa, yes: Callable[[], Ssa], no: Callable[[], Ssa]
    ) -> Ssa:
        return self.choose(condition, lambda: [yes()], lambda: [no()])[0]

    def choose(
        self,
        condition: Ssa,
        yes: Callable[[], Sequence[Ssa]],
        no: Callable[[], Sequence[Ssa]],
    ) -> Sequence[Ssa]:
        return control.branch(self, condition, yes, no, may_leave=bool(self.catcher))

    def nest(
        self,
        build: Callable[[], Sequence[Ssa]],
        terminator: str,
        arguments: Sequence[Ssa] = (),
    ) -> str:
        """Returns the text of a region. `build` returns what its terminator takes."""
        with self.inside(Region(self.region)) as region:
            results = build()
        return control.enclose(
            self, region, f"{terminator} {typed(results)}", arguments
        )

    # Plans

    def apply(self, plan: Plan, *given: Value) -> Value:
        """For a plan that an intrinsic has made. A closure that it calls is inlined."""
        if isinstance(plan, plans.Primitive) and not plan.operands:
            return self._write_primitive(plan, given)
        return self.carry_out(plan, given, inlines_closures=True)

    def carry_out(
        self, plan: Plan, given: Sequence[Value], inlines_closures: bool
    ) -> Value:
        if isinstance(plan, plans.Forward):
            return self._get(plan.operand, given)
        if isinstance(plan, plans.Dispatch):
            return self._dispatch(plan, given, inlines_closures)
        operands = [self._get(operand, given) for operand in plan.operands]
        if isinstance(plan, plans.Invoke):
            return self._invoke(self, plan.instance, operands, inlines_closures)
        return self._write_primitive(plan, operands)

    def _write_primitive(
        self, plan: plans.Primitive, operands: Sequence[Value]
    ) -> Value:
        result: Any = plan.emit(self, *operands)
        if isinstance(result, Value):
            return (
                values.convert(self, result, plan.result)
                if plan.result != NEVER
                else Value(NEVER)
            )
        return Value(
            plan.result, (result,) if isinstance(result, Ssa) else tuple(result or ())
        )

    def _get(self, operand: Operand, given: Sequence[Value]) -> Value:
        match operand:
            case plans.Given(_, number):
                return given[number]
            case plans.Fixed(type, arrays):
                return Value(type, tuple(self.arrays[at] for at in arrays))
            case plans.Item(_, whole, number):
                return self._get(whole, given).item(number)
            case plans.Member(type, union):
                return values.project(self._get(union, given), type)
        return values.pack(
            operand.type, [self._get(item, given) for item in operand.items]
        )

    def _dispatch(
        self, plan: plans.Dispatch, given: Sequence[Value], inlines_closures: bool
    ) -> Value:
        union = self._get(plan.union, given)
        cases: dict[Type, Plan] = {}
        for member, case in plan.cases.items():
            holds = values.is_one_of(self, union, [member])
            if holds.constant == 0:
                continue
            if isinstance(case, str):
                self.check(self.negate(holds), TypeError, case)
            elif case.result == NEVER:
                self.fail_if(
                    holds,
                    functools.partial(self.carry_out, case, given, inlines_closures),
                )
            else:
                cases[member] = case

        def run(pending: list[Type]) -> Sequence[Ssa]:
            def run_first() -> Sequence[Ssa]:
                result = self.carry_out(cases[pending[0]], given, inlines_closures)
                return values.convert(self, result, plan.result).parts

            if len(pending) == 1:
                return run_first()
            holds = values.is_one_of(self, union, pending[:1])
            return self.choose(holds, run_first, lambda: run(pending[1:]))

        return (
            Value(plan.result, tuple(run([*cases])))
            if cases
            else values.make_poison(self, plan.result)
        )
