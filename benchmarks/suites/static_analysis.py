"""The benchmarks from the paper on static analysis of task-parallel programs."""

from benchmarks.answers import static_analysis as answers
from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    return [
        Benchmark(
            "fib",
            "recursive",
            ("fib",),
            (scale.steps(34, growth=1.62),),
            answers.fib,
            paper_sizes=(35,),
            tunes_loops=False,
            cutoffs=(4, 8, 12, 16),
            upstream=False,
        ),
        Benchmark(
            "delannoy",
            "recursive",
            ("delannoy",),
            (scale.steps(10, growth=5.8),) * 2,
            answers.delannoy,
            paper_sizes=(11, 11),
            tunes_loops=False,
            cutoffs=(2, 4, 6, 9),
            upstream=False,
        ),
        Benchmark(
            "nqueens",
            "recursive",
            ("nqueens",),
            (scale.steps(12, growth=5.3),),
            answers.nqueens,
            paper_sizes=(14,),
            tunes_loops=False,
            cutoffs=(1, 2, 3, 5),
        ),
        Benchmark(
            "uts",
            "recursive",
            ("uts",),
            (scale.size(2000), *answers.T3[1:]),
            answers.uts,
            # The paper names only a file, "test.input". T3L is 17,844 levels deep.
            paper_sizes=answers.T3L,
            tunes_loops=False,
            # T3 is 1,572 levels deep, so the last cutoff cuts nothing.
            cutoffs=(8, 128, 512, 2048),
            warm_up=False,
        ),
    ]
