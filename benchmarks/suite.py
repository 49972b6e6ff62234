"""The benchmarks: their programs, sizes and answers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchmarks import answers

_PROGRAMS = Path(__file__).parent / "programs"

Kind = Literal["regular", "irregular"]


@dataclass(frozen=True)
class Benchmark:
    name: str
    kind: Kind
    files: tuple[str, ...]
    sizes: tuple[int, ...]
    answer: Callable[..., int | None]
    nested: bool = False
    """Whether the kernel has more than one level or dimension of parallelism."""
    regions: int | None = None
    """How many regions a run has, where their length is the point."""
    warm_up: bool = True
    """Whether a run is so short that each timed one needs another before it."""

    def source(self) -> str:
        files = (*self.files, "driver")
        return "\n".join((_PROGRAMS / f"{file}.mlir").read_text() for file in files)


def suite(scale: float = 1.0) -> list[Benchmark]:
    """Every benchmark, with work in proportion to `scale`.

    At scale 1 a serial run takes tens of milliseconds and under 400 MB.
    """

    def scaled(size: int, dimensions: int = 1) -> int:
        return max(2, round(size * float(scale ** (1 / dimensions))))

    def spmv(matrix: str, rows: int, answer: Callable[[int], int | None]) -> Benchmark:
        name = "spmv-" + matrix.replace("_", "-")
        files = ("spmv", f"matrix_{matrix}")
        return Benchmark(name, "irregular", files, (scaled(rows),), answer, nested=True)

    # The name is nominal; the report gives the length measured on this machine.
    def short_regions(duration: str, length: int, regions: int) -> Benchmark:
        return Benchmark(
            f"regions-{duration}",
            "regular",
            ("short_regions",),
            (length, scaled(regions)),
            answers.short_regions,
            regions=scaled(regions),
        )

    return [
        Benchmark(
            "array-sum",
            "regular",
            ("array_sum",),
            (scaled(45_000_000),),
            answers.array_sum,
        ),
        Benchmark(
            "floyd-warshall",
            "regular",
            ("floyd_warshall",),
            (scaled(640, dimensions=3),),
            answers.floyd_warshall,
            nested=True,
        ),
        short_regions("0.05us", length=400, regions=500_000),
        short_regions("1us", length=6_000, regions=25_000),
        short_regions("4us", length=22_000, regions=6_000),
        short_regions("15us", length=72_000, regions=1_600),
        short_regions("60us", length=280_000, regions=400),
        spmv("random", 400_000, answers.spmv_random),
        spmv("power_law", 1_000_000, answers.spmv_power_law),
        spmv("arrowhead", 6_000_000, answers.spmv_arrowhead),
        Benchmark(
            "mandelbrot",
            "irregular",
            ("mandelbrot",),
            (scaled(600, dimensions=2), 100),
            answers.mandelbrot,
            nested=True,
        ),
    ]
