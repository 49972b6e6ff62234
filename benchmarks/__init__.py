"""TPAL against upstream MLIR's serial, OpenMP and async lowerings."""
