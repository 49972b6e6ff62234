"""Nested and recursive parallelism for NumPy and MLIR, with no grain size."""

from tpal import _threadpoolctl, atomic, errors, extending, types
from tpal._intrinsics import fold, par, prange
from tpal._jit import jit
from tpal._kernel import Kernel
from tpal._module import Function, Module, compile
from tpal._settings import (
    get_heartbeat,
    get_num_threads,
    reset_stats,
    set_heartbeat,
    set_num_threads,
    stats,
)
from tpal._simulation import Simulation, simulate
from tpal._ufuncs import guvectorize, vectorize
from tpal._version import __version__

__all__ = [
    "Function",
    "Kernel",
    "Module",
    "Simulation",
    "__version__",
    "atomic",
    "compile",
    "errors",
    "extending",
    "fold",
    "get_heartbeat",
    "get_num_threads",
    "guvectorize",
    "jit",
    "par",
    "prange",
    "reset_stats",
    "set_heartbeat",
    "set_num_threads",
    "simulate",
    "stats",
    "types",
    "vectorize",
]

_threadpoolctl.install()
