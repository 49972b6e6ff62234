"""Calling SciPy's LAPACK, and the matrices that it takes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from tpal import _services
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.foreign import call_foreign
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library.define import Choice, intrinsic
from tpal.library.machine import kind, require
from tpal.library.tuples import map_items
from tpal.types import NONE, Array, Constant


@intrinsic()
def _call_routine(site: Site, name: Constant, *arrays: Array) -> Choice:
    """Passes the address of each array, which must be a whole, new one."""

    def emit(emitter: Emitter, _: Value, *given: Value) -> None:
        call_foreign(emitter, f"{_services.LAPACK}{name.value}", [x.ssa for x in given])

    return Primitive(NONE, emit)


def _to_array(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument
    if isinstance(argument, str):
        return np.full(1, ord(argument), np.uint8)
    return np.full(1, argument, np.float64 if kind(argument) == "f" else np.int32)


def call(name: Any, *arguments: Any) -> Any:
    """Returns whether the routine has succeeded."""
    info = np.zeros(1, np.int32)
    _call_routine(name, *map_items(_to_array, arguments), info)
    return info[0] == 0


def call_with_room(name: Any, dtype: Any, before: Any, after: Any) -> Any:
    """Between those arguments goes a workspace of the size that the routine wants."""
    wanted = np.zeros(1, dtype)
    call(name, *before, wanted, -1, *after)
    size = max(int(wanted[0].real), 1)
    return call(name, *before, np.empty(size, dtype), size, *after)


def get_result_dtype(a: Any) -> Any:
    require(
        a.dtype != np.float16,
        "floats of 32 or 64 bits",
        "convert it with `.astype(np.float32)`",
    )
    return a.dtype if kind(a) in "fc" else np.dtype(np.float64)


def get_real_dtype(a: Any) -> Any:
    return np.finfo(get_result_dtype(a)).dtype


def copy_matrix(a: Any, like: Any = 0.0) -> Any:
    require(a.ndim == 2, "matrices", "take each matrix of a stack in a `prange`")
    is_complex = kind(a) == "c" or kind(like) == "c"
    return np.array(a, np.complex128 if is_complex else np.float64, order="F")


def copy_square(a: Any, like: Any = 0.0) -> Any:
    matrix = copy_matrix(a, like)
    if a.shape[0] != a.shape[1]:
        raise LinAlgError("Last 2 dimensions of the array must be square")
    return matrix


def name_routine(matrix: Any, real: Any, complex: Any = None) -> Any:
    return "z" + (complex or real) if kind(matrix) == "c" else "d" + real


def with_pitch(matrix: Any) -> Any:
    return matrix, max(len(matrix), 1)


def round_to(result: Any, dtype: Any) -> Any:
    return np.array(result, dtype, order="C")
