"""Programs made of linalg ops."""

from collections.abc import Callable

from benchmarks.answers import linalg as answers
from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    def program(name: str, answer: Callable[..., int | None], *sizes: int) -> Benchmark:
        return Benchmark(name, "linalg", (name, "tensors"), sizes, answer, nested=True)

    return [
        program("matmul", answers.matmul, scale.size(700, dimensions=3)),
        program(
            "convolution",
            answers.convolution,
            scale.size(56, dimensions=4),
            scale.size(128, dimensions=4),
        ),
        program("softmax", answers.softmax, scale.size(8000), 1000),
        program(
            "mlp",
            answers.mlp,
            *(scale.size(size, dimensions=3) for size in (256, 784, 1024)),
        ),
    ]
