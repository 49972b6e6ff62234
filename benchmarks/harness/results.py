"""Samples, the statistics drawn from them, and the file that keeps them."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness.benchmark import Column, is_ours, matches
from benchmarks.harness.tools import ROOT, SetupError

STORED = ROOT / "benchmarks/results/current.json"


@dataclass
class Record:
    """What one contender did on one benchmark."""

    seconds: list[float | None] = field(default_factory=list)
    """For each round until it left, with None for one that it missed."""
    growth_kb: int = 0
    tuning: str = ""
    error: str = ""

    @property
    def median(self) -> float | None:
        samples = [each for each in self.seconds if each]
        return statistics.median(samples) if samples else None


Records = dict[str, Record]
"""By contender."""


class Simulated(NamedTuple):
    seconds: float
    loss: str
    """What took the most of the cores' time, beside the program itself."""


def ratios(records: Records, column: Column) -> list[float]:
    """One for each round, which cancels drift, and in ascending order."""
    # The fastest is chosen by medians: each round's fastest would add up all luck.
    peers = [x for name, x in records.items() if matches(name, column.peers)]
    best = min(peers, key=lambda each: each.median or float("inf"), default=Record())
    pairs = zip(records.get(column.ours, Record()).seconds, best.seconds, strict=False)
    return sorted(ours / theirs for ours, theirs in pairs if ours and theirs)


def ratio(records: Records, column: Column) -> float | None:
    found = ratios(records, column)
    return statistics.median(found) if found else None


def has_failed(records: Records) -> bool:
    """Whether TPAL, or the serial code that it is checked against, failed."""
    return any(x.error for n, x in records.items() if is_ours(n) or n == "serial")


@dataclass
class Results:
    machine: dict[str, Any]
    timed: dict[str, Records] = field(default_factory=dict)
    """By benchmark."""
    simulated: dict[str, dict[str, Simulated]] = field(default_factory=dict)
    """By benchmark, and then by the number of cores and any settings."""

    def update(self, later: "Results") -> None:
        if later.machine != self.machine:
            raise SetupError("the results differ in processor or workers")
        self.timed |= later.timed
        self.simulated |= later.simulated

    def write(self, file: Path) -> None:
        """As JSON, with a line for each benchmark."""

        def lines(entries: dict[str, Any]) -> str:
            dump = partial(json.dumps, separators=(",", ":"), default=_nonempty)
            return ",\n".join(f'"{x}":{dump(entries[x])}' for x in sorted(entries))

        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            f'{{"machine":{json.dumps(self.machine)},\n'
            f'"timed":{{\n{lines(self.timed)}\n}},\n'
            f'"simulated":{{\n{lines(self.simulated)}\n}}}}\n'
        )

    @staticmethod
    def read(files: Sequence[Path]) -> "Results":
        """A later file's results for a benchmark replace an earlier one's."""
        first, *others = map(_read, files)
        for each in others:
            first.update(each)
        return first


def rounded(seconds: float) -> float:
    return float(f"{seconds:.4g}")


def _nonempty(record: Record) -> dict[str, Any]:
    return {name: value for name, value in asdict(record).items() if value}


def _read(file: Path) -> Results:
    try:
        whole = json.loads(file.read_text("utf-8-sig"))
        results = Results(dict(whole["machine"]))
        for name, records in whole["timed"].items():
            results.timed[name] = {key: Record(**x) for key, x in records.items()}
        for name, runs in whole["simulated"].items():
            results.simulated[name] = {key: Simulated(*x) for key, x in runs.items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SetupError(f"{file} holds no results ({error!r})") from None
    return results
