"""Runs the programs of the Problem Based Benchmark Suite (PBBS), and their checkers."""

import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from benchmarks.harness.benchmark import Command, Server, Setup
from benchmarks.harness.tools import RunError, run_process

Inputs = Callable[[Setup], Sequence[Path]]


@dataclass(frozen=True)
class Original:
    setup: Setup
    path: str
    """Of the executable, in PBBS's benchmarks/."""
    inputs: Inputs
    options: Sequence[str] = ()
    """For it and its checker."""

    def contender(self) -> Server:
        def repeat() -> Command:
            self.answer()
            return [str(self._program()), "-r", str(2**31 - 1), *self.arguments()]

        threads = self.setup.tools.workers
        return Server("pbbs", repeat, threads, time_pattern=r"Parlay time: (\S+)")

    def arguments(self) -> list[str]:
        return [*self.options, *map(str, self.inputs(self.setup))]

    def answer(self) -> Path:
        """The file that it writes, once its checker has passed that."""
        tools, program = self.setup.tools, self._program()

        def write(to: Path) -> None:
            # Duplicate removal ends with 1 when all is well.
            command = program, "-o", to, *self.arguments()
            run_process(*command, threads=tools.workers, statuses=(0, 1))
            if complaints := self.complaints(to):
                raise RunError(f"PBBS's {program.name} is wrong: {complaints}")

        return tools.made("answer", [program, *self.arguments()], write)

    def complaints(self, answer: Path) -> str:
        """A checker is silent if all is well. Its status, 0 or 1, means nothing."""
        problem, _, name = PurePath(self.path).parts
        checker = f"benchmarks/{problem}/bench/{name}Check"
        command = self.setup.built("pbbsbench", checker), *self.arguments(), answer
        done = run_process(
            *command, threads=self.setup.tools.workers, statuses=(0, 1, -signal.SIGABRT)
        )
        return (done.stdout + done.stderr).strip() or "aborted" * (done.returncode < 0)

    def _program(self) -> Path:
        return self.setup.built("pbbsbench", f"benchmarks/{self.path}")
