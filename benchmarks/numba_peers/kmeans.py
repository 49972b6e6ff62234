"""Lloyd's k-means. Each thread tallies an equal share of the points in place."""

import numba
import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange, random_below

_CLUSTERS, _FEATURES = 5, 34

# LLVM unrolls the loops over features, and then only this vectorises them.
setattr(numba.config, "SLP_VECTORIZE", 1)  # noqa: B010


@driver.serial
def assign(points: Array, centres: Array, labels: Array, tally: Array) -> int:
    """Fills `tally` with each cluster's sums and then its size."""
    own = np.zeros((_CLUSTERS, _FEATURES + 1), np.int32)
    changes = 0
    for i in range(len(points)):
        # Each cast keeps Numba from widening, which would halve the vectors.
        best = np.int32(2**31 - 1)
        for c in range(_CLUSTERS):
            distance = np.int32(0)
            for f in range(_FEATURES):
                gap = np.int32(points[i, f] - centres[c, f])
                distance = np.int32(distance + gap * gap)
            best = min(best, np.int32(distance << 3 | c))
        label = best & 7
        changes += label != labels[i]
        labels[i] = label
        for f in range(_FEATURES):
            own[label, f] += points[i, f]
        own[label, _FEATURES] += 1
    tally[:] = own
    return changes


@driver.parallel
def assign_all(points: Array, centres: Array, labels: Array, tallies: Array) -> int:
    n, shares = len(points), len(tallies)
    changes = 0
    for share in prange(shares):
        begin, end = n * share // shares, n * (share + 1) // shares
        changes += assign(points[begin:end], centres, labels[begin:end], tallies[share])
    return changes


@driver.serial
def kernel(
    points: Array, centres: Array, labels: Array, most_rounds: int, threads: int
) -> None:
    tallies = np.empty((threads, _CLUSTERS, _FEATURES + 1), np.int32)
    for _ in range(most_rounds):
        changes = assign_all(points, centres, labels, tallies)
        tally = tallies.sum(axis=0)
        for c in range(_CLUSTERS):
            centres[c] = tally[c, :_FEATURES] // max(tally[c, _FEATURES], 1)
        if changes == 0:
            break


@driver.serial
def draw(points: Array) -> None:
    for i in range(len(points)):
        for f in range(_FEATURES):
            points[i, f] = random_below(i * _FEATURES + f, 256)


def main() -> None:
    n, most_rounds = driver.read_sizes()
    points = driver.empty((n, _FEATURES), np.int32)
    centres = driver.empty((_CLUSTERS, _FEATURES), np.int32)
    labels = driver.empty(n, np.int32)
    threads = numba.get_num_threads()
    draw(points)

    def reset() -> None:
        draw(centres)
        labels.fill(-1)

    driver.serve(
        lambda: kernel(points, centres, labels, most_rounds, threads),
        lambda _: driver.checksum(labels) + driver.checksum(centres),
        reset,
    )


if __name__ == "__main__":
    main()
