"""The benchmarks from the TPAL paper.

Its text gives no size for array sum, the arrowhead, mandelbrot, knapsack or
mergesort, so their `paper_sizes` are only in keeping with the others.
"""

import math
from collections.abc import Callable

from benchmarks.answers import tpal_paper as answers
from benchmarks.benchmark import Benchmark, Scale

# Branch and bound's work leaps about with the number of items. These are some
# numbers of items, each with its work relative to the 12 million calls for 35.
# Knowing the optimum from the start would save 54 of those calls.
_KNAPSACK_WORK = {34: 0.001, 31: 0.005, 28: 0.04, 33: 0.09, 30: 0.35, 35: 1, 32: 2.6}

_Answer = Callable[[int], int | None]


def benchmarks(scale: Scale) -> list[Benchmark]:
    def spmv(
        matrix: str, answer: _Answer, rows: int, paper_rows: int, gigabytes: float
    ) -> Benchmark:
        return Benchmark(
            "spmv-" + matrix.replace("_", "-"),
            "irregular",
            ("spmv", f"matrix_{matrix}"),
            (scale.size(rows),),
            answer,
            paper_sizes=(paper_rows,),
            paper_gigabytes=gigabytes,
            # The longest piece of a row that one task takes.
            cutoffs=(2**12, 2**15, 2**18),
            nested=True,
        )

    # All the steps would take seconds, so by default there are only the first few.
    def floyd_warshall(name: str, vertices: int, steps: int) -> Benchmark:
        return Benchmark(
            f"floyd-warshall-{name}",
            "regular",
            ("floyd_warshall",),
            (scale.size(vertices, dimensions=3), scale.size(steps, dimensions=3)),
            answers.floyd_warshall,
            paper_sizes=(vertices, vertices),
            nested=True,
        )

    def mergesort(keys: str, answer: _Answer) -> Benchmark:
        return Benchmark(
            f"mergesort-{keys}",
            "recursive",
            ("mergesort", f"keys_{keys}"),
            (scale.size(120_000),),
            answer,
            paper_sizes=(20_000_000,),
            tunes_loops=False,
            cutoffs=(2, 4, 7, 10),
            upstream=False,
        )

    items = min(
        _KNAPSACK_WORK, key=lambda n: abs(math.log(_KNAPSACK_WORK[n] / scale.factor))
    )
    return [
        Benchmark(
            "array-sum",
            "regular",
            ("array_sum",),
            (scale.size(45_000_000),),
            answers.array_sum,
            paper_sizes=(100_000_000,),
            paper_gigabytes=0.8,
        ),
        # The paper's first two matrices have 273 and 186 million entries.
        spmv("random", answers.spmv_random, 400_000, 5_400_000, 3.4),
        spmv("power_law", answers.spmv_power_law, 1_000_000, 11_700_000, 2.6),
        spmv("arrowhead", answers.spmv_arrowhead, 6_000_000, 50_000_000, 3.0),
        Benchmark(
            "mandelbrot",
            "irregular",
            ("mandelbrot",),
            (scale.size(600, dimensions=2), 100),
            answers.mandelbrot,
            paper_sizes=(4096, 100),
            nested=True,
        ),
        # The paper gives the points and the image, but no number of rounds or steps.
        Benchmark(
            "kmeans",
            "regular",
            ("kmeans",),
            (scale.size(100_000), 12),
            answers.kmeans,
            paper_sizes=(1_000_000, 12),
            upstream=False,
        ),
        Benchmark(
            "srad",
            "regular",
            ("srad",),
            (scale.size(1024, dimensions=2), 10),
            answers.srad,
            paper_sizes=(4096, 10),
            paper_gigabytes=0.5,
            nested=True,
        ),
        floyd_warshall("1k", vertices=1024, steps=128),
        floyd_warshall("2k", vertices=2048, steps=16),
        Benchmark(
            "knapsack",
            "recursive",
            ("knapsack",),
            (items,),
            answers.knapsack,
            paper_sizes=(37,),
            tunes_loops=False,
            cutoffs=(4, 8, 12, 16),
            upstream=False,
        ),
        mergesort("uniform", answers.mergesort_uniform),
        mergesort("exponential", answers.mergesort_exponential),
    ]
