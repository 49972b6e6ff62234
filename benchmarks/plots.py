"""Draws results after Figures 6 to 8 of the TPAL paper, beside their JSON file.

The same results always give the same bytes.
"""

import argparse
import statistics
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from benchmarks import archive, summary
from benchmarks.contenders import BEST_PEERS, ELISION, MLIR, NUMBA, SERIAL, tpal_name
from benchmarks.measures import KINDS, workers_phrase
from benchmarks.results import Result, Spread
from benchmarks.toolchain import SetupError

_GREY, _PURPLE, _YELLOW = "#9a9a9a", "#a77bbd", "#e3c44a"
_LIGHT_BLUE, _BLUE = "#a6cee3", "#1f78b4"
_LIGHT_GREEN, _GREEN = "#b2df8a", "#33a02c"
_RED, _ORANGE = "#c8201e", "#fb9a4b"

_WIDTH_INCHES, _PANEL_INCHES, _HEADING_INCHES = 10, 2.1, 0.8
_LEAST_GROUPS = 6
_GROUP_WIDTH = 0.82
_LOW_BAR = 0.1
_LABEL_CHARACTERS = 11


class _Series(NamedTuple):
    label: str
    colour: str
    contenders: Sequence[str]
    """It shows whichever of these has the best median."""


@dataclass(frozen=True)
class _Plot:
    name: str
    title: str
    series: Sequence[_Series]
    baselines: Sequence[str] = (SERIAL,)
    is_speedup: bool = False
    is_logarithmic: bool = False

    def ratio(self, result: Result, series: _Series) -> Spread | None:
        pair = result.fastest(series.contenders), result.fastest(self.baselines)
        return result.ratio(*(reversed(pair) if self.is_speedup else pair))


def _plots(workers: int) -> list[_Plot]:
    def tpal(count: int) -> list[_Series]:
        return [
            _Series("TPAL, rollforward", _RED, [tpal_name("rollforward", count)]),
            _Series("TPAL, poll", _ORANGE, [tpal_name("poll", count)]),
        ]

    return [
        _Plot(
            "one-worker",
            "Time on 1 worker over serial C, all untuned (lower is better)",
            [
                _Series("OpenMP", _LIGHT_BLUE, ["openmp-default-1"]),
                _Series("oneTBB", _LIGHT_GREEN, ["tbb-default-1"]),
                *tpal(1),
            ],
            is_logarithmic=True,
        ),
        _Plot(
            "speedup",
            f"Speed-up on {workers_phrase(workers)} over serial C (higher is better)",
            [
                _Series("best upstream MLIR", _PURPLE, MLIR),
                _Series("Numba", _YELLOW, [NUMBA]),
                _Series("OpenMP", _LIGHT_BLUE, ["openmp-default"]),
                _Series("OpenMP, tuned", _BLUE, ["openmp-tuned"]),
                _Series("oneTBB", _LIGHT_GREEN, ["tbb-default"]),
                _Series("oneTBB, tuned", _GREEN, ["tbb-tuned"]),
                *tpal(workers),
            ],
            is_speedup=True,
        ),
        _Plot(
            "overhead",
            "TPAL's time on 1 worker over serial C (lower is better)",
            [_Series("serial elision", _GREY, [ELISION]), *tpal(1)],
        ),
        _Plot(
            "against-tuned",
            f"TPAL's time on {workers_phrase(workers)} over the best tuned peer "
            "(lower is better)",
            tpal(workers),
            baselines=BEST_PEERS,
        ),
    ]


def _draw(plot: _Plot, results: Sequence[Result], hardware: str) -> Figure | None:
    """A panel for each kind of benchmark, or None if there is nothing to show."""
    shown = [s for s in plot.series if any(plot.ratio(r, s) for r in results)]
    results = [r for r in results if any(plot.ratio(r, s) for s in shown)]
    panels = [
        panel
        for kind in KINDS
        if (panel := [each for each in results if each.benchmark.kind == kind])
    ]
    if not panels:
        return None
    size = _WIDTH_INCHES, _HEADING_INCHES + _PANEL_INCHES * len(panels)
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(
        f"{plot.title}\n{hardware}; medians of paired ratios, with quartiles"
    )
    groups = max(_LEAST_GROUPS, 1 + max(map(len, panels)))
    for number, panel in enumerate(panels, start=1):
        axes = figure.add_subplot(len(panels), 1, number)
        _draw_bars(axes, plot, shown, panel)
        _label(axes, plot, panel)
        axes.set_xlim(-0.5, groups - 0.5)
    keys = [Patch(color=each.colour, label=each.label) for each in shown]
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _draw_bars(
    axes: Axes, plot: _Plot, shown: Sequence[_Series], results: Sequence[Result]
) -> None:
    width = _GROUP_WIDTH / len(shown)
    # A logarithmic axis has no zero, so its bars start from serial C's time.
    floor = 1 if plot.is_logarithmic else 0
    for number, series in enumerate(shown):
        offset = (number + 0.5) * width - _GROUP_WIDTH / 2
        ratios = {
            group + offset: ratio
            for group, result in enumerate(results)
            if (ratio := plot.ratio(result, series))
        }
        medians = {x: ratio.median for x, ratio in ratios.items()}
        averaged = [
            medians.get(group + offset)
            for group, result in enumerate(results)
            if result.benchmark.is_averaged
        ]
        # Geomeans over different benchmarks would not compare.
        if averaged and all(averaged):
            geomean = statistics.geometric_mean(filter(None, averaged))
            medians[len(results) + offset] = geomean
        heights = [median - floor for median in medians.values()]
        axes.bar(list(medians), heights, width, floor, color=series.colour)
        lows = [ratio.lower_quartile for ratio in ratios.values()]
        highs = [ratio.upper_quartile for ratio in ratios.values()]
        axes.vlines(list(ratios), lows, highs, color="black", linewidth=0.6)
        for x, median in medians.items():
            # Where values would crowd, only a bar that might pass for none has one.
            if len(shown) <= 4 or median < _LOW_BAR:
                top = max(floor, ratios[x].upper_quartile if x in ratios else median)
                _write_value(axes, x, top, median, upright=len(shown) <= 2)


def _write_value(axes: Axes, x: float, y: float, value: float, upright: bool) -> None:
    axes.annotate(
        f"{value:.{3 if value < 0.01 else 2 if value < 10 else 0}f}",
        (x, y),
        xytext=(0, 2),
        textcoords="offset points",
        ha="center",
        va="bottom",
        rotation=0 if upright else 90,
        fontsize=7,
        # It hides the line at 1, which would strike it out.
        bbox={"facecolor": "white", "pad": 0, "linewidth": 0} if 0.7 < y < 1 else None,
    )


def _label(axes: Axes, plot: _Plot, results: Sequence[Result]) -> None:
    names = [_wrapped(each.benchmark.name) for each in results]
    axes.set_xticks(range(len(names) + 1), [*names, "geomean"], fontsize=8)
    axes.axvspan(len(names) - 0.5, len(names) + 0.5, color="#f2f2f2", zorder=0)
    axes.set_ylabel(results[0].benchmark.kind)
    axes.tick_params(axis="x", length=0)
    axes.axhline(1, color="black", linewidth=0.6, linestyle="--")
    axes.grid(axis="y", color="#e4e4e4", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(y=0.05 if plot.is_speedup else 0.25)
    if plot.is_logarithmic:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, 0.5), max(high, 2))
        axes.yaxis.set_major_locator(LogLocator(10 if high > 20 else 2))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def _wrapped(name: str) -> str:
    # Left to itself, textwrap does not break between a hyphen and a digit.
    words = name.replace("-", "- ")
    lines = textwrap.fill(words, _LABEL_CHARACTERS, break_long_words=False)
    return lines.replace(" ", "")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog=".venv/bin/python -m benchmarks.plots", description=__doc__
    )
    parser.add_argument("json", type=Path, help="results of python3 -m benchmarks")
    parser.add_argument("--format", choices=("svg", "png"), default="svg")
    arguments = parser.parse_args()
    try:
        measured = archive.read([arguments.json])
    except (SetupError, OSError) as error:
        parser.exit(2, f"error: {error}\n")

    # Text stays text, which keeps the files small, and identifiers are not random.
    matplotlib.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "tpal", "font.size": 9}
    )
    results = summary.in_order(measured.results)
    for plot in _plots(measured.workers):
        file = arguments.json.with_name(f"{plot.name}.{arguments.format}")
        if figure := _draw(plot, results, measured.hardware["processor"]):
            figure.savefig(file, dpi=130, metadata={"Date": None})
        else:
            # An earlier run's plot must not pass for this one's.
            file.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
