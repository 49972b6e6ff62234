"""Floating-point functions that are not one op."""

from __future__ import annotations

from math import inf, log, nan

from tpal import ir
from tpal._frontend import emit
from tpal._frontend.casts import cast, truth
from tpal._frontend.integers import unrolled_power
from tpal._frontend.machine import (
    FLOAT32,
    FLOAT64,
    Number,
    make_complex,
    maximum,
    mlir_type,
    parts,
    select,
)
from tpal._frontend.regions import branch

#: Up to this constant exponent, a power is a product. Each step adds half an ulp.
_MAX_UNROLLED_EXPONENT = 16


def libm(name: str, x: Number, *others: Number) -> Number:
    """Calls the C library, for a result of the type of `x`."""
    name += "f" * (x.dtype == FLOAT32)
    result = mlir_type(x.dtype)
    signature = ir.function_type([mlir_type(y.dtype) for y in (x, *others)], [result])
    callee = emit.current().body.output.declare(
        name, "func.func", lambda: {"function_type": signature}
    )
    operands = [each.ssa for each in (x, *others)]
    return Number(
        emit.op("func.call", operands, result, callee=callee), x.dtype, x.weak
    )


def absolute(x: Number) -> Number:
    return x.apply("math.absf")


def is_nan(x: Number) -> Number:
    real, imag = parts(x)
    return real.ne(real) | imag.ne(imag) if x.dtype.kind == "c" else x.ne(x)


def is_inf(x: Number) -> Number:
    if x.dtype.kind == "c":
        real, imag = parts(x)
        return is_inf(real) | is_inf(imag)
    return absolute(x).eq(inf)


def is_finite(x: Number) -> Number:
    if x.dtype.kind == "c":
        real, imag = parts(x)
        return is_finite(real) & is_finite(imag)
    return absolute(x) < inf


def sign(x: Number) -> Number:
    return select(x > 0, x.like(1), select(x < 0, x.like(-1), x + 0))


def sign_bit(x: Number) -> Number:
    return x.like(1).apply("math.copysign", x) < 0


def divide(a: Number, b: Number) -> tuple[Number, Number]:
    """`divmod(a, b)`, with NumPy's results for a divisor of 0."""
    remainder = a.apply("arith.remf", b)
    quotient = (a - remainder) / b
    wraps = truth(remainder) & (b < 0).ne(remainder < 0)
    quotient = select(wraps, quotient - 1, quotient)
    modulus = select(wraps, remainder + b, remainder)
    modulus = select(truth(remainder), modulus, b.like(0).apply("math.copysign", b))
    # The quotient is within rounding of an integer.
    floor = quotient.apply("math.floor")
    floor = select(quotient - floor > 0.5, floor + 1, floor)
    floor = select(truth(quotient), floor, a.like(0).apply("math.copysign", a / b))
    return select(b.eq(0), a / b, floor), modulus


def _whole_exponent(exponent: Number) -> int | None:
    value = exponent.constant
    if value is None or not abs(value) <= _MAX_UNROLLED_EXPONENT:
        return None
    return int(value.real) if value == int(value.real) else None


def power(base: Number, exponent: Number) -> Number:
    whole = _whole_exponent(exponent)
    if whole is not None:
        # Inverted first, so that a tiny result does not come from an overflow.
        inverse = true_divide(base.like(1), base) if whole < 0 else base
        return unrolled_power(inverse, abs(whole))
    if base.dtype.kind == "f":
        return base.apply("math.powf", exponent)
    vanishes = select(
        parts(exponent)[0] > 0, base.like(0), base.like(complex(nan, nan))
    )
    at_zero = select(truth(exponent), vanishes, 1)
    return select(truth(base), complex_exp(exponent * complex_log(base)), at_zero)


def true_divide(a: Number, b: Number) -> Number:
    if a.dtype.kind == "f":
        return a / b
    # Smith's method, in which nothing overflows unless the result does.
    (x, y), (c, d) = parts(a), parts(b)
    is_wide = absolute(c) >= absolute(d)
    large, small = select(is_wide, c, d), select(is_wide, d, c)
    ratio = select(truth(large), small / large, 0)
    scale = large + small * ratio
    real = select(is_wide, x + y * ratio, x * ratio + y)
    imag = select(is_wide, y - x * ratio, y * ratio - x)
    return make_complex(real / scale, imag / scale)


def hypot(x: Number, y: Number) -> Number:
    """As accurate as the C library's but for an ulp, and it vectorises."""
    a, b = (absolute(cast(each, FLOAT64)) for each in (x, y))
    larger = select(a > b, a, b)
    is_huge, is_tiny = larger > 2.0**500, larger < 2.0**-500
    down, up = a.like(2.0**-600), a.like(2.0**600)
    scale = select(is_huge, down, select(is_tiny, up, 1))
    c, d = a * scale, b * scale
    root = (c * c + d * d).apply("math.sqrt")
    root *= select(is_huge, up, select(is_tiny, down, 1))
    return cast(select(a.eq(inf) | b.eq(inf), a.like(inf), root), x.dtype, x.weak)


def log_add_exp(a: Number, b: Number) -> Number:
    rest = (-absolute(a - b)).apply("math.exp").apply("math.log1p")
    return select(a.eq(b), a + log(2), maximum(a, b) + rest)


def conjugate(z: Number) -> Number:
    if z.dtype.kind != "c":
        return z
    real, imag = parts(z)
    return make_complex(real, -imag)


def phase(z: Number) -> Number:
    real, imag = parts(z)
    return imag.apply("math.atan2", real)


def from_polar(radius: Number, angle: Number) -> Number:
    imag = select(angle.eq(0), angle, radius * angle.apply("math.sin"))
    return make_complex(radius * angle.apply("math.cos"), imag)


def complex_exp(z: Number) -> Number:
    real, imag = parts(z)
    return from_polar(real.apply("math.exp"), imag)


def complex_log(z: Number) -> Number:
    return make_complex(hypot(*parts(z)).apply("math.log"), phase(z))


def complex_sqrt(z: Number) -> Number:
    x, y = parts(z)
    large = (absolute(x) * 0.5 + hypot(x, y) * 0.5).apply("math.sqrt")
    small = select(truth(large), absolute(y) / (large * 2), 0)
    imag = select(x < 0, large, small).apply("math.copysign", y)
    return make_complex(select(x < 0, small, large), imag)


def _hyperbolic(z: Number, of_real: str, of_imag: str) -> Number:
    """The pattern that sinh and cosh share."""
    x, y = parts(z)
    return make_complex(
        x.apply(f"math.{of_real}") * y.apply("math.cos"),
        x.apply(f"math.{of_imag}") * y.apply("math.sin"),
    )


def _times_i(z: Number, sign: int = 1) -> Number:
    x, y = parts(z)
    return make_complex(y * -sign, x * sign)


def complex_sinh(z: Number) -> Number:
    return _hyperbolic(z, "sinh", "cosh")


def complex_cosh(z: Number) -> Number:
    return _hyperbolic(z, "cosh", "sinh")


def complex_tanh(z: Number) -> Number:
    x = parts(z)[0]
    return branch(
        absolute(x) > 40,
        lambda: make_complex(sign(x), x.like(0)),
        lambda: true_divide(complex_sinh(z), complex_cosh(z)),
    )


def complex_sin(z: Number) -> Number:
    return _times_i(complex_sinh(_times_i(z)), -1)


def complex_cos(z: Number) -> Number:
    return complex_cosh(_times_i(z))


def complex_tan(z: Number) -> Number:
    return _times_i(complex_tanh(_times_i(z)), -1)
