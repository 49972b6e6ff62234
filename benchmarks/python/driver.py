"""One contender: the other side of the conversation in benchmarks/process.py.

Usage: driver.py {tpal,numba,serial} KERNEL ARRAYS.npz

The arrays are the answer and then the arguments. A checksum counts wrong elements.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import tpal
from benchmarks.python import kernels


def _compile(compiler: str, function: Callable[..., None]) -> Any:
    if compiler != "numba":
        return tpal.jit(function, serial=compiler == "serial")
    import numba

    vars(kernels)["prange"] = numba.prange
    # A kernel's reductions are reassociated too, and its divisors are not tested.
    return numba.njit(
        parallel=True, cache=True, fastmath={"reassoc"}, error_model="numpy"
    )(function)


def _count_wrong(
    out: kernels.Array, answer: kernels.Array, slack: kernels.Array
) -> int:
    """Overwrites `out`, since fresh memory would cost more than the run did."""
    out -= answer
    return out.size - int(np.count_nonzero(np.abs(out, out) <= slack))


def main(compiler: str, name: str, path: str) -> None:
    with np.load(path) as arrays:
        answer, *arguments = (a if a.ndim else a.item() for a in arrays.values())
    kernel = _compile(compiler, getattr(kernels, name))
    slack = 1e-9 * (1 + np.abs(answer))
    # The runs of a turn follow one another at once, and are checked afterwards.
    outs = [np.empty_like(answer) for _ in range(2)]
    kernel(outs[0], *arguments)
    sys.stdin.readline()
    print("ready", flush=True)

    for line in sys.stdin:
        turn = outs[: line.count("r")]
        for out in turn:
            out.fill(np.nan)
        times = []
        for out in turn:
            start = time.perf_counter_ns()
            kernel(out, *arguments)
            times.append(time.perf_counter_ns() - start)
        for elapsed, out in zip(times, turn, strict=True):
            print(elapsed, _count_wrong(out, answer, slack), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
