"""The answers of the TPAL paper's benchmarks."""

import array
import functools
import struct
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


def kmeans(n: int, most_rounds: int) -> int | None:
    """By regrouping the points in each round, with no running sums."""
    clusters, features = 5, 34
    if n * most_rounds * clusters * features > 5 * MOST_STEPS:
        return None

    def draw(count: int) -> list[list[int]]:
        return [
            [random_below(i * features + f, 256) for f in range(features)]
            for i in range(count)
        ]

    def nearest(point: list[int]) -> int:
        distances = [
            sum((a - b) ** 2 for a, b in zip(point, centre, strict=True))
            for centre in centres
        ]
        return distances.index(min(distances))

    def mean(cluster: int) -> list[int]:
        members = [points[i] for i in range(n) if labels[i] == cluster]
        columns = zip(*members or [[0] * features], strict=True)
        return [sum(column) // len(column) for column in columns]

    # Rounds after the labels have settled change nothing.
    points, centres = draw(n), draw(clusters)
    for _ in range(most_rounds):
        labels = [nearest(point) for point in points]
        centres = [mean(cluster) for cluster in range(clusters)]
    coordinates = (feature for centre in centres for feature in centre)
    return (checksum(labels) + checksum(coordinates)) % WORD


def srad(side: int, steps: int) -> int | None:
    """With no border and no stored differences, rounding as 32-bit floats do."""
    if 10 * side * side * steps > MOST_STEPS:
        return None
    image = {
        (i, j): 1 + random_below(i * (side + 2) + j, 256) / 128
        for i in range(1, side + 1)
        for j in range(1, side + 1)
    }
    for _ in range(steps):
        image = _diffuse(image)
    return checksum(int.from_bytes(struct.pack(">f", each)) for each in image.values())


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


def _diffuse(image: dict[tuple[int, int], float]) -> dict[tuple[int, int], float]:
    corner = [pixel for place, pixel in image.items() if max(place) <= 128]
    mean = sum(corner) / len(corner)
    mean_square = sum(_f32(pixel * pixel) for pixel in corner) / len(corner)
    speckle = _f32((mean_square - mean * mean) / (mean * mean))

    def differences(i: int, j: int) -> list[float]:
        neighbours = ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1))
        return [_f32(image.get(each, image[i, j]) - image[i, j]) for each in neighbours]

    conductances = {
        place: _conductance(pixel, differences(*place), speckle)
        for place, pixel in image.items()
    }

    def smoothed(i: int, j: int) -> float:
        gates = ((i, j), (i + 1, j), (i, j), (i, j + 1))
        flow = _sum_f32(
            conductances.get(gate, 0.0) * difference
            for gate, difference in zip(gates, differences(i, j), strict=True)
        )
        return _f32(image[i, j] + flow / 8)

    return {place: smoothed(*place) for place in image}


def _conductance(pixel: float, differences: list[float], speckle: float) -> float:
    if speckle == 0:
        return 0.0
    gradient = _f32(_sum_f32(each * each for each in differences) / _f32(pixel * pixel))
    laplacian = _f32(_sum_f32(differences) / pixel)
    spread = _f32(gradient / 2 - _f32(laplacian * laplacian) / 16)
    level = _f32(1 + laplacian / 4)
    variation = _f32(spread / _f32(level * level))
    edginess = _f32(_f32(variation - speckle) / _f32(speckle * _f32(1 + speckle)))
    return min(max(_f32(1 / _f32(1 + edginess)), 0.0), 1.0)


def _f32(number: float) -> float:
    return array.array("f", [number])[0]


def _sum_f32(terms: Iterable[float]) -> float:
    return functools.reduce(lambda total, term: _f32(total + _f32(term)), terms, 0.0)
