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
        Benchmark(
            "strassen",
            "recursive",
            ("strassen",),
            (_easily_halved(scale.size(640, dimensions=2.81)),),
            answers.strassen,
            paper_sizes=(4096,),
            paper_gigabytes=1.2,
            tunes_loops=False,
            cutoffs=(1, 2, 3),
            upstream=False,
        ),
        Benchmark(
            "sparse-lu",
            "irregular",
            ("sparse_lu",),
            (scale.size(12, dimensions=6), scale.size(100, dimensions=6)),
            answers.sparse_lu,
            paper_sizes=(50, 100),
            nested=True,
        ),
        Benchmark(
            "fft",
            "recursive",
            ("fft",),
            (scale.steps(19, growth=2.1),),
            answers.fft,
            paper_sizes=(24,),
            paper_gigabytes=1.1,
            tunes_loops=False,
            cutoffs=(1, 3, 5, 8),
            upstream=False,
        ),
    ]


def _easily_halved(side: int) -> int:
    """Rounds up to three significant bits, since an odd side ends the recursion."""
    unit = 1 << max(0, side.bit_length() - 3)
    return side + -side % unit
