"""NumPy's sorts and counts in kernels, beside ParlayLib and NumPy itself."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness.benchmark import (
    Benchmark,
    Column,
    Command,
    Race,
    Server,
    Setup,
    Suite,
)
from benchmarks.harness.programs import Trial, python_peer, python_program
from benchmarks.peers import cpp
from benchmarks.programs import sorts
from benchmarks.programs.array_loops import Array


def _checksum(result: Array) -> int:
    weights = np.arange(1, 2 * len(result), 2, dtype=np.uint64)
    return int(result.view(np.uint64) @ weights)


def _prepare(function: str, file: Path, bound: int) -> Trial:
    items = np.fromfile(file, np.int64 if bound else np.float64)
    # The checksum is what is compared with NumPy's.
    run = partial(getattr(sorts, function), items)
    return Trial(run, lambda result: result.itemsize == 8, checksum=_checksum)


def _race(function: str, bound: int, setup: Setup) -> Race:
    """The items are integers below `bound`, or floats if that is 0."""
    tools, size, random = setup.tools, setup.size(10**7), np.random.default_rng(1)

    def write(file: Path) -> None:
        items = random.integers(bound, size=size) if bound else random.normal(size=size)
        np.asarray(items).tofile(file)

    def build() -> Command:
        headers = f"-isystem{setup.fetched('parlaylib')}/include"
        source = Path(__file__).with_suffix(".cpp")
        program = cpp.compiled(
            tools, "sorts", "-std=c++20", "-pthread", headers, source
        )
        return [str(program), function, "integers" if bound else "floats", str(file)]

    file = tools.made("items", [size, bound], write)
    trial = partial(_prepare, function, file, bound)
    numpy = python_peer(setup, "numpy", trial, threads=1, compiler="numpy")
    parlay = Server("parlay", build, tools.workers)
    return Race(python_program(setup, trial), [numpy, parlay])


_CASES = {
    "sort-floats": ("sort", 0),
    "sort-integers": ("sort", 10**6),
    "argsort-floats": ("argsort", 0),
    "unique-integers": ("unique", 10**6),
    "cumsum-integers": ("cumsum", 10**6),
    "mask-floats": ("mask", 0),
    "bincount-256": ("bincount", 256),
    "bincount-1m": ("bincount", 10**6),
}

SUITES = [
    Suite(
        "sorts",
        "Sorts and counts",
        [Column("/ ParlayLib", "parlay"), Column("/ NumPy", "numpy")],
        [Benchmark(x, None, partial(_race, *case)) for x, case in _CASES.items()],
        batches=1,
        simulated=False,
    )
]
