"""Simulates the speed-up on many cores, and checks that against real ones."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks import options, report, suites
from benchmarks.benchmark import Benchmark
from benchmarks.builds import Tpal
from benchmarks.contenders import SERIAL, Contender, tpal_name
from benchmarks.measure import measure
from benchmarks.results import Result
from benchmarks.toolchain import SetupError, Toolchain, positive_int

_DEFAULT_BENCHMARKS = "loop-*,floyd-warshall-1k,uts,fib,nqueens,mandelbrot"

#: The length of a flat loop on one core, and the pause before it, in microseconds.
_LOOPS = {
    "loop-15us": (15, 0),
    "loop-100us": (100, 0),
    "loop-1ms": (1000, 0),
    "loop-1ms-after-0.3ms": (1000, 300),
    "loop-1ms-after-10ms": (1000, 10_000),
    "loop-10ms-after-10ms": (10_000, 10_000),
}
_TINY = {"fib": (8, 14, 18, 22), "nqueens": (5, 7)}

#: Each is a flag of tpal-run, or a variable with its value.
Settings = tuple[str, ...]


def _simulate(
    benchmark: Benchmark, tools: Toolchain, cores: int, settings: Settings, runs: int
) -> tuple[float, set[str]]:
    """Returns the mean seconds of `runs` after a warm-up, and their checksums."""
    flags = [each for each in settings if each.startswith("-")]
    variables = dict(each.split("=", 1) for each in settings if each not in flags)
    warm_ups = max(1, runs // 2)
    with tempfile.TemporaryDirectory(prefix="tpal-benchmark-") as scratch:
        (source := Path(scratch, "program.mlir")).write_text(benchmark.source())
        done = subprocess.run(
            [tools.tpal_tool("tpal-run"), source, f"--simulate={cores}", *flags],
            input=f"{' '.join(map(str, benchmark.sizes))}\n{'r' * (warm_ups + runs)}\n",
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise SetupError(f"simulating {benchmark.name}: {done.stderr.strip()}")
    rows = [line.split() for line in done.stdout.splitlines()[-runs:]]
    return statistics.mean(int(ns) for ns, _ in rows) / 1e9, {each for _, each in rows}


@cache
def _alone(
    benchmark: Benchmark, tools: Toolchain, settings: Settings
) -> tuple[float, set[str]]:
    return _simulate(benchmark, tools, 1, settings, runs=1)


def speed_up(
    benchmark: Benchmark, tools: Toolchain, cores: int, settings: Settings = ()
) -> float:
    """Over one virtual core, whose answer it must give."""
    seconds, answer = _alone(benchmark, tools, settings)
    # Short runs differ from one to the next, since the scheduler learns.
    runs = max(1 if seconds > 0.1 else 3, min(round(4e-3 / seconds), 4000))
    shared, answers = _simulate(benchmark, tools, cores, settings, runs)
    if answers != answer:
        raise SetupError(f"{benchmark.name} gave another answer on {cores} cores")
    return seconds / shared


def known_benchmarks(
    tools: Toolchain, scale: float = 1, settings: Settings = ()
) -> dict[str, Benchmark]:
    """The suite, and flat loops and tiny recursions that only many cores strain."""
    known = suites.by_name(scale)
    probe = Benchmark("loop", "regular", ("flat_loop",), (10**6, 0), lambda *_: None)
    per_microsecond = 1 / _alone(probe, tools, settings)[0]
    loops = {
        name: replace(probe, name=name, sizes=(round(length * per_microsecond), pause))
        for name, (length, pause) in _LOOPS.items()
    }
    tiny = {
        f"{name}-{size}": replace(known[name], name=f"{name}-{size}", sizes=(size,))
        for name, sizes in _TINY.items()
        for size in sizes
    }
    return loops | known | tiny


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.scaling", description=__doc__
    )
    options.add_benchmarks(parser, _DEFAULT_BENCHMARKS)
    parser.add_argument(
        "--cores",
        type=lambda text: [positive_int(each) for each in text.split(",")],
        default="16,64,192",
        help="the numbers of virtual cores (default: %(default)s)",
    )
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="SETTINGS",
        help="add columns with these flags or variables, such as TPAL_HEARTBEAT=ping",
    )
    parser.add_argument(
        "--measure",
        action="store_true",
        help="instead, set --workers real cores beside as many virtual ones",
    )
    return options.run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    tools = Toolchain.from_arguments(arguments)
    known = known_benchmarks(tools, options.scale(arguments))
    names = options.announced(options.matching(arguments.benchmarks, known))
    if not arguments.measure:
        variations = [(), *(tuple(each.split()) for each in arguments.vary)]
        rows = [_sweep(known[x], tools, arguments.cores, variations) for x in names]
        print("Simulated speed-ups over one core.\n\n" + report.table(rows))
        return 0

    many = tpal_name("poll", tools.workers)
    contenders = [
        Contender(name, Tpal(), {"TPAL_NUM_THREADS": str(count)})
        for name, count in ((SERIAL, 1), (many, tools.workers))
    ]
    schedule = options.schedule(arguments)
    results = [measure(known[name], contenders, tools, schedule) for name in names]
    print(
        f"One worker's time, and the speed-up of {tools.workers}. A measured speed-up "
        "is a median of paired ratios, with quartiles.\n"
    )
    rows = [_compare(result, tools, many) for result in results]
    print("\n\n".join([report.table(rows), *report.notes(results)]))
    return options.conclude(arguments, results, tools.workers)


def _sweep(
    benchmark: Benchmark,
    tools: Toolchain,
    core_counts: Sequence[int],
    variations: Sequence[Settings],
) -> dict[str, str]:
    cases = [(cores, settings) for settings in variations for cores in core_counts]
    with ThreadPoolExecutor(tools.workers) as pool:
        figures = pool.map(lambda case: speed_up(benchmark, tools, *case), cases)
    return {"benchmark": benchmark.name} | {
        " ".join([str(cores), *settings]): f"{figure:.{2 if figure < 10 else 1}f}"
        for (cores, settings), figure in zip(cases, figures, strict=True)
    }


def _compare(result: Result, tools: Toolchain, many: str) -> dict[str, str]:
    benchmark, alone = result.benchmark, result.median_seconds(SERIAL)
    return {
        "benchmark": benchmark.name,
        "simulated, ms": f"{_alone(benchmark, tools, ())[0] * 1e3:.3g}",
        "measured, ms": f"{alone * 1e3:.3g}" if alone else "-",
        "simulated speed-up": f"{speed_up(benchmark, tools, tools.workers):.2f}",
        "measured speed-up": report.spread_cell(result.ratio(SERIAL, many)),
    }


if __name__ == "__main__":
    sys.exit(main())
