"""Times TPAL against serial C, upstream MLIR, OpenMP, oneTBB and Numba.

Every run's answer is checked. The report goes to stdout as Markdown. The exit status
is 1 if TPAL or serial C gave a wrong answer, crashed or hung, and 2 if a benchmark
could not be measured; a missed target is not an error.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import archive, contenders, machine, options, report, suites, summary
from benchmarks.archive import Archive
from benchmarks.benchmark import Benchmark
from benchmarks.measure import MemoryShortageError, measure, require_memory
from benchmarks.results import Result
from benchmarks.toolchain import ROOT, SetupError, Toolchain, python_with

_PAPER_TIMEOUT_SECONDS = 900.0


def main() -> int:
    return options.run(_parser(), _run)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--set",
        choices=suites.sets(),
        default="sample",
        help="a few benchmarks of each kind (the default), all, or those of one "
        "source or kind",
    )
    choice.add_argument(
        "--benchmarks",
        metavar="NAMES",
        help="names or glob patterns, with commas between, out of: "
        + ", ".join(suites.by_name()),
    )
    choice.add_argument(
        "--from",
        dest="archives",
        type=Path,
        nargs="+",
        metavar="JSON",
        help="run nothing, and report on these results. A later file's results for "
        "a benchmark replace an earlier one's",
    )
    parser.add_argument(
        "--contenders",
        default="*",
        metavar="NAMES",
        help="names or glob patterns out of: serial (always runs), "
        + ", ".join(contenders.RIVALS)
        + ", tpal-elision, tpal-{rollforward,poll}-{1,P}",
    )
    parser.add_argument(
        "--paper-sizes", action="store_true", help="use the sizes in the papers"
    )
    parser.add_argument(
        "--reuse-tuning",
        action="store_true",
        help="keep a peer's settings from the last search on the same input",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="write results.json, report.md and the plots there",
    )
    return parser


def _run(arguments: argparse.Namespace) -> int:
    if arguments.archives:
        measured, is_whole = archive.read(arguments.archives), True
    else:
        chosen = _chosen(arguments)
        measured = _measure_each(chosen, arguments)
        is_whole = len(measured.results) == len(chosen)
    if not measured.results:
        print("error: there are no results", file=sys.stderr)
        return 2
    _save(measured, arguments)
    print(text := summary.markdown(measured))
    status = options.verdict(measured.results)
    if arguments.output:
        (arguments.output / "report.md").write_text(text + "\n")
        _plot(arguments.output, arguments.build)
        print(f"The results are in {arguments.output}.")
    if not is_whole:
        print("error: some benchmarks were skipped", file=sys.stderr)
    return status or (0 if is_whole else 2)


def _chosen(arguments: argparse.Namespace) -> list[Benchmark]:
    if arguments.paper_sizes and arguments.scale:
        raise SetupError("--paper-sizes and --scale both set the size")
    known = suites.by_name(1 if arguments.paper_sizes else options.scale(arguments))
    if arguments.benchmarks:
        names = options.matching(arguments.benchmarks, known)
    else:
        names = suites.sets()[arguments.set]
    chosen = [known[name] for name in names]
    if arguments.paper_sizes:
        return [replace(each, sizes=each.paper_sizes or each.sizes) for each in chosen]
    return chosen


def _measure_each(
    chosen: Sequence[Benchmark], arguments: argparse.Namespace
) -> Archive:
    toolchain = Toolchain.from_arguments(arguments)
    patterns = f"{contenders.SERIAL},{arguments.contenders}"
    names = options.matching(patterns, contenders.names(toolchain.workers))
    schedule = replace(options.schedule(arguments), reuse_tuning=arguments.reuse_tuning)
    if arguments.paper_sizes and not arguments.timeout:
        schedule = replace(schedule, timeout_seconds=_PAPER_TIMEOUT_SECONDS)

    results: list[Result] = []
    measured = Archive(results, toolchain.workers, machine.describe())
    for number, benchmark in enumerate(chosen, start=1):
        start = time.monotonic()
        _show(f"[{number}/{len(chosen)}] {benchmark.name}:")
        everyone = contenders.contenders(benchmark, toolchain.workers)
        entrants = [each for each in everyone if each.name in names]
        try:
            if arguments.paper_sizes and benchmark.paper_sizes:
                require_memory(len(entrants), benchmark.paper_gigabytes)
            result = measure(benchmark, entrants, toolchain, schedule, _show_stage)
        except MemoryShortageError as error:
            _show(f" skipped, since {error}\n")
            continue
        _show(f" {time.monotonic() - start:.0f} s\n")
        for error_note in report.errors(result):
            _show(f"  {error_note}\n")
        results.append(result)
        # So that an interrupted run leaves what it had measured.
        _save(measured, arguments)
    return measured


def _show(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


def _show_stage(stage: str) -> None:
    _show(f" {stage},")


def _save(measured: Archive, arguments: argparse.Namespace) -> None:
    if arguments.json:
        measured.write(arguments.json)
    if arguments.output:
        measured.write(arguments.output / "results.json")


def _plot(output: Path, build: Path) -> None:
    if not (python := python_with("matplotlib", build)):
        print("No plots: matplotlib is missing, and `make` installs it in .venv.")
        return
    results = str(output.resolve() / "results.json")
    if subprocess.run([python, "-m", "benchmarks.plots", results], cwd=ROOT).returncode:
        raise SetupError("cannot draw the plots")


if __name__ == "__main__":
    sys.exit(main())
