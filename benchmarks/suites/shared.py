"""Loops whose iterations share an output, each in cache and in memory."""

from collections.abc import Callable

from benchmarks.answers import shared as answers
from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    def both(
        name: str,
        program: str,
        answer: Callable[..., int | None],
        in_cache: tuple[int, int],
        in_memory: int,
        *more: int,
    ) -> list[Benchmark]:
        """`in_cache` is a length, and how often a run goes over it."""
        length, repeats = in_cache
        # A test's tiny run must still be long enough to be worth sharing.
        shrink = min(1.0, scale.factor * repeats)
        sizes = {
            "cache": (max(round(length * shrink), 2), scale.size(repeats)),
            "memory": (scale.size(in_memory), 1),
        }
        more = tuple(min(each, max(scale.size(each), 1000)) for each in more)
        return [
            Benchmark(
                f"{name}-{place}",
                "shared",
                (program,),
                (*size, *more),
                answer,
                tunes_loops=False,
                upstream=False,
            )
            for place, size in sizes.items()
        ]

    return [
        *both(
            "histogram-256",
            "histogram",
            answers.histogram,
            (100_000, 300),
            32_000_000,
            256,
        ),
        *both(
            "histogram-1m",
            "histogram",
            answers.histogram,
            (3_000_000, 5),
            32_000_000,
            1_000_000,
        ),
        *both("filter", "filter", answers.filter_, (100_000, 80), 16_000_000),
        *both("scan", "scan", answers.scan, (100_000, 500), 32_000_000),
        *both(
            "group-by", "group_by", answers.group_by, (100_000, 200), 16_000_000, 1000
        ),
    ]
