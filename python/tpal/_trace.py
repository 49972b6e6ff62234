"""All that a specialisation has read: its arguments, globals and attributes.

Each object is reached by a *step* from an earlier one, starting at the function
and its arguments. The dispatcher takes the steps again at each call, and another
process can take them without the front end. If they meet objects that look the
same, the machine code is still right. So nothing need keep those objects alive.
"""

from __future__ import annotations

import enum
import sys
from collections.abc import Iterator, Sequence
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from tpal import _runtime, _source
from tpal._registry import Composite
from tpal.types.declared import Declared, is_numbas
from tpal.types.objects import (
    Guest,
    find_overrides,
    get_stream_class,
    is_draw,
    is_number,
)


class Access(enum.IntEnum):
    """How a step gets from its owner to an object."""

    #: The function, or one of its arguments.
    ROOT = 0
    #: From nowhere, so that it has to be kept.
    HELD = 1
    ITEM = 2
    KEY = 3
    GLOBAL = 4
    CELL = 5
    ATTRIBUTE = 6


class Step(NamedTuple):
    access: Access
    owner: int
    key: int | str


def is_kernel(value: object) -> bool:
    return isinstance(value, _runtime.Callable) and hasattr(type(value), "py_func")


def is_users_function(value: object) -> bool:
    """Whether it is compiled from its source, and not known by its name."""
    if not isinstance(value, FunctionType):
        return False
    package = str(value.__module__).partition(".")[0]
    path = value.__code__.co_filename
    is_standard = package in sys.stdlib_module_names and (
        path.startswith((_source.STANDARD_LIBRARY, "<frozen"))
    )
    return not is_standard and package not in ("numpy", "tpal")


def _is_atom(value: object) -> bool:
    """Whether it is immutable, and holds no array."""
    if type(value) is tuple:
        return all(map(_is_atom, value))
    kinds = str | np.dtype | np.datetime64 | np.timedelta64
    return value is None or is_number(value) or isinstance(value, kinds)


def is_plain(value: object) -> bool:
    """Whether its truth, and what it equals, can never change."""
    if isinstance(value, enum.Enum):
        own = (
            vars(cls)
            for cls in type(value).__mro__
            if cls.__module__ not in ("enum", "builtins")
        )
        return not any(
            name in names
            for names in own
            for name in ("__bool__", "__len__", "__eq__", "__ne__")
        )
    kinds = (
        str
        | np.dtype
        | type
        | FunctionType
        | BuiltinFunctionType
        | np.ufunc
        | Declared
        | ModuleType
    )
    return value is None or value is ... or isinstance(value, kinds) or is_kernel(value)


def _is_known_by_identity(value: object) -> bool:
    if (
        is_users_function(value)
        or is_kernel(value)
        or isinstance(value, MethodType | Composite)
    ):
        return False
    return callable(value) or isinstance(value, ModuleType | enum.Enum)


def _take(owner: Any, access: Access, key: Any) -> object:
    """Raises LookupError, AttributeError or ValueError if there is nothing."""
    if access is Access.ATTRIBUTE:
        return getattr(owner, key)
    if access is Access.CELL:
        return owner.__closure__[key].cell_contents
    if access is Access.GLOBAL:
        return (owner.__globals__ if key in owner.__globals__ else owner.__builtins__)[
            key
        ]
    return owner[key]


def _find_parts(value: object) -> list[tuple[Access, int | str]]:
    """Returns the steps that always follow one to `value`."""
    if isinstance(value, tuple):
        return [(Access.ITEM, index) for index in range(len(value))]
    if is_kernel(value):
        return [(Access.ATTRIBUTE, "_function"), (Access.ATTRIBUTE, "_style")]
    if isinstance(value, MethodType):
        return [(Access.ATTRIBUTE, "__func__"), (Access.ATTRIBUTE, "__self__")]
    return [(Access.ATTRIBUTE, "__self__")] if is_draw(value) else []


def _describe_code(code: CodeType) -> object:
    constants = [
        sorted(map(repr, each)) if isinstance(each, frozenset) else each
        for each in code.co_consts
        if not isinstance(each, CodeType)
    ]
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_qualname)
    counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount)
    return code.co_code, code.co_linetable, constants, names, counts, code.co_flags


def _describe_function(function: FunctionType) -> object:
    code = function.__code__
    codes = list(_source.walk(code))
    last = max(end or 0 for each in codes for _, end, _, _ in each.co_positions())
    # Messages quote the text, and pytest's bytecode cannot be compared with it.
    lines = _source.read(function)[code.co_firstlineno - 1 : last]
    return code.co_filename, code.co_firstlineno, lines, [*map(_describe_code, codes)]


def _describe_class(cls: type) -> object:
    names = [(each.__module__, each.__qualname__) for each in cls.__mro__]
    bases = [x for x in (tuple, int, float, complex, np.ndarray) if issubclass(cls, x)]
    overrides = [sorted(find_overrides(cls, base)) for base in bases]
    return names, overrides, getattr(cls, "_fields", None)


def _describe(value: Any, is_pinned: bool) -> object:
    """Returns what the front end can see of `value` without another step."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.ndim, value.flags.c_contiguous, value.flags.fnc
    if isinstance(value, tuple):
        is_whole = is_pinned and _is_atom(value)
        return (
            [(type(x), _describe(x, True)) for x in value] if is_whole else len(value)
        )
    if isinstance(value, int):
        return hex(value) if is_pinned else -(2**63) <= value < 2**63
    if is_number(value):
        return np.array(value).tobytes() if is_pinned else None
    if isinstance(value, enum.Enum):
        return value.name, str.__str__(value) if isinstance(value, str) else None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return repr(value)
    if isinstance(value, str | np.dtype | Declared) or is_numbas(value):
        return str(value)
    if is_users_function(value):
        return _describe_function(value)
    if isinstance(value, type):
        return _describe_class(value)
    if not _is_known_by_identity(value):
        return None
    return [
        getattr(value, name, "") for name in ("__module__", "__qualname__", "__name__")
    ]


class Trace:
    """The objects of one compilation, in the order in which they were met."""

    def __init__(self, function: FunctionType, arguments: Sequence[object]) -> None:
        self.steps: list[Step] = []
        self.objects: list[object] = []
        #: The numbers and arrays that the code takes as its arguments.
        self.leaves: list[int] = []
        #: Where an object must be the very same, or an equal constant.
        self._pinned: set[int] = set()
        #: For each step, the first that met the same object.
        self._firsts: list[int] = []
        self._positions: dict[int, int] = {}
        self._taken: dict[Step, int] = {}
        for number, root in enumerate((function, *arguments)):
            self._meet(Step(Access.ROOT, 0, number), root, is_argument=True)
        self._num_arguments = len(self.leaves)

    @property
    def is_repeatable(self) -> bool:
        return all(step.access is not Access.HELD for step in self.steps)

    @property
    def arrays(self) -> list[int]:
        """The leaves that are not arguments: arrays of globals and the like."""
        return self.leaves[self._num_arguments :]

    def _meet(self, step: Step, value: Any, is_argument: bool = False) -> None:
        position = self._taken[step] = len(self.objects)
        self.steps.append(step)
        self.objects.append(value)
        # What differs between calls must not be taken for a global that equals it.
        is_passed = is_argument and (
            is_number(value)
            or isinstance(value, np.ndarray | tuple | Guest)
            or bool(get_stream_class(value))
        )
        is_atom = not is_passed and _is_atom(value)
        first = (
            position if is_passed else self._positions.setdefault(id(value), position)
        )
        self._firsts.append(position if is_atom else first)
        if is_atom or step.access is Access.HELD or _is_known_by_identity(value):
            self._pinned.add(position)
        if is_atom or first != position:
            return
        if (
            isinstance(value, np.ndarray | Guest)
            or is_number(value)
            or get_stream_class(value)
        ):
            self.leaves.append(position)
        for access, key in _find_parts(value):
            self._meet(
                Step(access, position, key), _take(value, access, key), is_passed
            )

    peek = staticmethod(_take)

    def position(self, value: object) -> int:
        """Returns where `value` was first met."""
        if id(value) not in self._positions:
            classes = (at for at, x in enumerate(self.objects) if type(x) is value)
            owner = next(classes, None)
            if owner is None:
                self.hold(value)
            else:
                self._meet(Step(Access.ATTRIBUTE, owner, "__class__"), value)
        return self._positions[id(value)]

    def read(self, owner: object, access: Access, key: int | str) -> object:
        """Takes a step, and raises what that raises."""
        step = Step(access, self.position(owner), key)
        if step not in self._taken:
            self._meet(step, _take(owner, access, key))
        return self.objects[self._taken[step]]

    def hold(self, value: object) -> None:
        self._meet(Step(Access.HELD, 0, len(self.steps)), value)

    def pin(self, value: object) -> None:
        """Notes that the code depends on which object `value` is."""
        if id(value) in self._positions:
            self._pinned.add(self._positions[id(value)])

    def summarize(self) -> tuple[list[Step], set[int], list[int]]:
        """Returns what `repeat` takes."""
        return self.steps, self._pinned, self.leaves

    def repeat(
        self, steps: Sequence[Step], pinned: set[int], leaves: list[int]
    ) -> bool:
        """Takes the steps of another trace. Returns whether that can be done."""
        try:
            for step in steps:
                if step not in self._taken:
                    self._meet(
                        step, _take(self.objects[step.owner], step.access, step.key)
                    )
        except Exception:
            return False
        self._pinned |= pinned
        self.leaves = leaves
        return self.steps == steps

    def tests(self) -> Iterator[tuple[Access, int, int | str, object, bool, int]]:
        """Yields each step and its object, whether that is pinned, and its twin."""
        for at, (step, value) in enumerate(zip(self.steps, self.objects, strict=True)):
            yield *step, value, at in self._pinned, self._firsts[at]

    def fingerprint(self) -> str:
        """Returns a text that is the same wherever the machine code would be."""
        return repr(
            [
                (
                    int(access),
                    owner,
                    key,
                    first,
                    _describe_class(type(value)),
                    _describe(value, is_pinned),
                )
                for access, owner, key, value, is_pinned, first in self.tests()
            ]
        )
