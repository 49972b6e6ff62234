"""Python kernels beside Numba on the same source, checked by NumPy and SciPy."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy

from benchmarks.harness.benchmark import (
    OVERHEAD,
    Benchmark,
    Column,
    Race,
    Setup,
    Suite,
)
from benchmarks.harness.programs import Trial, python_peer, python_program
from benchmarks.programs import array_loops as kernels
from benchmarks.programs.array_loops import Array


class _Problem(NamedTuple):
    kernel: Any
    arguments: tuple[Array | float, ...]
    """Those after `out`."""
    answer: Array


def _random(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape)


def _triad(n: int) -> _Problem:
    x, y = _random(2, n)
    return _Problem(kernels.triad, (3.0, x, y), 3.0 * x + y)


def _dot(n: int) -> _Problem:
    x, y = _random(2, n)
    return _Problem(kernels.dot, (x, y), np.array([x @ y]))


def _stencil(n: int) -> _Problem:
    u = _random(n + 2, n + 2)
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return _Problem(kernels.stencil, (u,), 0.25 * around)


def _matmul(n: int) -> _Problem:
    a, b = _random(2, n, n)
    return _Problem(kernels.matmul, (a, b), a @ b)


def _black_scholes(n: int) -> _Problem:
    spot, strike, years = 0.5 + _random(3, n)
    rate, sigma = 0.02, 0.3
    spread = sigma * np.sqrt(years)
    d1 = (np.log(spot / strike) + (rate + sigma**2 / 2) * years) / spread
    discounted = strike * np.exp(-rate * years)
    price = spot * scipy.special.ndtr(d1) - discounted * scipy.special.ndtr(d1 - spread)
    return _Problem(kernels.black_scholes, (spot, strike, years, rate, sigma), price)


def _n_body(n: int) -> _Problem:
    position, mass, softening = _random(n, 3), _random(n), 1e-2
    squares = scipy.spatial.distance.cdist(position, position, "sqeuclidean")
    pull = mass / (squares + softening) ** 1.5
    acceleration = pull @ position - pull.sum(axis=1, keepdims=True) * position
    return _Problem(kernels.n_body, (position, mass, softening), acceleration)


def _spmv(lengths: Array, columns: Array) -> _Problem:
    n = len(lengths)
    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    values, columns, x = _random(len(columns)), columns.astype(np.int32), _random(n)
    matrix = scipy.sparse.csr_array((values, columns, starts), shape=(n, n))
    return _Problem(kernels.spmv, (starts, columns, values, x), matrix @ x)


def _arrowhead(n: int) -> _Problem:
    """A full first row and column, and the diagonal."""
    others = np.column_stack([np.zeros(n - 1, int), np.arange(1, n)])
    return _spmv(np.append(n, np.full(n - 1, 2)), np.append(np.arange(n), others))


def _power_law(n: int, *, scattered: bool) -> _Problem:
    """Rows of Zipf's lengths: longest first, as a graph that grew has them, or not."""
    rng = np.random.default_rng(2)
    lengths = 1 + n // (np.arange(n) + 3)
    if scattered:
        rng.shuffle(lengths)
    return _spmv(lengths, rng.integers(n, size=lengths.sum()))


def _triangular(n: int) -> _Problem:
    x, y = _random(2, n)
    sums = [np.hypot(x[:i] - x[i], y[:i] - y[i]).sum() for i in range(n)]
    return _Problem(kernels.triangular, (x, y), np.array(sums))


def _mandelbrot(n: int) -> _Problem:
    """The upper half of the set, as in programs/mandelbrot.mlir."""
    reals, imaginaries, limit = np.linspace(-2, 0.5, n), np.linspace(0, 1.25, n), 100
    re, im, steps = np.zeros((3, n, n))
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(limit):
            steps += re * re + im * im <= 4
            re, im = re * re - im * im + reals, 2.0 * re * im + imaginaries[:, None]
    return _Problem(kernels.mandelbrot, (reals, imaginaries, limit), steps)


def _channels(n: int) -> _Problem:
    image = _random(3, n)
    return _Problem(kernels.channels, (image, 2.2), image**2.2)


def _prepare(make: Callable[[int], _Problem], size: int) -> Trial:
    kernel, arguments, answer = make(size)
    out = np.empty_like(answer)

    def blank() -> list[Array]:
        out.fill(np.nan)
        return [out]

    def run(out: Array) -> Array:
        kernel(out, *arguments)
        return out

    return Trial(run, lambda result: np.allclose(result, answer, 1e-9, 1e-9), blank)


def _race(name: str, setup: Setup) -> Race:
    make, size, power = PROBLEMS[name]
    trial = partial(_prepare, make, setup.size(size, power))
    numba = partial(python_peer, setup, prepare=trial, compiler="numba")
    peers = [numba(f"numba-{x}", NUMBA_THREADING_LAYER=x) for x in ("omp", "tbb")]
    return Race(python_program(setup, trial), peers)


#: With a size, and the power of it that the work grows as.
PROBLEMS: dict[str, tuple[Callable[[int], _Problem], int, int]] = {
    "triad": (_triad, 6_000_000, 1),
    "dot": (_dot, 12_000_000, 1),
    "stencil": (_stencil, 2500, 2),
    "matmul": (_matmul, 500, 3),
    "black-scholes": (_black_scholes, 400_000, 1),
    "n-body": (_n_body, 2500, 2),
    "spmv-arrowhead": (_arrowhead, 3_000_000, 1),
    "spmv-hubs-first": (partial(_power_law, scattered=False), 500_000, 1),
    "spmv-power-law": (partial(_power_law, scattered=True), 500_000, 1),
    "triangular": (_triangular, 5000, 2),
    "mandelbrot": (_mandelbrot, 500, 2),
    "channels": (_channels, 500_000, 1),
}

SUITES = [
    Suite(
        "python",
        "Python loops",
        [OVERHEAD, Column("/ Numba", "numba-*")],
        [Benchmark(f"py-{x}", None, partial(_race, x)) for x in PROBLEMS],
        batches=1,
        rounds=8,
    )
]
