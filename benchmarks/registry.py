"""Finds the suites in peers/, and chooses among their benchmarks."""

import importlib
import pkgutil
from collections.abc import Sequence

from benchmarks import peers
from benchmarks.harness.benchmark import Benchmark, Suite, matches
from benchmarks.harness.tools import SetupError


def suites() -> list[Suite]:
    modules = pkgutil.iter_modules(peers.__path__, f"{peers.__name__}.")
    imported = (importlib.import_module(each.name) for each in modules)
    return [suite for module in imported for suite in getattr(module, "SUITES", ())]


def by_name(known: Sequence[Suite], patterns: str) -> list[tuple[Suite, Benchmark]]:
    everything = [(suite, each) for suite in known for each in suite.benchmarks]
    for pattern in patterns.split(","):
        if not any(matches(each.name, pattern) for _, each in everything):
            raise SetupError(f"no benchmark matches {pattern!r}: --list names them")
    return [pair for pair in everything if matches(pair[1].name, patterns)]


def sets(known: Sequence[Suite]) -> dict[str, list[str]]:
    """The names of the benchmarks in each set."""
    found: dict[str, list[str]] = {}
    for suite in known:
        for each in suite.benchmarks:
            for name in dict.fromkeys(
                ["all", suite.name, each.kind or "all", *each.sets]
            ):
                found.setdefault(name, []).append(each.name)
    return found
