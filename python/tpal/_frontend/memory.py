"""Arrays as memrefs: their elements, their views and their addresses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import inf
from typing import Any, NamedTuple

import numpy as np

from tpal import ir
from tpal._frontend import emit
from tpal._frontend.casts import cast
from tpal._frontend.emit import Ssa
from tpal._frontend.machine import (
    FALSE,
    ONE,
    ZERO,
    Number,
    every,
    from_index,
    literal,
    maximum,
    minimum,
    mlir_type,
)
from tpal._frontend.values import Array, Layout, Root, memref_type, stored_dtype
from tpal._types import DType

_TRANSPOSED: dict[Layout, Layout] = {"C": "F", "F": "C", "c": "f", "f": "c", "A": "A"}


class Strided(NamedTuple):
    """Where an array's elements are, counted in elements from `base`."""

    base: Ssa
    offset: Number
    strides: tuple[Number, ...]


@cache
def plain_memref_type(dtype: DType, shape: str = "") -> ir.Type:
    """`shape` is as MLIR spells it, such as "?x"."""
    return ir.Type(f"memref<{shape}{mlir_type(stored_dtype(dtype))}>")


def wrap(
    memref: Ssa, dtype: DType, ndim: int, layout: Layout, roots: frozenset[object]
) -> Array:
    """Returns the array that `memref` describes."""
    sizes = (
        emit.op("memref.dim", [memref, emit.constant(axis, ir.index)], ir.index)
        for axis in range(ndim)
    )
    shape = tuple(from_index(size, (0, inf)) for size in sizes)
    return Array(memref, dtype, layout, shape, roots)


def locate(array: Array) -> Strided:
    types = [plain_memref_type(array.dtype), *[ir.index] * (1 + 2 * array.ndim)]
    base, offset, *rest = emit.ops(
        "memref.extract_strided_metadata", [array.memref], types
    )
    bounds = None if array.layout == "A" else (0, inf)
    strides = [from_index(stride, bounds) for stride in rest[array.ndim :]]
    if array.ndim and array.layout != "A":
        strides[-1 if array.layout in "Cc" else 0] = ONE
    return Strided(base, from_index(offset, bounds), tuple(strides))


def contiguous_strides(shape: Sequence[Number], layout: Layout) -> tuple[Number, ...]:
    if layout == "F":
        return contiguous_strides(shape[::-1], "C")[::-1]
    strides = [ONE]
    for size in reversed(shape[1:]):
        strides.append(strides[-1] * size)
    return tuple(reversed(strides))[: len(shape)]


def make_view(
    place: Strided,
    dtype: DType,
    shape: Sequence[Number],
    layout: Layout,
    roots: frozenset[object],
) -> Array:
    if not shape or (len(shape) == 1 and layout != "A"):
        layout = "C"
    # MLIR refuses a negative offset that it can fold, even in code that never runs.
    offset = place.offset if layout == "A" or not shape else maximum(place.offset, 0)
    static = [ir.DYNAMIC] * len(shape)
    strides = list(place.strides)
    if shape and layout != "A":
        unit = -1 if layout in "Cc" else 0
        static[unit] = 1
        del strides[unit]
    memref = emit.op(
        "memref.reinterpret_cast",
        [
            place.base,
            [offset.index],
            [size.index for size in shape],
            [stride.index for stride in strides],
        ],
        memref_type(dtype, len(shape), layout),
        static_offsets=ir.dense_array([ir.DYNAMIC], ir.i64),
        static_sizes=ir.dense_array([ir.DYNAMIC] * len(shape), ir.i64),
        static_strides=ir.dense_array(static, ir.i64),
    )
    return Array(memref, dtype, layout, tuple(shape), roots)


def permute(array: Array, axes: Sequence[int]) -> Array:
    """`array.transpose(axes)`"""
    if list(axes) == sorted(axes):
        return array
    is_reversal = list(axes) == sorted(axes, reverse=True)
    place = locate(array)
    return make_view(
        place._replace(strides=tuple(place.strides[axis] for axis in axes)),
        array.dtype,
        [array.shape[axis] for axis in axes],
        _TRANSPOSED[array.layout] if is_reversal else "A",
        array.roots,
    )


def transpose(array: Array) -> Array:
    return permute(array, range(array.ndim)[::-1])


def relax(array: Array, layout: Layout) -> Ssa:
    """Returns the memref of `array`, with the type of a more general layout."""
    type = memref_type(array.dtype, array.ndim, layout)
    if type == memref_type(array.dtype, array.ndim, array.layout):
        return array.memref
    return emit.op("memref.cast", [array.memref], type)


def _global_memory(stem: str, dtype: DType, length: int, content: ir.Attribute) -> Ssa:
    """Returns a constant of the module, with `length` elements."""
    type = plain_memref_type(dtype, f"{length}x")
    symbol = emit.current().body.output.declare(
        stem,
        "memref.global",
        lambda: {"type": type, "initial_value": content, "constant": ir.UNIT},
        key=content,
    )
    return emit.op("memref.get_global", [], type, name=symbol)


def constant_table(items: np.ndarray[Any, Any]) -> Array:
    """Returns a vector of the module that holds `items`."""
    type = f"tensor<{len(items)}x{mlir_type(stored_dtype(items.dtype))}>"
    content = ir.Attribute(f'dense<"0x{items.tobytes().hex()}"> : {type}')
    base = _global_memory("table.data", items.dtype, len(items), content)
    return make_view(
        Strided(base, ZERO, (ONE,)),
        items.dtype,
        [literal(len(items))],
        "C",
        frozenset(),
    )


def placeholder(dtype: DType, ndim: int, layout: Layout) -> Array:
    """Returns an empty array whose address can be compared, unlike poison's."""
    base = _global_memory(f"nowhere.{dtype}", dtype, 1, ir.UNIT)
    place = Strided(base, ZERO, (ONE,) * ndim)
    return make_view(place, dtype, [ZERO] * ndim, layout, frozenset({Root.NOWHERE}))


def access(array: Array, indices: Sequence[Number]) -> list[Ssa]:
    """Returns the operands with which a memref op reaches one element."""
    if array.layout != "A":
        return [array.memref, *(index.index for index in indices)]
    # `memref.load` tells LLVM that no stride is negative; an offset may be.
    base, offset, strides = locate(array)
    for index, stride in zip(indices, strides, strict=True):
        offset += index * stride
    return [
        make_view(Strided(base, offset, ()), array.dtype, [], "C", array.roots).memref
    ]


def from_stored(ssa: Ssa, dtype: DType) -> Number:
    return cast(Number(ssa, stored_dtype(dtype)), dtype)


def load(array: Array, indices: Sequence[Number]) -> Number:
    type = mlir_type(stored_dtype(array.dtype))
    return from_stored(
        emit.op("memref.load", access(array, indices), type), array.dtype
    )


def store(array: Array, indices: Sequence[Number], value: Number) -> None:
    """`value` has the array's dtype."""
    stored = cast(value, stored_dtype(array.dtype))
    emit.ops("memref.store", [stored.ssa, *access(array, indices)])


def base_address(memref: Ssa) -> Number:
    """The address that all views of one buffer share."""
    name = "memref.extract_aligned_pointer_as_index"
    return from_index(emit.op(name, [memref], ir.index))


def _first_address(array: Array, place: Strided) -> Number:
    return base_address(array.memref) + place.offset * array.dtype.itemsize


def _extent(array: Array, place: Strided) -> tuple[Number, Number]:
    low = _first_address(array, place)
    high = low + array.dtype.itemsize
    for size, stride in zip(array.shape, place.strides, strict=True):
        reach = (size - 1) * stride * array.dtype.itemsize
        low, high = low + minimum(reach, 0), high + maximum(reach, 0)
    return low, high


def may_clobber(target: Array, source: Array, *, in_step: bool) -> Number:
    """Whether writing `target` could change what is yet to be read of `source`.

    `in_step` says that each element is read just before its counterpart is written.
    """
    if (in_step and target is source) or not (
        target.roots & source.roots - {Root.NOWHERE}
    ):
        return FALSE
    here, there = locate(target), locate(source)
    (low, high), (start, end) = _extent(target, here), _extent(source, there)
    overlaps = (low < end) & (start < high)
    if not in_step or (target.ndim, target.dtype) != (source.ndim, source.dtype):
        return overlaps
    pairs = zip(
        (_first_address(target, here), *target.shape, *here.strides),
        (_first_address(source, there), *source.shape, *there.strides),
        strict=True,
    )
    return overlaps & ~every([a.eq(b) for a, b in pairs])
