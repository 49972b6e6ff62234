"""Finds the best schedule, chunk and cutoff for a peer on one input.

The search has runs of its own, so luck in it counts for nothing later. It tunes
one thing at a time, and then lets the best few settle it over several rounds.
"""

import json
import math
import statistics
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.harness.benchmark import Command, Race, Server, Space
from benchmarks.harness.process import NoAnswerError, Process, Tuning
from benchmarks.harness.tools import Toolchain

# Smaller chunks are not tried after two in a row this much slower than a larger.
_PAST_THE_BEST = 1.5
# No schedule makes up for loops that are this much slower shared than serial.
_HOPELESS = 4
_FINALISTS = 4
_FINAL_ROUNDS = 4


def limit(process: Process, grace: float) -> float:
    """The seconds after which a turn is cut off, if this one's was a usual one."""
    return grace + 10 * process.turn_seconds


def tune(
    peer: Server,
    command: Command,
    race: Race,
    tools: Toolchain,
    timeout: float,
    grace: float,
    reuse: bool,
) -> Tuning:
    """With `reuse`, takes the last search's result for this input, if any."""
    assert peer.space
    program = Path(command[0]).name.rpartition("-")[0]
    kept = tools.cached(program, [command[1:], race.sizes, peer.threads, peer.space])
    if not (reuse and kept.exists()):
        start = partial(Process, peer, command, race.sizes)
        with closing(_Search(start, timeout, grace)) as search:
            kept.write_text(json.dumps(search.run(peer.space, peer.threads)))
    return Tuning(*json.loads(kept.read_text()))


class _Search:
    def __init__(
        self, start: Callable[[], Process], timeout: float, grace: float
    ) -> None:
        self._start, self._grace = start, grace
        self._set_up_timeout = self._timeout = timeout
        self._process: Process | None = None
        self._times: dict[Tuning, float] = {}
        self._longest_loops: dict[Tuning, int] = {}

    def run(self, space: Space, workers: int) -> Tuning:
        self._try_each(Tuning(cutoff=each) for each in space.cutoffs)
        # A cutoff that leaves every loop serial has no schedule to tune.
        sharing = [each for each, length in self._longest_loops.items() if length]
        if sharing and space.chunks:
            start = min(sharing, key=self._times.__getitem__)
            if self._times[start] < _HOPELESS * self._times[self._best()]:
                self._tune_loops(start, space, workers)
                best = self._best()
                self._try_each(best._replace(cutoff=each) for each in space.cutoffs)
        return self._hold_final()

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _tune_loops(self, start: Tuning, space: Space, workers: int) -> None:
        share = max(1, self._longest_loops[start] / workers)
        for schedule, chunks in space.chunks.items():
            self._descend(
                Tuning(schedule, chunk, start.cutoff)
                for chunk in chunks
                if chunk <= share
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
            if time < _PAST_THE_BEST * best:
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
            {each: self._time(each, runs=2) for each in finalists}
            for _ in range(_FINAL_ROUNDS)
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
        self._longest_loops[tuning] = self._process.longest_loop(self._set_up_timeout)
        self._timeout = min(self._timeout, limit(self._process, self._grace))
        return min(run.seconds for run in turn)
