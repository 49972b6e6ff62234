"""The front end of `tpal.jit`: from a Python function to MLIR.

- `syntax` builds the `ir` of each function, once. It knows no types.
- `infer` types that IR for each list of argument types, and plans each call.
- `emit` writes the plans as MLIR, once.

None of them knows what `+` or `np.sum` does: that is in `tpal.library`. Nor do they
look for races, reductions, checks to remove or loops to fuse: MLIR's passes do.
"""
