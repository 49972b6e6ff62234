"""Formats the fork-join benchmarks' results as Markdown."""

from collections.abc import Sequence

from benchmarks.contenders import FORMS, SERIAL, tpal_name
from benchmarks.fork_join import LEAST_SPEEDUP_OF_TWO, Recursion
from benchmarks.peers import PEERS
from benchmarks.report import spread_cell, table, times_sections
from benchmarks.results import Result

# The constant in the bound on memory: the runtime's own state, the pages of code
# that a first run touches, and the error in Linux's count of resident pages.
_MEMORY_ALLOWANCE_KB = 1024


def markdown(results: Sequence[Result], workers: int) -> str:
    sections = times_sections("Fork-join: median times, ms", results)
    if cutoffs := [_cutoffs_note(result) for result in results if result.cutoffs]:
        sections += ["The best cutoffs, in levels of recursion:", "\n".join(cutoffs)]
    for form in FORMS:
        names = {tpal_name(form, 1), tpal_name(form, workers)}
        if any(names & result.records.keys() for result in results):
            sections += [
                f"## Fork-join with `--prppt={form}`",
                "Medians of paired time ratios, with quartiles. An uncut peer has one "
                "run.",
                table([_ratios_row(result, form, workers) for result in results]),
                "Growth of peak resident memory over the runs, KB. The target is "
                f"{workers} times serial C's, plus {_MEMORY_ALLOWANCE_KB}.",
                table([_memory_row(result, form, workers) for result in results]),
            ]
    return "\n\n".join(sections)


def _cutoffs_note(result: Result) -> str:
    cutoffs = ", ".join(f"{name} {depth}" for name, depth in result.cutoffs.items())
    return f"- {result.benchmark.name}: {cutoffs}"


def _ratios_row(result: Result, form: str, workers: int) -> dict[str, str]:
    assert isinstance(result.benchmark, Recursion)
    one, many = tpal_name(form, 1), tpal_name(form, workers)
    row = {"benchmark": result.benchmark.name}
    if overhead := result.ratio(one, SERIAL):
        most = result.benchmark.most_overhead
        row["1 worker / serial C"] = spread_cell(overhead)
        row["at most"] = _verdict(most, met=overhead.median <= most)
    if workers > 1 and (speedup := result.ratio(one, many)):
        row[f"1 worker / {workers}"] = spread_cell(speedup)
        if workers == 2:
            least = LEAST_SPEEDUP_OF_TWO
            row["at least"] = _verdict(least, met=speedup.median >= least)
    for peer in PEERS:
        if ratio := result.ratio(many, peer):
            row[f"{_workers(workers)} / {peer}"] = spread_cell(ratio)
    return row


def _memory_row(result: Result, form: str, workers: int) -> dict[str, str]:
    row = {"benchmark": result.benchmark.name}
    if serial := result.memory(SERIAL):
        row["serial C"] = str(serial.resident_growth_kb)
    for count in (1, workers):
        if memory := result.memory(tpal_name(form, count)):
            row[_workers(count)] = str(memory.resident_growth_kb)
    if serial and memory:
        most = workers * serial.resident_growth_kb + _MEMORY_ALLOWANCE_KB
        row["at most"] = _verdict(most, met=memory.resident_growth_kb <= most)
    return row


def _workers(count: int) -> str:
    return "1 worker" if count == 1 else f"{count} workers"


def _verdict(target: float, *, met: bool) -> str:
    return f"{target}: {'met' if met else 'missed'}"
