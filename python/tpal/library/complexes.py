"""The ufuncs of complex numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tpal.library.loops import computes, define_ops
from tpal.library.machine import make_complex, select

define_ops(
    "c",
    add="complex.add",
    subtract="complex.sub",
    multiply="complex.mul",
    negative="complex.neg",
    positive="",
)

computes(np.absolute, "c")(lambda z: np.hypot(z.real, z.imag))
computes(np.conjugate, "c")(lambda z: make_complex(z.real, -z.imag))
computes(np.isnan, "c")(lambda z: np.isnan(z.real) | np.isnan(z.imag))
computes(np.isinf, "c")(lambda z: np.isinf(z.real) | np.isinf(z.imag))
computes(np.isfinite, "c")(lambda z: np.isfinite(z.real) & np.isfinite(z.imag))
computes(np.rint, "c")(lambda z: make_complex(np.rint(z.real), np.rint(z.imag)))
computes(np.sign, "c")(lambda z: select(z, z / abs(z), 0))
computes(np.exp, "c")(lambda z: from_polar(np.exp(z.real), z.imag))
computes(np.log, "c")(
    lambda z: make_complex(np.log(abs(z)), np.arctan2(z.imag, z.real))
)
computes(np.sin, "c")(lambda z: _turn_back(np.sinh(_turn(z))))
computes(np.cos, "c")(lambda z: np.cosh(_turn(z)))
computes(np.tan, "c")(lambda z: _turn_back(np.tanh(_turn(z))))


def _turn(z: Any) -> Any:
    return make_complex(-z.imag, z.real)


def _turn_back(z: Any) -> Any:
    return make_complex(z.imag, -z.real)


def from_polar(radius: Any, angle: Any) -> Any:
    return make_complex(
        radius * np.cos(angle), select(angle, radius * np.sin(angle), angle)
    )


@computes(np.divide, "c")
def _divide(a: Any, b: Any) -> Any:
    """Smith's method, in which nothing overflows unless the result does."""
    is_wide = abs(b.real) >= abs(b.imag)
    large, small = select(is_wide, b.real, b.imag), select(is_wide, b.imag, b.real)
    ratio = select(large, small / large, 0)
    scale = select(large, large + small * ratio, 0)
    real = select(is_wide, a.real + a.imag * ratio, a.real * ratio + a.imag)
    imaginary = select(is_wide, a.imag - a.real * ratio, a.imag * ratio - a.real)
    return make_complex(real / scale, imaginary / scale)


@computes(np.float_power, "c")
@computes(np.power, "c")
def _power(base: Any, exponent: Any) -> Any:
    vanishing = select(exponent.real > 0, 0, complex(math.nan, math.nan))
    return select(base, np.exp(exponent * np.log(base)), select(exponent, vanishing, 1))


@computes(np.sqrt, "c")
def _sqrt(z: Any) -> Any:
    large = np.sqrt(abs(z.real) * 0.5 + abs(z) * 0.5)
    small = select(np.isinf(z.imag), large, select(large, abs(z.imag) / (large * 2), 0))
    is_left = z.real < 0
    return make_complex(
        select(is_left, small, large),
        np.copysign(select(is_left, large, small), z.imag),
    )


@computes(np.sinh, "c")
def _sinh(z: Any) -> Any:
    return make_complex(
        np.sinh(z.real) * np.cos(z.imag), np.cosh(z.real) * np.sin(z.imag)
    )


@computes(np.cosh, "c")
def _cosh(z: Any) -> Any:
    return make_complex(
        np.cosh(z.real) * np.cos(z.imag), np.sinh(z.real) * np.sin(z.imag)
    )


@computes(np.tanh, "c")
def _tanh(z: Any) -> Any:
    return select(abs(z.real) > 40, np.sign(z.real), np.sinh(z) / np.cosh(z))


def _is_ahead(a: Any, b: Any, is_largest: Any) -> Any:
    return (a >= b if is_largest else a <= b) & ~np.isnan(a) & ~np.isnan(b)


computes(np.maximum, "c")(
    lambda a, b: select(np.isnan(a) | _is_ahead(a, b, True), a, b)
)
computes(np.minimum, "c")(
    lambda a, b: select(np.isnan(a) | _is_ahead(a, b, False), a, b)
)
computes(np.fmax, "c")(lambda a, b: select(np.isnan(b) | _is_ahead(a, b, True), a, b))
computes(np.fmin, "c")(lambda a, b: select(np.isnan(b) | _is_ahead(a, b, False), a, b))


def _scale(z: Any, factor: Any) -> Any:
    """A product with a complex number would make NaNs of infinities."""
    return make_complex(z.real * factor, z.imag * factor)


computes(np.exp2, "c")(lambda z: from_polar(np.exp2(z.real), z.imag * math.log(2)))
computes(np.log2, "c")(lambda z: _scale(np.log(z), 1 / math.log(2)))
computes(np.log10, "c")(lambda z: _scale(np.log(z), 1 / math.log(10)))
computes(np.log1p, "c")(lambda z: np.log(make_complex(z.real + 1, z.imag)))


@computes(np.expm1, "c")
def _expm1(z: Any) -> Any:
    real = np.expm1(z.real) * np.cos(z.imag) - 2 * np.sin(z.imag / 2) ** 2
    return make_complex(real, np.exp(z.real) * np.sin(z.imag))


# The inverse functions are Kahan's, in which a zero's sign picks the side of a cut.


def _is_far(z: Any) -> Any:
    """Whether 1 is lost beside its square, which might overflow."""
    return (abs(z.real) > 1e9) | (abs(z.imag) > 1e9)


def _find_log_of_double(z: Any) -> Any:
    return np.log(abs(_scale(z, 0.5))) + math.log(4)


def _find_roots(z: Any) -> Any:
    """Of `1 - z` and `1 + z`."""
    return np.sqrt(make_complex(1 - z.real, -z.imag)), np.sqrt(
        make_complex(1 + z.real, z.imag)
    )


@computes(np.arccos, "c")
def _arccos(z: Any) -> Any:
    if _is_far(z):
        size = _find_log_of_double(z)
        return make_complex(np.arctan2(abs(z.imag), z.real), -np.copysign(size, z.imag))
    a, b = _find_roots(z)
    return make_complex(
        2 * np.arctan2(a.real, b.real), np.arcsinh(b.real * a.imag - b.imag * a.real)
    )


@computes(np.arcsin, "c")
def _arcsin(z: Any) -> Any:
    if _is_far(z):
        size = _find_log_of_double(z)
        return make_complex(np.arctan2(z.real, abs(z.imag)), np.copysign(size, z.imag))
    a, b = _find_roots(z)
    return make_complex(
        np.arctan2(z.real, a.real * b.real - a.imag * b.imag),
        np.arcsinh(a.real * b.imag - a.imag * b.real),
    )


@computes(np.arccosh, "c")
def _arccosh(z: Any) -> Any:
    angle = np.arccos(z)
    return make_complex(abs(angle.imag), np.copysign(angle.real, z.imag))


@computes(np.arctanh, "c")
def _arctanh(z: Any) -> Any:
    x, y = abs(z.real), abs(z.imag)
    if _is_far(z):
        size = abs(_scale(z, 0.5))
        real = select(np.isinf(size), 0, x / 4 / size / size)
        angle = math.pi / 2 - select(np.isinf(size) & (y == y), 0, y / 4 / size / size)
    else:
        distance = np.hypot(1 - x, y)
        if distance < 0.5:
            real = (np.log(np.hypot(1 + x, y)) - np.log(distance)) / 2
        else:
            real = np.log1p(4 * x / distance**2) / 4
        angle = (np.arctan2(y, 1 + x) + np.arctan2(y, 1 - x)) / 2
    return make_complex(np.copysign(real, z.real), np.copysign(angle, z.imag))


computes(np.arcsinh, "c")(lambda z: _turn_back(np.arcsin(_turn(z))))
computes(np.arctan, "c")(lambda z: _turn_back(np.arctanh(_turn(z))))
