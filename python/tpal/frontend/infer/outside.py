"""Values from outside a kernel: its globals, its closure and their attributes."""

from __future__ import annotations

from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from tpal._trace import Access, Trace
from tpal.errors import TypingError, UnsupportedError
from tpal.frontend.infer.plans import Fixed
from tpal.types import Tuple, Type
from tpal.types.objects import get_stream_class, is_draw, typeof


def type_of_constant(value: object) -> Type:
    """For a constant of the source, or of the library."""
    if isinstance(value, Type):
        return value
    if type(value) is tuple:
        return Tuple(map(type_of_constant, value))
    try:
        return typeof(value, is_known=True)
    except TypeError:
        raise UnsupportedError(
            f"{type(value).__name__} is not supported in a kernel", "use an array"
        ) from None


def _is_immutable(owner: object) -> bool:
    """Whether a kernel can make it for itself, and its attributes never change."""
    if isinstance(owner, type):
        return owner.__module__ in ("builtins", "numpy")
    return type(owner) is str or isinstance(owner, np.dtype | np.finfo | np.iinfo)


def _find_arrays(value: Any) -> Iterator[object]:
    if isinstance(value, np.ndarray) or get_stream_class(value):
        yield value
    elif is_draw(value):
        yield value.__self__
    for item in value if isinstance(value, tuple) else ():
        yield from _find_arrays(item)


class Outside:
    """Reads through a trace, so that a change is noticed; the library need not."""

    def __init__(self, trace: Trace | None) -> None:
        self._trace = trace

    def read(self, owner: object, access: Access, key: int | str) -> object:
        if self._trace is None or _is_immutable(owner):
            return Trace.peek(owner, access, key)
        return self._trace.read(owner, access, key)

    def variable(self, function: FunctionType, name: str) -> object:
        cells = function.__code__.co_freevars
        try:
            if name in cells:
                return self.read(function, Access.CELL, cells.index(name))
            return self.read(function, Access.GLOBAL, name)
        except (KeyError, ValueError):
            raise TypingError(
                f"name `{name}` is not defined",
                "define it before the kernel's first call",
            ) from None

    def attribute(self, owner: object, name: str) -> object:
        try:
            return self.read(owner, Access.ATTRIBUTE, name)
        except AttributeError as error:
            raise TypingError(
                str(error).partition("\n")[0], "check its spelling"
            ) from None

    def default(self, function: FunctionType, position: int) -> Fixed | None:
        """Returns the default of a parameter, by its position in `co_varnames`."""
        code = function.__code__
        if position < code.co_argcount:
            defaults = self.attribute(function, "__defaults__")
            from_end = code.co_argcount - position
            if isinstance(defaults, tuple) and from_end <= len(defaults):
                return self.lift(defaults[-from_end])
            return None
        name, defaults = (
            code.co_varnames[position],
            self.attribute(function, "__kwdefaults__"),
        )
        if isinstance(defaults, dict) and name in defaults:
            return self.lift(self.read(defaults, Access.KEY, name))
        return None

    def pin(self, value: object) -> None:
        if self._trace:
            self._trace.pin(value)

    def hold(self, value: object) -> None:
        """Notes that the code depends on an object which no step leads to."""
        if self._trace:
            self._trace.hold(value)

    def lift(self, value: object) -> Fixed:
        """Returns the operand that stands for what has been read."""
        if self._trace is None:
            return Fixed(type_of_constant(value))
        try:
            type = typeof(value, is_known=True)
        except TypeError as error:
            message, _, hint = str(error).partition("; ")
            is_container = isinstance(value, list | dict | set)
            raise (UnsupportedError if is_container else TypingError)(
                message, hint
            ) from None
        return Fixed(type, tuple(map(self._trace.position, _find_arrays(value))))
