"""The MLIR programs, beside their C++ namesakes and stock MLIR's lowerings.

At scale 1 a serial run takes tens of milliseconds, and under 400 MB.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from benchmarks.harness import counted
from benchmarks.harness.benchmark import (
    OVERHEAD,
    QUICK_SCALE,
    Benchmark,
    Column,
    Kind,
    Race,
    Setup,
    Suite,
    matches,
)
from benchmarks.harness.programs import mlir_program, mlir_source
from benchmarks.peers import cpp, upstream
from benchmarks.peers.pbbs_originals import Original

Sizes = Callable[[Setup], Sequence[int]]

#: Some of each kind, which `make bench` measures.
_SAMPLE = "array-sum,floyd-warshall-1k,spmv-power-law,mandelbrot,fib,mergesort-uniform"


def _program(
    name: str,
    kind: Kind,
    sizes: Sizes,
    answer: int | None = None,
    *,
    files: str = "",
    paper: Sequence[int] = (),
    cutoffs: Sequence[int] = (),
    nested: bool = False,
    pbbs: str = "",
    tolerance: Callable[..., int] = lambda *_: 0,
    sets: str = "own",
    synthetic: bool = False,
) -> Benchmark:
    """Registers a program.

    Args:
        sizes: The numbers that it reads.
        answer: Its checksum under --quick, which saves the tests from compiling C++.
        files: Its MLIR in programs/, if that is not its namesake alone.
        paper: Its sizes under --paper-sizes.
        cutoffs: The values of `tuning.cutoff` to try, if its C++ uses that.
        nested: Whether it has more than one level or dimension of parallel loops.
        pbbs: The path of its original in that suite, and any options.
        tolerance: Of its checksums, for given sizes.
    """
    parts = files.split() or [name.replace("-", "_")]

    def race(setup: Setup) -> Race:
        source, peers = mlir_source(parts), cpp.peers(setup, parts, kind, cutoffs)
        if kind != "shared" and not re.search(r"^[^/\n]*\btpal\.", source, re.M):
            peers += upstream.peers(setup.tools, source, nested)
        chosen = paper if paper and setup.paper_sizes else sizes(setup)
        if pbbs:
            path, *options = pbbs.split()
            inputs = partial(cpp.input_files, parts[0], chosen)
            peers.append(Original(setup, path, inputs, options).contender())
        known = answer if setup.scale == QUICK_SCALE else None
        return Race(
            mlir_program(setup, parts), peers, chosen, known, tolerance(*chosen)
        )

    sample = ["sample"] * matches(name, _SAMPLE)
    return Benchmark(name, kind, race, synthetic, [*sets.split(), *sample])


def _scaled(size: int, *more: int, power: float = 1) -> Sizes:
    """For work that grows as this power of the first size."""
    return lambda setup: (setup.size(size, power), *more)


_tpal = partial(_program, sets="tpal-paper")
_analysis = partial(_program, sets="static-analysis")
_heartbeat = partial(_program, sets="heartbeat-paper")


def _spmv(matrix: str, rows: int, paper_rows: int, answer: int) -> Benchmark:
    return _tpal(
        f"spmv-{matrix}",
        "irregular",
        _scaled(rows),
        answer,
        files=f"spmv matrix_{matrix.replace('-', '_')}",
        paper=[paper_rows],
        # The longest piece of a row that one task takes.
        cutoffs=(2**12, 2**15, 2**18),
        nested=True,
    )


def _floyd_warshall(suffix: str, vertices: int, steps: int, answer: int) -> Benchmark:
    """All the steps of a large one would take seconds, so it does the first few."""
    return _program(
        f"floyd-warshall{suffix}",
        "regular",
        lambda setup: (setup.size(vertices, 3), setup.size(steps, 3)),
        answer,
        files="floyd_warshall",
        paper=(vertices, vertices),
        nested=True,
        sets="tpal-paper" if suffix else "own",
    )


def _repeated(length: int, repeats: int, *more: int) -> Sizes:
    """A run goes `repeats` times over its input. A tiny one is still worth sharing."""

    def sizes(setup: Setup) -> Sequence[int]:
        shrunk = max(round(length * min(1, setup.scale * repeats)), 2)
        bins = (min(each, max(setup.size(each), 1000)) for each in more)
        return shrunk, setup.size(repeats) if repeats > 1 else 1, *bins

    return sizes


def _regions(duration: str, length: int, regions: int, answer: int) -> Benchmark:
    return _program(
        f"regions-{duration}",
        "regular",
        lambda setup: (length, setup.size(regions)),
        answer,
        files="short_regions",
        # With this cutoff a peer leaves the loop serial.
        cutoffs=[length],
        synthetic=True,
    )


def _knapsack_items(setup: Setup) -> Sequence[int]:
    # Branch and bound's work leaps about. These are numbers of items, with theirs.
    work = {34: 0.001, 31: 0.005, 28: 0.04, 33: 0.09, 30: 0.35, 35: 1, 32: 2.6}
    return [min(work, key=lambda items: abs(math.log(work[items] / setup.scale)))]


def _strassen_side(setup: Setup) -> Sequence[int]:
    """Has three significant bits, since an odd side ends the recursion."""
    side = setup.size(640, 2.81)
    return [side + -side % (1 << max(0, side.bit_length() - 3))]


def _hull(shape: str, number: int, points: int, answer: int) -> Benchmark:
    return _heartbeat(
        f"convex-hull-{shape}",
        "recursive",
        _scaled(points, number),
        answer,
        files="convex_hull",
        paper=(100_000_000, number),
        cutoffs=(2, 4, 6, 10),
        pbbs="convexHull/quickHull/hull",
    )


def _mergesort(keys: str, answer: int) -> Benchmark:
    return _tpal(
        f"mergesort-{keys}",
        "recursive",
        _scaled(120_000),
        answer,
        files=f"mergesort keys_{keys}",
        paper=[20_000_000],
        cutoffs=(2, 4, 7, 10),
    )


def _shared(name: str, sizes: Sizes, answer: int) -> Benchmark:
    file = re.sub(r"(-\d\w*)?-\w+$", "", name).replace("-", "_")
    return _program(name, "shared", sizes, answer, files=file, sets="")


def _flat_loop(name: str, microseconds: int, pause: int = 0) -> Benchmark:
    """It takes so long on one simulated core, after a pause of so many microseconds."""

    def race(setup: Setup) -> Race:
        probe = Race(mlir_program(setup, ["flat_loop"]), sizes=(10**6, 0))
        seconds = counted.simulate(probe, setup, [])["1"].seconds
        return replace(probe, sizes=(round(microseconds / seconds), pause))

    return Benchmark(f"loop-{name}", None, race, synthetic=True)


def _tiny(file: str, size: int) -> Benchmark:
    def race(setup: Setup) -> Race:
        return Race(mlir_program(setup, [file]), sizes=[size])

    return Benchmark(f"{file}-{size}", None, race, synthetic=True)


# Where a paper gives no size, `paper` is in keeping with its others.
# fmt: off
_LOOPS = [
    _tpal("array-sum", "regular", _scaled(45_000_000), 1012522500, paper=[10**8]),
    _program("float-sum-cache", "regular", lambda s: (50_000, s.size(4000)), 225000,
             files="float_sum"),
    _program("float-sum-memory", "regular", _scaled(32_000_000, 1), 144000,
             files="float_sum"),
    _tpal("kmeans", "regular", _scaled(100_000, 12), 3752566, paper=(10**6, 12)),
    _tpal("srad", "regular", _scaled(1024, 10, power=2), 1125535996647860,
          # This allows the pixels to be wrong in the last place, on average.
          paper=(4096, 10), nested=True, tolerance=lambda side, _: side**4),
    _floyd_warshall("", 640, 640, 528482304),
    _floyd_warshall("-1k", 1024, 128, 203608229832),
    _floyd_warshall("-2k", 2048, 16, 16997643954292),
    _heartbeat("radix-sort", "regular", _scaled(3_000_000), 12870232834652559,
               paper=[10**8], pbbs="integerSort/parallelRadixSort/isort -b 31"),
    _spmv("random", 400_000, 5_400_000, 164698810),
    _spmv("power-law", 1_000_000, 11_700_000, 128582153),
    _spmv("arrowhead", 6_000_000, 50_000_000, 900602998),
    _tpal("mandelbrot", "irregular", _scaled(600, 100, power=2), 2260937,
          paper=(4096, 100), nested=True),
    _analysis("sparse-lu", "irregular", lambda s: (s.size(12, 6), s.size(100, 6)),
              8390239911936, paper=(50, 100), nested=True),
    _heartbeat("remove-duplicates", "irregular", _scaled(1_000_000), 198564892,
               paper=[10**8], pbbs="removeDuplicates/parlayhash/dedup"),
    _regions("0.05us", 400, 500_000, 1086300000),
    _regions("1us", 6_000, 25_000, 12154725000),
    _regions("4us", 22_000, 6_000, 39208158000),
    _regions("15us", 72_000, 1_600, 139972536000),
    _regions("60us", 280_000, 400, 2116817640000),
]
_RECURSIONS = [
    _analysis("fib", "recursive", lambda s: [s.steps(34, 1.62)], 6765,
              paper=[35], cutoffs=(4, 8, 12, 16)),
    _analysis("delannoy", "recursive", lambda s: [s.steps(10, 5.8)] * 2, 8989,
              paper=(11, 11), cutoffs=(2, 4, 6, 9)),
    _analysis("nqueens", "recursive", lambda s: [s.steps(12, 5.3)], 92,
              paper=[14], cutoffs=(1, 2, 3, 5)),
    _tpal("knapsack", "recursive", _knapsack_items, 24671,
          paper=[37], cutoffs=(4, 8, 12, 16)),
    # The trees T3 and T3L. T3 is 1,572 levels deep, so the last cutoff cuts nothing.
    _analysis("uts", "recursive", _scaled(2000, 124_875, 8, 42), 3,
              paper=(2000, 200_014, 5, 7), cutoffs=(8, 128, 512, 2048)),
    _program("tree-sum", "recursive", _scaled(3_000_000), 4501500,
             cutoffs=(4, 8, 12, 16)),
    _mergesort("uniform", 10102574702882),
    _mergesort("exponential", 42940194),
    _analysis("strassen", "recursive", _strassen_side, 11760149925,
              paper=[4096], cutoffs=(1, 2, 3)),
    _analysis("fft", "recursive", lambda s: [s.steps(19, 2.1)], 1464405065728,
              paper=[24], cutoffs=(1, 3, 5, 8)),
    _hull("in-circle", 0, 1_000_000, 6804364043911049),
    _hull("kuzmin", 1, 2_000_000, 1086123974),
    _hull("on-circle", 2, 200_000, 7067919670020283),
]
# fmt: on
_SHARED = [
    _shared("histogram-256-cache", _repeated(100_000, 300, 256), 7689100),
    _shared("histogram-256-memory", _repeated(32_000_000, 1, 256), 8206680),
    _shared("histogram-1m-cache", _repeated(3_000_000, 5, 10**6), 15071122),
    _shared("histogram-1m-memory", _repeated(32_000_000, 1, 10**6), 32057380),
    _shared("filter-cache", _repeated(100_000, 80), 3982962137),
    _shared("filter-memory", _repeated(16_000_000, 1), 16002944953),
    _shared("scan-cache", _repeated(100_000, 500), 626604485068858),
    _shared("scan-memory", _repeated(32_000_000, 1), 164321316572724),
    _shared("group-by-cache", _repeated(100_000, 200, 1000), 110578744),
    _shared("group-by-memory", _repeated(16_000_000, 1, 1000), 88448134),
]
_SHORT = [
    _flat_loop("15us", 15),
    _flat_loop("100us", 100),
    _flat_loop("1ms", 1000),
    _flat_loop("1ms-after-0.3ms", 1000, 300),
    _flat_loop("1ms-after-10ms", 1000, 10_000),
    _flat_loop("10ms-after-10ms", 10_000, 10_000),
    *(_tiny("fib", size) for size in (8, 14, 18, 22)),
    *(_tiny("nqueens", size) for size in (5, 7)),
]

_ALONE = [Column("1 worker / C++", "serial", "tpal-1"), OVERHEAD]
# The defaults count as tuned too, so that noise in a search cannot weaken the peer.
_PEERS = [
    Column("/ tuned", "openmp-*,tbb-*"),
    Column("/ untuned", "openmp-default,tbb-default"),
    Column("/ PBBS", "pbbs"),
]
_SHARING = Column("/ ParlayLib", "parlay"), Column("/ OpenMP", "openmp-*")
_SETTINGS = [
    Column("rollforward", "tpal-P", "tpal-P --prppt=rollforward"),
    Column("8 workers", "tpal-P", "tpal-P TPAL_NUM_THREADS=8"),
    *(
        Column(source, "tpal-1", f"tpal-1 TPAL_HEARTBEAT={source}")
        for source in ("ping", "timer", "papi")
    ),
    Column("`--check`", "tpal-elision", "tpal-1 --check"),
]


def _under_settings(benchmark: Benchmark) -> Benchmark:
    return replace(benchmark, name=f"settings-{benchmark.name}", kind=None, sets=())


SUITES = [
    Suite(
        "loops",
        "Loops",
        [*_ALONE, *_PEERS, Column("/ upstream", "mlir-*")],
        _LOOPS,
    ),
    Suite(
        "recursion",
        "Recursion",
        [
            *_ALONE,
            *_PEERS,
            Column("/ Lace", "lace-default"),
            Column("/ tuned Lace", "lace-*"),
        ],
        _RECURSIONS,
    ),
    Suite("shared", "Shared outputs", [*_ALONE, *_SHARING], _SHARED),
    Suite("short", "Short work", [OVERHEAD], _SHORT, batches=1),
    Suite(
        "settings",
        "Other settings",
        _SETTINGS,
        [_under_settings(x) for x in _LOOPS + _RECURSIONS if "sample" in x.sets],
        batches=1,
        rounds=5,
        simulated=False,
    ),
]
