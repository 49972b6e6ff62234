"""Three programs beside their originals in the Barcelona OpenMP Tasks Suite (BOTS).

Both sides read the same files, and time the same phase. The originals have their
authors' manual cutoffs, at the default values. Alignment has none: a pair is a task.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness.benchmark import (
    OVERHEAD,
    QUICK_SCALE,
    Benchmark,
    Column,
    Kind,
    OneShot,
    Race,
    Setup,
    Suite,
)
from benchmarks.harness.programs import Trial, python_program
from benchmarks.harness.tools import RunError, SetupError, run_process
from benchmarks.programs import alignment, floorplan, health

Array = np.ndarray[Any, Any]

#: The executables in bin/, where `{}` is the label of a build.
_ORIGINALS = {
    "alignment": "alignment.{}.single-omp-tasks",
    "floorplan": "floorplan.{}.omp-tasks-manual",
    "health": "health.{}.omp-tasks-manual",
}
#: The inputs for --quick, for a usual run, and for --paper-sizes.
_INPUTS = {
    "alignment": ("prot.20.aa", "prot.20.aa", "prot.100.aa"),
    "floorplan": ("input.5", "input.15", "input.20"),
    "health": ("test.input", "small.input", "medium.input"),
}


def _input(setup: Setup, name: str) -> Path:
    size = 2 if setup.paper_sizes else setup.scale > QUICK_SCALE
    return setup.fetched("bots") / "inputs" / name / _INPUTS[name][size]


def _original(setup: Setup, name: str, label: str = "clang") -> Path:
    return setup.built("bots", f"bin/{_ORIGINALS[name].format(label)}")


def _run(setup: Setup, name: str, *options: str, label: str = "clang") -> str:
    command = _original(setup, name, label), "-f", _input(setup, name), *options
    return run_process(*command, threads=setup.tools.workers).stdout


def _time(setup: Setup, name: str) -> float:
    # To check itself, alignment would first run serially. Its scores check ours.
    checks = name != "alignment"
    output = _run(setup, name, *["-c"] * checks)
    seconds = re.search(r"^Time Program *= (\S+)", output, re.M)
    if not seconds or (checks and not re.search("Verification *= successful", output)):
        raise RunError(f"BOTS's {name} failed its own check")
    return float(seconds[1])


def read_similarity(header: str) -> tuple[str, Array, int]:
    """From a C table of a lower triangle: its letters, its matrix and its mismatch."""
    found = re.search(r'amino_acid_order = "(\w+)".*\{(.*)\}', header, re.S)
    if not found:
        raise SetupError("BOTS's param.h has no table of similarities")
    letters, size = found[1], len(found[1])
    triangle = np.zeros((size, size), np.int32)
    triangle[np.tril_indices(size)] = [10 * int(x) for x in found[2].split(",")]
    unequal = np.tril(triangle, -1)
    # The original averages over the pairs of one letter fewer than there are.
    mismatch = -int(unequal.sum()) // ((size - 1) * (size - 2) // 2)
    return letters, triangle + unequal.T, mismatch


def read_sequences(fasta: str, letters: str) -> tuple[Array, Array]:
    bodies = (entry.partition("\n")[2] for entry in re.split("(?m)^>", fasta)[1:])
    sequences = [[letters.index(x) for x in body if x in letters] for body in bodies]
    starts = np.cumsum([0, *map(len, sequences)])
    return np.concatenate(sequences).astype(np.uint8), starts


def prepare_alignment(setup: Setup) -> Trial:
    header = setup.fetched("bots") / "omp-tasks/alignment/alignment_single/param.h"
    letters, similarity, mismatch = read_similarity(header.read_text())
    sequences = read_sequences(_input(setup, "alignment").read_text(), letters)

    def check(percentages: Array) -> bool:
        # Only a debugging build prints its scores, and it leaves out those of 0.
        output = _run(setup, "alignment", "-v", "2", label="debug")
        theirs = np.zeros_like(percentages)
        for i, j, score in re.findall(r"\((\d+):(\d+)\) Aligned. Score: (\d+)", output):
            theirs[int(i) - 1, int(j) - 1] = int(score)
        return np.array_equal(percentages, theirs)

    return Trial(partial(alignment.identities, *sequences, similarity, mismatch), check)


def read_cells(text: str) -> tuple[tuple[Array, Array, Array], int]:
    """The arguments of `smallest_area`, and its answer."""
    numbers = map(int, text.split())
    count = next(numbers)
    shapes, starts, neighbours = [], [0, 0], [(-1, -1)]
    for cell in range(1, count + 1):
        shapes += [(next(numbers), next(numbers)) for _ in range(next(numbers))]
        starts.append(len(shapes))
        neighbours.append((next(numbers), next(numbers)))
        if next(numbers) != (cell + 1) % (count + 1):
            raise SetupError("a floor plan's cells must be listed in their order")
    return (np.array(shapes), np.array(starts), np.array(neighbours)), next(numbers)


def prepare_floorplan(setup: Setup) -> Trial:
    cells, answer = read_cells(_input(setup, "floorplan").read_text())
    return Trial(partial(floorplan.smallest_area, *cells), lambda area: area == answer)


def prepare_health(setup: Setup) -> Trial:
    words = _input(setup, "health").read_text().split()
    levels, fanout, per_staff, days, to_assess, to_treat, seed = map(int, words[:7])
    rules = health.Rules(fanout, to_assess, to_treat, *map(np.float32, words[7:10]))
    population, hospitals, _, *counts = map(int, words[10:18])
    start = health.populate(levels, fanout, per_staff, seed)

    def run(people: Array, villages: Array) -> tuple[Array, Array]:
        health.simulate(people, villages, days, rules)
        return people, villages

    def check(end: tuple[Array, Array]) -> bool:
        *found, stays = health.census(*end)
        return [*map(len, end), *found] == [population, hospitals, *counts] and abs(
            stays / population - float(words[18])
        ) < 1e-5

    return Trial(run, check, lambda: [table.copy() for table in start])


def _benchmark(name: str, kind: Kind, prepare: Callable[[Setup], Trial]) -> Benchmark:
    def race(setup: Setup) -> Race:
        setup.fetched("bots")
        if name == "alignment":
            # It checks our answer, so ours cannot run without it.
            _original(setup, name, "debug")
        original = OneShot("bots", partial(_time, setup, name))
        return Race(python_program(setup, partial(prepare, setup)), [original])

    return Benchmark(name, kind, race, sets=["static-analysis"])


SUITES = [
    Suite(
        "bots",
        "The Barcelona OpenMP Tasks Suite",
        [OVERHEAD, Column("/ BOTS", "bots")],
        [
            _benchmark("alignment", "irregular", prepare_alignment),
            _benchmark("floorplan", "recursive", prepare_floorplan),
            _benchmark("health", "recursive", prepare_health),
        ],
        batches=1,
        rounds=5,
    )
]
