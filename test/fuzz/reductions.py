"""Combiners that are associative, or that the contract makes exact anyway."""

from collections.abc import Callable
from dataclasses import dataclass

from test.fuzz.scope import Scope
from test.fuzz.values import ALL_TYPES, COMPLEX, FLOATS, INTEGERS, VECTORS, to_bits
from test.fuzz.writer import ZERO, Value, Writer, names, parameters, types

_LOW_HALF = 0xFFFFFFFF
_INTEGER_OPS = ("addi", "addi", "subi", "muli", "andi", "ori", "xori")
_EXTREMES = ("minsi", "maxsi", "minui", "maxui")
_FLOAT_OPS = ("addf", "addf", "subf", "minimumf", "maximumf", "minnumf", "maxnumf")


@dataclass(frozen=True)
class Reduction:
    type: str
    combine: Callable[[Value, Value, Value], Value]
    """Takes the two operands, and an i64 of the iteration."""
    odd: bool = False
    """Whether values must be odd, so that a product forgets nothing."""

    def make(self, scope: Scope) -> Value:
        value = scope.make(self.type)
        return scope.out.arith("ori", value, 1) if self.odd else value


def _operator(scope: Scope) -> Reduction:
    out = scope.out
    type = out.random.choice(INTEGERS + FLOATS * 2 + VECTORS)
    op = out.random.choice(_FLOAT_OPS if type in FLOATS else _INTEGER_OPS + _EXTREMES)
    order = 1 if op.startswith("sub") else out.random.choice((1, -1))
    return Reduction(
        type, lambda lhs, rhs, _: out.arith(op, *(lhs, rhs)[::order]), op == "muli"
    )


def _complex_sum(scope: Scope) -> Reduction:
    return Reduction(
        COMPLEX,
        lambda lhs, rhs, _: scope.out.op(
            f"complex.add {lhs}, {rhs} : {COMPLEX}", COMPLEX
        ),
    )


def _selected_extreme(scope: Scope) -> Reduction:
    """With a key of few bits there are ties, so the order matters."""
    out = scope.out
    predicate = out.random.choice(("slt", "sle", "sgt", "uge", "ult"))
    shift = out.random.choice((0, 13))

    def combine(lhs: Value, rhs: Value, _: Value) -> Value:
        keys = [out.arith("shrui", side, shift) for side in (lhs, rhs)]
        return out.select(out.compare(predicate, *keys), lhs, rhs)

    return Reduction("i16", combine)


def _sum_of_function(scope: Scope) -> Reduction:
    """Adds a function of `rhs` and of a value from outside, or of the iteration."""
    out, outside = scope.out, scope.digest
    uses_iteration = out.chance(0.3)

    def combine(lhs: Value, rhs: Value, own: Value) -> Value:
        term = out.arith("muli", rhs, own if uses_iteration else outside)
        return out.arith("addi", lhs, out.arith("shrui", term, 3))

    return Reduction("i64", combine)


def _one_side(scope: Scope) -> Reduction:
    side = scope.out.random.choice((0, 1, 1))
    type = scope.out.random.choice(ALL_TYPES)
    return Reduction(type, lambda lhs, rhs, _: (lhs, rhs)[side])


def _last_match(scope: Scope) -> Reduction:
    out, outside = scope.out, scope.pick()

    def combine(lhs: Value, rhs: Value, _: Value) -> Value:
        key = out.arith("xori", to_bits(out, rhs), to_bits(out, outside))
        matches = out.compare("eq", out.arith("remui", key, 5), 0)
        result = out.op(f"scf.if {matches} -> ({lhs.type}) {{", lhs.type)
        with out.indented("} else {"):
            out.terminate("scf.yield", [rhs])
        with out.indented():
            out.terminate("scf.yield", [lhs])
        return result

    return Reduction(out.random.choice(("i64", "i32", "f64")), combine)


def _compose(out: Writer, lhs: Value, rhs: Value) -> Value:
    """Composes two maps x -> ax + b modulo 2^32, with `a` in the low half."""
    slope = out.arith("andi", out.arith("muli", lhs, rhs), _LOW_HALF)
    factor = out.arith("andi", lhs, _LOW_HALF)
    scaled = out.arith("muli", factor, out.arith("andi", rhs, ~_LOW_HALF))
    offset = out.arith("addi", scaled, out.arith("andi", lhs, ~_LOW_HALF))
    return out.arith("ori", offset, slope)


def _composition(scope: Scope) -> Reduction:
    """Any iteration that is lost, repeated or out of order changes this one."""
    out = scope.out
    callee = out.random.choice(
        (None, None, "@compose", "@compose_in_parallel", "@foreign_compose")
    )

    def combine(lhs: Value, rhs: Value, _: Value) -> Value:
        if callee:
            return out.call(callee, [ZERO, lhs, rhs], "i64")[0]
        return _compose(out, lhs, rhs)

    return Reduction("i64", combine, odd=True)


_KINDS: dict[Callable[[Scope], Reduction], float] = {
    _operator: 7,
    _complex_sum: 0.5,
    _selected_extreme: 1.5,
    _sum_of_function: 1,
    _one_side: 1.5,
    _last_match: 1,
    _composition: 7,
}


def choose_reduction(scope: Scope) -> Reduction:
    return scope.out.random.choices(list(_KINDS), list(_KINDS.values()))[0](scope)


def write_reduce(body: Scope, reductions: list[Reduction]) -> None:
    out = body.out
    values = [reduction.make(body) for reduction in reductions]
    out.line(f"scf.reduce({names(values)} : {types(values)}) {{")
    for number, reduction in enumerate(reductions, 1):
        lhs, rhs = out.fresh(reduction.type), out.fresh(reduction.type)
        out.line(f"^bb0({parameters([lhs, rhs])}):")
        with out.indented("}" if number == len(reductions) else "}, {"):
            result = reduction.combine(lhs, rhs, body.digest)
            out.terminate("scf.reduce.return", [result])
