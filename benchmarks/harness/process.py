"""A running `Server`, which is stopped whenever it is not its turn."""

import ctypes
import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.benchmark import Command, Server
from benchmarks.harness.tools import RunError, environment, proc_field

_PR_SET_PDEATHSIG = 1
_RESET_PEAK_RESIDENT_SIZE = "5"
_NO_CUTOFF = 2**63 - 1


class NoAnswerError(RunError):
    """It hung, or was too slow."""


class Tuning(NamedTuple):
    """A native peer's settings, as in peers/native/support/Driver.h."""

    schedule: str = "default"
    chunk: int = 0
    cutoff: int | None = None

    def __str__(self) -> str:
        parts = (
            self.schedule != "default" and self.schedule,
            self.chunk and f"chunk {self.chunk}",
            self.cutoff is not None and f"cutoff {self.cutoff}",
        )
        return ", ".join(str(part) for part in parts if part) or "default"


class Run(NamedTuple):
    seconds: float
    checksum: int

    @staticmethod
    def parse(line: str) -> "Run":
        if not (fields := re.fullmatch(r"(\d+) (\d+)", line)):
            raise RunError(f"gave {line}")
        # A tiny run may fall within one tick of the clock, and times are divisors.
        return Run(max(1, int(fields[1])) / 1e9, int(fields[2]))


class Process:
    def __init__(self, server: Server, command: Command, sizes: Sequence[int]) -> None:
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=environment(server.threads) | dict(server.variables),
            preexec_fn=_die_with_parent,
        )
        assert self._child.stdin and self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout
        self.resident_kb = 0
        """Its size when set-up ended."""
        self.turn_seconds = 0.0
        """How long its last turn took, with what was not timed."""
        self._send(" ".join(map(str, sizes)))

    def await_ready(self, timeout: float) -> None:
        self._await_start(timeout)
        self._stop()
        # Without this the peak of set-up stays, and growth is overstated.
        with suppress(OSError):
            references = Path(f"/proc/{self._child.pid}/clear_refs")
            references.write_text(_RESET_PEAK_RESIDENT_SIZE)
        self.resident_kb = self._status_kb("VmRSS")

    def tune(self, tuning: Tuning) -> None:
        cutoff = _NO_CUTOFF if tuning.cutoff is None else tuning.cutoff
        self._send(f"={tuning.schedule} {tuning.chunk} {cutoff}")

    def longest_loop(self, timeout: float) -> int:
        """The most iterations that a native peer has shared out since `tune`."""
        return int(self._ask("?", 1, timeout)[0])

    def take_turn(self, runs: int, timeout: float) -> list[Run]:
        """Does this many runs, one straight after another."""
        start = time.monotonic()
        lines = self._ask("r" * runs, runs, timeout)
        self.turn_seconds = time.monotonic() - start
        return [Run.parse(line) for line in lines]

    def pin(self, core: int) -> None:
        """Keeps its first thread there. Others that it has started stay free."""
        os.sched_setaffinity(self._child.pid, {core})

    def growth_kb(self) -> int:
        """The peak of its resident memory since set-up ended, over the size then."""
        return max(0, self._status_kb("VmHWM") - self.resident_kb)

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._input.close()
        self._output.close()

    def _await_start(self, timeout: float) -> None:
        if (lines := self._receive(1, timeout)) != ["ready"]:
            raise RunError(f"printed {lines} instead of starting")

    def _status_kb(self, field: str) -> int:
        return int(proc_field(f"{self._child.pid}/status", field) or 0)

    def _ask(self, request: str, lines: int, timeout: float) -> list[str]:
        self._child.send_signal(signal.SIGCONT)
        self._send(request)
        answer = self._receive(lines, timeout)[-lines:]
        self._stop()
        return answer

    def _stop(self) -> None:
        """Returns once no thread runs, so that spinning ones disturb nobody."""
        self._child.send_signal(signal.SIGSTOP)
        if self._child.returncode is None:
            os.waitid(os.P_PID, self._child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def _send(self, line: str) -> None:
        # The read that follows finds out how a dead child ended.
        with suppress(BrokenPipeError):
            self._input.write(f"{line}\n".encode())

    def _receive(self, lines: int, timeout: float) -> list[str]:
        deadline = time.monotonic() + timeout
        received = b""
        while received.count(b"\n") < lines or not received.endswith(b"\n"):
            remaining = max(0.0, deadline - time.monotonic())
            if not select.select([self._output], [], [], remaining)[0]:
                raise NoAnswerError(
                    f"no answer in {timeout:.1f} s (hung, or that slow)"
                )
            if not (chunk := self._output.read(4096)):
                raise RunError(self._how_it_ended(timeout))
            received += chunk
        return received.decode(errors="replace").splitlines()

    def _how_it_ended(self, timeout: float) -> str:
        try:
            status = self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            return "closed its output and hung"
        if status < 0:
            return f"crashed ({signal.strsignal(-status)})"
        return f"exited with status {status}"


class Repeater(Process):
    """A server with a `time_pattern`. A turn lets it go on for some runs."""

    def __init__(self, server: Server, command: Command, sizes: Sequence[int]) -> None:
        super().__init__(server, command, sizes)
        self._pattern = re.compile(server.time_pattern)

    def take_turn(self, runs: int, timeout: float) -> list[Run]:
        while select.select([self._output], [], [], 0)[0] and self._output.read(4096):
            pass
        self._child.send_signal(signal.SIGCONT)
        # The first time may include the stop.
        times = self._receive_times(1 + runs, timeout)[-runs:]
        self._stop()
        return [Run(max(1e-9, each), checksum=0) for each in times]

    def _await_start(self, timeout: float) -> None:
        self._receive_times(1, timeout)

    def _receive_times(self, count: int, timeout: float) -> list[float]:
        times: list[float] = []
        while len(times) < count:
            found = map(self._pattern.match, self._receive(1, timeout))
            times += [float(each[1]) for each in found if each]
        return times


def _die_with_parent() -> None:
    """A stopped or hung child would outlive a harness that is killed."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
