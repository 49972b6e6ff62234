"""NumPy's functions that sort, and those that select."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.library.axes import map_along, visit_along
from tpal.library.define import implements, is_array, method, shared
from tpal.library.indexing import peek, poke
from tpal.library.machine import kind, require
from tpal.library.searching import precedes
from tpal.library.sorts import find_order, refine, sort_into

#: A selection sorts what is left, once that is no longer than this.
_SHORT_RUN = 24
#: A selection reads its items about three times. After this many, it sorts them.
_PASSES_TO_SELECT = 10


def _get_key(keys: Any, item: Any) -> Any:
    return item if keys is None else peek(keys, item)


def _sort_by(items: Any, keys: Any) -> None:
    if keys is None:
        sort_into(None, items, False)
    else:
        refine(keys, items)


@shared
def select(items: Any, keys: Any, kth: Any) -> None:
    """Puts at `kth` what sorting would, and the other items on their sides of it."""
    low, high = np.int64(0), np.int64(len(items) - 1)
    # Bad pivots would take quadratic time.
    patience = _PASSES_TO_SELECT * len(items)
    while high - low > _SHORT_RUN and patience > 0:
        patience -= int(high - low)
        a, b, pivot = (
            _get_key(keys, peek(items, low)),
            _get_key(keys, peek(items, high)),
            _get_key(keys, peek(items, (low + high) >> 1)),
        )
        if precedes(a, b) == precedes(b, pivot):
            pivot = b
        elif precedes(b, a) == precedes(a, pivot):
            pivot = a
        i, j = low, high
        while i <= j:
            while precedes(_get_key(keys, peek(items, i)), pivot):
                i += 1
            while precedes(pivot, _get_key(keys, peek(items, j))):
                j -= 1
            if i <= j:
                first = peek(items, i)
                poke(items, i, peek(items, j))
                poke(items, j, first)
                i, j = i + 1, j - 1
        if j < kth < i:
            return
        low, high = (low, j) if kth <= j else (i, high)
    _sort_by(items[low : high + 1], keys)


def _partition(items: Any, keys: Any, kth: Any) -> None:
    if len(items):
        places = np.asarray(kth)
        require(kind(places) in "iu", "places that are integers")
        if np.any((places < -len(items)) | (places >= len(items))):
            raise ValueError(f"kth is out of bounds ({len(items)})")
        if np.ndim(kth) > 0:
            _sort_by(items, keys)
        else:
            select(items, keys, int(kth) % len(items))


def _is_stable(a: Any, algorithm: Any, stable: Any) -> Any:
    """Only among floats can equal items be told apart."""
    return kind(a) in "fc" and (bool(stable) or algorithm in ("stable", "mergesort"))


@implements(method("sort"), when=is_array)
def _sort_in_place(
    a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None
) -> None:
    is_stable = _is_stable(a, kind, stable)
    visit_along(lambda items, _: sort_into(None, items, is_stable), a, a, axis)


@implements(np.sort)
def _sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    array = np.asarray(a)
    is_stable = _is_stable(array, kind, stable)
    return map_along(
        lambda items, out: sort_into(items, out, is_stable), array, axis, array.dtype
    )


@implements(np.argsort, method("argsort"))
def _argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return map_along(find_order, np.asarray(a), axis, np.int64)


@implements(method("partition"), when=is_array)
def _partition_in_place(a: Any, kth: Any, axis: Any = -1) -> None:
    visit_along(lambda items, _: _partition(items, None, kth), a, a, axis)


@implements(np.partition)
def _partition_copy(a: Any, kth: Any, axis: Any = -1) -> Any:
    result = np.asarray(a).flatten() if axis is None else np.array(a)
    _partition_in_place(result, kth, -1 if axis is None else axis)
    return result


@implements(np.argpartition, method("argpartition"))
def _argpartition(a: Any, kth: Any, axis: Any = -1) -> Any:
    def fill(keys: Any, order: Any) -> None:
        order[:] = np.arange(len(keys))
        _partition(order, keys, kth)

    return map_along(fill, np.asarray(a), axis, np.int64)
