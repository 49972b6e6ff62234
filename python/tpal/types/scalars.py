"""The types of numbers."""

from __future__ import annotations

import functools
from typing import Any, TypeAlias

import numpy as np

from tpal.types.base import Type

DType: TypeAlias = np.dtype[Any]

#: The dtypes that kernels support.
DTYPE_CODES = "?bBhHiIlLqQefdFD"
PYTHON_NUMBERS = bool, int, float, complex


class Scalar(Type):
    """A number of the class `cls`, which is Python's or NumPy's.

    It may be a subclass of Python's too, such as an `IntEnum`. An `int` is held
    in 64 bits, and arithmetic that needs more raises OverflowError.
    """

    ndim = 0

    def __init__(self, cls: type, *key: object) -> None:
        super().__init__(cls, *key)
        self.cls = cls
        #: Whether Python's operators apply to it, rather than NumPy's.
        self.is_python = not issubclass(cls, np.generic)
        #: Whether it takes the dtype of a NumPy operand.
        self.is_weak = cls in PYTHON_NUMBERS
        bases = [each for each in PYTHON_NUMBERS if issubclass(cls, each)]
        self.dtype: DType = np.dtype(bases[0] if self.is_python else cls)

    @staticmethod
    @functools.cache
    def of(dtype: DType) -> Scalar:
        """Returns the type of NumPy's scalars of `dtype`."""
        # `long long` equals `long`, but has a class of its own.
        return Scalar(np.dtype(dtype.name).type)

    @property
    def general(self) -> Scalar:
        return self

    @property
    def is_integer(self) -> bool:
        return self.dtype.kind in "biu"

    def __str__(self) -> str:
        return self.cls.__name__ if self.is_python else f"np.{self.dtype}"


class WideInt(Scalar):
    """An `int` of which 128 bits are held, and whether those are all of it.

    One that `is_large` comes from a number that needs more than 64 bits, such as
    the mask of a hash. Any other is on its way to a `&` or a `%`.
    """

    def __init__(self, is_large: bool) -> None:
        super().__init__(int, is_large)
        self.is_large = is_large


BOOL, INT, FLOAT, COMPLEX = map(Scalar, PYTHON_NUMBERS)
WIDE, RESIDUE = WideInt(is_large=True), WideInt(is_large=False)


def type_of_number(number: Any) -> Scalar:
    if isinstance(number, np.generic):
        return Scalar.of(number.dtype)
    if type(number) is int and not -(2**63) <= number < 2**63:
        return WIDE
    return Scalar(type(number))


class Literal(Scalar):
    """A number that is known while compiling."""

    def __init__(self, value: Any) -> None:
        self._general = type_of_number(value)
        # NaN differs from itself, and -0.0 does not from 0.0.
        key = value if self._general.is_integer else repr(complex(value))
        super().__init__(self._general.cls, key)
        self.value = value

    @property
    def general(self) -> Scalar:
        return self._general
