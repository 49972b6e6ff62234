"""Checks random programs against stock MLIR's serial result."""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness.tools import SetupError, Toolchain, positive_int
from test.fuzz.check import BUILDS, Build, Checker, Report, ToolError, write_module
from test.fuzz.host import SOURCES

_BATCH = 20
"""Seeds share a module, and so a build, with those of the same quotient by this."""


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m test.fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first (default: 0)")
    parser.add_argument(
        "--count", type=positive_int, default=1, help="how many programs (default: 1)"
    )
    parser.add_argument(
        "--all-builds",
        action="store_true",
        help=f"compile each program in all {len(BUILDS)} ways, not only its seed's",
    )
    parser.add_argument(
        "--print", action="store_true", help="print the programs, and run nothing"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="leave the modules and libraries here"
    )
    Toolchain.add_arguments(parser, workers_help="batches to check at once")
    arguments = parser.parse_args()
    if arguments.seed < 0:
        parser.error("a seed cannot be negative")
    return arguments


def _check(arguments: argparse.Namespace, seeds: range, directory: Path) -> Report:
    tools = Toolchain.from_arguments(arguments)
    checker = Checker(tools, directory, keep=arguments.keep is not None)
    batches: defaultdict[int, list[int]] = defaultdict(list)
    for seed in seeds:
        batches[seed // _BATCH].append(seed)

    def builds(batch: int) -> list[Build]:
        return BUILDS if arguments.all_builds else [BUILDS[batch % len(BUILDS)]]

    total, start = Report(), time.monotonic()
    repeat = "python3 -m test.fuzz" + " --all-builds" * arguments.all_builds
    pool = ThreadPoolExecutor(arguments.workers)
    try:
        reports = pool.map(lambda n: checker.check(batches[n], builds(n)), batches)
        for batch, report in zip(batches.values(), reports, strict=True):
            for seed, run, message in report.failures:
                print(f"FAILED seed {seed}: {message}")
                print(f"  repeat with: {repeat} --seed {run[0]} --count {len(run)}")
            total.add(report)
            print(
                f"{batch[-1] - seeds[0] + 1} of {len(seeds)} programs,"
                f" {len(total.failures)} failures, {time.monotonic() - start:.0f} s",
                flush=True,
            )
    finally:
        pool.shutdown(cancel_futures=True)
    return total


def main() -> None:
    arguments = _parse_arguments()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.print:
        print(write_module(seeds, for_oracle=False))
        return
    try:
        with tempfile.TemporaryDirectory() as scratch:
            directory = arguments.keep or Path(scratch)
            directory.mkdir(parents=True, exist_ok=True)
            total = _check(arguments, seeds, directory.resolve())
    except (SetupError, ToolError, OSError) as error:
        sys.exit(str(error))

    promotions = ", ".join(f"{each} {total.promotions[each]}" for each in SOURCES)
    print(
        f"Seeds {seeds[0]} to {seeds[-1]}: {total.runs} runs;"
        f" {total.failing_programs} programs fail an assertion;"
        f" promotions: {promotions}"
    )
    if total.failures:
        sys.exit(f"{len(total.failures)} failures")
    # A few programs may well have nothing to promote.
    if len(seeds) >= 4 * _BATCH and not all(total.promotions[s] for s in SOURCES):
        sys.exit("A source of beats promoted nothing")


if __name__ == "__main__":
    main()
