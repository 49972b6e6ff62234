"""Accesses to one array element that are safe in parallel iterations.

Each takes an array and an index (a tuple, for several dimensions). All but `store`
return the element's old value. They are atomic in kernels only.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np

if TYPE_CHECKING:
    _Array: TypeAlias = np.ndarray[Any, Any]
    _Index: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...]

__all__ = [
    "add",
    "and_",
    "compare_exchange",
    "exchange",
    "load",
    "max",
    "min",
    "or_",
    "store",
    "sub",
    "xor",
]


def _update(
    array: _Array, index: _Index, value: Any, combine: Callable[[Any, Any], Any]
) -> Any:
    old = array[index]
    array[index] = combine(old, array.dtype.type(value))
    return old


def load(array: _Array, index: _Index, /) -> Any:
    """`array[index]`, for an element that other iterations may be changing."""
    return array[index]


def store(array: _Array, index: _Index, value: Any, /) -> None:
    """`array[index] = value`, for an element that other iterations may be using."""
    exchange(array, index, value)


def add(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] += value`"""
    return _update(array, index, value, np.add)


def sub(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] -= value`"""
    return _update(array, index, value, np.subtract)


def min(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] = np.minimum(array[index], value)`"""
    return _update(array, index, value, np.minimum)


def max(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] = np.maximum(array[index], value)`"""
    return _update(array, index, value, np.maximum)


def and_(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] &= value`"""
    return _update(array, index, value, operator.and_)


def or_(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] |= value`"""
    return _update(array, index, value, operator.or_)


def xor(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] ^= value`"""
    return _update(array, index, value, operator.xor)


def exchange(array: _Array, index: _Index, value: Any, /) -> Any:
    """`array[index] = value`"""
    return _update(array, index, value, lambda _, new: new)


def compare_exchange(array: _Array, index: _Index, expected: Any, value: Any, /) -> Any:
    """`array[index] = value`, if that element equals `expected`."""
    expected = array.dtype.type(expected)
    return _update(
        array, index, value, lambda old, new: new if old == expected else old
    )
