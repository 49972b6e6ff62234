"""Nested and recursive parallelism for NumPy and MLIR, with no grain size."""

from tpal import atomic, errors
from tpal._intrinsics import fold, par, prange

__all__ = ["atomic", "errors", "fold", "par", "prange"]
