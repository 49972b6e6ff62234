"""The benchmarks from the Heartbeat paper."""

from benchmarks.answers import heartbeat_paper as answers
from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    return [
        Benchmark(
            "radix-sort",
            "regular",
            ("radix_sort",),
            (scale.size(3_000_000),),
            answers.radix_sort,
            paper_sizes=(100_000_000,),
            paper_gigabytes=0.9,
            nested=True,
        ),
        Benchmark(
            "remove-duplicates",
            "irregular",
            ("remove_duplicates",),
            (scale.size(1_000_000),),
            answers.remove_duplicates,
            paper_sizes=(100_000_000,),
            paper_gigabytes=1.7,
            nested=True,
        ),
    ]
