"""`jitclass`, which raises when its class is called."""

from __future__ import annotations

from typing import Any

from tpal.numba._missing import find_missing, make_refusing_decorator

jitclass = make_refusing_decorator(
    "`jitclass`", "use a named tuple of arrays, and kernels that take it"
)


def __getattr__(name: str) -> Any:
    return find_missing(__name__, name)
