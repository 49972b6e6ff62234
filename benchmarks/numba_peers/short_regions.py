"""A run of short parallel regions, each y += a x."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange


@driver.parallel
def kernel(regions: int, a: float, x: Array, y: Array) -> Array:
    for _ in range(regions):
        for i in prange(y.size):
            y[i] += a * x[i]
    return y


def main() -> None:
    n, regions = driver.read_sizes()
    x, y = driver.sawtooth(n), driver.empty(n, np.float64)
    driver.serve(lambda: kernel(regions, 3.0, x, y), driver.checksum, lambda: y.fill(0))


if __name__ == "__main__":
    main()
