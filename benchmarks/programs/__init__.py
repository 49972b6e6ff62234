"""The programs that TPAL runs, in MLIR and in Python."""
