"""LU factorisation of a sparse matrix of dense blocks."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange


@driver.serial
def subtract_row(
    target: Array, i: int, multiple: float, source: Array, k: int, first: int
) -> None:
    # An index that may be negative would keep the loop from being vectorised.
    for j in range(np.uint64(first), np.uint64(len(target))):
        target[i, j] -= multiple * source[k, j]


@driver.serial
def eliminate(block: Array, i: int, diagonal: Array, k: int) -> None:
    block[i, k] /= diagonal[k, k]
    subtract_row(block, i, block[i, k], diagonal, k, k + 1)


@driver.serial
def factor(block: Array) -> None:
    for k in range(len(block)):
        for i in range(k + 1, len(block)):
            eliminate(block, i, block, k)


@driver.serial
def solve_lower(diagonal: Array, block: Array) -> None:
    for k in range(len(block)):
        for i in range(k + 1, len(block)):
            subtract_row(block, i, diagonal[i, k], block, k, 0)


@driver.serial
def solve_upper(diagonal: Array, block: Array) -> None:
    for i in range(len(block)):
        for k in range(len(block)):
            eliminate(block, i, diagonal, k)


@driver.serial
def subtract_product(left: Array, above: Array, block: Array) -> None:
    for i in range(len(block)):
        for k in range(len(block)):
            subtract_row(block, i, left[i, k], above, k, 0)


@driver.serial
def solve_border(blocks: Array, present: Array, k: int, at: int) -> None:
    other, is_right = k + 1 + at // 2, at % 2 == 0
    if is_right and present[k, other]:
        solve_lower(blocks[k, k], blocks[k, other])
    if not is_right and present[other, k]:
        solve_upper(blocks[k, k], blocks[other, k])


@driver.serial
def update_interior(blocks: Array, present: Array, k: int, at: int) -> None:
    rest = len(blocks) - k - 1
    i, j = k + 1 + at // rest, k + 1 + at % rest
    if present[i, k] and present[k, j]:
        if not present[i, j]:
            blocks[i, j] = 0
            present[i, j] = True
        subtract_product(blocks[i, k], blocks[k, j], blocks[i, j])


@driver.parallel
def kernel(blocks: Array, present: Array) -> None:
    for k in range(len(blocks)):
        rest = len(blocks) - k - 1
        factor(blocks[k, k])
        # A prange counts unsigned, and unsigned plus signed would be a float.
        for at in prange(2 * rest):
            solve_border(blocks, present, k, int(np.int64(at)))
        for at in prange(rest * rest):
            update_interior(blocks, present, k, int(np.int64(at)))


@driver.serial
def build_matrix(blocks: Array, present: Array) -> None:
    n, _, m, _ = blocks.shape
    for i, j in np.ndindex(n, n):
        present[i, j] = abs(i - j) <= 1 or (min(i, j) % 6 == 0 and max(i, j) % 2 == 0)
        if present[i, j]:
            for r, c in np.ndindex(m, m):
                row, column = i * m + r, j * m + c
                extra = 10 * n * m if row == column else 0
                blocks[i, j, r, c] = driver.random_below(2 * row + column, 10) + extra


@driver.serial
def row_product(
    blocks: Array, present: Array, row: int, begin: int, end: int, x: Array
) -> float:
    n, _, m, _ = blocks.shape
    i, r = divmod(row, m)
    total = 0.0
    for j in range(n):
        if present[i, j]:
            for column in range(max(begin, j * m), min(end, (j + 1) * m)):
                total += blocks[i, j, r, column - j * m] * x[column]
    return total


def checksum_factors(blocks: Array, present: Array) -> int:
    side = blocks.shape[0] * blocks.shape[2]
    x, product = driver.sawtooth(side), np.empty(side)
    for row in range(side):
        x[row] = row_product(blocks, present, row, row, side, x)
        product[row] = row_product(blocks, present, row, 0, row, x) + x[row]
    return driver.checksum(np.rint(product * 65536))


def main() -> None:
    n, m = driver.read_sizes()
    blocks, present = driver.empty((n, n, m, m), np.float64), np.empty((n, n), np.bool_)
    driver.serve(
        lambda: kernel(blocks, present),
        lambda _: checksum_factors(blocks, present),
        lambda: build_matrix(blocks, present),
    )


if __name__ == "__main__":
    main()
