"""Which dtypes an operation computes in: NumPy's rules, and Numba's."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from tpal.types.arrays import Array
from tpal.types.scalars import DType, Literal, Scalar, WideInt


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


_INT64, _UINT64, _FLOAT64 = map(np.dtype, "lLd")
_ON_BOOLS = np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert


def _get_strong(operand: Scalar | Array) -> DType:
    is_wide = isinstance(operand.general, WideInt)
    if is_wide and not (isinstance(operand, Literal) and operand.value < 0):
        return _UINT64
    return operand.dtype


@functools.cache
def _find_first_loop(ufunc: np.ufunc, dtypes: tuple[DType, ...]) -> Loop | None:
    # Among floats, an integer of any width takes the floats' type.
    is_mixed = any(each.kind in "fc" for each in dtypes)
    for codes in ufunc.types:
        if set(codes) & set("egGOmM"):
            continue
        *inputs, result = (Scalar.of(np.dtype(x)).dtype for x in codes if x not in "->")
        if all(
            np.can_cast(given, own)
            or (is_mixed and given.kind in "iu" and own.kind in "fc")
            for given, own in zip(dtypes, inputs, strict=True)
        ):
            return Loop(tuple(inputs), result)
    return None


class NumbaPromotion(Promotion):
    """Python's numbers are int64, float64 and complex128, and scalars widen."""

    def resolve(self, ufunc: np.ufunc, *operands: Scalar | Array) -> Loop | None:
        return _find_first_loop(ufunc, tuple(map(_get_strong, operands)))

    def common(self, *operands: Scalar | Array) -> DType:
        return Scalar.of(np.result_type(*map(_get_strong, operands))).dtype

    def resolve_operator(self, ufunc: np.ufunc, *operands: Scalar) -> Loop | None:
        """For an operator on scalars, which `ufunc` stands for."""
        dtypes = [*map(_get_strong, operands)]
        kinds = {each.kind for each in dtypes}
        if ufunc is np.absolute or (kinds == {"b"} and ufunc in _ON_BOOLS):
            return self.resolve(ufunc, *operands)
        if kinds & {"f", "c"}:
            dtype = self.common_for_arithmetic(*operands)
            if ufunc is np.power and dtypes[0].kind == "f" and "c" not in kinds:
                dtype = dtype if dtypes[1].kind == "f" else dtypes[0]
        elif ufunc is np.divide:
            dtype = _FLOAT64
        else:
            is_shift = ufunc in (np.left_shift, np.right_shift)
            dtype = (
                _UINT64
                if (kinds == {"u"} or (is_shift and dtypes[0].kind == "u"))
                else _INT64
            )
        return _find_first_loop(ufunc, (dtype,) * len(dtypes))

    def common_for_arithmetic(self, *operands: Scalar) -> DType:
        """As `common`, but a float32 is taken to be too narrow for a uint16."""
        dtype = self.common(*operands)
        is_widened = dtype.kind in "fc" and any(x.dtype == "H" for x in operands)
        return np.result_type(dtype, _FLOAT64) if is_widened else dtype


NUMPY, NUMBA = Promotion(), NumbaPromotion()
