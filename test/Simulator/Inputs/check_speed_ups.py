"""Holds the scheduler to its speed-ups on virtual cores."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import scaling
from benchmarks.toolchain import Toolchain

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
    known = scaling.known_benchmarks(tools, settings=CPU)
    tiny = scaling.known_benchmarks(tools, scale=0.2, settings=CPU)

    def hold(benchmark, cores, least, settings=()):
        figure = scaling.speed_up(benchmark, tools, cores, CPU + settings)
        verdict = "at least" if figure >= least else "MISSED"
        label = " ".join([benchmark.name, *settings])
        return figure, f"{label} on {cores}: {figure:.2f}, {verdict} {least:.4g}"

    def hold_large(name):
        figure, line = hold(known[name], 64, ON_64_CORES[name])
        return line + "\n" + hold(known[name], 192, figure)[1]

    with ThreadPoolExecutor(2) as pool:
        print(*pool.map(hold_large, ON_64_CORES), sep="\n")
        others = [(tiny[name], cores, 0.95) for name in TINY for cores in (2, 64)]
        others += [
            (known[name], 64, least, (f"--simulate-costs={costs}",))
            for costs, table in WITH_OTHER_COSTS.items()
            for name, least in table.items()
        ]
        print(*pool.map(lambda case: hold(*case)[1], others), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
