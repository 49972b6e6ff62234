"""Times TPAL against upstream's lowerings of the same MLIR, checking every run.

The report goes to stdout as Markdown. The exit status is 1 if TPAL or the serial
reference gave a wrong answer, crashed or hung; a missed target is not an error.
"""

import argparse
import math
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks import report
from benchmarks.contenders import SERIAL, contenders
from benchmarks.measure import Schedule, measure
from benchmarks.suite import suite
from benchmarks.toolchain import SetupError, Toolchain, positive_int


def main() -> int:
    parser = _parser()
    try:
        return _run(parser.parse_args())
    except (SetupError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks", description=__doc__)
    parser.add_argument(
        "--benchmarks",
        default="*",
        metavar="NAMES",
        help="names or glob patterns, with commas between, out of: "
        + ", ".join(benchmark.name for benchmark in suite()),
    )
    parser.add_argument(
        "--contenders",
        default="*",
        metavar="NAMES",
        help="likewise: serial (always runs), openmp, openmp-outer, async, "
        "async-outer, tpal-elision, tpal-{rollforward,poll}-{1,P}",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="check answers only: one round at a thousandth of the work",
    )
    parser.add_argument(
        "--scale", type=_positive_float, help="the work in a run (default: 1)"
    )
    parser.add_argument(
        "--batches", type=positive_int, help="sets of fresh processes (default: 3)"
    )
    parser.add_argument(
        "--rounds", type=positive_int, help="rounds in each batch (default: 4)"
    )
    parser.add_argument(
        "--timeout",
        type=_positive_float,
        default=Schedule.timeout_seconds,
        metavar="SECONDS",
        help="the limit on set-up and on a turn (default: %(default)s)",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write raw samples")
    Toolchain.add_arguments(parser)
    return parser


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    scale, batches, rounds = (0.001, 1, 1) if arguments.quick else (1.0, 3, 4)
    schedule = Schedule(
        arguments.batches or batches, arguments.rounds or rounds, arguments.timeout
    )
    benchmarks = {each.name: each for each in suite(arguments.scale or scale)}
    everyone = {each.name: each for each in contenders(toolchain.workers)}
    entrants = [
        everyone[name]
        for name in _matching(f"{SERIAL},{arguments.contenders}", list(everyone))
    ]

    results = []
    chosen = _matching(arguments.benchmarks, list(benchmarks))
    for number, name in enumerate(chosen, start=1):
        print(f"[{number}/{len(chosen)}] {name}", file=sys.stderr)
        results.append(measure(benchmarks[name], entrants, toolchain, schedule))
        for problem in report.problems(results[-1]):
            print(f"  {problem}", file=sys.stderr)

    print(report.markdown(results, toolchain.workers))
    if arguments.json:
        arguments.json.write_text(report.raw_json(results, toolchain.workers))
    if any(result.failed() for result in results):
        print("\nFAILED: see the notes under the table of times.")
        return 1
    print("\nEvery time above comes from a run whose answer was checked.")
    return 0


def _matching(patterns: str, names: Sequence[str]) -> list[str]:
    chosen: set[str] = set()
    for pattern in patterns.split(","):
        if not (matches := [name for name in names if fnmatchcase(name, pattern)]):
            raise SetupError(f"{pattern!r} matches none of: {', '.join(names)}")
        chosen.update(matches)
    return [name for name in names if name in chosen]


def _positive_float(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return number


if __name__ == "__main__":
    sys.exit(main())
