"""The product of two square matrices."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange
from benchmarks.numba_peers.tensors import UNWRITTEN, add_product, random_floats


@driver.parallel
def kernel(a: Array, b: Array, out: Array) -> Array:
    for i in prange(len(a)):
        out[i] = 0
        add_product(out[i], a[i], b)
    return out


def main() -> None:
    (n,) = driver.read_sizes()
    a, b = random_floats((n, n), 0), random_floats((n, n), n * n)
    out = driver.empty((n, n), np.float32)
    driver.serve(
        lambda: kernel(a, b, out), driver.checksum, lambda: out.fill(UNWRITTEN)
    )


if __name__ == "__main__":
    main()
