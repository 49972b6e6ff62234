"""Runs the contenders of one benchmark in turns, and checks every answer.

A machine's speed drifts within seconds, so each round gives every contender one
short turn, in random order. Where a process's pages land changes its speed too,
so each batch of rounds has fresh processes.
"""

import random
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks import machine, search
from benchmarks.benchmark import Benchmark
from benchmarks.builds import Command
from benchmarks.contenders import SERIAL, TUNED_PEERS, Contender, is_rival
from benchmarks.process import Process, RunError
from benchmarks.results import Record, Result
from benchmarks.toolchain import SetupError, Toolchain
from benchmarks.upstream import CompileError

# A rival can be hundreds of times slower than serial code, and only the fastest
# matter. One whose best run takes this many serial runs leaves early.
_OUTCLASSED_RATIO = 5
# For the same reason its turn is cut off at this many serial turns, plus a grace.
_CUTOFF_RATIO = 10
# Nobody leaves over a single slow turn, which may be the machine's doing.
_CHANCES = 2
# A run this long needs no warm-up, and is not slow by chance.
_LONG_RUN_SECONDS = 0.3


class MemoryShortageError(SetupError):
    """The contenders' processes would not all fit."""


@dataclass(frozen=True)
class Schedule:
    batches: int
    rounds_per_batch: int
    timeout_seconds: float = 60.0
    reuse_tuning: bool = False
    #: What a rival's turn may take beyond a multiple of the quickest.
    grace_seconds: float = 1.0


def measure(
    benchmark: Benchmark,
    contenders: Sequence[Contender],
    toolchain: Toolchain,
    schedule: Schedule,
    announce: Callable[[str], None] = lambda stage: None,
) -> Result:
    """`contenders` must start with serial code, the reference."""
    contest = _Contest(benchmark, contenders, schedule)
    with tempfile.TemporaryDirectory(prefix="tpal-benchmark-") as directory:
        announce("compiling")
        contest.compile(toolchain, Path(directory))
        announce("tuning")
        contest.tune(toolchain)
        announce("timing")
        for batch in range(schedule.batches):
            contest.run_batch(batch)
    return contest.result


def require_memory(processes: int, gigabytes_each: float) -> None:
    needed, available = processes * gigabytes_each, machine.available_gigabytes()
    if needed > available:
        raise MemoryShortageError(
            f"{processes} contenders need about {needed:.1f} GB at once, and "
            f"{available:.1f} GB is free: choose at most "
            f"{int(available / gigabytes_each)} with --contenders, or a smaller size"
        )


class _Contest:
    def __init__(
        self, benchmark: Benchmark, contenders: Sequence[Contender], schedule: Schedule
    ) -> None:
        self._benchmark = benchmark
        self._contenders = {each.name: each for each in contenders}
        self._records = {name: Record() for name in self._contenders}
        self._schedule = schedule
        self._answer = benchmark.checksum
        self._rival_timeout = schedule.timeout_seconds
        self._commands: dict[str, Command] = {}
        """The contenders that are still in the contest."""
        self._processes: dict[str, Process] = {}
        """Those that are still in this batch."""
        self.result = Result(benchmark, self._records)

    def compile(self, toolchain: Toolchain, scratch: Path) -> None:
        builds = dict.fromkeys(each.build for each in self._contenders.values())
        with ThreadPoolExecutor(toolchain.workers) as pool:
            jobs = {
                build: pool.submit(build.make, self._benchmark, toolchain, scratch)
                for build in builds
            }
        for name, contender in self._contenders.items():
            try:
                self._commands[name] = jobs[contender.build].result()
            except CompileError as error:
                self._records[name].errors.append(str(error))

    def tune(self, toolchain: Toolchain) -> None:
        for name in [each for each in TUNED_PEERS if each in self._commands]:
            try:
                self._contenders[name] = search.tuned(
                    self._contenders[name],
                    self._commands[name],
                    self._benchmark,
                    toolchain,
                    self._schedule.timeout_seconds,
                    grace=self._schedule.grace_seconds,
                    reuse=self._schedule.reuse_tuning,
                )
                self._records[name].tuning = self._contenders[name].tuning
            except RunError as error:
                self._records[name].errors.append(f"while tuning: {error}")
                del self._commands[name]

    def run_batch(self, batch: int) -> None:
        rounds = self._schedule.rounds_per_batch
        try:
            self._start_processes(check_memory=batch == 0)
            for round_ in range(batch * rounds, (batch + 1) * rounds):
                self._run_round(round_)
        finally:
            while self._processes:
                self._processes.popitem()[1].close()

    def _start_processes(self, *, check_memory: bool) -> None:
        if check_memory and SERIAL in self._commands:
            self._start([SERIAL])
            if serial := self._processes.get(SERIAL):
                require_memory(len(self._commands), serial.resident_kb / 1e6)
        if SERIAL in self._commands:
            self._start(
                [name for name in self._commands if name not in self._processes]
            )

    def _start(self, names: Sequence[str]) -> None:
        # Set-up is not timed, so all of them do it at once.
        for name in names:
            contender, command = self._contenders[name], self._commands[name]
            process = Process(command, contender.environment, self._benchmark.sizes)
            self._processes[name] = process
            if contender.tuning:
                process.tune(contender.tuning)
        for name in names:
            try:
                self._processes[name].await_ready(self._schedule.timeout_seconds)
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
        contender, record = self._contenders[name], self._records[name]
        may_leave = is_rival(name) and not contender.essential
        is_hurried = may_leave and not contender.patient
        timeout = self._rival_timeout if is_hurried else self._schedule.timeout_seconds

        # A first run shows whether the runs are short enough to need a warm-up.
        seconds = min(record.seconds.values(), default=0) or self._run(name, 1, timeout)
        if self._benchmark.warm_up and seconds < _LONG_RUN_SECONDS:
            seconds = self._run(name, 2, timeout)
        elif record.seconds:
            seconds = self._run(name, 1, timeout)
        record.seconds[round_] = seconds

        process = self._processes[name]
        if name == SERIAL:
            limit = _CUTOFF_RATIO * process.turn_seconds
            self._rival_timeout = self._schedule.grace_seconds + limit
        record.memory.append(process.memory())
        if may_leave and self._is_outclassed(name):
            record.outclassed = True
            del self._commands[name]
            self._processes.pop(name).close()

    def _run(self, name: str, count: int, timeout: float) -> float:
        """Returns the time of the last run."""
        runs = self._processes[name].take_turn(count, timeout)
        for run in runs:
            self._check(name, run.checksum)
        return runs[-1].seconds

    def _is_outclassed(self, name: str) -> bool:
        times = self._records[name].seconds.values()
        serial = self.result.median_seconds(SERIAL)
        is_certain = len(times) >= _CHANCES or min(times) > _LONG_RUN_SECONDS
        return bool(serial and is_certain and min(times) > _OUTCLASSED_RATIO * serial)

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
