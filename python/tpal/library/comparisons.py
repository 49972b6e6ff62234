"""Comparing numbers. Integers compare by their values, whatever their types."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence

import numpy as np

from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import cases, wide
from tpal.library.arithmetic import fold_literals
from tpal.library.coercion import coerce
from tpal.library.define import Choice, intrinsic, is_number, list_numbers
from tpal.types import BOOL, DType, Literal, Scalar, Type, WideInt, join

UFUNCS: dict[str, np.ufunc] = {
    **{"eq": np.equal, "ne": np.not_equal, "lt": np.less},
    **{"le": np.less_equal, "gt": np.greater, "ge": np.greater_equal},
}
NUMPY_BOOL = Scalar.of(casts.BOOL)


def compare_keys(
    emitter: Emitter, name: str, pairs: Sequence[Callable[[str], Ssa]]
) -> Ssa:
    """Compares as tuples do. Each of `pairs` compares two items, as it is told."""
    if name in ("eq", "ne"):
        return (emitter.both if name == "eq" else emitter.either)(
            *(each(name) for each in pairs)
        )
    result = pairs[-1](name)
    for each in reversed(pairs[:-1]):
        result = emitter.either(each(f"{name[0]}t"), emitter.both(each("eq"), result))
    return result


def _compare(emitter: Emitter, a: Ssa, b: Ssa, dtype: DType, name: str) -> Ssa:
    if dtype.kind == "c":
        pairs = zip(
            casts.split_complex(emitter, a),
            casts.split_complex(emitter, b),
            strict=True,
        )
        return compare_keys(
            emitter,
            name,
            [functools.partial(_compare, emitter, *x, casts.FLOAT64) for x in pairs],
        )
    if dtype.kind == "f":
        return emitter.compare_reals("une" if name == "ne" else f"o{name}", a, b)
    return emitter.compare(
        name if name in ("eq", "ne") else f"{'s' if dtype.kind == 'i' else 'u'}{name}",
        a,
        b,
    )


def _compare_as(dtype: DType, name: str, emitter: Emitter, a: Value, b: Value) -> Ssa:
    return _compare(
        emitter, coerce(emitter, a, dtype), coerce(emitter, b, dtype), dtype, name
    )


def _get_limits(type: Scalar) -> tuple[int, int]:
    if isinstance(type, Literal):
        return int(type.value), int(type.value)
    if isinstance(type, WideInt):
        return -(2**127), 2**127
    return (
        (0, 1)
        if type.dtype.kind == "b"
        else (np.iinfo(type.dtype).min, np.iinfo(type.dtype).max)
    )


def _compare_integers(
    types: Sequence[Scalar], name: str, emitter: Emitter, *given: Value
) -> Ssa:
    limits = [limit for type in types for limit in _get_limits(type)]
    for dtype in (*(type.dtype for type in types), casts.INT64):
        low, high = _get_limits(Scalar.of(dtype))
        if low <= min(limits) and max(limits) <= high:
            a, b = (values.cast(emitter, each, dtype) for each in given)
            return _compare(emitter, a, b, dtype, name)

    def widen(x: Value) -> Ssa:
        return values.choose(
            emitter, x, lambda own: values.make_wide(emitter, values.project(x, own))[1]
        )

    for each in given:
        for type in list_numbers(each.type):
            holds = values.is_one_of(emitter, each, [type])
            wide.check_exact(
                emitter, holds, values.make_wide(emitter, values.project(each, type))
            )
    return _compare(emitter, widen(given[0]), widen(given[1]), casts.INT64, name)


def _find_residue(emitter: Emitter, number: Value) -> Ssa:
    """Returns what a number loses by being rounded to a float."""
    type = number.type
    assert isinstance(type, Scalar)
    if not _may_round(type):
        return emitter.integer(0)
    if isinstance(type, Literal):
        return emitter.integer(
            max(min(int(type.value) - int(float(type.value)), 2**62), -(2**62))
        )
    whole = (
        values.make_wide(emitter, number)[1]
        if isinstance(type, WideInt) or type.dtype == casts.UINT64
        else number.ssa
    )
    low = emitter.op("arith.andi", whole, emitter.integer(2**32 - 1, whole.type))
    rounded, upper, lower = (
        emitter.convert("arith.sitofp", x, "f64")
        for x in (whole, emitter.sub(whole, low), low)
    )
    lost = emitter.op("arith.addf", emitter.op("arith.subf", upper, rounded), lower)
    return emitter.convert("arith.fptosi", lost, "i64")


def _may_round(type: Scalar) -> bool:
    return type.is_integer and max(map(abs, _get_limits(type))) > 2**53


def _compare_exactly(name: str, emitter: Emitter, a: Value, b: Value) -> Ssa:
    """Python does not round an int to compare it with a float."""

    def find_residue(x: Value) -> Ssa:
        return values.choose(
            emitter, x, lambda own: _find_residue(emitter, values.project(x, own))
        )

    rounded = functools.partial(
        _compare,
        emitter,
        coerce(emitter, a, casts.FLOAT64),
        coerce(emitter, b, casts.FLOAT64),
        casts.FLOAT64,
    )
    return compare_keys(
        emitter,
        name,
        [
            rounded,
            functools.partial(
                _compare, emitter, find_residue(a), find_residue(b), casts.INT64
            ),
        ],
    )


def plan_comparison(
    site: Site, name: str, types: Sequence[Type]
) -> Callable[..., Ssa] | None:
    """Returns what compares values of two `types`, if one way suits all their cases."""
    numbers = [each for type in types for each in list_numbers(type)]
    if all(each.is_integer for each in numbers):
        return functools.partial(_compare_integers, numbers, name)
    every = [*cases.list_cases(types)]
    pythons = [case for case in every if all(x.is_python for x in case)]
    if name not in ("eq", "ne") and any(
        x.dtype.kind == "c" for case in pythons for x in case
    ):
        return None
    exact = (
        case for case in every if case in pythons or all(x.is_integer for x in case)
    )
    if any(_may_round(x) for case in exact for x in case):
        if all(each.is_integer or each.dtype == casts.FLOAT64 for each in numbers):
            return functools.partial(_compare_exactly, name)
        if len(every) > 1:
            return None
    if len(every) > 1 and all(
        each.is_integer or each.dtype == casts.FLOAT64 for each in numbers
    ):
        return functools.partial(_compare_as, casts.FLOAT64, name)
    loops = {site.promotion.resolve(UFUNCS[name], *case) for case in every}
    loop = loops.pop()
    return (
        functools.partial(_compare_as, loop.operands[0], name)
        if loop and not loops
        else None
    )


def _define(name: str) -> None:
    @intrinsic(getattr(operator, name), unions=True)
    def choose(site: Site, a: Type, b: Type) -> Choice:
        if not is_number(a) or not is_number(b):
            return None
        if literal := fold_literals(getattr(operator, name), (a, b)):
            return literal
        compare = plan_comparison(site, name, (a, b))
        if not compare:
            return None
        results = {
            x: BOOL if x[0].is_python and x[1].is_python else NUMPY_BOOL
            for x in cases.list_cases((a, b))
        }
        return Primitive(
            join(*results.values()),
            lambda emitter, *given: cases.label(
                emitter, given, results, compare(emitter, *given)
            ),
        )


for _name in UFUNCS:
    _define(_name)
