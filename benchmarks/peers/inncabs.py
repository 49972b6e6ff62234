"""The quadratic assignment problem, beside its original in Inncabs.

That makes a `std::async` for every choice, and has no cutoff. Its fastest launch policy
is `deferred`, which is serial. So native/qap.cpp, with a tuned cutoff, races too.
"""

import re
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness.benchmark import (
    OVERHEAD,
    QUICK_SCALE,
    Benchmark,
    Column,
    Contender,
    OneShot,
    Race,
    Setup,
    Suite,
)
from benchmarks.harness.programs import Trial, python_program
from benchmarks.harness.tools import RunError, run_process
from benchmarks.peers import cpp
from benchmarks.programs import qap


def _numbers(file: Path) -> list[int]:
    """The size, the flows, the distances and the lowest cost."""
    return [int(word) for word in file.read_text().split()]


def prepare(file: Path) -> Trial:
    size, *entries, lowest = _numbers(file)
    flow, distance = np.reshape(entries, (2, size, size))
    run = partial(qap.lowest_cost, flow, distance)
    return Trial(run, lambda cost: cost == lowest, checksum=int)


def _run_original(setup: Setup, file: Path) -> float:
    program = setup.built("inncabs", "bin/qap")
    policy = {"INNCABS_LAUNCH_TYPES": "deferred"}
    output = run_process(program, file, variables=policy).stdout
    if not (found := re.search(r"success: SUCCESSFUL\ntime: (\d+) ms", output)):
        raise RunError("Inncabs did not find the lowest cost")
    return max(int(found[1]), 1) / 1000


def _race(setup: Setup) -> Race:
    # The original's own script takes chr12c. On the paper's input it takes minutes.
    name = "chr10a" if setup.scale <= QUICK_SCALE else "chr12c"
    name = "chr15a" if setup.paper_sizes else name
    file = setup.fetched("inncabs") / f"bin/input/qap/{name}.dat"
    *problem, lowest = _numbers(file)
    peers: list[Contender] = [
        OneShot("inncabs", partial(_run_original, setup, file)),
        *cpp.peers(setup, ["qap"], "recursive", cutoffs=(1, 2, 3, 4, 5)),
    ]
    return Race(python_program(setup, partial(prepare, file)), peers, problem, lowest)


SUITES = [
    Suite(
        "inncabs",
        "Inncabs",
        [OVERHEAD, Column("/ Inncabs", "inncabs"), Column("/ best tuned", "*-tuned")],
        [Benchmark("qap", "recursive", _race, sets=["static-analysis"])],
        batches=1,
        rounds=5,
    )
]
