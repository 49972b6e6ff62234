"""The answers of the linalg benchmarks."""

from collections.abc import Iterable, Sequence
from operator import mul

from benchmarks.answers.driver import MOST_STEPS, WORD, checksum, random_below


def _random_numbers(n: int, first_key: int) -> list[int]:
    return [random_below(key, 5) - 2 for key in range(first_key, first_key + n)]


def _product_checksum(
    columns: Iterable[Sequence[int]], matrix: Sequence[int], width: int
) -> int:
    """Of the product of these columns and a flat matrix, without forming it.

    The weight of a position is a term for its row plus one for its column, so
    each outer product needs only sums over its two factors.
    """
    total = 0
    for k, column in enumerate(columns):
        row = matrix[k * width : (k + 1) * width]
        moment = sum(map(mul, column, range(len(column))))
        total += 2 * width * moment * sum(row) + sum(column) * checksum(row)
    return total % WORD


def matmul(n: int) -> int | None:
    if n * n > 5 * MOST_STEPS:
        return None
    a, b = _random_numbers(n * n, 0), _random_numbers(n * n, n * n)
    return _product_checksum((a[k::n] for k in range(n)), b, n)


def convolution(side: int, channels: int) -> int | None:
    line = (side + 2) * channels
    if (side + 2) * line > 5 * MOST_STEPS:
        return None
    image = _random_numbers((side + 2) * line, 0)

    def seen_by_tap(row: int, offset: int) -> list[int]:
        samples: list[int] = []
        for y in range(row, row + side):
            start = y * line + offset
            samples += image[start : start + side * channels : channels]
        return samples

    return _product_checksum(
        (seen_by_tap(row, k) for row in range(3) for k in range(3 * channels)),
        _random_numbers(9 * channels**2, len(image)),
        channels,
    )


def softmax(rows: int, columns: int) -> int:
    n, period = rows * columns, 4093
    total = 0
    for phase in range(min(n, period)):
        factors = range(2 * phase + 1, 2 * n, 2 * period)
        weight = 1 + phase * 1237 % period
        total += weight * len(factors) * (factors[0] + factors[-1]) // 2
    return total % WORD


def mlp(batch: int, inputs: int, hidden: int) -> int | None:
    if batch * (inputs + hidden) * hidden > 20 * MOST_STEPS:
        return None
    rows = [_random_numbers(inputs, i * inputs) for i in range(batch)]
    for number, width in enumerate((hidden, hidden, 10)):
        weights = _random_numbers(len(rows[0]) * width, (2 * number + 1) << 32)
        bias = _random_numbers(width, (2 * number + 2) << 32)
        rows = [
            [
                max(sum(map(mul, row, weights[j::width])) + bias[j], 0)
                for j in range(width)
            ]
            for row in rows
        ]
    return checksum(value for row in rows for value in row)
