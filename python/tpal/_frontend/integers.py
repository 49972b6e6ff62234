"""Integer division, shifts and powers, which are defined for all operands."""

from __future__ import annotations

from math import inf

from tpal._frontend.casts import cast
from tpal._frontend.machine import (
    INT64,
    UINT64,
    Number,
    check,
    compare,
    decide,
    is_within,
    limits,
    literal,
    minimum,
    select,
)
from tpal._frontend.regions import while_loop


def _exact_log2(x: Number) -> int | None:
    value: int | None = x.constant
    if value is None or value <= 0 or value & (value - 1):
        return None
    return value.bit_length() - 1


def divide(a: Number, b: Number) -> tuple[Number, Number]:
    """`divmod(a, b)`. The pipeline drops the half that is not used."""
    check(b.ne(0), ZeroDivisionError, "integer division or modulo by zero")
    if (shift := _exact_log2(b)) is not None:
        return shift_right(a, b.like(shift)), a & b.like(b.constant - 1)
    below_divisor = (0, max(b.high - 1, 0))
    if a.low >= 0 and b.low >= 0:
        return (
            a.apply("arith.divui", b, bounds=(0, a.high)),
            a.apply("arith.remui", b, bounds=below_divisor),
        )
    # The machine traps on the most negative number divided by -1.
    negates = b.eq(-1)
    divisor = select(negates, b.like(1), b)
    quotient = select(negates, -a, a.apply("arith.divsi", divisor))
    remainder = a.apply("arith.remsi", divisor)
    rounded_up = (
        remainder < 0 if b.low >= 0 else remainder.ne(0) & ((remainder ^ b) < 0)
    )
    quotient = select(rounded_up, quotient - 1, quotient)
    remainder = select(rounded_up, remainder + b, remainder)
    return quotient, remainder.within(*below_divisor) if b.low >= 0 else remainder


def truncated_remainder(a: Number, b: Number) -> Number:
    """`np.fmod`, which has the sign of `a`."""
    remainder = divide(a, b)[1]
    return select(remainder.ne(0) & (a < 0).ne(b < 0), remainder - b, remainder)


def _is_too_far(count: Number) -> Number:
    return (count < 0) | (count >= 8 * count.dtype.itemsize)


def shift_left(a: Number, count: Number) -> Number:
    bounds = None
    if a.low >= 0 and count.low >= 0:
        most = a.high * 2**count.high if max(count.high, 0) < 64 else inf
        bounds = a.low, most
    shifted = a.apply("arith.shli", count, bounds=bounds)
    return select(~_is_too_far(count), shifted, 0)


def shift_right(a: Number, count: Number) -> Number:
    least = 2 ** min(max(count.low, 0), 64)
    bounds = min(a.low, 0), max(a.high, 0) if a.high == inf else max(a.high, 0) // least
    if a.low >= 0:
        shifted = a.apply("arith.shrui", count, bounds=bounds)
        return select(~_is_too_far(count), shifted, 0)
    count = select(~_is_too_far(count), count, 8 * a.dtype.itemsize - 1)
    return a.apply("arith.shrsi", count, bounds=bounds)


def unrolled_power(base: Number, exponent: int) -> Number:
    if exponent < 2:
        return base if exponent else base.like(1)
    half = unrolled_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def power_by_squaring(base: Number, exponent: Number) -> Number:
    """`base` is of any type, and `exponent` an integer that is not negative."""
    if exponent.constant is not None:
        return unrolled_power(base, max(exponent.constant, 0))

    def step(state: tuple[Number, ...]) -> tuple[Number, ...]:
        result, square, rest = state
        result = select((rest & 1).ne(0), result * square, result)
        return result, square * square, shift_right(rest, rest.like(1))

    start: tuple[Number, ...] = (base.like(1), base, exponent)
    return while_loop(start, lambda state: (state[2] > 0, state), step)[0]


def power(base: Number, exponent: Number) -> Number:
    message = "Integers to negative integer powers are not allowed."
    check(exponent >= 0, ValueError, message)
    if base.constant == 2:
        return shift_left(base.like(1), exponent.within(0))
    return power_by_squaring(base, exponent)


def absolute(x: Number) -> Number:
    if x.low >= 0:
        return x
    return x.apply("math.absi", bounds=(0, max(-x.low, x.high)))


def gcd(a: Number, b: Number) -> Number:
    def step(pair: tuple[Number, Number]) -> tuple[Number, Number]:
        return pair[1], pair[0].apply("arith.remui", pair[1], bounds=(0, inf))

    start = absolute(a), absolute(b)
    return while_loop(start, lambda pair: (pair[1].ne(0), pair), step)[0]


def lcm(a: Number, b: Number) -> Number:
    divisor = gcd(a, b)
    divisor = select(divisor.ne(0), divisor, 1)
    return absolute(a).apply("arith.divui", divisor) * absolute(b)


def sign(x: Number) -> Number:
    return select(x < 0, x.like(-1), minimum(x, 1))


def bit_length(x: Number) -> Number:
    zeros = cast(absolute(x), UINT64).apply("math.ctlz", bounds=(0, 64))
    return literal(64) - cast(zeros, INT64, weak=True)


def bit_count(x: Number) -> Number:
    return absolute(x).apply("math.ctpop", bounds=(0, 64))


def compare_exactly(name: str, a: Number, b: Number) -> Number:
    """Compares integers of any two types by their values."""
    for x, y, order in (a, b, 1), (b, a, -1):
        if x.constant is not None and not is_within(x.bounds, limits(y.dtype)):
            return literal(bool(decide(name, *(x.bounds, limits(y.dtype))[::order])))
    for dtype in a.dtype, b.dtype, INT64:
        if all(x.dtype == dtype or is_within(x.bounds, limits(dtype)) for x in (a, b)):
            return compare(name, cast(a, dtype), cast(b, dtype))
    # One is a uint64, and the other signed.
    is_negative = (a < 0) | (b < 0)
    signs = [(0, 0) if x.dtype == UINT64 else (-1, -1) for x in (a, b)]
    as_unsigned = compare(name, cast(a, UINT64), cast(b, UINT64))
    return select(~is_negative, as_unsigned, bool(decide(name, *signs)))
