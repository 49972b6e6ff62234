"""All-pairs shortest paths."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange


@driver.parallel
def relax(old: Array, new: Array, k: int) -> None:
    n = len(old)
    for i in prange(n):
        direct, from_k, shortest, to_k = old[i], old[k], new[i], old[i, k]
        for j in range(n):
            # Numba would otherwise widen the sum, which halves the vectors.
            shortest[j] = min(direct[j], np.int32(to_k + from_k[j]))


@driver.serial
def kernel(old: Array, new: Array, steps: int) -> Array:
    for k in range(steps):
        relax(old, new, k)
        old, new = new, old
    return old


@driver.serial
def build_graph(edges: Array) -> None:
    n = len(edges)
    for i in range(n):
        for j in range(n):
            edges[i, j] = (j - i + n if j < i else j - i) ** 2


def main() -> None:
    n, steps = driver.read_sizes()
    edges, scratch = driver.empty((n, n), np.int32), driver.empty((n, n), np.int32)

    def reset() -> None:
        build_graph(edges)
        scratch.fill(-1)

    driver.serve(lambda: kernel(edges, scratch, min(steps, n)), driver.checksum, reset)


if __name__ == "__main__":
    main()
