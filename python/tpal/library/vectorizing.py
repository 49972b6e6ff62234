"""The loops of `vectorize`, `guvectorize` and `stencil`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal._stencils import Stencil
from tpal._ufuncs import GUFunc, UFunc, choose_loop
from tpal.errors import TypingError
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Invoke, find_reachable
from tpal.library.define import Choice, implements, intrinsic, is_record, list_numbers
from tpal.library.iteration import quiet_prange
from tpal.library.machine import cast, field, make_record, require
from tpal.library.tuples import map_items, zip_items
from tpal.library.ufuncs import as_operand, by_element
from tpal.types import NONE, Array, Constant, Literal, Scalar, Tuple, Type
from tpal.types.promotion import NUMPY


@intrinsic(unions=True)
def _find_dtype(site: Site, function: Type, arguments: Tuple) -> Choice:
    """Returns that of a function's result, which is not called."""
    result = site.call(operator.call, function, *arguments.items).result
    if not list_numbers(result):
        raise TypingError(
            f"the function gives {result} for an element", "return a number"
        )
    return Constant(NUMPY.common(*list_numbers(result)))


# vectorize


@intrinsic(unions=True)
def _choose_dtypes(
    site: Site, kernel: Constant, codes: Constant, operands: Tuple
) -> Choice:
    """Returns those of the operands, and then that of the result. None keeps one."""
    if not codes.value:
        return Tuple([NONE] * (len(operands) + 1))
    loops = [
        [*map(np.dtype, each.replace("->", "")), None]
        for each in str(codes.value).split()
    ]
    given = [_get_kind(each) for each in operands.items]
    try:
        loop = choose_loop(loops, given, vars(kernel.value)["__name__"])
    except TypeError as error:
        raise TypingError(
            str(error), "convert the operands, or add a signature"
        ) from None
    return Tuple(map(Constant, loop[: len(operands) + 1]))


def _get_kind(operand: Type) -> object:
    if isinstance(operand, Scalar | Array):
        return (
            operand.cls
            if isinstance(operand, Scalar) and operand.is_weak
            else operand.dtype
        )
    return NUMPY.common(*list_numbers(operand))


def _convert(x: Any, dtype: Any) -> Any:
    return x if dtype is None else cast(x, dtype)


@intrinsic(unions=True)
def _is_pure(site: Site, function: Type, arguments: Tuple) -> Choice:
    """Of numbers alone, it can have an effect only through what it finds outside."""
    plan = site.call(operator.call, function, *arguments.items)
    assert isinstance(plan, Invoke)
    return Literal(not any(x.arrays for x in find_reachable([plan.instance])))


def _get_sample(operand: Any) -> Any:
    return operand.dtype.type(0) if isinstance(operand, np.ndarray) else operand


@implements(UFunc)
def _vectorize(parts: Any, *given: Any) -> Any:
    kernel, operands = parts[0], map_items(as_operand, given)
    dtypes = _choose_dtypes(kernel, parts[1], operands)

    def compute(*numbers: Any) -> Any:
        return _convert(kernel(*zip_items(_convert, numbers, dtypes)), dtypes[-1])

    samples = map_items(_get_sample, operands)
    if _is_pure(compute, samples):
        return by_element(compute, *operands)
    shape = by_element(lambda *_: False, *operands).shape
    result = np.empty(shape, _find_dtype(compute, samples))

    def store(*cores: Any) -> None:
        cores[-1][0] = compute(*cores[:-1])

    _visit(
        store,
        (*map_items(np.asarray, operands), result),
        ("0",) * len(given) + ("v",),
        len(given),
        False,
    )
    return result[()]


# guvectorize


@intrinsic()
def _split(site: Site, text: Constant) -> Choice:
    return Tuple(map(Constant, str(text.value).split()))


def _count_loops(array: Any, rank: Any) -> Any:
    return array.ndim - (0 if rank == "v" else int(rank))


def _get_core(array: Any, rank: Any) -> Any:
    return array[None] if rank == "v" else array[()] if rank == "0" else array


def _visit(
    function: Any, arrays: Any, ranks: Any, num_inputs: Any, is_promised: Any
) -> None:
    depths = zip_items(_count_loops, arrays, ranks)
    depth = max(depths)
    if depth == 0:
        function(*zip_items(_get_core, arrays, ranks))
        return
    lengths = zip_items(lambda a, own: len(a) if own == depth else 1, arrays, depths)
    count = max(lengths) if min(lengths) else 0
    for i in prange(count, independent=True) if is_promised else quiet_prange(count):
        inputs = zip_items(
            lambda a, own: a[i * (len(a) != 1), ...] if own == depth else a,  # noqa: B023
            arrays[:num_inputs],
            depths,
        )
        outputs = map_items(lambda a: a[i, ...], arrays[num_inputs:])  # noqa: B023
        _visit(function, inputs + outputs, ranks, num_inputs, is_promised)


@implements(GUFunc)
def _guvectorize(parts: Any, *operands: Any) -> Any:
    kernel, ranks, target, num_inputs = (
        parts[0],
        _split(parts[1]),
        parts[2],
        int(parts[3]),
    )
    require(len(operands) == len(ranks), "calls that pass the outputs too")
    _visit(
        kernel, map_items(np.asarray, operands), ranks, num_inputs, target == "parallel"
    )
    return operands[-1]


# stencil


class Window:
    """Its record holds an array, and the position that its offsets start from."""


def _move(offset: Any, start: Any) -> Any:
    if isinstance(offset, slice):
        return slice(offset.start + start, offset.stop + start, offset.step)
    if offset + start < 0:
        raise IndexError("the offset is outside the stencil's neighborhood")
    return offset + start


@implements(operator.getitem, when=is_record(Window))
def _get_neighbor(window: Any, index: Any) -> Any:
    offsets = index if isinstance(index, tuple) else (index,)
    require(len(offsets) == field(window, 0).ndim, "an offset for each axis")
    return field(window, 0)[zip_items(_move, offsets, field(window, 1))]


def _sweep(compute: Any, out: Any, shape: Any, reach: Any, position: Any) -> None:
    axis = len(position)
    if axis == len(shape):
        out[position] = compute(position)
    else:
        for i in prange(max(-reach[axis][0], 0), shape[axis] - max(reach[axis][1], 0)):
            _sweep(compute, out, shape, reach, (*position, i))


@implements(Stencil)
def _stencil(parts: Any, *operands: Any, out: Any = None) -> Any:
    kernel, marks, reach, cval = parts
    arguments, first = operands[: len(marks)], operands[0]
    require(len(reach) == first.ndim, "an offset for each axis")

    def compute(position: Any) -> Any:
        def place(argument: Any, mark: Any) -> Any:
            is_relative = mark == "r" and isinstance(argument, np.ndarray)
            return make_record(Window, argument, position) if is_relative else argument

        return kernel(*zip_items(place, arguments, marks))

    result = operands[-1] if len(operands) > len(marks) else out
    if result is None:
        result = np.full(first.shape, cval, _find_dtype(compute, (first.shape,)))
    _sweep(compute, result, first.shape, reach, ())
    return result
