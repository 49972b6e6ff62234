"""The overloads: what stands in kernels for functions that are not compiled."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple


class Member(NamedTuple):
    """Stands for a method or an attribute, as a function of its owner."""

    name: str
    is_method: bool

    @property
    def __name__(self) -> str:
        return self.name


class Overload(NamedTuple):
    """`choose` takes the types of a call's arguments, and returns None to pass.

    Otherwise it returns a function in the kernel language, or, if it is an
    intrinsic, a plan. An intrinsic is given the site of the call first.
    """

    choose: Callable[..., Any]
    is_intrinsic: bool = False
    #: If not, it is asked about each member of a union.
    takes_unions: bool = False
    is_users: bool = False


_overloads: dict[object, list[Overload]] = {}
_extended: list[str] = []


def add(target: object, overload: Overload) -> None:
    known = _overloads.setdefault(target, [])
    known.append(overload)
    # Those of users come first, and the latest of them.
    if overload.is_users:
        known.insert(0, known.pop())
        _extended.append(f"{getattr(target, '__module__', '')}.{get_name(target)}")
    known.sort(key=lambda each: (not each.is_users, not each.takes_unions))


def find(target: object) -> list[Overload]:
    return _overloads.get(target, []) if isinstance(target, Hashable) else []


def get_name(target: object) -> str:
    return str(getattr(target, "__name__", type(target).__name__))


def describe() -> list[str]:
    """Names what users have overloaded, which cached code must not predate."""
    return _extended
