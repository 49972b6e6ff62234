"""Runs an arrowhead SpMV as serial code, with upstream's OpenMP and with TPAL."""

import argparse
import sys

from benchmarks import options, suites
from benchmarks.contenders import SERIAL, contenders, tpal_name
from benchmarks.measure import Schedule, measure
from benchmarks.results import Result
from benchmarks.toolchain import Toolchain

_INTRODUCTION = """\
Multiplying a sparse arrowhead matrix of {rows:,} rows by a vector.
Its first row holds a third of the entries, and every other row holds two.
benchmarks/programs/spmv.mlir marks both loops parallel, with no grain size.
OpenMP shares out the rows only, since a nested region per row is far slower.
"""


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.demo", description=__doc__
    )
    parser.add_argument("--quick", action="store_true", help="use a tiny matrix")
    Toolchain.add_arguments(parser)
    return options.parse_and_run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    toolchain, quick = Toolchain.from_arguments(arguments), arguments.quick
    spmv = suites.by_name(scale=0.001 if quick else 1.0)["spmv-arrowhead"]
    print(_INTRODUCTION.format(rows=spmv.sizes[0]), flush=True)

    workers = toolchain.workers
    threads = "1 thread" if workers == 1 else f"{workers} threads"
    labels = {
        SERIAL: "serial C",
        "mlir-openmp-outer": f"upstream OpenMP ({threads})",
        tpal_name("poll", workers): f"TPAL ({threads})",
    }
    entrants = [each for each in contenders(spmv, workers) if each.name in labels]
    result = measure(spmv, entrants, toolchain, Schedule(batches=1, rounds_per_batch=7))

    width = max(map(len, labels.values()))
    for name, label in labels.items():
        print(f"  {label:{width}}  {_outcome(result, name)}")
    if result.failed():
        print("\nThe demo failed.")
        return 1
    print("\nAnswer checked: every timed run matches the closed form.")
    return 0


def _outcome(result: Result, name: str) -> str:
    seconds, speedup = result.median_seconds(name), result.ratio(SERIAL, name)
    if errors := result.records[name].errors:
        return f"no result: {errors[0]}"
    if seconds is None or speedup is None:
        return "not run"
    time = f"{seconds * 1e3:7.2f} ms"
    return time if name == SERIAL else f"{time}  {speedup.median:.2f}x serial speed"


if __name__ == "__main__":
    sys.exit(main())
