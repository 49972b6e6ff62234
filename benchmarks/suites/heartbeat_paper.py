"""The benchmarks from the Heartbeat paper."""

from benchmarks.answers import heartbeat_paper as answers
from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    def convex_hull(name: str, distribution: int, points: int) -> Benchmark:
        return Benchmark(
            f"convex-hull-{name}",
            "recursive",
            ("convex_hull",),
            (scale.size(points), distribution),
            answers.convex_hull,
            paper_sizes=(100_000_000, distribution),
            paper_gigabytes=4.9,
            tunes_loops=False,
            cutoffs=(2, 4, 6, 10),
            upstream=False,
        )

    return [
        Benchmark(
            "radix-sort",
            "regular",
            ("radix_sort",),
            (scale.size(3_000_000),),
            answers.radix_sort,
            paper_sizes=(100_000_000,),
            paper_gigabytes=0.9,
            upstream=False,
        ),
        Benchmark(
            "remove-duplicates",
            "irregular",
            ("remove_duplicates",),
            (scale.size(1_000_000),),
            answers.remove_duplicates,
            paper_sizes=(100_000_000,),
            paper_gigabytes=1.7,
            upstream=False,
        ),
        convex_hull("in-circle", 0, 1_000_000),
        convex_hull("kuzmin", 1, 2_000_000),
        convex_hull("on-circle", 2, 200_000),
    ]
