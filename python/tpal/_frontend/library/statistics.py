"""NumPy's reductions, as parallel loops that fuse with their operand."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tpal._frontend import elementwise, floats, parallel, ufuncs
from tpal._frontend.casts import cast
from tpal._frontend.elementwise import Point, as_lazy
from tpal._frontend.kinds import Tree, any_number
from tpal._frontend.library.creation import Given, as_axis
from tpal._frontend.machine import (
    BOOL,
    FALSE,
    FLOAT64,
    INT64,
    ONE,
    UINT64,
    ZERO,
    Number,
    check,
    product,
    select,
    typed_literal,
)
from tpal._frontend.memory import contiguous_strides
from tpal._frontend.parallel import Reducer
from tpal._frontend.sequences import as_operand
from tpal._frontend.values import Lazy, Value, as_dtype, as_known
from tpal._types import DType, Scalar


class _Plan(NamedTuple):
    dtype: DType
    reducer: Reducer
    initial: Tree
    #: Gives the contribution of an element and its position.
    term: Callable[[Number, Number], Tree]
    #: Gives the result, from the total and the number of elements.
    finish: Callable[[Tree, Number], Number] = lambda total, _: total
    needs_elements: bool = False


def _reduce(source: Lazy, plan: _Plan, axis: Given, keepdims: Value) -> Value:
    shape = source.shape
    number = None if axis is None else as_axis(axis, len(shape))
    count = product(shape) if number is None else shape[number]
    if plan.needs_elements:
        check(
            count > 0, ValueError, "zero-size array to a reduction that has no identity"
        )
    is_kept = as_known(keepdims, "`keepdims`")

    if number is None or len(shape) == 1:
        strides = contiguous_strides(shape, "C")

        def visit(point: Point, element: Number) -> Tree:
            position = sum((a * b for a, b in zip(point, strides, strict=True)), ZERO)
            return plan.term(element, position)

        total = elementwise.traverse(shape, source, visit, plan.reducer, plan.initial)
        result = plan.finish(total, count)
        return (
            elementwise.tabulate((ONE,) * len(shape), plan.dtype, lambda _: result)
            if is_kept
            else result
        )

    def element(outer: Point) -> Number:
        def term(inner: Point) -> Tree:
            point = (*outer[:number], *inner, *outer[number + bool(is_kept) :])
            return plan.term(
                source.element(elementwise.reader_at(shape, point)), inner[0]
            )

        return plan.finish(
            elementwise.reduce_points((count,), term, plan.reducer, plan.initial), count
        )

    rest = (*shape[:number], *(ONE,) * bool(is_kept), *shape[number + 1 :])
    return elementwise.tabulate(rest, plan.dtype, element)


def _plain(dtype: DType, reducer: Reducer, initial: Number | None = None) -> _Plan:
    start = initial or reducer.start(any_number(Scalar(dtype)))
    return _Plan(dtype, reducer, start, lambda x, _: cast(x, dtype))


def _accumulator(dtype: DType) -> DType:
    return {"b": INT64, "i": INT64, "u": UINT64}.get(dtype.kind, dtype)


def _sum(dtype: DType, wanted: Given) -> _Plan:
    dtype = as_dtype(wanted, _accumulator(dtype))
    return _plain(dtype, parallel.SUM, typed_literal(0, dtype))


def _prod(dtype: DType, wanted: Given) -> _Plan:
    return _plain(as_dtype(wanted, _accumulator(dtype)), parallel.PRODUCT)


def _mean(dtype: DType, wanted: Given) -> _Plan:
    plan = _sum(dtype if dtype.kind in "fc" else FLOAT64, wanted)
    return plan._replace(
        finish=lambda total, count: cast(
            ufuncs.apply(np.true_divide, total, count), plan.dtype
        )
    )


def _real(dtype: DType) -> DType:
    if dtype.kind == "c":
        raise ufuncs.undefined(np.less, (Scalar(dtype),) * 2)
    return dtype


def _extreme(reducer: Reducer) -> Callable[[DType], _Plan]:
    return lambda dtype: _plain(_real(dtype), reducer)._replace(needs_elements=True)


def _position_of(reducer: Reducer, beats: Any) -> Callable[[DType], _Plan]:
    def combine(a: tuple[Number, Number], b: tuple[Number, Number]) -> Tree:
        wins = ufuncs.apply(beats, b[0], a[0])
        if not a[0].is_integer:
            wins |= floats.is_nan(b[0]) & ~floats.is_nan(a[0])
        return select(wins, b[0], a[0]), select(wins, b[1], a[1])

    def plan(dtype: DType) -> _Plan:
        initial = reducer.start(any_number(Scalar(_real(dtype)))), ZERO
        return _Plan(
            INT64,
            Reducer(lambda _: (), combine),
            initial,
            lambda x, position: (x, position),
            lambda best, _: best[1].as_weak(False),
            needs_elements=True,
        )

    return plan


def _count_nonzero(_: DType) -> _Plan:
    return _sum(BOOL, None)._replace(term=lambda x, _: cast(cast(x, BOOL), INT64))


def _with_dtype(plan: Callable[[DType, Given], _Plan]) -> Callable[..., Value]:
    def reduce(
        a: Value, axis: Given = None, dtype: Given = None, *, keepdims: Value = FALSE
    ) -> Value:
        source = as_lazy(as_operand(a))
        return _reduce(source, plan(source.dtype, dtype), axis, keepdims)

    return reduce


def _without_dtype(plan: Callable[[DType], _Plan]) -> Callable[..., Value]:
    def reduce(a: Value, axis: Given = None, *, keepdims: Value = FALSE) -> Value:
        source = as_lazy(as_operand(a))
        return _reduce(source, plan(source.dtype), axis, keepdims)

    return reduce


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.sum: _with_dtype(_sum),
    np.prod: _with_dtype(_prod),
    np.mean: _with_dtype(_mean),
    **dict.fromkeys([np.min, np.amin], _without_dtype(_extreme(parallel.MINIMUM))),
    **dict.fromkeys([np.max, np.amax], _without_dtype(_extreme(parallel.MAXIMUM))),
    np.argmin: _without_dtype(_position_of(parallel.MINIMUM, np.less)),
    np.argmax: _without_dtype(_position_of(parallel.MAXIMUM, np.greater)),
    np.any: _without_dtype(lambda _: _plain(BOOL, parallel.OR)),
    np.all: _without_dtype(lambda _: _plain(BOOL, parallel.AND)),
    np.count_nonzero: _without_dtype(_count_nonzero),
}
