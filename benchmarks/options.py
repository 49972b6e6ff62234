"""What the command lines of the harness have in common."""

import argparse
import math
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks import machine, suites
from benchmarks.archive import Archive
from benchmarks.benchmark import Benchmark
from benchmarks.contenders import FORMS
from benchmarks.measure import Schedule
from benchmarks.results import Result
from benchmarks.toolchain import SetupError, Toolchain, positive_int
from benchmarks.upstream import CompileError

_USUAL = Schedule(batches=3, rounds_per_batch=4)
# It shows that the harness works, which must not depend on how busy the machine is.
_QUICK = Schedule(1, 1, timeout_seconds=3600, grace_seconds=3600)


def add_arguments(parser: argparse.ArgumentParser, usual: Schedule = _USUAL) -> None:
    parser.add_argument(
        "--quick",
        action="store_true",
        help="check answers only: one round at a thousandth of the work",
    )
    parser.add_argument(
        "--scale", type=_positive_float, help="the work in a run (default: 1)"
    )
    parser.add_argument(
        "--batches",
        type=positive_int,
        help=f"sets of fresh processes (default: {usual.batches})",
    )
    parser.add_argument(
        "--rounds",
        type=positive_int,
        help=f"rounds in each batch (default: {usual.rounds_per_batch})",
    )
    parser.add_argument(
        "--timeout",
        type=_positive_float,
        metavar="SECONDS",
        help=f"the limit on set-up and a turn (default: {usual.timeout_seconds:.0f})",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write raw samples")
    Toolchain.add_arguments(parser)


def add_benchmarks(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--benchmarks",
        default=default,
        metavar="NAMES",
        help="names or glob patterns, with commas between (default: %(default)s)",
    )


def add_form(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--prppt",
        choices=FORMS,
        default=FORMS[0],
        help="the form of a promotion point (default: %(default)s)",
    )


def run(
    parser: argparse.ArgumentParser, body: Callable[[argparse.Namespace], int]
) -> int:
    """Adds the common options, and returns the exit status of `body`."""
    add_arguments(parser)
    return parse_and_run(parser, body)


def parse_and_run(
    parser: argparse.ArgumentParser, body: Callable[[argparse.Namespace], int]
) -> int:
    """Returns the exit status of `body`, or exits if it cannot be set up."""
    try:
        return body(parser.parse_args())
    except (SetupError, CompileError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


def benchmarks(arguments: argparse.Namespace) -> Iterator[Benchmark]:
    """Yields those that `--benchmarks` names."""
    known = suites.by_name(scale(arguments))
    for name in announced(matching(arguments.benchmarks, known)):
        yield known[name]


def scale(arguments: argparse.Namespace) -> float:
    return arguments.scale or (0.001 if arguments.quick else 1.0)


def schedule(arguments: argparse.Namespace, usual: Schedule = _USUAL) -> Schedule:
    if arguments.quick:
        usual = _QUICK
    return replace(
        usual,
        batches=arguments.batches or usual.batches,
        rounds_per_batch=arguments.rounds or usual.rounds_per_batch,
        timeout_seconds=arguments.timeout or usual.timeout_seconds,
    )


def matching(patterns: str, names: Collection[str]) -> list[str]:
    chosen: set[str] = set()
    for pattern in patterns.split(","):
        if not (matches := [name for name in names if fnmatchcase(name, pattern)]):
            raise SetupError(f"{pattern!r} matches none of: {', '.join(names)}")
        chosen.update(matches)
    return [name for name in names if name in chosen]


def announced(names: Sequence[str]) -> Iterator[str]:
    """Yields each name after showing it as progress."""
    for number, name in enumerate(names, start=1):
        print(f"[{number}/{len(names)}] {name}", file=sys.stderr)
        yield name


def conclude(
    arguments: argparse.Namespace, results: Sequence[Result], workers: int
) -> int:
    """Ends the report, and returns the exit status."""
    if arguments.json:
        Archive(results, workers, machine.describe()).write(arguments.json)
    return verdict(results)


def verdict(results: Sequence[Result]) -> int:
    """Says whether every answer was right, and returns the exit status."""
    if any(result.failed() for result in results):
        print("\nFAILED: see the notes under the table of times.")
        return 1
    print("\nEvery time above comes from a run whose answer was checked.")
    return 0


def _positive_float(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return number
