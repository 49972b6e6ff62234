"""Samples, and the statistics drawn from them."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from benchmarks.benchmark import Benchmark
from benchmarks.contenders import is_rival
from benchmarks.process import Memory, Tuning


class Spread(NamedTuple):
    lower_quartile: float
    median: float
    upper_quartile: float


@dataclass
class Record:
    """What one contender did on one benchmark."""

    seconds: dict[int, float] = field(default_factory=dict)
    """The timed run of each round that it finished."""
    memory: list[Memory] = field(default_factory=list)
    """What it had used by the end of each of those rounds."""
    errors: list[str] = field(default_factory=list)
    outclassed: bool = False
    """It was so much slower than serial code that it left early."""
    tuning: Tuning | None = None


@dataclass
class Result:
    benchmark: Benchmark
    records: dict[str, Record]

    def median_seconds(self, name: str) -> float | None:
        samples = self._samples(name)
        return statistics.median(samples.values()) if samples else None

    def memory(self, name: str) -> Memory | None:
        """The most that any of its processes used."""
        if not self._samples(name) or not self.records[name].memory:
            return None
        return Memory(*map(max, zip(*self.records[name].memory, strict=True)))

    def fastest(self, names: Iterable[str]) -> str | None:
        """By medians: taking each round's fastest would add up everyone's luck."""
        medians = {name: time for name in names if (time := self.median_seconds(name))}
        return min(medians, key=medians.__getitem__, default=None)

    def ratio(self, name: str | None, baseline: str | None) -> Spread | None:
        """Times over the baseline's in the same round, which cancels drift."""
        over, under = self._samples(name), self._samples(baseline)
        ratios = [over[round_] / under[round_] for round_ in over.keys() & under.keys()]
        if not ratios:
            return None
        if len(ratios) == 1:
            return Spread(ratios[0], ratios[0], ratios[0])
        return Spread(*statistics.quantiles(ratios, method="inclusive"))

    def failed(self) -> bool:
        """Whether TPAL, or the serial code that it is checked against, failed."""
        return any(
            record.errors for name, record in self.records.items() if not is_rival(name)
        )

    def _samples(self, name: str | None) -> dict[int, float]:
        return self.records[name].seconds if name in self.records else {}
