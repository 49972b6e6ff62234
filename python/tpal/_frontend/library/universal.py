"""NumPy's functions of each element, its scalar types, and facts about dtypes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tpal._frontend import elementwise, floats, integers, ufuncs
from tpal._frontend.casts import cast, coerce, truth
from tpal._frontend.elementwise import as_array, map_elements
from tpal._frontend.library import creation
from tpal._frontend.machine import (
    FLOAT64,
    INT64,
    ZERO,
    Number,
    limits,
    literal,
    make_complex,
    maximum,
    minimum,
    parts,
    select,
)
from tpal._frontend.sequences import as_operand
from tpal._frontend.values import Array, Lazy, Value, as_index, as_known
from tpal._types import Constant, DType
from tpal.errors import TypingError


def _store_result(target: Array, value: Value | None) -> None:
    operand = as_operand(value)
    elementwise.check_same_kind(operand, target.dtype)
    elementwise.assign(target, operand)


def _ufunc(ufunc: Any) -> Callable[..., Value]:
    def call(out: Value | None, *operands: Value) -> Value:
        result = map_elements(partial(ufuncs.apply, ufunc), *map(as_operand, operands))
        if out is None:
            return result
        target = as_array(out)
        _store_result(target, result)
        return target

    if ufunc.nin == 1:
        return lambda x, /, out=None: call(out, x)
    return lambda x1, x2, /, out=None: call(out, x1, x2)


def _scalar_type(dtype: DType) -> Callable[..., Value]:
    def convert(x: Value = ZERO, /) -> Value:
        if isinstance(x, Constant) and x.value in ("inf", "-inf", "nan"):
            x = literal(float(str(x.value)))
        return (
            coerce(x, dtype)
            if isinstance(x, Number)
            else creation.astype(as_operand(x), Constant(dtype))
        )

    return convert


def _dtype_or_constant(value: Value | None) -> Any:
    if isinstance(value, Number) and value.weak:
        return value.type.python_type(0)
    if isinstance(value, Number | Array | Lazy):
        return value.dtype
    return as_known(value, "a dtype")


def _common(*operands: Number) -> list[Number]:
    dtype = np.result_type(*map(_dtype_or_constant, operands))
    return [coerce(each, dtype) for each in operands]


def where(condition: Value, x: Value, y: Value, /) -> Value:
    def pick(test: Number, a: Number, b: Number) -> Number:
        return select(truth(test), *_common(a, b))

    return map_elements(pick, *map(as_operand, (condition, x, y)))


def _clip(a: Value, a_min: Value | None = None, a_max: Value | None = None) -> Value:
    def limit(ufunc: Any, x: Number, bound: Number) -> Number:
        if bound.weak and bound.dtype == INT64 and x.dtype.kind in "iu" and not x.weak:
            # A bound beyond the range of the type is no bound.
            low, high = limits(x.dtype)
            bound = (
                maximum(bound, low)
                if ufunc is np.maximum
                else minimum(bound, min(high, 2**63 - 1))
            )
        return ufuncs.apply(ufunc, x, bound)

    result: Value = as_operand(a)
    for ufunc, bound in (np.maximum, a_min), (np.minimum, a_max):
        if bound is not None:
            result = map_elements(partial(limit, ufunc), result, as_operand(bound))
    return result


def round_number(x: Number, digits: Number) -> Number:
    """Python's floats round their exact decimal value; NumPy's, their scaled one."""
    if x.dtype.kind == "c":
        return make_complex(*(round_number(part, digits) for part in parts(x)))
    if x.is_integer and digits.low >= 0:
        return x
    number = cast(x, FLOAT64) if x.is_integer else x
    scale = number.like(10).apply(
        "math.powf", cast(integers.absolute(digits), number.dtype)
    )
    scaled = select(digits < 0, number / scale, number * scale)
    whole = scaled.apply("math.roundeven")
    if x.weak:
        error = select(
            digits < 0, number.like(0), number.apply("math.fma", scale, -scaled)
        )
        is_false_tie = floats.absolute(scaled - whole).eq(0.5) & error.ne(0)
        whole = select(is_false_tie, scaled + floats.sign(error) * 0.5, whole)
    result = select(digits < 0, whole * scale, whole / scale)
    if x.is_integer:
        return select(digits < 0, cast(result, x.dtype), x).as_weak(x.weak)
    return select(floats.is_finite(scaled), result, number).as_weak(x.weak)


def _round(a: Value, decimals: Value = ZERO) -> Value:
    digits = as_index(decimals)
    return map_elements(lambda x: round_number(x.as_weak(False), digits), as_operand(a))


def _angle(z: Value) -> Value:
    return map_elements(
        lambda x: ufuncs.apply(np.arctan2, *parts(x)[::-1]), as_operand(z)
    )


def _while_compiling(function: Callable[..., Any]) -> Callable[..., Value]:
    def call(*arguments: Value) -> Value:
        known = list(map(_dtype_or_constant, arguments))
        try:
            result = function(*known)
        except (TypeError, ValueError) as error:
            raise TypingError(str(error), "pass a dtype of the right kind") from None
        return literal(result) if isinstance(result, bool) else Constant(result)

    return call


_SCALAR_TYPES = {dtype.type: dtype for dtype in map(np.dtype, "?bBhHiIlLqQfdFD")}
_OF_DTYPES = (
    np.dtype,
    np.finfo,
    np.iinfo,
    np.issubdtype,
    np.promote_types,
    np.result_type,
)

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{ufunc: _ufunc(ufunc) for ufunc in ufuncs.LOOPS},
    **{cls: _scalar_type(np.dtype(dtype.name)) for cls, dtype in _SCALAR_TYPES.items()},
    **{function: _while_compiling(function) for function in _OF_DTYPES},
    np.angle: _angle,
    np.around: _round,
    np.clip: _clip,
    np.copyto: lambda dst, src: _store_result(as_array(dst), src),
    np.round: _round,
    np.where: lambda condition, x=None, y=None, /: (
        where(condition, x, y) if x or y else creation.nonzero(condition)
    ),
}
