"""Runs the contenders of one benchmark in turns, and checks every answer.

A machine's speed drifts within seconds, so each round gives every contender one
short turn, in random order. Where a process's pages land changes its speed too,
so each batch of rounds has fresh processes.
"""

import os
import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import search
from benchmarks.harness.benchmark import (
    Column,
    Command,
    Contender,
    OneShot,
    Race,
    Server,
    Setup,
    is_ours,
    matches,
)
from benchmarks.harness.process import NoAnswerError, Process, Repeater, Tuning
from benchmarks.harness.results import Record, Records, rounded
from benchmarks.harness.tools import MissingError, RunError, proc_field

# A peer can be hundreds of times slower than serial code. One that takes this many
# times as long as the fastest contender would on one core leaves early.
_OUTCLASSED_RATIO = 5
# A run this long needs no warm-up, and is not slow by chance.
_LONG_RUN_SECONDS = 0.2
# One core can be far slower than another for seconds, and a thread tends to stay
# where it is. So all contenders with one thread use the same core.
_SERIAL_CORE = max(os.sched_getaffinity(0))


class Schedule(NamedTuple):
    batches: int
    rounds: int
    timeout: float = 300.0
    """In seconds, for set-up and for a turn."""
    grace: float = 1.0
    """The seconds that a hurried turn may take beyond a multiple of the usual."""
    reuse_tuning: bool = False


def our_contender(
    name: str, build: Callable[[tuple[str, ...]], Command], setup: Setup
) -> Server:
    """`name` is tpal-elision, tpal-1 or tpal-P, and then any flags and variables."""
    base, *settings = name.split()
    flags = [each for each in settings if each.startswith("-")]
    flags += ["--serial"] * (base == "tpal-elision")
    variables = dict(each.partition("=")[::2] for each in settings if each[0] != "-")
    threads = setup.tools.workers if base == "tpal-P" else 1
    return Server(name, partial(build, (*setup.flags, *flags)), threads, variables)


def entrants(
    race: Race, setup: Setup, columns: Sequence[Column], patterns: str | None = None
) -> list[Contender]:
    """Those that the patterns match, or else those that the columns show."""
    everyone = {each.name: each for each in race.peers}
    if race.ours:
        build = cache(race.ours)
        for name in "tpal-elision", "tpal-1", "tpal-P", *(x.ours for x in columns):
            if name.split()[0] in ("tpal-elision", "tpal-1", "tpal-P"):
                everyone.setdefault(name, our_contender(name, build, setup))
    if patterns:
        return [x for x in everyone.values() if matches(x.name, f"serial,{patterns}")]
    shown = {"tpal-P"}
    for column in columns:
        if peers := [name for name in everyone if matches(name, column.peers)]:
            shown.update([column.ours, *peers])
    return [each for each in everyone.values() if each.name in shown]


class Contest:
    def __init__(
        self, race: Race, entrants: Sequence[Contender], setup: Setup, plan: Schedule
    ) -> None:
        self._race, self._setup, self._plan = race, setup, plan
        self._checksum = race.checksum
        self._remaining = {each.name: each for each in entrants}
        self._commands: dict[str, Command] = {}
        self._tunings: dict[str, Tuning] = {}
        self._processes: dict[str, Process] = {}
        self._hurried_timeout = plan.timeout
        self._records = {name: Record() for name in self._remaining}

    def run(self) -> Records:
        self._build()
        rounds = self._plan.rounds
        for batch in range(self._plan.batches):
            try:
                self._start()
                for number in range(batch * rounds, (batch + 1) * rounds):
                    self._run_round(number)
            finally:
                while self._processes:
                    self._processes.popitem()[1].close()
        return self._records

    def _servers(self) -> list[Server]:
        return [each for each in self._remaining.values() if isinstance(each, Server)]

    def _build(self) -> None:
        with ThreadPoolExecutor(self._setup.tools.workers) as pool:
            jobs = [(each, pool.submit(each.build)) for each in self._servers()]
        for server, job in jobs:
            with self._on_trial(server.name):
                command = self._commands[server.name] = job.result()
                if server.space:
                    plan, tools = self._plan, self._setup.tools
                    limits = plan.timeout, plan.grace, plan.reuse_tuning
                    tuning = search.tune(server, command, self._race, tools, *limits)
                    self._tunings[server.name] = tuning
                    self._records[server.name].tuning = str(tuning)

    def _start(self) -> None:
        # Set-up is not timed, so they do it together. Only at the papers' sizes the
        # first goes ahead, to show whether they all fit.
        servers = self._servers()
        ahead = int(self._setup.paper_sizes)
        for group in servers[:ahead], servers[ahead:]:
            for first in self._processes.values():
                _require_memory(len(group), first.resident_kb)
            for each in group:
                kind = Repeater if each.time_pattern else Process
                process = kind(each, self._commands[each.name], self._race.sizes)
                self._processes[each.name] = process
                if each.name in self._tunings:
                    process.tune(self._tunings[each.name])
            for each in group:
                with self._on_trial(each.name):
                    self._processes[each.name].await_ready(self._plan.timeout)

    def _run_round(self, number: int) -> None:
        order = list(self._remaining.values())
        # The first contender sets the others' time limit, and perhaps their answer.
        kept = int(number == 0)
        order[kept:] = random.sample(order[kept:], len(order[kept:]))
        for each in order:
            samples = self._records[each.name].seconds
            with self._on_trial(each.name):
                if isinstance(each, OneShot):
                    seconds = each.run()
                elif each.name in self._processes:
                    seconds = self._take_turn(each)
                else:
                    continue
                samples += [None] * (number - len(samples)) + [rounded(seconds)]
        for each in order:
            if self._is_outclassed(each.name):
                self._leave(each.name)

    def _take_turn(self, server: Server) -> float:
        process, record = self._processes[server.name], self._records[server.name]
        timeout = self._hurried_timeout if server.may_hang else self._plan.timeout

        def run(count: int) -> float:
            runs = process.take_turn(count, timeout)
            # One that repeats by itself prints no checksum. Its build checked it.
            for each in [] if server.time_pattern else runs:
                if self._checksum is None:
                    self._checksum = each.checksum
                self._race.require_agreement(each.checksum, self._checksum)
            return runs[-1].seconds

        # A first run shows whether the runs are short enough to need a warm-up.
        seconds = record.median or run(1)
        if seconds < _LONG_RUN_SECONDS or record.median:
            seconds = run(1 + (seconds < _LONG_RUN_SECONDS))
        if server.name == next(iter(self._records)):
            self._hurried_timeout = search.limit(process, self._plan.grace)
        record.growth_kb = max(record.growth_kb, process.growth_kb())
        # Only after a run, so that a thread that sends heartbeats is not pinned too.
        if server.threads == 1:
            process.pin(_SERIAL_CORE)
        return seconds

    def _is_outclassed(self, name: str) -> bool:
        times = [each for each in self._records[name].seconds if each]
        if is_ours(name) or not times:
            return False
        fastest = min(each.median for each in self._records.values() if each.median)
        limit = _OUTCLASSED_RATIO * self._setup.tools.workers * fastest
        # Nobody leaves over one short turn, which may be the machine's doing.
        return min(times) > max(limit, 0 if times[1:] else _LONG_RUN_SECONDS)

    @contextmanager
    def _on_trial(self, name: str) -> Iterator[None]:
        """Makes a failure in the body that contender's alone."""
        try:
            yield
        except (RunError, MissingError) as error:
            record, contender = self._records[name], self._remaining[name]
            self._leave(name)
            may_hang = isinstance(contender, Server) and contender.may_hang
            if not (may_hang and isinstance(error, NoAnswerError)):
                # The times of a contender that can be wrong mean nothing.
                record.seconds.clear()
            elif record.seconds or not record.error:
                # It is back in the next batch: an occasional deadlock must not rid
                # us of a fast peer.
                self._remaining[name] = contender
            record.error = str(error)

    def _leave(self, name: str) -> None:
        self._remaining.pop(name, None)
        if process := self._processes.pop(name, None):
            process.close()


def _require_memory(processes: int, kb_each: int) -> None:
    free = int(proc_field("meminfo", "MemAvailable")) * 1024
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        free = min(free, int(limit))
    if (room := free // (1024 * kb_each)) < processes:
        raise MissingError(f"only {room + 1} fit in memory: choose with --contenders")
