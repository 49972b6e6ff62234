"""Sums an array."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange


@driver.parallel
def kernel(values: Array) -> int:
    total = 0
    for i in prange(values.size):
        total += values[i]
    return total


def main() -> None:
    (n,) = driver.read_sizes()
    values = np.arange(1, n + 1, dtype=np.int64)
    driver.serve(lambda: kernel(values), checksum=int)


if __name__ == "__main__":
    main()
