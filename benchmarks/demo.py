"""Races a few programs against OpenMP and NumPy, and simulates them on 64 cores."""

import argparse
import sys

from benchmarks import registry
from benchmarks.harness import counted, options
from benchmarks.harness.benchmark import Race, Setup
from benchmarks.harness.contest import Contest, Schedule, entrants
from benchmarks.harness.report import figure
from benchmarks.harness.tools import RunError

_PROGRAMS = {
    "mandelbrot": "uneven loops",
    "spmv-power-law": "nested loops",
    "nqueens": "recursion in a loop",
    "mergesort-uniform": "two recursions",
    "fib": "tiny tasks",
}
_OPENMP = {
    "serial": "serial C++",
    "openmp-default": "OpenMP",
    "openmp-tuned": "OpenMP, tuned",
    "tpal-P": "TPAL",
}
_NUMPY = {"openblas-P": "NumPy", "tpal-P": "TPAL"}
_CORES = 4, 16, 64

_LOOPS = """\
1. Nested, irregular and recursive programs, on {workers} cores. Times are in ms.

TPAL's programs mark all their parallelism, and have no cutoff, chunk or schedule.
"OpenMP" is the same algorithm in C++, with none of those either. For "tuned", a search
first finds the best cutoff, chunk and schedule for this input and this machine.
"""
_NETWORK = """
2. A three-layer network of linalg ops, beside NumPy on OpenBLAS. Times are in ms.
"""
_SCALING = """
3. The programs of part 1, on simulated cores. A bar is the speed-up over one core.

The simulator runs the real scheduler, but leaves out caches and memory bandwidth.
"""


def _race(name: str, setup: Setup) -> Race:
    return registry.by_name(registry.suites(), name)[0][1].race(setup)


def _compare(
    programs: dict[str, str], titles: dict[str, str], setup: Setup, plan: Schedule
) -> None:
    print(f"{'':38}", *(f"{each:>{len(each) + 2}}" for each in titles.values()))
    for name, nature in programs.items():
        race = _race(name, setup)
        chosen = entrants(race, setup, [], ",".join(titles))
        records = Contest(race, chosen, setup, plan).run()
        for contender, record in records.items():
            if record.error:
                raise RunError(f"{name}, {contender}: {record.error}")
        times = {x: figure((records[x].median or 0) * 1e3) for x in titles}
        cells = (f"{times[x]:>{len(title) + 2}}" for x, title in titles.items())
        tuning = next(
            (f"  (tuned: {x.tuning})" for x in records.values() if x.tuning), ""
        )
        print(f"{name:18}{nature:20}", *cells, tuning, flush=True)


def _plot_scaling(name: str, setup: Setup) -> None:
    runs = counted.simulate(_race(name, setup), setup, list(map(str, _CORES)))
    for cores in _CORES:
        speed_up = runs["1"].seconds / runs[str(cores)].seconds
        bar = ("#" * round(speed_up)).ljust(cores, ".")
        print(f"{name * (cores == _CORES[0]):18}{cores:2} cores {speed_up:5.1f} {bar}")


def _run(arguments: argparse.Namespace) -> int:
    setup, plan = options.setup(arguments), options.schedule(arguments, 1, 5)
    programs = dict([*_PROGRAMS.items()][: 1 if arguments.quick else None])
    print(_LOOPS.format(workers=setup.tools.workers))
    _compare(programs, _OPENMP, setup, plan)
    print(_NETWORK)
    _compare({"perceptron": "256 images"}, _NUMPY, setup, plan)
    print(_SCALING)
    for name in programs:
        _plot_scaling(name, setup)
    print("\nEvery answer was checked. docs/performance.md has more, and our losses.")
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python3 -m benchmarks.demo", description=__doc__)
    options.add_setup(parser)
    sys.exit(options.run(parser, _run))
