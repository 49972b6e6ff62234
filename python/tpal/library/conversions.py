"""`int`, `float`, `bool`, `complex`, NumPy's scalar types, and parts of numbers."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal._trace import is_plain
from tpal.errors import TypingError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library.arithmetic import PYTHON_TYPES, fold_literals
from tpal.library.coercion import coerce, expect_index, expect_storable
from tpal.library.define import (
    FALSE,
    TRUE,
    ZERO,
    Choice,
    attribute,
    implements,
    intrinsic,
    is_array,
    is_integer,
    is_number,
    list_numbers,
    method,
)
from tpal.library.machine import cast, count_bits, get_dtype, kind, make_complex
from tpal.types import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    WIDE,
    Array,
    Constant,
    Container,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    WideInt,
)
from tpal.types.scalars import DTYPE_CODES


def _parse(convert: Any, text: Constant) -> Literal | None:
    """Reads a string, as in `float("inf")`."""
    try:
        return Literal(convert(text.value)) if isinstance(text.value, str) else None
    except (TypeError, ValueError) as error:
        raise TypingError(str(error), "pass a number") from None


def _get_only(a: Any) -> Any:
    if a.size != 1:
        raise ValueError("can only convert an array of size 1 to a Python scalar")
    return a[(0,) * a.ndim]


def _convert_only(a: Any, convert: Any) -> Any:
    return convert(a[()])


def _plan_conversion(site: Site, convert: Any, result: Scalar, x: Type) -> Choice:
    if isinstance(x, Constant):
        return _parse(convert, x)
    if isinstance(x, Array | Tuple | Container) and (
        not result.is_python or (is_array(x) and not x.ndim)
    ):
        function = _convert_only if is_array(x) and not x.ndim else np.array
        given = Value(Constant(convert))
        plan = site.call(function, x, given.type)
        return Primitive(plan.result, lambda emitter, a: emitter.apply(plan, a, given))
    if not is_number(x):
        return None
    expect_storable(x, result.dtype)
    return fold_literals(convert, [x]) or Primitive(
        result,
        lambda emitter, number: coerce(
            emitter, number, result.dtype, checks_all=result.is_python
        ),
    )


def _define_scalar_type(cls: type) -> None:
    type = Scalar.of(np.dtype(cls))
    intrinsic(cls, unions=True)(
        lambda site, x=ZERO, /: _plan_conversion(site, cls, type, x)
    )


for _code in DTYPE_CODES:
    _define_scalar_type(np.dtype(_code).type)


@intrinsic(int, unions=True)
def _int(site: Site, x: Type = ZERO, /) -> Choice:
    is_wide = any(
        each.dtype == casts.UINT64 or isinstance(each, WideInt)
        for each in list_numbers(x)
    )
    if not is_wide or isinstance(x, Literal):
        return _plan_conversion(site, int, INT, x)
    if not isinstance(x, Scalar):
        return None
    return Primitive(x if isinstance(x, WideInt) else WIDE, values.make_wide)


@intrinsic(float, unions=True)
def _float(site: Site, x: Type = ZERO, /) -> Choice:
    return _plan_conversion(site, float, FLOAT, x)


@intrinsic(unions=True)
def _to_complex(site: Site, x: Type) -> Choice:
    return _plan_conversion(site, complex, COMPLEX, x)


@implements(complex)
def _complex(real: Any = 0, imag: Any = None) -> Any:
    if imag is None:
        return _to_complex(real)
    if kind(real) == "c" or kind(imag) == "c":
        return _to_complex(real) + _to_complex(imag) * 1j
    return _to_complex(make_complex(float(real), float(imag)))


@intrinsic(operator.index)
def _index(site: Site, x: Type, /) -> Choice:
    expect_index(x)
    return site.call(int, x)


@intrinsic(ord)
def _ord(site: Site, c: Type, /) -> Choice:
    return _parse(ord, c) if isinstance(c, Constant) else None


def _is_array_true(a: Any) -> Any:
    if a.size != 1:
        raise ValueError(
            "the truth value of an array is ambiguous unless it has one element"
        )
    return bool(_get_only(a))


@intrinsic(bool, operator.truth, unions=True)
def _bool(site: Site, x: Type = FALSE, /) -> Choice:
    if isinstance(x, Literal) or (isinstance(x, Constant) and is_plain(x.value)):
        return Literal(bool(x.value))
    if isinstance(x, Constant):
        own = type(x.value)
        return None if hasattr(own, "__bool__") or hasattr(own, "__len__") else TRUE
    if is_number(x):
        return Primitive(
            BOOL, lambda emitter, number: coerce(emitter, number, casts.BOOL)
        )
    if isinstance(x, Array):
        return site.call(_is_array_true, x)
    if isinstance(x, Record | Container):
        return site.call(lambda items: len(items) > 0, x)
    return None


@intrinsic(operator.not_, unions=True)
def _not(site: Site, x: Type, /) -> Choice:
    plan = site.call(bool, x)
    if isinstance(plan.result, Literal):
        return Literal(not plan.result.value)
    return Primitive(
        BOOL, lambda emitter, given: emitter.negate(emitter.apply(plan, given).ssa)
    )


@intrinsic(method("item"))
def to_python(site: Site, x: Type) -> Choice:
    if isinstance(x, Array):
        return site.call(lambda a: _get_only(a).item(), x)
    return (
        site.call(PYTHON_TYPES[x.dtype.kind.replace("u", "i")].cls, x)
        if isinstance(x, Scalar)
        else None
    )


def _plan_part(site: Site, x: Type, which: int) -> Choice:
    if not isinstance(x, Scalar):
        return None
    if x.dtype.kind == "c":
        result = FLOAT if x.is_python else Scalar.of(casts.part_dtype(x.dtype))
        return Primitive(
            result,
            lambda e, z: casts.split_complex(e, values.cast(e, z, x.dtype))[which],
        )
    cls = (float if x.dtype.kind == "f" else int) if x.is_python else x.cls
    return Literal(cls(0)) if which else site.call(cls, x)


intrinsic(attribute("real"))(lambda site, x: _plan_part(site, x, 0))
intrinsic(attribute("imag"))(lambda site, x: _plan_part(site, x, 1))


@intrinsic(method("view"))
def _view(site: Site, x: Type, dtype: Type) -> Choice:
    """Only a scalar can be taken as another type."""
    target = get_dtype(dtype)
    if (
        not isinstance(x, Scalar)
        or target.itemsize != x.dtype.itemsize
        or {target.kind, x.dtype.kind} & {"b", "c"}
    ):
        return None

    def emit(emitter: Emitter, number: Value, _: Value) -> Ssa:
        return emitter.convert(
            "arith.bitcast",
            values.cast(emitter, number, x.dtype),
            casts.mlir_type(target),
        )

    return Primitive(Scalar.of(target), emit)


@implements(method("bit_length"), when=is_integer)
def _bit_length(x: Any) -> Any:
    return int(count_bits(_get_magnitude(x)))


@implements(method("bit_count"), when=is_integer)
def _bit_count(x: Any) -> Any:
    return int(np.bitwise_count(_get_magnitude(x)))


def _get_magnitude(x: Any) -> Any:
    return np.uint64(abs(int(x))) if x > 0 else cast(-np.int64(x), "u8")


@implements(method("is_integer"), when=is_number)
def _is_whole(x: Any) -> Any:
    return bool(x - np.floor(x) == 0) if kind(x) == "f" else True
