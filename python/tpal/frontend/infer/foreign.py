"""What stands in kernels for the objects of Numba itself."""

from __future__ import annotations

from tpal._intrinsics import prange
from tpal._settings import get_num_threads, get_thread_id
from tpal.types import declared

_FUNCTIONS = {each.__name__: each for each in (prange, get_num_threads, get_thread_id)}


def find_stand_in(value: object) -> object:
    if declared.is_numbas(value):
        return declared.NUMBERS.get(str(value))
    is_numbas = str(getattr(value, "__module__", "")).startswith("numba.")
    return _FUNCTIONS.get(getattr(value, "__name__", "")) if is_numbas else None
