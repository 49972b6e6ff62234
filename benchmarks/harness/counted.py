"""Runs of our program that no real clock judges: simulated ones, and checks."""

import re
import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness.benchmark import Race, Server, Setup
from benchmarks.harness.contest import our_contender
from benchmarks.harness.process import Run
from benchmarks.harness.results import Simulated, rounded
from benchmarks.harness.tools import RunError, run_process

_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
#: A program that runs more often is so short that its first run is not typical.
_FEW_RUNS = 3


def _run(server: Server, race: Race, count: int) -> tuple[list[Run], str]:
    """Returns the runs of a new process, and what it wrote to stderr."""
    done = run_process(
        *server.build(),
        text=f"{' '.join(map(str, race.sizes))}\n{'r' * count}\n",
        threads=server.threads,
        variables=server.variables,
    )
    return list(map(Run.parse, done.stdout.splitlines()[1:])), done.stderr


def _require_agreement(race: Race, runs: Sequence[Run]) -> None:
    expected = runs[0].checksum if race.checksum is None else race.checksum
    for each in runs:
        race.require_agreement(each.checksum, expected)


def check(race: Race, setup: Setup) -> str:
    """Short strips and counted beats make even a tiny input fork."""
    assert race.ours
    name = "tpal-P --max-strip=4 TPAL_HEARTBEAT=every:7 TPAL_STATS=1"
    runs, counters = _run(our_contender(name, race.ours, setup), race, 2)
    for peer in race.peers:
        if race.checksum is None and peer.name == "serial" and isinstance(peer, Server):
            runs += _run(peer, race, 1)[0]
    _require_agreement(race, runs)
    if not (promotions := re.search(r"promotions=([1-9]\d*)", counters)):
        raise RunError("promoted nothing")
    return f"the right answer, with {promotions[1]} promotions"


def simulate(race: Race, setup: Setup, cases: Sequence[str]) -> dict[str, Simulated]:
    """A case is a number of cores, and then any settings. One core is always run."""

    def run(case: str, warm_ups: int, count: int) -> tuple[Simulated, list[Run]]:
        assert race.ours
        server = our_contender(f"tpal-1 --simulate={case}", race.ours, setup)
        runs, report = _run(server, race, warm_ups + count)
        seconds = statistics.mean(each.seconds for each in runs[warm_ups:])
        return Simulated(rounded(seconds), _largest_loss(report, runs)), runs

    alone, expected = run("1", 0, 1)
    # Short runs differ from one to the next, since the scheduler learns.
    count = max(
        1 if alone.seconds > 0.05 else _FEW_RUNS, min(round(4e-3 / alone.seconds), 4000)
    )
    if count > _FEW_RUNS:
        alone, expected = run("1", count // 2, count)
    with ThreadPoolExecutor(setup.tools.workers) as pool:
        done = list(pool.map(lambda x: run(x, max(1, count // 2), count), cases))
    _require_agreement(race, [*expected, *(x for _, runs in done for x in runs)])
    figures = (each for each, _ in done)
    return {"1": alone._replace(loss=""), **dict(zip(cases, figures, strict=True))}


def _largest_loss(report: str, runs: Sequence[Run]) -> str:
    """Reads the simulator's report, which docs/simulator.md describes."""
    times = re.findall(r"([\d.]+) (\w+) +[\d.]+ +all parallel regions", report)
    in_regions = sum(float(time) * _UNITS[unit] for time, unit in times)
    parallel = min(1, in_regions / sum(each.seconds for each in runs))
    shares = {"serial code": 100 * (1 - parallel)} | {
        name: float(share) * parallel
        for share, name in re.findall(r"^ *([\d.]+)% +(?!program)(\w.*)", report, re.M)
    }
    largest = max(shares, key=shares.__getitem__)
    return f"{largest}, {shares[largest]:.0f}%"
