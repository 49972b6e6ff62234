"""The one routine of Numba's LAPACK wrapper that packages are known to call."""

from __future__ import annotations

from typing import Any

from tpal.numba._missing import find_missing


def solve_in_place(*arguments: Any) -> int:
    """LAPACK's `gesv`, for kernels. The library overloads it."""
    raise TypeError("only a kernel can call this")


class _LAPACK:
    def numba_xgesv(self, dtype: object) -> Any:
        return solve_in_place


def __getattr__(name: str) -> Any:
    return find_missing("numba.np.linalg", name)
