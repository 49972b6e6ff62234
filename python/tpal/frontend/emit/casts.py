"""The MLIR types of numbers, and the conversions between them, which never fail."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tpal.frontend.emit.builder import Builder, Ssa
from tpal.types import DType

BOOL, INT8, INT32, INT64, UINT64, FLOAT64 = map(np.dtype, "?bilLd")


@functools.cache
def mlir_type(dtype: DType) -> str:
    bits = 8 * dtype.itemsize
    spellings = {"b": "i1", "f": f"f{bits}", "c": f"complex<f{bits // 2}>"}
    return spellings.get(dtype.kind, f"i{bits}")


def stored_type(dtype: DType) -> str:
    """NumPy's bool is a byte, and any byte but 0 is True."""
    return "i8" if dtype.kind == "b" else mlir_type(dtype)


def part_dtype(dtype: DType) -> DType:
    """Returns the dtype of the real part."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def make_complex(builder: Builder, real: Ssa, imaginary: Ssa) -> Ssa:
    type = f"complex<{real.type}>"
    return builder.pure(f"complex.create {real}, {imaginary} : {type}", type)


def split_complex(builder: Builder, value: Ssa) -> tuple[Ssa, Ssa]:
    part = value.type.removeprefix("complex<").removesuffix(">")
    real, imaginary = (
        builder.pure(f"complex.{x} {value} : {value.type}", part) for x in ("re", "im")
    )
    return real, imaginary


def constant(builder: Builder, value: Any, dtype: DType) -> Ssa:
    if dtype.kind == "b":
        return builder.boolean(bool(value))
    if dtype.kind == "c":
        part = part_dtype(dtype)
        return make_complex(
            builder, *(constant(builder, x, part) for x in (value.real, value.imag))
        )
    value = value.real
    if dtype.kind == "f":
        if isinstance(value, int) and abs(value) >= 2**1023:
            value = np.inf if value > 0 else -np.inf
        with np.errstate(over="ignore"):
            return builder.real(float(dtype.type(value)), mlir_type(dtype))
    if isinstance(value, float | np.floating):
        return cast(builder, constant(builder, value, FLOAT64), FLOAT64, dtype)
    return builder.integer(int(value), mlir_type(dtype))


def resize(builder: Builder, value: Ssa, dtype: DType, type: str) -> Ssa:
    """Gives an integer of `dtype` the width of `type`."""
    own, wanted = int(value.type[1:]), int(type[1:])
    if own == wanted:
        return value
    if value.constant is not None:
        return builder.integer(
            value.constant if dtype.kind == "i" else value.constant % 2**own, type
        )
    name = "trunci" if wanted < own else "extsi" if dtype.kind == "i" else "extui"
    return builder.convert(f"arith.{name}", value, type)


def _truncate(builder: Builder, value: Ssa, dtype: DType) -> Ssa:
    """Out of range the result is arbitrary, as in NumPy, but it is not poison."""
    wide = INT32 if np.can_cast(dtype, INT32) else INT64
    result = builder.op(
        "llvm.freeze", builder.convert("arith.fptosi", value, mlir_type(wide))
    )
    if dtype == UINT64:
        large = builder.op("llvm.freeze", builder.convert("arith.fptoui", value, "i64"))
        result = builder.select(builder.compare_reals("olt", value, 0), result, large)
    return resize(builder, result, wide, mlir_type(dtype))


def cast(builder: Builder, value: Ssa, source: DType, target: DType) -> Ssa:
    """Converts as `astype` does: integers wrap, and floats are truncated."""
    type = mlir_type(target)
    if source == target:
        return value
    if value.is_poison:
        return builder.poison(type)
    if source.kind == "c":
        part = part_dtype(source)
        parts = [
            cast(builder, x, part, part_dtype(target))
            for x in split_complex(builder, value)
        ]
        if target.kind == "c":
            return make_complex(builder, *parts)
        return builder.either(*parts) if target.kind == "b" else parts[0]
    if target.kind == "c":
        part = part_dtype(target)
        return make_complex(
            builder, cast(builder, value, source, part), constant(builder, 0, part)
        )
    if target.kind == "b":
        return (
            builder.compare_reals("une", value, 0)
            if source.kind == "f"
            else builder.compare("ne", value, 0)
        )
    if source.kind == "f":
        if target.kind != "f":
            return _truncate(builder, value, target)
        return builder.convert(
            "arith.extf" if target.itemsize > source.itemsize else "arith.truncf",
            value,
            type,
        )
    if target.kind != "f":
        return resize(builder, value, source, type)
    if value.constant is not None and source.kind == "i":
        return constant(builder, value.constant, target)
    return builder.convert(
        "arith.sitofp" if source.kind == "i" else "arith.uitofp", value, type
    )


def from_wide(builder: Builder, low: Ssa, wide: Ssa, dtype: DType) -> Ssa:
    """Converts a wide int, given its first two parts."""
    if dtype.kind in "iu":
        return cast(builder, low, INT64, dtype)
    if dtype.kind == "b":
        return builder.compare("ne", wide, 0)
    return cast(builder, builder.convert("arith.sitofp", wide, "f64"), FLOAT64, dtype)


def from_stored(builder: Builder, element: Ssa, dtype: DType) -> Ssa:
    if dtype.kind != "b":
        return element
    result = cast(builder, element, INT8, BOOL)
    result.byte = element
    return result


def to_stored(builder: Builder, value: Ssa) -> Ssa:
    return resize(builder, value, BOOL, "i8") if value.type == "i1" else value
