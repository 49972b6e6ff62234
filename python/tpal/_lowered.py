"""What the front end makes of a kernel. Importing this does not load MLIR."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from tpal import ir
    from tpal._types import Scalar, Type


#: A message spells 64 bits in this many letters from "a" to "p", lowest first.
WORD_LETTERS = 16


class Late(NamedTuple):
    """A number that the failing kernel spells in its message.

    It takes a word for an integer, or for each float64 that makes it up.
    """

    type: Scalar


class Formatted(NamedTuple):
    """The string `template.format(*items)`."""

    template: str
    items: tuple[object, ...]


def _fill(argument: object, words: Iterator[int]) -> Any:
    if isinstance(argument, Formatted):
        return argument.template.format(*_fill(argument.items, words))
    if isinstance(argument, Late):
        kind = argument.type.dtype.kind
        wide = np.dtype({"u": "u8", "f": "f8", "c": "c16"}.get(kind, "i8"))
        bits = np.array([next(words) for _ in range(wide.itemsize // 8)], np.uint64)
        return argument.type.python_type(bits.view(wide)[0])
    if type(argument) is tuple:
        return tuple(_fill(item, words) for item in argument)
    return argument


class Failure(NamedTuple):
    """The exception, `cls(*args)`, that a failed assertion stands for."""

    cls: type[BaseException]
    args: tuple[object, ...]

    def exception(self, message: str) -> BaseException:
        """`message` starts with the letters of the `Late` numbers among `args`."""
        digits = [ord(letter) - ord("a") for letter in message]
        words = (
            sum(
                digit << 4 * k for k, digit in enumerate(digits[at : at + WORD_LETTERS])
            )
            for at in range(0, len(digits), WORD_LETTERS)
        )
        return self.cls(*_fill(self.args, words))


class Dependency(NamedTuple):
    """A value from outside the kernel that was compiled into it.

    If `is_attribute`, it is `getattr(owner, name)`. Otherwise `owner` is a Python
    function, and `name` one of its global, builtin or closure variables.

    An owner is the kernel's function, a constant argument, or an earlier value;
    or an item of such a tuple, or the `py_func` of such a kernel. The defaults of
    a function that is called are its attributes `__defaults__` and
    `__kwdefaults__`.
    """

    owner: object
    name: str
    value: object
    is_attribute: bool


class Lowered(NamedTuple):
    """A kernel, specialised for the types of its arguments.

    `entry` is the only public function of `module`. Its parameters are the leaves
    of the arguments, with tuples flattened, and then `arrays`. Its results are
    the leaves of `result`.

    - A constant has no leaf.
    - A scalar is `i1`, a signless integer, `f32`, `f64` or a `complex`.
    - An array is a memref of dynamic sizes, whose elements are `i8` for bool. As
      a parameter it has the offset 0, and the identity layout if it is "C". As a
      result it is a view of a parameter or of a `memref.alloc`, whose allocated
      pointer it keeps. Several results may share one buffer.

    Buffers that are not returned are freed, unless the call fails. The message of
    each `cf.assert` ends in `[#n]`, where n is an index into `failures`.
    """

    module: ir.Module
    entry: str
    result: Type
    #: Arrays among the dependencies, or within their tuples.
    arrays: tuple[np.ndarray[Any, Any], ...]
    failures: tuple[Failure, ...]
    #: In the order in which they were first read.
    dependencies: tuple[Dependency, ...]
