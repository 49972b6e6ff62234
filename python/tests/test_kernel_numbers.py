"""Arithmetic in kernels: Python's on its own numbers, and NumPy's on its."""

import cmath
import itertools
import math
import operator

import numpy as np
import pytest
from oracle import DTYPES, Raises, agrees, compare

import tpal

INTEGERS = [dtype for dtype in DTYPES if dtype.kind in "iu"]
REALS = [-math.inf, -7.5, -1.0, -0.0, 0.0, 0.3, 1.0, 2.5, 1e30, math.inf, math.nan]


def extremes(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return np.array(REALS, dtype)
    if dtype.kind == "c":
        return np.array([0, 1, -2.5, 1j, 3 - 4j, -0.5 + 2j], dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    info = np.iinfo(dtype)
    values = [
        info.min,
        info.min + 1,
        -7,
        -1,
        0,
        1,
        3,
        info.bits - 1,
        info.bits,
        info.max,
    ]
    return np.array([each for each in values if each >= info.min], dtype)


def compare_on_pairs(function, left, right, **options):
    kernel = tpal.jit(function, cache=False)
    for a, b in itertools.product(left, right):
        compare(kernel, a, b, **options)


def arithmetic(a, b):
    divisor = b if b else b.dtype.type(1)
    ordered = a < b, a <= b, a == b, a != b, a > b, a >= b, np.maximum(a, b)
    return a + b, a * b, a / b, a // divisor, a % divisor, np.fmod(a, divisor), ordered


@pytest.mark.parametrize(
    "pair",
    [
        "??",
        "bb",
        "BB",
        "hH",
        "ii",
        "II",
        "ll",
        "LL",
        "lL",
        "Lb",
        "?B",
        "ff",
        "dd",
        "if",
        "bf",
        "fd",
    ],
)
def test_promotion(pair):
    compare_on_pairs(arithmetic, *map(extremes, pair))


def bitwise(a, b):
    power = a ** (b & 63)
    return a & b, a | b, a ^ b, ~a, -a, a - b, a << b, a >> b, power, abs(a), np.sign(a)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_bits(dtype):
    compare_on_pairs(bitwise, extremes(dtype), extremes(dtype))


def with_python_numbers(x, n):
    return x + n, n * x, x * 0.5, x + 1j, x == n, x != 2**62, x + True, x / n


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_python_numbers_are_weak(dtype):
    limits = np.iinfo(dtype if dtype.kind in "iu" else int)
    kernel = tpal.jit(with_python_numbers, cache=False)
    for a, b in itertools.product(extremes(dtype)[1:5], [3, -1, 300]):
        fits = limits.min <= b <= limits.max
        compare(kernel, a, b, raises=None if fits else OverflowError)


def test_python_integers():
    def function(a, b):
        small = a % 1000
        shifts = a >> (b % 70), small << (b % 50), small ** (b % 5), 2 ** -(b % 3 + 1)
        return a // b, a % b, divmod(a, 8), a / b, shifts, a & b, ~a, a.bit_length()

    values = [-(2**63) + 1, -(2**31), -7, -1, 0, 1, 3, 2**40]
    compare_on_pairs(function, values, [each for each in values if each])
    compare_on_pairs(function, values, [0], raises=ZeroDivisionError)


@agrees((True, False), (True, True))
def test_python_bools_are_integers(a, b):
    return a + b, a & b, a ^ b, -a, a / 2, not a, a << b, abs(b), a is True


@agrees(
    *(Raises(ZeroDivisionError, pair) for pair in ((1.0, 0.0), (1, -0.0), (1.5, 0))),
    (-7.5, 2.0),
    (np.float64(1), 0.0),
)
def test_only_python_floats_raise_on_division_by_zero(a, b):
    return a / b, a // b, a % b


@agrees(Raises(ValueError, -1), 2)
def test_negative_shift_raises(n):
    return 1 << n


@agrees(0, 12345, -9)
def test_hashes_in_python_integers(seed):
    mask = 2**64 - 1
    state, digest = seed, 0
    for _ in range(9):
        state = (state + 0x9E3779B97F4A7C15) & mask
        z = ((state ^ (state >> 30)) * 0xBF58476D1CE4E5B9) % 2**64
        digest = (digest * 31 + (z >> 40) + z % 1000) & 0xFFFFFFFF
    return digest, state > 2**63, z / 2**64


@agrees(
    *(x for x in REALS if abs(x) < 1e30),
    Raises(OverflowError, -math.inf),
    Raises(OverflowError, math.inf),
    Raises(ValueError, math.nan),
)
def test_floats_to_integers(x):
    return int(x), math.floor(x), math.ceil(x), round(x), np.int8(x)


@agrees(
    *[(x, n) for x in (2.675, 0.285, 1.005, -1234.5, 2.5, math.inf) for n in (-2, 0, 2)]
)
def test_round(x, digits):
    return round(x, digits), np.round(x, digits), round(1250, digits)


@agrees(*(extremes(code)[1:6] for code in "bLd"))
def test_casts(x):
    out = np.empty(len(x), np.uint8)
    for i in range(len(x)):
        out[i] = x[i]
    a = x[-1]
    return out, np.float32(a), np.int16(a), np.bool_(a), complex(a), float(a), a.item()


@agrees(255, Raises(OverflowError, 256), Raises(OverflowError, -1))
def test_python_integer_must_fit(n):
    out = np.empty(1, np.uint8)
    out[0] = n
    return out


@agrees(*itertools.product(extremes("D"), repeat=2), (np.complex64(1j), np.float32(2)))
def test_complex(a, b):
    quotient = a / b + a**b if b else a * b
    functions = np.sqrt(a), np.exp(a), np.sin(a), np.cos(a), np.tanh(a), np.angle(a)
    return (
        a * b,
        a - b,
        quotient,
        a**3,
        abs(a),
        a.conjugate(),
        a.imag,
        a == b,
        functions,
    )


@agrees(3 - 4j, 0.5)
def test_cmath(z):
    return cmath.sqrt(z), cmath.log(z), cmath.polar(z), cmath.rect(2, 1), cmath.tan(z)


@agrees(*[(x, 2) for x in (0.3, 0.99, np.float32(0.5))])
def test_math(x, n):
    return (
        (math.sqrt(x), math.exp(x), math.log(x), math.log(x, n), math.log1p(x)),
        (math.sin(x), math.tan(x), math.asin(x), math.atan2(x, n), math.atanh(x)),
        (math.erf(x), math.gamma(x), math.lgamma(x), math.hypot(x, n, 1e200)),
        (math.pow(x, n), math.modf(x * 9), math.frexp(x), math.ldexp(x, n)),
        (math.copysign(n, -x), math.isclose(x, 0.3), math.degrees(x), x**-2, x**0.5),
    )


@agrees((12, 18), (0, 0), (20, 7), Raises(ValueError, (-4, 6)))
def test_number_theory(a, b):
    modular = pow(a, b, 1009), pow(a + 2**40, b, 2**61 - 1)
    return (
        math.gcd(a, b),
        math.lcm(a, b),
        modular,
        math.comb(3 * a, b),
        math.factorial(a),
        math.isqrt(a**14 // 4),
    )


@agrees(extremes("f"), extremes("d"))
def test_ufuncs(x):
    def of(a, b):
        unary = np.floor(a), np.rint(a), np.sign(a), np.cbrt(a), np.expm1(a), np.log2(a)
        binary = np.hypot(a, b), np.fmin(a, b), np.logaddexp(a, b), np.heaviside(a, b)
        return unary + binary + (np.signbit(a), np.isinf(a), operator.pow(a, b))

    return np.array([of(x[i // len(x)], x[i % len(x)]) for i in range(len(x) ** 2)])


@agrees(np.float32(1.5), np.int32(7))
def test_facts_about_types(x):
    limit = (
        np.finfo(x.dtype).eps
        if np.issubdtype(x.dtype, np.floating)
        else np.iinfo(x.dtype).max
    )
    return limit, x.view(np.uint32), x.dtype.type(3), x.dtype.itemsize, type(x)(2)
