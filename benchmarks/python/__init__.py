"""Benchmarks of `tpal.jit` against Numba."""
