"""What a specialisation has read from outside its function.

The front end lists what it read. That list is kept as *steps*, each of which says
where an owner stands among the objects met so far. Steps can be taken again, in
any process and without the front end, and if they meet values with the same
fingerprints then the machine code is still right.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from tpal import _source, _types
from tpal._lowered import Dependency


class Place(enum.IntEnum):
    """Where a guard looks."""

    ITEM = 0
    CELL = 1
    ATTRIBUTE = 2
    CODE = 3
    DEFAULTS = 4


class Guard(NamedTuple):
    """A test at each call. `expected` is empty for an item that must be absent."""

    place: Place
    owner: object
    name: str
    expected: tuple[object, ...]


class Step(NamedTuple):
    owner: int
    name: str
    is_attribute: bool


def _is_kernel(value: object) -> bool:
    return type(value).__module__ == "tpal._kernel"


def _is_compiled_from_source(value: object) -> bool:
    return isinstance(value, FunctionType) and (
        str(value.__module__).partition(".")[0] not in ("numpy", "tpal")
    )


def _parts(value: Any) -> Iterator[object]:
    """Yields `value` and the objects in it that the front end can reach."""
    yield value
    if _is_kernel(value):
        yield value.py_func
    elif isinstance(value, tuple):
        yield type(value)
        for item in value:
            yield from _parts(item)


def _describe_code(code: CodeType) -> object:
    constants = [
        sorted(map(repr, each)) if isinstance(each, frozenset) else each
        for each in code.co_consts
        if not isinstance(each, CodeType)
    ]
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_qualname)
    counts = (code.co_argcount, code.co_kwonlyargcount, code.co_flags)
    return code.co_code, code.co_linetable, constants, names, counts


def _describe_function(function: FunctionType) -> object:
    code = function.__code__
    codes = list(_source.walk(code))
    last = max(end or 0 for each in codes for _, end, _, _ in each.co_positions())
    # The file may have been edited since the function was defined, so both count.
    lines = _source.read(function)[code.co_firstlineno - 1 : last]
    return code.co_filename, code.co_firstlineno, lines, [*map(_describe_code, codes)]


def _describe(value: Any, is_owner: bool) -> object:
    """Returns what the front end can see of `value`, apart from its parts."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.ndim, value.flags.c_contiguous, value.flags.fnc
    if isinstance(value, np.generic):
        return value.dtype.str, value.tobytes()
    if isinstance(value, int):
        return hex(value)
    if isinstance(value, float | complex):
        return np.complex128(value).tobytes()
    if isinstance(value, tuple):
        return len(value)
    if _is_kernel(value):
        return value.boundscheck
    if _is_compiled_from_source(value):
        return _describe_function(value)
    if isinstance(value, type) and hasattr(value, "_fields"):
        return value.__qualname__, value._fields, getattr(value, "_field_defaults", {})
    if isinstance(value, ModuleType) or (
        callable(value) and hasattr(value, "__name__")
    ):
        return getattr(value, "__module__", ""), getattr(
            value, "__qualname__", value.__name__
        )
    # Only the attributes of such an owner matter, and its repr may hold an address.
    return None if is_owner and not isinstance(value, str | np.dtype) else repr(value)


def _read(owner: Any, name: str, is_attribute: bool) -> object:
    if is_attribute:
        return getattr(owner, name)
    if name in owner.__code__.co_freevars:
        return owner.__closure__[owner.__code__.co_freevars.index(name)].cell_contents
    scope = owner.__globals__ if name in owner.__globals__ else owner.__builtins__
    return scope[name]


def _guard(owner: Any, name: str, value: Any, is_attribute: bool) -> Iterator[Guard]:
    if not is_attribute:
        if name in owner.__code__.co_freevars:
            cell = owner.__closure__[owner.__code__.co_freevars.index(name)]
            yield Guard(Place.CELL, cell, name, (value,))
        elif name in owner.__globals__ or name not in owner.__builtins__:
            yield Guard(Place.ITEM, owner.__globals__, name, (value,))
        else:
            yield Guard(Place.ITEM, owner.__globals__, name, ())
            yield Guard(Place.ITEM, owner.__builtins__, name, (value,))
    elif type(owner) is ModuleType and name in vars(owner):
        yield Guard(Place.ITEM, vars(owner), name, (value,))
    elif isinstance(owner, FunctionType) and name == "__defaults__":
        yield Guard(Place.DEFAULTS, owner, name, (value,))
    else:
        yield Guard(Place.ATTRIBUTE, owner, name, (value,))
        if name == "__kwdefaults__" and value:
            for key, item in value.items():
                yield Guard(Place.ITEM, value, key, (item,))


def guard_parameters(function: FunctionType) -> list[Guard]:
    """Returns guards for the way in which `function` binds its arguments."""
    guards = [Guard(Place.CODE, function, "", (function.__code__,))]
    guards += _guard(function, "__defaults__", function.__defaults__, True)
    if function.__code__.co_kwonlyargcount:
        guards += _guard(function, "__kwdefaults__", function.__kwdefaults__, True)
    return guards


def _constants(kind: _types.Type) -> Iterator[object]:
    if isinstance(kind, _types.Constant):
        yield kind.value
    elif isinstance(kind, _types.Tuple):
        yield kind.cls
        for item in kind.items:
            yield from _constants(item)


def _outline(kind: _types.Type) -> object:
    """Returns `kind` without its `_constants`."""
    if isinstance(kind, _types.Tuple):
        return [_outline(item) for item in kind.items]
    return None if isinstance(kind, _types.Constant) else kind


class Trace:
    """The objects that a specialisation depends on, in the order they were met."""

    def __init__(self, function: FunctionType, types: Sequence[_types.Type]) -> None:
        self.objects: list[object] = []
        self.steps: list[Step] = []
        self.guards: list[Guard] = []
        #: False if an owner came from nowhere, so that the steps cannot be taken.
        self.is_repeatable = True
        self._types = [_outline(kind) for kind in types]
        self._positions: dict[int, int] = {}
        self._meet([function, *(each for kind in types for each in _constants(kind))])

    def _meet(self, values: Iterable[object]) -> None:
        for part in (part for value in values for part in _parts(value)):
            is_new = id(part) not in self._positions
            self._positions.setdefault(id(part), len(self.objects))
            self.objects.append(part)
            if is_new and len(self.objects) > 1 and _is_compiled_from_source(part):
                code = getattr(part, "__code__", None)
                self.guards.append(Guard(Place.CODE, part, "", (code,)))

    def position(self, value: object) -> int:
        """Returns the index of `value` among the objects."""
        if id(value) not in self._positions:
            self.is_repeatable = False
            self._meet([value])
        return self._positions[id(value)]

    def record(self, dependency: Dependency) -> None:
        owner, name, value, is_attribute = dependency
        self.steps.append(Step(self.position(owner), name, is_attribute))
        self.guards += _guard(*dependency)
        is_defaults = name == "__kwdefaults__" and isinstance(value, dict)
        self._meet(dict(value).items() if is_defaults else [value])  # type: ignore[call-overload]

    def repeat(self, steps: Iterable[Step]) -> bool:
        """Takes the `steps` of another trace. Returns whether that can be done."""
        try:
            for index, name, is_attribute in steps:
                owner = self.objects[index]
                value = _read(owner, name, is_attribute)
                self.record(Dependency(owner, name, value, is_attribute))
        except Exception:
            return False
        return True

    def fingerprint(self) -> str:
        """Returns a text that is the same wherever the machine code would be."""
        owners = {step.owner for step in self.steps}
        descriptions = [
            # Which objects are one and the same is compiled in too.
            first
            if (first := self._positions[id(value)]) != index
            and not isinstance(value, int | float | complex | str | np.generic)
            else (type(value).__qualname__, _describe(value, first in owners))
            for index, value in enumerate(self.objects)
        ]
        return repr((self._types, self.steps, descriptions))
