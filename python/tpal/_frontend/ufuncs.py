"""NumPy's universal functions on scalars. NumPy itself says what their types are."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, partial
from math import pi
from typing import Any, TypeAlias

import numpy as np

from tpal._frontend import floats, integers
from tpal._frontend.casts import cast, coerce, truth
from tpal._frontend.machine import (
    BOOL,
    FALSE,
    FLOAT32,
    INT32,
    INT64,
    TRUE,
    Number,
    compare,
    make_complex,
    maximum,
    minimum,
    parts,
    select,
)
from tpal._types import DType, Scalar
from tpal.errors import TypingError

Loop: TypeAlias = Callable[..., Number]


def add(a: Number, b: Number) -> Number:
    return a | b if a.dtype == BOOL else a + b


def multiply(a: Number, b: Number) -> Number:
    return a & b if a.dtype == BOOL else a * b


def fmin(a: Number, b: Number) -> Number:
    return minimum(a, b) if a.is_integer else a.apply("arith.minnumf", b)


def fmax(a: Number, b: Number) -> Number:
    return maximum(a, b) if a.is_integer else a.apply("arith.maxnumf", b)


def _same(x: Number) -> Number:
    return x


def _op(name: str) -> Loop:
    return lambda x, *others: x.apply(f"math.{name}", *others)


def _complex_equal(a: Number, b: Number) -> Number:
    (x, y), (c, d) = parts(a), parts(b)
    return x.eq(c) & y.eq(d)


def _complex_rint(z: Number) -> Number:
    return make_complex(*(part.apply("math.roundeven") for part in parts(z)))


def _ldexp(x: Number, exponent: Number) -> Number:
    clamped = minimum(maximum(cast(exponent, INT64), -(2**20)), 2**20)
    return floats.libm("ldexp", x, cast(clamped, INT32))


def _heaviside(x: Number, at_zero: Number) -> Number:
    return select(x.eq(0), at_zero, maximum(floats.sign(x), 0))


#: The comparisons, with the names that `operator` gives them.
COMPARISONS: dict[Any, str] = {
    np.equal: "eq",
    np.not_equal: "ne",
    np.less: "lt",
    np.less_equal: "le",
    np.greater: "gt",
    np.greater_equal: "ge",
}

#: For each ufunc, its code for each kind of dtype that NumPy converts operands to.
LOOPS: dict[Any, dict[str, Loop]] = {
    **{ufunc: {"f": partial(compare, name)} for ufunc, name in COMPARISONS.items()},
    np.add: {"biufc": add},
    np.subtract: {"iufc": operator.sub},
    np.multiply: {"biufc": multiply},
    np.true_divide: {"fc": floats.true_divide},
    np.floor_divide: {
        "iu": lambda a, b: integers.divide(a, b)[0],
        "f": lambda a, b: floats.divide(a, b)[0],
    },
    np.remainder: {
        "iu": lambda a, b: integers.divide(a, b)[1],
        "f": lambda a, b: floats.divide(a, b)[1],
    },
    np.fmod: {
        "iu": integers.truncated_remainder,
        "f": lambda a, b: a.apply("arith.remf", b),
    },
    np.power: {"iu": integers.power, "fc": floats.power},
    np.float_power: {"fc": floats.power},
    np.negative: {"iufc": operator.neg},
    np.positive: {"iufc": _same},
    np.absolute: {
        "biu": integers.absolute,
        "f": floats.absolute,
        "c": lambda z: floats.hypot(*parts(z)),
    },
    np.fabs: {"f": floats.absolute},
    np.sign: {"iu": integers.sign, "f": floats.sign},
    np.square: {"iufc": lambda x: x * x},
    np.reciprocal: {"fc": lambda x: floats.true_divide(x.like(1), x)},
    np.conjugate: {"iufc": floats.conjugate},
    np.bitwise_and: {"biu": operator.and_},
    np.bitwise_or: {"biu": operator.or_},
    np.bitwise_xor: {"biu": operator.xor},
    np.invert: {"biu": operator.invert},
    np.left_shift: {"iu": integers.shift_left},
    np.right_shift: {"iu": integers.shift_right},
    np.bitwise_count: {"iu": integers.bit_count},
    np.gcd: {"iu": integers.gcd},
    np.lcm: {"iu": integers.lcm},
    np.logical_and: {"biufc": lambda a, b: truth(a) & truth(b)},
    np.logical_or: {"biufc": lambda a, b: truth(a) | truth(b)},
    np.logical_xor: {"biufc": lambda a, b: truth(a) ^ truth(b)},
    np.logical_not: {"biufc": lambda x: ~truth(x)},
    np.minimum: {"biuf": minimum},
    np.maximum: {"biuf": maximum},
    np.fmin: {"biuf": fmin},
    np.fmax: {"biuf": fmax},
    np.isnan: {"biu": lambda _: FALSE, "fc": floats.is_nan},
    np.isinf: {"biu": lambda _: FALSE, "fc": floats.is_inf},
    np.isfinite: {"biu": lambda _: TRUE, "fc": floats.is_finite},
    np.signbit: {"f": floats.sign_bit},
    np.floor: {"biu": _same, "f": _op("floor")},
    np.ceil: {"biu": _same, "f": _op("ceil")},
    np.trunc: {"biu": _same, "f": _op("trunc")},
    np.rint: {"f": _op("roundeven"), "c": _complex_rint},
    np.sqrt: {"f": _op("sqrt"), "c": floats.complex_sqrt},
    np.exp: {"f": _op("exp"), "c": floats.complex_exp},
    np.log: {"f": _op("log"), "c": floats.complex_log},
    np.sin: {"f": _op("sin"), "c": floats.complex_sin},
    np.cos: {"f": _op("cos"), "c": floats.complex_cos},
    np.tan: {"f": _op("tan"), "c": floats.complex_tan},
    np.sinh: {"f": _op("sinh"), "c": floats.complex_sinh},
    np.cosh: {"f": _op("cosh"), "c": floats.complex_cosh},
    np.tanh: {"f": _op("tanh"), "c": floats.complex_tanh},
    **{
        getattr(np, name): {"f": _op(name)}
        for name in (
            *("exp2", "expm1", "log2", "log10", "log1p", "cbrt", "copysign"),
            *("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh"),
        )
    },
    np.hypot: {"f": floats.hypot},
    np.logaddexp: {"f": floats.log_add_exp},
    np.heaviside: {"f": _heaviside},
    np.nextafter: {"f": partial(floats.libm, "nextafter")},
    np.ldexp: {"f": _ldexp},
    **{ufunc: {"f": lambda x: x * (180 / pi)} for ufunc in (np.degrees, np.rad2deg)},
    **{ufunc: {"f": lambda x: x * (pi / 180)} for ufunc in (np.radians, np.deg2rad)},
}
LOOPS[np.equal]["c"] = _complex_equal
LOOPS[np.not_equal]["c"] = lambda a, b: ~_complex_equal(a, b)


def find_loop(ufunc: Any, dtype: DType) -> Loop | None:
    return next((f for kinds, f in LOOPS[ufunc].items() if dtype.kind in kinds), None)


def undefined(ufunc: Any, types: tuple[Scalar, ...]) -> TypingError:
    hint = "convert the operands, as with `int(x)`, `np.int64(x)` or `x.real`"
    if {"i", "u"} <= {type.dtype.kind for type in types}:
        hint = "give both operands one type, as with `np.uint64(x)`"
    operands = " and ".join(map(str, types))
    return TypingError(f"`{ufunc.__name__}` is not defined for {operands}", hint)


@cache
def _resolve(ufunc: Any, types: tuple[Scalar, ...]) -> tuple[Loop, list[DType]]:
    given = [t.python_type if t.weak and t.dtype != BOOL else t.dtype for t in types]
    try:
        dtypes = ufunc.resolve_dtypes((*given, None))
    except TypeError:
        raise undefined(ufunc, types) from None
    dtypes = [FLOAT32 if each == np.float16 else np.dtype(each.name) for each in dtypes]
    loop = find_loop(ufunc, dtypes[0])
    if loop is None:
        raise undefined(ufunc, types)
    return loop, dtypes


def apply(ufunc: Any, *operands: Number) -> Number:
    """`ufunc(*operands)`"""
    if ufunc in COMPARISONS and all(each.is_integer for each in operands):
        return integers.compare_exactly(COMPARISONS[ufunc], *operands).as_weak(False)
    loop, dtypes = _resolve(ufunc, tuple(each.type for each in operands))
    return cast(loop(*map(coerce, operands, dtypes)), dtypes[-1])
