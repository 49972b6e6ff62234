"""Loops that pass their values on in any order, twice or not at all.

Those are what the canonicalizer's patterns for `scf.while` rewrite.
"""

from test.fuzz.scope import Scope
from test.fuzz.writer import Value, Writer, assignments, parameters, types


def _mix(out: Writer, known: list[Value]) -> Value:
    lhs, rhs = out.random.choices(known, k=2)
    product = out.arith("muli", lhs, out.random.randrange(3, 99, 2))
    return out.arith(out.random.choice(("addi", "subi", "xori")), product, rhs)


def _choose(out: Writer, known: list[Value], count: int) -> list[Value]:
    return [
        _mix(out, known) if out.chance(0.4) else out.random.choice(known)
        for _ in range(count)
    ]


def _branch(out: Writer, condition: Value, known: list[Value]) -> list[Value]:
    results = [out.fresh("i64") for _ in range(out.random.randint(1, 3))]
    out.define(results, f"scf.if {condition} -> ({types(results)}) {{")
    with out.indented("} else {"):
        out.terminate("scf.yield", _choose(out, known, len(results)))
    with out.indented():
        is_empty = out.chance(0.7)
        others = out.random.choices(known, k=len(results))
        out.terminate(
            "scf.yield", others if is_empty else _choose(out, known, len(results))
        )
    return results


def forwarding_while(scope: Scope) -> None:
    out = scope.out
    outer = [scope.digest, scope.noise(), out.constant(7)]
    inits = [scope.below(5), *_choose(out, outer, out.random.randint(1, 4))]
    before = [out.fresh("i64") for _ in inits]
    width = out.random.choice((len(inits), out.random.randint(2, 6)))
    results, after = ([out.fresh("i64") for _ in range(width)] for _ in range(2))
    counter = out.random.randrange(width)
    out.define(
        results,
        f"scf.while ({assignments(before, inits)})"
        f" : ({types(inits)}) -> ({types(results)}) {{",
    )
    with out.indented("} do {"):
        known = [*before, *outer, _mix(out, before)]
        more = out.compare("sgt", before[0], 0)
        if out.chance(0.7):
            known += _branch(out, more, known) * 4
        passed = out.random.choices(known, k=width)
        if width == len(before) and out.chance(0.3):
            passed = out.random.sample(before[1:], width - 1)
            passed.insert(counter, before[0])
        passed[counter] = before[0]
        out.terminate(f"scf.condition({more})", passed)
    out.line(f"^bb0({parameters(after)}):")
    with out.indented():
        again = out.resize(out.compare("sgt", after[counter], 0), "i64")
        state = _choose(out, [*after * 3, *outer, again], len(inits) - 1)
        out.terminate("scf.yield", [out.arith("subi", after[counter], 1), *state])
    scope.absorb(*out.random.sample(results, out.random.randint(1, width)))
