"""What syntax calls where Python has no function. The library defines them."""

from __future__ import annotations

import enum


class Operation(enum.Enum):
    #: `(*items)`
    TUPLE = enum.auto()
    #: `(*items)`
    LIST = enum.auto()
    #: `(sequence, count, star)`: a tuple for `count` targets, one maybe starred.
    UNPACK = enum.auto()
    #: `(iterable)`: a range with step 1, or such a prange.
    POSITIONS = enum.auto()
    #: `(iterable, position)`
    ITEM_AT = enum.auto()
    #: `(function, *captured)`
    CLOSURE = enum.auto()
    #: `(iterable, closure, is_lazy)`. The closure gives an element, `SKIP`, or
    #: what `FLATTEN` makes.
    GENERATOR = enum.auto()
    #: `(generator)`: stands for its elements.
    FLATTEN = enum.auto()
    #: Not called: what stands for an item that a generator's `if` leaves out.
    SKIP = enum.auto()
    #: `(value, name)`: the value of a variable that may be unbound.
    READ = enum.auto()
    #: `(value, changing, is_result)`: the value, if a variable may hold it.
    #: `changing` names a variable that closures in it would not follow, or is None.
    KEEP = enum.auto()
    #: `(first, second)`, where `second` is unbound if it was not evaluated.
    AND = enum.auto()
    OR = enum.auto()
    #: `(base, exponent)`, in `base ** -n`. Of two ints it may make a float.
    INVERSE_POWER = enum.auto()
    #: `(template, *values)`
    FORMAT = enum.auto()
    #: `(exception)`
    RAISE = enum.auto()
    #: `(context)`, of a `with`.
    ENTER = enum.auto()

    @property
    def __name__(self) -> str:
        return self.name.lower()


class Wish(enum.Enum):
    """Stands for the class of a prange. A loop over one asks to be parallel."""

    PARALLEL = enum.auto()
    INDEPENDENT = enum.auto()

    @property
    def __name__(self) -> str:
        return "prange"
