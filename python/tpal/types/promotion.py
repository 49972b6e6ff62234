"""Which dtypes an operation computes in.

Each compilation has one policy. NumPy's is the only one so far, and is NumPy's
own answer. Another, such as Numba's, need only override `resolve`.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from tpal.types.arrays import Array
from tpal.types.scalars import DType, Scalar


class Loop(NamedTuple):
    """What the operands are converted to, and what then comes out."""

    operands: tuple[DType, ...]
    result: DType


@functools.cache
def _ask_numpy(ufunc: np.ufunc, operands: tuple[type | DType, ...]) -> Loop | None:
    try:
        dtypes = ufunc.resolve_dtypes((*operands, None))
    except TypeError:
        return None
    if any(dtype.char in "gGOmM" for dtype in dtypes):
        return None
    *inputs, result = (Scalar.of(dtype).dtype for dtype in dtypes)
    return Loop(tuple(inputs), result)


def _is_weak(operand: Scalar | Array) -> bool:
    return isinstance(operand, Scalar) and operand.is_weak and operand.cls is not bool


class Promotion:
    """The rules of NumPy 2, in which Python's own numbers are weak."""

    def resolve(self, ufunc: np.ufunc, *operands: Scalar | Array) -> Loop | None:
        """Returns None if `ufunc` is not defined for `operands`."""
        given = (
            x.cls if isinstance(x, Scalar) and _is_weak(x) else x.dtype
            for x in operands
        )
        return _ask_numpy(ufunc, tuple(given))

    def common(self, *operands: Scalar | Array) -> DType:
        """`np.result_type`"""
        given = (
            x.cls(0) if isinstance(x, Scalar) and _is_weak(x) else x.dtype
            for x in operands
        )
        return Scalar.of(np.result_type(*given)).dtype


NUMPY = Promotion()
