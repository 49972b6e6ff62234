"""Diagonals and triangles."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import memory
from tpal.library.creation import tabulate
from tpal.library.define import Choice, implements, intrinsic, is_array, method
from tpal.library.indexing import peek
from tpal.library.machine import cast, require
from tpal.types import Array, Type


@intrinsic()
def _view_diagonal(site: Site, a: Array, size: Type) -> Choice:
    result = a.view(1, "A")

    def emit(emitter: Emitter, array: Value, given: Value) -> Value:
        stride = emitter.add(*memory.get_strides(emitter, array))
        return memory.restride(emitter, array, result, [given.ssa], [stride])

    return Primitive(result, emit)


@implements(np.diagonal, method("diagonal"))
def _diagonal(a: Any, offset: Any = 0) -> Any:
    require(np.ndim(a) == 2, "matrices", "take each matrix in a loop")
    corner = np.asarray(a)[max(-offset, 0) :, max(offset, 0) :]
    return _view_diagonal(corner, min(corner.shape))


@implements(np.diag)
def _diag(v: Any, k: Any = 0) -> Any:
    array = np.asarray(v)
    require(1 <= array.ndim <= 2, "vectors and matrices")
    if array.ndim == 2:
        return array.diagonal(k)
    return tabulate(
        (len(array) + abs(k),) * 2,
        array.dtype,
        lambda i, j: peek(array, min(i, j)) if j - i == k else cast(0, array.dtype),
    )


implements(np.diagflat)(lambda v, k=0: np.diag(np.ravel(v), k))
implements(np.trace, method("trace"))(lambda a, offset=0: np.diagonal(a, offset).sum())


@implements(np.fill_diagonal, when=is_array)
def _fill_diagonal(a: Any, val: Any, wrap: Any = False) -> None:
    require(a.ndim >= 2, "arrays of two axes or more")
    if a.ndim > 2 and min(a.shape) != max(a.shape):
        raise ValueError("an array of more than two axes must have one size along all")
    items, side = np.array(val, a.dtype).ravel(), a.shape[-1]
    done = 0
    for row in range((len(a) if wrap else min(a.shape)) if len(items) else 0):
        # A diagonal that wraps skips a row each time.
        column = row % (side + 1)
        if column < side:
            a[(row, *(column,) * (a.ndim - 1))] = items[done % len(items)]
            done += 1


implements(np.diag_indices)(lambda n, ndim=2: (np.arange(n),) * ndim)


@implements(np.diag_indices_from, when=is_array)
def _diag_indices_from(arr: Any) -> Any:
    require(arr.ndim >= 2, "arrays of two axes or more")
    if min(arr.shape) != max(arr.shape):
        raise ValueError("the array must have one size along all axes")
    return np.diag_indices(len(arr), arr.ndim)


@implements(np.tri)
def _tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Any:  # noqa: N803
    shape = max(N, 0), max(N if M is None else M, 0)
    return tabulate(shape, dtype, lambda i, j: np.subtract(j, i) <= k)


def _mark_lower(m: Any, k: Any) -> Any:
    require(m.ndim > 0, "arrays that have an axis")
    rows, columns = (m.shape[-1:] * 2) if m.ndim == 1 else m.shape[-2:]
    return np.arange(columns) - k <= np.arange(rows)[:, None]


implements(np.tril)(lambda m, k=0: np.where(_mark_lower(np.asarray(m), k), m, False))
implements(np.triu)(
    lambda m, k=0: np.where(_mark_lower(np.asarray(m), k - 1), False, m)
)
implements(np.tril_indices)(lambda n, k=0, m=None: np.nonzero(np.tri(n, m, k, bool)))
implements(np.triu_indices)(
    lambda n, k=0, m=None: np.nonzero(~np.tri(n, m, k - 1, bool))
)


def _define_indices_from(function: Any, list_indices: Any) -> None:
    @implements(function, when=is_array)
    def indices_from(arr: Any, k: Any = 0) -> Any:
        require(arr.ndim == 2, "matrices")
        return list_indices(arr.shape[0], k, arr.shape[1])


_define_indices_from(np.tril_indices_from, np.tril_indices)
_define_indices_from(np.triu_indices_from, np.triu_indices)


@implements(np.vander)
def _vander(x: Any, N: Any = None, increasing: Any = False) -> Any:  # noqa: N803
    items = np.asarray(x)
    require(items.ndim == 1, "vectors")
    own = np.result_type(items, np.int64)
    result = np.ones((len(items), len(items) if N is None else N), own)
    result[:, 1:] = items[:, None]
    return np.cumprod(result, 1)[:, :: 1 if increasing else -1]
