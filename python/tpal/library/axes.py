"""Moving axes, and running a function of vectors along one."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal.errors import TypingError
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import memory
from tpal.library.define import Choice, attribute, implements, intrinsic, method
from tpal.library.indexing import peek, poke
from tpal.library.machine import require
from tpal.library.shapes import get_axes
from tpal.types import NONE, Array, Literal, Tuple, Type


@intrinsic()
def _move(site: Site, a: Array, source: Type, destination: Type) -> Choice:
    """Without a `destination`, the axes go last."""
    moved = get_axes(source, a.ndim)
    last = range(a.ndim - len(moved), a.ndim)
    places = last if destination == NONE else get_axes(destination, a.ndim)
    if len(places) != len(moved):
        raise TypingError("each axis needs one destination", "name as many of each")
    order = [axis for axis in range(a.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return Primitive(
        memory.type_of_transpose(a, order),
        lambda e, x, *_: memory.transpose(e, x, order),
    )


implements(np.moveaxis)(
    lambda a, source, destination: _move(np.asarray(a), source, destination)
)


@intrinsic()
def _mark(site: Site, axis: Type, ndim: Literal) -> Choice:
    """Returns whether `axis` names each axis. None names all."""
    named = range(ndim.value) if axis == NONE else get_axes(axis, ndim.value)
    return Tuple(Literal(each in named) for each in range(ndim.value))


def _replace(items: Any, marks: Any, others: Any) -> Any:
    """Returns `items` with the tuple `others` in place of each marked one."""
    if not items:
        return ()
    first = others if marks[0] else items[:1]
    return first + _replace(items[1:], marks[1:], others)


def make_tuple(function: Any, stop: Any, start: Any = 0) -> Any:
    """`tuple(map(function, range(start, stop)))`, for bounds that are known."""
    if stop - start <= 1:
        return (function(start),) if stop > start else ()
    half = (start + stop) // 2
    return make_tuple(function, half, start) + make_tuple(function, stop, half)


def as_tuple(items: Any) -> Any:
    """For a shape or axes, where one number stands for a tuple of it."""
    return tuple(items) if isinstance(items, (tuple, list)) else (items,)


def count(shape: Any) -> Any:
    return shape[0] * count(shape[1:]) if shape else 1


def get_reduced_shape(a: Any, axis: Any, keepdims: Any) -> Any:
    return _replace(a.shape, _mark(axis, a.ndim), (1,) if keepdims else ())


def to_rows(a: Any, axis: Any) -> Any:
    """Returns a matrix whose rows run along `axis`. It is only for reading."""
    if axis is None:
        return np.ravel(a)[None]
    moved, kept = _move(a, axis, None), get_reduced_shape(a, axis, False)
    if a.ndim == 2 and len(kept) == 1:
        return moved
    return moved.reshape(count(kept), count(moved.shape[len(kept) :]))


def reduce_along(function: Any, a: Any, axis: Any, keepdims: Any, dtype: Any) -> Any:
    """`function` makes a number of a vector."""
    if axis is None and not keepdims:
        return function(np.ravel(a)).astype(dtype)
    rows = to_rows(a, axis)
    results = np.empty(len(rows), dtype)
    for i in prange(len(rows), independent=True):
        poke(results, i, function(peek(rows, i)))
    return results.reshape(get_reduced_shape(a, axis, keepdims))[()]


def _visit_rows(function: Any, first: Any, second: Any) -> None:
    if first.ndim == 1:
        function(first, second)
    else:
        for i in prange(len(first), independent=True):
            _visit_rows(function, peek(first, i), peek(second, i))


def visit_along(function: Any, first: Any, second: Any, axis: Any) -> None:
    """Calls `function` on each pair of vectors of two arrays of one shape."""
    _visit_rows(function, _move(first, axis, None), _move(second, axis, None))


def map_along(function: Any, a: Any, axis: Any, dtype: Any) -> Any:
    """`function` takes a vector, and one to fill."""
    if axis is None:
        return map_along(function, np.ravel(a), 0, dtype)
    result = np.empty(a.shape, dtype)
    visit_along(function, a, result, axis)
    return result


@implements(np.squeeze, method("squeeze"))
def _squeeze(a: Any, axis: Any = None) -> Any:
    require(
        axis is not None,
        "a given `axis`, since a rank cannot depend on sizes",
        "name the axes to remove, as in `axis=0`",
    )
    array = np.asarray(a)
    marks = _mark(axis, array.ndim)
    if _replace(array.shape, marks, (1,)) != array.shape:
        raise ValueError("cannot squeeze an axis whose size is not 1")
    return array[(*_replace((slice(None),) * array.ndim, marks, (0,)), ...)]


@implements(np.expand_dims)
def _expand_dims(a: Any, axis: Any) -> Any:
    ndim = np.ndim(a) + len(as_tuple(axis))
    marks = _mark(as_tuple(axis), ndim)
    return np.asarray(a)[_replace((slice(None),) * ndim, marks, (None,))]


@implements(np.flip)
def _flip(m: Any, axis: Any = None) -> Any:
    array, back = np.asarray(m), slice(None, None, -1)
    return array[
        _replace((slice(None),) * array.ndim, _mark(axis, array.ndim), (back,))
    ]


def with_rank(a: Any, ndim: Any) -> Any:
    """Puts axes in front, until there are that many."""
    return np.asarray(a)[(*(None,) * (ndim - np.ndim(a)), ...)]


def _with_depth(a: Any) -> Any:
    return with_rank(a, 2)[..., None] if np.ndim(a) < 3 else np.asarray(a)


def _define_least_rank(function: Any, extend: Any) -> None:
    implements(function)(
        lambda *arys: (
            extend(arys[0])
            if len(arys) == 1
            else make_tuple(lambda k: extend(arys[k]), len(arys))
        )
    )


_define_least_rank(np.atleast_1d, lambda a: with_rank(a, 1))
_define_least_rank(np.atleast_2d, lambda a: with_rank(a, 2))
_define_least_rank(np.atleast_3d, _with_depth)
implements(np.matrix_transpose, attribute("mT"))(
    lambda x, /: np.swapaxes(np.asarray(x), -1, -2)
)
implements(np.flipud)(lambda m: np.flip(m, 0))
implements(np.fliplr)(lambda m: np.flip(m, 1))


@implements(np.rot90)
def _rot90(m: Any, k: Any = 1) -> Any:
    turned = np.swapaxes(np.asarray(m), 0, 1) if k % 2 else np.asarray(m)
    return turned[:: -1 if 1 <= k % 4 <= 2 else 1, :: -1 if k % 4 >= 2 else 1]
