"""The settings of Numba's that packages read."""

import os

from tpal._settings import get_num_threads

NUMBA_NUM_THREADS = NUMBA_DEFAULT_NUM_THREADS = get_num_threads()
#: If set, `jit` leaves a function as it is.
DISABLE_JIT = int(os.environ.get("NUMBA_DISABLE_JIT", "0").strip() not in ("", "0"))
CACHE_DIR = ""
ENABLE_CUDASIM = 0
#: Like this one of Numba's, TPAL takes calls from several threads at once.
THREADING_LAYER = "threadsafe"
THREADING_LAYER_PRIORITY = ["tbb", "omp", "workqueue"]


def __getattr__(name: str) -> None:
    """Numba's other settings are not set."""
    if not name.isupper():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
