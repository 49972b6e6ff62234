"""Shows what each setting gains by being chosen for the program, not fixed.

Each row forces one setting to a fixed default, and leaves the others to the
descriptor that the compiler made. Every run's answer is checked.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

from benchmarks import options, report
from benchmarks.builds import Tpal
from benchmarks.contenders import ELISION_AS_SERIAL, Contender
from benchmarks.measure import measure
from benchmarks.results import Result
from benchmarks.toolchain import Toolchain

# Each is a flag of tpal-compile or a variable in the environment.
_FIXED_DEFAULTS = {
    "strip-effort": "--strip-effort=4096",
    "serial-effort": "--serial-effort=16384",
    "closure-bytes": "TPAL_CLOSURE_BYTES=0",
    "deque-capacity": "TPAL_DEQUE_CAPACITY=256",
    "deque-policy": "TPAL_DEQUE_POLICY=oldest",
    "task-pool": "TPAL_TASK_POOL=0",
    "stack": "TPAL_STACK_KB=8192",
}
_BENCHMARKS = "regions-4us,spmv-power-law,mandelbrot,fib,nqueens,mergesort-uniform"
_CHOSEN = "tpal-descriptor"
# A second copy of the same shows how far from 1 a ratio strays by chance.
_CONTROL = "tpal-control"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks.settings", description=__doc__
    )
    options.add_benchmarks(parser, _BENCHMARKS)
    parser.add_argument(
        "--settings",
        default="*",
        metavar="NAMES",
        help="likewise, out of: " + ", ".join(_FIXED_DEFAULTS),
    )
    return options.run(parser, _run)


def _run(arguments: argparse.Namespace) -> int:
    toolchain = Toolchain.from_arguments(arguments)
    schedule = options.schedule(arguments)
    settings = options.matching(arguments.settings, list(_FIXED_DEFAULTS))

    threads = {"TPAL_NUM_THREADS": str(toolchain.workers)}
    chosen = Contender(_CHOSEN, Tpal(), threads)
    fixed = [_forcing(_FIXED_DEFAULTS[name], chosen) for name in settings]
    entrants = [chosen, replace(chosen, name=_CONTROL), *fixed]

    results = [
        measure(benchmark, [ELISION_AS_SERIAL, *entrants], toolchain, schedule)
        for benchmark in options.benchmarks(arguments)
    ]
    print(_markdown(results, [each.name for each in entrants], toolchain.workers))
    return options.conclude(arguments, results, toolchain.workers)


def _forcing(setting: str, base: Contender) -> Contender:
    name = f"tpal-{setting}"
    if setting.startswith("--"):
        return replace(base, name=name, build=Tpal((setting,)))
    variable, value = setting.split("=")
    return replace(base, name=name, environment={**base.environment, variable: value})


def _markdown(results: Sequence[Result], names: Sequence[str], workers: int) -> str:
    def time_cell(result: Result, name: str) -> str:
        return report.spread_cell(result.ratio(name, _CHOSEN))

    def memory_cell(result: Result, name: str) -> str:
        if not (memory := result.memory(name)):
            return "-"
        return f"{memory.resident_growth_kb:,} / {memory.virtual_kb:,}"

    def row(name: str, cells: dict[str, str]) -> dict[str, str]:
        labels = {_CHOSEN: "none", _CONTROL: "none (control)"}
        return {"fixed": labels.get(name, name.removeprefix("tpal-")), **cells}

    times = [
        row(name, {each.benchmark.name: time_cell(each, name) for each in results})
        for name in names
        if name != _CHOSEN
    ]
    memory = [
        row(name, {each.benchmark.name: memory_cell(each, name) for each in results})
        for name in names
    ]
    return "\n\n".join(
        [
            f"## Time with a fixed default / with the descriptor (workers: {workers})",
            "Medians of paired time ratios, with quartiles. Above 1, the descriptor's "
            "choice is the faster. The control shows what chance alone does.",
            report.table(times),
            *report.notes(results),
            "## Memory, KB",
            "Growth of peak resident memory over the runs / address space after them.",
            report.table(memory),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
