"""MLIR and the TPAL compiler."""
