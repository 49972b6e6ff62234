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
    scale = large + small * ratio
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
