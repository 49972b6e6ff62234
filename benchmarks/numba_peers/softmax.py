"""The softmax of each row of a matrix."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange
from benchmarks.numba_peers.tensors import UNWRITTEN


@driver.reassociating
def kernel(scores: Array, out: Array) -> Array:
    rows, columns = scores.shape
    for i in prange(rows):
        greatest = scores[i, 0]
        for j in range(columns):
            greatest = max(greatest, scores[i, j])
        for j in range(columns):
            out[i, j] = np.exp(scores[i, j] - greatest)
        total = np.float32(0)
        for j in range(columns):
            total += out[i, j]
        for j in range(columns):
            out[i, j] /= total
    return out


def main() -> None:
    rows, columns = driver.read_sizes()
    weights = (1 + np.arange(rows * columns) * 1237 % 4093).reshape(rows, columns)
    totals = weights.sum(axis=1, keepdims=True)
    scores, out = (driver.empty((rows, columns), np.float32) for _ in range(2))
    np.log(weights, out=scores, dtype=np.float32)
    del weights
    driver.serve(
        lambda: kernel(scores, out),
        lambda shares: driver.checksum(np.rint(shares * totals)),
        lambda: out.fill(UNWRITTEN),
    )


if __name__ == "__main__":
    main()
