"""The fork-join benchmarks: their programs, sizes, answers and targets."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks import answers
from benchmarks.suite import Benchmark

LEAST_SPEEDUP_OF_TWO = 1.8

# Branch and bound's work leaps about with the number of items. These are some
# numbers of items, each with its work relative to the 12 million calls for 35.
# Knowing the optimum from the start would save 54 of those calls.
_KNAPSACK_WORK = {34: 0.001, 31: 0.005, 28: 0.04, 33: 0.09, 30: 0.35, 35: 1, 32: 2.6}


@dataclass(frozen=True)
class Recursion(Benchmark):
    cutoffs: tuple[int, ...] = ()
    """The depths to try for OpenMP and oneTBB. Without any, those two stay out."""
    most_overhead: float = 1.1
    """The target for one worker's time over serial C's."""

    @property
    def program(self) -> str:
        return self.files[0]


def fork_join_suite(scale: float = 1.0) -> list[Recursion]:
    """Every benchmark, with work roughly in proportion to `scale`.

    At scale 1 a serial run takes tens of milliseconds, but for the tree T3.
    """

    def scaled(size: int) -> int:
        return max(2, round(size * scale))

    def stepped(size: int, growth: float) -> int:
        """For a size of which each step multiplies the work by `growth`."""
        return max(2, size + round(math.log(scale, growth)))

    def recursion(
        program: str,
        sizes: tuple[int, ...],
        answer: Callable[..., int | None],
        cutoffs: tuple[int, ...] = (4, 8, 12, 16),
        most_overhead: float = Recursion.most_overhead,
    ) -> Recursion:
        return Recursion(
            program.replace("_", "-"),
            "irregular",
            (program,),
            sizes,
            answer,
            warm_up=program != "uts",
            cutoffs=cutoffs,
            most_overhead=most_overhead,
        )

    grid = (stepped(10, growth=5.8),) * 2
    items = min(_KNAPSACK_WORK, key=lambda n: abs(math.log(_KNAPSACK_WORK[n] / scale)))
    return [
        recursion("fib", (stepped(34, growth=1.62),), answers.fib, most_overhead=1.3),
        recursion("delannoy", grid, answers.delannoy, (2, 4, 6, 9), most_overhead=1.3),
        recursion("tree_sum", (scaled(3_000_000),), answers.array_sum),
        recursion("nqueens", (stepped(12, growth=5.3),), answers.nqueens, (1, 2, 3, 5)),
        recursion("knapsack", (items,), answers.knapsack),
        recursion("mergesort", (scaled(120_000),), answers.mergesort, (2, 4, 7, 10)),
        # T3 is 1,572 levels deep, so the last cutoff cuts nothing.
        recursion(
            "uts", (scaled(2000), *answers.T3[1:]), answers.uts, (8, 128, 512, 2048)
        ),
    ]


def large_suite() -> list[Recursion]:
    """Longer searches whose answers are published. T3L is 17,844 levels deep."""
    searches = (
        ("nqueens-13", "nqueens", (13,), answers.nqueens),
        ("nqueens-14", "nqueens", (14,), answers.nqueens),
        ("uts-t3l", "uts", answers.T3L, answers.uts),
    )
    return [
        Recursion(name, "irregular", (program,), sizes, answer, warm_up=False)
        for name, program, sizes, answer in searches
    ]
