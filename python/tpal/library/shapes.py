"""What an array says of itself, and the views that have all its elements."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.emit import values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import elementwise, integers, memory
from tpal.library.coercion import expect_index, to_index
from tpal.library.define import (
    Choice,
    attribute,
    get_known,
    implements,
    intrinsic,
    is_array,
    method,
)
from tpal.types import INT, NONE, Array, Constant, Literal, Scalar, Tuple, Type


def get_axis(axis: Type, ndim: int) -> int:
    number = get_known(axis, "an axis")
    if not isinstance(number, int | np.integer):
        raise TypingError(
            f"{number!r} is not an axis", "give its number, as in `axis=0`"
        )
    if not -ndim <= number < ndim:
        raise TypingError(
            f"axis {number} is out of bounds for {ndim} dimensions",
            "check the ranks of the arguments",
        )
    return int(number) % ndim


def get_axes(axes: Type, ndim: int) -> list[int]:
    found = [
        get_axis(each, ndim)
        for each in (axes.items if isinstance(axes, Tuple) else [axes])
    ]
    if len(set(found)) < len(found):
        raise TypingError("an axis is repeated", "name each axis once")
    return found


@intrinsic()
def normalize_axis(site: Site, axis: Type, ndim: Literal) -> Choice:
    return Literal(get_axis(axis, ndim.value))


def count_sizes(shape: Type) -> int:
    items = shape.items if isinstance(shape, Tuple) else [shape]
    for item in items:
        expect_index(item)
    return len(items)


def get_sizes(emitter: Emitter, shape: Value) -> list[Ssa]:
    return [
        to_index(emitter, x)
        for x in (shape.items if isinstance(shape.type, Tuple) else [shape])
    ]


def _has_dtype(type: Type) -> bool:
    return isinstance(type, Array | Scalar)


def _define_fact(name: str, get: Any) -> None:
    intrinsic(attribute(name))(lambda site, a: get(a) if _has_dtype(a) else None)


_define_fact("dtype", lambda a: Constant(a.dtype))
_define_fact("ndim", lambda a: Literal(a.ndim))
_define_fact("itemsize", lambda a: Literal(a.dtype.itemsize))
_define_fact(
    "shape",
    lambda a: (
        Primitive(Tuple([INT] * a.ndim), memory.get_shape) if a.ndim else Tuple([])
    ),
)
_define_fact(
    "size",
    lambda a: (
        Primitive(INT, lambda e, x: memory.count(e, memory.get_shape(e, x)))
        if a.ndim
        else Literal(1)
    ),
)
_define_fact(
    "strides",
    lambda a: (
        Primitive(
            Tuple([INT] * a.ndim),
            lambda e, x: [e.mul(n, a.dtype.itemsize) for n in memory.get_strides(e, x)],
        )
        if a.ndim
        else Tuple([])
    ),
)
implements(attribute("nbytes"), when=_has_dtype)(lambda a: a.size * a.itemsize)
implements(attribute("T"))(lambda a: np.transpose(a) if a.ndim else a)
implements(np.ndim)(lambda a: 0 if np.isscalar(a) else np.asarray(a).ndim)
implements(np.shape)(lambda a: () if np.isscalar(a) else np.asarray(a).shape)
implements(np.size)(
    lambda a, axis=None: (
        np.shape(a)[axis]
        if axis is not None
        else 1
        if np.isscalar(a)
        else np.asarray(a).size
    )
)


@intrinsic(len)
def _len(site: Site, a: Type, /) -> Choice:
    return (
        Primitive(INT, lambda e, x: memory.get_shape(e, x)[0])
        if is_array(a) and a.ndim
        else None
    )


@intrinsic()
def _transpose(site: Site, a: Array, axes: Type) -> Choice:
    order = range(a.ndim)[::-1] if axes == NONE else get_axes(axes, a.ndim)
    if len(order) != a.ndim:
        raise TypingError("the axes do not match the array", "name each axis once")
    return Primitive(
        memory.type_of_transpose(a, order),
        lambda e, x, _: memory.transpose(e, x, order),
    )


implements(np.transpose)(lambda a, axes=None: _transpose(np.asarray(a), axes))
implements(method("transpose"))(
    lambda a, *axes: np.transpose(a, axes[0] if len(axes) == 1 else axes or None)
)


@intrinsic(np.swapaxes, method("swapaxes"))
def _swapaxes(site: Site, a: Type, axis1: Type, axis2: Type) -> Choice:
    if not is_array(a):
        return None
    first, second = get_axis(axis1, a.ndim), get_axis(axis2, a.ndim)
    order = [{first: second, second: first}.get(axis, axis) for axis in range(a.ndim)]
    return Primitive(
        memory.type_of_transpose(a, order),
        lambda e, x, *_: memory.transpose(e, x, order),
    )


def along(axis: Any, item: Any) -> Any:
    """Returns the index that has `item` for `axis`, which is not negative."""
    return (slice(None),) * axis + (item,)


# Reshaping


def _complete(emitter: Emitter, own: Sequence[Ssa], given: Sequence[Ssa]) -> list[Ssa]:
    """Returns the shape for `given`, in which one size may be negative."""
    total = memory.count(emitter, own)
    is_open = [emitter.compare("slt", size, 0) for size in given]
    conditions = [
        emitter.negate(emitter.both(*pair))
        for pair in itertools.combinations(is_open, 2)
    ]
    factors = [
        emitter.select(flag, 1, size) for flag, size in zip(is_open, given, strict=True)
    ]
    known, fits = memory.count_safely(emitter, factors)
    conditions.append(fits)
    rest = (
        total
        if known.constant == 1
        else integers.divide(emitter, total, known, is_signed=False)[0]
    )
    shape = [
        emitter.select(flag, rest, size)
        for flag, size in zip(is_open, given, strict=True)
    ]
    conditions.append(
        emitter.either(
            emitter.negate(emitter.either(*is_open)), emitter.compare("ne", known, 0)
        )
    )
    holds = emitter.both(
        *conditions, emitter.compare("eq", memory.count(emitter, shape), total)
    )
    elementwise.check_shapes(
        emitter, holds, "cannot reshape an array of shape {} into shape {}", own, given
    )
    return shape


def _find_strides(
    emitter: Emitter, array: Value, shape: Sequence[Ssa]
) -> tuple[list[Ssa], Ssa]:
    """Returns the strides of a view of `shape`, and whether there is such a view.

    There is if the new axes break wherever the old ones do not run on into each other.
    """
    own, strides = memory.get_shape(emitter, array), memory.get_strides(emitter, array)
    spans, own_spans = (
        memory.find_dense_strides(emitter, each) for each in (shape, own)
    )
    result, conditions = [emitter.integer(1)] * len(shape), []
    following = emitter.integer(0)
    for size, stride, span in reversed([*zip(own, strides, own_spans, strict=True)]):
        is_single, is_first = (
            emitter.compare("eq", size, 1),
            emitter.compare("eq", span, 1),
        )
        runs_on = emitter.both(
            emitter.compare("eq", stride, following), emitter.negate(is_first)
        )
        starts_run = emitter.negate(emitter.either(is_single, runs_on))
        breaks = (emitter.compare("eq", each, span) for each in spans)
        conditions.append(emitter.either(emitter.negate(starts_run), is_first, *breaks))
        following = emitter.select(is_single, following, emitter.mul(stride, size))
        for axis, each in enumerate(spans):
            steps, _ = integers.divide(emitter, each, span, is_signed=False)
            is_within = emitter.both(starts_run, emitter.compare("sge", each, span))
            result[axis] = emitter.select(
                is_within, emitter.mul(steps, stride), result[axis]
            )
    return result, emitter.either(
        emitter.both(*conditions), emitter.compare("eq", memory.count(emitter, own), 0)
    )


def _copy_dense(emitter: Emitter, array: Value) -> Value:
    type = memory.get_type(array)
    return elementwise.map_elements(
        emitter, Array(type.dtype, type.ndim), [array], lambda x: x.ssa
    )


@intrinsic(unions=True)
def reshape(site: Site, a: Array, shape: Type) -> Choice:
    result = a.view(count_sizes(shape), "C" if a.layout == "C" else "A")

    def emit(emitter: Emitter, array: Value, given: Value) -> Value:
        sizes = _complete(
            emitter, memory.get_shape(emitter, array), get_sizes(emitter, given)
        )
        if a.layout == "C":
            return memory.reshape_dense(emitter, array, sizes)
        strides, is_view = _find_strides(emitter, array, sizes)
        memref = emitter.branch(
            is_view,
            lambda: memory.restride(emitter, array, result, sizes, strides).ssa,
            lambda: (
                values.convert(
                    emitter,
                    memory.reshape_dense(emitter, _copy_dense(emitter, array), sizes),
                    result,
                ).ssa
            ),
        )
        return Value(result, (memref,))

    return Primitive(result, emit)


@intrinsic()
def make_contiguous(site: Site, a: Array) -> Choice:
    """Returns the array itself if it is contiguous in C's order, and else a copy."""

    def emit(emitter: Emitter, array: Value) -> Value:
        if a.layout == "C":
            return array
        shape = memory.get_shape(emitter, array)
        axes = zip(
            shape,
            memory.get_strides(emitter, array),
            memory.find_dense_strides(emitter, shape),
            strict=True,
        )
        holds = (
            emitter.either(emitter.compare("eq", n, 1), emitter.compare("eq", x, y))
            for n, x, y in axes
        )
        memref = emitter.branch(
            emitter.both(*holds),
            lambda: memory.reshape_dense(emitter, array, shape).ssa,
            lambda: _copy_dense(emitter, array).ssa,
        )
        return Value(Array(a.dtype, a.ndim), (memref,))

    return Primitive(a.view(a.ndim, "C"), emit)
