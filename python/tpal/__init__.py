"""Nested and recursive parallelism for NumPy and MLIR, with no grain size."""
