"""Runs the contenders of one benchmark in turns, and checks every answer.

A machine's speed drifts within seconds, so each round gives every contender one
short turn, in random order. Where a process's pages land changes its speed too,
so each batch of rounds has fresh processes.
"""

import random
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.contenders import SERIAL, Contender, is_upstream
from benchmarks.process import Process, RunError
from benchmarks.results import Record, Result
from benchmarks.suite import Benchmark
from benchmarks.toolchain import Toolchain
from benchmarks.upstream import CompileError

# Upstream can be hundreds of times slower than serial code, and only its fastest
# contender matters. One whose best run takes this many serial runs leaves early.
_OUTCLASSED_RATIO = 5
# For the same reason its turn is cut off at this many serial turns, plus a grace.
_CUTOFF_RATIO = 10
_CUTOFF_GRACE_SECONDS = 1.0
# Nobody leaves over a single slow turn, which may be the machine's doing.
_CHANCES = 2


@dataclass(frozen=True)
class Schedule:
    batches: int
    rounds_per_batch: int
    timeout_seconds: float = 60.0


def measure(
    benchmark: Benchmark,
    contenders: Sequence[Contender],
    toolchain: Toolchain,
    schedule: Schedule,
) -> Result:
    """`contenders` must start with serial code, the reference."""
    entrants = [each for each in contenders if benchmark.nested or not each.nested_only]
    contest = _Contest(benchmark, entrants, schedule)
    with tempfile.TemporaryDirectory(prefix="tpal-benchmark-") as directory:
        source = Path(directory) / f"{benchmark.name}.mlir"
        source.write_text(benchmark.source())
        contest.compile(toolchain, source)
        for batch in range(schedule.batches):
            contest.run_batch(batch)
    return contest.result


class _Contest:
    def __init__(
        self, benchmark: Benchmark, contenders: Sequence[Contender], schedule: Schedule
    ) -> None:
        self._contenders = {each.name: each for each in contenders}
        self._records = {name: Record() for name in self._contenders}
        self._schedule = schedule
        self._sizes = benchmark.sizes
        self._warm_up = benchmark.warm_up
        self._answer = benchmark.answer(*benchmark.sizes)
        self._upstream_timeout = schedule.timeout_seconds
        self._commands: dict[str, list[str]] = {}
        """The contenders that are still in the contest."""
        self._processes: dict[str, Process] = {}
        """Those that are still in this batch."""
        self.result = Result(benchmark, self._records)

    def compile(self, toolchain: Toolchain, source: Path) -> None:
        with ThreadPoolExecutor(toolchain.workers) as pool:
            jobs = {
                name: pool.submit(contender.prepare, toolchain, source)
                for name, contender in self._contenders.items()
            }
        for name, job in jobs.items():
            try:
                self._commands[name] = job.result()
            except CompileError as error:
                self._records[name].errors.append(str(error))

    def run_batch(self, batch: int) -> None:
        rounds = self._schedule.rounds_per_batch
        try:
            self._start_processes()
            for round_ in range(batch * rounds, (batch + 1) * rounds):
                self._run_round(round_)
        finally:
            while self._processes:
                self._processes.popitem()[1].close()

    def _start_processes(self) -> None:
        # Set-up is not timed, so all of them do it at once.
        for name, command in self._commands.items():
            environment = self._contenders[name].environment
            self._processes[name] = Process(command, environment, self._sizes)
        for name, process in list(self._processes.items()):
            try:
                process.await_ready(self._schedule.timeout_seconds)
            except RunError as error:
                self._fail(name, error)

    def _run_round(self, round_: int) -> None:
        order = random.sample(list(self._processes), len(self._processes))
        if round_ == 0:
            # Serial code sets the others' time limit, and perhaps their answer.
            order.sort(key=lambda name: name != SERIAL)
        for name in order:
            if SERIAL not in self._processes:
                return
            try:
                self._take_turn(name, round_)
            except RunError as error:
                self._fail(name, error)

    def _take_turn(self, name: str, round_: int) -> None:
        once = self._contenders[name].once
        is_rival = is_upstream(name) and name != SERIAL and not once
        timeout = self._upstream_timeout if is_rival else self._schedule.timeout_seconds
        process, record = self._processes[name], self._records[name]
        start = time.monotonic()
        runs = process.take_turn(2 if self._warm_up and not once else 1, timeout)
        if name == SERIAL:
            turn_seconds = time.monotonic() - start
            self._upstream_timeout = (
                _CUTOFF_GRACE_SECONDS + _CUTOFF_RATIO * turn_seconds
            )

        for run in runs:
            self._check(name, run.checksum)
        record.seconds[round_] = runs[-1].seconds
        record.memory.append(process.memory())
        record.outclassed = is_rival and self._is_outclassed(name)
        if once or record.outclassed:
            del self._commands[name]
            self._processes.pop(name).close()

    def _is_outclassed(self, name: str) -> bool:
        times = self._records[name].seconds.values()
        serial = self.result.median_seconds(SERIAL)
        if serial is None or len(times) < _CHANCES:
            return False
        return min(times) > _OUTCLASSED_RATIO * serial

    def _check(self, name: str, checksum: int) -> None:
        if self._answer is None:
            self._answer = checksum
        if checksum != self._answer:
            # The times of a contender that can be wrong mean nothing.
            self._records[name].seconds.clear()
            del self._commands[name]
            raise RunError(f"wrong answer: checksum {checksum}, not {self._answer}")

    def _fail(self, name: str, error: RunError) -> None:
        self._processes.pop(name).close()
        record = self._records[name]
        record.errors.append(str(error))
        # One that has worked before is back in the next batch: an occasional
        # deadlock must not rid us of a fast rival.
        if not record.seconds and len(record.errors) >= _CHANCES:
            self._commands.pop(name, None)
