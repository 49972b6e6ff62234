"""Builds, runs and reports on benchmarks. It knows none of them."""
