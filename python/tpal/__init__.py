"""Nested and recursive parallelism for NumPy and MLIR, with no grain size."""

from tpal import atomic, errors
from tpal._intrinsics import fold, par, prange
from tpal._version import __version__

__all__ = ["__version__", "atomic", "errors", "fold", "par", "prange"]
