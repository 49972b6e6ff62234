"""The parts of Numba that TPAL does not have.

A package must still be imported if it only defines such things, since the rest of
it may work. So they raise when they are used for what they stand for.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from tpal._registry import Refused

OBJECT_MODE = (
    "object mode, or a GPU",
    "do this part in plain Python, outside the kernel",
)
_INTERNALS = "write it in the kernel language, or do it outside the kernel"


class Inert(Refused):
    """Stands for one of Numba's internals, and for whatever is made with it."""

    def __call__(self, *args: object, **kwargs: object) -> Any:
        # A function may be what it decorates, or else one of its options.
        if len(args) == 1 and isinstance(args[0], FunctionType):
            return _Ambiguous(self._what, self._hint)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "_dispatcher":
            raise AttributeError(name)
        return self

    def __getitem__(self, key: object) -> Any:
        return self

    def __iter__(self) -> Iterator[Any]:
        """Else Python would iterate by `__getitem__`, without end."""
        return iter(())

    def __or__(self, other: object) -> Any:
        """For annotations."""
        return self

    __ror__ = __or__

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return (_Base,)

    def __instancecheck__(self, instance: object) -> bool:
        return False


class _Ambiguous(Refused):
    def __call__(self, *args: object, **kwargs: object) -> Any:
        if len(args) == 1 and isinstance(args[0], FunctionType | type):
            return self
        raise self._explain()


class _Base:
    def __init__(self, *args: object, **kwargs: object) -> None:
        pass


class _RefusedDefinition(Refused):
    def __getattr__(self, name: str) -> Any:
        if name in ("class_type", "ctypes", "address", "_set_uuid"):
            return Inert(self._what, self._hint)
        raise AttributeError(name)

    def __getitem__(self, launch: object) -> Any:
        return self

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self


def refuse_decorated(reason: tuple[str, str], first: object) -> Any:
    """`first` is what a decorator was given: a definition, or else its options."""
    if not isinstance(first, FunctionType | type):
        return functools.partial(refuse_decorated, reason)
    what, hint = reason
    refused = _RefusedDefinition(f"`{first.__name__}` needs {what}, which", hint)
    return functools.update_wrapper(refused, first, updated=())


def make_refusing_decorator(what: str, hint: str) -> Any:
    return lambda first=None, *args, **options: refuse_decorated((what, hint), first)


def find_missing(module: str, name: str) -> Inert:
    if name.startswith("__"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return Inert(f"`{module.removeprefix('tpal.')}.{name}`", _INTERNALS)


objmode = Refused("object mode", OBJECT_MODE[1])
cfunc = make_refusing_decorator(
    "`cfunc`", "use `njit`, and call it from Python or a kernel"
)
