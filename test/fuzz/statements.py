"""The constructs of a program, nested at random.

Each takes `size`, the number of constructs that it may hold, itself included.
"""

from collections.abc import Callable
from dataclasses import replace

from test.fuzz.forwarding import forwarding_while
from test.fuzz.lanes import repack
from test.fuzz.memory import Buffer, add_cell, read_back, use_place
from test.fuzz.outputs import share_outputs
from test.fuzz.ranges import choose_range, choose_trips
from test.fuzz.reductions import choose_reduction, write_reduce
from test.fuzz.scope import OWNED, READ_ONLY, Place, Recursion, Scope
from test.fuzz.tensors import use_tensors
from test.fuzz.values import any_type, get_table
from test.fuzz.wishes import wish_for_parallelism
from test.fuzz.writer import (
    ZERO,
    Value,
    Writer,
    assignments,
    names,
    parameters,
    signature,
    types,
)

Construct = Callable[[Scope, int], None]


def write_program(seed: int, for_oracle: bool) -> str:
    """Returns `@program_SEED`, from 0 to its result, and the functions it calls."""
    out = Writer(seed, for_oracle)
    work = out.random.choice((100, 300, 1000, 3000, 10000))
    size = out.random.choice((1, 1, 2, 2, 2, 3, 3, 4, 6))
    with out.function(f"@program_{seed}({parameters([ZERO])}) -> i64"):
        scope = Scope(out, out.opaque(seed), work)
        if out.chance(0.2):
            scope.places.append(Place(get_table(out), None, READ_ONLY))
        first = out.random.choice((_parallel, _parallel, _par, _recursion, None))
        _block(scope, size, first if size < 3 or out.chance(0.5) else None)
        if out.chance(0.15):
            use_tensors(scope, has_global=True)
        if out.chance(0.2):
            share_outputs(scope)
        if out.chance(0.2):
            wish_for_parallelism(scope)
        out.terminate("return", [scope.digest])
    return "\n".join(out.functions)


def _split(out: Writer, size: int, parts: int) -> list[int]:
    shares = [0] * parts
    for _ in range(size):
        shares[out.random.randrange(parts)] += 1
    return shares


def _block(scope: Scope, size: int, construct: Construct | None = None) -> None:
    out = scope.out
    cell = add_cell(scope) if out.chance(0.3 if size else 0.05) else None
    if scope.values and out.chance(0.5):
        scope.absorb(scope.pick())
    # Bounds and indices that depend on a load make ragged loops and gathers.
    if scope.places and out.chance(0.35):
        use_place(scope, out.random.choice(scope.places))
    for share in _split(out, size, 2 if out.chance(0.3) else 1):
        if share:
            kinds, weights = list(_CONSTRUCTS), list(_CONSTRUCTS.values())
            (construct or out.random.choices(kinds, weights)[0])(scope, share)
    if scope.recursion and out.chance(0.15 if size else 0.85):
        _recursive_call(scope, scope.recursion)
    if scope.places and out.chance(0.3 if size else 0.7):
        use_place(scope, out.random.choice(scope.places))
    if out.chance(0.05):
        scope.absorb(*out.call("@foreign_mix", [scope.digest], "i64"))
    if out.chance(0.05):
        _assertion(scope)
    if out.chance(0.1):
        out.random.choice(_LEAVES)(scope)
    if cell:
        read_back(scope, cell)


def _yielding_block(scope: Scope, size: int, results: list[Value], op: str) -> None:
    _block(scope, size)
    scope.out.terminate(op, [scope.make(result.type) for result in results])


def _fresh_results(out: Writer) -> list[Value]:
    return [out.fresh(any_type(out)) for _ in range(out.random.choice((1, 1, 1, 2)))]


def _assertion(scope: Scope) -> None:
    """The oracle notes a failure and goes on, so it finds all that may be reported."""
    out = scope.out
    number = next(out.assertions) % 63
    holds = out.compare("ne", scope.below(out.random.choice((3, 50, 1000, 9973))), 0)
    is_guard = out.chance(0.5)
    if out.for_oracle:
        out.call("@oracle_note", [holds, out.constant(number)])
        return
    out.line(f'cf.assert {holds}, "number {number}"')
    if is_guard:
        out.call("@foreign_require", [out.resize(holds, "i64")])


def _divide(scope: Scope) -> None:
    """The divisor is never zero, but the compiler cannot tell."""
    out = scope.out
    type = out.random.choice(("i8", "i32", "i64", "index"))
    divisor = out.arith("ori", out.arith("subi", scope.below(12), 6), 1)
    op = out.random.choice(("divsi", "divui", "remsi", "remui"))
    dividend = out.arith("ori", scope.make(type), 1)
    scope.absorb(out.arith(op, dividend, out.resize(divisor, type)))


def _trip_limit(scope: Scope, size: int, rank: int = 1) -> int:
    """Shares the work among the dimensions, and the loops that may be within."""
    return max(round(float(scope.work ** (1 / (rank + min(size - 1, 3))))), 2)


def _parallel(scope: Scope, size: int) -> None:
    out = scope.out
    rank = out.random.choice((1, 1, 1, 1, 2, 2, 3) if scope.work > 7 else (1,))
    ranges, trips = [], 1
    for remaining in range(rank, 0, -1):
        limit = _trip_limit(scope.nested(trips), size, remaining)
        ranges.append(choose_range(scope, choose_trips(out, limit)))
        trips *= max(ranges[-1].most_trips, 1)
    reductions = [
        choose_reduction(scope) for _ in range(out.random.choice((0, 1, 1, 1, 2, 3)))
    ]
    buffer = None
    if not reductions or out.chance(0.2):
        buffer = Buffer.allocate(scope, [each.most_trips for each in ranges])
    inits = [reduction.make(scope) for reduction in reductions]
    results = [out.fresh(init.type) for init in inits]
    inductions = [out.fresh("index") for _ in ranges]
    header = (
        f"({names(inductions)}) = ({names(each.lower for each in ranges)})"
        f" to ({names(each.upper for each in ranges)})"
        f" step ({names(each.step for each in ranges)})"
    )
    if results:
        header += f" init ({names(inits)}) -> ({types(inits)})"
    is_forall = not reductions and out.chance(0.2)
    out.define(results, f"scf.{'forall' if is_forall else 'parallel'} {header} {{")
    with out.indented():
        body = scope.nested(trips, scope.shared_places())
        body.absorb(*inductions)
        if buffer:
            numbers = [
                each.number_of(out, induction)
                for each, induction in zip(ranges, inductions, strict=True)
            ]
            own = buffer.element(numbers)
            body.places.append(own)
        _block(body, size - 1)
        if buffer:
            use_place(body, own)
        if reductions:
            write_reduce(body, reductions)
    scope.absorb(*results)
    if buffer:
        buffer.finish(scope)


def _places_of_branches(scope: Scope, count: int) -> list[list[Place]]:
    """What the block owns is shared by all the branches, or given to one."""
    places: list[list[Place]] = [[] for _ in range(count)]
    for place, shared in zip(scope.places, scope.shared_places(), strict=True):
        if place.access == OWNED and scope.out.chance(0.5):
            scope.out.random.choice(places).append(place)
        else:
            for each in places:
                each.append(shared)
    return places


def _par(scope: Scope, size: int) -> None:
    out = scope.out
    count = out.random.choice((2, 2, 2, 2, 3, 3, 5))
    yields = [_fresh_results(out) if out.chance(0.9) else [] for _ in range(count)]
    results = [result for each in yields for result in each]
    shares, places = _split(out, size - 1, count), _places_of_branches(scope, count)
    if not out.for_oracle:
        arrow = f"-> ({types(results)}) " if results else ""
        out.define(results, f"tpal.par {arrow}{{")
    for number, own in enumerate(yields):
        if out.for_oracle:
            arrow = f"-> ({types(own)}) " if own else ""
            out.define(own, f"scf.execute_region {arrow}{{")
        with out.indented("}" if out.for_oracle or number == count - 1 else "}, {"):
            branch = scope.nested(places=places[number])
            branch.digest = out.arith("addi", branch.digest, number)
            op = "scf.yield" if out.for_oracle else "tpal.yield"
            _yielding_block(branch, shares[number], own, op)
    scope.absorb(*results)


def _for(scope: Scope, size: int) -> None:
    out = scope.out
    type = out.random.choice(("index", "index", "index", "i64", "i32", "i16", "i8"))
    unsigned = out.chance(0.2)
    trips = choose_trips(out, _trip_limit(scope, size))
    bounds = choose_range(scope, trips, type, unsigned)
    results, induction = _fresh_results(out), out.fresh(type)
    carried = [out.fresh(result.type) for result in results]
    inits = [scope.make(result.type) for result in results]
    out.define(
        results,
        f"scf.for {'unsigned ' * unsigned}{induction} = {bounds.lower}"
        f" to {bounds.upper} step {bounds.step}"
        f" iter_args({assignments(carried, inits)}) -> ({types(results)}) : {type} {{",
    )
    with out.indented():
        body = scope.nested(trips)
        body.absorb(*carried, induction)
        _yielding_block(body, size - 1, results, "scf.yield")
    scope.absorb(*results)


def _countdown(scope: Scope, size: int) -> tuple[Scope, list[Value]]:
    """Returns the scope of a loop's body, and its first count and digest."""
    trips = choose_trips(scope.out, _trip_limit(scope, size))
    return scope.nested(trips + 1), [scope.below(trips + 1), scope.digest]


def _count_down(body: Scope, size: int, state: list[Value]) -> list[Value]:
    count, body.digest = state
    body.absorb(count)
    _block(body, size - 1)
    return [body.out.arith("subi", count, 1), body.digest]


def _while(scope: Scope, size: int) -> None:
    """The work is in either of the regions."""
    out = scope.out
    body, inits = _countdown(scope, size)
    results, before, after = ([out.fresh("i64") for _ in inits] for _ in range(3))
    works_first = out.chance(0.3)
    out.define(
        results,
        f"scf.while ({assignments(before, inits)}) : (i64, i64) -> (i64, i64) {{",
    )
    with out.indented("} do {"):
        state = _count_down(body, size, before) if works_first else before
        out.terminate(f"scf.condition({out.compare('sgt', state[0], 0)})", state)
    out.line(f"^bb0({parameters(after)}):")
    with out.indented():
        state = after if works_first else _count_down(body, size, after)
        out.terminate("scf.yield", state)
    scope.absorb(results[1])


def _branch_loop(scope: Scope, size: int) -> None:
    out = scope.out
    body, inits = _countdown(scope, size)
    state = [out.fresh("i64") for _ in inits]
    result = out.op("scf.execute_region -> i64 {", "i64")
    with out.indented(None):
        out.line(f"cf.br ^loop({names(inits)} : i64, i64)")
    out.line(f"^loop({parameters(state)}):")
    with out.indented(None):
        state = _count_down(body, size, state)
        more = out.compare("sgt", state[0], 0)
        out.line(f"cf.cond_br {more}, ^loop({names(state)} : i64, i64), ^end")
    out.line("^end:")
    with out.indented():
        out.terminate("scf.yield", [state[1]])
    scope.absorb(result)


def _branch(scope: Scope, size: int) -> None:
    out = scope.out
    results, choice = _fresh_results(out), scope.below(out.random.choice((2, 3, 9)))
    if out.chance(0.8):
        condition = out.compare(out.random.choice(("eq", "ne", "ne")), choice, 0)
        out.define(results, f"scf.if {condition} -> ({types(results)}) {{")
        closings = ["} else {", "}"]
    else:
        selector = out.resize(choice, "index")
        out.define(
            results, f"scf.index_switch {selector} -> {types(results)} case 0 {{"
        )
        closings = ["} case 2 {", "} default {", "}"]
    shares = _split(out, size - 1, len(closings))
    for number, closing in enumerate(closings):
        with out.indented(closing):
            arm = scope.nested()
            arm.digest = out.arith("addi", arm.digest, number)
            _yielding_block(arm, shares[number], results, "scf.yield")
    scope.absorb(*results)


def _operands(places: list[Place]) -> list[Value]:
    return [operand for place in places for operand in place.operands]


def _call(scope: Scope, size: int) -> None:
    """A parameter has the name of its argument, so the scope stays valid."""
    out = scope.out
    callee, results = out.symbol("callee"), _fresh_results(out)
    body = scope.nested(places=scope.places[-2:])
    body.values = body.values[-2:]
    used = [ZERO, body.digest, *body.values, *_operands(body.places)]
    if recursion := scope.recursion:
        used += [recursion.depth, *recursion.shared]
    arguments = list(dict.fromkeys(used))
    header = f"{callee}({parameters(arguments)}) -> ({types(results)})"
    with out.function(out.random.choice(("private ", "private ", "")) + header):
        _yielding_block(body, size - 1, results, "return")

    type = signature(arguments, [result.type for result in results])
    if out.chance(0.8):
        out.define(results, f"func.call {callee}({names(arguments)}) : {type}")
    else:
        # Canonicalization would make a direct call of a pointer that it can see.
        pointer = out.op(f"func.constant {callee} : {type}", type)
        hide, hidden = out.symbol("hide"), out.fresh(type)
        with out.function(f"private {hide}({parameters([hidden])}) -> ({type})"):
            out.terminate("return", [hidden])
        (pointer,) = out.call(hide, [pointer], type)
        out.define(
            results, f"func.call_indirect {pointer}({names(arguments)}) : {type}"
        )
    scope.absorb(*results)


def _callback(scope: Scope, size: int) -> None:
    """External code calls the program back."""
    out = scope.out
    callee, type = out.symbol("callback"), "(i64, i64) -> i64"
    body = replace(scope, values=[], places=[], recursion=None)
    with out.function(f"private {callee}({parameters([ZERO, body.digest])}) -> i64"):
        _block(body, size - 1)
        out.terminate("return", [body.digest])
    pointer = out.op(f"func.constant {callee} : {type}", type)
    scope.absorb(*out.call("@foreign_apply", [pointer, ZERO, scope.digest], "i64"))


def _recursion(scope: Scope, size: int) -> None:
    """The depth is chosen last, when it is known how often the body recurs."""
    out = scope.out
    places = scope.shared_places()[-1:]
    shared = list(dict.fromkeys(_operands(places)))
    recursion = Recursion(
        out.symbol("recursion"), out.fresh("i64"), out.fresh("i64"), shared
    )
    arguments = [ZERO, recursion.depth, recursion.seed, *shared]
    work = min(scope.work, 4)
    with out.function(f"private {recursion.symbol}({parameters(arguments)}) -> i64"):
        goes_on = out.compare("sgt", recursion.depth, 0)
        result = out.op(f"scf.if {goes_on} -> i64 {{", "i64")
        with out.indented("} else {"):
            body = Scope(out, recursion.seed, work, [], places, recursion)
            _block(body, size, out.random.choice((_par, _par, _par, _parallel, None)))
            out.terminate("scf.yield", [body.digest])
        with out.indented():
            out.terminate("scf.yield", [recursion.seed])
        out.terminate("return", [result])

    depth, calls = 1, recursion.fan_out
    while depth < 40 and (calls := calls * recursion.fan_out + 1) * work < scope.work:
        depth += 1
    arguments[1:3] = out.opaque(depth), scope.digest
    scope.absorb(*out.call(recursion.symbol, arguments, "i64"))


def _recursive_call(scope: Scope, recursion: Recursion) -> None:
    out = scope.out
    recursion.fan_out += scope.runs
    depth = out.arith("subi", recursion.depth, out.random.choice((1, 1, 2)))
    arguments = [ZERO, depth, scope.digest, *recursion.shared]
    scope.absorb(*out.call(recursion.symbol, arguments, "i64"))


_CONSTRUCTS: dict[Construct, float] = {
    _parallel: 10,
    _par: 4,
    _for: 3,
    _while: 1.2,
    _branch_loop: 0.5,
    _branch: 2,
    _call: 2.5,
    _callback: 0.5,
    _recursion: 1,
}

#: Constructs that hold no others, and that upstream has been known to miscompile.
_LEAVES: tuple[Callable[[Scope], None], ...] = (
    *(forwarding_while, repack) * 2,
    use_tensors,
    _divide,
)
