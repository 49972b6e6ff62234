"""Shows what it costs to have four times as many workers as cores."""

import argparse
import sys

from benchmarks import options, report
from benchmarks.builds import Tpal
from benchmarks.contenders import ELISION_AS_SERIAL, Contender, tpal_name
from benchmarks.measure import measure
from benchmarks.results import Result
from benchmarks.toolchain import Toolchain

_CROWDING = 4


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.crowding", description=__doc__
    )
    options.add_benchmarks(parser, "*")
    options.add_form(parser)
    return options.run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    crowd = _CROWDING * toolchain.workers
    names = {
        count: tpal_name(arguments.prppt, count)
        for count in (1, toolchain.workers, crowd)
    }

    build = Tpal((f"--prppt={arguments.prppt}",))
    contenders = [
        Contender(name, build, {"TPAL_NUM_THREADS": str(count)})
        for count, name in names.items()
    ]
    schedule = options.schedule(arguments)
    results = [
        measure(benchmark, [ELISION_AS_SERIAL, *contenders], toolchain, schedule)
        for benchmark in options.benchmarks(arguments)
    ]

    def row(result: Result) -> dict[str, str]:
        best = min(
            1,
            toolchain.workers,
            key=lambda count: result.median_seconds(names[count]) or 0,
        )
        ratio = result.ratio(names[crowd], names[best])
        return {
            "benchmark": result.benchmark.name,
            "best with": str(best),
            f"{crowd} workers / best": report.spread_cell(ratio),
        }

    print("Medians of paired time ratios, with quartiles. The target is 1.2.\n")
    print("\n\n".join([report.table(list(map(row, results))), *report.notes(results)]))
    return options.conclude(arguments, results, toolchain.workers)


if __name__ == "__main__":
    sys.exit(main())
