"""Allocating arrays, and freeing them without reference counts.

A buffer belongs to the region that allocates it. When the region ends, it either
frees the buffer or hands it on with the first of its results that is a view of
it. Which that is can usually be told from their roots; otherwise addresses are
compared at run time. Parameters are only borrowed, so tasks share no counts.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tpal._frontend import emit
from tpal._frontend.emit import Ssa
from tpal._frontend.machine import FALSE, TRUE, ZERO, Number, product
from tpal._frontend.memory import (
    Strided,
    base_address,
    contiguous_strides,
    make_view,
    plain_memref_type,
)
from tpal._frontend.values import Array, Layout
from tpal._types import DType

#: An array of up to this many bytes is put on the stack, unless it escapes.
_STACK_BYTES = 512


@dataclass(eq=False)
class Buffer:
    memref: Ssa
    #: Whether its region has to free it.
    is_owned: Number
    depth: int
    #: The expression that allocated it, if it may be on the stack.
    stack_place: object = None


def adopt(memref: Ssa, is_owned: Number, stack_place: object = None) -> Buffer:
    """Gives a buffer to the current region."""
    scope = emit.current()
    scope.buffers.append(Buffer(memref, is_owned, scope.depth, stack_place))
    return scope.buffers[-1]


def on_heap(dtype: DType, size: Number) -> Ssa:
    return emit.op("memref.alloc", [[size.index], []], plain_memref_type(dtype, "?x"))


def _on_stack(dtype: DType, size: int) -> Ssa:
    with emit.current().task.active(at_start=True):
        type = plain_memref_type(dtype, f"{size}x")
        memref = emit.op("memref.alloca", [[], []], type)
    return emit.op("memref.cast", [memref], plain_memref_type(dtype, "?x"))


def _allocate(dtype: DType, size: Number) -> Buffer:
    scope = emit.current()
    place, room = scope.body.place, _STACK_BYTES // dtype.itemsize
    is_large = size > room
    if is_large.constant or place in scope.body.escaping:
        return adopt(on_heap(dtype, size), TRUE)
    if is_large.constant is not None:
        return adopt(_on_stack(dtype, max(int(size.high), 1)), FALSE, place)
    if not scope.repeats:
        return adopt(on_heap(dtype, size), TRUE)
    large, small = emit.Scope(scope), emit.Scope(scope)
    with large.active():
        emit.ops("scf.yield", [on_heap(dtype, size)])
    with small.active():
        emit.ops("scf.yield", [_on_stack(dtype, room)])
    types = [plain_memref_type(dtype, "?x")]
    (memref,) = emit.ops("scf.if", [is_large.ssa], types, regions=[large, small])
    return adopt(memref, is_large, place)


def allocate(dtype: DType, shape: Sequence[Number], layout: Layout = "C") -> Array:
    """Returns a new, contiguous array. No size may be negative."""
    buffer = _allocate(dtype, product(tuple(shape)))
    # Each iteration of each prange gets a buffer of its own.
    base = buffer.memref._replace(varies=emit.anything())
    place = Strided(base, ZERO, contiguous_strides(shape, layout))
    return make_view(place, dtype, shape, layout, frozenset({buffer}))


def _free(buffer: Buffer, condition: Number) -> None:
    def deallocate() -> None:
        emit.ops("memref.dealloc", [buffer.memref])

    if condition.constant is None:
        emit.emit_if(condition.ssa, deallocate)
    elif condition.constant:
        deallocate()


def free_unreachable(first: int, live: Iterable[Array]) -> None:
    """Frees those of the region's buffers, from `first` on, that `live` lacks."""
    buffers = emit.current().buffers
    reachable = {root for array in live for root in array.roots}
    for buffer in buffers[first:]:
        if buffer not in reachable:
            _free(buffer, buffer.is_owned)
            buffers.remove(buffer)


def release(results: Sequence[Array]) -> list[Number]:
    """Ends the region's buffers. Returns whether each result takes one along."""
    scope = emit.current()
    takes = [FALSE] * len(results)
    for buffer in scope.buffers:
        remains = buffer.is_owned
        for number, result in enumerate(results):
            if buffer not in result.roots:
                continue
            if buffer.stack_place is not None:
                scope.body.escaping.add(buffer.stack_place)
            is_view = TRUE
            if len(result.roots) > 1:
                is_view = base_address(result.memref).eq(base_address(buffer.memref))
            takes[number] |= remains & is_view
            remains &= ~is_view
        _free(buffer, remains)
    scope.buffers = []
    return takes
