"""`tpal.atomic`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tpal import atomic
from tpal.errors import TypingError
from tpal.frontend.emit import casts
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import indexing, memory
from tpal.library.coercion import coerce, expect_storable, refuse_snapshot
from tpal.library.define import Choice, implements, intrinsic, is_number, mismatch
from tpal.types import Scalar, Type


def _plan(
    site: Site, kinds: str, types: tuple[Type, ...], write: Callable[..., Ssa]
) -> Choice:
    """`write` takes an emitter, the array, its element, and the operands as stored."""
    array, index, *operands = types
    element = indexing.type_of_subscript(array, index)
    if not isinstance(element, Scalar):
        raise mismatch(
            "one element of an array", array, "give an integer for each axis"
        )
    if element.dtype.kind not in kinds or element.dtype == "e":
        raise TypingError(
            f"this atomic update is not defined for a {array}",
            "use an array of integers, or of real floats for arithmetic",
        )
    refuse_snapshot(array)
    for operand in operands:
        expect_storable(operand, element.dtype)

    def emit(emitter: Emitter, owner: Value, given: Value, *numbers: Value) -> Ssa:
        place = memory.locate(
            emitter,
            owner,
            indexing.find_element(emitter, owner, given, site.checks_bounds),
        )
        stored = (
            casts.to_stored(emitter, coerce(emitter, each, element.dtype))
            for each in numbers
        )
        return casts.from_stored(
            emitter, write(emitter, owner, place, *stored), element.dtype
        )

    return Primitive(element, emit) if all(map(is_number, operands)) else None


def _define(function: object, names: dict[str, str], negates: bool = False) -> None:
    """`names` has the op's kind for each kind of dtype that it takes."""

    def write(emitter: Emitter, array: Value, place: str, x: Ssa) -> Ssa:
        kind = memory.get_type(array).dtype.kind
        if negates:
            x = emitter.op("arith.negf", x) if kind == "f" else emitter.sub(0, x)
        return emitter.write(
            f"memref.atomic_rmw {names[kind]} {x}, {place} "
            f": ({x.type}, {array.ssa.type}) -> {x.type}",
            [x.type],
        )[0]

    intrinsic(function, unions=True)(
        lambda site, array, index, value, /: _plan(
            site, "".join(names), (array, index, value), write
        )
    )


_ADD = {"i": "addi", "u": "addi", "f": "addf"}

_define(atomic.add, _ADD)
_define(atomic.sub, _ADD, negates=True)
_define(atomic.min, {"i": "mins", "u": "minu", "f": "minimumf"})
_define(atomic.max, {"i": "maxs", "u": "maxu", "f": "maximumf"})
_define(atomic.and_, dict.fromkeys("biu", "andi"))
_define(atomic.or_, dict.fromkeys("biu", "ori"))
_define(atomic.xor, dict.fromkeys("biu", "xori"))
_define(atomic.exchange, dict.fromkeys("biuf", "assign"))


def _write_generic(
    emitter: Emitter, array: Value, place: str, update: Callable[[Ssa], Ssa]
) -> Ssa:
    old = emitter.fresh(casts.stored_type(memory.get_type(array).dtype))
    body = emitter.nest(lambda: [update(old)], "memref.atomic_yield", [old])
    text = f"memref.generic_atomic_rmw {place} : {array.ssa.type} {body}"
    return emitter.write(text, [old.type])[0]


@intrinsic(atomic.load, unions=True)
def _load(site: Site, array: Type, index: Type, /) -> Choice:
    def write(emitter: Emitter, owner: Value, place: str) -> Ssa:
        return _write_generic(emitter, owner, place, lambda old: old)

    return _plan(site, "biuf", (array, index), write)


@intrinsic(atomic.compare_exchange, unions=True)
def _compare_exchange(
    site: Site, array: Type, index: Type, expected: Type, value: Type, /
) -> Choice:
    def write(emitter: Emitter, owner: Value, place: str, wanted: Ssa, new: Ssa) -> Ssa:
        def update(old: Ssa) -> Ssa:
            return emitter.select(emitter.compare("eq", old, wanted), new, old)

        return _write_generic(emitter, owner, place, update)

    return _plan(site, "biu", (array, index, expected, value), write)


@implements(atomic.store)
def _store(array: Any, index: Any, value: Any, /) -> None:
    atomic.exchange(array, index, value)
