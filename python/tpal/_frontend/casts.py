"""Conversions between types of number."""

from __future__ import annotations

from tpal._frontend import emit
from tpal._frontend.machine import (
    BOOL,
    FLOAT64,
    INT32,
    INT64,
    UINT64,
    Bounds,
    Number,
    check,
    is_within,
    limits,
    make_complex,
    mlir_type,
    part_dtype,
    parts,
    require_64_bits,
    select,
    typed_literal,
)
from tpal._types import DType
from tpal.errors import TypingError


def _convert(
    name: str, x: Number, dtype: DType, bounds: Bounds | None = None
) -> Number:
    return Number(emit.op(name, [x.ssa], mlir_type(dtype)), dtype, False, bounds)


def truth(x: Number) -> Number:
    """`bool(x)`"""
    if x.constant is not None:
        return typed_literal(x.constant, BOOL, weak=True)
    if x.dtype.kind == "c":
        real, imag = parts(x)
        return truth(real) | truth(imag)
    return (x if x.dtype == BOOL else x.ne(0)).as_weak()


def _resize(x: Number, dtype: DType) -> Number:
    # A Python int may be larger than what holds it.
    low, high = limits(x.dtype)
    bounds = max(x.low, low), min(x.high, high)
    if x.dtype != BOOL and x.dtype.itemsize == dtype.itemsize:
        return Number(x.ssa, dtype, False, bounds)
    if x.dtype.itemsize > dtype.itemsize:
        return _convert("arith.trunci", x, dtype, bounds)
    name = "arith.extsi" if x.dtype.kind == "i" else "arith.extui"
    return _convert(name, x, dtype, bounds)


def _truncate(x: Number, dtype: DType) -> Number:
    """Out of range, the result is arbitrary, as in NumPy, but it is not poison."""
    wide = INT32 if is_within(limits(dtype), limits(INT32)) else INT64
    result = _resize(_convert("arith.fptosi", x, wide), dtype)
    if dtype == UINT64:
        result = select(x < 0, result, _convert("arith.fptoui", x, dtype))
    return result.apply("llvm.freeze")


def _cast(x: Number, dtype: DType) -> Number:
    if x.dtype == dtype:
        return x
    if dtype == BOOL:
        return truth(x)
    if x.dtype.kind == "c" and dtype.kind != "c":
        raise TypingError(
            f"a complex number cannot be converted to {dtype}",
            "take its `.real` part, or its `abs()`",
        )
    if x.constant is not None and (x.is_integer or dtype.kind in "fc"):
        if dtype.kind in "iu":
            require_64_bits(x.constant)
        return typed_literal(x.constant, dtype)
    if dtype.kind == "c":
        return make_complex(*(_cast(part, part_dtype(dtype)) for part in parts(x)))
    if dtype.kind != "f":
        return _resize(x, dtype) if x.is_integer else _truncate(x, dtype)
    if x.is_integer:
        name = "arith.sitofp" if x.dtype.kind == "i" else "arith.uitofp"
        return _convert(name, x, dtype)
    return _convert("arith.extf" if dtype == FLOAT64 else "arith.truncf", x, dtype)


def cast(x: Number, dtype: DType, weak: bool = False) -> Number:
    """Converts as `astype` does: integers wrap, and floats are truncated."""
    return _cast(x, dtype).as_weak(weak)


def to_int(x: Number) -> Number:
    """`int(x)`"""
    if x.dtype == UINT64 and x.high >= 2**63:
        return x.as_weak()
    if x.dtype.kind != "f":
        return cast(x, INT64, weak=True)

    def explain() -> None:
        check(x.eq(x), ValueError, "cannot convert float NaN to integer")
        check(x.eq(-(2.0**63)), OverflowError, "float too large for a 64-bit integer")

    # A number that is in range has only one test to pass.
    emit.emit_if((~(x.apply("math.absf") < 2.0**63)).ssa, explain)
    return _convert("arith.fptosi", x, INT64).as_weak()


def coerce(x: Number, dtype: DType) -> Number:
    """Converts as NumPy does an operand, or a value that is stored in an array.

    That is as `cast` does, except that one of Python's numbers has to fit.
    """
    if not x.weak or dtype.kind not in "iu" or x.dtype == BOOL:
        return cast(x, dtype)
    x = to_int(x)
    low, high = limits(dtype)
    own_low, own_high = limits(x.dtype)
    message = f"Python integer out of bounds for {dtype}"
    if x.constant is not None:
        fits = typed_literal(low <= x.constant <= high, BOOL)
    else:
        fits = typed_literal(True, BOOL)
        if low > own_low:
            fits &= x >= low
        if high < own_high:
            fits &= x <= high
    check(fits, OverflowError, message)
    return cast(x.within(low, high), dtype)
