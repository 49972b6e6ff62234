"""What the front end makes of a kernel. Importing this does not load the front end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tpal._program import Explanation, Layout, Options
from tpal._rows import Row
from tpal._traits import Traits
from tpal.errors import Diagnostic, Span


class Request(NamedTuple):
    """How to compile."""

    #: None for the default, which a callee may change.
    boundscheck: bool | None
    options: Options
    traits: Traits
    #: Whether to assume that no array that is written overlaps another.
    disjoint: bool


class Rows(NamedTuple):
    """How the containers that Python sees are laid out."""

    #: By the positions of the parameters.
    parameters: dict[int, Row]
    #: If not None, the kernel returns the address of a list that has its result.
    result: Row | None
    printed: list[Row]


class Leaf(NamedTuple):
    """What MLIR's type does not say of a parameter or a result."""

    #: As messages name its type.
    type: str
    dtype: str
    #: Whether a scalar is NumPy's, not Python's.
    is_boxed: bool = False


class Late(NamedTuple):
    """A number that the failing kernel puts in its message.

    It takes a word for an integer, or for each float64 that makes it up.
    """

    cls: type
    dtype: str


class Formatted(NamedTuple):
    """The string `template.format(*items)`."""

    template: str
    items: tuple[object, ...]


def _fill(argument: object, words: Iterator[int]) -> Any:
    if isinstance(argument, Formatted):
        return argument.template.format(*_fill(argument.items, words))
    if isinstance(argument, Late):
        count = np.dtype(argument.dtype).itemsize // 8
        bits = np.array([next(words, 0) for _ in range(count)], np.int64)
        return argument.cls(bits.view(argument.dtype)[0].item())
    if type(argument) is tuple:
        return tuple(_fill(item, words) for item in argument)
    return argument


class Failure(NamedTuple):
    """The exception, `cls(*args)`, that a failed check stands for."""

    cls: type[BaseException]
    args: tuple[object, ...]
    span: Span

    def explain(self, words: Sequence[int]) -> Explanation:
        """`words` are those of the `Late` numbers among `args`."""
        exception = self.cls(*_fill(self.args, iter(words)))
        return Explanation(exception, *self.span[:3])


def build_tuple(cls: Any, *items: object) -> object:
    return list(items) if cls is list else tuple.__new__(cls, items)


def join_words(high: int, low: int) -> int:
    """Makes an int that a kernel returns in two parts."""
    return high << 64 | low


class Lowered(NamedTuple):
    """A kernel, specialised for the types of its arguments.

    `mlir` has one public function, whose parameters are the leaves of the trace.
    An array is a memref, whose elements are `i8` for bool. As a result it is a view
    of a parameter or of a `memref.alloc`, whose allocated pointer it keeps.

    The message of each check is "#n", an index into `failures`, and then words.
    """

    mlir: bytes
    #: The typed IR, as text.
    typed: bytes
    parameters: list[Leaf]
    results: list[Leaf]
    layout: Layout
    rows: Rows
    failures: list[Failure]
    remarks: list[Diagnostic]
