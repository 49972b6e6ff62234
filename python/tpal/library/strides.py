"""Views that choose their own strides, and what an array's strides say of it."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import memory
from tpal.library.axes import as_tuple, count, make_tuple
from tpal.library.define import (
    Choice,
    attribute,
    implements,
    intrinsic,
    is_array,
    is_record,
    method,
)
from tpal.library.machine import (
    field,
    get_dtype,
    kind,
    make_complex,
    make_record,
    require,
)
from tpal.library.shapes import count_sizes, get_sizes, normalize_axis
from tpal.library.tuples import map_items
from tpal.library.ufuncs import as_snapshot, by_element
from tpal.types import Array, Literal, Tuple, Type

_Flags = type(np.empty(0).flags)


@intrinsic()
def restride(site: Site, a: Array, shape: Tuple, steps: Tuple) -> Choice:
    """The view starts where `a` does, and must reach only elements of it."""
    result = a.view(count_sizes(shape), "A")
    return Primitive(
        result,
        lambda e, array, *given: memory.restride(
            e, array, result, *(get_sizes(e, each) for each in given)
        ),
    )


def get_steps(a: Any) -> Any:
    """Returns the strides in elements."""
    return map_items(lambda stride: stride // a.itemsize, a.strides)


def _check_sizes(shape: Any) -> None:
    if shape and min(shape) < 0:
        raise ValueError("negative dimensions are not allowed")


def _to_shape(given: Any) -> Any:
    shape = map_items(operator.index, as_tuple(given))
    _check_sizes(shape)
    return shape


@implements(np.broadcast_shapes)
def _broadcast_shapes(*args: Any) -> Any:
    if len(args) <= 1:
        return _to_shape(args[0]) if args else ()
    first, second = _broadcast_shapes(*args[:-1]), _to_shape(args[-1])
    ndim = max(len(first), len(second))
    left, right = (
        (1,) * (ndim - len(first)) + first,
        (1,) * (ndim - len(second)) + second,
    )

    def combine(axis: Any) -> Any:
        if left[axis] != right[axis] and left[axis] != 1 and right[axis] != 1:
            raise ValueError(f"the shapes {first} and {second} cannot be broadcast")
        return right[axis] if left[axis] == 1 else left[axis]

    return make_tuple(combine, ndim)


def _stretch(a: Any, shape: Any) -> Any:
    steps = get_steps(a)
    own = make_tuple(lambda axis: 0 if a.shape[axis] == 1 else steps[axis], a.ndim)
    return restride(a, shape, (0,) * (len(shape) - a.ndim) + own)


@implements(np.broadcast_arrays)
def _broadcast_arrays(*args: Any) -> Any:
    arrays = map_items(np.asarray, args)
    shape = np.broadcast_shapes(*map_items(np.shape, arrays))
    return map_items(lambda a: _stretch(a, shape), arrays)


def _add_windows(a: Any, sizes: Any, axes: Any, ndim: Any) -> Any:
    """The `axes` are among the first `ndim`. Each window adds one after the last."""
    if not sizes:
        return a
    axis, steps = normalize_axis(axes[0], ndim), get_steps(a)
    if sizes[0] > a.shape[axis]:
        raise ValueError("a window cannot be larger than the array")
    shape = *a.shape[:axis], a.shape[axis] - sizes[0] + 1, *a.shape[axis + 1 :]
    windows = restride(a, (*shape, sizes[0]), (*steps, steps[axis]))
    return _add_windows(windows, sizes[1:], axes[1:], ndim)


@implements(sliding_window_view)
def _sliding_window_view(x: Any, window_shape: Any, axis: Any = None) -> Any:
    array, sizes = np.asarray(x), _to_shape(window_shape)
    axes = make_tuple(lambda k: k, array.ndim) if axis is None else as_tuple(axis)
    require(
        len(sizes) == len(axes),
        "a window with one size for each axis",
        "name the window's axes with `axis`",
    )
    return _add_windows(array, sizes, axes, array.ndim)


@implements(as_strided)
def _as_strided(x: Any, shape: Any = None, strides: Any = None) -> Any:
    array = np.asarray(x)
    sizes = array.shape if shape is None else _to_shape(shape)
    if strides is not None:
        wanted = map_items(operator.index, as_tuple(strides))
    elif array.flags.c_contiguous:
        wanted = make_tuple(
            lambda k: count(sizes[k + 1 :]) * array.itemsize, len(sizes)
        )
    elif len(sizes) == array.ndim:
        wanted = array.strides
    else:
        raise ValueError("the strides and the shape differ in length")
    require(
        len(wanted) == len(sizes), "one stride for each size", "give as many of each"
    )
    is_dense = array.flags.c_contiguous or array.flags.f_contiguous
    if not is_dense and array.ndim > 1:
        raise ValueError(
            "in a kernel, as_strided() needs a vector or a contiguous array"
        )
    # The elements of the array lie this many bytes apart.
    unit = array.itemsize if is_dense else array.strides[0] or array.itemsize
    room = array.size if is_dense or array.strides[0] else 1
    last, is_inside = 0, True
    for axis in range(len(sizes)):
        if sizes[axis] > 1:
            is_inside &= wanted[axis] % unit == 0 and wanted[axis] // unit >= 0
            last += (sizes[axis] - 1) * (wanted[axis] // unit)
    if count(sizes) and not (is_inside and last < room):
        raise ValueError("in a kernel, as_strided() must stay on the array's elements")
    return restride(array, sizes, map_items(lambda n: n // array.itemsize, wanted))


# Flags


@intrinsic()
def has_c_layout(site: Site, a: Array) -> Choice:
    """Whether it is known, while compiling, to be contiguous in C's order."""
    return Literal(a.layout == "C")


def _is_contiguous(a: Any) -> Any:
    if has_c_layout(a):
        return True
    steps = get_steps(a)
    fits = make_tuple(
        lambda k: a.shape[k] == 1 or steps[k] == count(a.shape[k + 1 :]), a.ndim
    )
    return a.size == 0 or all(fits)


_is_flags = is_record(_Flags)
implements(attribute("flags"), when=is_array)(lambda a: make_record(_Flags, a))
implements(attribute("c_contiguous"), attribute("contiguous"), when=_is_flags)(
    lambda flags: _is_contiguous(field(flags, 0))
)
implements(attribute("f_contiguous"), when=_is_flags)(
    lambda flags: _is_contiguous(field(flags, 0).T)
)
implements(np.isfortran, when=is_array)(
    lambda a: not a.flags.c_contiguous and a.flags.f_contiguous
)


@implements(operator.getitem, when=_is_flags)
def _get_flag(flags: Any, name: Any) -> Any:
    require(
        name in ("C", "C_CONTIGUOUS", "F", "F_CONTIGUOUS"),
        'the flags "C_CONTIGUOUS" and "F_CONTIGUOUS"',
        "read the others outside the kernel",
    )
    return flags.c_contiguous if name[0] == "C" else flags.f_contiguous


# Other dtypes


@intrinsic()
def _relabel(site: Site, a: Array, dtype: Type) -> Choice:
    """MLIR stores both dtypes as the same type."""
    result = type(a)(get_dtype(dtype), a.ndim, a.layout)

    def emit(emitter: Emitter, array: Value, _: Value) -> Value:
        return Value(result, array.parts)

    return Primitive(result, emit)


def _check_last_axis(a: Any) -> None:
    require(a.ndim > 0, "a dtype of the same size, for an array without axes")
    if a.size and a.shape[-1] != 1 and a.strides[-1] != a.itemsize:
        raise ValueError(
            "for a dtype of another size, the last axis must be contiguous"
        )


@implements(method("view"), when=is_array)
def _view(a: Any, dtype: Any = None) -> Any:
    own = a.dtype if dtype is None else np.dtype(dtype)
    if own == a.dtype:
        return a[...]
    if own.itemsize == a.itemsize and kind(a) in "biu" and own.kind in "iu":
        return _relabel(a, own)
    # A memref cannot be taken as one of another type, so the rest are copies.
    if own.itemsize == a.itemsize and kind(a) in "iuf" and own.kind in "iuf":
        return as_snapshot(np.asarray(by_element(lambda x: x.view(own), a)))
    require(
        kind(a) + own.kind in ("cf", "fc")
        and np.finfo(own).dtype == np.finfo(a.dtype).dtype,
        "a dtype of the same size, or complex numbers as their parts and back",
        "take the view outside the kernel",
    )
    _check_last_axis(a)
    if kind(a) == "c":
        parts = np.stack((a.real, a.imag), -1)
        return as_snapshot(parts.reshape(*a.shape[:-1], 2 * a.shape[-1]))
    if a.shape[-1] % 2:
        raise ValueError("the last axis must have two parts for each complex number")
    return as_snapshot(by_element(make_complex, a[..., ::2], a[..., 1::2]))
