"""Random numbers: NumPy's and Python's streams, and those of parallel code."""

import random

import numpy as np
import pytest
from oracle import assert_same

import tpal
from tpal import prange


def draw_reals(r):
    return (
        (r.random(), r.random((2, 3)), r.uniform(2, 5), r.uniform([0, 1], 3.0)),
        (r.normal(), r.normal(1, 2, 3), r.standard_normal(4), r.lognormal(size=2)),
        (r.exponential(2.0), r.standard_exponential(2), r.standard_cauchy()),
        (r.gamma(0.3, 2, 9), r.gamma(4.0, size=9), r.standard_gamma([0, 1.0])),
        (r.beta(0.2, 0.4, 9), r.beta(2, 3), r.chisquare(3), r.f(2, 5), r.standard_t(3)),
        (r.pareto(2), r.power(3), r.weibull(1.5), r.rayleigh(2), r.wald(1, 2, 5)),
        (
            r.laplace(),
            r.gumbel(),
            r.logistic(),
            r.triangular(0, 1, 3),
            r.vonmises(0, 2),
        ),
    )


def draw_counts(r):
    rows, items = np.arange(12).reshape(6, 2), [1, 2, 3, 4]
    r.shuffle(rows)
    r.shuffle(items)
    chances = np.arange(6) / 15
    return (
        (
            r.poisson(3),
            r.poisson(50.0, 4),
            r.geometric([0.1, 0.6]),
            r.negative_binomial(3, 0.4),
        ),
        (r.binomial(9, 0.3), r.binomial(0, 0.5), r.binomial(500, [0.2, 0.9], (2, 2))),
        (r.multinomial(20, chances, 2), r.dirichlet((1, 2, 3)), rows, items),
        (
            r.permutation(7),
            r.permutation(chances),
            r.choice(5),
            r.choice(chances, (2, 2)),
        ),
        (
            r.choice(6, 4, p=chances),
            r.choice(6, 4, False, chances),
            r.choice(9, 4, False),
        ),
        r.choice(20_000, 500, replace=False),
    )


def draw_modern(r):
    return (
        (r.integers(9), r.integers(-3, 2**40, 5), r.integers(3, 9, 7, np.uint8, True)),
        (
            r.integers([1, 5], 9),
            r.integers(2, size=5, dtype=bool),
            r.random(3, np.float32),
        ),
        r.integers(-5, 5, 3, np.int16),
    )


def draw_legacy(r):
    r.seed(5)
    return r.rand(), r.rand(2, 2), r.randn(3), r.randint(7), r.randint(2, 2**35, 4)


@pytest.mark.parametrize(
    ("function", "make"),
    [
        (draw_reals, np.random.default_rng),
        (draw_reals, np.random.RandomState),
        (draw_counts, np.random.default_rng),
        (draw_counts, np.random.RandomState),
        (draw_modern, np.random.default_rng),
        (draw_legacy, np.random.RandomState),
    ],
)
def test_serial_code_has_numpys_streams(function, make):
    kernel = tpal.jit(function, cache=False)
    for seed in range(3):
        ours, theirs = make(seed), make(seed)
        assert_same(kernel(ours), function(theirs))
        assert ours.normal(size=2).tolist() == theirs.normal(size=2).tolist()


SHARED = np.random.default_rng()


def draw_globals(reseeds):
    if reseeds:
        np.random.seed(3)
        random.seed(2**40 + 1)
    items = [1, 2, 3, 4]
    random.shuffle(items)
    return (
        (np.random.randn(), np.random.sample(2), np.random.randint(9), SHARED.random()),
        (random.random(), random.randint(1, 8), random.randrange(2**50), items),
        (random.gauss(1, 2), random.normalvariate(), random.choice(items)),
    )


@pytest.mark.parametrize("reseeds", [False, True])
def test_kernels_share_the_global_states(reseeds):
    results = []
    for function in tpal.jit(draw_globals), draw_globals:
        np.random.seed(1), random.seed(1)
        SHARED.bit_generator.state = np.random.PCG64(1).state
        results.append((function(reseeds), np.random.randn(), random.gauss()))
    assert_same(*results)


def scatter(n, rng):
    return (
        (np.random.random() + rng.normal(),)
        if n == 0
        else (
            sum(
                x[0]
                for x in tpal.par(
                    lambda: scatter(n - 1, rng), lambda: scatter(n - 1, rng)
                )
            ),
        )
    )


def draw_in_parallel(n, rng):
    out = np.empty((n, 5))
    for i in prange(n):
        out[i, :3] = rng.random(), np.random.rand(), random.random()
        for j in prange(3, 5):
            out[i, j] = rng.uniform()
    return out, scatter(6, rng)[0]


def test_a_seed_gives_a_prange_the_same_numbers_on_any_schedule(request):
    def run(kernel, seed):
        np.random.seed(seed), random.seed(seed)
        out, total = kernel(4000, np.random.default_rng(seed))
        return out.tolist(), total

    expected = run(tpal.jit(draw_in_parallel, cache=False, serial=True), 1)
    request.getfixturevalue("beats")
    kernel = tpal.jit(draw_in_parallel, cache=False, max_strip=2)
    assert run(kernel, 1) == expected != run(kernel, 2)
    out = np.array(expected[0])
    assert len(np.unique(out)) == out.size
    assert np.abs(out.mean(0) - 0.5).max() < 0.02
    together = np.hstack([out[1:], out[:-1]])
    assert np.abs(np.corrcoef(together.T) - np.eye(10)).max() < 0.06


def test_bad_parameters_raise():
    kernel = tpal.jit(lambda r, x: (r.normal(0, x), r.integers(x)), cache=False)
    for x in -1, 0:
        with pytest.raises(ValueError, match=r"negative|low >= high"):
            kernel(np.random.default_rng(), x)


def test_a_long_run_of_legacy_binomials():
    kernel = tpal.jit(lambda r, n, p: r.binomial(n, p, 50_000), cache=False)
    for n, p in (500, 0.3), (5000, 0.8), (10**5, 0.01), (40, 0.3), (9, 1.0), (0, 0.5):
        ours, theirs = np.random.RandomState(0), np.random.RandomState(0)
        assert_same(kernel(ours, n, p), kernel.py_func(theirs, n, p))
        assert ours.random() == theirs.random()
