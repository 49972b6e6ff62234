"""The library's functions that are written as kernels.

They are compiled like any other, so a test of a rank or of None costs nothing.
Errors and ops in them are attributed to the call in the user's code.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tpal._frontend.library.prelude import (
    checks,
    linalg,
    making,
    python,
    sorting,
    stats,
)
from tpal._frontend.library.prelude.python import is_integer
from tpal._frontend.library.prelude.sorting import sort_in_place

__all__ = ["FUNCTIONS", "is_integer", "is_kernel", "sort_in_place"]

_MODULES = linalg, making, python, sorting, stats

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    checks.require: checks.emit_require,
    **{key: kernel for module in _MODULES for key, kernel in module.FUNCTIONS.items()},
}


def is_kernel(function: object) -> bool:
    names = getattr(function, "__globals__", None)
    return any(names is vars(module) for module in _MODULES)
