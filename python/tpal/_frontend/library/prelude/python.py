"""Functions of Python and `math` that loop."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def _sum(iterable: Any, /, start: Any = 0) -> Any:
    for item in iterable:
        start = start + item
    return start


def _prod(iterable: Any, /, *, start: Any = 1) -> Any:
    for item in iterable:
        start = start * item
    return start


def _any(iterable: Any, /) -> Any:
    return any(item for item in iterable)


def _all(iterable: Any, /) -> Any:
    return all(item for item in iterable)


def is_integer(x: Any) -> Any:
    return bool(x - np.floor(x) == 0)


def _multiply_modulo(a: Any, b: Any, modulus: Any) -> Any:
    if (a | b) >> 32 == 0:
        return a * b % modulus
    result = np.uint64(0)
    while b:
        if b & 1:
            result = (result + a) % modulus
        a, b = (a + a) % modulus, b >> 1
    return result


def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if mod <= 0 or exp < 0:
        raise ValueError("pow() needs a positive modulus, and no negative exponent")
    modulus = np.uint64(np.int64(int(mod)))
    result, square = 1 % modulus, np.uint64(base % mod)
    while exp:
        if exp & 1:
            result = _multiply_modulo(result, square, modulus)
        square, exp = _multiply_modulo(square, square, modulus), exp >> 1
    return int(np.int64(result))


def _isqrt(n: Any, /) -> Any:
    if n >> 0 < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = min(int(math.sqrt(n)), 2**32 - 1)
    return root - (np.uint64(root) ** 2 > n).item()


def _factorial(n: Any, /) -> Any:
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    if n > 20:
        raise OverflowError("factorial() does not fit in 64 bits")
    return math.prod(range(1, n + 1))


def _comb(n: Any, k: Any, /) -> Any:
    if n < 0 or k < 0:
        raise ValueError("comb() takes no negative arguments")
    result = int(k <= n)
    for step in range(1, min(k, n - k) + 1):
        common = math.gcd(result, step)
        factor = (int(n) - step + 1) // (step // common)
        if result // common > (2**63 - 1) // factor:
            raise OverflowError("comb() does not fit in 64 bits")
        result = result // common * factor
    return result


def _math_isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    gap = abs(float(a) - float(b))
    limit = max(rel_tol * max(abs(float(a)), abs(float(b))), abs_tol)
    return bool(a == b or (gap <= limit and gap < math.inf))


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    all: _all,
    any: _any,
    math.comb: _comb,
    math.factorial: _factorial,
    math.isclose: _math_isclose,
    math.isqrt: _isqrt,
    math.prod: _prod,
    pow: _pow,
    sum: _sum,
}
