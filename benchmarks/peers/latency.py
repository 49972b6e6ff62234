"""The costs of a call, of a first compilation and of a start from the cache."""

import sys
import tempfile
from functools import partial

from benchmarks.harness.benchmark import Benchmark, Column, OneShot, Race, Setup, Suite
from benchmarks.harness.tools import run_process

_IMPORTS = {
    "tpal-P": "from tpal import jit, prange\nsmall_jit = jit",
    "numba": "from numba import njit, prange\n"
    "jit, small_jit = njit(parallel=True, cache=True), njit(cache=True)",
}
_KERNELS = """\
import time, timeit
start = time.perf_counter()
import numpy as np
{imports}

@jit
def dot(x, y):
    total = 0.0
    for i in prange(len(x)):
        total += x[i] * y[i]
    return total

@small_jit
def add(a, b):
    return a + b

def thousand(statement):
    return np.median(timeit.Timer(statement, globals=globals()).repeat(21, 1000))

x = np.ones(8)
imported = time.perf_counter()
assert dot(x, x) == 8
answered = time.perf_counter()
assert add(1, 2) == 3
print({figure})
"""
_MODEL = """\
import pathlib, time, tpal
start = time.perf_counter()
tpal.compile(pathlib.Path({file!r}))
print(time.perf_counter() - start)
"""


def _one_shot(setup: Setup, name: str, text: str, is_cached: bool) -> OneShot:
    tools = setup.tools
    script = tools.made("latency", [text], lambda to: to.write_text(text))

    def run() -> float:
        with tempfile.TemporaryDirectory() as cache:
            variables = dict.fromkeys(["TPAL_CACHE_DIR", "NUMBA_CACHE_DIR"], cache)
            # Numba's calls are cheapest on this layer.
            variables["NUMBA_THREADING_LAYER"] = "omp"
            for _ in range(1 + is_cached):
                done = run_process(
                    sys.executable,
                    "-P",
                    script,
                    threads=tools.workers,
                    variables=variables,
                )
        return float(done.stdout)

    return OneShot(name, run)


def _kernels(figure: str, is_cached: bool, setup: Setup) -> Race:
    texts = {x: _KERNELS.format(imports=y, figure=figure) for x, y in _IMPORTS.items()}
    return Race(None, [_one_shot(setup, *each, is_cached) for each in texts.items()])


def _model(name: str, is_cached: bool, setup: Setup) -> Race:
    text = _MODEL.format(file=f"{setup.fetched('models')}/{name}.mlir")
    return Race(None, [_one_shot(setup, "tpal-P", text, is_cached)])


_RACES = {
    "1000-calls-with-integers": partial(_kernels, "thousand('add(1, 2)')", False),
    "1000-calls-of-a-prange": partial(_kernels, "thousand('dot(x, x)')", False),
    "compile-dot": partial(_kernels, "answered - imported", False),
    "cached-start-dot": partial(_kernels, "answered - start", True),
    "compile-resnet18": partial(_model, "resnet18", False),
    "compile-minilm": partial(_model, "minilm", False),
    "cached-load-resnet18": partial(_model, "resnet18", True),
}

SUITES = [
    Suite(
        "latency",
        "Latency and compile time",
        [Column("/ Numba", "numba")],
        [Benchmark(x, None, race, synthetic=True) for x, race in _RACES.items()],
        batches=1,
        rounds=3,
        simulated=False,
    )
]
