"""The C functions that kernels call in SciPy, in NumPy and in this package."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable

from tpal import _runtime

#: A symbol is one of these, and then the name of a function.
LAPACK, SORT = "scipy.lapack.", "numpy.sort."
RANDOM, OWN = "numpy.random.", "tpal.random."


def _find_routine(name: str) -> int:
    try:
        module = importlib.import_module("scipy.linalg.cython_lapack")
    except ImportError:
        raise ImportError(
            "np.linalg in a kernel needs SciPy; pip install scipy"
        ) from None
    return _runtime.get_capsule_address(module.__pyx_capi__[name])


def _find_distribution(name: str) -> int:
    """NumPy exports these for CFFI."""
    import ctypes

    library = ctypes.CDLL(importlib.import_module("numpy.random._generator").__file__)
    return ctypes.cast(library[name], ctypes.c_void_p).value or 0


_FINDERS: dict[str, Callable[[str], int]] = {
    LAPACK: _find_routine,
    RANDOM: _find_distribution,
    SORT: _runtime.find_sort,
    OWN: _runtime.find_random_function,
}


def find_addresses(symbols: Iterable[str]) -> dict[str, int]:
    return {
        symbol: find(symbol.removeprefix(prefix))
        for symbol in symbols
        for prefix, find in _FINDERS.items()
        if symbol.startswith(prefix)
    }
