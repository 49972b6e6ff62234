"""The overloads: what stands in kernels for functions that are not compiled."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from tpal.errors import UnsupportedError


class Member(NamedTuple):
    """Stands for a method or an attribute, as a function of its owner."""

    name: str
    is_method: bool


@functools.cache
def get_method(name: str) -> Member:
    """Returns the same object each time, as a constant needs."""
    return Member(name, is_method=True)


class InNumba(NamedTuple):
    """Stands for `function` where a kernel that follows Numba's rules calls it."""

    function: object


class Composite:
    """Calling one in a kernel calls the overloads of its class, with its parts."""

    _parts: tuple[object, ...]


class Refused:
    """Something of Numba's that TPAL does not have. It raises when it is called."""

    def __init__(self, what: str, hint: str) -> None:
        self._what = what
        self._hint = hint

    def _explain(self) -> UnsupportedError:
        return UnsupportedError(f"{self._what} is not supported by TPAL", self._hint)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        raise self._explain()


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
    #: Whether it takes any arguments, and so must be asked last.
    is_general: bool = False


_overloads: dict[object, list[Overload]] = {}
_extended: list[str] = []


def add(target: object, overload: Overload) -> None:
    known = _overloads.setdefault(target, [])
    known.append(overload)
    # Those of users come first, and the latest of them.
    if overload.is_users:
        known.insert(0, known.pop())
        _extended.append(f"{getattr(target, '__module__', '')}.{get_name(target)}")
    known.sort(
        key=lambda each: (not each.is_users, not each.takes_unions, each.is_general)
    )


def find(target: object, is_numba: bool = False) -> list[Overload]:
    if not isinstance(target, Hashable):
        return []
    return _overloads.get(InNumba(target) if is_numba else target, [])


def get_name(target: object) -> str:
    if isinstance(target, Member):
        return target.name
    return str(getattr(target, "__name__", type(target).__name__))


def describe() -> list[str]:
    """Names what users have overloaded, which cached code must not predate."""
    return _extended
