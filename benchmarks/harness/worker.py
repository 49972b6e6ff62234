"""Serves a Python `Trial`, in the conversation that programs/driver.mlir describes.

Usage: worker.py PICKLED_PREPARE {tpal,numba,numpy,none} [FLAG...]
"""

import hashlib
import os
import pickle
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from benchmarks.harness.programs import Trial

# A run of short calls is a burst this long, and its time is their median.
_BURST_SECONDS = 0.01

Timer = Callable[[Trial], tuple[float, Any]]


def _time_burst(trial: Trial) -> tuple[float, Any]:
    times, end = [], time.perf_counter() + _BURST_SECONDS
    while True:
        arguments = trial.arguments()
        start = time.perf_counter()
        result = trial.run(*arguments)
        times.append((stop := time.perf_counter()) - start)
        if stop > end:
            return statistics.median(times), result
        del result, arguments


def _simulate(cores: int, costs: dict[str, float], trial: Trial) -> tuple[float, Any]:
    import tpal

    arguments = trial.arguments()
    with tpal.simulate(cores, costs=costs) as simulation:
        result = trial.run(*arguments)
    print(simulation, file=sys.stderr)
    return simulation.total.time, result


def _configure(compiler: str, flags: Sequence[str]) -> Timer:
    """Changes what `tpal.jit` means, before any program has imported it."""
    if compiler == "none":
        return _time_burst
    import tpal

    names = vars(tpal)
    if compiler == "numpy":
        names["jit"] = lambda function: function
    if compiler == "numba":
        import numba

        # Everything but the assumption that there is no NaN or infinity.
        fast = {"reassoc", "contract", "arcp", "nsz", "afn"}
        names["prange"] = numba.prange
        names["jit"] = numba.njit(
            parallel=True, cache=True, fastmath=fast, error_model="numpy"
        )
    options: dict[str, Any] = {}
    for flag in flags:
        name, _, value = flag.removeprefix("--").partition("=")
        setting = int(value) if value.isdigit() else value or True
        options[name.replace("-", "_")] = setting
    cores, costs = options.pop("simulate", 0), options.pop("simulate_costs", "")
    if options:
        for name in "jit", "compile":
            names[name] = partial(names[name], **options)
    if not cores:
        return _time_burst
    pairs = (each.split("=") for each in costs.split(",") if each)
    return partial(_simulate, cores, {name: float(cost) for name, cost in pairs})


def _digest(result: object) -> bytes:
    arrays: list[pickle.PickleBuffer] = []
    digest = hashlib.sha1(pickle.dumps(result, 5, buffer_callback=arrays.append))
    for each in arrays:
        digest.update(each.raw())
    return digest.digest()


def main(prepare: str, compiler: str, *flags: str) -> None:
    # What the program itself prints must not enter the conversation.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if compiler != "tpal":
        warnings.simplefilter("ignore")
    timer = _configure(compiler, flags)
    trial: Trial = pickle.loads(bytes.fromhex(prepare))()
    checksums: dict[bytes, int] = {}

    def run() -> str:
        seconds, result = timer(trial)
        if (digest := _digest(result)) not in checksums:
            if not trial.check(result):
                return "a wrong answer"
            checksums[digest] = trial.checksum(result)
        return f"{round(seconds * 1e9)} {checksums[digest]}"

    # The first call compiles, which is part of setting up.
    if timer is _time_burst:
        trial.run(*trial.arguments())
    sys.stdin.readline()
    print("ready", file=replies, flush=True)
    for line in sys.stdin:
        print(*[run() for _ in line.strip()], sep="\n", file=replies, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
