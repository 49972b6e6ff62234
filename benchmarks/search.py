"""Finds the best schedule, chunk and cutoff for a peer on one input.

The search has runs of its own, so luck in it counts for nothing later. It tunes
one thing at a time, and then lets the best few settle it over several rounds.
"""

import json
import math
import statistics
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import cache
from benchmarks.benchmark import Benchmark
from benchmarks.builds import Command, Library, Native
from benchmarks.contenders import Contender
from benchmarks.process import NoAnswerError, Process, RunError, Tuning
from benchmarks.toolchain import Toolchain

_EVERY_CHUNK = tuple(4**power for power in range(10, -1, -1))
_FEW_CHUNKS = (4096, 64, 4)
# Each list of chunks falls, since small ones can be very slow. 0 is the default.
_CHUNKS: dict[Library, dict[str, tuple[int, ...]]] = {
    "openmp": {
        "static": _EVERY_CHUNK,
        "dynamic": _EVERY_CHUNK,
        "guided": (*_FEW_CHUNKS, 0),
    },
    "tbb": {
        "default": _FEW_CHUNKS,
        "static": (0,),
        "affinity": (*_FEW_CHUNKS, 0),
        "simple": _EVERY_CHUNK,
    },
}
# Smaller chunks are not tried after two in a row this much slower than a larger.
_PAST_THE_BEST = 1.5
# No schedule makes up for loops that are this much slower shared than serial.
_HOPELESS = 4
# A run is cut off at this many of the quickest turns, plus a grace.
_CUTOFF_RATIO = 10
_FINALISTS = 4
_FINAL_ROUNDS = 4


def tuned(
    contender: Contender,
    command: Command,
    benchmark: Benchmark,
    toolchain: Toolchain,
    timeout: float,
    *,
    grace: float,
    reuse: bool,
) -> Contender:
    """With `reuse`, takes an earlier search's result if any. Raises `RunError`."""
    assert isinstance(contender.build, Native)
    assert contender.build.library in ("openmp", "tbb")
    space = (benchmark.tunes_loops, benchmark.cutoffs, Path(__file__))
    inputs = (command, benchmark.sizes, contender.environment, *space)
    kept = cache.path(toolchain, f"{benchmark.name}-{contender.name}", inputs)
    if reuse and kept.exists():
        return replace(contender, tuning=Tuning(*json.loads(kept.read_text())))
    with closing(_Search(contender, command, benchmark, timeout, grace)) as search:
        tuning = search.run(contender.build.library, toolchain.workers)
    kept.write_text(json.dumps(tuning))
    return replace(contender, tuning=tuning)


class _Search:
    def __init__(
        self,
        peer: Contender,
        command: Command,
        benchmark: Benchmark,
        timeout: float,
        grace: float,
    ) -> None:
        self._start = partial(Process, command, peer.environment, benchmark.sizes)
        self._benchmark = benchmark
        self._set_up_timeout = self._timeout = timeout
        self._grace = grace
        self._process: Process | None = None
        self._times: dict[Tuning, float] = {}
        self._longest_loops: dict[Tuning, int] = {}

    def run(self, library: Library, workers: int) -> Tuning:
        cutoffs: list[int | None] = [*self._benchmark.cutoffs]
        if not cutoffs and not self._benchmark.tunes_loops:
            return Tuning()
        # A recursion's last cutoff is as good as none, which may take seconds.
        if not cutoffs or self._benchmark.kind != "recursive":
            cutoffs.append(None)

        self._try_each(Tuning(cutoff=each) for each in cutoffs)
        # A cutoff that leaves every loop serial has no schedule to tune.
        sharing = [each for each, length in self._longest_loops.items() if length]
        if sharing and self._benchmark.tunes_loops:
            start = min(sharing, key=self._times.__getitem__)
            if self._times[start] < _HOPELESS * self._times[self._best()]:
                self._tune_loops(start, library, workers)
                best = self._best()
                self._try_each(best._replace(cutoff=each) for each in cutoffs)
        return self._hold_final()

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _tune_loops(self, start: Tuning, library: Library, workers: int) -> None:
        share = self._longest_loops[start] / workers
        for schedule, chunks in _CHUNKS[library].items():
            self._descend(
                Tuning(schedule, chunk, start.cutoff)
                for chunk in chunks
                if chunk <= max(1, share)
            )
        if (best := self._best()).chunk:
            nearby = (max(1, best.chunk // 2), best.chunk * 2)
            self._try_each(best._replace(chunk=each) for each in nearby)

    def _best(self) -> Tuning:
        return min(self._times, key=self._times.__getitem__)

    def _try_each(self, tunings: Iterable[Tuning]) -> None:
        for tuning in tunings:
            self._try(tuning)

    def _descend(self, tunings: Iterable[Tuning]) -> None:
        times: list[float] = []
        for tuning in tunings:
            times.append(self._try(tuning))
            if times[-1] == math.inf or min(times[-2:]) > _PAST_THE_BEST * min(times):
                return

    def _try(self, tuning: Tuning) -> float:
        if tuning not in self._times:
            time = self._time(tuning, runs=1)
            # Only one that may win is worth a second run.
            best = min(self._times.values(), default=math.inf)
            if self._benchmark.warm_up and time < _PAST_THE_BEST * best:
                time = min(time, self._time(tuning, runs=1))
            self._times[tuning] = time
        return self._times[tuning]

    def _hold_final(self) -> Tuning:
        ranked = sorted(self._times, key=self._times.__getitem__)
        close = _PAST_THE_BEST * self._times[ranked[0]]
        finalists = [each for each in ranked[:_FINALISTS] if self._times[each] <= close]
        # The default is often the best, so unlucky runs must not put it out.
        hopeless = _HOPELESS * self._times[ranked[0]]
        if self._times.get(Tuning(), math.inf) < hopeless and Tuning() not in finalists:
            finalists.append(Tuning())
        if len(finalists) == 1:
            return finalists[0]
        rounds = [
            {
                each: self._time(each, runs=1 + self._benchmark.warm_up)
                for each in finalists
            }
            for _ in range(_FINAL_ROUNDS if self._benchmark.warm_up else 2)
        ]
        return min(
            finalists, key=lambda each: statistics.median(r[each] for r in rounds)
        )

    def _time(self, tuning: Tuning, runs: int) -> float:
        """One process serves all tunings, since set-up costs more than a turn."""
        if not self._process:
            self._process = self._start()
            self._process.await_ready(self._set_up_timeout)
        self._process.tune(tuning)
        try:
            turn = self._process.take_turn(runs, runs * self._timeout)
        except NoAnswerError:
            if not self._longest_loops:
                raise
            self.close()
            return math.inf
        if any(self._benchmark.checksum not in (None, run.checksum) for run in turn):
            raise RunError(f"wrong answer with {tuning}")
        self._longest_loops[tuning] = self._process.longest_loop(self._set_up_timeout)
        limit = self._grace + _CUTOFF_RATIO * self._process.turn_seconds
        self._timeout = min(self._timeout, limit)
        return min(run.seconds for run in turn)
