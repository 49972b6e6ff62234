"""Numba's names, on TPAL.

    import tpal.numba as numba

Or call `install()` first, and `import numba` gives this module to every package.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tpal import _source
from tpal._intrinsics import prange
from tpal._settings import get_num_threads, get_thread_id, set_num_threads
from tpal.numba import config, cuda, errors, experimental, extending, typed, types
from tpal.numba._decorators import guvectorize, jit, njit, stencil, vectorize
from tpal.numba._install import install
from tpal.numba._missing import cfunc, find_missing, objmode
from tpal.numba.errors import *  # noqa: F403
from tpal.numba.extending import literal_unroll, literally, pndindex
from tpal.types import declared
from tpal.types.declared import from_dtype
from tpal.types.objects import describe_object as typeof

__all__ = [
    "cfunc",
    "config",
    "cuda",
    "errors",
    "experimental",
    "extending",
    "from_dtype",
    "get_num_threads",
    "get_parallel_chunksize",
    "get_thread_id",
    "guvectorize",
    "install",
    "jit",
    "literal_unroll",
    "literally",
    "njit",
    "objmode",
    "parallel_chunksize",
    "pndindex",
    "prange",
    "set_num_threads",
    "set_parallel_chunksize",
    "stencil",
    "threading_layer",
    "typed",
    "typeof",
    "types",
    "vectorize",
]
__all__ += [name for name in declared.NAMES if name.islower() and name != "bool"]

#: That of the Numba whose behaviour this follows, for packages that test it.
__version__ = "0.68.0"

_source.remember_generated()


def __getattr__(name: str) -> Any:
    return (
        declared.NAMES[name] if name in declared.NAMES else find_missing(__name__, name)
    )


def threading_layer() -> str:
    return "tpal"


def get_parallel_chunksize() -> int:
    """There are no chunks: the heartbeat splits a loop wherever it has got to."""
    return 0


def set_parallel_chunksize(size: int) -> int:
    return 0


@contextlib.contextmanager
def parallel_chunksize(size: int) -> Iterator[None]:
    yield


extending.ignore_in_kernels(
    get_parallel_chunksize, set_parallel_chunksize, parallel_chunksize
)
