"""Formats results as Markdown and as JSON."""

import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from benchmarks.contenders import ELISION, FORMS, SERIAL, is_upstream, tpal_name
from benchmarks.results import Record, Result, Spread
from benchmarks.suite import Kind

_Baseline = Literal["upstream serial", "elision", "fastest upstream"]


@dataclass(frozen=True)
class _Comparison:
    workers: int
    baseline: _Baseline
    kind: Kind | None = None
    geomean_target: float | None = None
    worst_target: float | None = None

    def title(self) -> str:
        workers = "1 worker" if self.workers == 1 else f"{self.workers} workers"
        return f"{workers} / {self.baseline}" + (f", {self.kind}" if self.kind else "")

    def ratio(self, result: Result, form: str) -> Spread | None:
        baselines = {
            "upstream serial": SERIAL,
            "elision": ELISION,
            "fastest upstream": result.fastest_upstream(),
        }
        return result.ratio(tpal_name(form, self.workers), baselines[self.baseline])


def markdown(results: Sequence[Result], workers: int) -> str:
    sections = times_sections("Median times, ms", results)
    for form in FORMS:
        names = {tpal_name(form, 1), tpal_name(form, workers)}
        if any(names & result.records.keys() for result in results):
            sections += [
                f"## TPAL with `--prppt={form}`",
                "Medians of paired time ratios, with quartiles. Lower is better.",
                _ratios_table(results, form, workers),
                _targets_table(results, form, workers),
            ]
    return "\n\n".join(sections)


def times_sections(title: str, results: Sequence[Result]) -> list[str]:
    return [f"## {title}", _times_table(results), *notes(results)]


def notes(results: Sequence[Result]) -> list[str]:
    """A section that lists the problems, if there were any."""
    lines = [f"- {note}" for result in results for note in problems(result)]
    return ["\n".join(lines)] if lines else []


def raw_json(results: Sequence[Result], workers: int) -> str:
    benchmarks = {
        result.benchmark.name: {
            "kind": result.benchmark.kind,
            "sizes": result.benchmark.sizes,
            "cutoffs": result.cutoffs,
            "contenders": {name: asdict(each) for name, each in result.records.items()},
        }
        for result in results
    }
    return json.dumps({"workers": workers, "benchmarks": benchmarks}, indent=2) + "\n"


def problems(result: Result) -> list[str]:
    return [
        f"{result.benchmark.name}, {name}: {problem}"
        for name, record in result.records.items()
        for problem in _problems_of(record)
    ]


def _problems_of(record: Record) -> list[str]:
    early_exit = ["far slower than serial code, so not run again"]
    return record.errors + (early_exit if record.outclassed else [])


def _times_table(results: Sequence[Result]) -> str:
    seen = dict.fromkeys(name for result in results for name in result.records)
    names = sorted(n for n in seen if is_upstream(n) and n != SERIAL)
    names = [SERIAL, *names, *(n for n in seen if not is_upstream(n))]
    rows = [
        [_label(result), *(_time_cell(result, name) for name in names)]
        for result in results
    ]
    return _table(["benchmark", *names], rows)


def _label(result: Result) -> str:
    benchmark, serial = result.benchmark, result.median_seconds(SERIAL)
    if benchmark.regions and serial:
        return f"{benchmark.name} ({serial / benchmark.regions * 1e6:.3g} µs)"
    return benchmark.name


def _time_cell(result: Result, name: str) -> str:
    if name not in result.records:
        return "-"
    seconds = result.median_seconds(name)
    return "no result" if seconds is None else f"{seconds * 1e3:.2f}"


def _ratios_table(results: Sequence[Result], form: str, workers: int) -> str:
    columns = [
        _Comparison(1, "upstream serial"),
        _Comparison(1, "elision"),
        _Comparison(workers, "fastest upstream"),
    ]
    rows = [
        [
            result.benchmark.name,
            *(spread_cell(column.ratio(result, form)) for column in columns),
            result.fastest_upstream() or "-",
        ]
        for result in results
    ]
    titles = [column.title() for column in columns]
    return _table(["benchmark", *titles, "fastest upstream"], rows)


def spread_cell(ratio: Spread | None) -> str:
    if ratio is None:
        return "-"
    if ratio.lower_quartile == ratio.upper_quartile:
        return f"{ratio.median:.{3 if ratio.median < 0.1 else 2}f}"
    return f"{ratio.median:.2f} ({ratio.lower_quartile:.2f}-{ratio.upper_quartile:.2f})"


def _targets_table(results: Sequence[Result], form: str, workers: int) -> str:
    comparisons = [
        _Comparison(1, "upstream serial", geomean_target=1.05, worst_target=1.15),
        _Comparison(1, "elision"),
        _Comparison(workers, "fastest upstream", "regular", geomean_target=1.05),
        _Comparison(workers, "fastest upstream", "irregular", geomean_target=0.95),
    ]
    rows = []
    for comparison in comparisons:
        eligible = [r for r in results if comparison.kind in (None, r.benchmark.kind)]
        medians = {
            result.benchmark.name: ratio.median
            for result in eligible
            if (ratio := comparison.ratio(result, form))
        }
        if medians:
            rows.append(_target_row(comparison, medians, len(eligible)))
    header = ["ratio", "benchmarks", "geomean", "target", "worst", "target"]
    return _table(header, rows)


def _target_row(
    comparison: _Comparison, medians: dict[str, float], eligible: int
) -> list[str]:
    def verdict(value: float, target: float | None) -> str:
        if target is None:
            return "-"
        if len(medians) < eligible:
            return f"{target}: incomplete"
        return f"{target}: {'met' if value <= target else 'missed'}"

    geomean = statistics.geometric_mean(medians.values())
    worst = max(medians, key=medians.__getitem__)
    return [
        comparison.title(),
        str(len(medians)),
        f"{geomean:.3f}",
        verdict(geomean, comparison.geomean_target),
        f"{medians[worst]:.3f} ({worst})",
        verdict(medians[worst], comparison.worst_target),
    ]


def table(rows: Sequence[dict[str, str]]) -> str:
    """Each row gives its cells by the titles of their columns, and may lack some."""
    fullest_first = sorted(rows, key=len, reverse=True)
    header = list(dict.fromkeys(title for row in fullest_first for title in row))
    return _table(header, [[row.get(title, "-") for title in header] for row in rows])


def _table(header: list[str], rows: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]

    def line(cells: Iterable[str]) -> str:
        padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, ["-" * width for width in widths], *rows]))
