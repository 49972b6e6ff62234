"""Other people's packages, unedited, under Numba and under `tpal.numba`.

Each function below takes its package, and returns the call to time.
"""

import importlib
import inspect
import pickle
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness.benchmark import Benchmark, Column, Race, Server, Setup, Suite
from benchmarks.harness.programs import Trial, python_peer, python_program
from benchmarks.harness.tools import run_process

Call = Callable[[], Any]

#: By their names, whose first word is the package.
_CALLS: dict[str, Callable[[Any, np.random.Generator], Call]] = {}


def _add(name: str) -> Callable[[Any], Any]:
    return lambda make: _CALLS.setdefault(name, make)


@_add("stumpy stump")
def _stump(stumpy: Any, random: np.random.Generator) -> Call:
    series = random.normal(size=10_000).cumsum()
    return lambda: np.array(stumpy.stump(series, 100), float)


@_add("stumpy aamp")
def _aamp(stumpy: Any, random: np.random.Generator) -> Call:
    series = random.normal(size=5_000).cumsum()
    return lambda: np.array(stumpy.aamp(series, 100), float)


@_add("stumpy mstump")
def _mstump(stumpy: Any, random: np.random.Generator) -> Call:
    series = random.normal(size=(3, 1_000)).cumsum(axis=1)
    return lambda: tuple(stumpy.mstump(series, 50))


@_add("resampy resample")
def _resample(resampy: Any, random: np.random.Generator) -> Call:
    signal = random.normal(size=(2, 220_500)).astype(np.float32)
    return lambda: resampy.resample(signal, 44_100, 16_000)


@_add("resampy resample parallel")
def _resample_in_parallel(resampy: Any, random: np.random.Generator) -> Call:
    signal = random.normal(size=441_000)
    return lambda: resampy.resample(signal, 44_100, 16_000, parallel=True)


def _add_aggregation(name: str, **options: object) -> None:
    def prepare(numbagg: Any, random: np.random.Generator) -> Call:
        table = random.normal(size=(100, 50_000))
        table[table > 1.5] = np.nan
        labels = [random.integers(0, 12, 50_000)] * name.startswith("group")
        return lambda: getattr(numbagg, name)(table, *labels, axis=-1, **options)

    _add(f"numbagg {name}")(prepare)


for _name in "nansum", "nanstd", "nanmax", "ffill", "group_nanmean":
    _add_aggregation(_name)
_add_aggregation("move_mean", window=20, min_count=5)
_add_aggregation("move_exp_nanmean", alpha=0.1)
_add_aggregation("nanquantile", quantiles=[0.25, 0.5])


@_add("tslearn.metrics dtw")
def _dtw(metrics: Any, random: np.random.Generator) -> Call:
    first, second = random.normal(size=(2, 2_000, 1)).cumsum(axis=1)
    return lambda: metrics.dtw(first, second)


@_add("tslearn.metrics dtw_path")
def _dtw_path(metrics: Any, random: np.random.Generator) -> Call:
    first, second = random.normal(size=(2, 1_000, 3)).cumsum(axis=1)
    return lambda: metrics.dtw_path(first, second, "sakoe_chiba", 100)


@_add("tslearn.metrics cdist_dtw")
def _cdist_dtw(metrics: Any, random: np.random.Generator) -> Call:
    series = random.normal(size=(40, 150, 1)).cumsum(axis=1)
    return lambda: metrics.cdist_dtw(series)


@_add("tslearn.metrics soft_dtw")
def _soft_dtw(metrics: Any, random: np.random.Generator) -> Call:
    first, second = random.normal(size=(2, 500, 2)).cumsum(axis=1)
    return lambda: metrics.soft_dtw(first, second)


def _make_stochastic(random: np.random.Generator, *shape: int) -> Any:
    weights = random.random(shape)
    return weights / weights.sum(axis=-1, keepdims=True)


@_add("quantecon MarkovChain.simulate")
def _simulate(quantecon: Any, random: np.random.Generator) -> Call:
    chain = quantecon.MarkovChain(_make_stochastic(random, 50, 50))
    return lambda: chain.simulate(1_000_000, init=0, random_state=1)


@_add("quantecon gth_solve")
def _gth_solve(quantecon: Any, random: np.random.Generator) -> Call:
    matrix = _make_stochastic(random, 500, 500)
    return lambda: quantecon.gth_solve(matrix)


@_add("quantecon DiscreteDP.solve")
def _solve_program(quantecon: Any, random: np.random.Generator) -> Call:
    states, actions = np.divmod(np.arange(6_000), 20)
    rewards, moves = random.random(6_000), _make_stochastic(random, 6_000, 300)
    program = quantecon.markov.DiscreteDP(rewards, moves, 0.9, states, actions)
    return lambda: program.solve("value_iteration").v


@_add("quantecon linprog_simplex")
def _simplex(quantecon: Any, random: np.random.Generator) -> Call:
    costs, matrix = random.random(300), random.random((200, 300))
    return lambda: quantecon.optimize.linprog_simplex(costs, matrix, np.ones(200)).x


def _make_game(quantecon: Any, random: np.random.Generator, size: int) -> Any:
    return quantecon.game_theory.NormalFormGame(random.random((size, size, 2)))


@_add("quantecon lemke_howson")
def _lemke_howson(quantecon: Any, random: np.random.Generator) -> Call:
    game = _make_game(quantecon, random, 100)
    return lambda: quantecon.game_theory.lemke_howson(game)


@_add("quantecon support_enumeration")
def _enumerate_supports(quantecon: Any, random: np.random.Generator) -> Call:
    game = _make_game(quantecon, random, 8)
    return lambda: quantecon.game_theory.support_enumeration(game)


@_add("quantecon vertex_enumeration")
def _enumerate_vertices(quantecon: Any, random: np.random.Generator) -> Call:
    game = _make_game(quantecon, random, 8)
    return lambda: quantecon.game_theory.vertex_enumeration(game)


def _rosenbrock(x: Any) -> Any:
    return -np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


@_add("quantecon nelder_mead")
def _nelder_mead(quantecon: Any, random: np.random.Generator) -> Call:
    function = importlib.import_module("numba").njit(_rosenbrock)
    return lambda: quantecon.optimize.nelder_mead(function, np.zeros(4)).x.round(3)


def _agree(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, tuple | list):
        return len(ours) == len(theirs) and all(map(_agree, ours, theirs))
    a, b = np.asarray(ours), np.asarray(theirs)
    tolerance = 1e-5 if b.dtype == np.float32 else 1e-8
    is_alike = (a.shape, a.dtype) == (b.shape, b.dtype)
    return is_alike and np.allclose(a, b, tolerance, tolerance, equal_nan=True)


def _cache_everything(folder: Path) -> None:
    """Numba takes minutes to compile these packages, which mostly ask for no cache."""
    dispatcher = importlib.import_module("numba.core.dispatcher").Dispatcher
    initialise = dispatcher.__init__

    def initialise_with_cache(self: Any, *arguments: Any, **options: Any) -> None:
        initialise(self, *arguments, **options)
        if self.py_func.__code__.co_filename.startswith(str(folder)):
            self.enable_caching()

    dispatcher.__init__ = initialise_with_cache


def _prepare(name: str, folder: Path, answer: Path, uses_tpal: bool) -> Trial:
    sys.path.insert(0, str(folder))
    if uses_tpal:
        importlib.import_module("tpal.numba").install()
    else:
        _cache_everything(folder)
    package = importlib.import_module(name.partition(" ")[0])
    call = _CALLS[name](package, np.random.default_rng(0))
    if not answer.exists():
        answer.write_bytes(pickle.dumps(call()))
    return Trial(call, partial(_agree, theirs=pickle.loads(answer.read_bytes())))


def _race(name: str, setup: Setup) -> Race:
    prepare = partial(_prepare, name, setup.fetched("packages"))

    def numba(answer: Path) -> Server:
        return python_peer(setup, "numba", partial(prepare, answer, False))

    def make(answer: Path) -> None:
        run_process(*numba(answer).build(), threads=setup.tools.workers)

    answer = setup.tools.made("answer", [name, inspect.getsource(_CALLS[name])], make)
    return Race(python_program(setup, partial(prepare, answer, True)), [numba(answer)])


SUITES = [
    Suite(
        "packages",
        "Numba packages",
        [Column("/ Numba", "numba")],
        [
            Benchmark(re.sub(r"(\.metrics)? ", "-", name), None, partial(_race, name))
            for name in _CALLS
        ],
        batches=1,
        rounds=5,
        simulated=False,
    )
]
