"""Builds the C and C++ in native/, and finds the best cutoff for each library."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.contenders import SERIAL, Contender, tpal_contenders
from benchmarks.fork_join import Recursion
from benchmarks.measure import Schedule, measure
from benchmarks.results import Result
from benchmarks.toolchain import SetupError, Toolchain
from benchmarks.upstream import CompileError, run_tool

_SOURCES = Path(__file__).parent / "native"
_OPTIMISE = ("-O3", "-march=native", "-ffp-contract=off")
_LIBRARIES = {"openmp": ("OpenMP.cpp", "-fopenmp"), "tbb": ("TBB.cpp", "-ltbb")}
_SEARCH_ROUNDS = 2

PEERS = tuple(f"{each}-{form}" for each in _LIBRARIES for form in ("cutoff", "uncut"))


class Peers:
    """Runs the contenders in `names`, and builds each in `directory` when needed."""

    def __init__(
        self, toolchain: Toolchain, directory: Path, names: Sequence[str]
    ) -> None:
        self._toolchain = toolchain
        self._directory = directory
        self._names = names

    def measure(self, benchmark: Recursion, schedule: Schedule) -> Result:
        entrants = [self._serial(benchmark)]
        cutoffs = {}
        for library in _LIBRARIES if benchmark.cutoffs else ():
            if (name := f"{library}-cutoff") in self._names:
                cutoffs[name] = self._best_cutoff(benchmark, library, schedule)
                entrants.append(self._peer(name, benchmark, library, cutoffs[name]))
            if (name := f"{library}-uncut") in self._names:
                uncut = self._peer(name, benchmark, library)
                entrants.append(replace(uncut, once=True))
        tpal = tpal_contenders(self._toolchain.workers)
        entrants += [each for each in tpal if each.name in self._names]
        result = measure(benchmark, entrants, self._toolchain, schedule)
        return replace(result, cutoffs=cutoffs)

    def _best_cutoff(
        self, benchmark: Recursion, library: str, schedule: Schedule
    ) -> int:
        """Searches in runs of its own, so that luck here counts for nothing later."""
        candidates = [
            self._peer(str(cutoff), benchmark, library, cutoff)
            for cutoff in benchmark.cutoffs
        ]
        rounds = min(_SEARCH_ROUNDS, schedule.rounds_per_batch)
        result = measure(
            replace(benchmark, warm_up=False),
            [self._serial(benchmark), *candidates],
            self._toolchain,
            Schedule(1, rounds, schedule.timeout_seconds),
        )

        def best_time(cutoff: int) -> float:
            return min(result.records[str(cutoff)].seconds.values(), default=math.inf)

        return min(benchmark.cutoffs, key=best_time)

    def _serial(self, benchmark: Recursion) -> Contender:
        executable = self._compile("clang", "SerialMain.c", *self._shared_objects())
        return Contender(SERIAL, command=(executable, benchmark.program))

    def _peer(
        self, name: str, benchmark: Recursion, library: str, *cutoff: int
    ) -> Contender:
        source, flag = _LIBRARIES[library]
        prefix = self._toolchain.llvm / "lib"
        link = (*self._shared_objects(), f"-L{prefix}", f"-Wl,-rpath,{prefix}", flag)
        command = (
            self._compile("clang++", source, *link),
            benchmark.program,
            *map(str, cutoff),
        )
        threads = {"OMP_NUM_THREADS": str(self._toolchain.workers)}
        return Contender(name, command=command, environment=threads)

    def _shared_objects(self) -> list[str]:
        return [self._compile("clang", each, "-c") for each in ("Serial.c", "Driver.c")]

    def _compile(self, compiler: str, source: str, *flags: str) -> str:
        output = self._directory / Path(source).stem
        if not output.exists():
            command = [self._toolchain.llvm_tool(compiler), *_OPTIMISE]
            try:
                run_tool([*command, str(_SOURCES / source), *flags, "-o", str(output)])
            except CompileError as error:
                raise SetupError(
                    f"cannot build {source}: {error}\nThe peers need libomp and "
                    "oneTBB: install them, or leave them out with --contenders"
                ) from error
        return str(output)
