"""`tpal.simulate`: kernels on virtual cores."""

from __future__ import annotations

import json
import operator
import os
import threading
from collections.abc import Mapping
from typing import NamedTuple, Self

from tpal import _runtime

_thread: int | None = None


def is_running() -> bool:
    """Whether this thread's calls are simulated."""
    return _thread == threading.get_ident()


class Region(NamedTuple):
    """The runs of one outermost parallel construct, in simulated seconds."""

    source: str
    runs: int
    #: What one core would take.
    work: float
    time: float

    @property
    def speed_up(self) -> float:
        return self.work / self.time if self.time else 1.0


class Simulation:
    """What `tpal.simulate` returns. Its figures are there after the `with`."""

    #: The longest first.
    regions: list[Region]
    #: All the calls, with their serial code. Python's own time is left out.
    total: Region
    #: Where the cores' time went within the regions, as fractions.
    core_time: dict[str, float]

    def __init__(self, cores: int, costs: str, trace: bytes) -> None:
        self.cores = cores
        self._settings = max(0, min(cores, 2**31)), costs, trace
        self._report = f"A simulation on {cores} cores that has not ended."

    @property
    def speed_up(self) -> float:
        """Of all the calls, over one core."""
        return self.total.speed_up

    def __enter__(self) -> Self:
        global _thread
        _runtime.begin_simulation(*self._settings)
        _thread = threading.get_ident()
        return self

    def __exit__(self, *_: object) -> None:
        global _thread
        _thread = None
        words, figures = map(os.fsdecode, _runtime.end_simulation())
        self._report = words.rstrip()
        report = json.loads(figures)
        *self.regions, _all_regions, self.total = (
            Region(x["source"], x["runs"], x["work_ps"] / 1e12, x["time_ps"] / 1e12)
            for x in report["rows"]
        )
        self.core_time = report["core_time"]

    def __repr__(self) -> str:
        return self._report


def simulate(
    cores: int,
    *,
    costs: Mapping[str, float] | None = None,
    trace: str | os.PathLike[str] | None = None,
) -> Simulation:
    """Runs this thread's kernels on virtual cores, within a `with` statement.

    They give their usual results. Caches, memory bandwidth and NUMA are not
    modelled.

    Args:
        cores: From 1 to 256.
        costs: Changes to the model, in nanoseconds, such as `{"miss": 200}`.
        trace: A file for a trace of the virtual cores.
    """
    changes = ",".join(f"{name}={value}" for name, value in (costs or {}).items())
    return Simulation(operator.index(cores), changes, os.fsencode(trace or ""))
