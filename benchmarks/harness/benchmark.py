"""What a module in peers/ tells the harness.

A `Suite` is one table of the report, and a `Benchmark` one row. To run a benchmark,
the harness calls its `race` for our program and its peers.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.harness.tools import MissingError, RunError, Toolchain

Command = Sequence[str]
Kind = Literal["regular", "irregular", "recursive", "shared"]
"""Loops of even or uneven work, fork-join, or loops that share an output."""

QUICK_SCALE = 0.001


@dataclass(frozen=True)
class Setup:
    """What the command line chose."""

    tools: Toolchain
    originals: Path
    """The folder that fetch.sh fills."""
    scale: float = 1.0
    """A factor on the work of a run."""
    paper_sizes: bool = False
    flags: tuple[str, ...] = ()
    """For every compilation of our program."""

    def fetched(self, name: str) -> Path:
        if not (folder := self.originals / name).is_dir():
            raise MissingError(f"{name} is missing: run benchmarks/fetch.sh {name}")
        return folder

    def built(self, name: str, path: str) -> Path:
        """A file that the user has made with the fetched project's own build."""
        if not (file := self.fetched(name) / path).is_file():
            raise MissingError(f"{name}/{path} is not built: see docs/benchmarks.md")
        return file

    def size(self, size: int, dimensions: float = 1) -> int:
        """Scales a size, for work that grows as its power of `dimensions`."""
        return max(2, round(size * float(self.scale ** (1 / dimensions))))

    def steps(self, size: int, growth: float) -> int:
        """Scales a size of which each step multiplies the work by `growth`."""
        return max(2, size + round(math.log(self.scale, growth)))


class Space(NamedTuple):
    """The settings that a search tries for a peer."""

    cutoffs: Sequence[int | None]
    """None is no cutoff."""
    chunks: Mapping[str, Sequence[int]]
    """By schedule, and falling, since small ones can be very slow."""


@dataclass(frozen=True)
class Server:
    """A contender that builds its input once, and then runs whenever it is asked.

    programs/driver.mlir describes the conversation.
    """

    name: str
    build: Callable[[], Command]
    threads: int = 1
    variables: Mapping[str, str] = field(default_factory=dict)
    space: Space | None = None
    may_hang: bool = False
    """Whether to cut its turn off at a multiple of the first contender's."""
    time_pattern: str = ""
    """Finds the seconds in the output of another's program that reads no requests,
    but runs over and over. Its `build` checks its answer."""


@dataclass(frozen=True)
class OneShot:
    """A contender that starts afresh for each run, as others' programs do."""

    name: str
    run: Callable[[], float]
    """Returns the seconds that it reported. Raises `RunError` if it was wrong."""


Contender = Server | OneShot
Program = Callable[[Sequence[str]], Command]
"""Builds our program with some flags, such as --serial or --simulate=64."""


@dataclass(frozen=True)
class Race:
    ours: Program | None
    """It runs as tpal-elision, tpal-1 and tpal-P, and in the simulator."""
    peers: Sequence[Contender] = ()
    sizes: Sequence[int] = ()
    """The first line that each server reads."""
    checksum: int | None = None
    """If it is not known, all servers must agree with the first."""
    tolerance: int = 0
    """How far apart checksums may be, where fused multiply-add changes them."""

    def require_agreement(self, checksum: int, expected: int) -> None:
        if (checksum - expected + self.tolerance) % 2**64 > 2 * self.tolerance:
            raise RunError(f"gave a wrong answer: {checksum}, not {expected}")


@dataclass(frozen=True)
class Benchmark:
    name: str
    kind: Kind | None
    race: Callable[[Setup], Race]
    synthetic: bool = False
    """It measures one cost in isolation, so no mean includes it."""
    sets: Sequence[str] = ()
    """The names that `--set` finds it by, beside its suite's and its kind."""


class Column(NamedTuple):
    """The time of one of our contenders, over that of the fastest of some others."""

    title: str
    peers: str
    """Names or glob patterns, with commas between."""
    ours: str = "tpal-P"
    """Flags and variables may follow the name, with spaces between."""


OVERHEAD = Column("1 worker / elision", "tpal-elision", "tpal-1")


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    columns: Sequence[Column]
    """By default, only the contenders that these name are run."""
    benchmarks: Sequence[Benchmark]
    batches: int = 2
    """The sets of fresh processes."""
    rounds: int = 4
    """In each batch."""
    simulated: bool = True
    """Whether `--set all` includes it in a simulation."""


def is_ours(contender: str) -> bool:
    return contender.startswith("tpal-")


def matches(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, each) for each in patterns.split(","))
