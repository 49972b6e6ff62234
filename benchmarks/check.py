"""Checks that each program gives its answer under TPAL while it is being promoted.

The inputs are small and nothing is timed. Short strips and a test beat make even
those fork.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import options, suites
from benchmarks.benchmark import Benchmark
from benchmarks.builds import Command, Native, Tpal
from benchmarks.process import RunError
from benchmarks.toolchain import Toolchain
from benchmarks.upstream import CompileError

_SCALE = 0.001
_SHORT_STRIPS = "--strip-effort=64"
_TEST_BEAT = "every:7"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.check", description=__doc__
    )
    options.add_benchmarks(parser, "*")
    options.add_form(parser)
    Toolchain.add_arguments(parser)
    return options.parse_and_run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    known = suites.by_name(_SCALE)
    build = Tpal((f"--prppt={arguments.prppt}", _SHORT_STRIPS))
    compiled: dict[tuple[str, ...], Command] = {}
    status = 0
    with tempfile.TemporaryDirectory(prefix="tpal-check-") as directory:
        scratch = Path(directory)
        for name in options.matching(arguments.benchmarks, known):
            benchmark = known[name]
            try:
                if benchmark.files not in compiled:
                    compiled[benchmark.files] = build.make(
                        benchmark, toolchain, scratch
                    )
                outcome = _check(
                    benchmark, compiled[benchmark.files], toolchain, scratch
                )
            except (CompileError, RunError, subprocess.SubprocessError) as error:
                outcome, status = f"FAILED: {error}", 1
            print(f"{name}: {outcome}", flush=True)
    return status


def _check(
    benchmark: Benchmark, command: Command, toolchain: Toolchain, scratch: Path
) -> str:
    def run(command: Command) -> tuple[set[int], str]:
        """Returns the checksums of two runs, and the counters."""
        settings = {
            "TPAL_NUM_THREADS": str(toolchain.workers),
            "TPAL_HEARTBEAT": _TEST_BEAT,
            "TPAL_STATS": "1",
        }
        process = subprocess.run(
            command,
            input=" ".join([*map(str, benchmark.sizes), "rr\n"]),
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=True,
        )
        checksums = re.findall(r"^\d+ (\d+)$", process.stdout, re.M)
        return set(map(int, checksums)), process.stderr

    if benchmark.checksum is None:
        expected, _ = run(Native().make(benchmark, toolchain, scratch))
    else:
        expected = {benchmark.checksum}
    checksums, counters = run(command)
    if checksums != expected or len(expected) != 1:
        raise RunError(f"wrong answer: checksums {checksums}, not {expected}")
    if not (promotions := re.search(r"promotions=([1-9]\d*)", counters)):
        raise RunError("nothing was promoted")
    source = "serial C's" if benchmark.checksum is None else "the known"
    return f"{source} answer, with {promotions[1]} promotions"


if __name__ == "__main__":
    sys.exit(main())
