"""Programs made of linalg ops."""

from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    return []
