"""The ways to turn a benchmark into a command that runs it."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from benchmarks import cache, upstream
from benchmarks.benchmark import Benchmark
from benchmarks.toolchain import ROOT, Toolchain, python_with
from benchmarks.upstream import CompileError, run_tool

_HERE = Path(__file__).parent
_NATIVE = _HERE / "native"
_NUMBA = _HERE / "numba_peers"
# MLIR does not contract a multiplication and an addition unless told to.
_OPTIMISE = ("-O3", "-march=native", "-ffp-contract=off")
_LINK_FLAGS = {"openmp": "-fopenmp", "tbb": "-ltbb", "parlay": "-pthread"}

Command = tuple[str, ...]
Library = Literal["openmp", "tbb"]
LIBRARIES: tuple[Library, ...] = ("openmp", "tbb")


class Build(Protocol):
    """Equal builds give the same command, so contenders may share one."""

    def make(self, benchmark: Benchmark, tools: Toolchain, scratch: Path) -> Command:
        """Raises `CompileError`. The command lasts as long as `scratch` does."""
        ...


@dataclass(frozen=True)
class Finished:
    command: Command

    def make(self, benchmark: Benchmark, tools: Toolchain, scratch: Path) -> Command:
        return self.command


@dataclass(frozen=True)
class Tpal:
    """Never cached, since the compiler is what changes between measurements."""

    flags: tuple[str, ...] = ()

    def make(self, benchmark: Benchmark, tools: Toolchain, scratch: Path) -> Command:
        executable = f"{tempfile.mkdtemp(dir=scratch)}/{benchmark.name}"
        compiler = tools.tpal_tool("tpal-compile")
        run_tool([compiler, *self.flags, "-o", executable], benchmark.source())
        return (executable,)


@dataclass(frozen=True)
class Upstream:
    lowering: upstream.Lowering

    def make(self, benchmark: Benchmark, tools: Toolchain, scratch: Path) -> Command:
        text = benchmark.source()

        def compile_to(executable: Path) -> None:
            (source := executable.with_name("source.mlir")).write_text(text)
            upstream.compile_executable(tools, self.lowering, source, executable)

        # The passes name their scripts by paths, which differ between checkouts.
        passes = repr(self.lowering).replace(str(_HERE), "")
        recipe = (_HERE / "upstream.py", *sorted(_HERE.glob("*.mlir")))
        name = f"{benchmark.program}-mlir"
        return (str(cache.made(tools, name, (text, passes, *recipe), compile_to)),)


@dataclass(frozen=True)
class Native:
    library: Library | Literal["parlay"] | None = None
    """None for serial C."""

    @staticmethod
    def has_array_reduction(benchmark: Benchmark) -> bool:
        peer = _native_source(benchmark.program).with_suffix(".cpp")
        return "omp for reduction" in peer.read_text().replace("parallel ", "")

    def make(self, benchmark: Benchmark, tools: Toolchain, scratch: Path) -> Command:
        if self.library == "parlay" and not (tools.parlay / "include").is_dir():
            raise CompileError(
                "ParlayLib is missing: run benchmarks/fetch-parlaylib.sh"
            )
        serial = _native_source(benchmark.program)
        files = [_object(tools, each) for each in (_NATIVE / "Driver.c", serial)]
        flags = ["-lm"]
        if self.library:
            # Which back end Peer.h takes depends on this flag.
            choice = {"openmp": ["-fopenmp"], "parlay": [f"-I{tools.parlay}/include"]}
            peer = serial.with_suffix(".cpp")
            files.append(_object(tools, peer, *choice.get(self.library, [])))
            prefix = tools.llvm / "lib"
            flags += [f"-L{prefix}", f"-Wl,-rpath,{prefix}", _LINK_FLAGS[self.library]]
        linker = tools.llvm_tool("clang++" if self.library else "clang")
        link = [linker, *map(str, files), *flags, "-o"]
        name = f"{benchmark.program}-{self.library or 'serial'}"
        executable = cache.made(
            tools, name, link, lambda to: run_tool([*link, str(to)])
        )
        return (str(executable), *benchmark.variant)


@dataclass(frozen=True)
class Numba:
    @staticmethod
    def has(benchmark: Benchmark) -> bool:
        return (_NUMBA / f"{benchmark.program}.py").exists()

    def make(self, benchmark: Benchmark, tools: Toolchain, scratch: Path) -> Command:
        if not (python := python_with("numba", tools.build)):
            raise CompileError("Numba is missing: `make` installs it in .venv")
        # Numba would not notice a change to a function in another file.
        sources = (_NUMBA / f"{benchmark.program}.py", _NUMBA / "driver.py")
        kept = cache.path(tools, f"{benchmark.program}-numba", sources)
        variables = (
            f"NUMBA_CACHE_DIR={kept}",
            # On its first choice, TBB, a long run of short regions takes minutes.
            "NUMBA_THREADING_LAYER_PRIORITY=omp tbb workqueue",
            # An idle pool of BLAS threads would spin beside Numba's.
            "OPENBLAS_NUM_THREADS=1",
        )
        module = f"benchmarks.numba_peers.{benchmark.program}"
        environment = ("env", f"PYTHONPATH={ROOT}", *variables)
        return (*environment, python, "-m", module, *benchmark.variant)


def _native_source(program: str) -> Path:
    for source in (_NATIVE / "programs").glob("*.c"):
        if source.stem.lower() == program.replace("_", ""):
            return source
    raise CompileError(f"{_NATIVE / 'programs'} has no namesake of {program}")


def _object(tools: Toolchain, source: Path, *flags: str) -> Path:
    compiler = "clang" if source.suffix == ".c" else "clang++"
    options = [*_OPTIMISE, *flags, "-c"]
    command = [tools.llvm_tool(compiler), *options, f"-I{_NATIVE}", str(source), "-o"]
    return cache.made(
        tools,
        f"{source.name}.o",
        (options, *_with_headers(source)),
        lambda to: run_tool([*command, str(to)]),
    )


def _with_headers(source: Path) -> list[Path]:
    """It, and every header of ours that it may include."""
    files = [source]
    for file in files:
        for name in re.findall(r'^#include "(.+)"', file.read_text(), re.M):
            for header in ((each / name).resolve() for each in (file.parent, _NATIVE)):
                if header.exists() and header not in files:
                    files.append(header)
    return files
