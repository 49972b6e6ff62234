"""The ufuncs of NumPy's integers and bools. They wrap, and take any operands."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.library.loops import computes, define_ops, emits
from tpal.library.machine import apply, select

define_ops("iu", bitwise_and="arith.andi", bitwise_or="arith.ori")
define_ops("biu", bitwise_xor="arith.xori")
define_ops("biu", floor="", ceil="", trunc="", conjugate="", positive="")
define_ops("iu", add="arith.addi", subtract="arith.subi", multiply="arith.muli")
define_ops("b", add="arith.ori", multiply="arith.andi")
define_ops(
    "bu",
    maximum="arith.maxui",
    minimum="arith.minui",
    fmax="arith.maxui",
    fmin="arith.minui",
    absolute="",
)
define_ops(
    "i",
    maximum="arith.maxsi",
    minimum="arith.minsi",
    fmax="arith.maxsi",
    fmin="arith.minsi",
    absolute="math.absi",
)

emits(np.negative, "iu")(lambda emitter, x: emitter.sub(0, x))
emits(np.invert, "biu")(
    lambda emitter, x: emitter.op("arith.xori", x, emitter.integer(-1, x.type))
)
emits(np.isnan, "biu")(lambda emitter, _: emitter.boolean(False))
emits(np.isinf, "biu")(lambda emitter, _: emitter.boolean(False))
emits(np.isfinite, "biu")(lambda emitter, _: emitter.boolean(True))


def _combine_bools(name: str, emitter: Emitter, a: Ssa, b: Ssa) -> Ssa:
    """On its way back to an array, the result is one op on the element: a reducer."""
    result = emitter.op(f"arith.{name}i", a, b)
    if a.byte and result.region is emitter.region:
        other = emitter.convert(
            "arith.extui" if name == "or" else "arith.extsi", b, "i8"
        )
        result.byte = emitter.op(f"arith.{name}i", a.byte, other)
    return result


emits(np.bitwise_and, "b")(functools.partial(_combine_bools, "and"))
emits(np.bitwise_or, "b")(functools.partial(_combine_bools, "or"))


def get_width(x: Ssa) -> int:
    return int(x.type[1:])


def divide(emitter: Emitter, a: Ssa, b: Ssa, is_signed: bool = True) -> tuple[Ssa, Ssa]:
    """`divmod(a, b)`, and zeros for a divisor of 0. What is not used costs nothing."""
    known = b.constant or 0
    if known > 0 and known.bit_count() == 1:
        shift = emitter.integer(known.bit_length() - 1, a.type)
        quotient = emitter.op("arith.shrsi" if is_signed else "arith.shrui", a, shift)
        return quotient, emitter.op("arith.andi", a, emitter.integer(known - 1, a.type))
    is_zero = emitter.compare("eq", b, 0)
    # The machine also traps on the most negative number divided by -1.
    negates = emitter.compare("eq", b, -1) if is_signed else emitter.boolean(False)
    divisor = emitter.select(emitter.either(is_zero, negates), 1, b)
    quotient, remainder = (
        emitter.op(f"arith.{x}{'si' if is_signed else 'ui'}", a, divisor)
        for x in ("div", "rem")
    )
    if is_signed:
        is_below = emitter.compare("slt", remainder, 0)
        is_past = emitter.select(
            emitter.compare("slt", b, 0), emitter.compare("sgt", remainder, 0), is_below
        )
        quotient = emitter.select(is_past, emitter.add(quotient, -1), quotient)
        quotient = emitter.select(negates, emitter.sub(0, a), quotient)
        remainder = emitter.select(is_past, emitter.add(remainder, b), remainder)
    return emitter.select(is_zero, 0, quotient), remainder


def _shift(name: str, emitter: Emitter, a: Ssa, count: Ssa) -> Ssa:
    is_near = emitter.compare("ult", count, get_width(a))
    if name == "arith.shrsi":
        return emitter.op(name, a, emitter.select(is_near, count, get_width(a) - 1))
    return emitter.select(is_near, emitter.op(name, a, count), 0)


shift_left = emits(np.left_shift, "iu")(functools.partial(_shift, "arith.shli"))
shift_right = emits(np.right_shift, "i")(functools.partial(_shift, "arith.shrsi"))
emits(np.right_shift, "u")(functools.partial(_shift, "arith.shrui"))
emits(np.floor_divide, "i")(lambda emitter, a, b: divide(emitter, a, b)[0])
emits(np.remainder, "i")(lambda emitter, a, b: divide(emitter, a, b)[1])
emits(np.floor_divide, "u")(
    lambda emitter, a, b: divide(emitter, a, b, is_signed=False)[0]
)
emits(np.remainder, "u")(
    lambda emitter, a, b: divide(emitter, a, b, is_signed=False)[1]
)


@computes(np.fmod, "iu")
def _fmod(a: Any, b: Any) -> Any:
    remainder = np.remainder(a, b)
    return select((remainder != 0) & ((a < 0) != (b < 0)), remainder - b, remainder)


@computes(np.power, "iu")
def _power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    result = base.dtype.type(1)
    while exponent:
        result = select(exponent & 1, result * base, result)
        base, exponent = base * base, exponent >> 1
    return result


@computes(np.gcd, "iu")
def _gcd(a: Any, b: Any) -> Any:
    a, b = abs(a), abs(b)
    while b:
        a, b = b, apply("arith.remui", a, b)
    return a


@computes(np.lcm, "iu")
def _lcm(a: Any, b: Any) -> Any:
    divisor = np.gcd(a, b)
    return apply("arith.divui", abs(a), select(divisor, divisor, 1)) * abs(b)


computes(np.sign, "iu")(lambda x: select(x < 0, -1, np.minimum(x, 1)))
computes(np.reciprocal, "iu")(lambda x: select(abs(x) == 1, x, 0))
computes(np.bitwise_count, "iu")(lambda x: apply("math.ctpop", abs(x)))
computes(np.square, "iufc")(lambda x: x * x)
computes(np.logical_not, "biufc")(lambda x: not x)
computes(np.logical_and, "biufc")(lambda a, b: bool(a) & bool(b))
computes(np.logical_or, "biufc")(lambda a, b: bool(a) | bool(b))
computes(np.logical_xor, "biufc")(lambda a, b: bool(a) ^ bool(b))
