"""Values from outside a kernel: its globals, its closure and their attributes."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np

from tpal import _types
from tpal._frontend.machine import literal, typed_literal
from tpal._frontend.values import Array, Record, Value
from tpal._lowered import Dependency
from tpal._types import Constant
from tpal.errors import TypingError, UnsupportedError

#: Objects that a kernel can make for itself, and whose attributes never change.
_IMMUTABLE = (np.dtype, np.finfo, np.iinfo, str)


def _look_up(function: FunctionType, name: str) -> object:
    cells = dict(
        zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    )
    if name in cells:
        with suppress(ValueError):
            return cells[name].cell_contents
    else:
        for namespace in function.__globals__, vars(builtins):
            if name in namespace:
                return namespace[name]
    raise TypingError(
        f"name `{name}` is not defined", "define it before the kernel's first call"
    )


class Outside:
    """Records all that is read, so that a change can be noticed."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray[Any, Any]] = []
        self._read: dict[tuple[int, str, bool], Dependency] = {}

    @property
    def dependencies(self) -> tuple[Dependency, ...]:
        return tuple(self._read.values())

    def _record(
        self, owner: object, name: str, is_attribute: bool, read: Callable[[], object]
    ) -> object:
        key = id(owner), name, is_attribute
        if key not in self._read:
            self._read[key] = Dependency(owner, name, read(), is_attribute)
        return self._read[key].value

    def variable(self, function: FunctionType, name: str, *, record: bool) -> object:
        if not record:
            return _look_up(function, name)
        return self._record(function, name, False, lambda: _look_up(function, name))

    def attribute(self, owner: object, name: str, *, record: bool) -> object:
        try:
            if not record or isinstance(owner, _IMMUTABLE):
                return getattr(owner, name)
            return self._record(owner, name, True, lambda: getattr(owner, name))
        except AttributeError as error:
            message = str(error).partition("\n")[0]
            raise TypingError(message, "check its spelling") from None

    def lift(self, thing: object, get_array: Callable[[int], Array]) -> Value:
        """`get_array` gives the parameter that holds one of `arrays`."""
        if isinstance(thing, tuple):
            cls = type(thing) if hasattr(thing, "_fields") else tuple
            return Record(cls, tuple(self.lift(item, get_array) for item in thing))
        if isinstance(thing, list | dict | set | bytearray):
            raise UnsupportedError(
                f"a kernel cannot read a {type(thing).__name__} from outside",
                "make it a tuple or a NumPy array",
            )
        if not isinstance(
            thing, int | float | complex | np.number | np.bool | np.ndarray
        ):
            return Constant(thing)
        try:
            kind = _types.typeof(thing)
        except TypeError as error:
            message, _, hint = str(error).partition("; ")
            raise TypingError(message, hint) from None
        if isinstance(kind, _types.Scalar):
            number: Any = thing
            return (
                literal(number)
                if kind.weak
                else typed_literal(number.item(), kind.dtype)
            )
        assert isinstance(thing, np.ndarray)
        if not any(thing is known for known in self.arrays):
            self.arrays.append(thing)
        return get_array([thing is known for known in self.arrays].index(True))
