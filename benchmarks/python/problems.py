"""Each benchmark's kernel and input, and its answer by NumPy and SciPy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.spatial.distance import cdist

from benchmarks.benchmark import Kind
from benchmarks.python.kernels import Array


class Problem(NamedTuple):
    kernel: str
    arguments: tuple[Array | float, ...]
    """Those after `out`."""
    answer: Array


class Family(NamedTuple):
    kind: Kind
    make: Callable[[int], Problem]
    size: int
    """At which a serial run takes some tens of milliseconds."""
    dimensions: int = 1
    """The work grows as this power of the size."""


def _random(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape)


def _triad(n: int) -> Problem:
    x, y = _random(2, n)
    return Problem("triad", (3.0, x, y), 3.0 * x + y)


def _dot(n: int) -> Problem:
    x, y = _random(2, n)
    return Problem("dot", (x, y), np.array([x @ y]))


def _stencil(n: int) -> Problem:
    u = _random(n + 2, n + 2)
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return Problem("stencil", (u,), 0.25 * around)


def _matmul(n: int) -> Problem:
    a, b = _random(2, n, n)
    return Problem("matmul", (a, b), a @ b)


def _black_scholes(n: int) -> Problem:
    spot, strike, years = 0.5 + _random(3, n)
    rate, sigma = 0.02, 0.3
    spread = sigma * np.sqrt(years)
    d1 = (np.log(spot / strike) + (rate + sigma**2 / 2) * years) / spread
    discounted = strike * np.exp(-rate * years)
    price = spot * special.ndtr(d1) - discounted * special.ndtr(d1 - spread)
    return Problem("black_scholes", (spot, strike, years, rate, sigma), price)


def _n_body(n: int) -> Problem:
    position, mass, softening = _random(n, 3), _random(n), 1e-2
    pull = mass / (cdist(position, position, "sqeuclidean") + softening) ** 1.5
    acceleration = pull @ position - pull.sum(axis=1, keepdims=True) * position
    return Problem("n_body", (position, mass, softening), acceleration)


def _spmv(lengths: Array, columns: Array) -> Problem:
    n = len(lengths)
    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    values, columns, x = _random(len(columns)), columns.astype(np.int32), _random(n)
    matrix = sparse.csr_array((values, columns, starts), shape=(n, n))
    return Problem("spmv", (starts, columns, values, x), matrix @ x)


def _arrowhead(n: int) -> Problem:
    """A full first row and column, and the diagonal."""
    others = np.column_stack([np.zeros(n - 1, int), np.arange(1, n)])
    return _spmv(np.append(n, np.full(n - 1, 2)), np.append(np.arange(n), others))


def _power_law(n: int, *, scattered: bool) -> Problem:
    """Rows of Zipf's lengths: longest first, as a graph that grew has them, or not."""
    rng = np.random.default_rng(2)
    lengths = 1 + n // (np.arange(n) + 3)
    if scattered:
        rng.shuffle(lengths)
    return _spmv(lengths, rng.integers(n, size=lengths.sum()))


def _triangular(n: int) -> Problem:
    x, y = _random(2, n)
    sums = [np.hypot(x[:i] - x[i], y[:i] - y[i]).sum() for i in range(n)]
    return Problem("triangular", (x, y), np.array(sums))


def _mandelbrot(n: int) -> Problem:
    """The upper half of the set, as in programs/mandelbrot.mlir."""
    reals, imaginaries, limit = np.linspace(-2, 0.5, n), np.linspace(0, 1.25, n), 100
    re, im, steps = np.zeros((3, n, n))
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(limit):
            steps += re * re + im * im <= 4
            re, im = re * re - im * im + reals, 2.0 * re * im + imaginaries[:, None]
    return Problem("mandelbrot", (reals, imaginaries, limit), steps)


def _channels(n: int) -> Problem:
    image = _random(3, n)
    return Problem("channels", (image, 2.2), image**2.2)


FAMILIES = {
    "triad": Family("regular", _triad, 6_000_000),
    "dot": Family("regular", _dot, 12_000_000),
    "stencil": Family("regular", _stencil, 2500, dimensions=2),
    "matmul": Family("regular", _matmul, 500, dimensions=3),
    "black-scholes": Family("regular", _black_scholes, 400_000),
    "n-body": Family("regular", _n_body, 2500, dimensions=2),
    "spmv-arrowhead": Family("irregular", _arrowhead, 3_000_000),
    "spmv-hubs-first": Family(
        "irregular", lambda n: _power_law(n, scattered=False), 500_000
    ),
    "spmv-power-law": Family(
        "irregular", lambda n: _power_law(n, scattered=True), 500_000
    ),
    "triangular": Family("irregular", _triangular, 5000, dimensions=2),
    "mandelbrot": Family("irregular", _mandelbrot, 500, dimensions=2),
    "channels": Family("irregular", _channels, 500_000),
}
