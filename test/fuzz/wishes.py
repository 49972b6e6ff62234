"""Loops and branches that are wanted parallel, and may well depend on each other.

The oracle gets the same code without the wish. Most accesses of a loop are small
variations of one pattern, so that a proof is either just possible or just not.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from test.fuzz.outputs import FLAT, allocate, finish
from test.fuzz.scope import Scope
from test.fuzz.values import MULTIPLIER
from test.fuzz.writer import ZERO, Value, Writer, assignments, parameters, types

_VIEW = "memref<?xi64, strided<[1], offset: ?>>"
_SIZE, _MIDDLE = 8192, 4096
"""No index is further from the middle than the ends are."""
_TRIPS = 24


def _number(out: Writer, *choices: int) -> Value:
    write = out.random.choice((out.opaque, out.constant))
    return write(out.random.choice(choices), "index")


def _subview(out: Writer, source: Value, offset: Value, size: Value) -> Value:
    return out.op(
        f"memref.subview {source}[{offset}] [{size}] [1] : {source.type} to {_VIEW}",
        _VIEW,
    )


def _wish(out: Writer) -> None:
    if not out.for_oracle:
        out.line("tpal.wanted")


@dataclass(frozen=True)
class _Body:
    scope: Scope
    arrays: list[Value]
    starts: Value
    """Bounds of segments, which may not ascend."""
    counter: Value
    stride: Value
    width: Value
    """How many elements from `counter * stride` on an iteration mostly uses."""
    origin: Value

    def nested(self) -> "_Body":
        return replace(self, scope=self.scope.nested())

    def pick(self) -> Value:
        return self.scope.out.random.choice(self.arrays)

    def index(self, row: Value, column: Value | None = None) -> Value:
        out = self.scope.out
        index = out.arith("addi", out.arith("muli", row, self.stride), self.origin)
        if column:
            index = out.arith("addi", index, column)
        if out.chance(0.15):
            index = out.arith("addi", index, _number(out, -1, 0, 1, 2, 30, 1000))
        return index

    def load(self, array: Value, index: Value) -> Value:
        return self.scope.out.op(f"memref.load {array}[{index}] : {array.type}", "i64")

    def store(self, value: Value, array: Value, index: Value) -> None:
        self.scope.out.line(f"memref.store {value}, {array}[{index}] : {array.type}")

    def copy(self, source: Value, target: Value) -> None:
        self.scope.absorb(self.load(self.pick(), source))
        self.store(self.scope.digest, self.pick(), target)

    def key(self) -> Value:
        out = self.scope.out
        return out.arith("addi", out.resize(self.scope.below(9), "index"), self.origin)

    def loop(self, lower: Value, upper: Value, step: int, body: "_Inner") -> None:
        out = self.scope.out
        variable, stride = out.fresh("index"), out.constant(step, "index")
        out.line(f"scf.for {variable} = {lower} to {upper} step {stride} {{")
        with out.indented():
            if out.chance(0.3):
                _wish(out)
            inner = self.nested()
            inner.scope.absorb(variable)
            body(inner, variable)


_Inner = Callable[[_Body, Value], None]


def _element(body: _Body) -> None:
    body.copy(body.index(body.counter), body.index(body.counter))


def _row(body: _Body) -> None:
    def step(inner: _Body, column: Value) -> None:
        inner.copy(body.index(body.counter, column), body.index(body.counter, column))

    body.loop(body.scope.out.constant(0, "index"), body.width, 1, step)


def _triangle(body: _Body) -> None:
    out, row = body.scope.out, body.counter

    def step(inner: _Body, column: Value) -> None:
        inner.copy(body.index(column, row), body.index(row, column))

    end = out.arith("addi", row, out.random.choice((0, 0, 1, 2)))
    body.loop(out.constant(0, "index"), end, 1, step)


def _checkerboard(body: _Body) -> None:
    out, row = body.scope.out, body.counter

    def step(inner: _Body, column: Value) -> None:
        above = out.arith("addi", row, out.random.choice((-1, 1, 1, 2)))
        inner.copy(body.index(above, column), body.index(row, column))

    first = out.arith(out.random.choice(("remsi", "remui")), row, 2)
    body.loop(first, body.width, out.random.choice((2, 2, 1)), step)


def _segment(body: _Body) -> None:
    out = body.scope.out
    after = out.arith("addi", body.counter, out.random.choice((1, 1, 1, 2)))
    lower, upper = (
        out.resize(body.load(body.starts, index), "index")
        for index in (body.counter, after)
    )
    body.loop(lower, upper, 1, lambda inner, index: inner.copy(index, index))


def _histogram(body: _Body) -> None:
    out, array, key = body.scope.out, body.pick(), body.key()
    operator = out.random.choice(("addi", "addi", "subi", "maxsi"))
    before = body.load(array, key)
    body.store(out.arith(operator, before, body.scope.digest), array, key)
    if out.chance(0.2):
        body.store(before, body.pick(), body.index(body.counter))


def _mark(body: _Body) -> None:
    out = body.scope.out
    body.store(out.constant(out.random.choice((1, 1, 2))), body.pick(), body.key())


def _scramble(out: Writer, view: Value, seed: Value) -> None:
    """Calls a function that changes all of `view`, perhaps by halves."""
    callee, own, bits = out.symbol("scramble"), out.fresh(_VIEW), out.fresh("i64")
    with out.function(f"private {callee}({parameters([ZERO, own, bits])})"):
        zero, one = out.constant(0, "index"), out.constant(1, "index")
        size = out.op(f"memref.dim {own}, {zero} : {_VIEW}", "index")
        is_recursive = out.chance(0.5)
        limit = 2 if is_recursive else _SIZE
        out.line(f"scf.if {out.compare('sgt', size, limit)} {{")
        with out.indented("} else {"):
            half = out.arith("divui", size, 2)
            end = out.arith("addi", half, out.random.choice((0, 0, 0, 1)))
            parts = (zero, end), (half, out.arith("subi", size, half))
            if not out.for_oracle:
                out.line("tpal.par {")
            for number, (offset, length) in enumerate(parts):
                closing = ("}, {", "}")[number]
                with out.indented(None if out.for_oracle else closing):
                    _wish(out)
                    if is_recursive:
                        part = _subview(out, own, offset, length)
                        out.call(callee, [ZERO, part, out.arith("addi", bits, number)])
        with out.indented():
            index = out.fresh("index")
            out.line(f"scf.for {index} = {zero} to {size} step {one} {{")
            with out.indented():
                old = out.op(f"memref.load {own}[{index}] : {_VIEW}", "i64")
                new = out.arith("addi", out.arith("muli", old, MULTIPLIER), bits)
                out.line(f"memref.store {new}, {own}[{index}] : {_VIEW}")
        out.line("return")
    out.call(callee, [ZERO, view, seed])


def _slice(body: _Body) -> None:
    out = body.scope.out
    view = _subview(out, body.pick(), body.index(body.counter), body.width)
    _scramble(out, view, body.scope.digest)


def _guarded(body: _Body) -> None:
    out = body.scope.out
    predicate = out.random.choice(("slt", "sge", "eq", "ne", "ult"))
    holds = out.compare(predicate, body.counter, _number(out, 0, 1, 12))
    out.line(f"scf.if {holds} {{")
    with out.indented():
        out.random.choice(_STATEMENTS)(body.nested())


_STATEMENTS = (
    *(_element, _row, _histogram) * 2,
    *(_triangle, _checkerboard, _segment, _mark, _slice, _guarded),
)


def _filter(body: _Body, count: Value) -> Value:
    out, keeps = body.scope.out, body.scope.out.compare("ne", body.scope.below(3), 0)

    def put() -> None:
        place = out.arith("addi", out.resize(count, "index"), body.origin)
        body.store(body.scope.digest, body.pick(), place)

    form = out.random.choice(("if", "if", "select", "always"))
    if form == "if":
        result = out.op(f"scf.if {keeps} -> i64 {{", "i64")
        with out.indented("} else {"):
            put()
            more = out.arith("addi", count, out.random.choice((1, 1, 2, -1, 0)))
            out.terminate("scf.yield", [more])
        with out.indented():
            out.terminate("scf.yield", [count])
        return result
    out.line(f"scf.if {keeps if out.chance(0.8) else out.constant(1, 'i1')} {{")
    with out.indented():
        put()
    more = out.arith("addi", count, 1)
    return more if form == "always" else out.select(keeps, more, count)


def _running(body: _Body, total: Value) -> Value:
    out = body.scope.out
    operator = out.random.choice(("addi", "addi", "subi", "maxsi", "xori"))
    greater = out.arith(operator, total, body.scope.digest)
    if out.chance(0.7):
        shown = out.random.choice((total, greater))
        body.store(shown, body.pick(), body.index(body.counter))
    return greater


def _recurrence(body: _Body, last: Value) -> Value:
    out = body.scope.out
    if out.chance(0.5):
        return body.scope.digest
    return out.arith("addi", out.arith("muli", last, 3), body.scope.digest)


def _kernel(scope: Scope, arrays: list[Value], starts: Value) -> None:
    out = scope.out
    stride, width = _number(out, 1, 1, 2, 5, 30, -1, -30, 0), _number(out, 1, 2, 5, 30)
    if out.chance(0.5):
        stride = width
    origin = _number(out, _MIDDLE)
    rules = out.random.choices(
        (_filter, _filter, _running, _running, _recurrence),
        k=out.random.choice((0, 0, 0, 1, 1, 2)),
    )
    counter, carried = out.fresh("index"), [out.fresh("i64") for _ in rules]
    results = [out.fresh("i64") for _ in rules]
    header = (
        f"scf.for {counter} = {_number(out, 0, 0, 3)} to {_number(out, _TRIPS)}"
        f" step {_number(out, 1, 1, 1, 2)}"
    )
    if rules:
        header += f" iter_args({assignments(carried, [ZERO] * len(rules))})"
        header += f" -> ({types(results)})"
    out.define(results, header + " {")
    with out.indented():
        _wish(out)
        body = _Body(scope.nested(), arrays, starts, counter, stride, width, origin)
        body.scope.absorb(counter)
        for _ in range(out.random.choice((0, 0, 1) if rules else (1, 1, 1, 2))):
            out.random.choice(_STATEMENTS)(body)
        yielded = [rule(body, each) for rule, each in zip(rules, carried, strict=True)]
        out.terminate("scf.yield", yielded)
    scope.absorb(*results)


def _fill_starts(scope: Scope, starts: Value) -> None:
    """They ascend, but perhaps for one."""
    out, start = scope.out, 0
    for position in range(_TRIPS + 2):
        start += out.random.randint(0, 4)
        value = out.constant(0 if out.chance(0.02) else start)
        place = out.constant(position, "index")
        out.line(f"memref.store {value}, {starts}[{place}] : {FLAT}")


def wish_for_parallelism(scope: Scope) -> None:
    """Each kernel gets two arrays, which may be the same, overlap or lie apart."""
    out = scope.out
    buffer, starts = allocate(scope, 2 * _SIZE), allocate(scope, _TRIPS + 2)
    _fill_starts(scope, starts)
    size = out.constant(_SIZE, "index")
    for _ in range(out.random.randint(1, 4)):
        offsets = out.opaque(0, "index"), _number(out, 0, 1, 7, _SIZE, _SIZE, _SIZE)
        views = [_subview(out, buffer, offset, size) for offset in offsets]
        callee, digest = out.symbol("wish"), out.fresh("i64")
        arrays, bounds = [out.fresh(_VIEW) for _ in views], out.fresh(FLAT)
        with out.function(
            f"private {callee}({parameters([ZERO, digest, *arrays, bounds])}) -> i64"
        ):
            own = Scope(out, digest, 1)
            _kernel(own, arrays[: out.random.randint(1, 2)], bounds)
            out.terminate("return", [own.digest])
        scope.absorb(*out.call(callee, [ZERO, scope.digest, *views, starts], "i64"))
    finish(scope, buffer)
    finish(scope, starts)
