"""What the linalg programs share, as in ../programs/tensors.mlir."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array

UNWRITTEN = 1e6


@driver.serial
def add_product(sums: Array, x: Array, matrix: Array) -> None:
    """Adds `x` times `matrix` to `sums`. The inner loop runs along memory."""
    for k in range(len(x)):
        factor = x[k]
        for j in range(len(sums)):
            sums[j] += factor * matrix[k, j]


@driver.serial
def _draw(vector: Array, first_key: int) -> None:
    for i in range(len(vector)):
        vector[i] = driver.random_below(first_key + i, 5) - 2


def random_floats(shape: tuple[int, ...], first_key: int) -> Array:
    array = driver.empty(shape, np.float32)
    _draw(array.reshape(-1), first_key)
    return array
