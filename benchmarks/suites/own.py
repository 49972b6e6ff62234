"""The benchmarks that come from no paper."""

from benchmarks.answers import own as answers
from benchmarks.answers import tpal_paper
from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    # The name is nominal; the report gives the length measured on this machine.
    def short_regions(duration: str, length: int, regions: int) -> Benchmark:
        return Benchmark(
            f"regions-{duration}",
            "regular",
            ("short_regions",),
            (length, scale.size(regions)),
            answers.short_regions,
            # With this cutoff a peer leaves the loop serial.
            cutoffs=(length,),
            regions=scale.size(regions),
        )

    def float_sum(place: str, length: int, repeats: int) -> Benchmark:
        sizes = (
            (length, scale.size(repeats)) if repeats > 1 else (scale.size(length), 1)
        )
        return Benchmark(
            f"float-sum-{place}", "regular", ("float_sum",), sizes, answers.float_sum
        )

    return [
        # Its matrices are small enough to stay in cache.
        Benchmark(
            "floyd-warshall",
            "regular",
            ("floyd_warshall",),
            (scale.size(640, dimensions=3),) * 2,
            tpal_paper.floyd_warshall,
            nested=True,
        ),
        float_sum("cache", length=50_000, repeats=4000),
        float_sum("memory", length=32_000_000, repeats=1),
        short_regions("0.05us", length=400, regions=500_000),
        short_regions("1us", length=6_000, regions=25_000),
        short_regions("4us", length=22_000, regions=6_000),
        short_regions("15us", length=72_000, regions=1_600),
        short_regions("60us", length=280_000, regions=400),
        Benchmark(
            "tree-sum",
            "recursive",
            ("tree_sum",),
            (scale.size(3_000_000),),
            answers.tree_sum,
            tunes_loops=False,
            cutoffs=(4, 8, 12, 16),
            upstream=False,
        ),
    ]
