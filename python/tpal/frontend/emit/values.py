"""How a value of each type is held in MLIR values, which are its *parts*.

| type | parts |
| --- | --- |
| a constant or a literal | none |
| a number; an array; a container, as its header | one |
| a wide int | its low 64 bits, its low 128, and whether those are exact |
| a record | those of its items |
| a union | a tag, a slot for each dtype of its numbers, and the other members' parts |

A number in a union is also in the slots of the dtypes that it promotes to. So after
`s = 0`, the sum `s + x[i]` reads one slot whether `s` is still an int or not, and
is a plain reduction. Every other slot is poison.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from tpal._rows import HEADER_WORDS
from tpal.frontend.emit import casts
from tpal.frontend.emit.builder import Builder, Ssa
from tpal.frontend.emit.casts import mlir_type, stored_type
from tpal.types import (
    NEVER,
    Array,
    Container,
    DType,
    Literal,
    Record,
    Scalar,
    Type,
    Union,
    WideInt,
    members,
)
from tpal.types.promotion import NUMPY
from tpal.types.unions import merge

HEADER = f"memref<{HEADER_WORDS}xi64>"


class Value(NamedTuple):
    type: Type
    parts: tuple[Ssa, ...] = ()

    @property
    def ssa(self) -> Ssa:
        """The only part."""
        (part,) = self.parts
        return part

    def item(self, number: int) -> Value:
        assert isinstance(self.type, Record)
        start, end = _find_offsets(self.type)[number : number + 2]
        return Value(self.type.items[number], self.parts[start:end])

    @property
    def items(self) -> list[Value]:
        assert isinstance(self.type, Record)
        return [self.item(number) for number in range(len(self.type.items))]


def pack(type: Type, items: Sequence[Value]) -> Value:
    return Value(type, tuple(part for item in items for part in item.parts))


def memref_type(array: Array) -> str:
    strides = ["?"] * array.ndim
    if array.ndim and array.layout != "A":
        strides[0 if array.is_column_major else -1] = "1"
    element = stored_type(array.dtype)
    layout = f"strided<[{', '.join(strides)}], offset: ?>"
    return f"memref<{'?x' * array.ndim}{element}, {layout}>"


def _has_slot(member: Type) -> bool:
    return isinstance(member, Scalar) and not isinstance(member.general, WideInt)


@functools.lru_cache(maxsize=1024)
def _find_slots(union: Union) -> dict[DType | Type, int]:
    """Returns where the slot for each dtype, and each other member, starts."""
    slots: dict[DType | Type, int] = {}
    size = 1
    for member in union.members:
        key = (
            member.dtype if isinstance(member, Scalar) and _has_slot(member) else member
        )
        if key not in slots:
            slots[key] = size
            size += 1 if _has_slot(member) else len(layout(member))
    return slots


@functools.lru_cache(maxsize=4096)
def layout(type: Type) -> tuple[str, ...]:
    """Returns the MLIR types of the parts."""
    if isinstance(type, Union):
        slots = (
            layout(x) if isinstance(x, Type) else [mlir_type(x)]
            for x in _find_slots(type)
        )
        return "i1" if len(type.members) == 2 else "i8", *itertools.chain(*slots)
    if isinstance(type, Record):
        return tuple(part for item in type.items for part in layout(item))
    if isinstance(type, WideInt):
        return "i64", "i128", "i1"
    if isinstance(type, Container):
        return (HEADER,)
    if isinstance(type, Scalar) and not isinstance(type, Literal):
        return (mlir_type(type.dtype),)
    return (memref_type(type),) if isinstance(type, Array) else ()


@functools.lru_cache(maxsize=1024)
def _find_offsets(record: Record) -> list[int]:
    return [0, *itertools.accumulate(len(layout(item)) for item in record.items)]


def find_parts(type: Type, wanted: type[Type]) -> list[int]:
    """Returns where the parts of a value's items of the class `wanted` start."""

    def visit(value: Value) -> Iterator[Any]:
        for member in members(value.type):
            own = project(value, member)
            if isinstance(member, wanted):
                yield own.parts[0]
            elif isinstance(member, Record):
                yield from itertools.chain(*map(visit, own.items))

    positions: Any = tuple(range(len(layout(type))))
    return [*visit(Value(type, positions))]


def make_poison(builder: Builder, type: Type) -> Value:
    return Value(type, tuple(map(builder.poison, layout(type))))


def make_wide(builder: Builder, value: Value) -> tuple[Ssa, ...]:
    """Returns the parts that any of Python's integers has as a wide int."""
    type = value.type
    assert isinstance(type, Scalar)
    if isinstance(type, Literal):
        number = int(type.value)
        is_exact = builder.boolean(-(2**127) <= number < 2**127)
        return builder.integer(number), builder.integer(number, "i128"), is_exact
    if isinstance(type, WideInt):
        return value.parts
    widened = (
        casts.resize(builder, value.ssa, type.dtype, each) for each in ("i64", "i128")
    )
    return *widened, builder.boolean(True)


def cast(builder: Builder, value: Value, dtype: DType) -> Ssa:
    """Converts a number, or a union of them, as `astype` does."""
    type = value.type
    if isinstance(type, Union):
        return choose(builder, value, lambda own: _view(builder, value, own, dtype))
    assert isinstance(type, Scalar), type
    if isinstance(type, Literal):
        return casts.constant(builder, type.value, dtype)
    if isinstance(type, WideInt):
        return casts.from_wide(builder, value.parts[0], value.parts[1], dtype)
    return casts.cast(builder, value.ssa, type.dtype, dtype)


@functools.lru_cache(maxsize=1024)
def _is_also_in(union: Union, member: Type, dtype: DType) -> bool:
    """Whether the slot for `dtype` has the value of `member`."""
    if not isinstance(member, Scalar) or not _has_slot(member):
        return False
    holders = (x for x in union.members if isinstance(x, Scalar) and x.dtype == dtype)
    return any(
        member.dtype == dtype or NUMPY.common(member, x) == dtype
        for x in holders
        if _has_slot(x)
    )


def _view(builder: Builder, union: Value, member: Type, dtype: DType) -> Ssa:
    assert isinstance(union.type, Union)
    if _is_also_in(union.type, member, dtype):
        return union.parts[_find_slots(union.type)[dtype]]
    return cast(builder, project(union, member), dtype)


def project(union: Value, member: Type) -> Value:
    """Returns the value that `union` has if it is of the type `member`."""
    if not isinstance(union.type, Union):
        return union
    key = member.dtype if isinstance(member, Scalar) and _has_slot(member) else member
    start = _find_slots(union.type)[key]
    return Value(member, union.parts[start : start + len(layout(member))])


def is_one_of(builder: Builder, value: Value, wanted: Sequence[Type]) -> Ssa:
    """Returns whether a value, which need not be a union, has one of these types."""
    own = members(value.type)
    numbers = [at for at, member in enumerate(own) if member in wanted]
    if len(numbers) in (0, len(own)):
        return builder.boolean(bool(numbers))
    tag = value.parts[0]
    if tag.type == "i1":
        return tag if numbers == [1] else builder.negate(tag)
    return builder.either(*(builder.compare("eq", tag, at) for at in numbers))


def choose(builder: Builder, value: Value, compute: Callable[[Type], Ssa]) -> Ssa:
    """Computes a result for each member, and selects that of the one that it is."""
    groups: dict[Ssa, list[Type]] = {}
    for member in members(value.type):
        groups.setdefault(compute(member), []).append(member)
    result, _ = groups.popitem()
    for candidate, own in reversed(groups.items()):
        is_needed = not candidate.is_poison and not result.is_poison
        condition = (
            is_one_of(builder, value, own)
            if is_needed
            else builder.boolean(result.is_poison)
        )
        result = builder.select(condition, candidate, result)
    return result


def _inject(
    builder: Builder, value: Value, member: Type, union: Union
) -> tuple[Ssa, ...]:
    """Returns the parts of `union`, for `value` when that is a `member`."""
    target = next(x for x in union.members if merge(x, member) is not None)
    parts = [*make_poison(builder, union).parts]
    parts[0] = builder.integer(union.members.index(target), parts[0].type)
    for key, start in _find_slots(union).items():
        if not isinstance(key, Type):
            if _is_also_in(union, target, key):
                is_union = isinstance(value.type, Union)
                parts[start] = (
                    _view(builder, value, member, key)
                    if is_union
                    else cast(builder, value, key)
                )
        elif key == target:
            own = convert(builder, project(value, member), target).parts
            parts[start : start + len(own)] = own
    return tuple(parts)


def _convert_member(
    builder: Builder, value: Value, member: Type, type: Type
) -> tuple[Ssa, ...]:
    if all(merge(each, member) is None for each in members(type)):
        return make_poison(builder, type).parts
    if isinstance(type, Union):
        return _inject(builder, value, member, type)
    return convert(builder, project(value, member), type).parts


def _choose_parts(
    builder: Builder, value: Value, type: Type, compute: Callable[[Type], Sequence[Ssa]]
) -> Value:
    """As `choose`, for results of `type`."""
    own = members(value.type)
    columns = (
        dict(zip(own, x, strict=True)) for x in zip(*map(compute, own), strict=True)
    )
    return Value(type, tuple(choose(builder, value, x.__getitem__) for x in columns))


def convert(builder: Builder, value: Value, type: Type) -> Value:
    """Returns `value` as a value of `type`, which must hold what it really is."""
    own = value.type
    if own == type:
        return value
    if own == NEVER:
        return make_poison(builder, type)
    if isinstance(own, Union) or isinstance(type, Union):
        return _choose_parts(
            builder, value, type, lambda x: _convert_member(builder, value, x, type)
        )
    if isinstance(type, Record):
        return pack(
            type,
            [
                convert(builder, *pair)
                for pair in zip(value.items, type.items, strict=True)
            ],
        )
    if isinstance(type, WideInt):
        return Value(type, make_wide(builder, value))
    if isinstance(type, Scalar):
        return Value(type, (cast(builder, value, type.dtype),))
    assert isinstance(type, Array), (own, type)
    return Value(type, (relax(builder, value.ssa, memref_type(type)),))


def recast(builder: Builder, value: Value, type: Type) -> Value:
    """As `convert`, but where `type` has one dtype, any number is converted to it."""
    numbers = [each for each in members(type) if isinstance(each, Scalar)]

    def recast_member(member: Type) -> tuple[Ssa, ...]:
        own = project(value, member)
        if isinstance(member, Scalar) and len(numbers) == 1:
            own = convert(builder, own, numbers[0])
        elif isinstance(member, Record):
            alike = (
                x
                for x in members(type)
                if isinstance(x, Record) and x.cls == member.cls
            )
            if target := next(
                (x for x in alike if len(x.items) == len(member.items)), None
            ):
                own = pack(
                    target,
                    [
                        recast(builder, *x)
                        for x in zip(own.items, target.items, strict=True)
                    ],
                )
        return convert(builder, own, type).parts

    if value.type in (type, NEVER) or len(numbers) > 1:
        return convert(builder, value, type)
    if (
        isinstance(type, Scalar)
        and isinstance(value.type, Union)
        and all(map(_has_slot, value.type.members))
    ):
        return Value(type, (cast(builder, value, type.dtype),))
    return _choose_parts(builder, value, type, recast_member)


def relax(builder: Builder, memref: Ssa, type: str) -> Ssa:
    """Returns `memref` with a type that says less of it."""
    if memref.type == type:
        return memref
    result = builder.convert("memref.cast", memref, type)
    if not result.is_poison:
        result.shape = memref.shape
    return result
