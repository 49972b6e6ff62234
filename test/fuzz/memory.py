"""Buffers, and the loads, stores and atomics that a scope allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from test.fuzz.scope import OWNED, READ_ONLY, Place, Scope
from test.fuzz.values import get_size
from test.fuzz.writer import Value, Writer, names

_FLAT = "memref<?xi64>"


def _element(scope: Scope, place: Place) -> str:
    out, memref, indices = scope.out, place.memref, place.indices
    if indices is None:
        size = out.resize(get_size(out, memref), "i64")
        indices = (out.resize(scope.below(size), "index"),)
    return f"{memref}[{names(indices)}] : {memref.type}"


def use_place(scope: Scope, place: Place) -> None:
    """An owned element is updated, so that running twice would show."""
    out, element = scope.out, _element(scope, place)
    if place.access in (OWNED, READ_ONLY):
        scope.absorb(out.op(f"memref.load {element}", "i64"))
        if place.access == OWNED:
            out.line(f"memref.store {scope.digest}, {element}")
    elif place.access == "generic":
        old = out.fresh("i64")
        out.op(f"memref.generic_atomic_rmw {element} {{", "i64")
        out.line(f"^bb0({old}: i64):")
        with out.indented():
            out.terminate("memref.atomic_yield", [out.arith("xori", old, scope.digest)])
    else:
        address, type = element.split(" : ", 1)
        out.op(
            f"memref.atomic_rmw {place.access} {scope.digest}, {address}"
            f" : (i64, {type}) -> i64",
            "i64",
        )


def add_cell(scope: Scope) -> Place:
    """Gives the block an alloca of its own, which may be too large to hoist."""
    out = scope.out
    size = out.random.choice(("", "", "3x", "65x", "?x"))
    type = f"memref<{size}i64>"
    sizes = [out.opaque(3, "index")] if size == "?x" else []
    memref = out.op(f"memref.alloca({names(sizes)}) : {type}", type)
    cell = Place(memref, (out.constant(2, "index"),) if size else ())
    out.line(f"memref.store {scope.digest}, {_element(scope, cell)}")
    scope.places.append(cell)
    return cell


def read_back(scope: Scope, place: Place) -> None:
    scope.absorb(scope.out.op(f"memref.load {_element(scope, place)}", "i64"))


@dataclass(frozen=True)
class Buffer:
    """An element for each iteration of a loop."""

    flat: Value
    view: Value
    on_heap: bool

    @staticmethod
    def allocate(scope: Scope, extents: Sequence[int]) -> "Buffer":
        out = scope.out
        extents = [max(extent, 1) for extent in extents]
        gap, offset = out.random.choice(((1, 0), (1, 0), (2, 3)))
        strides = [gap * math.prod(extents[d + 1 :]) for d in range(len(extents))]
        count = offset + gap * math.prod(extents)
        on_heap = out.chance(0.4)
        size = (out.opaque if out.chance(0.5) else out.constant)(count, "index")
        op = "memref.alloc" if on_heap else "memref.alloca"
        flat = out.op(f"{op}({size}) : {_FLAT}", _FLAT)
        out.call("@fill", [flat, scope.digest])
        if (strides, offset) == ([1], 0):
            return Buffer(flat, flat, on_heap)
        return Buffer(flat, _view(out, flat, offset, extents, strides), on_heap)

    def element(self, numbers: Sequence[Value]) -> Place:
        return Place(self.view, tuple(numbers))

    def finish(self, scope: Scope) -> None:
        scope.absorb(*scope.out.call("@digest", [self.flat], "i64"))
        if self.on_heap:
            scope.out.line(f"memref.dealloc {self.flat} : {_FLAT}")
        else:
            scope.places.append(Place(self.flat, None))


def _view(
    out: Writer, flat: Value, offset: int, sizes: list[int], strides: list[int]
) -> Value:
    """Each number of the layout is in the type, or else only in the descriptor."""

    def spell(numbers: list[int], separator: str) -> tuple[str, str]:
        hidden = [out.chance(0.5) for _ in numbers]
        pairs = list(zip(numbers, hidden, strict=True))
        return (
            ", ".join(str(out.opaque(n, "index") if hide else n) for n, hide in pairs),
            separator.join("?" if hide else str(n) for n, hide in pairs),
        )

    start, shape, steps = spell([offset], ""), spell(sizes, "x"), spell(strides, ", ")
    type = f"memref<{shape[1]}xi64, strided<[{steps[1]}], offset: {start[1]}>>"
    return out.op(
        f"memref.reinterpret_cast {flat} to offset: [{start[0]}], sizes: [{shape[0]}],"
        f" strides: [{steps[0]}] : {_FLAT} to {type}",
        type,
    )
