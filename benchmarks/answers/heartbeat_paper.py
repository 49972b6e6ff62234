"""The answers of the Heartbeat paper's benchmarks."""
