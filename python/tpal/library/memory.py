"""Arrays as memrefs: their sizes, elements and views. No index is checked."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Integer, Ssa, listed
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.types import Array, DType, Layout

#: The bytes of so many elements can be counted, whatever their dtype.
_MAX_ELEMENTS = 2**59


def get_type(array: Value) -> Array:
    assert isinstance(array.type, Array), array.type
    return array.type


def get_shape(emitter: Emitter, array: Value) -> Sequence[Ssa]:
    memref = array.ssa
    if memref.shape is not None:
        return memref.shape
    axes = (emitter.integer(axis, "index") for axis in range(get_type(array).ndim))
    return [
        emitter.index(
            emitter.pure(f"memref.dim {memref}, {x} : {memref.type}", "index"), "i64"
        )
        for x in axes
    ]


def count(emitter: Emitter, shape: Sequence[Ssa]) -> Ssa:
    return functools.reduce(emitter.mul, shape, emitter.integer(1))


def count_safely(emitter: Emitter, shape: Sequence[Ssa]) -> tuple[Ssa, Ssa]:
    """As `count`, for sizes that no array has yet. Also says whether that fits."""
    total, conditions = emitter.integer(1), []
    for size in shape:
        if total.constant != 1 and size.constant != 1:
            conditions.append(emitter.fits("mul", total, size))
        total = emitter.mul(total, size)
    return total, emitter.both(*conditions)


def find_dense_strides(emitter: Emitter, shape: Sequence[Ssa]) -> list[Ssa]:
    return [count(emitter, shape[axis + 1 :]) for axis in range(len(shape))]


def get_strides(emitter: Emitter, array: Value) -> list[Ssa]:
    """In elements."""
    type, memref = get_type(array), array.ssa
    if type.layout == "C":
        return find_dense_strides(emitter, get_shape(emitter, array))
    types = [
        f"memref<{casts.stored_type(type.dtype)}>",
        *["index"] * (1 + 2 * type.ndim),
    ]
    found = emitter.write(
        f"memref.extract_strided_metadata {memref} : {memref.type} -> {listed(types)}",
        types,
        is_pure=True,
    )
    return [emitter.index(each, "i64") for each in found[2 + type.ndim :]]


def as_indices(emitter: Emitter, numbers: Sequence[Integer]) -> str:
    return listed(
        [
            each if getattr(each, "type", "") == "index" else emitter.index(each)
            for each in numbers
        ]
    )


def locate(emitter: Emitter, array: Value, indices: Sequence[Integer]) -> str:
    return f"{array.ssa}[{as_indices(emitter, indices)}]"


def load(emitter: Emitter, array: Value, indices: Sequence[Integer]) -> Value:
    type = get_type(array)
    text = f"memref.load {locate(emitter, array, indices)} : {array.ssa.type}"
    [element] = emitter.write(text, [casts.stored_type(type.dtype)], is_pure=True)
    return Value(type.element, (casts.from_stored(emitter, element, type.dtype),))


def store(
    emitter: Emitter, array: Value, indices: Sequence[Integer], element: Ssa
) -> None:
    stored = element.byte or casts.to_stored(emitter, element)
    place = locate(emitter, array, indices)
    emitter.write(f"memref.store {stored}, {place} : {array.ssa.type}")


def _finish(emitter: Emitter, memref: Ssa, type: Array, shape: Sequence[Ssa]) -> Value:
    memref.shape = shape
    return Value(type, (values.relax(emitter, memref, values.memref_type(type)),))


def _spell(
    sizes: Sequence[object],
    dtype: DType,
    strides: Sequence[object] | None = None,
    offset: object = "?",
) -> str:
    layout = (
        "" if strides is None else f", strided<[{listed(strides)}], offset: {offset}>"
    )
    return (
        f"memref<{''.join(f'{x}x' for x in sizes)}{casts.stored_type(dtype)}{layout}>"
    )


def _list_static_strides(type: Array) -> list[str]:
    unit = None if type.layout == "A" else 0 if type.is_column_major else type.ndim - 1
    return ["1" if axis == unit else "?" for axis in range(type.ndim)]


def allocate(emitter: Emitter, type: Array, shape: Sequence[Ssa]) -> Value:
    """Returns a new array, which is contiguous in the order that `type` says."""
    total, fits = count_safely(emitter, shape)
    holds = emitter.both(fits, emitter.compare("ult", total, _MAX_ELEMENTS))
    emitter.check(holds, ValueError, "array is too big")
    own = shape[::-1] if type.is_column_major else shape
    is_static = (
        not type.is_column_major
        and all(0 < (x.constant or 0) < 2**15 for x in own)
        and len(own) <= 3
    )
    sizes = [
        x.constant
        if is_static or (x.constant == 1 and not type.is_column_major)
        else "?"
        for x in own
    ]
    dynamic = [x for x, size in zip(own, sizes, strict=True) if size == "?"]
    dense = _spell(sizes, type.dtype)
    [memref] = emitter.write(
        f"memref.alloc({as_indices(emitter, dynamic)}) : {dense}",
        [dense],
    )
    if type.is_column_major:
        memref = _permute(
            emitter,
            memref,
            range(type.ndim)[::-1],
            _spell(sizes, type.dtype, _list_static_strides(type), 0),
        )
    return _finish(emitter, memref, type, shape)


def make_table(emitter: Emitter, table: np.ndarray[Any, Any]) -> Value:
    """Returns an array that has the elements of `table`, and must not be written."""
    type, data = _spell(table.shape, table.dtype), table.tobytes()
    symbol = emitter.module.define(
        (type, data),
        "table",
        lambda name: (
            f'memref.global "private" constant {name} : {type} '
            f'= dense<"0x{data.hex()}">'
        ),
    )
    memref = emitter.pure(f"memref.get_global {symbol} : {type}", type)
    return _finish(
        emitter,
        memref,
        Array(table.dtype, table.ndim),
        [*map(emitter.integer, table.shape)],
    )


def _permute(emitter: Emitter, memref: Ssa, axes: Sequence[int], type: str) -> Ssa:
    map = " -> ".join(
        f"({listed([f'd{x}' for x in own])})" for own in (sorted(axes), axes)
    )
    return emitter.pure(
        f"memref.transpose {memref} {map} : {memref.type} to {type}", type
    )


def type_of_transpose(type: Array, axes: Sequence[int]) -> Array:
    unit = _list_static_strides(type)
    mirrored: dict[Layout, Layout] = {"C": "F", "F": "C", "c": "f", "f": "c", "A": "A"}
    if [*axes] == sorted(axes):
        return type
    if [*axes] == sorted(axes, reverse=True):
        return type.view(type.ndim, mirrored[type.layout])
    return type.view(
        type.ndim,
        "c" if unit[axes[-1]] == "1" else "f" if unit[axes[0]] == "1" else "A",
    )


def transpose(emitter: Emitter, array: Value, axes: Sequence[int]) -> Value:
    if [*axes] == sorted(axes):
        return array
    type, shape = get_type(array), get_shape(emitter, array)
    strides = _list_static_strides(type)
    memref = _permute(
        emitter,
        array.ssa,
        axes,
        _spell("?" * type.ndim, type.dtype, [strides[x] for x in axes]),
    )
    return _finish(
        emitter, memref, type_of_transpose(type, axes), [shape[x] for x in axes]
    )


class Part(NamedTuple):
    """What a view takes of an axis. Without a `size` it is one element, and no axis."""

    first: Integer
    size: Ssa | None = None
    #: None where it is known to be 1.
    step: Ssa | None = None


def take(emitter: Emitter, array: Value, parts: Sequence[Part], type: Array) -> Value:
    source = get_type(array)
    kept = [
        (x, unit)
        for x, unit in zip(parts, _list_static_strides(source), strict=True)
        if x.size
    ]
    result = _spell(
        "?" * len(kept), source.dtype, ["?" if x.step else unit for x, unit in kept]
    )
    sizes = listed([emitter.index(x.size) if x.size else 1 for x in parts])
    steps = listed([emitter.index(x.step) if x.step else 1 for x in parts])
    place = locate(emitter, array, [x.first for x in parts])
    memref = emitter.pure(
        f"memref.subview {place} [{sizes}] [{steps}] : {array.ssa.type} to {result}",
        result,
    )
    return _finish(emitter, memref, type, [x.size for x in parts if x.size])


def restride(
    emitter: Emitter,
    array: Value,
    type: Array,
    shape: Sequence[Ssa],
    strides: Sequence[Ssa],
) -> Value:
    """Returns a view that starts where `array` does."""
    result = _spell(
        [1 if x.constant == 1 else "?" for x in shape],
        type.dtype,
        _list_static_strides(type),
    )
    sizes, steps = as_indices(emitter, shape), as_indices(emitter, strides)
    text = f"tpal.reshape {array.ssa} to [{sizes}] by [{steps}]"
    return _finish(
        emitter,
        emitter.pure(f"{text} : {array.ssa.type} to {result}", result),
        type,
        shape,
    )


def add_axes(emitter: Emitter, array: Value, added: Sequence[int]) -> Value:
    """`added` are the axes of the result that have the size 1, in order."""
    if not added:
        return array
    type = get_type(array)
    shape, strides = [*get_shape(emitter, array)], get_strides(emitter, array)
    for axis in added:
        shape.insert(axis, emitter.integer(1))
        strides.insert(axis, emitter.integer(1))
    return restride(
        emitter, array, Array(type.dtype, len(shape), type.layout), shape, strides
    )


def reshape_dense(emitter: Emitter, array: Value, shape: Sequence[Ssa]) -> Value:
    """Returns a view of an array that is contiguous in C's order."""
    type = Array(get_type(array).dtype, len(shape))
    if [*shape] == [*get_shape(emitter, array)] and array.type == type:
        return array
    return restride(emitter, array, type, shape, find_dense_strides(emitter, shape))


def stretch(emitter: Emitter, array: Value, shape: Sequence[Ssa]) -> Value:
    """Returns `array` broadcast to `shape`, which it must fit, for reading."""
    if [*get_shape(emitter, array)] == [*shape]:
        return array
    type = Array(get_type(array).dtype, len(shape), "A")
    result = values.memref_type(type)
    sizes = as_indices(emitter, shape)
    text = f"tpal.broadcast {array.ssa} to [{sizes}] : {array.ssa.type} to {result}"
    return _finish(emitter, emitter.pure(text, result), type, shape)
