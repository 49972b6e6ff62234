"""Holds the scheduler to its speed-ups on virtual cores."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness.benchmark import Setup
from benchmarks.harness.counted import simulate
from benchmarks.harness.tools import Toolchain
from benchmarks.peers.mlir import SUITES

CPU = ("--mcpu=x86-64-v3",)

ON_64_CORES = {
    "loop-100us": 22,
    "loop-1ms": 50,
    "loop-1ms-after-0.3ms": 45,
    "loop-10ms-after-10ms": 35,
    "floyd-warshall-1k": 24,
    "uts": 40,
    "fib": 52,
    "nqueens": 52,
    "mandelbrot": 52,
    "mergesort-uniform": 45,
    "fft": 35,
    "histogram-256-memory": 52,
    "group-by-memory": 45,
    "float-sum-memory": 45,
    "scan-memory": 30,
    "filter-memory": 25,
}
TINY = ("regions-0.05us", "regions-1us", "fib-8", "fib-14", "fib-18", "nqueens-5")

# The policy must not be fitted to one set of costs.
WITH_OTHER_COSTS = {
    "miss=30": {"loop-1ms": 50, "fib": 52},
    "miss=200,cold=1000": {"loop-1ms": 42, "fib": 45, "fib-14": 0.93},
    "wake=5000": {"loop-10ms-after-10ms": 42},
    "wake=60000": {"loop-10ms-after-10ms": 24, "loop-1ms-after-0.3ms": 45},
}


def main(build):
    tools = Toolchain(Path(), Path(build), workers=1)
    known = {each.name: each for suite in SUITES for each in suite.benchmarks}

    def speed_ups(name, cases, scale=1):
        setup = Setup(tools, Path(), scale, flags=CPU)
        runs = simulate(known[name].race(setup), setup, cases)
        return [runs["1"].seconds / runs[each].seconds for each in cases]

    def hold(name, case, figure, least):
        verdict = "at least" if figure >= least else "MISSED"
        return f"{name} on {case}: {figure:.2f}, {verdict} {least:.4g}"

    def hold_all(name):
        goals = {
            f"64 --simulate-costs={costs}": table[name]
            for costs, table in WITH_OTHER_COSTS.items()
            if name in table
        }
        if name in TINY:
            goals |= {"2": 0.95, "64": 0.95}
        else:
            goals |= {"64": ON_64_CORES[name], "192": None}
        cases = list(goals)
        scale = 0.2 if name in TINY else 1
        figures = dict(zip(cases, speed_ups(name, cases, scale), strict=True))
        # On 192 cores it must be no slower than on 64.
        return [hold(name, x, figures[x], goals[x] or figures["64"]) for x in cases]

    with ThreadPoolExecutor(2) as pool:
        for lines in pool.map(hold_all, [*ON_64_CORES, *TINY]):
            print(*lines, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
