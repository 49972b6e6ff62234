"""`tpal.atomic`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tpal import atomic
from tpal._frontend import emit, indexing, memory
from tpal._frontend.casts import cast, coerce
from tpal._frontend.machine import Number, mlir_type, select
from tpal._frontend.values import (
    Array,
    Value,
    as_number,
    describe,
    mismatch,
    stored_dtype,
)
from tpal.errors import TypingError

#: The cases of `arith::AtomicRMWKind`, in their order.
_KINDS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)


def _element(array: Value, index: Value, kinds: str) -> indexing.Element:
    part = indexing.resolve(array, index) if isinstance(array, Array) else None
    if not isinstance(part, indexing.Element):
        raise mismatch(
            "one element of an array", array, "give an integer for each axis"
        )
    if part.array.dtype.kind not in kinds:
        raise TypingError(
            f"this atomic update is not defined for a {describe(array)}",
            "use an array of integers, or of real floats for arithmetic",
        )
    return part


def _update(names: dict[str, str], negates: bool = False) -> Callable[..., Value]:
    """`names` has the op's kind for each kind of dtype that it takes."""

    def update(array: Value, index: Value, value: Value, /) -> Value:
        element = _element(array, index, "".join(names))
        dtype = element.array.dtype
        operand = cast(coerce(as_number(value), dtype), stored_dtype(dtype))
        (old,) = emit.ops(
            "memref.atomic_rmw",
            [(-operand if negates else operand).ssa, *memory.access(*element)],
            [mlir_type(operand.dtype)],
            {"kind": _KINDS.index(names[dtype.kind])},
            varies=emit.anything(),
        )
        return memory.from_stored(old, dtype)

    return update


def _compare_exchange(
    array: Value, index: Value, expected: Value, value: Value, /
) -> Value:
    element = _element(array, index, "biu")
    dtype = element.array.dtype
    stored = stored_dtype(dtype)
    wanted, new = (cast(coerce(as_number(x), dtype), stored) for x in (expected, value))
    scope = emit.Scope(emit.current())
    with scope.active():
        current = Number(scope.add_argument(mlir_type(stored), emit.anything()), stored)
        emit.ops("memref.atomic_yield", [select(current.eq(wanted), new, current).ssa])
    (old,) = emit.ops(
        "memref.generic_atomic_rmw",
        memory.access(*element),
        [mlir_type(stored)],
        regions=[scope],
        varies=emit.anything(),
    )
    return memory.from_stored(old, dtype)


_ADD = {"i": "addi", "u": "addi", "f": "addf"}

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    atomic.add: _update(_ADD),
    atomic.sub: _update(_ADD, negates=True),
    atomic.min: _update({"i": "mins", "u": "minu", "f": "minimumf"}),
    atomic.max: _update({"i": "maxs", "u": "maxu", "f": "maximumf"}),
    atomic.and_: _update(dict.fromkeys("biu", "andi")),
    atomic.or_: _update(dict.fromkeys("biu", "ori")),
    atomic.xor: _update(dict.fromkeys("biu", "xori")),
    atomic.exchange: _update(dict.fromkeys("biuf", "assign")),
    atomic.compare_exchange: _compare_exchange,
}
