"""The answers of the TPAL paper's benchmarks."""

from collections.abc import Iterable

from benchmarks.answers.driver import (
    MOST_STEPS,
    PERIOD,
    WORD,
    checksum,
    periodic_checksum,
    random_below,
    tooth,
)


def array_sum(n: int) -> int:
    return n * (n + 1) // 2


def floyd_warshall(n: int, steps: int) -> int | None:
    """A shortest path stops at each of the first `steps` vertices on its way."""
    if n * n > 3 * MOST_STEPS:
        return None

    def lengths_from(i: int) -> list[int]:
        lengths, last_stop, length_to_stop = [0] * n, 0, 0
        for d in range(n):
            j = (i + d) % n
            lengths[j] = length_to_stop + (d - last_stop) ** 2
            if j < steps:
                last_stop, length_to_stop = d, lengths[j]
        return lengths

    return checksum(length for i in range(n) for length in lengths_from(i))


def spmv_arrowhead(n: int) -> int:
    def short_row(row: int) -> int:
        return _row_product(row, (0, row))

    periods, rest = divmod(n, PERIOD)
    first_row = periods * _row_product(0, range(PERIOD)) + _row_product(0, range(rest))
    return (periodic_checksum(n, short_row) - short_row(0) + first_row) % WORD


def spmv_random(n: int) -> int | None:
    if 50 * n > MOST_STEPS:
        return None
    return _spmv_with_random_columns([1 + random_below(row, 100) for row in range(n)])


def spmv_power_law(n: int) -> int | None:
    if n * n.bit_length() > MOST_STEPS:
        return None
    ranks = (row * 2654435761 % n for row in range(n))
    return _spmv_with_random_columns([1 + n // (rank + 3) for rank in ranks])


def mandelbrot(side: int, limit: int) -> int | None:
    if side * side * limit > MOST_STEPS:
        return None
    width, height = 2.5 / side, 1.25 / side
    return checksum(
        _escape_time(-2.0 + j * width, i * height, limit)
        for i in range(side)
        for j in range(side)
    )


def knapsack(n: int) -> int:
    """By dynamic programming: most[room] is the best value within that weight."""
    weights = [1000 + 20 * i + random_below(i, 20) for i in range(n)]
    most = [0] * (sum(weights) // 2 + 1)
    for weight in weights:
        for room in reversed(range(weight, len(most))):
            most[room] = max(most[room], most[room - weight] + weight + 100)
    return most[-1]


def mergesort_uniform(n: int) -> int | None:
    if n > MOST_STEPS:
        return None
    return checksum(sorted(random_below(i, 2**30) for i in range(n)))


def mergesort_exponential(n: int) -> int | None:
    if n > MOST_STEPS:
        return None

    def key(i: int) -> int:
        halvings = 32 - (random_below(2 * i, 2**32) | 1).bit_length()
        return 1024 * halvings + random_below(2 * i + 1, 1024)

    return checksum(sorted(map(key, range(n))))


def _escape_time(c_re: float, c_im: float, limit: int) -> int:
    steps, re, im = 0, 0.0, 0.0
    while re * re + im * im <= 4.0 and steps < limit:
        re, im = re * re - im * im + c_re, (re + re) * im + c_im
        steps += 1
    return steps


def _spmv_with_random_columns(row_lengths: list[int]) -> int:
    n = len(row_lengths)
    return checksum(
        _row_product(row, (random_below(row * n + k, n) for k in range(length)))
        for row, length in enumerate(row_lengths)
    )


def _row_product(row: int, columns: Iterable[int]) -> int:
    return sum(tooth(row + column) * tooth(column) for column in columns)
