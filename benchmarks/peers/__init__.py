"""Each module here lists, in `SUITES`, some benchmarks and whom they race."""
