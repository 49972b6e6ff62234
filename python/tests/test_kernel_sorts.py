"""Sorts of vectors that are long enough to be dealt into buckets, or counted."""

import numpy as np
import pytest

import tpal

SIZE = 70_001
RANDOM = np.random.default_rng(0)


def _with_specials(x):
    x[::7], x[1::11], x[2::13], x[3::17], x[4::19] = np.nan, np.inf, -np.inf, 0.0, -0.0
    return x


FLOATS = {
    "uniform": RANDOM.random(SIZE),
    "specials": _with_specials(RANDOM.normal(size=SIZE)),
    "all NaN": np.full(SIZE, np.nan),
    "descending": np.arange(SIZE, 0.0, -1),
    # Beside a huge one, these differ only in the bits that a packed key drops.
    "close": np.append(1 + RANDOM.integers(0, 999, SIZE) * 2.0**-52, -1e300),
    "strided": RANDOM.random(2 * SIZE)[::-2],
}
INTEGERS = {
    "wide": RANDOM.integers(-(2**63), 2**63, SIZE),
    "narrow": RANDOM.integers(-50, 50, SIZE),
    "narrow at the end": 2**63 - 1 - RANDOM.integers(0, 50, SIZE),
    "narrow but for one": np.append(RANDOM.integers(0, 50, SIZE), [-(2**63), 7]),
    "equal": np.zeros(SIZE, np.int64),
}
OTHERS = {"bytes": RANDOM.integers(0, 256, SIZE, np.uint8)}
VECTORS = FLOATS | INTEGERS | OTHERS


@tpal.jit(cache=False)
def order(x):
    in_place = x.copy()
    in_place.sort()
    return np.sort(x), in_place, np.argsort(x, kind="stable"), np.unique(x)


@pytest.mark.parametrize("name", VECTORS)
def test_long_vectors(name, beats):
    x = VECTORS[name]
    for ours, theirs in zip(order(x), order.py_func(x), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
