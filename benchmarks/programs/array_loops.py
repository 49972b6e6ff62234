"""Small loops over arrays, which Numba compiles too.

Every loop that may be parallel says so. Each kernel leaves its answer in `out`.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from tpal import jit, prange

Array: TypeAlias = np.ndarray[Any, Any]


@jit
def triad(out: Array, a: float, x: Array, y: Array) -> None:
    for i in prange(len(out)):
        out[i] = a * x[i] + y[i]


@jit
def dot(out: Array, x: Array, y: Array) -> None:
    total = 0.0
    for i in prange(len(x)):
        total += x[i] * y[i]
    out[0] = total


@jit
def stencil(out: Array, u: Array) -> None:
    for i in prange(out.shape[0]):
        for j in prange(out.shape[1]):
            around = u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2]
            out[i, j] = 0.25 * around


@jit
def matmul(out: Array, a: Array, b: Array) -> None:
    for i in prange(a.shape[0]):
        for j in range(b.shape[1]):
            out[i, j] = 0.0
        for k in range(a.shape[1]):
            for j in range(b.shape[1]):
                out[i, j] += a[i, k] * b[k, j]


@jit
def black_scholes(
    out: Array, spot: Array, strike: Array, years: Array, rate: float, sigma: float
) -> None:
    for i in prange(len(out)):
        spread = sigma * math.sqrt(years[i])
        d1 = (math.log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5 * spread
        n1 = 0.5 + 0.5 * math.erf(d1 / math.sqrt(2.0))
        n2 = 0.5 + 0.5 * math.erf((d1 - spread) / math.sqrt(2.0))
        out[i] = spot[i] * n1 - strike[i] * math.exp(-rate * years[i]) * n2


@jit
def n_body(out: Array, position: Array, mass: Array, softening: float) -> None:
    for i in prange(len(mass)):
        ax = ay = az = 0.0
        for j in prange(len(mass)):
            dx = position[j, 0] - position[i, 0]
            dy = position[j, 1] - position[i, 1]
            dz = position[j, 2] - position[i, 2]
            square = dx * dx + dy * dy + dz * dz + softening
            pull = mass[j] / (square * math.sqrt(square))
            ax += pull * dx
            ay += pull * dy
            az += pull * dz
        out[i, 0] = ax
        out[i, 1] = ay
        out[i, 2] = az


@jit
def spmv(out: Array, starts: Array, columns: Array, values: Array, x: Array) -> None:
    for row in prange(len(out)):
        total = 0.0
        for k in prange(starts[row], starts[row + 1]):
            total += values[k] * x[columns[k]]
        out[row] = total


@jit
def triangular(out: Array, x: Array, y: Array) -> None:
    """Each point's distances to those before it, summed."""
    for i in prange(len(out)):
        total = 0.0
        for j in prange(i):
            total += math.sqrt((x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2)
        out[i] = total


@jit
def mandelbrot(out: Array, reals: Array, imaginaries: Array, limit: int) -> None:
    for i in prange(len(imaginaries)):
        for j in prange(len(reals)):
            re = im = 0.0
            steps = 0
            while steps < limit and re * re + im * im <= 4.0:
                re, im = re * re - im * im + reals[j], 2.0 * re * im + imaginaries[i]
                steps += 1
            out[i, j] = steps


@jit
def channels(out: Array, image: Array, gamma: float) -> None:
    """Few outer iterations, each a long loop."""
    for channel in prange(image.shape[0]):
        for pixel in prange(image.shape[1]):
            out[channel, pixel] = image[channel, pixel] ** gamma
