"""Merge sort with a parallel merge. Nothing says when to stop forking.

.venv/bin/python examples/sort.py
"""

import numpy as np

import tpal


@tpal.jit
def count_below(items, value):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@tpal.jit
def merge(a, b, out):
    if len(a) < len(b):
        a, b = b, a
    if len(b) == 0:
        out[:] = a
        return
    i = len(a) // 2
    j = count_below(b, a[i])
    out[i + j] = a[i]
    tpal.par(
        lambda: merge(a[:i], b[:j], out[: i + j]),
        lambda: merge(a[i + 1 :], b[j:], out[i + j + 1 :]),
    )


@tpal.jit
def sort_into(scratch, out):
    """Sorts `out`, given a copy of it."""
    if len(out) < 2:
        return
    half = len(out) // 2
    tpal.par(
        lambda: sort_into(out[:half], scratch[:half]),
        lambda: sort_into(out[half:], scratch[half:]),
    )
    merge(scratch[:half], scratch[half:], out)


def sort(items):
    out = items.copy()
    sort_into(items.copy(), out)
    return out


if __name__ == "__main__":
    items = np.random.default_rng(0).integers(10**9, size=1_000_000)
    print("agrees with NumPy:", np.array_equal(sort(items), np.sort(items)))
    print(tpal.stats())
