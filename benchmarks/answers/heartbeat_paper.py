"""The answers of the Heartbeat paper's benchmarks."""

import itertools
import math
from collections.abc import Iterator

from benchmarks.answers.driver import MOST_STEPS, WORD, checksum, random_below

_Point = tuple[int, int]


def radix_sort(n: int) -> int | None:
    if n > MOST_STEPS:
        return None
    return checksum(sorted(random_below(i, 2**31) for i in range(n)))


def remove_duplicates(n: int) -> int | None:
    """The table is what plain linear probing makes of the keys, greatest first."""
    if n > MOST_STEPS:
        return None
    distinct = {random_below(i, n) for i in range(n)}
    table: dict[int, int] = {}
    for key in sorted(distinct, reverse=True):
        slot = random_below(key, 2 * n)
        while slot in table:
            slot = (slot + 1) % (2 * n)
        table[slot] = key
    return (checksum(table[slot] for slot in sorted(table)) + len(distinct)) % WORD


def convex_hull(n: int, distribution: int) -> int | None:
    """Twice the hull's area, by Andrew's monotone chain."""
    if n > MOST_STEPS:
        return None
    points = sorted(itertools.islice(_scatter(distribution), n))
    hull = _lower_hull(points) + _lower_hull(points[::-1])
    return sum(_height(hull[0], a, b) for a, b in itertools.pairwise(hull))


def _lower_hull(points: list[_Point]) -> list[_Point]:
    chain: list[_Point] = []
    for point in points:
        while len(chain) > 1 and _height(chain[-2], chain[-1], point) <= 0:
            chain.pop()
        chain.append(point)
    return chain


def _height(a: _Point, b: _Point, point: _Point) -> int:
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


def _scatter(distribution: int) -> Iterator[_Point]:
    """Mirrors its namesake in programs/convex_hull.mlir."""
    for key in itertools.count(step=2):
        u, v = ((random_below(k, 2**26) + 0.5) / 2**25 - 1 for k in (key, key + 1))
        if (share := u * u + v * v) < 1:
            outside = 1 - share * (1 - 2**-20)
            kuzmin = 32 * math.sqrt(1 / (outside * outside) - 1)
            radius = (2**25 * math.sqrt(share), kuzmin, 2**25)[distribution]
            stretch = radius / math.sqrt(share)
            yield int(u * stretch), int(v * stretch)
