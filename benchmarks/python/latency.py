"""The costs of a call, of a first compilation and of a start from the cache."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.report import table
from benchmarks.toolchain import SetupError

_DECORATORS = {
    "tpal": "from tpal import jit, prange\nsmall_jit = jit",
    "numba": "from numba import njit, prange\n"
    "jit, small_jit = njit(parallel=True, cache=True), njit(cache=True)",
}

_SCRIPT = """\
import time
start = time.perf_counter()
import numpy as np
{decorators}

@jit
def dot(x, y):
    total = 0.0
    for i in prange(len(x)):
        total += x[i] * y[i]
    return total

x = np.ones(8)
imported = time.perf_counter()
assert dot(x, x) == 8
answered = time.perf_counter()

@small_jit
def add(a, b):
    return a + b

import json, statistics, timeit
def per_call(statement):
    timer = timeit.Timer(statement, globals=globals())
    times, deadline = [], time.perf_counter() + 0.1
    while time.perf_counter() < deadline:
        times.append(timer.timeit(200) / 200)
    return statistics.median(times)

assert add(1, 2) == 3
print(json.dumps(dict(
    first=answered - imported, total=answered - start,
    scalars=per_call("add(1, 2)"), arrays=per_call("dot(x, x)"),
)))
"""

# A title, the key of its samples, its unit and its target.
_ROWS = (
    ("call, two integers, µs", "warm scalars", 1e-6, 1.0),
    ("call, a prange over two arrays of 8, µs", "warm arrays", 1e-6, 1.0),
    ("first compilation, s", "cold first", 1.0, 0.3),
    ("cached start with imports, s", "warm total", 1.0, 0.2),
)


def _sample(compiler: str) -> dict[str, float]:
    """Runs the script twice, first with an empty cache."""
    sample: dict[str, float] = {}
    with tempfile.TemporaryDirectory(prefix="tpal-latency-") as directory:
        script = Path(directory) / "script.py"
        script.write_text(_SCRIPT.format(decorators=_DECORATORS[compiler]))
        settings = {
            "TPAL_CACHE_DIR": directory,
            "NUMBA_CACHE_DIR": directory,
            # Numba's calls are cheapest on this layer.
            "NUMBA_THREADING_LAYER": "omp",
        }
        for cache in ("cold", "warm"):
            done = subprocess.run(
                [sys.executable, script],
                env=os.environ | settings,
                stdout=subprocess.PIPE,
            )
            if done.returncode:
                raise SetupError(f"the latency script failed under {compiler}")
            sample |= {f"{cache} {k}": v for k, v in json.loads(done.stdout).items()}
    return sample


def markdown(repeats: int) -> str:
    samples = [{name: _sample(name) for name in _DECORATORS} for _ in range(repeats)]
    rows = []
    for title, key, unit, target in _ROWS:
        medians = {
            name: statistics.median(each[name][key] for each in samples) / unit
            for name in _DECORATORS
        }
        rows.append(
            {"latency": title}
            | {name: f"{median:.3f}" for name, median in medians.items()}
            | {"target": f"{target}: {'met' if medians['tpal'] < target else 'missed'}"}
        )
    return f"## Median latencies\n\n{table(rows)}"
