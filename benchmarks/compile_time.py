"""Measures how compile time and code size grow with a program's length and depth.

Times are CPU seconds of tpal-compile, less those for an empty module. Growth is
the cost per construct over that of the smallest program, so 1 is linear.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks import options, report
from benchmarks.growing_programs import DEEP, LONG
from benchmarks.toolchain import SetupError, Toolchain, positive_int

_DEPTHS = (3, 8, 12)


class Cost(NamedTuple):
    seconds: float
    text_bytes: int


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _compile(toolchain: Toolchain, source: str, flag: str, runs: int) -> Cost:
    seconds = []
    with tempfile.TemporaryDirectory(prefix="tpal-benchmark-") as directory:
        output = str(Path(directory) / "kernel.o")
        command = [toolchain.tpal_tool("tpal-compile"), "--emit=object", flag]
        for _ in range(runs):
            start = _children_seconds()
            compiler = subprocess.run(
                [*command, "-o", output],
                input=source,
                capture_output=True,
                text=True,
                check=False,
            )
            seconds.append(_children_seconds() - start)
            if compiler.returncode != 0:
                raise SetupError(f"cannot compile:\n{compiler.stderr}")
        sections = subprocess.check_output(
            [toolchain.llvm_tool("llvm-size"), "-A", output], text=True
        )
    rows = [line.split() for line in sections.splitlines() if ".text" in line]
    text_bytes = sum(int(row[1]) for row in rows if row[0].startswith(".text"))
    return Cost(statistics.median(seconds), text_bytes)


def _run(arguments: argparse.Namespace) -> None:
    toolchain = Toolchain.from_arguments(arguments)
    form = f"--prppt={arguments.prppt}"
    start_up = _compile(toolchain, "module {}", form, arguments.runs).seconds

    def measure(source: str, flag: str) -> Cost:
        seconds, text_bytes = _compile(toolchain, source, flag, arguments.runs)
        return Cost(max(seconds - start_up, 0.001), text_bytes)

    programs = LONG | DEEP
    rows = []
    for name in options.matching(arguments.programs, list(programs)):
        counts = _DEPTHS if name in DEEP else (arguments.count, 10 * arguments.count)
        costs = [measure(programs[name](count), form) for count in counts]
        for count, cost in zip(counts, costs, strict=True):
            scale = counts[0] / count
            row = {
                "program": name,
                "constructs": str(count),
                "seconds": f"{cost.seconds:.2f}",
                "time growth": f"{scale * cost.seconds / costs[0].seconds:.2f}",
                "code, KB": f"{cost.text_bytes / 1000:.1f}",
                "code growth": f"{scale * cost.text_bytes / costs[0].text_bytes:.2f}",
            }
            if arguments.serial:
                serial = measure(programs[name](count), "--serial")
                row["serial seconds"] = f"{serial.seconds:.2f}"
                row["serial code, KB"] = f"{serial.text_bytes / 1000:.1f}"
            rows.append(row)
    print(f"Start-up takes {start_up:.2f} s.\n\n{report.table(rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.compile_time", description=__doc__
    )
    Toolchain.add_arguments(parser)
    parser.add_argument(
        "--programs",
        default="*",
        metavar="NAMES",
        help="patterns, with commas between, out of: " + ", ".join(LONG | DEEP),
    )
    parser.add_argument(
        "--count",
        type=positive_int,
        default=20,
        help="the constructs in a program of the usual length (default: %(default)s)",
    )
    parser.add_argument(
        "--runs",
        type=positive_int,
        default=3,
        help="how many to take the median of (default: %(default)s)",
    )
    parser.add_argument("--prppt", choices=("poll", "rollforward"), default="poll")
    parser.add_argument(
        "--serial", action="store_true", help="measure the serial elision too"
    )
    try:
        _run(parser.parse_args())
    except SetupError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
