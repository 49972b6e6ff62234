"""`tpal.par` and `tpal.fold`."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence

from tpal._intrinsics import fold, par
from tpal.errors import TypingError
from tpal.frontend.emit import values
from tpal.frontend.emit.builder import Ssa, listed
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.streams import Splitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import THREAD, Plan, Primitive
from tpal.library.define import FALSE, Choice, get_known, intrinsic, is_number, mismatch
from tpal.library.machine import write_fold
from tpal.types import NEVER, Array, Scalar, Tuple, Type, join

#: A combiner whose result has not settled after this many rounds never does.
_MAX_ROUNDS = 16


@intrinsic(par, unions=True)
def _par(site: Site, *branches: Type, independent: Type = FALSE) -> Choice:
    for branch in branches:
        if isinstance(branch, Scalar | Array | Tuple):
            raise mismatch(
                "a function of no arguments", branch, "write `lambda: f(x)` for `f(x)`"
            )
    plans = [site.call(operator.call, branch) for branch in branches]
    result = Tuple(plan.result for plan in plans)
    is_promised = get_known(independent, "`independent`")

    def emit(emitter: Emitter, *given: Value) -> Sequence[Ssa]:
        splitter = Splitter(emitter, given, site.find_uses())
        # The branches would have one number, and so one thread's scratch space.
        is_parallel = len(plans) > 1 and THREAD not in site.find_uses()
        results: list[Ssa] = []

        def run(number: int) -> Sequence[Ssa]:
            with splitter.entering(emitter.integer(number)):
                return emitter.apply(
                    plans[number], splitter.translate(given[number])
                ).parts

        def run_branch(number: int) -> Sequence[Ssa]:
            if not is_promised:
                emitter.write("tpal.wanted")
            return run(number)

        def write() -> None:
            bodies = (functools.partial(run_branch, at) for at in range(len(plans)))
            regions, types = (
                [emitter.nest(x, "tpal.yield") for x in bodies],
                values.layout(result),
            )
            text = f"tpal.par {f'-> ({listed(types)}) ' * bool(types)}{listed(regions)}"
            results.extend(emitter.write(text, types))

        if is_parallel and emitter.write_unless_risky(write):
            return results
        return [part for number in range(len(plans)) for part in run(number)]

    return Primitive(NEVER if NEVER in result.items else result, emit)


def _holds_only_numbers(type: Type) -> bool:
    return (
        all(map(_holds_only_numbers, type.items))
        if isinstance(type, Tuple)
        else is_number(type)
    )


def _write_fold(
    type: Type, plan: Plan, emitter: Emitter, combine: Value, a: Value, b: Value
) -> Value:
    return write_fold(
        emitter, type, a, b, functools.partial(emitter.apply, plan, combine)
    )


@intrinsic(fold, unions=True)
def _fold(site: Site, combine: Type, accumulator: Type, value: Type, /) -> Choice:
    type = join(accumulator, value).general
    for _ in range(_MAX_ROUNDS):
        if not _holds_only_numbers(type):
            raise mismatch(
                "numbers, or tuples of them that are alike",
                type,
                "call the function directly",
            )
        plan = site.call(operator.call, combine, type, type)
        if join(type, plan.result) == type:
            return Primitive(type, functools.partial(_write_fold, type, plan))
        type = join(type, plan.result)
    raise TypingError(
        "the combiner's result takes ever new types", "return the type of its arguments"
    )
