"""y = A x for a sparse matrix. Numba shares out only the outermost `prange`."""

import sys

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange, random_below, tooth

_SHAPES = ("matrix_random", "matrix_power_law", "matrix_arrowhead")
_RANDOM, _POWER_LAW, _ARROWHEAD = range(len(_SHAPES))


# The indices are unsigned, which spares Numba a test for a negative one.
@driver.reassociating
def kernel(starts: Array, columns: Array, values: Array, x: Array, y: Array) -> Array:
    for row in prange(y.size):
        dot = 0.0
        for k in range(starts[row], starts[row + 1]):
            dot += values[k] * x[columns[k]]
        y[row] = dot
    return y


@driver.serial
def row_length(shape: int, row: int, n: int) -> int:
    if shape == _RANDOM:
        return 1 + random_below(row, 100)
    if shape == _POWER_LAW:
        return 1 + n // (row * 2654435761 % n + 3)
    return n if row == 0 else 2


@driver.serial
def column_of(shape: int, row: int, k: int, n: int) -> int:
    if shape == _ARROWHEAD:
        return k if row == 0 else k * row
    return random_below(row * n + k, n)


@driver.serial
def build_matrix(shape: int, n: int) -> tuple[Array, Array, Array]:
    starts = np.zeros(n + 1, np.int64)
    for row in range(n):
        starts[row + 1] = starts[row] + row_length(shape, row, n)
    columns, values = np.empty(starts[n], np.uint32), np.empty(starts[n], np.float64)
    for row in range(n):
        for entry in range(starts[row], starts[row + 1]):
            column = column_of(shape, row, entry - starts[row], n)
            columns[entry], values[entry] = column, tooth(row + column)
    return starts.view(np.uint64), columns, values


def main(shape: str) -> None:
    (n,) = driver.read_sizes()
    matrix = build_matrix(_SHAPES.index(shape), n)
    x, y = driver.sawtooth(n), driver.empty(n, np.float64)
    driver.serve(lambda: kernel(*matrix, x, y), driver.checksum, lambda: y.fill(-1))


if __name__ == "__main__":
    main(*sys.argv[1:])
