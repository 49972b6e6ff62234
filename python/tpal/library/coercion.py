"""The conversions of numbers that can fail."""

from __future__ import annotations

import math

import numpy as np

from tpal._lowered import Formatted, Late
from tpal.errors import TypingError, UnsupportedError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.library import memory
from tpal.library.define import is_integer, list_numbers, mismatch
from tpal.types import Array, DType, Literal, Scalar, Type, WideInt, join, members
from tpal.types.arrays import Snapshot

TOO_LARGE = "the integer does not fit in 64 bits"
WORD = Late(int, "i8")


def _check_integer(emitter: Emitter, applies: Ssa, number: Value, dtype: DType) -> None:
    type, limits = number.type, np.iinfo(dtype)
    assert isinstance(type, Scalar)
    if isinstance(type, Literal):
        fits = emitter.boolean(limits.min <= type.value <= limits.max)
        emitter.check_if(
            applies,
            fits,
            OverflowError,
            f"Python integer {type.value} out of bounds for {dtype}",
        )
    elif isinstance(type, WideInt):
        _, wide, is_exact = number.parts
        fits = emitter.both(
            is_exact,
            emitter.compare("sge", wide, limits.min),
            emitter.compare("sle", wide, limits.max),
        )
        emitter.check_if(
            applies, fits, OverflowError, f"Python integer out of bounds for {dtype}"
        )
    elif not np.can_cast(type.dtype, dtype):
        own, sign = np.iinfo(type.dtype), "s" if type.dtype.kind == "i" else "u"
        fits = emitter.both(
            emitter.compare(f"{sign}ge", number.ssa, limits.min)
            if own.min < limits.min
            else emitter.boolean(True),
            emitter.compare(f"{sign}le", number.ssa, limits.max)
            if own.max > limits.max
            else emitter.boolean(True),
        )
        message = Formatted(
            f"Python integer {{}} out of bounds for {dtype}",
            (Late(int, f"{type.dtype.kind}8"),),
        )
        emitter.check_if(
            applies,
            fits,
            OverflowError,
            message,
            words=[values.cast(emitter, number, casts.INT64)],
        )


def _check_real(emitter: Emitter, applies: Ssa, number: Value, dtype: DType) -> None:
    x, limits = values.cast(emitter, number, casts.FLOAT64), np.iinfo(dtype)
    emitter.check_if(
        applies,
        emitter.compare_reals("ord", x, x),
        ValueError,
        "cannot convert float NaN to integer",
    )
    below = min(float(limits.min - 1), math.nextafter(limits.min, -math.inf))
    fits = emitter.both(
        emitter.compare_reals("ogt", x, below),
        emitter.compare_reals("olt", x, float(limits.max + 1)),
    )
    emitter.check_if(
        applies, fits, OverflowError, f"cannot convert so large a float to {dtype}"
    )


def coerce(
    emitter: Emitter, number: Value, dtype: DType, *, checks_all: bool = False
) -> Ssa:
    """Converts a number, or a union of them. One of Python's must fit `dtype`."""
    for type in list_numbers(number.type):
        member = values.project(number, type)
        if dtype.kind in "iu" and (type.is_python or checks_all):
            check = _check_integer if type.is_integer else _check_real
            check(emitter, values.is_one_of(emitter, number, [type]), member, dtype)
        elif isinstance(type, WideInt):
            emitter.check_if(
                values.is_one_of(emitter, number, [type]),
                member.parts[2],
                OverflowError,
                TOO_LARGE,
            )
    return values.cast(emitter, number, dtype)


def coerce_for_store(emitter: Emitter, number: Value, dtype: DType) -> Ssa:
    """NumPy's own scalars must fit a signed array too. In any other they wrap."""
    return coerce(emitter, number, dtype, checks_all=dtype.kind == "i")


def expect_storable(type: Type, dtype: DType) -> None:
    kinds = {
        each.dtype.kind for each in members(type) if isinstance(each, Scalar | Array)
    }
    if "c" in kinds and dtype.kind not in "bc":
        raise TypingError(
            f"{type} cannot be converted to {dtype}", "take its `.real` or its `abs()`"
        )


def refuse_snapshot(type: Type) -> None:
    if isinstance(type, Snapshot):
        raise UnsupportedError(
            "the `.real` or `.imag` of a complex array, a broadcast one, or a "
            "`.view` as floats, "
            "cannot be kept or written",
            "take its `.copy()`",
        )


def expect_index(type: Type) -> None:
    if not any(map(is_integer, members(type))):
        raise mismatch(
            "an integer", type, "divide with `//`, or convert it with `int()`"
        )


def to_index(emitter: Emitter, number: Value) -> Ssa:
    """`operator.index`, as an `i64`."""
    if isinstance(number.type, Array):
        number = memory.load(emitter, number, ())
    fitting = [each for each in list_numbers(number.type) if is_integer(each)]
    holds = values.is_one_of(emitter, number, fitting)
    emitter.check(holds, TypeError, "the value cannot be interpreted as an integer")
    return coerce(
        emitter,
        values.convert(emitter, number, join(*fitting)),
        casts.INT64,
        checks_all=True,
    )
