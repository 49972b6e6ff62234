"""Seven programs beside their originals in the Problem Based Benchmark Suite (PBBS).

Both sides read the files that PBBS's generators write, and its checkers judge both.
Neither side's time includes reading or writing. Both include building any tree, and
allocating scratch space and the result, except that the original sorts in place.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.harness.benchmark import (
    OVERHEAD,
    Benchmark,
    Column,
    Kind,
    Race,
    Setup,
    Suite,
)
from benchmarks.harness.programs import Trial, python_program
from benchmarks.harness.tools import run_process
from benchmarks.peers import pbbs_files, pbbs_geometry
from benchmarks.peers.pbbs_files import Array
from benchmarks.peers.pbbs_originals import Inputs, Original

#: By the name of our program.
_ORIGINALS: dict[str, tuple[str, Kind]] = {
    "samplesort": ("comparisonSort/sampleSort/sort", "recursive"),
    "suffix_array": ("suffixArray/parallelRange/SA", "irregular"),
    "nearest_neighbors": ("nearestNeighbors/octTree/neighbors", "irregular"),
    "delaunay": ("delaunayTriangulation/incrementalDelaunay/delaunay", "irregular"),
    "ray_cast": ("rayCast/kdTree/ray", "recursive"),
    "mst": ("minSpanningForest/parallelFilterKruskal/MST", "irregular"),
    "spanning": ("spanningForest/ndST/ST", "irregular"),
}


def _generate(setup: Setup, generator: str, *arguments: object) -> Path:
    """Runs a program of testData/, whose last argument is the file that it writes."""
    tools, program = setup.tools, setup.built("pbbsbench", f"testData/{generator}")

    def write(to: Path) -> None:
        run_process(program, *arguments, to, cwd=program.parent, threads=tools.workers)

    return tools.made(program.name, [program, *map(str, arguments)], write)


def _parsed(setup: Setup, path: Path) -> list[Array]:
    def save(to: Path) -> None:
        with to.open("wb") as file:
            np.savez(file, *pbbs_files.read(path))

    return list(np.load(setup.tools.made("arrays", [path.name], save)).values())


def _generated(generator: str, options: str, size: int, setup: Setup) -> list[Path]:
    return [_generate(setup, generator, *options.split(), setup.size(size))]


def _mesh_and_rays(rings: int, setup: Setup) -> list[Path]:
    def write(to: Path) -> None:
        vertices, triangles = pbbs_geometry.bumpy_sphere(setup.size(rings, 2))
        pbbs_files.write_triangles(to, vertices, triangles + 1)

    recipe = Path(pbbs_geometry.__file__), setup.size(rings, 2)
    mesh = setup.tools.made("mesh", recipe, write)
    return [mesh, _generate(setup, "geometryData/addRays", mesh)]


def _rmat(vertices: int, setup: Setup) -> list[Path]:
    options = f"-a .55 -b .125 -m {12 * setup.size(vertices)}"
    return _generated("graphData/rMatGraph", options, vertices, setup)


def _weighted(graph: Inputs, setup: Setup) -> list[Path]:
    return [_generate(setup, "graphData/addWeights", *graph(setup))]


@dataclass(frozen=True)
class Case:
    """Our program, on the input of its original."""

    program: str
    original: Original

    def prepare(self) -> Trial:
        module = import_module(f"benchmarks.programs.{self.program}")
        arguments = self._arguments()
        run = partial(getattr(module, self.program), *arguments)
        return Trial(run, partial(self._is_right, arguments))

    def _arguments(self) -> list[Array]:
        setup = self.original.setup
        files = self.original.inputs(setup)
        if self.program == "suffix_array":
            return [np.fromfile(files[0], np.uint8)]
        arrays = [array for each in files for array in _parsed(setup, each)]
        if self.program == "ray_cast":
            vertices, triangles, rays = arrays
            return [vertices, triangles - 1, rays[::2].copy(), rays[1::2].copy()]
        if self.program in ("mst", "spanning"):
            return [arrays[0].max().item() + 1, *arrays]
        return arrays

    def _is_right(self, arguments: Sequence[Array], ours: Array) -> bool:
        write = partial(pbbs_files.write_sequence, numbers=ours)
        # Their checkers of these miss any ray, most points, holes and repeated edges.
        if self.program == "ray_cast":
            return pbbs_geometry.hit_as_soon(ours, self._their_indices(), *arguments)
        if self.program == "nearest_neighbors":
            if not pbbs_geometry.are_as_near(arguments[0], ours, self._their_indices()):
                return False
        elif self.program == "delaunay":
            if not pbbs_geometry.tiles_hull(arguments[0], ours):
                return False
            write = partial(
                pbbs_files.write_triangles, vertices=arguments[0], triangles=ours
            )
        elif self.program == "spanning" and len(np.unique(ours)) != len(ours):
            return False

        def judge(verdict: Path) -> None:
            write(answer := verdict.with_name("answer"))
            verdict.write_text(self.original.complaints(answer))

        digest = hashlib.sha256(ours.tobytes()).digest()
        key = *self.original.arguments(), self.program, digest
        return not self.original.setup.tools.made("verdict", key, judge).read_text()

    def _their_indices(self) -> Array:
        return _parsed(self.original.setup, self.original.answer())[0]


def _benchmark(program: str, data: str, inputs: Inputs, *options: str) -> Benchmark:
    path, kind = _ORIGINALS[program]

    def race(setup: Setup) -> Race:
        original = Original(setup, path, inputs, options)
        # Ours is checked by the same programs, so it cannot run without them.
        original.answer()
        ours = python_program(setup, Case(program, original).prepare)
        return Race(ours, [original.contender()])

    name = f"{program.replace('_', '-')}-{data}"
    return Benchmark(name, kind, race, sets=["heartbeat-paper"])


def _doubles(generator: str) -> Inputs:
    return partial(_generated, f"sequenceData/{generator}", "-t double", 5_000_000)


_points = partial(partial, _generated, "geometryData/randPoints")
_grid = partial(partial, _generated, "graphData/gridGraph", "-d 3")
_text = partial(_generated, "sequenceData/trigramString", "", 4_000_000)

_BENCHMARKS = [
    _benchmark("samplesort", "random", _doubles("randomSeq")),
    _benchmark("samplesort", "exponential", _doubles("exptSeq")),
    _benchmark("samplesort", "almost-sorted", _doubles("almostSortedSeq")),
    _benchmark("suffix_array", "trigrams", _text),
    _benchmark("nearest_neighbors", "kuzmin", _points("-k -d 2", 1_000_000), "-d", "2"),
    _benchmark("nearest_neighbors", "plummer", _points("-p -d 3", 500_000), "-d", "3"),
    _benchmark("delaunay", "square", _points("-d 2", 100_000)),
    _benchmark("delaunay", "kuzmin", _points("-k -d 2", 100_000)),
    _benchmark("ray_cast", "sphere", partial(_mesh_and_rays, 220)),
    _benchmark("mst", "rmat", partial(_weighted, partial(_rmat, 500_000))),
    _benchmark("mst", "grid", partial(_weighted, _grid(1_000_000))),
    # Each run finds another forest, and a larger graph would take too long to check.
    _benchmark("spanning", "rmat", partial(_rmat, 500_000)),
    _benchmark("spanning", "grid", _grid(2_000_000)),
]
_COLUMNS = [OVERHEAD, Column("/ PBBS", "pbbs")]
_TITLE = "The Problem Based Benchmark Suite"
SUITES = [Suite("pbbs", _TITLE, _COLUMNS, _BENCHMARKS, batches=1, rounds=7)]
