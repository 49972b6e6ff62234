"""The modules `math` and `cmath`. Outside a function's domain, the result is NaN."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from tpal._frontend import floats, integers, ufuncs
from tpal._frontend.casts import cast, to_int
from tpal._frontend.machine import COMPLEX128, FLOAT64, ONE, ZERO, Number, parts, select
from tpal._frontend.values import Value, as_index, as_number, make_tuple


def _real(x: Value | None) -> Number:
    return cast(as_number(x), FLOAT64, weak=True)


def _complex(x: Value | None) -> Number:
    return cast(as_number(x), COMPLEX128, weak=True)


def _as_ufunc(
    ufunc: Any, convert: Callable[[Value], Number] = _real
) -> Callable[..., Value]:
    if ufunc.nin == 1:
        return lambda x, /: ufuncs.apply(ufunc, convert(x)).as_weak()
    return lambda x, y, /: ufuncs.apply(ufunc, convert(x), convert(y)).as_weak()


def _to_integer(ufunc: Any) -> Callable[..., Value]:
    return lambda x, /: to_int(ufuncs.apply(ufunc, as_number(x)))


def _logarithm(convert: Callable[[Value], Number]) -> Callable[..., Value]:
    def log(x: Value, base: Value | None = None, /) -> Value:
        result = ufuncs.apply(np.log, convert(x))
        if base is not None:
            result = floats.true_divide(result, ufuncs.apply(np.log, convert(base)))
        return result.as_weak()

    return log


def _modf(x: Value, /) -> Value:
    number = _real(x)
    whole = number.apply("math.trunc")
    fraction = select(~floats.is_inf(number), number - whole, 0)
    return make_tuple(fraction.apply("math.copysign", number), whole)


def _frexp(x: Value, /) -> Value:
    number = _real(x)
    is_regular = floats.is_finite(number) & number.ne(0)
    exponent = to_int(select(is_regular, floats.libm("logb", number) + 1, 0))
    return make_tuple(ufuncs.apply(np.ldexp, number, -exponent).as_weak(), exponent)


_SAME_AS_NUMPY = (
    *("acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "copysign"),
    *("cos", "cosh", "degrees", "exp", "exp2", "expm1", "fabs", "fmod", "isfinite"),
    *("isinf", "isnan", "log10", "log1p", "log2", "nextafter", "pow", "radians", "sin"),
    *("sinh", "sqrt", "tan", "tanh"),
)
_COMPLEX_SAME_AS_NUMPY = (
    *("cos", "cosh", "exp", "isfinite", "isinf", "isnan", "sin", "sinh", "sqrt"),
    *("tan", "tanh"),
)

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(math, name): _as_ufunc(getattr(np, name)) for name in _SAME_AS_NUMPY},
    **{
        getattr(math, name): _to_integer(getattr(np, name))
        for name in ("ceil", "floor", "trunc")
    },
    math.log: _logarithm(_real),
    math.erf: lambda x, /: _real(x).apply("math.erf"),
    math.erfc: lambda x, /: _real(x).apply("math.erfc"),
    math.gamma: lambda x, /: floats.libm("tgamma", _real(x)),
    math.lgamma: lambda x, /: floats.libm("lgamma", _real(x)),
    math.remainder: lambda x, y, /: floats.libm("remainder", _real(x), _real(y)),
    math.ldexp: lambda x, i, /: ufuncs.apply(np.ldexp, _real(x), as_index(i)).as_weak(),
    math.hypot: lambda x, /, *others: reduce(
        floats.hypot, map(_real, others or [ZERO]), _real(x)
    ),
    math.modf: _modf,
    math.frexp: _frexp,
    math.gcd: lambda *items: reduce(integers.gcd, map(as_index, items), ZERO),
    math.lcm: lambda *items: reduce(integers.lcm, map(as_index, items), ONE),
    **{
        getattr(cmath, name): _as_ufunc(getattr(np, name), _complex)
        for name in _COMPLEX_SAME_AS_NUMPY
    },
    cmath.log: _logarithm(_complex),
    cmath.phase: lambda z, /: floats.phase(_complex(z)),
    cmath.polar: lambda z, /: make_tuple(
        floats.hypot(*parts(_complex(z))), floats.phase(_complex(z))
    ),
    cmath.rect: lambda r, phi, /: floats.from_polar(_real(r), _real(phi)),
}
