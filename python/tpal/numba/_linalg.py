"""The one routine of Numba's LAPACK wrapper that packages are known to call."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.extending import overload, overload_attribute
from tpal.numba._missing import find_missing
from tpal.types import Array


def _solve_in_place(
    kind: int, n: int, count: int, a: Any, lda: int, pivots: Any, b: Any, ldb: int
) -> int:
    """LAPACK's `gesv`, which takes any buffer to be in Fortran's order."""
    matrix = (a.T if a.flags.c_contiguous else a).reshape(n, n)
    sides = (b.T if b.flags.f_contiguous else b).reshape(count, n).T
    try:
        sides[...] = np.linalg.solve(matrix, sides)
    except np.linalg.LinAlgError:
        return 1
    return 0


class _LAPACK:
    def numba_xgesv(self, dtype: object) -> Any:
        return _solve_in_place


overload(_solve_in_place)(lambda *types: _solve_in_place)
overload_attribute("ctypes")(lambda a: (lambda a: a) if isinstance(a, Array) else None)


def __getattr__(name: str) -> Any:
    return find_missing("numba.np.linalg", name)
