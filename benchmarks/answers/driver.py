"""What the answers share. Most of it mirrors programs/driver.mlir."""

from collections.abc import Callable, Iterable

WORD = 2**64
MOST_STEPS = 200_000
"""About as many steps of Python as an answer may take."""
PERIOD = 8


def checksum(values: Iterable[int]) -> int:
    return sum((2 * i + 1) * value for i, value in enumerate(values)) % WORD


def periodic_checksum(n: int, value_at: Callable[[int], int]) -> int:
    """The checksum, before its modulus, of n values that repeat like `tooth`."""
    return sum(
        value_at(phase) * sum(range(2 * phase + 1, 2 * n, 2 * PERIOD))
        for phase in range(PERIOD)
    )


def tooth(i: int) -> int:
    return 1 + i % PERIOD


def random_below(key: int, bound: int) -> int:
    multiplier = 0x1E3779B97F4A7C15
    spread = key * multiplier % WORD
    mixed = (spread ^ spread >> 32) * multiplier % WORD
    return (mixed >> 32) * bound >> 32
