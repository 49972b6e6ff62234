"""Results as Markdown."""

import statistics
from collections.abc import Callable, Iterable, Sequence

from benchmarks.harness.benchmark import Column, Suite
from benchmarks.harness.results import Record, Results, ratio, ratios

Row = dict[str, str]


def table(rows: Sequence[Row], titles: Iterable[str] = ()) -> str:
    """Has the columns that some row has, with `titles` first."""
    used = [title for row in rows for title in row]
    order = [each for each in dict.fromkeys([*titles, *used]) if each in used]
    lines = [
        order,
        ["---"] * len(order),
        *([x.get(y, "-") for y in order] for x in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def figure(number: float) -> str:
    if number < 0.1:
        return f"{number:.2g}"
    return f"{number:.{2 if number < 10 else 1 if number < 100 else 0}f}"


def medians(results: Results, suite: Suite, column: Column) -> dict[str, float]:
    """The column's figures that count for a mean, by benchmark."""
    names = (each.name for each in suite.benchmarks if not each.synthetic)
    found = {x: ratio(results.timed.get(x, {}), column) for x in names}
    return {name: each for name, each in found.items() if each}


def variation(name: str) -> Column:
    """The column of one of our contenders whose name has settings."""
    base, settings = name.split(maxsplit=1)
    return Column(f"`{settings}` / {base}", base, name)


def _ratio_table(results: Results, suite: Suite, quartiles: bool) -> str:
    timed = [each for each in suite.benchmarks if each.name in results.timed]
    names = dict.fromkeys(x for each in timed for x in results.timed[each.name])
    shown = {column.ours for column in suite.columns}
    columns = [
        *suite.columns,
        *(variation(x) for x in names if " " in x and x not in shown),
    ]
    rows = []
    for benchmark in timed:
        records = results.timed[benchmark.name]
        row = {"benchmark": benchmark.name + " †" * benchmark.synthetic}
        if seconds := records.get("tpal-P", Record()).median:
            row["ms"] = figure(seconds * 1e3)
        for column in columns:
            if found := ratios(records, column):
                row[column.title] = figure(statistics.median(found))
                if quartiles and found[1:]:
                    low, _, high = statistics.quantiles(found, method="inclusive")
                    row[column.title] += f" ({figure(low)}-{figure(high)})"
        rows.append(row)
    counted = {x.title: medians(results, suite, x).values() for x in columns}
    for title, summarise in ("geomean", statistics.geometric_mean), ("worst", max):
        if cells := {x: figure(summarise(y)) for x, y in counted.items() if len(y) > 1}:
            rows.append({"benchmark": f"**{title}**", **cells})
    return table(rows, ["benchmark", "ms", *counted])


def suite_section(results: Results, suite: Suite, quartiles: bool = False) -> str:
    """Its table of ratios, and who failed."""
    failures = "\n".join(
        f"- {benchmark.name}: no result from `{name}`: {record.error}"
        for benchmark in suite.benchmarks
        for name, record in results.timed.get(benchmark.name, {}).items()
        if record.error
    )
    return f"{_ratio_table(results, suite, quartiles)}\n\n{failures}".strip()


def simulated_table(results: Results, suites: Sequence[Suite]) -> str:
    """Speed-ups over one core, and beside them the measured one, if it compares."""
    rows, workers = [], str(results.machine["workers"])
    for name in (each.name for suite in suites for each in suite.benchmarks):
        if not (runs := dict(results.simulated.get(name, {}))):
            continue
        alone, records = runs.pop("1").seconds, results.timed.get(name, {})
        row = {"benchmark": name, "1 core, ms": figure(alone * 1e3)}
        for case, run in runs.items():
            cores, *settings = case.split()
            row[" ".join([cores, "cores", *settings])] = figure(alone / run.seconds)
        if workers in runs and (real := ratio(records, Column("", "tpal-P", "tpal-1"))):
            row["measured: 1 core, ms"] = figure((records["tpal-1"].median or 0) * 1e3)
            row[f"measured: {workers} cores"] = figure(real)
        if cores := "64" if "64" in runs else next(reversed(runs), ""):
            row[f"largest loss on {cores}"] = runs[cores].loss
        rows.append(row)
    return table(rows)


_DETAILS: dict[str, Callable[[Record], object]] = {
    "Median times, ms": lambda each: each.median and figure(each.median * 1e3),
    "Tuned settings": lambda each: each.tuning,
    "Growth of peak resident memory, KB": lambda each: each.growth_kb,
}


def markdown(results: Results, suites: Sequence[Suite]) -> str:
    parts = [", ".join(f"{key}: {value}" for key, value in results.machine.items())]
    if results.timed:
        parts.append(
            "A ratio is TPAL's time over another's: the median of the rounds, with "
            "quartiles. Lower is better. No mean includes a synthetic benchmark (†)."
        )
    for suite in suites:
        if not (names := [x.name for x in suite.benchmarks if x.name in results.timed]):
            continue
        parts += [f"## {suite.title}", suite_section(results, suite, quartiles=True)]
        for title, get in _DETAILS.items():
            rows = [
                {"benchmark": name, **cells}
                for name in names
                if (
                    cells := {
                        x: str(get(y)) for x, y in results.timed[name].items() if get(y)
                    }
                )
            ]
            parts += [f"### {title}", table(rows)] * bool(rows)
    if results.simulated:
        parts += ["## Simulated speed-ups", simulated_table(results, suites)]
    return "\n\n".join(filter(None, parts))
