"""An array's elements in a row: `ravel`, `reshape`, `flat` and `nditer`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.library.axes import as_tuple, make_tuple
from tpal.library.define import attribute, implements, is_array, is_record, method
from tpal.library.fancy import unravel
from tpal.library.indexing import peek
from tpal.library.iteration import item_at, positions
from tpal.library.machine import field, make_record, require
from tpal.library.shapes import make_contiguous, reshape
from tpal.library.strides import get_steps, has_c_layout, restride
from tpal.library.tuples import map_items


def _vote(steps: Any, outer: Any, inner: Any) -> Any:
    """Returns 1 to keep two axes in order, -1 to swap them, and 0 if no array cares."""
    vote = 0
    for own in steps:
        if own[outer] and own[inner]:
            if abs(own[outer]) >= abs(own[inner]):
                return 1
            vote = -1
    return vote


def _get_moving_steps(a: Any) -> Any:
    steps = get_steps(a)
    return make_tuple(lambda axis: 0 if a.shape[axis] == 1 else steps[axis], a.ndim)


def _follow_memory(arrays: Any) -> Any:
    """Puts the axes of arrays of one shape in the order of their strides."""
    steps, ndim = map_items(_get_moving_steps, arrays), arrays[0].ndim
    order = np.arange(ndim)
    for at in range(ndim - 2, -1, -1):
        axis, place = order[at], at
        for later in range(at + 1, ndim):
            vote = _vote(steps, axis, order[later])
            if vote > 0:
                break
            if vote < 0:
                place = later
        for moved in range(at, place):
            order[moved] = order[moved + 1]
        order[place] = axis

    def permute(items: Any) -> Any:
        return make_tuple(lambda k: items[order[k]], ndim)

    return map_items(
        lambda a: restride(a, permute(a.shape), permute(get_steps(a))), arrays
    )


def _check_order(order: Any) -> None:
    require(
        order in ("C", "F", "A", "K"),
        'the orders "C", "F", "A" and "K"',
        "pass one of those",
    )


def _arrange(a: Any, order: Any) -> Any:
    """Returns a view whose elements have, in C's order, that `order`."""
    _check_order(order)
    if order == "C" or a.ndim < 2 or (order != "F" and has_c_layout(a)):
        return a
    if order == "K":
        return _follow_memory((a,))[0]
    return a.T if order == "F" or np.isfortran(a) else a


implements(np.ravel, method("ravel"))(
    lambda a, order="C": reshape(make_contiguous(_arrange(np.asarray(a), order)), -1)
)
implements(method("flatten"))(
    lambda a, order="C": reshape(
        np.array(_arrange(np.asarray(a), order), order="C"), -1
    )
)


@implements(np.reshape)
def _reshape(a: Any, /, shape: Any, order: Any = "C") -> Any:
    require(
        order in ("C", "F", "A"), 'the orders "C", "F" and "A"', "pass one of those"
    )
    array = np.asarray(a)
    if order == "F" or (order == "A" and np.isfortran(array)):
        return reshape(array.T, as_tuple(shape)[::-1]).T
    return reshape(array, shape)


implements(method("reshape"))(
    lambda a, first, *rest, order="C": np.reshape(
        a, (first, *rest) if rest else first, order
    )
)

# `a.flat` holds the array, as a vector if it is known to be one in memory.

_is_flat = is_record(np.flatiter)
implements(attribute("flat"), when=is_array)(
    lambda a: make_record(np.flatiter, reshape(a, -1) if has_c_layout(a) else a)
)
implements(len, when=_is_flat)(lambda flat, /: field(flat, 0).size)
implements(positions, when=_is_flat)(lambda flat: range(len(flat)))


@implements(item_at, when=_is_flat)
def _get_next(flat: Any, k: Any) -> Any:
    a = field(flat, 0)
    return peek(a, k) if a.ndim == 1 else a[unravel(k, a.shape)]


def _locate(a: Any, index: Any) -> Any:
    """Returns the index of `a` for one of `a.flat`."""
    if a.ndim == 1:
        return index
    if not isinstance(index, (int, np.integer)):
        return unravel(np.arange(a.size)[index], a.shape)
    position = operator.index(index)
    if not -a.size <= position < a.size:
        raise IndexError(f"index {position} is out of bounds for size {a.size}")
    return unravel(position % a.size, a.shape)


@implements(operator.getitem, when=_is_flat)
def _get_flat(flat: Any, index: Any) -> Any:
    a = field(flat, 0)
    part = a[_locate(a, index)]
    return part.copy() if isinstance(index, slice) or index is ... else part


@implements(operator.setitem, when=_is_flat)
def _set_flat(flat: Any, index: Any, value: Any) -> None:
    a = field(flat, 0)
    place = _locate(a, index)
    if np.isscalar(index) or np.isscalar(value):
        a[place] = value
    elif np.size(value):
        a[place] = np.resize(np.asarray(value, a.dtype), np.shape(a[place]))


implements(method("copy"), when=_is_flat)(lambda flat: field(flat, 0).flatten())


def _run_forwards(arrays: Any) -> Any:
    """Reverses each axis along which all arrays that move go back in memory."""

    def choose_direction(axis: Any) -> Any:
        steps = map_items(lambda a: a.strides[axis], arrays)
        return slice(None, None, -1 if min(steps) < 0 and max(steps) <= 0 else 1)

    index = (*make_tuple(choose_direction, arrays[0].ndim), ...)
    return map_items(lambda a: a[index], arrays)


@implements(np.nditer)
def _nditer(op: Any, *, order: Any = "K") -> Any:
    require(
        order in ("C", "F", "K"), 'the orders "C", "F" and "K"', "pass one of those"
    )
    arrays = np.broadcast_arrays(*as_tuple(op))
    if arrays[0].size == 0:
        raise ValueError("nditer() cannot iterate over an empty array")
    if order == "F":
        arranged = map_items(np.transpose, arrays)
    elif order == "C" or arrays[0].ndim == 0:
        arranged = arrays
    else:
        arranged = _follow_memory(_run_forwards(arrays))
    return make_record(np.nditer, arranged)


implements(positions, when=is_record(np.nditer))(
    lambda items: range(field(items, 0)[0].size)
)


@implements(item_at, when=is_record(np.nditer))
def _get_elements(items: Any, k: Any) -> Any:
    arrays = field(items, 0)
    index = (*unravel(k, arrays[0].shape), ...)
    elements = map_items(lambda a: a[index], arrays)
    return elements if len(elements) > 1 else elements[0]
