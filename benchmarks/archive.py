"""Writes results as JSON, with every raw sample, and reads them back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.benchmark import Benchmark
from benchmarks.process import Memory, Tuning
from benchmarks.results import Record, Result
from benchmarks.toolchain import SetupError


@dataclass(frozen=True)
class Archive:
    results: Sequence[Result]
    workers: int
    hardware: dict[str, str]

    def write(self, file: Path) -> None:
        benchmarks = {each.benchmark.name: _encode(each) for each in self.results}
        whole = {
            "hardware": self.hardware,
            "workers": self.workers,
            "benchmarks": benchmarks,
        }
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(whole, indent=1) + "\n")


def read(files: Sequence[Path]) -> Archive:
    """A later file's results for a benchmark replace an earlier one's."""
    first, *others = archives = [_read(file) for file in files]
    for file, each in zip(files[1:], others, strict=True):
        if each.workers != first.workers or each.hardware != first.hardware:
            raise SetupError(f"{file} and {files[0]} differ in hardware or workers")
    results = {r.benchmark.name: r for each in archives for r in each.results}
    return Archive(list(results.values()), first.workers, first.hardware)


def _read(file: Path) -> Archive:
    try:
        whole = json.loads(file.read_text())
        results = [_decode(name, each) for name, each in whole["benchmarks"].items()]
        return Archive(results, int(whole["workers"]), dict(whole["hardware"]))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SetupError(f"{file} holds no results of ours: {error!r}") from error


def _encode(result: Result) -> dict[str, Any]:
    return {
        "kind": result.benchmark.kind,
        "sizes": result.benchmark.sizes,
        "regions": result.benchmark.regions,
        "contenders": {
            name: {
                "seconds": record.seconds,
                "memory": (memory := result.memory(name)) and memory._asdict(),
                "tuning": record.tuning and record.tuning._asdict(),
                "errors": record.errors,
                "outclassed": record.outclassed,
            }
            for name, record in result.records.items()
        },
    }


def _decode(name: str, result: dict[str, Any]) -> Result:
    benchmark = Benchmark(
        name,
        result["kind"],
        files=(),
        sizes=tuple(result["sizes"]),
        answer=lambda *sizes: None,
        regions=result["regions"],
    )
    records = {
        name: Record(
            {int(round_): float(time) for round_, time in each["seconds"].items()},
            [Memory(**each["memory"])] if each["memory"] else [],
            each["errors"],
            each["outclassed"],
            each["tuning"] and Tuning(**each["tuning"]),
        )
        for name, each in result["contenders"].items()
    }
    return Result(benchmark, records)
