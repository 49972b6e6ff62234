"""Nests of parallel work that update, scan and append to shared outputs.

The oracle gets serial loops, with a load and a store for each of those.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from test.fuzz.scope import Scope
from test.fuzz.values import MULTIPLIER
from test.fuzz.writer import ZERO, Value, Writer, names, parameters

FLAT = "memref<?xi64>"
_NAMED = ("addi", "xori", "maxsi", "minui", "muli")
_COMBINERS = (*_NAMED, "addi", "addi", "last", "compose", "compose with identity")
_MOST_ITEMS = 3
"""What one leaf may append."""


def _combine(out: Writer, combiner: str, lhs: Value, rhs: Value) -> Value:
    if combiner in _NAMED:
        return out.arith(combiner, lhs, rhs)
    if combiner == "last":
        return rhs
    # The halves are the a and the b of x -> ax + b, which do not commute.
    factor = out.arith("shrui", rhs, 32)
    high = out.arith("muli", out.arith("shrui", lhs, 32), factor)
    low = out.arith("addi", out.arith("muli", lhs, factor), rhs)
    return out.arith(
        "ori", out.arith("shli", high, 32), out.arith("andi", low, 0xFFFFFFFF)
    )


@dataclass(frozen=True)
class _Array:
    memref: Value
    size: int
    combiner: str

    def combine(self, scope: Scope, value: Value, is_scan: bool) -> list[Value]:
        out = scope.out
        element = f"{self.memref}[{out.resize(scope.below(self.size), 'index')}]"
        element += f" : {self.memref.type}"
        if self.combiner.startswith("compose") or self.combiner == "muli":
            value = out.arith("ori", value, 1 << 32 | 1)
        if out.for_oracle:
            before = out.op(f"memref.load {element}", "i64")
            after = _combine(out, self.combiner, before, value)
            out.line(f"memref.store {after}, {element}")
            return [before, after]

        results = [out.fresh("i64") for _ in range(2 * is_scan)]
        header = f"tpal.{'scan' if is_scan else 'update'} {value}, {element}"
        if self.combiner in _NAMED:
            out.define(results, f"{header} by arith.{self.combiner}")
            return results
        if self.combiner.endswith("identity"):
            header += f" identity({1 << 32} : i64)"
        out.define(results, f"{header} by {{")
        arguments = [out.fresh("i64"), out.fresh("i64")]
        out.line(f"^bb0({parameters(arguments)}):")
        with out.indented():
            out.terminate("tpal.yield", [_combine(out, self.combiner, *arguments)])
        return results


@dataclass(frozen=True)
class _Nest:
    """What one part of a nest has. Its digest depends on no other part."""

    scope: Scope
    arrays: list[_Array]
    length: Value
    items: Value
    slots: Value
    """Has an element for each leaf."""
    number: Value
    """Of this part, among those at its depth."""
    kinds: list["_Leaf"]

    @property
    def memrefs(self) -> list[Value]:
        arrays = [array.memref for array in self.arrays]
        return [*arrays, self.length, self.items, self.slots]

    def part(self, number: Value, count: int) -> "_Nest":
        out, scope = self.scope.out, self.scope.nested()
        scope.absorb(number)
        own = out.arith("addi", out.arith("muli", self.number, count), number)
        return replace(self, scope=scope, number=own)

    @property
    def slot(self) -> str:
        index = self.scope.out.resize(self.number, "index")
        return f"{self.slots}[{index}] : {FLAT}"


_Leaf = Callable[[_Nest], None]


def _update(nest: _Nest) -> None:
    nest.arrays[0].combine(nest.scope, nest.scope.digest, is_scan=False)


def _scan(nest: _Nest) -> None:
    scope = nest.scope
    results = nest.arrays[1].combine(scope, scope.digest, is_scan=True)
    scope.out.line(f"memref.store {scope.out.random.choice(results)}, {nest.slot}")


def _scan_and_look(nest: _Nest) -> None:
    """The result decides what is read, so this cannot wait in a log."""
    scope, out = nest.scope, nest.scope.out
    before, _ = nest.arrays[1].combine(scope, scope.digest, is_scan=True)
    slot = nest.slot
    mixed = out.arith("muli", out.op(f"memref.load {slot}", "i64"), MULTIPLIER)
    out.line(f"memref.store {out.arith('addi', mixed, before)}, {slot}")


def _append(nest: _Nest) -> None:
    out, item = nest.scope.out, nest.scope.digest
    cell = f"{nest.length}[]"
    if not out.for_oracle:
        types = f"{FLAT} at {nest.length.type}"
        out.line(f"tpal.append {item} to {nest.items} at {cell} : {types}")
        return
    place = out.op(f"memref.load {cell} : {nest.length.type}", "index")
    out.line(f"memref.store {item}, {nest.items}[{place}] : {FLAT}")
    out.line(f"memref.store {out.arith('addi', place, 1)}, {cell} : {nest.length.type}")


def _leaf(nest: _Nest) -> None:
    out = nest.scope.out
    for _ in range(out.random.randint(1, _MOST_ITEMS)):
        nest.scope.absorb(nest.number)
        if out.chance(0.1):
            nest.scope.absorb(*out.call("@foreign_mix", [nest.scope.digest], "i64"))
        kind = out.random.choice(nest.kinds)
        if out.chance(0.5):
            kind(nest)
            continue
        out.line(f"scf.if {out.compare('ne', nest.scope.below(3), 0)} {{")
        with out.indented():
            kind(replace(nest, scope=nest.scope.nested()))


def _loop(nest: _Nest, counts: list[int]) -> None:
    out = nest.scope.out
    is_parallel = out.chance(0.85)
    rank = 2 if is_parallel and len(counts) > 1 and out.chance(0.2) else 1
    uppers = [
        out.random.choice((out.opaque, out.constant))(count, "index")
        for count in counts[:rank]
    ]
    if rank == 1 and out.chance(0.2):
        uppers = [out.resize(nest.scope.below(counts[0] + 1), "index")]
    variables = [out.fresh("index") for _ in uppers]
    zero, one = out.constant(0, "index"), out.constant(1, "index")
    if is_parallel:
        out.line(
            f"scf.parallel ({names(variables)}) = ({names([zero] * rank)})"
            f" to ({names(uppers)}) step ({names([one] * rank)}) {{"
        )
    else:
        out.line(f"scf.for {variables[0]} = {zero} to {uppers[0]} step {one} {{")
    with out.indented():
        for variable, count in zip(variables, counts, strict=False):
            nest = nest.part(out.resize(variable, "i64"), count)
        _nest(nest, counts[rank:])


def _branches(nest: _Nest, count: int, body: Callable[[_Nest], None]) -> None:
    out = nest.scope.out
    if not out.for_oracle:
        out.line("tpal.par {")
    for branch in range(count):
        closing = "}" if branch == count - 1 else "}, {"
        with out.indented(None if out.for_oracle else closing):
            body(nest.part(out.constant(branch), count))


def _function(
    nest: _Nest, body: Callable[[_Nest, str, Value], None], *more: Value
) -> None:
    """Calls a function of the outputs, whose `body` gets its name and a depth."""
    out, callee = nest.scope.out, nest.scope.out.symbol("outputs")
    digest, number, depth = (out.fresh("i64") for _ in range(3))
    arguments = [ZERO, digest, number, depth, *nest.memrefs]
    attributes = out.random.choice(("", "", " attributes {no_inline}"))
    with out.function(f"private {callee}({parameters(arguments)}){attributes}"):
        body(replace(nest, scope=Scope(out, digest, 1), number=number), callee, depth)
        out.line("return")
    _call(nest, callee, *more)


def _call(nest: _Nest, callee: str, depth: Value = ZERO) -> None:
    operands = [ZERO, nest.scope.digest, nest.number, depth, *nest.memrefs]
    nest.scope.out.call(callee, operands)


def _recursion(nest: _Nest, counts: list[int]) -> None:
    out = nest.scope.out

    def body(own: _Nest, callee: str, depth: Value) -> None:
        out.line(f"scf.if {out.compare('sgt', depth, 0)} {{")
        with out.indented("} else {"):
            lower = out.arith("subi", depth, 1)
            _branches(own, 2, lambda half: _call(half, callee, lower))
        with out.indented():
            _nest(replace(own, scope=own.scope.nested()), counts[1:])

    _function(nest, body, out.opaque(counts[0].bit_length() - 1))


def _nest(nest: _Nest, counts: list[int]) -> None:
    """Has at most the product of `counts` leaves."""
    out = nest.scope.out
    if out.chance(0.15):
        _function(nest, lambda own, *_: _nest(own, counts))
    elif not counts:
        _leaf(nest)
    elif counts[0] <= 3 and out.chance(0.6):
        _branches(nest, counts[0], lambda part: _nest(part, counts[1:]))
    elif out.chance(0.2):
        _recursion(nest, counts)
    else:
        _loop(nest, counts)


def allocate(scope: Scope, size: int) -> Value:
    """Returns a filled buffer, for `finish` to digest."""
    out = scope.out
    count = out.random.choice((out.opaque, out.constant))(size, "index")
    buffer = out.op(f"memref.alloc({count}) : {FLAT}", FLAT)
    out.call("@fill", [buffer, scope.digest])
    return buffer


def finish(scope: Scope, buffer: Value) -> None:
    scope.absorb(*scope.out.call("@digest", [buffer], "i64"))
    scope.out.line(f"memref.dealloc {buffer} : {FLAT}")


def _array(scope: Scope, size: int) -> tuple[Value, _Array]:
    out = scope.out
    stride, offset = out.random.choice(((1, 0), (1, 0), (1, 0), (2, 3)))
    buffer = view = allocate(scope, offset + stride * size)
    if stride != 1 or out.chance(0.3):
        type = f"memref<{size}xi64, strided<[{stride}], offset: {offset}>>"
        view = out.op(
            f"memref.subview {buffer}[{offset}] [{size}] [{stride}] : {FLAT} to {type}",
            type,
        )
    return buffer, _Array(view, size, out.random.choice(_COMBINERS))


def share_outputs(scope: Scope) -> None:
    out = scope.out
    counts = out.random.choice(
        ([300], [5000], [2, 200], [40, 3], [17, 30], [3, 9, 2, 8], [64, 2, 5])
    )
    leaves = 1
    for count in counts:
        leaves *= count
    sizes = out.random.choice((1, 7, 300, 20000)), out.random.choice((1, 1, 1, 5))
    buffers, arrays = zip(*(_array(scope, size) for size in sizes), strict=True)
    items, slots = allocate(scope, leaves * _MOST_ITEMS), allocate(scope, leaves)
    length = out.op("memref.alloca() : memref<index>", "memref<index>")
    out.line(f"memref.store {out.constant(0, 'index')}, {length}[] : {length.type}")
    kinds: list[Callable[[_Nest], None]] = out.random.choices(
        (_update, _update, _scan, _scan_and_look, _append, _append),
        k=out.random.randint(1, 3),
    )
    _nest(
        _Nest(scope.nested(), list(arrays), length, items, slots, ZERO, kinds), counts
    )
    scope.absorb(out.op(f"memref.load {length}[] : {length.type}", "index"))
    for buffer in (*buffers, items, slots):
        finish(scope, buffer)
