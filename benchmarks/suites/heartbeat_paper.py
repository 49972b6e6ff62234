"""The benchmarks from the Heartbeat paper."""

from benchmarks.benchmark import Benchmark, Scale


def benchmarks(scale: Scale) -> list[Benchmark]:
    return []
