"""bytes, bytearray, array.array and memoryview, whose items are Python's numbers."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.frontend.infer.calls import Site
from tpal.frontend.ir.operations import Operation
from tpal.library.define import Choice, attribute, implements, intrinsic, is_buffer
from tpal.library.indexing import peek
from tpal.library.machine import field, kind, make_record, require
from tpal.types import Constant, Record
from tpal.types.objects import CopyingBuffer


@intrinsic()
def _get_class(site: Site, items: Record) -> Choice:
    return Constant(items.cls)


implements(len, when=is_buffer)(lambda items, /: len(field(items, 0)))
implements(Operation.POSITIONS, when=is_buffer)(lambda items: range(len(items)))
implements(Operation.ITEM_AT, when=is_buffer)(
    lambda items, k: peek(field(items, 0), k).item()
)
implements(operator.contains, when=is_buffer)(
    lambda items, x: any(item == x for item in items)
)


def _define_fact(name: str) -> None:
    implements(attribute(name), when=is_buffer)(
        lambda items: getattr(field(items, 0), name)
    )


for _name in "itemsize", "nbytes", "ndim", "shape", "strides":
    _define_fact(_name)


@implements(np.frombuffer, when=is_buffer)
def _frombuffer(buffer: Any, dtype: Any = float) -> Any:
    require(
        field(buffer, 0).dtype == np.dtype(dtype), "the dtype of the buffer's own items"
    )
    return field(buffer, 0).reshape(-1)


@implements(operator.getitem, when=is_buffer)
def _get_item(items: Any, index: Any) -> Any:
    part = field(items, 0)[index]
    if not isinstance(part, np.ndarray):
        return part.item()
    require(isinstance(index, slice), "an index for each axis, or a slice")
    return make_record(
        _get_class(items), part.copy() if _get_class(items) is CopyingBuffer else part
    )


@implements(operator.setitem, when=is_buffer)
def _set_item(items: Any, index: Any, value: Any) -> None:
    array = field(items, 0)
    require(np.isscalar(array[index]), "storing one item")
    array[index] = float(value) if kind(array) == "f" else operator.index(value)
