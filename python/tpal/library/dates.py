"""`datetime64` and `timedelta64`, which are counts of ticks."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.infer.calls import Site
from tpal.library.define import (
    Choice,
    get_known,
    implements,
    intrinsic,
    method,
    operators,
)
from tpal.library.machine import cast, field, kind, select
from tpal.library.structured import bundle, is_bundled, read_dtype
from tpal.library.ufuncs import by_element
from tpal.types import NONE, Array, Constant, Literal, Scalar, Tuple, Type
from tpal.types.objects import typeof
from tpal.types.records import Bundle

_NAT = np.int64(-(2**63))
_DAYS, _MONTHS = np.dtype("M8[D]"), np.dtype("M8[M]")
#: The calendar repeats after 400 years, counted here from the 1st of March of year 0.
_ERA, _EPOCH = 146097, 719468


def _is_time(type: Type) -> bool:
    return isinstance(type, Bundle) and not type.dtype.names


def _wrap(ticks: Any, dtype: Any) -> Any:
    return bundle(dtype, (ticks,), False)


def _get_ticks(x: Any) -> Any:
    return field(x, 0) if is_bundled(x) else x


# Units


@intrinsic()
def _find_ratio(site: Site, source: Constant, target: Constant) -> Choice:
    """Returns a factor and a divisor, or None if that takes the calendar."""
    dtypes: Any = source.value, target.value
    units = [np.datetime_data(each) for each in dtypes]
    if "generic" in (units[0][0], units[1][0]):
        return Tuple([Literal(1)] * 2)
    if (units[0][0] in ("Y", "M")) != (units[1][0] in ("Y", "M")):
        if dtypes[0].kind == "m":
            raise TypingError(
                f"{dtypes[0]} has no exact value in {dtypes[1]}", "use days"
            )
        return NONE
    ticks = [np.ones((), f"m8[{count}{unit}]") for unit, count in units]
    common = np.result_type(*ticks)
    return Tuple(Literal(int(each.astype(common).view(np.int64))) for each in ticks)


def _count_days(months: Any) -> Any:
    year, month = divmod(months + (1970 * 12 - 2), 12)
    return (
        year * 365
        + year // 4
        - year // 100
        + year // 400
        + (153 * month + 2) // 5
        - _EPOCH
    )


def _count_months(days: Any) -> Any:
    guess = (days * 4800) // _ERA
    return guess + (_count_days(guess + 1) <= days) - (_count_days(guess) > days)


def _rescale(ticks: Any, source: Any, target: Any) -> Any:
    ratio = _find_ratio(source, target)
    if ratio is not None:
        return ticks * ratio[0] // ratio[1]
    if _find_ratio(source, _MONTHS) is not None:
        return _rescale(_count_days(_rescale(ticks, source, _MONTHS)), _DAYS, target)
    return _rescale(_count_months(_rescale(ticks, source, _DAYS)), _MONTHS, target)


def _convert(x: Any, dtype: Any) -> Any:
    """Returns the ticks that `x` has in `dtype`, or a plain number as it is."""
    if not is_bundled(x) or x.dtype == dtype:
        return _get_ticks(x)
    return by_element(
        lambda t: select(t == _NAT, t, _rescale(t, x.dtype, dtype)), field(x, 0)
    )


@intrinsic()
def _read(site: Site, dtype: Type) -> Choice:
    own = read_dtype(dtype)
    return NONE if own is None else Constant(own)


def _cast(x: Any, dtype: Any) -> Any:
    own = _read(dtype)
    return (
        _get_ticks(x).astype(dtype)
        if own is None
        else _wrap(_convert(x, own).astype(np.int64), own)
    )


def _view(x: Any, dtype: Any) -> Any:
    if _read(dtype) is not None:
        return _wrap(_get_ticks(x), _read(dtype))
    return _get_ticks(x) if np.dtype(dtype) == np.int64 else _get_ticks(x).view(dtype)


def _define_conversion(name: str, convert: Any) -> None:
    @intrinsic(method(name))
    def choose(site: Site, x: Type, dtype: Type) -> Choice:
        is_ticks = isinstance(x, Array | Scalar) and (
            x.dtype == np.int64 or name == "astype"
        )
        is_taken = _is_time(x) or (is_ticks and read_dtype(dtype) is not None)
        return site.call(convert, x, dtype) if is_taken else None


_define_conversion("astype", _cast)
_define_conversion("view", _view)
implements(np.int64, int, when=_is_time)(lambda x, /: field(x, 0))


def _define_scalar(cls: Any, code: str) -> None:
    def convert(value: Any, unit: Any) -> Any:
        return _cast(
            value if is_bundled(value) else np.int64(value), code + "[" + unit + "]"
        )

    @intrinsic(cls)
    def choose(site: Site, value: Type, unit: Type = NONE, /) -> Choice:
        if not isinstance(value, Constant | Literal):
            return site.call(convert, value, unit)
        try:
            return typeof(
                cls(value.value, *filter(None, [get_known(unit, "a unit")])),
                is_known=True,
            )
        except (TypeError, ValueError) as error:
            raise TypingError(str(error), 'write it like "2020-01-31"') from None


_define_scalar(np.datetime64, "M8")
_define_scalar(np.timedelta64, "m8")

# Arithmetic


@intrinsic()
def _resolve(site: Site, ufunc: Constant, *types: Type) -> Choice:
    """Returns the dtypes of NumPy's loop."""
    operands: Any = types
    assert isinstance(ufunc.value, np.ufunc)
    try:
        return Tuple(
            map(
                Constant,
                ufunc.value.resolve_dtypes((*(x.dtype for x in operands), None)),
            )
        )
    except TypeError:
        given = " and ".join(map(str, types))
        raise TypingError(
            f"`{ufunc.value.__name__}` is not defined for {given}",
            "convert them with `.astype()`",
        ) from None


def _combine(ufunc: Any, a: Any, b: Any) -> Any:
    dtypes = _resolve(ufunc, a, b)

    def compute(x: Any, y: Any) -> Any:
        is_missing = (is_bundled(a) and x == _NAT) | (is_bundled(b) and y == _NAT)
        if dtypes[2].kind == "b":
            return select(is_missing, ufunc is np.not_equal, ufunc(x, y))
        if dtypes[2].kind in "fi":
            return select(
                is_missing, np.nan if dtypes[2].kind == "f" else 0, ufunc(x, y)
            )
        is_division = ufunc is np.divide or ufunc is np.floor_divide
        if kind(x) == "f" or kind(y) == "f":
            real = np.divide(x, y) if is_division else ufunc(x, y)
            return select(is_missing | ~np.isfinite(real), _NAT, cast(real, "l"))
        is_missing |= (is_division or ufunc is np.remainder) and y == 0
        return select(
            is_missing,
            _NAT,
            np.floor_divide(x - np.fmod(x, y), y) if is_division else ufunc(x, y),
        )

    result = by_element(compute, _convert(a, dtypes[0]), _convert(b, dtypes[1]))
    return _wrap(result, dtypes[2]) if dtypes[2].kind in "mM" else result


def _update(ufunc: Any, a: Any, b: Any) -> Any:
    if not isinstance(a, np.ndarray):
        return _combine(ufunc, a, b)
    a[...] = _combine(ufunc, a, b)
    return a


def _define_binary(ufunc: np.ufunc, name: str) -> None:
    plain, *in_place = operators(name) or [ufunc]

    def define(functions: list[Any], kernel: Any) -> None:
        @intrinsic(*functions)
        def choose(site: Site, a: Type, b: Type) -> Choice:
            is_taken = any(map(_is_time, (a, b))) and all(
                isinstance(x, Array | Scalar | Bundle) for x in (a, b)
            )
            return (
                site.call(lambda x, y: kernel(ufunc, x, y), a, b) if is_taken else None
            )

    define([*{ufunc, plain}], _combine)
    if in_place:
        define(in_place, _update)


#: NumPy's names, and those of Python's operators.
_BINARY = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "floor_divide": "floordiv",
    "remainder": "mod",
    "maximum": "",
    "minimum": "",
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}
for _ufunc, _name in _BINARY.items():
    _define_binary(getattr(np, _ufunc), _name)


def _define_unary(ufunc: np.ufunc, function: object) -> None:
    implements(ufunc, function, when=_is_time)(
        lambda x, /: _wrap(ufunc(field(x, 0)), _resolve(ufunc, x)[1])
    )


_define_unary(np.negative, operator.neg)
_define_unary(np.absolute, abs)
implements(np.isnat, when=_is_time)(lambda x, /: field(x, 0) == _NAT)
implements(np.diff, when=_is_time)(lambda a: a[..., 1:] - a[..., :-1])


def _to_keys(x: Any) -> Any:
    """These wrap, so that NaT comes last."""
    return field(x, 0) - 1


implements(np.min, method("min"), when=_is_time)(
    lambda a, axis=None: _wrap(field(a, 0).min(axis), a.dtype)
)
implements(np.max, method("max"), when=_is_time)(
    lambda a, axis=None: _wrap(_to_keys(a).max(axis) + 1, a.dtype)
)
implements(np.sort, when=_is_time)(
    lambda a, axis=-1: _wrap(np.sort(_to_keys(a), axis) + 1, a.dtype)
)
implements(np.argsort, method("argsort"), when=_is_time)(
    lambda a, axis=-1, kind=None: np.argsort(_to_keys(a), axis)
)
implements(np.searchsorted, method("searchsorted"), when=_is_time)(
    lambda a, v, side="left": np.searchsorted(
        _to_keys(a.astype(np.result_type(a, v))),
        _to_keys(v.astype(np.result_type(a, v))),
        side,
    )
)
