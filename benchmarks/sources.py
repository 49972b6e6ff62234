"""Shows what each heartbeat source costs, and whether it keeps its rate.

These are Figures 9 and 10 of the TPAL paper: one worker's time with beats alone
and with their promotions, and the beats per second on all workers.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import options, report
from benchmarks.benchmark import Benchmark
from benchmarks.builds import Command, Finished, Tpal
from benchmarks.contenders import ELISION_AS_SERIAL, Contender
from benchmarks.measure import measure
from benchmarks.results import Result
from benchmarks.toolchain import Toolchain

_BENCHMARKS = "array-sum,floyd-warshall,spmv-power-law,mandelbrot,fib,mergesort-uniform"
_SOURCES = ("demand", "ping", "timer", "papi")
_PERIODS_US = (100, 20)
_RUNS_FOR_RATE = 4


@dataclass(frozen=True)
class _Setup:
    source: str
    period_us: int
    workers: int = 1
    promotes: bool = True

    @property
    def name(self) -> str:
        suffix = "" if self.promotes else "-beats"
        return f"tpal-{self.source}-{self.period_us}us-{self.workers}{suffix}"

    @property
    def environment(self) -> dict[str, str]:
        # One task fills this deque, and until its join beats promote nothing.
        full = {} if self.promotes else {"TPAL_DEQUE_CAPACITY": "1"}
        return {
            "TPAL_HEARTBEAT": self.source,
            "TPAL_HEARTBEAT_US": str(self.period_us),
            "TPAL_NUM_THREADS": str(self.workers),
            **full,
        }


_OFF = _Setup("off", _PERIODS_US[0])
_Rates = dict[tuple[str, _Setup], float]
"""Beats per second, by benchmark and setup."""


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.sources", description=__doc__
    )
    options.add_benchmarks(parser, _BENCHMARKS)
    parser.add_argument(
        "--sources",
        default="*",
        metavar="NAMES",
        help="likewise, out of: " + ", ".join(_SOURCES),
    )
    options.add_form(parser)
    return options.run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    parallel = [
        _Setup(source, period, toolchain.workers)
        for source in options.matching(arguments.sources, _SOURCES)
        for period in _PERIODS_US
    ]
    # Under demand, a worker that is alone never beats.
    alone = [
        _Setup(each.source, each.period_us, promotes=promotes)
        for each in parallel
        if each.source != "demand"
        for promotes in (False, True)
    ]

    results = []
    rates: _Rates = {}
    for benchmark in options.benchmarks(arguments):
        with tempfile.TemporaryDirectory(prefix="tpal-benchmark-") as scratch:
            build = Tpal((f"--prppt={arguments.prppt}",))
            command = build.make(benchmark, toolchain, Path(scratch))
            contenders = [
                Contender(each.name, Finished(command), each.environment)
                for each in (_OFF, *alone, *parallel)
            ]
            schedule = options.schedule(arguments)
            result = measure(
                benchmark, [ELISION_AS_SERIAL, *contenders], toolchain, schedule
            )
            results.append(result)
            for setup in parallel:
                if result.median_seconds(setup.name):
                    rate = _measure_rate(benchmark, command, setup)
                    rates[benchmark.name, setup] = rate
    print(_markdown(results, rates, alone, parallel))
    return options.conclude(arguments, results, toolchain.workers)


def _measure_rate(benchmark: Benchmark, command: Command, setup: _Setup) -> float:
    def count(runs: int) -> tuple[int, float]:
        """Returns the beats of a whole process, and the seconds of its runs."""
        process = subprocess.run(
            command,
            input=" ".join([*map(str, benchmark.sizes), "r" * runs]) + "\n",
            env=os.environ | setup.environment | {"TPAL_STATS": "1"},
            capture_output=True,
            text=True,
            check=True,
        )
        times = re.findall(r"^(\d+) \d+$", process.stdout, re.M)
        (beats,) = re.findall(r" beats=(\d+)", process.stderr)
        return int(beats), sum(map(int, times)) / 1e9

    beats, seconds = count(_RUNS_FOR_RATE)
    beats_of_set_up, _ = count(0)
    return max(0, beats - beats_of_set_up) / max(seconds, 1e-9)


def _markdown(
    results: Sequence[Result],
    rates: _Rates,
    alone: Sequence[_Setup],
    parallel: Sequence[_Setup],
) -> str:
    def time(setup: _Setup, result: Result) -> float | None:
        ratio = result.ratio(setup.name, _OFF.name)
        return ratio.median if ratio else None

    def rate(setup: _Setup, result: Result) -> float | None:
        beats = rates.get((result.benchmark.name, setup))
        return None if beats is None else beats / 1000

    def row(
        setup: _Setup,
        figure: Callable[[Result], float | None],
        digits: int,
        **more: str,
    ) -> dict[str, str]:
        found = {
            each.benchmark.name: value
            for each in results
            if (value := figure(each)) is not None
        }
        if found and all(found.values()):
            found["geomean"] = statistics.geometric_mean(found.values())
        cells = {name: f"{value:.{digits}f}" for name, value in found.items()}
        return {"source": setup.source, "µs": str(setup.period_us), **more, **cells}

    costs = [
        row(each, partial(time, each), 2, promotions="yes" if each.promotes else "no")
        for each in alone
    ]
    times = [row(each, partial(time, each), 2) for each in parallel]
    achieved = [
        row(
            each,
            partial(rate, each),
            1,
            target=f"{1000 * each.workers / each.period_us:.0f}",
        )
        for each in parallel
    ]
    workers = parallel[0].workers
    return "\n\n".join(
        [
            "## One worker's time over its time without beats",
            "Medians of paired ratios.",
            report.table(costs) if costs else "Under demand, one worker never beats.",
            f"## The time of {workers} workers over that of one without beats",
            report.table(times),
            f"## Thousands of beats per second on {workers} workers",
            "Demand has no target rate: its period only limits the promotions.",
            report.table(achieved),
            *report.notes(results),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
