"""NumPy's functions that rearrange elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._frontend.library.prelude.checks import require
from tpal._intrinsics import prange


def _linspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True) -> Any:
    result = np.empty(num, np.result_type(start, stop, 1.0))
    step = (stop * 1.0 - start) / max(num - bool(endpoint), 1)
    for i in prange(num):
        result[i] = i * step + start
    if endpoint and num > 1:
        result[-1] = stop
    return result


def _repeat(a: Any, repeats: Any) -> Any:
    items = np.ravel(a)
    counts = np.full(len(items), repeats)
    if np.any(counts < 0):
        raise ValueError("repeats may not be negative")
    result, at = np.empty(counts.sum(), items.dtype), 0
    for i in range(len(items)):
        for _ in range(counts[i]):
            result[at] = items[i]
            at += 1
    return result


def _roll(a: Any, shift: Any) -> Any:
    items = a.ravel()
    split = -int(shift) % max(len(items), 1)
    return np.concatenate((items[split:], items[:split])).reshape(a.shape)


def _append(arr: Any, values: Any) -> Any:
    return np.concatenate((np.ravel(arr), np.ravel(values)))


def _tile(a: Any, reps: Any) -> Any:
    require(np.ndim(a) == 1 and np.ndim(reps) == 0, "a vector and a count")
    return np.full((reps, len(a)), a).ravel()


def _take(a: Any, indices: Any) -> Any:
    return a.ravel()[indices]


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.append: _append,
    np.linspace: _linspace,
    np.repeat: _repeat,
    np.roll: _roll,
    np.take: _take,
    np.tile: _tile,
}
