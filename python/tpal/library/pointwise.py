"""What works by element, but is not a ufunc with one result."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tpal.library.define import implements, method
from tpal.library.machine import apply, cast, deliver, kind, make_complex, require
from tpal.library.ufuncs import as_operand, by_element, store_result

#: From here on, the asymptotic series of `np.i0` reaches full precision.
_LARGE_FOR_I0 = 25


def _give(result: Any, out: Any) -> Any:
    return result if out is None else store_result(out, result)


def _clip(a: Any, low: Any, high: Any, out: Any) -> Any:
    result = as_operand(a)
    if low is not None:
        result = np.maximum(result, _limit(result, low, max))
    if high is not None:
        result = np.minimum(result, _limit(result, high, min))
    if low is None and high is None:
        result = np.positive(result)
    return _give(result, out)


implements(np.clip)(
    lambda a, a_min=None, a_max=None, out=None, *, min=None, max=None: _clip(
        a, min if a_min is None else a_min, max if a_max is None else a_max, out
    )
)
implements(method("clip"))(
    lambda a, min=None, max=None, out=None: _clip(a, min, max, out)
)


def _limit(a: Any, bound: Any, choose: Any) -> Any:
    """A bound of Python's that no element can pass need not fit their dtype."""
    if isinstance(bound, int) and kind(a) in "iu" and not isinstance(a, int):
        limits = np.iinfo(a.dtype)
        return choose(bound, limits.min if choose is max else limits.max)
    return bound


def _round_number(x: Any, decimals: Any) -> Any:
    if kind(x) == "c":
        return make_complex(
            _round_number(x.real, decimals), _round_number(x.imag, decimals)
        )
    scale = 10.0 ** abs(decimals)
    if decimals < 0:
        return cast(np.rint(x / scale) * scale, np.result_type(x))
    return np.rint(x * scale) / scale if kind(x) == "f" else cast(x, np.result_type(x))


@implements(np.round, np.around, method("round"))
def _round(a: Any, decimals: Any = 0, out: Any = None) -> Any:
    return deliver(by_element(lambda x: _round_number(x, decimals), as_operand(a)), out)


implements(np.fix)(lambda x, out=None: np.trunc(x, out))


@implements(np.angle)
def _angle(z: Any, deg: Any = False) -> Any:
    radians = np.arctan2(np.imag(z), np.real(z))
    return radians * (180 / math.pi) if deg else radians


def _as_floats(x: Any) -> Any:
    """In the narrowest dtype that holds them, as a ufunc of floats takes them."""
    require(
        kind(as_operand(x)) != "c", "real numbers", "take the `.real` or the `abs()`"
    )
    return np.copysign(x, x)


@implements(np.modf)
def _modf(x: Any, /) -> Any:
    numbers = _as_floats(x)
    whole = np.trunc(numbers)
    return np.copysign(np.where(np.isinf(numbers), 0, numbers - whole), numbers), whole


def _find_exponent(x: Any) -> Any:
    exponent = apply("logb", cast(x, np.float64)) + 1 if x and np.isfinite(x) else 0.0
    return cast(exponent, np.int32)


@implements(np.frexp)
def _frexp(x: Any, /) -> Any:
    numbers = _as_floats(x)
    exponents = by_element(_find_exponent, numbers)
    return np.ldexp(numbers, -exponents), exponents


@implements(np.divmod)
def _divmod(a: Any, b: Any, /) -> Any:
    return np.floor_divide(a, b), np.remainder(a, b)


def _replace_special(x: Any, nan: Any, posinf: Any, neginf: Any) -> Any:
    if kind(x) == "c":
        return make_complex(
            _replace_special(x.real, nan, posinf, neginf),
            _replace_special(x.imag, nan, posinf, neginf),
        )
    own = np.result_type(x)
    if kind(x) != "f" or np.isfinite(x):
        return cast(x, own)
    if x > 0:
        return cast(np.finfo(own).max if posinf is None else posinf, own)
    if x < 0:
        return cast(np.finfo(own).min if neginf is None else neginf, own)
    return cast(nan, own)


@implements(np.nan_to_num)
def _nan_to_num(
    x: Any, copy: Any = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    result = by_element(
        lambda z: _replace_special(z, nan, posinf, neginf), as_operand(x)
    )
    if copy or not isinstance(x, np.ndarray):
        return result
    return store_result(x, result)[()]


@implements(np.sinc)
def _sinc(x: Any) -> Any:
    y = np.pi * np.asarray(x)
    return np.where(y == 0, 1, np.sin(y) / y)


def _find_i0(number: Any) -> Any:
    x, total, term, k = abs(cast(number, np.float64)), 1.0, 1.0, 0.0
    while term > total * 2.0**-56:
        k += 1
        ratio = (
            (x / (2 * k)) ** 2 if x < _LARGE_FOR_I0 else (2 * k - 1) ** 2 / (8 * k * x)
        )
        term *= float(ratio)
        total += term
    if x >= _LARGE_FOR_I0:
        return cast(np.exp(abs(number)) * (total / np.sqrt(math.tau * x)), number.dtype)
    return cast(total, number.dtype)


@implements(np.i0)
def _i0(x: Any) -> Any:
    given = np.asarray(x)
    require(kind(given) != "c", "real numbers", "take the `.real` or the `abs()`")
    return np.asarray(
        by_element(_find_i0, given if kind(given) == "f" else given * 1.0)
    )


implements(np.isposinf)(lambda x, out=None: np.equal(_as_floats(x), np.inf, out))
implements(np.isneginf)(lambda x, out=None: np.equal(_as_floats(x), -np.inf, out))
implements(np.iscomplex)(lambda x: np.not_equal(np.imag(x), 0))
implements(np.isreal)(lambda x: np.equal(np.imag(x), 0))
implements(np.iscomplexobj)(lambda x: kind(as_operand(x)) == "c")
implements(np.isrealobj)(lambda x: kind(as_operand(x)) != "c")
