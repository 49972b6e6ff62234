"""Times TPAL against its rivals, checking every run.

The rivals on loops are upstream's lowerings of the same MLIR. On fork-join
recursion they are serial C, OpenMP tasks and oneTBB.

The report goes to stdout as Markdown. The exit status is 1 if TPAL or the serial
reference gave a wrong answer, crashed or hung; a missed target is not an error.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import fork_join_report, options, report
from benchmarks.contenders import SERIAL, contenders
from benchmarks.fork_join import Recursion, fork_join_suite, large_suite
from benchmarks.measure import Schedule, measure
from benchmarks.peers import PEERS, Peers
from benchmarks.results import Result
from benchmarks.suite import Benchmark, suite
from benchmarks.toolchain import Toolchain


def main() -> int:
    return options.run(_parser(), _run)


def _sets(scale: float = 1.0) -> dict[str, Sequence[Benchmark]]:
    return {
        "loops": suite(scale),
        "fork-join": fork_join_suite(scale),
        "large": large_suite(),
    }


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks", description=__doc__)
    parser.add_argument(
        "--set",
        choices=_sets(),
        help="which benchmarks to choose from (default: loops; with --benchmarks, "
        "fork-join too). The large ones keep their size at any scale",
    )
    parser.add_argument(
        "--benchmarks",
        metavar="NAMES",
        help="names or glob patterns, with commas between, out of: "
        + ", ".join(each.name for members in _sets().values() for each in members),
    )
    parser.add_argument(
        "--contenders",
        default="*",
        metavar="NAMES",
        help="likewise: serial (always runs), tpal-elision, "
        "tpal-{rollforward,poll}-{1,P}; for loops, {openmp,async}[-outer]; "
        "for fork-join, {openmp,tbb}-{cutoff,uncut}",
    )
    return parser


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    everyone = [*(each.name for each in contenders(toolchain.workers)), *PEERS]
    names = options.matching(f"{SERIAL},{arguments.contenders}", everyone)

    results = []
    schedule = options.schedule(arguments)
    for result in _measure_each(_chosen(arguments), names, toolchain, schedule):
        results.append(result)
        for problem in report.problems(result):
            print(f"  {problem}", file=sys.stderr)

    reports = []
    if loops := [r for r in results if not isinstance(r.benchmark, Recursion)]:
        reports.append(report.markdown(loops, toolchain.workers))
    if recursions := [r for r in results if isinstance(r.benchmark, Recursion)]:
        reports.append(fork_join_report.markdown(recursions, toolchain.workers))
    print("\n\n".join(reports))
    return options.conclude(arguments, results, toolchain.workers)


def _chosen(arguments: argparse.Namespace) -> dict[str, Benchmark]:
    sets = _sets(options.scale(arguments))
    if arguments.set or not arguments.benchmarks:
        candidates = sets[arguments.set or "loops"]
    else:
        candidates = [*sets["loops"], *sets["fork-join"]]
    by_name = {each.name: each for each in candidates}
    names = options.matching(arguments.benchmarks or "*", by_name)
    return {name: by_name[name] for name in names}


def _measure_each(
    benchmarks: dict[str, Benchmark],
    names: Sequence[str],
    toolchain: Toolchain,
    schedule: Schedule,
) -> Iterator[Result]:
    on_loops = [each for each in contenders(toolchain.workers) if each.name in names]
    with tempfile.TemporaryDirectory(prefix="tpal-peers-") as directory:
        peers = Peers(toolchain, Path(directory), names)
        for name in options.announced(list(benchmarks)):
            if isinstance(benchmark := benchmarks[name], Recursion):
                yield peers.measure(benchmark, schedule)
            else:
                yield measure(benchmark, on_loops, toolchain, schedule)


if __name__ == "__main__":
    sys.exit(main())
