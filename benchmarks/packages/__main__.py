"""Races the calls of Numba packages under Numba and under TPAL, and prints a table.

Each call gets a new process for each compiler, with no cache, and the two then take
turns. `benchmarks/fetch-packages.sh` fetches the packages.
"""

from __future__ import annotations

import argparse
import multiprocessing
import statistics
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.packages import calls
from benchmarks.packages.server import serve

#: Idle threads of the other process have stopped spinning by then.
_PAUSE_SECONDS = 0.05


def _agree(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, tuple | list):
        return len(ours) == len(theirs) and all(map(_agree, ours, theirs))
    a, b = np.asarray(ours), np.asarray(theirs)
    tolerance = 1e-5 if b.dtype == np.float32 else 1e-8
    is_alike = (a.shape, a.dtype) == (b.shape, b.dtype)
    return is_alike and np.allclose(a, b, tolerance, tolerance, equal_nan=True)


def _race(name: str, folder: Path, rounds: int) -> str:
    context, connections = multiprocessing.get_context("spawn"), []
    for uses_tpal in True, False:
        ours, theirs = context.Pipe()
        context.Process(target=serve, args=(name, uses_tpal, folder, theirs)).start()
        theirs.close()
        connections.append(ours)

    def run(connection: Connection) -> Any:
        time.sleep(_PAUSE_SECONDS)
        connection.send(True)
        return connection.recv()

    try:
        (first, result), (their_first, expected) = map(run, connections)
        for each in result, expected:
            if isinstance(each, RuntimeError):
                return f"| {name} | {each} |"
        pairs = [[run(each)[0] for each in connections] for _ in range(rounds)]
    finally:
        for each in connections:
            each.send(False)
    warm = (1e3 * statistics.median(column) for column in zip(*pairs, strict=True))
    cells = [
        f"{first:.1f}",
        f"{their_first:.1f}",
        *(f"{each:.1f}" for each in warm),
        f"{statistics.median(a / b for a, b in pairs):.2f}",
    ]
    return (
        f"| {name}{' DIFFERS' * (not _agree(result, expected))} | {' | '.join(cells)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packages", type=Path, default=Path("build/packages"))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("names", nargs="*", help="a part of each call's name")
    options = parser.parse_args()
    print("| call | first, s | Numba's | warm, ms | Numba's | ratio |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name in calls.CALLS:
        if any(part in name for part in options.names or [""]):
            print(_race(name, options.packages.resolve(), options.rounds), flush=True)


if __name__ == "__main__":
    main()
