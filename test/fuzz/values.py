"""Values of many types, each made from an i64 and folded back into one."""

from test.fuzz.writer import Value, Writer

INTEGERS = ("i1", "i8", "i16", "i32", "i64", "i64", "i128", "index")
FLOATS = ("f32", "f64")
VECTORS = ("vector<3xi16>", "vector<4xi32>", "vector<8xi64>")
COMPLEX = "complex<f64>"
STRUCT = "!llvm.struct<(i8, i64)>"
VIEW = "memref<?xi64, strided<[1], offset: ?>>"
UNRANKED = "memref<*xi64>"
ALL_TYPES = (*INTEGERS, *FLOATS, *VECTORS, COMPLEX, STRUCT, VIEW, UNRANKED)

TABLE = "memref<8xi64>"

MULTIPLIER = 0x5851F42D4C957F2D


def any_type(out: Writer) -> str:
    return "i64" if out.chance(0.5) else out.random.choice(ALL_TYPES)


def get_table(out: Writer) -> Value:
    """A memref that nothing writes."""
    return out.op(f"memref.get_global @table : {TABLE}", TABLE)


def get_size(out: Writer, memref: Value) -> Value:
    first = out.constant(0, "index")
    return out.op(f"memref.dim {memref}, {first} : {memref.type}", "index")


def _shape(vector: str) -> tuple[int, str]:
    lanes, element = vector.removeprefix("vector<").removesuffix(">").split("x")
    return int(lanes), element


def from_bits(out: Writer, bits: Value, type: str) -> Value:
    """Floats are small whole numbers, so that their sums are exact in any order."""
    if type in FLOATS:
        small = out.arith("shrsi", out.resize(bits, "i8"), 4)
        return out.cast("arith.sitofp", small, type)
    if type in VECTORS:
        lanes, element = _shape(type)
        same = out.cast("vector.broadcast", out.resize(bits, element), type)
        odd = list(range(1, 2 * lanes, 2))
        factors = out.op(f"arith.constant dense<{odd}> : {type}", type)
        return out.arith("muli", same, factors)
    if type == COMPLEX:
        part = from_bits(out, bits, "f64")
        return out.op(f"complex.create {part}, {part} : {type}", type)
    if type == STRUCT:
        struct = out.op(f"llvm.mlir.zero : {type}", type)
        return out.op(f"llvm.insertvalue {bits}, {struct}[1] : {type}", type)
    if type == VIEW:
        start = out.resize(out.arith("andi", bits, 3), "index")
        size = out.arith("addi", start, 1)
        slice = f"memref.subview {get_table(out)}[{start}] [{size}] [1]"
        return out.op(f"{slice} : {TABLE} to {type}", type)
    if type == UNRANKED:
        return out.cast("memref.cast", from_bits(out, bits, VIEW), type)
    return out.resize(bits, type)


def to_bits(out: Writer, value: Value) -> Value:
    type = value.type
    if type in FLOATS:
        value = out.cast("arith.bitcast", value, f"i{type[1:]}")
        # A whole number's low bits are all zero.
        value = out.arith("shrui", value, 20)
    elif type in VECTORS:
        element = _shape(type)[1]
        value = out.op(
            f"vector.reduction <xor>, {value} : {type} into {element}", element
        )
    elif type == COMPLEX:
        return to_bits(out, out.op(f"complex.im {value} : {type}", "f64"))
    elif type == STRUCT:
        value = out.op(f"llvm.extractvalue {value}[1] : {type}", "i64")
    elif type == UNRANKED:
        return to_bits(out, out.cast("memref.cast", value, VIEW))
    elif type == VIEW:
        last = out.arith("subi", get_size(out, value), 1)
        value = out.op(f"memref.load {value}[{last}] : {type}", "i64")
    elif type == "i128":
        value = out.arith("xori", value, out.arith("shrui", value, 65))
    return out.resize(value, "i64")
