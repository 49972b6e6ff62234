"""Rewrites the manual's tables and plots from the stored results.

It fills in what lies between `<!-- results: NAME -->` and `<!-- end -->`, where NAME is
a suite's, "machine", "simulated" or "headline".
"""

import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from benchmarks import plots, registry
from benchmarks.harness import report
from benchmarks.harness.benchmark import Suite
from benchmarks.harness.results import STORED, Results
from benchmarks.harness.tools import ROOT

PAGES = ROOT / "README.md", ROOT / "docs/performance.md"

#: What runs and what it is compared with; the suites; and the title of their column.
_HEADLINES = [
    (
        "Loops and recursion",
        "OpenMP or oneTBB, tuned for each input",
        "loops recursion",
        "/ tuned",
    ),
    (
        "Loops and recursion",
        "OpenMP or oneTBB, untuned",
        "loops recursion",
        "/ untuned",
    ),
    (
        "Loops and recursion, on one core",
        "serial C++",
        "loops recursion",
        "1 worker / C++",
    ),
    ("Python kernels", "the hand-tuned programs of PBBS", "pbbs", "/ PBBS"),
    ("Python kernels", "the hand-tuned programs of BOTS", "bots", "/ BOTS"),
    ("Python loops", "Numba", "python", "/ Numba"),
    ("NPBench", "NumPy or Numba", "npbench", "NumPy's variant / best"),
    ("Models", "ONNX Runtime", "models", "/ ONNX Runtime"),
]


def _machine(results: Results) -> str:
    return "{workers} cores ({processor})".format_map(results.machine)


def _headline(results: Results, suites: Sequence[Suite]) -> str:
    rows = []
    for programs, peer, names, title in _HEADLINES:
        figures = [
            each
            for suite in suites
            for column in suite.columns
            if suite.name in names.split() and column.title == title
            for each in report.medians(results, suite, column).values()
        ]
        if figures:
            row = {"programs": f"{programs} ({len(figures)})", "compared with": peer}
            row["geomean"] = report.figure(statistics.geometric_mean(figures))
            rows.append(row | {"worst": report.figure(max(figures))})
    return (
        f"TPAL's time divided by the other's, on {_machine(results)}. Lower is better. "
        "Where two are named, the faster counts.\n\n" + report.table(rows)
    )


def updated(page: Path) -> str:
    results, suites = Results.read([STORED]), registry.suites()
    blocks = {
        "machine": f"These results are from {_machine(results)}.",
        "headline": _headline(results, suites),
        "simulated": report.simulated_table(results, suites),
        **{each.name: report.suite_section(results, each) for each in suites},
    }
    return re.sub(
        r"(<!-- results: (\S+) -->\n).*?(?=<!-- end -->)",
        lambda found: f"{found[1]}\n{blocks[found[2]] or 'Not measured.'}\n\n",
        page.read_text(),
        flags=re.S,
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(updated(page))
    plots.draw(Results.read([STORED]), registry.suites(), ROOT / "docs/plots")
