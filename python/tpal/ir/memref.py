"""The memref dialect. Indices and sizes may be Python integers.

An operation that is not written out here is a function too: `copy(a, b)`.
"""

from collections.abc import Iterable
from typing import Any

from ._builder import create, types_of
from ._dialect import Dialect, OpFunction, op_function
from ._native import Type, Value
from ._operands import Index, as_list, as_value, as_values, known, split
from ._types import memref_type

__all__ = ["alloc", "alloca", "dim", "load", "store", "subview"]

_dialect = Dialect("memref", op_function)


def __getattr__(op: str) -> OpFunction[Any]:
    return _dialect.lookup(op)


def __dir__() -> list[str]:
    return _dialect.names(__all__)


def _allocate(op: str, shape: list[Index], element: Type) -> Value:
    sizes, _ = split(shape)
    return create(op, [sizes, []], [memref_type(known(shape), element)]).result


def alloc(shape: Index | Iterable[Index], element: Type) -> Value:
    """A row-major buffer on the heap, which `dealloc` frees."""
    return _allocate("memref.alloc", as_list(shape), element)


def alloca(shape: Index | Iterable[Index], element: Type) -> Value:
    """A row-major buffer on the stack."""
    return _allocate("memref.alloca", as_list(shape), element)


def load(memref: Value, *indices: Index) -> Value:
    return create("memref.load", [memref, as_values(indices)]).result


def store(value: Value, memref: Value, *indices: Index) -> None:
    create("memref.store", [value, memref, as_values(indices)])


def dim(memref: Value, dimension: Index) -> Value:
    return create("memref.dim", [memref, as_value(dimension)]).result


def _times(a: int | None, b: int | None) -> int | None:
    if a == 0 or b == 0:
        return 0
    return None if a is None or b is None else a * b


def subview(
    memref: Value,
    offsets: Index | Iterable[Index],
    sizes: Index | Iterable[Index],
    strides: Index | Iterable[Index] | None = None,
    *,
    result: Type | None = None,
) -> Value:
    """A view of part of `memref`. Give `result` to drop dimensions of size 1."""
    (source,) = types_of(memref)
    rank = len(source.shape)
    starts, shape = as_list(offsets), as_list(sizes)
    steps = as_list([1] * rank if strides is None else strides)
    if not len(starts) == len(shape) == len(steps) == rank:
        raise ValueError(f"a subview of {source} needs {rank} of each index")
    if result is None:
        terms = [source.offset, *map(_times, known(starts), source.strides)]
        offset = None if None in terms else sum(filter(None, terms))
        layout = map(_times, known(steps), source.strides)
        result = memref_type(known(shape), source.element_type, layout, offset)
    dynamic, static = zip(*map(split, (starts, shape, steps)), strict=True)
    names = ("static_offsets", "static_sizes", "static_strides")
    attributes = dict(zip(names, static, strict=True))
    return create("memref.subview", [memref, *dynamic], [result], attributes).result
