"""There is no GPU, which packages ask before they use one."""

from __future__ import annotations

from typing import Any

from tpal.numba._missing import find_missing, make_refusing_decorator

jit = make_refusing_decorator("CUDA", "use the package's version for CPUs")


def is_available() -> bool:
    return False


def list_devices() -> list[object]:
    return []


def __getattr__(name: str) -> Any:
    return find_missing(__name__, name)
