"""How the items of a container lie in its rows of 64-bit words."""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias


class Header(enum.IntEnum):
    """The words of `tpal_container`, in abi.h."""

    ROWS = 0
    WIDTH = 1
    REFERENCES = 2
    COUNT = 3
    DATA = 4
    SIZE = 5
    OWNS_DATA = 6
    #: A dict or a set has a table of the numbers of its rows.
    INDEX = 7
    INDEX_SIZE = 8
    OWNS_INDEX = 9
    #: Of a dict or a set: its items, the slots of its index that are not empty, and
    #: whether it has changed.
    LENGTH = 10
    FILL = 11
    CHANGES = 12


HEADER_WORDS = len(Header)
#: In the place of its hash, this marks a row of a dict or a set that has no item.
HOLE = -1
#: A reference to an object of the host's is this plus a number. See abi.h.
HOST_REFERENCE = (0xF0F0 << 48) - 2**64


class Known(NamedTuple):
    value: object


class Number(NamedTuple):
    """An integer is stored as an int64, and a float as a float64."""

    #: None for Python's own.
    cls: Any
    dtype: str
    column: int


class Wide(NamedTuple):
    """An int of 128 bits, low word first."""

    column: int


class View(NamedTuple):
    """An array: its address, its sizes, and its strides in elements."""

    dtype: str
    ndim: int
    reference: int
    column: int


class Nested(NamedTuple):
    """A container: the address of its header."""

    row: Row | None
    reference: int
    column: int


class Choice(NamedTuple):
    """A union. Its column says which member it is."""

    column: int
    members: tuple[Cell, ...]


class Items(NamedTuple):
    make: Callable[..., object] | None
    cls: Any
    items: tuple[Cell, ...]


Cell: TypeAlias = Known | Number | Wide | View | Nested | Choice | Items


class Row(NamedTuple):
    width: int
    #: How many of the first columns are references.
    references: int
    #: An item; or a hash, a key and a value.
    cells: tuple[Cell, ...]
    cls: type = list
    #: What makes an empty container for Python, if that is not `cls`.
    declared: Any = None


def list_columns(cell: Cell) -> list[int]:
    match cell:
        case Number(_, dtype, column):
            return [column, column + 1][: 1 + dtype.startswith("complex")]
        case Wide(column):
            return [column, column + 1]
        case View(_, ndim, reference, column):
            return [reference, *range(column, column + 1 + 2 * ndim)]
        case Nested(_, reference, column):
            return [reference, column]
        case Choice(column, cells):
            return [column, *(x for each in cells for x in list_columns(each))]
        case Items(_, _, cells):
            return [x for each in cells for x in list_columns(each)]
    return []
