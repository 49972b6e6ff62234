"""Radix sort, a byte at a time. Unsigned indices spare Numba a test for a sign."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange, random_below

_BLOCK_SIZE, _DIGITS = 16384, 256


@driver.serial
def count_block(keys: Array, shift: int, counts: Array) -> None:
    tally = np.zeros(_DIGITS, np.uint64)
    for i in range(keys.size):
        tally[keys[i] >> shift & _DIGITS - 1] += np.uint64(1)
    counts[:] = tally


@driver.serial
def scan(counts: Array) -> np.uint64:
    """Replaces each count by the sum of those before it, and returns the total."""
    before = np.uint64(0)
    for i in range(counts.size):
        counts[i], before = before, before + counts[i]
    return before


@driver.serial
def place_block(
    keys: Array, shift: int, starts: Array, earlier: Array, to: Array
) -> None:
    places = starts + earlier
    for i in range(keys.size):
        key = keys[i]
        digit = key >> shift & _DIGITS - 1
        place = places[digit]
        places[digit] = place + np.uint64(1)
        to[place] = key


@driver.parallel
def sort_by_digit(keys: Array, to: Array, counts: Array, shift: int) -> None:
    blocks = counts.shape[1]
    for block in prange(blocks):
        begin = block * _BLOCK_SIZE
        count_block(keys[begin : begin + _BLOCK_SIZE], shift, counts[:, block])
    starts = np.empty(_DIGITS, np.uint64)
    for digit in prange(_DIGITS):
        starts[digit] = scan(counts[digit])
    scan(starts)
    for block in prange(blocks):
        begin = block * _BLOCK_SIZE
        own = keys[begin : begin + _BLOCK_SIZE]
        place_block(own, shift, starts, counts[:, block], to)


@driver.serial
def kernel(keys: Array, scratch: Array, counts: Array) -> Array:
    for shift in range(0, 32, 8):
        sort_by_digit(keys, scratch, counts, shift)
        keys, scratch = scratch, keys
    return keys


@driver.serial
def shuffle(keys: Array, scratch: Array) -> None:
    for i in range(keys.size):
        keys[i], scratch[i] = random_below(i, 2**31), -1


def main() -> None:
    (n,) = driver.read_sizes()
    keys, scratch = driver.empty(n, np.int32), driver.empty(n, np.int32)
    counts = driver.empty((_DIGITS, -(-n // _BLOCK_SIZE)), np.uint64)
    driver.serve(
        lambda: kernel(keys, scratch, counts),
        driver.checksum,
        lambda: shuffle(keys, scratch),
    )


if __name__ == "__main__":
    main()
