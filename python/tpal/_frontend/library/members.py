"""The attributes and methods of arrays, numbers and tuples."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._frontend import elementwise, integers, memory
from tpal._frontend.casts import cast, to_int
from tpal._frontend.elementwise import as_array, as_lazy, map_elements
from tpal._frontend.library import creation, prelude, shapes
from tpal._frontend.machine import (
    COMPLEX128,
    FLOAT64,
    ZERO,
    Number,
    check,
    literal,
    parts,
    product,
)
from tpal._frontend.values import (
    Array,
    ArrayLike,
    Record,
    Value,
    as_number,
    describe,
    make_tuple,
    mismatch,
)
from tpal._types import Constant
from tpal.errors import TypingError, UnsupportedError


def real(x: Value) -> Value:
    if as_lazy(x).dtype.kind != "c":
        return x
    return map_elements(lambda z: parts(z)[0], x)


def imag(x: Value) -> Value:
    return map_elements(lambda z: parts(z)[1], x)


def _strides(a: ArrayLike) -> Value:
    strides = memory.locate(as_array(a)).strides
    return make_tuple(*(stride * a.dtype.itemsize for stride in strides))


def _flat(a: ArrayLike) -> Value:
    if isinstance(a, Array) and a.ndim > 1 and a.layout != "C":
        raise UnsupportedError(
            "`.flat` needs an array that is contiguous in C's order", "use `.ravel()`"
        )
    return shapes.flattened(a)


#: NumPy's scalars have these too.
ATTRIBUTES: dict[str, Callable[[Any], Value]] = {
    "shape": lambda a: make_tuple(*as_lazy(a).shape),
    "ndim": lambda a: literal(as_lazy(a).ndim),
    "size": lambda a: product(as_lazy(a).shape),
    "dtype": lambda a: Constant(a.dtype),
    "itemsize": lambda a: literal(a.dtype.itemsize),
    "nbytes": lambda a: product(as_lazy(a).shape) * a.dtype.itemsize,
    "strides": _strides,
    "flat": _flat,
    "T": lambda a: memory.transpose(as_array(a)),
    "real": real,
    "imag": imag,
}

_BOUNDS = ("start", "stop", "step")


def missing(owner: Value, name: str) -> TypingError:
    is_list = isinstance(owner, Record) and owner.cls is list
    return TypingError(
        f"{describe(owner)} has no attribute `{name}` in a kernel",
        "a list cannot change; use an array and a count of its items"
        if is_list
        else "write it as a loop, or do it outside the kernel",
    )


def attribute(owner: Value, name: str) -> Value:
    if isinstance(owner, Record):
        fields = (
            _BOUNDS
            if owner.cls in (range, slice)
            else getattr(owner.cls, "_fields", ())
        )
        if name in fields:
            item: Value = owner.items[fields.index(name)]
            return item
    elif name in ATTRIBUTES and (
        not getattr(owner, "weak", False) or name in ("real", "imag")
    ):
        return ATTRIBUTES[name](owner)
    raise missing(owner, name)


def _copy(a: Value, order: Value | None = None) -> Value:
    return creation.copy(a, order or Constant("C"))


def _fill(a: Value, value: Value) -> None:
    elementwise.assign(as_array(a), as_number(value))


def _item(a: Value) -> Value:
    if not isinstance(a, Number):
        array = as_array(a)
        message = "can only convert an array of size 1 to a Python scalar"
        check(product(array.shape).eq(1), ValueError, message)
        a = memory.load(array, [ZERO] * array.ndim)
    if a.dtype.kind in "iu":
        return to_int(a)
    return cast(
        a, {"f": FLOAT64, "c": COMPLEX128}.get(a.dtype.kind, a.dtype), weak=True
    )


def _integer(x: Value) -> Number:
    if not isinstance(x, Number) or not x.is_integer:
        raise mismatch("an integer", x, "convert it with `int()`")
    return to_int(x)


def _spread(function: Callable[..., Value]) -> Callable[..., Value]:
    """The method takes its tuple as separate arguments too."""

    def method(a: Value, *items: Value) -> Value:
        whole = items[0] if len(items) == 1 else make_tuple(*items) if items else None
        return function(a, whole)

    return method


METHODS: dict[str, Callable[..., Any]] = {
    "astype": creation.astype,
    "bit_count": lambda x: to_int(integers.bit_count(_integer(x))),
    "bit_length": lambda x: integers.bit_length(_integer(x)),
    "copy": _copy,
    "fill": _fill,
    "flatten": lambda a: shapes.flattened(elementwise.compute(a, layout="C")),
    "is_integer": prelude.is_integer,
    "item": _item,
    "reshape": _spread(shapes.reshape),
    "sort": prelude.sort_in_place,
    "transpose": _spread(shapes.transpose),
    "view": shapes.view,
}

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.real: real,
    np.imag: imag,
    **{method: method for method in METHODS.values()},
}
