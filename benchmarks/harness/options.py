"""The harness's command line."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness.benchmark import QUICK_SCALE, Setup
from benchmarks.harness.contest import Schedule
from benchmarks.harness.tools import ROOT, RunError, SetupError, Toolchain, positive_int


def add_setup(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    size = parser.add_mutually_exclusive_group().add_argument
    size("--scale", type=_positive_float, metavar="X", help="multiplies the work")
    size("--paper-sizes", action="store_true", help="use the sizes in the papers")
    add("--quick", action="store_true", help="one round at a thousandth of the work")
    add("--batches", type=positive_int, metavar="N", help="sets of fresh processes")
    add("--rounds", type=positive_int, metavar="N", help="rounds in each batch")
    add("--timeout", type=_positive_float, metavar="SECONDS", help="limits a turn")
    add(
        "--reuse-tuning",
        action="store_true",
        help="keep a peer's settings from the last search on the same input",
    )
    add("--prppt", choices=("poll", "rollforward"), help="the form of TPAL's points")
    add(
        "--originals",
        type=Path,
        default=ROOT / "build/originals",
        metavar="DIR",
        help="the folder that benchmarks/fetch.sh fills (default: build/originals)",
    )
    Toolchain.add_arguments(parser, "workers for parallel contenders")


def setup(arguments: argparse.Namespace) -> Setup:
    is_tiny = arguments.quick and not arguments.paper_sizes
    return Setup(
        Toolchain.from_arguments(arguments),
        arguments.originals.resolve(),
        arguments.scale or (QUICK_SCALE if is_tiny else 1.0),
        arguments.paper_sizes,
        (f"--prppt={arguments.prppt}",) if arguments.prppt else (),
    )


def schedule(arguments: argparse.Namespace, batches: int, rounds: int) -> Schedule:
    usual = Schedule(batches, rounds)
    if arguments.quick:
        # It only checks answers, so it waits longer for a busy machine.
        usual = Schedule(1, 1, grace=arguments.timeout or 10)
    return Schedule(
        arguments.batches or usual.batches,
        arguments.rounds or usual.rounds,
        arguments.timeout or usual.timeout * (3 if arguments.paper_sizes else 1),
        usual.grace,
        arguments.reuse_tuning,
    )


def run(
    parser: argparse.ArgumentParser, body: Callable[[argparse.Namespace], int]
) -> int:
    """Returns the exit status of `body`, which runs with the packages in .venv."""
    python = ROOT / ".venv/bin/python"
    if not find_spec("tpal") and python.exists() and sys.executable != str(python):
        os.execv(python, [str(python), *sys.orig_argv[1:]])
    try:
        return body(parser.parse_args())
    except RunError as error:
        parser.exit(1, f"error: {error}\n")
    except (SetupError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


def _positive_float(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return number
