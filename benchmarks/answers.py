"""The checksum each program must print, worked out without any compiler.

Each function takes the program's sizes. It returns None where Python would be
too slow, and the serial code then gives the answer.
"""

import hashlib
import math
from collections.abc import Callable, Iterable

_WORD = 2**64
_MOST_STEPS = 200_000
_PERIOD = 8

T3 = (2000, 124_875, 8, 42)
T3L = (2000, 200_014, 5, 7)
_PUBLISHED_TREES = {T3: 4_112_897, T3L: 111_345_631}
_PUBLISHED_QUEENS = (1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596)


def array_sum(n: int) -> int:
    return n * (n + 1) // 2


def short_regions(n: int, regions: int) -> int:
    return _periodic_checksum(n, lambda i: regions * 3 * _tooth(i)) % _WORD


def floyd_warshall(n: int) -> int:
    return _checksum((j - i) % n for i in range(n) for j in range(n))


def spmv_arrowhead(n: int) -> int:
    def short_row(row: int) -> int:
        return _row_product(row, (0, row))

    periods, rest = divmod(n, _PERIOD)
    first_row = periods * _row_product(0, range(_PERIOD)) + _row_product(0, range(rest))
    return (_periodic_checksum(n, short_row) - short_row(0) + first_row) % _WORD


def spmv_random(n: int) -> int | None:
    if 50 * n > _MOST_STEPS:
        return None
    return _spmv_with_random_columns([1 + _random_below(row, 100) for row in range(n)])


def spmv_power_law(n: int) -> int | None:
    if n * n.bit_length() > _MOST_STEPS:
        return None
    ranks = (row * 2654435761 % n for row in range(n))
    return _spmv_with_random_columns([1 + n // (rank + 3) for rank in ranks])


def mandelbrot(side: int, limit: int) -> int | None:
    if side * side * limit > _MOST_STEPS:
        return None
    width, height = 2.5 / side, 1.25 / side
    return _checksum(
        _escape_time(-2.0 + j * width, i * height, limit)
        for i in range(side)
        for j in range(side)
    )


def fib(n: int) -> int:
    number, following = 0, 1
    for _ in range(n):
        number, following = following, number + following
    return number


def delannoy(m: int, n: int) -> int:
    return sum(math.comb(m, k) * math.comb(n, k) << k for k in range(m + 1))


def nqueens(n: int) -> int | None:
    return _PUBLISHED_QUEENS[n] if n < len(_PUBLISHED_QUEENS) else None


def knapsack(n: int) -> int:
    """By dynamic programming: most[room] is the best value within that weight."""
    weights = [1000 + 20 * i + _random_below(i, 20) for i in range(n)]
    most = [0] * (sum(weights) // 2 + 1)
    for weight in weights:
        for room in reversed(range(weight, len(most))):
            most[room] = max(most[room], most[room - weight] + weight + 100)
    return most[-1]


def mergesort(n: int) -> int | None:
    if n > _MOST_STEPS:
        return None
    return _checksum(sorted(_random_below(i, 2**30) for i in range(n)))


def uts(b: int, q_millionths: int, m: int, seed: int) -> int | None:
    if published := _PUBLISHED_TREES.get((b, q_millionths, m, seed)):
        return published

    def children(state: bytes, count: int) -> list[bytes]:
        return [hashlib.sha1(state + i.to_bytes(4)).digest() for i in range(count)]

    unvisited = children(hashlib.sha1(seed.to_bytes(20)).digest(), b)
    for nodes in range(1, _MOST_STEPS):
        if not unvisited:
            return nodes
        state = unvisited.pop()
        if int.from_bytes(state[-4:]) % 2**31 / 2**31 < q_millionths / 1e6:
            unvisited += children(state, m)
    return None


def _escape_time(c_re: float, c_im: float, limit: int) -> int:
    steps, re, im = 0, 0.0, 0.0
    while re * re + im * im <= 4.0 and steps < limit:
        re, im = re * re - im * im + c_re, (re + re) * im + c_im
        steps += 1
    return steps


def _spmv_with_random_columns(row_lengths: list[int]) -> int:
    n = len(row_lengths)
    return _checksum(
        _row_product(row, (_random_below(row * n + k, n) for k in range(length)))
        for row, length in enumerate(row_lengths)
    )


def _row_product(row: int, columns: Iterable[int]) -> int:
    return sum(_tooth(row + column) * _tooth(column) for column in columns)


def _periodic_checksum(n: int, value_at: Callable[[int], int]) -> int:
    """The checksum, before its modulus, of n values that repeat like `_tooth`."""
    return sum(
        value_at(phase) * sum(range(2 * phase + 1, 2 * n, 2 * _PERIOD))
        for phase in range(_PERIOD)
    )


# The rest mirror their namesakes in programs/driver.mlir.


def _checksum(values: Iterable[int]) -> int:
    return sum((2 * i + 1) * value for i, value in enumerate(values)) % _WORD


def _tooth(i: int) -> int:
    return 1 + i % _PERIOD


def _random_below(key: int, bound: int) -> int:
    multiplier = 0x1E3779B97F4A7C15
    spread = key * multiplier % _WORD
    mixed = (spread ^ spread >> 32) * multiplier % _WORD
    return (mixed >> 32) * bound >> 32
