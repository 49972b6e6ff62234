"""The types of Python's objects, and the classes that kernels refuse."""

from __future__ import annotations

import enum
import functools
from typing import Any

import numpy as np

from tpal.types.arrays import Array, Layout
from tpal.types.base import Constant, Type
from tpal.types.records import Record, Tuple
from tpal.types.scalars import DTYPE_CODES, PYTHON_NUMBERS, Literal, type_of_number

#: What a subclass may define without changing what a kernel sees of it.
_HARMLESS = frozenset(
    [
        "__array_finalize__",
        "__array_priority__",
        "__class_getitem__",
        "__copy__",
        "__deepcopy__",
        "__dir__",
        "__doc__",
        "__format__",
        "__getnewargs__",
        "__getstate__",
        "__hash__",
        "__init__",
        "__init_subclass__",
        "__module__",
        "__new__",
        "__reduce__",
        "__reduce_ex__",
        "__repr__",
        "__setattr__",
        "__setstate__",
        "__str__",
    ]
)
#: Kernels call these where a class defines them.
OPERATOR_METHODS = frozenset(
    f"__{prefix}{name}__"
    for name in [
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "matmul",
        "lshift",
        "rshift",
        "and",
        "or",
        "xor",
        "neg",
        "pos",
        "abs",
        "invert",
        "eq",
        "ne",
        "lt",
        "le",
        "gt",
        "ge",
    ]
    for prefix in ("", "r", "i")
)


class Buffer(np.ndarray[Any, Any]):
    """The memory of an object whose items are Python's numbers, such as bytes.

    In a kernel it is a record of this class, which holds an array.
    """


class CopyingBuffer(Buffer):
    """One whose slices are copies, as those of a bytearray are."""


@functools.lru_cache(maxsize=256)
def find_overrides(cls: type, base: type) -> frozenset[str]:
    """Returns what `cls` defines that `base` has too, or that is an operator."""
    own = (each for each in cls.__mro__ if each not in base.__mro__)
    names = {name for each in own for name in vars(each)} - _HARMLESS
    known = {name for each in base.__mro__ for name in vars(each)} | OPERATOR_METHODS
    return frozenset(names & (known | {"__bool__", "__reversed__"}))


def _refuse_overrides(cls: type, base: type, hint: str) -> None:
    names = find_overrides(cls, base)
    if not issubclass(base, np.ndarray | np.generic):
        names -= OPERATOR_METHODS
    if issubclass(cls, enum.Flag):
        # It does what an int's does.
        names -= {"__bool__"}
    if base is tuple:
        names = frozenset(name for name in names if name.startswith("__"))
    if names:
        raise TypeError(
            f"kernels would ignore that {cls.__name__} defines {min(names)}; {hint}"
        )


def _check_dtype(dtype: np.dtype[Any]) -> None:
    if dtype.char not in DTYPE_CODES:
        raise TypeError(
            f"kernels do not support the dtype {dtype}; convert it with astype() "
            "to bool, an integer type, a float or a complex type of up to 128 bits"
        )


def refuse_mask(cls: type) -> None:
    if any(base.__name__ == "MaskedArray" for base in cls.__mro__):
        raise TypeError("its mask would be ignored; pass its .filled() instead")


def _type_of_array(array: np.ndarray[Any, Any]) -> Type:
    cls = type(array)
    refuse_mask(cls)
    if cls is not np.memmap:
        _refuse_overrides(cls, np.ndarray, "pass np.asarray() of it, if that will do")
    _check_dtype(array.dtype)
    flags = array.flags
    layout: Layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
    plain = Array(array.dtype, array.ndim, layout)
    return Record([plain], cls) if isinstance(array, Buffer) else plain


def is_number(value: object) -> bool:
    return isinstance(value, (*PYTHON_NUMBERS, np.number, np.bool))


def typeof(value: Any, *, is_known: bool = False) -> Type:
    """Returns the type of `value`. Raises TypeError if kernels have none for it.

    If it `is_known`, its numbers are literals.
    """
    if isinstance(value, np.ndarray):
        return _type_of_array(value)
    if isinstance(value, tuple):
        _refuse_overrides(type(value), tuple, "pass a plain tuple")
        return Tuple((typeof(item, is_known=is_known) for item in value), type(value))
    if isinstance(value, list | dict | set | bytes | bytearray | memoryview):
        raise TypeError(
            f"kernels cannot read a {type(value).__name__} from outside; "
            "make it a tuple or a NumPy array"
        )
    if not is_number(value):
        return Constant(value)
    if isinstance(value, np.generic):
        _check_dtype(value.dtype)
        _refuse_overrides(type(value), value.dtype.type, "convert it first")
    else:
        base = next(each for each in PYTHON_NUMBERS if isinstance(value, each))
        _refuse_overrides(type(value), base, f"convert it with {base.__name__}()")
    return Literal(value) if is_known else type_of_number(value)
