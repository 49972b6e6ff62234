"""The ufuncs of real floats."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tpal.frontend.emit import casts
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.library.loops import computes, define_ops, emits
from tpal.library.machine import apply, call_libm, cast, select

_IN_MATH = (
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh exp exp2 "
    "expm1 floor log log10 log1p log2 sin sinh sqrt tan tanh trunc"
)

define_ops("f", **{name: f"math.{name}" for name in _IN_MATH.split()})
define_ops(
    "f",
    absolute="math.absf",
    add="arith.addf",
    conjugate="",
    divide="arith.divf",
    fabs="math.absf",
    float_power="math.powf",
    fmax="arith.maxnumf",
    fmin="arith.minnumf",
    fmod="arith.remf",
    maximum="arith.maximumf",
    minimum="arith.minimumf",
    multiply="arith.mulf",
    negative="arith.negf",
    positive="",
    power="math.powf",
    rint="math.roundeven",
    subtract="arith.subf",
)

emits(np.isnan, "f")(lambda emitter, x: emitter.compare_reals("uno", x, x))
emits(np.isinf, "f")(
    lambda emitter, x: emitter.compare_reals(
        "oeq", emitter.op("math.absf", x), math.inf
    )
)
emits(np.isfinite, "f")(
    lambda emitter, x: emitter.compare_reals(
        "olt", emitter.op("math.absf", x), math.inf
    )
)
emits(np.nextafter, "f")(lambda emitter, a, b: call_libm(emitter, "nextafter", a, b))

computes(np.sign, "f")(lambda x: select(x > 0, 1, select(x < 0, -1, x + 0)))
computes(np.signbit, "f")(lambda x: np.copysign(1, x) < 0)
computes(np.reciprocal, "fc")(lambda x: 1 / x)
computes(np.heaviside, "f")(
    lambda x, at_zero: select(x == 0, at_zero, (np.sign(x) + 1) / 2)
)
computes(np.degrees, "f")(computes(np.rad2deg, "f")(lambda x: x * (180 / math.pi)))
computes(np.radians, "f")(computes(np.deg2rad, "f")(lambda x: x * (math.pi / 180)))


@emits(np.ldexp, "f")
def _ldexp(emitter: Emitter, x: Ssa, exponent: Ssa) -> Ssa:
    clamped = emitter.maximum(emitter.minimum(exponent, 2**20), -(2**20))
    return call_libm(
        emitter, "ldexp", x, casts.resize(emitter, clamped, casts.INT64, "i32")
    )


@computes(np.remainder, "f")
def _remainder(a: Any, b: Any) -> Any:
    rest = np.fmod(a, b)
    return select(
        rest, select((b < 0) != (rest < 0), rest + b, rest), np.copysign(0, b)
    )


@computes(np.floor_divide, "f")
def _floor_divide(a: Any, b: Any) -> Any:
    rest = np.fmod(a, b)
    quotient = (a - rest) / b - ((rest != 0) & ((b < 0) != (rest < 0)))
    # That is within rounding of an integer.
    whole = np.floor(quotient)
    whole = select(quotient - whole > 0.5, whole + 1, whole)
    return select(b == 0, a / b, select(quotient, whole, np.copysign(0, a / b)))


@computes(np.hypot, "f")
def _hypot(x: Any, y: Any) -> Any:
    """As accurate as the C library's but for an ulp, and it vectorises."""
    a, b = abs(cast(x, "d")), abs(cast(y, "d"))
    larger = select(a > b, a, b)
    is_huge, is_tiny = larger > 2.0**500, larger < 2.0**-500
    scale = select(is_huge, 2.0**-600, select(is_tiny, 2.0**600, 1))
    root = apply("math.sqrt", (a * scale) ** 2 + (b * scale) ** 2)
    root *= select(is_huge, 2.0**600, select(is_tiny, 2.0**-600, 1))
    return select(np.isinf(a) | np.isinf(b), math.inf, root)


@computes(np.logaddexp, "f")
def _logaddexp(a: Any, b: Any) -> Any:
    gap = select(a == b, 0, abs(a - b))
    return np.maximum(a, b) + np.log1p(np.exp(-gap))


@computes(np.logaddexp2, "f")
def _logaddexp2(a: Any, b: Any) -> Any:
    gap = select(a == b, 0, abs(a - b))
    return np.maximum(a, b) + np.log1p(np.exp2(-gap)) * (1 / math.log(2))


@computes(np.spacing, "f")
def _spacing(x: Any) -> Any:
    return np.nextafter(x, select(x < 0, x - math.inf, x + math.inf)) - x
