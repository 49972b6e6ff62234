"""Numba's types: for signatures, for conversions, and as overloads are given them."""

from __future__ import annotations

from typing import Any

from tpal.numba._missing import find_missing
from tpal.types import declared
from tpal.types.declared import NoneType, Omitted, from_dtype

__all__ = [
    "NoneType",
    "Omitted",
    "from_dtype",
    *(x for x in declared.NAMES if x != "bool"),
]

Type = declared.Declared
Buffer = ArrayCompatible = declared.Array
Sequence = Container = declared.Collection
BaseAnonymousTuple = declared.BaseTuple


def _select(kinds: str) -> frozenset[declared.Declared]:
    return frozenset(x for x in declared.NUMBERS.values() if x.dtype.kind in kinds)


signed_domain, unsigned_domain, integer_domain = map(_select, ("i", "u", "iu"))
real_domain, complex_domain, number_domain = map(_select, ("f", "c", "iufc"))


def __getattr__(name: str) -> Any:
    found = declared.NAMES.get(
        name, getattr(declared, name, None) if name[0].isupper() else None
    )
    return find_missing(__name__, name) if found is None else found
