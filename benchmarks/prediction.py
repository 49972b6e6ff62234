"""Sets the speed-up that tpal-profile predicts beside the one that is measured."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import options, report
from benchmarks.benchmark import Benchmark
from benchmarks.builds import Command, Finished, Tpal
from benchmarks.contenders import SERIAL, Contender, tpal_name
from benchmarks.measure import Schedule, measure
from benchmarks.results import Result
from benchmarks.toolchain import SetupError, Toolchain

_DEFAULT_BENCHMARKS = "array-sum,floyd-warshall*,mandelbrot,spmv-*,fib,mergesort*,uts"
_PREDICTED_WORKERS = (2, 4, 8, 16, 32, 64, 128, 256)

Totals = dict[str, Any]


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.prediction", description=__doc__
    )
    options.add_benchmarks(parser, _DEFAULT_BENCHMARKS)
    options.add_form(parser)
    parser.set_defaults(workers=2)
    return options.run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    workers = toolchain.workers
    if workers not in _PREDICTED_WORKERS:
        raise SetupError(f"--workers must be one of {_PREDICTED_WORKERS}")
    schedule = options.schedule(arguments)
    many = tpal_name(arguments.prppt, workers)

    results, rows = [], []
    for benchmark in options.benchmarks(arguments):
        with tempfile.TemporaryDirectory(prefix="tpal-benchmark-") as scratch:
            build = Tpal((f"--prppt={arguments.prppt}",))
            command = build.make(benchmark, toolchain, Path(scratch))
            contenders = [
                Contender(name, Finished(command), {"TPAL_NUM_THREADS": str(count)})
                for name, count in ((SERIAL, 1), (many, workers))
            ]
            profiles = _profile(benchmark, command, toolchain, schedule, Path(scratch))
            results.append(measure(benchmark, contenders, toolchain, schedule))
        rows.append(_row(results[-1], many, profiles, workers))

    print(
        f"The speed-up of {workers} workers over one. The prediction replays a run on "
        "one worker; the\nmeasurement is a median of paired ratios, with quartiles.\n"
    )
    print("\n\n".join([report.table(rows), *report.notes(results)]))
    return options.conclude(arguments, results, workers)


def _profile(
    benchmark: Benchmark,
    command: Command,
    toolchain: Toolchain,
    schedule: Schedule,
    scratch: Path,
) -> list[Totals]:
    """The totals of one warm run per batch; none if it has no parallel region."""
    output = scratch / "profile.json"

    def profile(runs: int, skipped_regions: int) -> Totals | None:
        tool = toolchain.tpal_tool("tpal-profile")
        try:
            done = subprocess.run(
                [tool, "--json", f"--skip={skipped_regions}", "-o", output, *command],
                input=f"{' '.join(map(str, benchmark.sizes))}\n{'r' * runs}\n",
                env=os.environ | {"TPAL_NUM_THREADS": "1"},
                capture_output=True,
                text=True,
                timeout=schedule.timeout_seconds,
            )
        except subprocess.TimeoutExpired as error:
            raise SetupError(f"profiling {benchmark.name} timed out") from error
        if done.returncode or done.stderr:
            print(f"{benchmark.name}: {done.stderr.strip()}", file=sys.stderr)
        totals: Totals | None = None
        if not done.returncode:
            totals = json.loads(output.read_text())["total"]
        return totals

    # The regions of set-up and of a first run are counted, to be left out.
    if not (first := profile(1, 0)):
        return []
    warm = (profile(2, first["runs"]) for _ in range(schedule.batches))
    return [totals for totals in warm if totals]


def _row(
    result: Result, many: str, profiles: list[Totals], workers: int
) -> dict[str, str]:
    def cell(figures: list[float], digits: int) -> str:
        return f"{statistics.median(figures):.{digits}f}" if figures else "-"

    alone = result.median_seconds(SERIAL)
    predicted = [each["predicted_speed_up"][str(workers)] for each in profiles]
    return {
        "benchmark": result.benchmark.name,
        "one worker, ms": cell([alone * 1e3] if alone else [], 1),
        "work, ms": cell([each["work"] / 1e6 for each in profiles], 1),
        "parallelism": cell([each["parallelism"] for each in profiles], 1),
        "predicted": cell(predicted, 2),
        "measured": report.spread_cell(result.ratio(SERIAL, many)),
    }


if __name__ == "__main__":
    sys.exit(main())
