"""Races TPAL against its peers, or simulates it on many cores.

Every run's answer is checked. The report goes to stdout as Markdown. The exit status
is 1 if TPAL or serial C++ gave a wrong answer, crashed or hung, and 2 if nothing
could be measured.
"""

import argparse
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks import registry
from benchmarks.harness import counted, options, report
from benchmarks.harness.benchmark import Benchmark, Setup, Suite, matches
from benchmarks.harness.contest import Contest, entrants
from benchmarks.harness.results import STORED, Results, has_failed
from benchmarks.harness.tools import (
    MissingError,
    RunError,
    SetupError,
    positive_int,
    processor,
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks", description=__doc__)
    add = parser.add_argument
    choice = parser.add_mutually_exclusive_group().add_argument
    choice("--set", default="sample", metavar="NAMES", help="default: %(default)s")
    choice("--benchmarks", metavar="NAMES", help="names or globs, with commas between")
    choice("--list", action="store_true", help="list the sets and their benchmarks")
    choice(
        "--from",
        dest="files",
        type=Path,
        nargs="+",
        metavar="JSON",
        help="run nothing, and report on these results",
    )
    add("--contenders", metavar="NAMES", help="default: those that the tables show")
    add(
        "--vary",
        action="append",
        type=_settings,
        default=[],
        metavar="SETTINGS",
        help="also run TPAL with these flags or variables, as TPAL_HEARTBEAT=ping",
    )
    add(
        "--cores",
        type=lambda text: [positive_int(each) for each in text.split(",")],
        metavar="N,...",
        help="simulate on so many cores, instead of timing",
    )
    add("--measure", action="store_true", help="both time and simulate --workers cores")
    add("--check", action="store_true", help="only check TPAL, with forced promotions")
    add("--json", type=Path, metavar="FILE", help="write the raw samples")
    add("--output", type=Path, metavar="DIR", help="write samples, report and plots")
    add("--store", action="store_true", help="update benchmarks/results/")
    options.add_setup(parser)
    return parser


def _settings(text: str) -> str:
    if not re.fullmatch(r"\s*((--|\w+=)\S+\s*)+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not --flags and NAME=values")
    return " ".join(text.split())


def _choose(
    arguments: argparse.Namespace, suites: Sequence[Suite]
) -> list[tuple[Suite, Benchmark]]:
    if arguments.benchmarks:
        return registry.by_name(suites, arguments.benchmarks)
    if arguments.set == "all" and (arguments.cores or arguments.check):
        suites = [each for each in suites if each.simulated]
    sets, names = registry.sets(suites), []
    for name in arguments.set.split(","):
        if name not in sets:
            raise SetupError(f"{name!r} is none of the sets: {', '.join(sets)}")
        names += sets[name]
    return registry.by_name(suites, ",".join(names))


def _run_one(
    suite: Suite,
    benchmark: Benchmark,
    setup: Setup,
    arguments: argparse.Namespace,
    results: Results,
) -> None:
    race, name = benchmark.race(setup), benchmark.name
    if (arguments.check or arguments.cores) and not race.ours:
        raise MissingError("it can only be timed")
    if arguments.check:
        print(f"{name}: {counted.check(race, setup)}", flush=True)
        return
    cores = arguments.cores or [setup.tools.workers] * arguments.measure
    if cores:
        cases = [f"{n} {x}".strip() for x in ["", *arguments.vary] for n in cores]
        results.simulated[name] = counted.simulate(race, setup, cases)
    if arguments.measure or not cores:
        varied = [report.variation(f"tpal-P {each}") for each in arguments.vary]
        patterns = arguments.contenders or ("tpal-[1P]" if cores else None)
        chosen = entrants(race, setup, [*suite.columns, *varied], patterns)
        schedule = options.schedule(arguments, suite.batches, suite.rounds)
        results.timed[name] = Contest(race, chosen, setup, schedule).run()


def _run_each(
    arguments: argparse.Namespace, suites: Sequence[Suite]
) -> tuple[Results, int]:
    """Returns the exit status too."""
    setup, chosen = options.setup(arguments), _choose(arguments, suites)
    if arguments.store and (setup.scale != 1 or setup.paper_sizes or setup.flags):
        raise SetupError("--store takes only runs of the usual size and settings")
    results = Results({"processor": processor(), "workers": setup.tools.workers})
    # What cannot be saved should be known before anything is measured.
    _save(results, arguments)
    ran, failed = False, False
    for number, (suite, benchmark) in enumerate(chosen, start=1):
        start, progress = time.monotonic(), f"[{number}/{len(chosen)}] {benchmark.name}"
        try:
            _run_one(suite, benchmark, setup, arguments, results)
            ran, outcome = True, f"{time.monotonic() - start:.0f} s"
        except MissingError as error:
            outcome = f"skipped, since {error}"
        except RunError as error:
            failed, outcome = True, f"FAILED: {error}"
        print(f"{progress}: {outcome}", file=sys.stderr)
        # So that an interrupted run leaves what it had measured.
        _save(results, arguments)
    names = {name for records in results.timed.values() for name in records}
    for pattern in arguments.contenders.split(",") if arguments.contenders else ():
        if not any(matches(name, pattern) for name in names):
            print(f"error: no contender matched {pattern!r}", file=sys.stderr)
            ran = False
    return results, 1 if failed else 0 if ran else 2


def _save(results: Results, arguments: argparse.Namespace) -> None:
    if arguments.json:
        results.write(arguments.json)
    if arguments.output:
        results.write(arguments.output / "results.json")
    if arguments.store:
        stored = Results.read([STORED]) if STORED.exists() else results
        stored.update(results)
        stored.write(STORED)


def _run(arguments: argparse.Namespace) -> int:
    suites = registry.suites()
    if arguments.list:
        for name, members in registry.sets(suites).items():
            print(f"{name}: {' '.join(members)}\n" if name != "all" else "", end="")
        return 0
    if arguments.files:
        results, status = Results.read(arguments.files), 0
        _save(results, arguments)
    else:
        results, status = _run_each(arguments, suites)
    if results.timed or results.simulated:
        print(text := report.markdown(results, suites))
        if arguments.output:
            from benchmarks import plots

            (arguments.output / "report.md").write_text(text + "\n")
            plots.draw(results, suites, arguments.output)
    return 1 if any(map(has_failed, results.timed.values())) else status


if __name__ == "__main__":
    sys.exit(options.run(_parser(), _run))
