"""NumPy's functions that pick elements by indices or by conditions."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from tpal.library.axes import as_tuple, count, make_tuple
from tpal.library.define import implements, method
from tpal.library.fancy import unravel
from tpal.library.machine import deliver, kind, require
from tpal.library.shapes import along, normalize_axis
from tpal.library.tuples import map_items
from tpal.library.ufuncs import as_operand


def as_indices(given: Any) -> Any:
    """Bools count as numbers, and an empty list has no dtype of its own."""
    is_empty = isinstance(given, (tuple, list)) and not given
    indices = np.asarray(given, np.int64 if is_empty else None)
    require(
        kind(indices) in "biu",
        "indices that are integers",
        "convert them with `.astype(int)`",
    )
    return np.asarray(indices, np.int64)


def confine(indices: Any, size: Any, mode: Any) -> Any:
    """In the mode "raise", that is left to the caller."""
    require(
        mode in ("raise", "wrap", "clip"),
        'the modes "raise", "wrap" and "clip"',
        "pass one of those",
    )
    if mode == "raise":
        return indices
    return np.asarray(
        indices % max(size, 1) if mode == "wrap" else np.clip(indices, 0, size - 1)
    )


@implements(np.take, method("take"))
def _take(
    a: Any, indices: Any, axis: Any = None, out: Any = None, mode: Any = "raise"
) -> Any:
    array = np.ravel(a) if axis is None else np.asarray(a)
    own = normalize_axis(axis or 0, array.ndim)
    picks = confine(as_indices(indices), array.shape[own], mode)
    result = array[along(own, picks[()])]
    return deliver(result if picks.ndim else result.copy(), out)


implements(np.extract)(lambda condition, arr: np.take(arr, np.flatnonzero(condition)))


@implements(np.compress)
def _compress(condition: Any, a: Any, axis: Any = None) -> Any:
    require(np.ndim(condition) == 1, "a condition that is a vector", "use `np.extract`")
    return np.take(a, np.flatnonzero(condition), axis)


implements(method("compress"))(
    lambda a, condition, axis=None: np.compress(condition, a, axis)
)


def index_along(shape: Any, indices: Any, axis: Any) -> Any:
    """Returns the index that has `indices` for `axis`, and keeps the other axes."""
    require(
        isinstance(indices, np.ndarray)
        and indices.ndim == len(shape)
        and kind(indices) in "iu",
        "an array of integers that has the other array's rank",
    )
    own = normalize_axis(axis, len(shape))

    def list_positions(k: Any) -> Any:
        return np.arange(shape[k])[(..., *(None,) * (len(shape) - 1 - k))]

    return make_tuple(lambda k: indices if k == own else list_positions(k), len(shape))


@implements(np.take_along_axis)
def _take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> Any:
    array = np.ravel(arr) if axis is None else np.asarray(arr)
    return array[index_along(array.shape, indices, axis or 0)]


def _stack_choices(choices: Any) -> Any:
    if isinstance(choices, np.ndarray):
        return choices
    own = np.result_type(*map_items(as_operand, choices))
    items = map_items(lambda each: np.asarray(each, own), choices)
    return np.stack(np.broadcast_arrays(*items))


@implements(np.choose, method("choose"))
def _choose(a: Any, choices: Any, out: Any = None, mode: Any = "raise") -> Any:
    stack = _stack_choices(choices)
    picks = confine(as_indices(a), len(stack), mode)
    if len(stack) == 0 or np.any((picks < 0) | (picks >= len(stack))):
        raise ValueError("an index does not name one of the choices")
    shape = np.broadcast_shapes(picks.shape, stack.shape[1:])
    rows = stack[(slice(None), *(None,) * (len(shape) + 1 - stack.ndim))]
    return deliver(np.take_along_axis(rows, np.full((1, *shape), picks), 0)[0], out)


def _find_first_choice(conditions: Any, choices: Any, default: Any) -> Any:
    if not conditions:
        return default
    require(
        kind(as_operand(conditions[0])) == "b",
        "conditions that are bools",
        "compare, as in `x != 0`",
    )
    rest = _find_first_choice(conditions[1:], choices[1:], default)
    return np.where(
        conditions[0], np.asarray(choices[0]).astype(default.dtype, copy=False), rest
    )


@implements(np.select)
def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    choices = map_items(as_operand, choicelist)
    require(
        isinstance(condlist, (tuple, list)) and 0 < len(condlist) == len(choices),
        "lists with one choice for each condition",
        "give as many of each",
    )
    own = np.result_type(*choices, as_operand(default))
    return np.asarray(
        _find_first_choice(condlist, choices, np.asarray(default).astype(own))
    )


def _in_order(items: Any, order: Any) -> Any:
    require(order in ("C", "F"), 'the orders "C" and "F"', "pass one of those")
    return items if order == "C" else items[::-1]


@implements(np.unravel_index)
def _unravel_index(indices: Any, shape: Any, order: Any = "C") -> Any:
    positions, sizes = as_indices(indices)[()], as_tuple(shape)
    if min(sizes) < 0 or np.any((positions < 0) | (positions >= count(sizes))):
        raise ValueError(f"an index is out of bounds for the shape {sizes}")
    return _in_order(unravel(positions + 0, _in_order(sizes, order)), order)


def _ravel(indices: Any, sizes: Any, mode: Any) -> Any:
    if not sizes:
        return 0
    last = confine(indices[-1], sizes[-1], mode)
    if np.any((last < 0) | (last >= sizes[-1])):
        raise ValueError(f"an index is out of bounds for the size {sizes[-1]}")
    return _ravel(indices[:-1], sizes[:-1], mode) * sizes[-1] + last


@implements(np.ravel_multi_index)
def _ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any = "raise", order: Any = "C"
) -> Any:
    sizes = map_items(operator.index, as_tuple(dims))
    if len(multi_index) != len(sizes):
        raise ValueError(f"expected {len(sizes)} indices, but got {len(multi_index)}")
    if math.prod(map_items(float, sizes)) >= 2.0**63:
        raise ValueError(f"an array of the shape {sizes} would be too big")
    indices = make_tuple(lambda k: as_indices(multi_index[k]), len(sizes))
    return _ravel(
        _in_order(np.broadcast_arrays(*indices), order), _in_order(sizes, order), mode
    )
