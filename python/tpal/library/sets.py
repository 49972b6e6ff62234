"""NumPy's functions on arrays as sets."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.library.define import implements
from tpal.library.indexing import peek, poke
from tpal.library.machine import cast, kind
from tpal.library.sorts import find_narrow_range
from tpal.library.ufuncs import by_element


def _mark_firsts(items: Any) -> Any:
    """Of sorted items. All NaNs count as one."""
    is_first = np.ones(len(items), np.bool)
    is_first[1:] = (items[1:] != items[:-1]) & (items[:-1] == items[:-1])
    return is_first


def _number_items(order: Any, is_first: Any) -> Any:
    ranks, numbers = np.cumsum(is_first), np.empty_like(order)
    for i in prange(len(order), independent=True):
        poke(numbers, peek(order, i), peek(ranks, i) - 1)
    return numbers


def _find_distinct_integers(items: Any) -> Any:
    least, span = find_narrow_range(items)
    if not span:
        ordered = np.sort(items)
        return ordered[_mark_firsts(ordered)]
    is_there = np.zeros(span, np.uint8)
    for at in prange(len(items)):
        # As an update it gets a view. Workers would fight over shared stores.
        value = cast(peek(items, at), "l") - cast(least, "l")
        poke(is_there, value, peek(is_there, value) | 1)
    return (np.flatnonzero(is_there) + cast(least, "l")).astype(items.dtype)


@implements(np.unique)
def _unique(
    ar: Any,
    return_index: Any = False,
    return_inverse: Any = False,
    return_counts: Any = False,
) -> Any:
    if kind(np.asarray(ar)) in "iu" and not (
        return_index or return_inverse or return_counts
    ):
        return _find_distinct_integers(np.ravel(ar))
    if return_index or return_inverse:
        order = np.argsort(ar, None)
        items = np.ravel(ar)[order]
    else:
        items = np.sort(ar, None)
    is_first = _mark_firsts(items)
    results: Any = (items[is_first],)
    if return_index:
        results += (order[is_first],)
    if return_inverse:
        results += (_number_items(order, is_first).reshape(np.shape(ar)),)
    if return_counts:
        results += (np.diff(np.append(np.flatnonzero(is_first), len(items))),)
    return results if len(results) > 1 else results[0]


@implements(np.isin)
def _isin(
    element: Any, test_elements: Any, assume_unique: Any = False, invert: Any = False
) -> Any:
    known = np.sort(test_elements, None)

    def is_known(x: Any) -> Any:
        at = np.searchsorted(known, x)
        return np.bool((at < len(known) and peek(known, at) == x) != bool(invert))

    return np.asarray(by_element(is_known, np.asarray(element)))


implements(np.union1d)(lambda ar1, ar2: np.unique(np.concatenate((ar1, ar2), None)))


def _get_members(ar1: Any, ar2: Any, assume_unique: Any) -> Any:
    if assume_unique:
        return np.ravel(ar1), np.ravel(ar2)
    return np.unique(ar1), np.unique(ar2)


@implements(np.intersect1d)
def _intersect1d(ar1: Any, ar2: Any, assume_unique: Any = False) -> Any:
    items = np.sort(np.concatenate(_get_members(ar1, ar2, assume_unique)))
    return items[:-1][items[1:] == items[:-1]]


@implements(np.setdiff1d)
def _setdiff1d(ar1: Any, ar2: Any, assume_unique: Any = False) -> Any:
    items = np.ravel(ar1) if assume_unique else np.unique(ar1)
    return items[np.isin(items, ar2, invert=True)]


@implements(np.setxor1d)
def _setxor1d(ar1: Any, ar2: Any, assume_unique: Any = False) -> Any:
    items = np.sort(np.concatenate(_get_members(ar1, ar2, assume_unique)))
    differs = np.ones(len(items) + 1, np.bool)
    differs[1:-1] = items[1:] != items[:-1]
    return items[differs[1:] & differs[:-1]]
