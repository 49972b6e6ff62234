"""The answers of the benchmarks whose iterations share an output."""

from collections import Counter
from itertools import accumulate

from benchmarks.answers.driver import MOST_STEPS, WORD, checksum, random_below, tooth


def _random(n: int, bound: int) -> list[int]:
    return [random_below(i, bound) for i in range(n)]


def histogram(n: int, repeats: int, bins: int) -> int | None:
    if n + bins > MOST_STEPS:
        return None
    counts = Counter(_random(n, bins))
    return checksum(counts[key] for key in range(bins))


def filter_(n: int, repeats: int) -> int | None:
    if n > MOST_STEPS:
        return None
    kept = [value for value in _random(n, 1000) if value < 500]
    return (checksum(kept) + len(kept)) % WORD


def scan(n: int, repeats: int) -> int | None:
    return checksum(accumulate(_random(n, 16))) if n <= MOST_STEPS else None


def group_by(n: int, repeats: int, groups: int) -> int | None:
    if n > MOST_STEPS:
        return None
    # A checksum is linear, so each row can bring its value and its count at once.
    totals = [0] * groups
    for row, key in enumerate(_random(n, groups)):
        totals[key] += tooth(row) + 1
    return checksum(totals)
