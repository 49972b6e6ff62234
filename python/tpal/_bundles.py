"""Structured and datetime64 arrays, which kernels take apart into plain ones."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tpal import _runtime
from tpal.types.objects import Parts
from tpal.types.records import Layer
from tpal.types.scalars import DTYPE_CODES


@functools.lru_cache(maxsize=1024)
def _get_class(layer: Layer) -> type[Parts]:
    """The dispatcher tells arguments apart by their classes."""
    return type(f"Parts{tuple(layer)!r}", (Parts,), {"layer": layer})


def split(value: Any) -> Parts | None:
    """Returns views of the fields or of the ticks of `value`, if it has such."""
    if isinstance(value, Parts):
        return value
    if not isinstance(value, np.ndarray | np.generic):
        return None
    dtype, is_array = value.dtype, isinstance(value, np.ndarray)
    if dtype.names:
        # A record of an array is a view, and so is this array of it.
        whole: Any = np.asarray(value)
        fields = (whole[name] for name in dtype.names)
        parts = [split(each) or _view_plainly(each) for each in fields]
    elif dtype.kind in "mM" and dtype.isnative:
        parts = [np.asarray(value).view(np.int64) if is_array else value.view(np.int64)]
    else:
        return None
    return _get_class(Layer(dtype, value.ndim if is_array else None))(parts)


def _view_plainly(field: Any) -> Any:
    """Kernels can copy a field such as a string, as its bytes."""
    if field.dtype.hasobject:
        raise TypeError("kernels do not support fields that hold objects")
    return field if field.dtype.char in DTYPE_CODES else field[..., None].view(np.uint8)


def _find_whole(dtype: np.dtype[Any], ndim: int, fields: tuple[Any, ...]) -> Any:
    """Returns the structured array that `fields` are views of, if there is one."""
    assert dtype.fields and dtype.names
    places = {
        (_runtime.get_address(field) - dtype.fields[name][1], field.strides[:ndim])
        for name, field in zip(dtype.names, fields, strict=True)
    }
    owner = fields[0]
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    (address, strides), *others = places
    if others or not (owner.dtype.names or fields[1:]):
        return None
    whole = _runtime.view(address, dtype, fields[0].shape[:ndim], strides, fields[0])
    whole.flags.writeable = fields[0].flags.writeable
    return whole


def assemble(layer: Layer, *parts: Any) -> Any:
    """The opposite of `split`."""
    dtype, ndim = layer
    if not dtype.names:
        return np.int64(parts[0]).view(dtype) if ndim is None else parts[0].view(dtype)
    whole = _find_whole(dtype, ndim or 0, parts)
    if whole is None:
        whole = np.zeros(parts[0].shape[: ndim or 0], dtype)
        for name, field in zip(dtype.names, parts, strict=True):
            own = whole[name]
            (own if split(own) else _view_plainly(own))[...] = field
    return whole[()] if ndim is None else whole
