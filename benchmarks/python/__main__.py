"""Times the same Python source under TPAL and Numba, checking every run.

Numba runs with its default options, on each of its TBB and OpenMP threading layers.
The ratios are to whichever is faster on that benchmark.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Sequence

import numpy as np

from benchmarks import options, report
from benchmarks.benchmark import Benchmark
from benchmarks.builds import Finished
from benchmarks.contenders import SERIAL, Contender
from benchmarks.measure import Schedule, measure
from benchmarks.python import latency
from benchmarks.python.problems import FAMILIES
from benchmarks.results import Result
from benchmarks.toolchain import Toolchain

_LATENCY = "latency"
_LAYERS = {"numba-tbb": "tbb", "numba-openmp": "omp"}
_TPAL = "tpal-jit"
# Fewer batches than elsewhere, since a process of Numba's is slow to start.
_SCHEDULE = Schedule(batches=2, rounds_per_batch=5)
_TARGETS = {"regular": 1.0, "irregular": 0.7}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog=".venv/bin/python -m benchmarks.python", description=__doc__
    )
    parser.add_argument(
        "--benchmarks",
        default="*",
        metavar="NAMES",
        help="names or glob patterns, with commas between, out of: "
        + ", ".join([*FAMILIES, _LATENCY]),
    )
    options.add_arguments(parser, _SCHEDULE)
    return options.parse_and_run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    schedule = options.schedule(arguments, _SCHEDULE)
    names = options.matching(arguments.benchmarks, [*FAMILIES, _LATENCY])
    results, sections = [], []
    for name in options.announced(names):
        if name == _LATENCY:
            sections.append(latency.markdown(schedule.batches))
        else:
            scale = options.scale(arguments)
            results.append(_measure(name, scale, toolchain, schedule))
    print("\n\n".join((_sections(results) if results else []) + sections))
    return options.conclude(arguments, results, toolchain.workers)


def _measure(
    name: str, scale: float, toolchain: Toolchain, schedule: Schedule
) -> Result:
    family = FAMILIES[name]
    size = max(2, round(family.size * scale ** (1 / family.dimensions)))
    benchmark = Benchmark(name, family.kind, (), (size,), answer=lambda _: 0)
    with tempfile.TemporaryDirectory(prefix="tpal-python-") as directory:
        problem, path = family.make(size), f"{directory}/arrays.npz"
        np.savez(path, problem.answer, *problem.arguments)

        def contender(name: str, compiler: str, layer: str = "default") -> Contender:
            environment = {
                "TPAL_NUM_THREADS": str(toolchain.workers),
                "NUMBA_NUM_THREADS": str(toolchain.workers),
                "NUMBA_THREADING_LAYER": layer,
                "NUMBA_CACHE_DIR": f"{directory}/{name}",
                "TPAL_CACHE_DIR": f"{directory}/{name}",
            }
            driver = (sys.executable, "-m", "benchmarks.python.driver")
            command = (*driver, compiler, problem.kernel, path)
            return Contender(name, Finished(command), environment)

        contenders = [
            contender(SERIAL, "serial"),
            *(contender(name, "numba", layer) for name, layer in _LAYERS.items()),
            contender(_TPAL, "tpal"),
        ]
        return measure(benchmark, contenders, toolchain, schedule)


def _sections(results: Sequence[Result]) -> list[str]:
    rows = []
    medians: dict[str, list[float]] = {kind: [] for kind in _TARGETS}
    for result in results:
        rival = result.fastest(_LAYERS)
        if ratio := result.ratio(_TPAL, rival):
            medians[result.benchmark.kind].append(ratio.median)
        rows.append(
            {
                "benchmark": result.benchmark.name,
                "kind": result.benchmark.kind,
                "TPAL / Numba": report.spread_cell(ratio),
                "which is": rival or "-",
            }
        )
    return [
        *report.times_sections("Median times, ms; serial is TPAL's elision", results),
        "## Against Numba's parallel mode",
        "Medians of paired time ratios, with quartiles. Lower is better.",
        report.table(rows),
        report.table(
            [_target_row(kind, each) for kind, each in medians.items() if each]
        ),
    ]


def _target_row(kind: str, medians: list[float]) -> dict[str, str]:
    geomean, target = statistics.geometric_mean(medians), _TARGETS[kind]
    verdict = "met" if geomean <= target else "missed"
    if len(medians) < sum(family.kind == kind for family in FAMILIES.values()):
        verdict = "incomplete"
    return {"kind": kind, "geomean": f"{geomean:.3f}", "target": f"{target}: {verdict}"}


if __name__ == "__main__":
    sys.exit(main())
