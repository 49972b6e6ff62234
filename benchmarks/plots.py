"""Draws results as SVG. The same results always give the same bytes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from benchmarks.harness.benchmark import Column, Suite
from benchmarks.harness.results import Results, ratio

#: A label, the contenders of which it shows the fastest, a marker and a colour.
_SERIES = [
    ("OpenMP or oneTBB, tuned for each input", "openmp-*,tbb-*", "s", "#7db8e0"),
    ("OpenMP, untuned", "openmp-default", "x", "#444444"),
    ("TPAL, untuned", "tpal-P", ".", "#c8201e"),
]


def _headline(results: Results, names: Sequence[str]) -> Figure | None:
    def speed_up(name: str, contenders: str) -> float | None:
        return ratio(results.timed.get(name, {}), Column("", contenders, "serial"))

    names = [x for x in names if all(speed_up(x, each[1]) for each in _SERIES)]
    if not names:
        return None
    figure = Figure((9, 3.4), layout="constrained")
    axes = figure.subplots()
    for label, contenders, marker, colour in _SERIES:
        heights = [speed_up(each, contenders) or 0 for each in names]
        axes.plot(names, heights, marker, color=colour, label=label, markersize=8)
    axes.axhline(1, color="black", linewidth=0.6)
    axes.set_xticks(names, names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set(
        ylabel="speed-up over serial C++", ylim=(0, None), xlim=(-0.6, len(names) - 0.4)
    )
    axes.set_title(
        f"On {results.machine['workers']} cores (higher is better)", loc="left"
    )
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 0.98),
        ncols=3,
        frameon=False,
        handletextpad=0,
        columnspacing=1,
    )
    return figure


def _scaling(results: Results, names: Sequence[str]) -> Figure | None:
    curves = {
        name: {int(x): runs["1"].seconds / runs[x].seconds for x in runs if x.isdigit()}
        for name in names
        if (runs := results.simulated.get(name))
    }
    if not curves:
        return None
    most = max(map(max, curves.values()))
    ranked = sorted(curves, key=lambda name: -curves[name].get(most, 0))
    named = dict.fromkeys(ranked[(len(ranked) - 1) * each // 4] for each in range(5))
    figure = Figure((6, 3.8), layout="constrained")
    axes = figure.subplots()
    for name in [*(each for each in ranked if each not in named), *named]:
        cores, speed_ups = zip(*sorted(curves[name].items()), strict=True)
        if name in named:
            axes.plot(cores, speed_ups, ".-", label=name)
        else:
            axes.plot(cores, speed_ups, color="#cccccc", linewidth=0.6)
    axes.plot([1, most], [1, most], ":", color="black", label="ideal")
    axes.set(xlabel="simulated cores", ylabel="speed-up over one core")
    axes.set_title(f"Simulated scaling of {len(ranked)} programs", loc="left")
    axes.legend(title="the best, the quartiles and the worst", frameon=False)
    return figure


def draw(results: Results, suites: Sequence[Suite], folder: Path) -> None:
    names = [x.name for suite in suites for x in suite.benchmarks if not x.synthetic]
    style: dict[Any, Any] = {
        # Text stays text, which keeps the files small, and identifiers are not random.
        "svg.fonttype": "none",
        "svg.hashsalt": "tpal",
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    for name, plot in ("headline", _headline), ("scaling", _scaling):
        file = folder / f"{name}.svg"
        # An earlier run's plot must not pass for this one's.
        file.unlink(missing_ok=True)
        with matplotlib.rc_context(style):
            if figure := plot(results, names):
                figure.savefig(file, metadata={"Date": None, "Creator": None})
