"""NumPy's functions that replace, insert and delete elements."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.library.axes import with_rank
from tpal.library.define import implements, is_array, method
from tpal.library.machine import kind, require
from tpal.library.picking import as_indices, confine, index_along
from tpal.library.shapes import along, normalize_axis


@implements(np.put, method("put"), when=is_array)
def _put(a: Any, ind: Any, v: Any, mode: Any = "raise") -> None:
    indices = as_indices(ind).ravel()
    if a.size == 0 and len(indices):
        raise IndexError("cannot replace elements of an empty array")
    a.flat[confine(indices, a.size, mode)] = np.asarray(v, a.dtype)


def _get_values(a: Any, mask: Any, values: Any) -> Any:
    require(
        not isinstance(values, np.ndarray) or np.can_cast(values.dtype, a.dtype),
        "values that the array's dtype can hold",
        "convert them with `.astype()`",
    )
    if np.size(mask) != a.size:
        raise ValueError("the mask and the array must have the same size")
    return np.asarray(values, a.dtype)


@implements(np.putmask, when=is_array)
def _putmask(a: Any, /, mask: Any, values: Any) -> None:
    items = _get_values(a, mask, values)
    if items.size:
        repeated = np.resize(items, a.shape) if items.ndim else items
        a[...] = np.where(np.reshape(mask, a.shape), repeated, a)


@implements(np.place, when=is_array)
def _place(arr: Any, mask: Any, vals: Any) -> None:
    items, places = _get_values(arr, mask, vals), np.flatnonzero(mask)
    if len(places) and items.size == 0:
        raise ValueError("there are no values to place")
    arr.flat[places] = items


@implements(np.put_along_axis, when=is_array)
def _put_along_axis(arr: Any, indices: Any, values: Any, axis: Any) -> None:
    require(axis is not None, "a given `axis`", "use `np.put`")
    arr[index_along(arr.shape, indices, axis)] = values


def _to_places(obj: Any, size: Any) -> Any:
    """Returns the positions, from 0 to `size`, that new items go ahead of."""
    if isinstance(obj, slice):
        return np.arange(size)[obj]
    is_mask = np.ndim(obj) == 1 and kind(np.asarray(obj)) == "b"
    given = np.flatnonzero(obj) if is_mask else as_indices(obj)
    require(given.ndim <= 1, "an index, a slice or a vector of indices")
    if np.any((given < -size) | (given > size)):
        raise IndexError(f"an index is out of bounds for the size {size}")
    return np.where(given < 0, given + size, given)


def _make_room(a: Any, axis: Any, count: Any) -> Any:
    return np.empty(
        (*a.shape[:axis], a.shape[axis] + count, *a.shape[axis + 1 :]), a.dtype
    )


def _insert_block(a: Any, axis: Any, place: Any, block: Any) -> Any:
    result, end = _make_room(a, axis, block.shape[axis]), place + block.shape[axis]
    result[along(axis, slice(place))] = a[along(axis, slice(place))]
    result[along(axis, slice(place, end))] = block
    result[along(axis, slice(end, None))] = a[along(axis, slice(place, None))]
    return result


@implements(np.insert)
def _insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> Any:
    array = np.ravel(arr) if axis is None else np.asarray(arr)
    own = normalize_axis(axis or 0, array.ndim)
    places = _to_places(obj, array.shape[own])
    items = with_rank(np.asarray(values, array.dtype), array.ndim)
    if places.ndim == 0:
        return _insert_block(array, own, int(places), np.moveaxis(items, 0, own))
    if len(places) == 1:
        return _insert_block(array, own, int(places[0]), items)
    result = _make_room(array, own, len(places))
    # Each new item is pushed on by those that go ahead of it.
    order, is_old = (
        np.argsort(places, kind="stable"),
        np.ones(result.shape[own], np.bool),
    )
    for rank, k in enumerate(order):
        places[k] += rank
        is_old[places[k]] = False
    result[along(own, places)] = items
    result[along(own, is_old)] = array
    return result


@implements(np.delete)
def _delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    if axis is None:
        return np.delete(np.ravel(arr), obj, 0)
    is_kept = np.ones(np.shape(arr)[axis], np.bool)
    is_kept[np.array(obj) if isinstance(obj, tuple) else obj] = False
    return np.take(arr, np.flatnonzero(is_kept), axis)
