"""The types of lists, dicts and sets, whose items are inferred from their uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from tpal.types.base import NEVER, Type
from tpal.types.records import Record, Tuple
from tpal.types.scalars import Scalar
from tpal.types.unions import join, members, unify


class Contents:
    """What is known of some containers, which may be one and the same.

    It only grows. Where two containers meet, their contents are united, so that a
    change through either variable suits both.
    """

    def __init__(self, *, unifies: bool = False, declared: object = None) -> None:
        self._parent = self
        #: The item, or the key; and the value.
        self.fields: list[Type] = [NEVER, NEVER]
        #: Whether its numbers get one dtype, as in Numba.
        self.unifies = unifies
        #: Whether numbers are converted to the types that it has already.
        self.is_fixed = False
        #: What makes such a container in Python, unless that is its plain class.
        self.declared = declared
        #: Whether a display is a list that may change, and not just a tuple.
        self.is_thawed = False
        #: Whether a row of a dict may have been deleted.
        self.has_holes = False
        self.num_changes = 0

    def find(self) -> Contents:
        root = self
        while root._parent is not root:
            root = root._parent
        self._parent = root
        return root

    def mark(self, flag: str) -> None:
        root = self.find()
        root.num_changes += not getattr(root, flag)
        setattr(root, flag, True)

    def widen(self, field: int, type: Type) -> None:
        for each in walk(type):
            if isinstance(each, Display):
                each.thaw()
        root = self.find()
        old, new = root.fields[field], _freeze(type.general)
        new = _fit(old, new) if root.is_fixed else join(old, new)
        new = unify(new) if root.unifies else new
        # Joining may have united this with other contents.
        root = self.find()
        if new != root.fields[field]:
            root.fields[field] = (
                new if root.fields[field] is old else join(new, root.fields[field])
            )
            root.num_changes += 1

    def unite(self, other: Contents) -> None:
        root, child = self.find(), other.find()
        if root is child:
            return
        if child.is_fixed:
            root, child = child, root
        child._parent = root
        root.num_changes += 1
        root.unifies |= child.unifies
        root.is_thawed |= child.is_thawed
        root.has_holes |= child.has_holes
        root.declared = root.declared or child.declared
        for field, type in enumerate(child.fields):
            root.widen(field, type)


def _fit(declared: Type, given: Type) -> Type:
    if isinstance(declared, Scalar) and all(
        isinstance(each, Scalar) for each in members(given)
    ):
        return declared
    if (
        isinstance(declared, Tuple)
        and isinstance(given, Tuple)
        and len(declared) == len(given)
    ):
        return declared.with_items(map(_fit, declared.items, given.items))
    return join(declared, given)


class Container(Type):
    """A `list`, a `dict` or a `set`: `cls` says which."""

    def __init__(self, cls: type, contents: Contents) -> None:
        super().__init__(cls)
        self.cls = cls
        self._contents = contents

    @property
    def contents(self) -> Contents:
        return self._contents.find()

    @property
    def item(self) -> Type:
        """For a dict, the key."""
        return self.contents.fields[0]

    @property
    def value(self) -> Type:
        return self.contents.fields[1]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Container)
            and self.cls is other.cls
            and self.contents is other.contents
        )

    __hash__ = Type.__hash__

    def merge(self, other: Type) -> Type | None:
        other = (
            other.thaw() if self.cls is list and isinstance(other, Display) else other
        )
        if not isinstance(other, Container) or other.cls is not self.cls:
            return None
        self.contents.unite(other.contents)
        return self

    @property
    def holds_itself(self) -> bool:
        return self.contents in list_contents(self.contents.fields)

    def __str__(self) -> str:
        name = self.cls.__name__
        if self.item == NEVER or self.holds_itself:
            return name
        return f"{name} of {self.item}" + f" to {self.value}" * (self.cls is dict)


class Display(Tuple):
    """A list that is written out, such as `[m, n]`, and is not known to change."""

    #: A longer list that is made of others is held in memory. A shape has no more
    #: items, and a recursion that adds to a list would have no end of types.
    MAX_JOINED = 8

    def __init__(self, items: Iterable[Type], contents: Contents) -> None:
        super().__init__(items, list)
        self.contents = contents

    @staticmethod
    def can_take(part: Type) -> bool:
        """Whether `[*part]` is a display."""
        if isinstance(part, Display) and len(part) >= Display.MAX_JOINED:
            part = part.thaw()
        return isinstance(part, Tuple)

    def with_items(self, items: Iterable[Type]) -> Display:
        return Display(items, self.contents)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Display)
            and self.contents.find() is other.contents.find()
            and self.items == other.items
        )

    __hash__ = Type.__hash__

    def thaw(self) -> Container:
        """Makes a real list of it, when its function is next inferred."""
        self.contents.mark("is_thawed")
        for item in dict.fromkeys(self.items):
            self.contents.widen(0, item)
        return Container(list, self.contents)

    def merge(self, other: Type) -> Type | None:
        if not isinstance(other, Display):
            return None
        # A shape may have one length or another, but a list that goes on growing
        # has the same contents each time.
        is_growing = self.contents.find() is other.contents.find()
        if len(self) != len(other):
            return self.thaw().merge(other) if is_growing else None
        self.contents.unite(other.contents)
        return self.with_items(map(join, self.items, other.items))


def walk(type: Type) -> Iterator[Type]:
    """Yields what a value may be, and its parts, but not the items of containers."""
    for member in members(type):
        yield member
        for item in dict.fromkeys(member.items) if isinstance(member, Record) else ():
            yield from walk(item)


def _freeze(type: Type) -> Type:
    """Puts lists in the places of displays, which must be thawed."""
    if isinstance(type, Display):
        return Container(list, type.contents)
    if isinstance(type, Record):
        return type.with_items(map(_freeze, type.items))
    return join(*map(_freeze, members(type))) if len(members(type)) > 1 else type


def outline(type: Type, depth: int = 8) -> Any:
    """Returns what is equal for types that differ only in which containers they are."""
    if isinstance(type, Container):
        fields = type.contents.fields if depth else ()
        return type.cls, *(outline(each, depth - 1) for each in fields)
    if isinstance(type, Record):
        return type.cls, *(outline(each, depth) for each in type.items)
    found = members(type)
    return frozenset(outline(x, depth) for x in found) if len(found) > 1 else type


def list_contents(types: Iterable[Type]) -> list[Contents]:
    """Returns those of the containers in `types`, at any depth."""
    found: dict[Contents, None] = {}
    pending = [*types]
    while pending:
        for each in walk(pending.pop()):
            if isinstance(each, Container) and each.contents not in found:
                found[each.contents] = None
                pending += each.contents.fields
    return [*found]
