"""The answers of the benchmarks that come from no paper."""

from benchmarks.answers.driver import PERIOD, WORD, periodic_checksum, tooth


def short_regions(n: int, regions: int) -> int:
    return periodic_checksum(n, lambda i: regions * 3 * tooth(i)) % WORD


def tree_sum(n: int) -> int:
    """The nodes hold 1 to n."""
    return n * (n + 1) // 2


def float_sum(n: int, repeats: int) -> int:
    return sum(tooth(phase) * len(range(phase, n, PERIOD)) for phase in range(PERIOD))
