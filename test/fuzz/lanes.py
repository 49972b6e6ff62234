"""Vectors whose lanes are not whole bytes, which LLVM treats in ways of their own."""

import math

from test.fuzz.scope import Scope
from test.fuzz.writer import ZERO, Value, Writer, parameters

_WIDTHS = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32)


def _type(count: int, width: int) -> str:
    return f"vector<{count}xi{width}>"


def _source(scope: Scope, count: int) -> Value:
    """Only the oracle is kept from seeing that the lanes are constants."""
    out, type = scope.out, _type(count, 64)
    numbers = [out.random.getrandbits(62) for _ in range(count)]
    lanes = out.op(f"arith.constant dense<{numbers}> : {type}", type)
    noise = ZERO if out.chance(0.5) else scope.noise()
    hidden = out.arith("xori", lanes, out.cast("vector.broadcast", noise, type))
    return lanes if noise is ZERO and not out.for_oracle else hidden


def _through_memory(out: Writer, lanes: Value, count: int, width: int) -> Value:
    """Stores the vector, and loads each element; or the other way round."""
    type = f"memref<{count}xi{width}>"
    stores_whole = out.chance(0.5)
    memory = out.op(f"memref.alloc() : {type}", type)
    places = [f"{memory}[{out.constant(n, 'index')}] : {type}" for n in range(count)]
    if stores_whole:
        out.line(f"vector.store {lanes}, {places[0]}, {lanes.type}")
        items = [out.op(f"memref.load {place}", f"i{width}").name for place in places]
        loaded = out.op(
            f"vector.from_elements {', '.join(items)} : {lanes.type}", lanes.type
        )
    else:
        for number, place in enumerate(places):
            out.line(f"memref.store {_lane(out, lanes, number, width)}, {place}")
        loaded = out.op(f"vector.load {places[0]}, {lanes.type}", lanes.type)
    out.line(f"memref.dealloc {memory} : {type}")
    # Stock MLIR takes the elements to be packed.
    return lanes if out.for_oracle else loaded


def _lane(out: Writer, lanes: Value, number: int, width: int) -> Value:
    element = f"i{width}"
    return out.op(
        f"vector.extract {lanes}[{number}] : {element} from {lanes.type}", element
    )


def repack(scope: Scope) -> None:
    """A callee does the casts, so that they meet constants only once it is inlined."""
    out = scope.out
    first, last = out.random.sample(_WIDTHS, 2)
    bits = math.lcm(first, last) * out.random.choice((1, 1, 2))
    source = _source(scope, bits // first)
    callee, argument = out.symbol("repack"), out.fresh(source.type)
    result_type = _type(bits // last, 64)
    with out.function(f"private {callee}({parameters([argument])}) -> {result_type}"):
        lanes = out.cast("arith.trunci", argument, _type(bits // first, first))
        if out.chance(0.3):
            lanes = out.arith(out.random.choice(("addi", "muli")), lanes, lanes)
        if out.chance(0.3):
            lanes = _through_memory(out, lanes, bits // first, first)
        lanes = out.cast("vector.bitcast", lanes, _type(bits // last, last))
        extension = out.random.choice(("arith.extsi", "arith.extui"))
        out.terminate("return", [out.cast(extension, lanes, result_type)])
    (wide,) = out.call(callee, [source], result_type)
    chosen = out.random.sample(range(bits // last), min(bits // last, 4))
    scope.absorb(*(_lane(out, wide, number, 64) for number in chosen))
