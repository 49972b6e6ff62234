"""What syntax calls where Python has no function. The library defines them."""

from __future__ import annotations

import enum


class Operation(enum.Enum):
    #: `(*items)`
    TUPLE = enum.auto()
    #: `(*items)`
    LIST = enum.auto()
    #: `(*iterables)`: a list of all their items.
    CHAIN = enum.auto()
    #: `(*items)`
    SET = enum.auto()
    #: `(*keys_and_values)`
    DICT = enum.auto()
    #: `(sequence, count, star)`: a tuple for `count` targets, one maybe starred.
    UNPACK = enum.auto()
    #: `(iterable)`: a range with step 1, or such a prange.
    POSITIONS = enum.auto()
    #: `(iterable, position)`
    ITEM_AT = enum.auto()
    #: `(iterable)`: what `PROBE` needs to notice a change.
    WATCH = enum.auto()
    #: `(iterable, position, watched)`: a `Step`.
    PROBE = enum.auto()
    #: `(callee, comprehension)`: a list of it, unless `callee` takes it as it comes.
    OFFER = enum.auto()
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
    #: `()`: the place for the exception that a `try` catches.
    TRY = enum.auto()
    #: `(caught, classes)`
    MATCHES = enum.auto()
    #: `(signatures, *arguments)`: the type of the result, and then the arguments.
    CONFORM = enum.auto()
    #: `(type, value)`: the value, converted to a declared type.
    DECLARE = enum.auto()
    #: `(array, shape)`: what a variable holds after its `.shape` is assigned.
    RESHAPE = enum.auto()

    @property
    def __name__(self) -> str:
        return self.name.lower()


class Step(enum.IntEnum):
    """What a loop does at a position."""

    TAKE = 0
    SKIP = 1
    STOP = 2


class Wish(enum.Enum):
    """Stands for the class of a prange. A loop over one asks to be parallel."""

    PARALLEL = enum.auto()
    INDEPENDENT = enum.auto()
    #: A promise, unless it is in another prange, where Numba runs it serially.
    OUTERMOST = enum.auto()
    #: The library's, which gets no warning if it stays serial.
    QUIET = enum.auto()

    @property
    def __name__(self) -> str:
        return "prange"
