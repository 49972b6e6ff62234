"""The types of the values in a kernel, as an overload is given them.

They are immutable and hashable, and compare by value.
"""

from tpal.types.arrays import Array, Layout
from tpal.types.base import NEVER, NONE, UNBOUND, Constant, Type
from tpal.types.containers import Container
from tpal.types.records import Record, Tuple
from tpal.types.scalars import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    RESIDUE,
    WIDE,
    DType,
    Literal,
    Scalar,
    WideInt,
)
from tpal.types.unions import Union, join, members

__all__ = [
    "BOOL",
    "COMPLEX",
    "FLOAT",
    "INT",
    "NEVER",
    "NONE",
    "RESIDUE",
    "UNBOUND",
    "WIDE",
    "Array",
    "Constant",
    "Container",
    "DType",
    "Layout",
    "Literal",
    "Record",
    "Scalar",
    "Tuple",
    "Type",
    "Union",
    "WideInt",
    "join",
    "members",
]
