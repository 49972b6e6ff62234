"""The type of a value where paths meet."""

from __future__ import annotations

from collections.abc import Iterable

from tpal.types.arrays import Array
from tpal.types.base import NEVER, Type
from tpal.types.promotion import NUMBA
from tpal.types.records import Record
from tpal.types.scalars import INT, RESIDUE, WIDE, Scalar

#: A value may have this many types.
MAX_MEMBERS = 64


class Union(Type):
    """One of its `members`, none of which is a union. With None, it is optional.

    Which it is is known at run time, so no value changes where paths meet, and
    each later operation does what it does for that member.
    """

    def __init__(self, members: Iterable[Type]) -> None:
        self.members = tuple(sorted(members, key=_order))
        super().__init__(self.members)

    @property
    def general(self) -> Type:
        return join(*(member.general for member in self.members))

    def __str__(self) -> str:
        return " | ".join(map(str, self.members))


def _order(member: Type) -> tuple[int, ...]:
    if not isinstance(member, Scalar):
        return (2,)
    return not member.is_python, "buifc".index(member.dtype.kind), member.dtype.itemsize


def members(type: Type) -> tuple[Type, ...]:
    """Returns what a value of `type` can be."""
    return type.members if isinstance(type, Union) else () if type == NEVER else (type,)


def subtract(type: Type, removed: Type) -> Type:
    """Returns what a value of `type` can be if it is not a `removed`."""
    return join(*(each for each in members(type) if each != removed))


def merge(a: Type, b: Type) -> Type | None:
    """Returns what holds both without being a union, if there is such a type."""
    if a == b:
        return a
    if merged := a.merge(b) or b.merge(a):
        return merged
    if isinstance(a, Scalar) and isinstance(b, Scalar) and a.cls is b.cls:
        ints = [each for each in (WIDE, RESIDUE, INT) if each in (a.general, b.general)]
        return ints[0] if ints else a.general
    if isinstance(a, Array) and isinstance(b, Array):
        is_alike = (a.dtype, a.ndim) == (b.dtype, b.ndim)
        return a.with_layout_of_both(b) if is_alike else None
    if isinstance(a, Record) and isinstance(b, Record):
        is_alike = (a.cls, len(a.items)) == (b.cls, len(b.items))
        return a.with_items(map(join, a.items, b.items)) if is_alike else None
    return None


def join(*types: Type) -> Type:
    """Returns the least type that holds the values of all `types`."""
    if len(types) == 2 and types[0] == types[1]:
        return types[0]
    found: list[Type] = []
    for member in (each for type in types for each in members(type)):
        for position, known in enumerate(found):
            if (merged := merge(known, member)) is not None:
                found[position] = merged
                break
        else:
            found.append(member)
    return Union(found) if len(found) > 1 else found[0] if found else NEVER


def unify(type: Type) -> Type:
    """Gives the numbers that a value may be one dtype, as Numba does."""
    if isinstance(type, Record):
        return type.with_items(map(unify, type.items))
    if not isinstance(type, Union):
        return type
    numbers = [each for each in type.members if isinstance(each, Scalar)]
    others = [unify(each) for each in type.members if not isinstance(each, Scalar)]
    if len(numbers) > 1:
        numbers = [Scalar.of(NUMBA.common(*numbers))]
    return join(*numbers, *others)
