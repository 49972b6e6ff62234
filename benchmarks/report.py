"""The pieces of Markdown that the reports share."""

from collections.abc import Iterable, Sequence

from benchmarks.contenders import RIVALS, SERIAL, is_rival
from benchmarks.results import Result, Spread


def times_sections(title: str, results: Sequence[Result]) -> list[str]:
    return [f"## {title}", _times_table(results), *notes(results)]


def notes(results: Sequence[Result]) -> list[str]:
    """A section that lists the problems, if there were any."""
    lines = [
        f"- {note}"
        for result in results
        for note in errors(result) + _early_exits(result)
    ]
    return ["\n".join(lines)] if lines else []


def errors(result: Result) -> list[str]:
    return [
        f"{result.benchmark.name}, {name}: {error}"
        for name, record in result.records.items()
        for error in dict.fromkeys(record.errors)
    ]


def _early_exits(result: Result) -> list[str]:
    names = ", ".join(name for name, each in result.records.items() if each.outclassed)
    note = f"{result.benchmark.name}: far slower than serial code, so run less: {names}"
    return [note] if names else []


def _times_table(results: Sequence[Result]) -> str:
    seen = dict.fromkeys(name for result in results for name in result.records)
    known = [name for name in (SERIAL, *RIVALS) if name in seen]
    names = known + sorted(
        (name for name in seen if name not in known), key=is_rival, reverse=True
    )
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


def spread_cell(ratio: Spread | None) -> str:
    if ratio is None:
        return "-"
    if ratio.lower_quartile == ratio.upper_quartile:
        return f"{ratio.median:.{3 if ratio.median < 0.1 else 2}f}"
    return f"{ratio.median:.2f} ({ratio.lower_quartile:.2f}-{ratio.upper_quartile:.2f})"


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
