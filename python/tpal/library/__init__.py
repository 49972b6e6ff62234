"""What the operators and functions of Python and NumPy do in a kernel.

Most are written in the kernel language, as a user's overloads are. Such a function
is inlined, and its tests of types and ranks are decided while compiling. The rest
are *intrinsics*, which write MLIR. Importing a module registers what it defines.
"""

from tpal.library import (  # noqa: F401
    arithmetic,
    atomics,
    attributes,
    axes,
    buffers,
    builtin,
    collecting,
    comparisons,
    complexes,
    constants,
    conversions,
    creation,
    fancy,
    floats,
    grids,
    histograms,
    indexing,
    integers,
    iteration,
    joining,
    lapack,
    linalg,
    maths,
    matrices,
    parallel,
    quantiles,
    reductions,
    scans,
    searching,
    sets,
    shapes,
    sorting,
    statements,
    statistics,
    tuples,
    ufuncs,
)
