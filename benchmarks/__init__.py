"""TPAL against upstream MLIR's lowerings, and against C, OpenMP and oneTBB."""
