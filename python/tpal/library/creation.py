"""New arrays."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.emit import values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import elementwise, memory
from tpal.library.coercion import expect_storable
from tpal.library.define import (
    Choice,
    get_known,
    implements,
    intrinsic,
    is_array,
    is_number,
    method,
)
from tpal.library.machine import cast, expect_number, get_dtype, kind, require
from tpal.library.shapes import count_sizes, get_sizes, make_contiguous
from tpal.types import INT, NONE, Array, Layout, Type, members


def _get_layout(order: Type, like: Type = NONE) -> Layout:
    name = get_known(order, "the order") or "K"
    if name not in ("C", "F", "K", "A"):
        raise TypingError(f"{name!r} is not an order", 'use "C" or "F"')
    follows = is_array(like) and like.layout in {"K": "Ff", "A": "F"}.get(name, "")
    return "F" if name == "F" or follows else "C"


@intrinsic(unions=True)
def _allocate(
    site: Site, shape: Type, dtype: Type, order: Type, like: Type, value: Type
) -> Choice:
    """`value` is None, or a number for all elements."""
    type = Array(get_dtype(dtype), count_sizes(shape), _get_layout(order, like))
    if value != NONE:
        expect_number(value)
    expect_storable(value, type.dtype)

    def emit(emitter: Emitter, given: Value, *others: Value) -> Value:
        sizes = get_sizes(emitter, given)
        holds = emitter.both(*(emitter.compare("sge", size, 0) for size in sizes))
        emitter.check(holds, ValueError, "negative dimensions are not allowed")
        array = memory.allocate(emitter, type, sizes)
        if value != NONE:
            elementwise.fill(
                emitter, array, values.cast(emitter, others[-1], type.dtype)
            )
        return array

    return Primitive(type, emit)


def _make(shape: Any, dtype: Any, order: Any, like: Any, value: Any) -> Any:
    if value is None or np.isscalar(value):
        return _allocate(shape, dtype, order, like, value)
    result = _allocate(shape, dtype, order, like, None)
    result[...] = value
    return result


def _make_like(a: Any, dtype: Any, order: Any, shape: Any, value: Any) -> Any:
    like = np.asarray(a)
    return _make(
        like.shape if shape is None else shape,
        like.dtype if dtype is None else dtype,
        order,
        like,
        value,
    )


def _define(make: Any, make_like: Any, value: int | None) -> None:
    implements(make)(
        lambda shape, dtype=None, order="C": _allocate(shape, dtype, order, None, value)
    )
    implements(make_like)(
        lambda a, dtype=None, order="K", *, shape=None: _make_like(
            a, dtype, order, shape, value
        )
    )


_define(np.empty, np.empty_like, None)
implements(np.ndarray)(lambda shape, dtype=float: np.empty(shape, dtype))
_define(np.zeros, np.zeros_like, 0)
_define(np.ones, np.ones_like, 1)


def _fit(value: Any, dtype: Any) -> Any:
    return np.dtype(dtype).type(value) if isinstance(value, int) else value


@implements(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C") -> Any:
    own = np.asarray(fill_value).dtype if dtype is None else dtype
    return _make(shape, own, order, None, _fit(fill_value, own))


@implements(np.full_like)
def _full_like(
    a: Any, fill_value: Any, dtype: Any = None, order: Any = "K", *, shape: Any = None
) -> Any:
    return _make_like(
        a,
        dtype,
        order,
        shape,
        _fit(fill_value, np.asarray(a).dtype if dtype is None else dtype),
    )


@implements(method("fill"), when=is_array)
def _fill(a: Any, value: Any) -> None:
    require(np.ndim(value) == 0, "a number", "assign instead, as in `a[...] = value`")
    a[...] = value


@intrinsic()
def copy_as(site: Site, a: Array, dtype: Type, order: Type) -> Choice:
    type = Array(
        a.dtype if dtype == NONE else get_dtype(dtype), a.ndim, _get_layout(order, a)
    )

    def emit(emitter: Emitter, array: Value, *_: Value) -> Value:
        def convert(element: Value, *_: Value) -> Ssa:
            return values.cast(emitter, element, type.dtype)

        if a.ndim < 2 or (a.dtype, a.layout, type.layout) != (type.dtype, "C", "C"):
            return elementwise.map_elements(emitter, type, [array], convert)
        # As one row, since its own may be too short for vectors.
        shape = memory.get_shape(emitter, array)
        copy = memory.allocate(emitter, type, shape)
        row = [functools.reduce(emitter.mul, shape)]
        source, target = (memory.reshape_dense(emitter, x, row) for x in (array, copy))
        elementwise.write_generic(emitter, [source], target, convert)
        return copy

    return Primitive(type, emit)


@implements(method("astype"))
def _astype(a: Any, dtype: Any, order: Any = "K", *, copy: Any = True) -> Any:
    if not isinstance(a, np.ndarray):
        return cast(a, dtype)
    return (
        a
        if not copy and a.dtype == np.dtype(dtype) and order == "K"
        else copy_as(a, dtype, order)
    )


implements(method("copy"), when=lambda a: is_array(a) or is_number(a))(
    lambda a, order="C": a if np.isscalar(a) else np.array(a, order=order)
)
implements(np.copy)(lambda a, order="K": np.array(a, order=order))
implements(np.astype)(lambda x, dtype, /, *, copy=True: x.astype(dtype, copy=copy))
implements(np.asfortranarray)(
    lambda a, dtype=None: np.ascontiguousarray(np.transpose(a), dtype).T
)


@implements(np.ascontiguousarray)
def _ascontiguousarray(a: Any, dtype: Any = None) -> Any:
    array = np.asarray(a, dtype)
    return make_contiguous(array) if array.ndim else array[None]


@implements(np.asarray_chkfinite)
def _asarray_chkfinite(a: Any, dtype: Any = None) -> Any:
    array = np.asarray(a, dtype)
    if kind(array) in "fc" and not np.isfinite(array).all():
        raise ValueError("the array must have no infinities or NaNs")
    return array


@intrinsic(unions=True)
def tabulate(site: Site, shape: Type, dtype: Type, function: Type) -> Choice:
    """Returns the array whose elements `function` computes from their indices."""
    type = Array(get_dtype(dtype), count_sizes(shape))
    plan = site.call(operator.call, function, *[INT] * type.ndim)
    for each in members(plan.result):
        expect_number(each)

    def emit(emitter: Emitter, given: Value, _: Value, own: Value) -> Value:
        def compute() -> Ssa:
            indices = [
                Value(INT, (elementwise.get_position(emitter, type, x),))
                for x in range(type.ndim)
            ]
            return values.cast(emitter, emitter.apply(plan, own, *indices), type.dtype)

        return elementwise.map_elements(
            emitter, type, [], compute, get_sizes(emitter, given)
        )

    return Primitive(type, emit)


@implements(np.arange)
def _arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    if stop is None:
        return _arange(0, start, step, dtype)
    own = (
        np.result_type(np.int64, start, stop, step)
        if dtype is None
        else np.dtype(dtype)
    )
    if step == 0:
        raise ZeroDivisionError("division by zero")
    if kind(start) != "f" and kind(stop) != "f" and kind(step) != "f":
        return tabulate(
            len(range(start, stop, step)),
            own,
            lambda i: cast(i, "l") * cast(step, "l") + cast(start, "l"),
        )
    first = cast(start, own)
    pace = cast(start + step, own) - first
    return tabulate(
        max(math.ceil((stop - start) / step), 0),
        own,
        lambda i: first + cast(i, own) * pace,
    )


@implements(np.eye)
def _eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Any:  # noqa: N803
    shape = N, N if M is None else M
    if min(shape) < 0:
        raise ValueError("negative dimensions are not allowed")
    return tabulate(shape, dtype, lambda i, j: np.subtract(j, i) == k)


implements(np.identity)(lambda n, dtype=None: np.eye(n, dtype=dtype))


@implements(np.linspace)
def _linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: Any = True,
    retstep: Any = False,
    dtype: Any = None,
) -> Any:
    require(
        np.ndim(start) == np.ndim(stop) == 0,
        "ends that are numbers",
        "scale `np.linspace(0, 1, num)[:, None]`",
    )
    if operator.index(num) < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    own = np.result_type(start, stop, 1.0)
    first, last, gaps = own.type(start), own.type(stop), int(num) - bool(endpoint)
    step = (last - first) / max(gaps, 1)
    final = int(num) - 1 if endpoint and num > 1 else -1
    result = tabulate(num, own, lambda i: last if i == final else i * step + first)
    if dtype is not None:
        result = (np.floor(result) if np.dtype(dtype).kind in "iu" else result).astype(
            dtype
        )
    return (result, step if gaps > 0 else math.nan) if retstep else result
