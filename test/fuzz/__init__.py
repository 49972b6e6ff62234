"""Random race-free programs, checked against stock MLIR's serial result."""
