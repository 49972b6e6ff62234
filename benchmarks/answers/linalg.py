"""The answers of the linalg benchmarks."""
