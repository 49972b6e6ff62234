"""The modules `math` and `cmath`. Unlike NumPy's functions, these raise."""

from __future__ import annotations

import cmath
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tpal.frontend.infer.calls import Site
from tpal.library.complexes import from_polar
from tpal.library.define import Choice, implements, intrinsic, is_number, mismatch
from tpal.library.machine import apply, kind, require
from tpal.types import Array, Type, members

#: One for each bit that a float can have, and one more.
_MAX_PARTS = 2099


@intrinsic(unions=True)
def _real(site: Site, x: Type) -> Choice:
    if (
        not is_number(x)
        and not (isinstance(x, Array) and not x.ndim)
        and len(members(x)) == 1
    ):
        raise mismatch("a number", x, "NumPy's functions take arrays")
    return site.call(float, x)


def _check_domain(is_outside: Any) -> None:
    if is_outside:
        raise ValueError("math domain error")


def _check_range(result: Any, *operands: Any) -> Any:
    if np.isinf(result) & np.isfinite(operands[0]) & np.isfinite(operands[-1]):
        raise OverflowError("math range error")
    return result


def _define(
    names: str,
    is_outside: Callable[[Any], Any] | None = None,
    may_overflow: bool = False,
) -> None:
    def define(function: object, compute: Callable[[Any], Any]) -> None:
        @implements(function)
        def call(x: Any, /) -> Any:
            number = _real(x)
            if is_outside is not None:
                _check_domain(is_outside(number))
            result = compute(number).item()
            return _check_range(result, number) if may_overflow else result

    for name in names.split():
        define(getattr(math, name), _OTHERS.get(name) or getattr(np, name))


def _is_pole(x: Any) -> Any:
    return (x <= 0) & (np.floor(x) == x)


_OTHERS: dict[str, Callable[[Any], Any]] = {
    "erf": lambda x: apply("math.erf", np.float64(x)),
    "erfc": lambda x: apply("math.erfc", np.float64(x)),
    "gamma": lambda x: apply("tgamma", np.float64(x)),
    "lgamma": lambda x: apply("lgamma", np.float64(x)),
}

_define("asinh atan cbrt degrees erf erfc fabs isfinite isinf isnan radians tanh")
_define("cosh exp exp2 expm1 sinh", may_overflow=True)
_define("cos sin tan", np.isinf)
_define("acos asin", lambda x: abs(x) > 1)
_define("acosh", lambda x: x < 1)
_define("atanh", lambda x: abs(x) >= 1)
_define("log10 log2", lambda x: x <= 0)
_define("log1p", lambda x: x <= -1)
_define("sqrt", lambda x: x < 0)
_define("gamma", _is_pole, may_overflow=True)
_define("lgamma", lambda x: _is_pole(x) & np.isfinite(x), may_overflow=True)


def _define_rounding(function: object, ufunc: np.ufunc) -> None:
    implements(function)(lambda x, /: int(ufunc(_real(x)) if kind(x) in "fc" else x))


def _define_binary(function: object, ufunc: np.ufunc) -> None:
    implements(function)(lambda x, y, /: float(ufunc(_real(x), _real(y))))


for _name in "ceil", "floor", "trunc":
    _define_rounding(getattr(math, _name), getattr(np, _name))
for _name in "atan2", "copysign", "nextafter":
    _define_binary(getattr(math, _name), getattr(np, _name))


@implements(math.log)
def _log(x: Any, base: Any = None, /) -> Any:
    _check_domain(_real(x) <= 0)
    result = float(np.log(_real(x)))
    return result if base is None else result / _log(base)


@implements(math.pow)
def _pow(x: Any, y: Any, /) -> Any:
    base, exponent = _real(x), _real(y)
    is_finite = np.isfinite(base) & np.isfinite(exponent)
    _check_domain(
        is_finite
        & ((base < 0) & (np.floor(exponent) != exponent) | (base == 0) & (exponent < 0))
    )
    return _check_range(float(np.power(base, exponent)), base, exponent)


def _find_remainder(name: Any, x: Any, y: Any) -> Any:
    _check_domain((np.isinf(x) | (y == 0)) & (x == x) & (y == y))
    return apply(name, x, y)


implements(math.fmod)(lambda x, y, /: _find_remainder("arith.remf", _real(x), _real(y)))
implements(math.remainder)(
    lambda x, y, /: _find_remainder("remainder", _real(x), _real(y))
)
implements(math.ldexp)(
    lambda x, i, /: _check_range(
        float(np.ldexp(_real(x), np.int64(operator.index(i)))), _real(x)
    )
)


@implements(math.hypot)
def _hypot(*coordinates: Any) -> Any:
    if len(coordinates) <= 1:
        return abs(_real(coordinates[0])) if coordinates else 0.0
    return float(np.hypot(_hypot(*coordinates[:-1]), _real(coordinates[-1])))


@implements(math.dist)
def _dist(p: Any, q: Any, /) -> Any:
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    total = 0.0
    for a, b in zip(p, q):  # noqa: B905
        total = math.hypot(total, _real(a) - _real(b))
    return total


@implements(math.ulp)
def _ulp(x: Any, /) -> Any:
    size = abs(_real(x))
    above = math.nextafter(size, math.inf)
    if math.isinf(above):
        return size if math.isinf(size) else size - math.nextafter(size, 0)
    return above - size


def _add_exactly(a: Any, b: Any) -> Any:
    """Returns the rounded sum, and what it has lost."""
    large, small = (a, b) if abs(a) >= abs(b) else (b, a)
    total = large + small
    return total, small - (total - large)


def _round_parts(parts: Any) -> Any:
    total, lost, count = 0.0, 0.0, len(parts)
    while count and not lost:
        count -= 1
        total, lost = _add_exactly(total, float(parts[count]))
    # What looks like a tie is none if the next part leans the same way.
    leans = count > 0 and (lost < 0) == (parts[count - 1] < 0)
    return total + 2 * lost if leans and total + 2 * lost - total == 2 * lost else total


@implements(math.fsum)
def _fsum(seq: Any, /) -> Any:
    """Shewchuk's method: the sum is held exactly, in parts that share no bits."""
    parts, count = np.empty(_MAX_PARTS), 0
    special, has_rising, has_falling = 0.0, False, False
    for item in seq:
        x, kept = _real(item), 0
        if not math.isfinite(x):
            special, count = special + x, 0
            has_rising, has_falling = has_rising or x > 0, has_falling or x < 0
            continue
        for k in range(count):
            x, lost = _add_exactly(x, float(parts[k]))
            parts[kept] = lost
            kept += lost != 0
        if not math.isfinite(x):
            raise OverflowError("intermediate overflow in fsum")
        parts[kept] = x
        count = kept + (x != 0)
    if has_rising and has_falling:
        raise ValueError("-inf + inf in fsum")
    return special or _round_parts(parts[:count])


@implements(math.modf)
def _modf(x: Any, /) -> Any:
    whole = float(np.trunc(_real(x)))
    return math.copysign(0.0 if math.isinf(x) else _real(x) - whole, x), whole


@implements(math.frexp)
def _frexp(x: Any, /) -> Any:
    exponent = int(apply("logb", _real(x))) + 1 if x and math.isfinite(x) else 0
    return math.ldexp(x, -exponent), exponent


def _define_closeness(function: object, convert: Any) -> None:
    @implements(function)
    def is_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
        if rel_tol < 0 or abs_tol < 0:
            raise ValueError("tolerances must be non-negative")
        x, y = convert(a), convert(b)
        limit = max(rel_tol * max(abs(x), abs(y)), abs_tol)
        return bool(
            x == y or (abs(x - y) <= limit and np.isfinite(x) and np.isfinite(y))
        )


_define_closeness(math.isclose, _real)


# Integers


@implements(math.gcd)
def _gcd(*integers: Any) -> Any:
    if not integers:
        return 0
    a, b = _gcd(*integers[:-1]), abs(operator.index(integers[-1]))
    return int(np.gcd(np.int64(a), np.int64(b)))


@implements(math.lcm)
def _lcm(*integers: Any) -> Any:
    if not integers:
        return 1
    a, b = _lcm(*integers[:-1]), abs(operator.index(integers[-1]))
    return a // max(math.gcd(a, b), 1) * b


@implements(math.isqrt)
def _isqrt(n: Any, /) -> Any:
    if operator.index(n) < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = min(int(math.sqrt(n)), 2**32 - 1)
    return root - bool(np.uint64(root) ** 2 > np.uint64(n))


@implements(math.factorial)
def _factorial(n: Any, /) -> Any:
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    return math.prod(range(1, operator.index(n) + 1))


@implements(math.comb)
def _comb(n: Any, k: Any, /) -> Any:
    total, chosen = operator.index(n), operator.index(k)
    if total < 0 or chosen < 0:
        raise ValueError("comb() takes no negative arguments")
    result = int(chosen <= total)
    for step in range(1, min(chosen, total - chosen) + 1):
        common = math.gcd(result, step)
        result = result // common * ((total - step + 1) // (step // common))
    return result


@implements(math.perm)
def _perm(n: Any, k: Any = None, /) -> Any:
    total, chosen = operator.index(n), operator.index(n if k is None else k)
    if total < 0 or chosen < 0:
        raise ValueError("perm() takes no negative arguments")
    return math.prod(range(total, total - chosen, -1)) if chosen <= total else 0


# Complex numbers


def _define_complex(names: str, is_pole: Callable[[Any], Any] | None = None) -> None:
    def define(function: object, ufunc: np.ufunc) -> None:
        @implements(function)
        def call(z: Any, /) -> Any:
            number = _to_complex(z)
            result = ufunc(number).item()
            if isinstance(result, bool):
                return result
            if is_pole is not None:
                _check_domain(is_pole(number))
            _check_domain(np.isnan(result) & ~np.isnan(number) & ~np.isinf(result))
            return _check_range(result, number)

    for name in names.split():
        define(getattr(cmath, name), getattr(np, name))


def _to_complex(z: Any) -> Any:
    require(np.ndim(z) == 0, "numbers", "NumPy's functions take arrays")
    return complex(z)


_define_complex("acos acosh asin asinh cos cosh exp sin sinh sqrt tan tanh")
_define_complex("isfinite isinf isnan")
_define_closeness(cmath.isclose, _to_complex)
_define_complex("atan", lambda z: (z == 1j) | (z == -1j))
_define_complex("atanh", lambda z: (z == 1) | (z == -1))
_define_complex("log10", lambda z: z == 0)


@implements(cmath.log)
def _complex_log(z: Any, base: Any = None, /) -> Any:
    _check_domain(z == 0)
    result = complex(np.log(complex(z)))
    return result if base is None else result / _complex_log(base)


implements(cmath.phase)(lambda z, /: float(np.angle(complex(z))))
implements(cmath.polar)(lambda z, /: (abs(complex(z)), cmath.phase(z)))


@implements(cmath.rect)
def _rect(r: Any, phi: Any, /) -> Any:
    _check_domain(r != 0 and r == r and math.isinf(phi))
    return complex(from_polar(np.float64(r), np.float64(phi)))
