"""What every Numba program shares, as in ../programs/driver.mlir."""

import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
prange: Callable[..., Iterable[int]] = numba.prange

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")


def serial(function: _Function) -> _Function:
    """Compiles set-up code, or a function that a kernel calls."""
    return _compile(function)


def parallel(function: _Function) -> _Function:
    """Compiles a kernel that uses `prange`."""
    return _compile(function, parallel=True)


def reassociating(function: _Function) -> _Function:
    """Like `parallel`, for a kernel with floating-point reductions to vectorise."""
    return _compile(function, parallel=True, fastmath={"reassoc"})


def _compile(function: _Function, **options: object) -> _Function:
    # NumPy's error model does not test each divisor, and nor does C.
    jit = numba.njit(cache=True, error_model="numpy", **options)
    return cast(_Function, jit(function))


def read_sizes() -> list[int]:
    return [int(word) for word in sys.stdin.readline().split()]


def serve(
    run: Callable[[], _Result],
    checksum: Callable[[_Result], int],
    reset: Callable[[], object] = lambda: None,
) -> None:
    """Times `run` whenever asked, each time after `reset`, until input ends."""

    def report() -> str:
        reset()
        start = time.perf_counter_ns()
        result = run()
        elapsed = time.perf_counter_ns() - start
        return f"{elapsed} {int(checksum(result)) % 2**64}"

    # The first run compiles.
    report()
    print("ready", flush=True)
    for line in sys.stdin:
        print(*(report() for _ in line.strip()), sep="\n", flush=True)


def checksum(values: Array) -> int:
    """Of an array of any shape, whose elements must be whole numbers."""
    return _checksum(values.reshape(-1)) % 2**64


@serial
def _checksum(values: Array) -> int:
    total: Any = 0
    for i in range(values.size):
        total += (2 * i + 1) * np.int64(values[i])
    return int(total)


@serial
def random_below(key: int, bound: int) -> int:
    multiplier, half = np.uint64(0x1E3779B97F4A7C15), np.uint64(32)
    spread = np.uint64(key) * multiplier
    mixed = (spread ^ spread >> half) * multiplier
    return np.int64((mixed >> half) * np.uint64(bound) >> half)  # type: ignore[return-value]


@serial
def tooth(i: int) -> float:
    return 1.0 + i % 8


def empty(shape: int | tuple[int, ...], dtype: type[np.generic]) -> Array:
    """Like `np.empty`, but aligned to a cache line, as the others' arrays are."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def sawtooth(n: int) -> Array:
    vector = empty(n, np.float64)
    vector[:] = 1 + np.arange(n) % 8
    return vector
