"""NumPy's sorts and counts, which are parallel inside a kernel."""

import numpy as np

from benchmarks.programs.array_loops import Array
from tpal import jit


@jit
def sort(x: Array) -> Array:
    return np.sort(x)


@jit
def argsort(x: Array) -> Array:
    return np.argsort(x)


@jit
def unique(x: Array) -> Array:
    return np.unique(x)


@jit
def cumsum(x: Array) -> Array:
    return np.cumsum(x)


@jit
def mask(x: Array) -> Array:
    positive: Array = x[x > 0]
    return positive


@jit
def bincount(x: Array) -> Array:
    return np.bincount(x)
