"""The main report: the targets, and then a Markdown table for each measure."""

import statistics
from collections.abc import Callable, Sequence

from benchmarks import measures, report, suites
from benchmarks.archive import Archive
from benchmarks.contenders import FORMS, SERIAL, tpal_name
from benchmarks.measures import Measure, workers_phrase
from benchmarks.results import Result

# The constant in the bound on memory: the runtime's own state, the pages of code
# that a first run touches, and the error in Linux's count of resident pages.
_MEMORY_ALLOWANCE_KB = 1024

_Row = dict[str, str]


def markdown(archive: Archive) -> str:
    results, workers = in_order(archive.results), archive.workers
    targets, others = measures.targets(workers), measures.others(workers)
    hardware = "; ".join(f"{name}: {each}" for name, each in archive.hardware.items())
    return "\n\n".join(
        [
            "# Benchmarks",
            f"Workers: {workers}; {hardware}.",
            "A ratio is the median, over the rounds, of one contender's time over "
            "another's in the same round, with quartiles. Lower is better. Serial is "
            "serial C. The best of several rivals is the one with the best median. "
            "No geomean includes the short regions.",
            *_section("Targets", _geomeans(targets, results)),
            *_section("Other geomeans", _geomeans(others, results)),
            *(
                part
                for measure in (*targets, *others)
                for part in _section(measure.title, _ratios(measure, results))
            ),
            *_section(
                f"Speed-up: 1 worker / {workers_phrase(workers)}",
                _speedups(results, workers) if workers > 1 else [],
            ),
            *_section(
                "Growth of peak resident memory over the runs, KB",
                _memory(results, workers),
                f"Bound: {workers} times serial C's, plus {_MEMORY_ALLOWANCE_KB}.",
            ),
            *_section("Tuned settings", _tunings(results)),
            *report.times_sections("Median times, ms", results),
        ]
    )


def in_order(results: Sequence[Result]) -> list[Result]:
    """By kind, and then as in the suites, whatever the order of measuring."""
    places = {name: place for place, name in enumerate(suites.by_name())}
    return sorted(
        results,
        key=lambda each: (
            measures.KINDS.index(each.benchmark.kind),
            places.get(each.benchmark.name, len(places)),
        ),
    )


def _section(title: str, rows: Sequence[_Row], *notes: str) -> list[str]:
    return [f"## {title}", *notes, report.table(rows)] if rows else []


def _geomeans(chosen: Sequence[Measure], results: Sequence[Result]) -> list[_Row]:
    rows = []
    for measure in chosen:
        for column in measure.subjects:
            medians = {
                result.benchmark.name: ratio.median
                for result in results
                if measure.averages(result.benchmark)
                and (ratio := measure.ratio(result, column))
            }
            if medians:
                rows.append(_geomean_row(measure, column, medians))
    return rows


def _geomean_row(measure: Measure, column: str, medians: dict[str, float]) -> _Row:
    geomean = statistics.geometric_mean(medians.values())
    worst = max(medians, key=medians.__getitem__)
    row = {"measure": measure.title, "form": column, "benchmarks": str(len(medians))}
    whole = sum(map(measure.averages, suites.by_name().values()))

    def verdict(value: float, target: float) -> str:
        outcome = "met" if value <= target else "missed"
        return f"{target:.2f}: {outcome}" + (" so far" if len(medians) < whole else "")

    row["geomean"] = f"{geomean:.3f}"
    if measure.target:
        row["benchmarks"] += f" of {whole}"
        row["target"] = verdict(geomean, measure.target)
    row["worst"] = f"{medians[worst]:.3f} ({worst})"
    if measure.worst_target:
        row["worst's target"] = verdict(medians[worst], measure.worst_target)
    return row


def _ratios(measure: Measure, results: Sequence[Result]) -> list[_Row]:
    rows = []
    for result in results:
        cells = {
            column: report.spread_cell(ratio)
            for column in measure.subjects
            if (ratio := measure.ratio(result, column))
        }
        if cells and result.benchmark.kind in measure.kinds:
            if len(measure.baselines) > 1:
                cells["against"] = result.fastest(measure.baselines) or "-"
            rows.append({"benchmark": result.benchmark.name, **cells})
    return rows


def _speedups(results: Sequence[Result], workers: int) -> list[_Row]:
    def cells(result: Result) -> _Row:
        return {
            form: report.spread_cell(ratio)
            for form in FORMS
            if (ratio := result.ratio(tpal_name(form, 1), tpal_name(form, workers)))
        }

    return _rows(results, cells)


def _memory(results: Sequence[Result], workers: int) -> list[_Row]:
    names = [tpal_name(form, count) for count in sorted({1, workers}) for form in FORMS]

    def cells(result: Result) -> _Row:
        serial = result.memory(SERIAL)
        growth = {
            name: memory.resident_growth_kb
            for name in names
            if (memory := result.memory(name))
        }
        if result.benchmark.kind != "recursive" or not serial or not growth:
            return {}
        bound = workers * serial.resident_growth_kb + _MEMORY_ALLOWANCE_KB
        return {
            SERIAL: str(serial.resident_growth_kb),
            **{name: str(size) for name, size in growth.items()},
            "bound": f"{bound}: {'met' if max(growth.values()) <= bound else 'missed'}",
        }

    return _rows(results, cells)


def _tunings(results: Sequence[Result]) -> list[_Row]:
    def cells(result: Result) -> _Row:
        records = result.records.items()
        return {name: str(each.tuning) for name, each in records if each.tuning}

    return _rows(results, cells)


def _rows(results: Sequence[Result], cells: Callable[[Result], _Row]) -> list[_Row]:
    """A row for each result that has any cells."""
    return [
        {"benchmark": result.benchmark.name, **row}
        for result in results
        if (row := cells(result))
    ]
