"""The runtime's settings and counters, which the whole process shares."""

from __future__ import annotations

import operator
from typing import NamedTuple

from tpal import _runtime


class Heartbeat(NamedTuple):
    """Where beats come from, and their period."""

    source: str
    period_us: float


def get_num_threads() -> int:
    """Returns how many threads work on a call, counting the one that makes it."""
    return _runtime.get_num_workers()


def get_thread_id() -> int:
    """In a kernel's `prange`, returns a number below `get_num_threads()`.

    No two iterations that run at once have the same. Anywhere else it returns 0.
    """
    return 0


def set_num_threads(count: int) -> None:
    """Sets how many threads work on a call, counting the one that makes it."""
    _runtime.set_num_workers(max(-1, min(operator.index(count), 2**31 - 1)))


def get_heartbeat() -> Heartbeat:
    """Returns the heartbeat, such that `set_heartbeat(*heartbeat)` restores it."""
    return Heartbeat(_runtime.get_heartbeat(), _runtime.get_period_us())


def set_heartbeat(source: str | None = None, period_us: float | None = None) -> None:
    """Sets what TPAL_HEARTBEAT and TPAL_HEARTBEAT_US set. None keeps a value.

    Raises ValueError, and changes nothing, if either is refused.
    """
    if not isinstance(source, str | None):
        raise TypeError(f"source must be a str such as 'demand', not {source!r}")
    old_period = _runtime.get_period_us()
    if period_us is not None:
        _runtime.set_period_us(float(period_us))
    try:
        if source is not None:
            _runtime.set_heartbeat(source)
    except ValueError:
        _runtime.set_period_us(old_period)
        raise


def stats() -> dict[str, int]:
    """Returns the counters that TPAL_STATS prints, as totals so far."""
    return {"workers": get_num_threads(), **_runtime.get_counters()}


def reset_stats() -> None:
    """Sets the counters to zero."""
    _runtime.reset_counters()
