"""What all types have in common, and those that need no memory."""

from __future__ import annotations

import numpy as np


class Type:
    """Two types are equal if they have one class, and equal keys."""

    def __init__(self, *key: object) -> None:
        self._key = type(self), *key
        self._hash = hash(self._key)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Type) and self._key == other._key)

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"<type {self}>"

    @property
    def general(self) -> Type:
        """This type, without the values of its literals."""
        return self

    def merge(self, other: Type) -> Type | None:
        """For a type that can change so as to hold `other` too."""
        return None


class Constant(Type):
    """One object, known while compiling: None, a string, a dtype, a function."""

    def __init__(self, value: object) -> None:
        is_plain = type(value) is str or isinstance(value, np.dtype)
        super().__init__(type(value), value if is_plain else id(value))
        self.value = value

    def __str__(self) -> str:
        name = getattr(self.value, "__name__", None)
        if self.value is None or isinstance(self.value, str | np.dtype):
            name = repr(self.value)
        return f"`{name}`" if name else type(self.value).__name__


class Absent(Type):
    """Stands where there is no value."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._name = name

    def __str__(self) -> str:
        return self._name


#: Of what is never reached, or not yet known to be. Inference starts from this.
NEVER = Absent("never")
#: Of a variable that has not been assigned.
UNBOUND = Absent("unbound")
NONE = Constant(None)
