"""NumPy's ufuncs, the operators on arrays, and the parts of complex arrays."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import (  # noqa: F401
    arithmetic,
    comparisons,
    complexes,
    elementwise,
    floats,
    integers,
    memory,
)
from tpal.library.coercion import coerce, refuse_snapshot
from tpal.library.define import (
    Choice,
    attribute,
    implements,
    intrinsic,
    is_array,
    is_number,
    list_numbers,
    method,
    mismatch,
    operators,
)
from tpal.library.loops import Compute, list_ufuncs, plan_loop
from tpal.library.machine import expect_number, kind, select
from tpal.types import (
    NONE,
    Array,
    Container,
    DType,
    Record,
    Scalar,
    Tuple,
    Type,
    members,
)
from tpal.types.arrays import Snapshot

_COMPARISONS = {ufunc: name for name, ufunc in comparisons.UFUNCS.items()}


def _get_element(type: Type) -> Type:
    return type.element if isinstance(type, Array) else type


def _is_operand(type: Type) -> bool:
    return isinstance(type, Array) or is_number(type)


def plan_map(
    dtype: DType,
    types: Sequence[Type],
    compute: Callable[..., Ssa],
    dtypes: Sequence[DType] = (),
) -> Primitive:
    """The numbers among the operands are first converted to `dtypes`, if given."""
    result = elementwise.type_of_result(dtype, types)

    def emit(emitter: Emitter, *given: Value) -> Value | Ssa:
        operands = [elementwise.unwrap(emitter, each) for each in given[: len(types)]]
        for at, own in enumerate(dtypes):
            if not is_array(operands[at].type):
                operands[at] = Value(
                    Scalar.of(own), (coerce(emitter, operands[at], own),)
                )
        if not result.ndim:
            return compute(emitter, *operands)
        return elementwise.map_elements(
            emitter, result, operands, functools.partial(compute, emitter)
        )

    return Primitive(result if result.ndim else result.element, emit)


def _may_be_square_root(dtype: DType, base: Type, exponent: Type) -> bool:
    is_real = any(x.dtype.kind == "f" for x in list_numbers(_get_element(exponent)))
    is_single = not getattr(exponent, "ndim", 0)
    return dtype.kind == "f" and is_array(base) and is_single and is_real


def _raise_array(power: Compute, emitter: Emitter, base: Ssa, exponent: Ssa) -> Ssa:
    """NumPy takes `sqrt` for a single 0.5, which differs at -inf and at -0."""
    is_half = emitter.compare_reals("oeq", exponent, 0.5)
    root = emitter.op("math.sqrt", base)
    return emitter.select(is_half, root, power(emitter, base, exponent))


def _plan_ufunc(site: Site, ufunc: np.ufunc, types: Sequence[Type]) -> Primitive | None:
    """Returns None for unions too, unless all their members take one loop."""
    if len(types) != ufunc.nin or not all(map(_is_operand, types)):
        return None
    elements = [*map(_get_element, types)]
    if ufunc in _COMPARISONS:
        compare = comparisons.plan_comparison(site, _COMPARISONS[ufunc], elements)
        return compare and plan_map(casts.BOOL, types, compare)
    loops = {
        site.promotion.resolve(ufunc, *case)
        for case in itertools.product(*map(list_numbers, elements))
    }
    loop = loops.pop()
    compute = plan_loop(site, ufunc, loop, elements) if loop and not loops else None
    if not loop or not compute:
        return None
    if ufunc is np.power and _may_be_square_root(loop.result, *types):
        compute = functools.partial(_raise_array, compute)

    def compute_one(emitter: Emitter, *given: Value) -> Ssa:
        return compute(
            emitter,
            *(values.cast(emitter, *x) for x in zip(given, loop.operands, strict=True)),
        )

    return plan_map(loop.result, types, compute_one, loop.operands)


@intrinsic()
def store_result(site: Site, target: Type, result: Type) -> Choice:
    if isinstance(target, Tuple) and len(target) == 1:
        return site.call(_store_in_first, target, result)
    if not isinstance(target, Array):
        raise mismatch("an array to store in", target, "assign the result instead")
    if not isinstance(result, Array | Scalar):
        raise mismatch("a number or an array", result, "pass `np.array()` of it")
    refuse_snapshot(target)
    if not np.can_cast(result.dtype, target.dtype, "same_kind"):
        raise TypingError(
            f"{result} cannot be stored in a {target}",
            "convert it with `.astype()`, or assign a new array",
        )

    def emit(emitter: Emitter, array: Value, source: Value) -> Value:
        if not is_array(source.type):
            elementwise.fill(emitter, array, values.cast(emitter, source, target.dtype))
            return array
        if result.ndim > target.ndim:
            emitter.fail(ValueError, "the output has fewer dimensions than the result")
        elementwise.assign(emitter, array, source)
        return array

    return Primitive(target, emit)


@intrinsic(unions=True)
def _check_fit(site: Site, operand: Type, target: Array) -> Choice:
    """Checked ahead of an update, the target is known not to be broadcast."""

    def emit(emitter: Emitter, given: Value, array: Value) -> Value:
        if is_array(operand):
            elementwise.fit_to(emitter, given, memory.get_shape(emitter, array))
        return given

    return Primitive(operand, emit)


def _store_in_first(targets: Any, result: Any) -> Any:
    return store_result(targets[0], result)


def as_operand(x: Any) -> Any:
    return x if np.isscalar(x) and not isinstance(x, str) else np.asarray(x)


def _define_ufunc(ufunc: np.ufunc) -> None:
    def unary(x: Any, /, out: Any) -> Any:
        result = ufunc(as_operand(x))
        return result if out is None else store_result(out, result)

    def binary(a: Any, b: Any, /, out: Any) -> Any:
        result = ufunc(as_operand(a), as_operand(b))
        return result if out is None else store_result(out, result)

    @intrinsic(ufunc, unions=True)
    def choose(site: Site, *types: Type, out: Type = NONE) -> Choice:
        given = (*types, out)[: ufunc.nin + 1]
        if len(types) - ufunc.nin not in (0, 1):
            return None
        if given[-1] != NONE or any(
            isinstance(each, Record | Container) for each in types
        ):
            return site.call(unary if ufunc.nin == 1 else binary, *given)
        return _plan_ufunc(site, ufunc, given[:-1])


def _define_operator(name: str, ufunc: np.ufunc) -> None:
    plain, *in_place = operators(name)

    def update(target: Any, operand: Any) -> Any:
        return store_result(
            target, ufunc(target, _check_fit(as_operand(operand), target))
        )

    for function in in_place:
        intrinsic(function, unions=True)(
            lambda site, a, b: site.call(update, a, b) if is_array(a) else None
        )

    @intrinsic(plain, *in_place, *[abs] * (name == "abs"), unions=True)
    def choose(site: Site, *types: Type) -> Choice:
        is_fit = all(
            _is_operand(each) or isinstance(each, Record | Container) for each in types
        )
        return (
            site.call(ufunc, *types) if is_fit and any(map(is_array, types)) else None
        )


for _ufunc in (*list_ufuncs(), *_COMPARISONS):
    _define_ufunc(_ufunc)
for _name, _ufunc in (arithmetic.UFUNCS | comparisons.UFUNCS).items():
    _define_operator(_name, _ufunc)


@intrinsic(unions=True)
def by_element(site: Site, function: Type, *types: Type) -> Choice:
    """Makes a ufunc of a function in the kernel language."""
    for each in types:
        if not is_array(each):
            expect_number(each)
    if not all(map(_is_operand, types)):
        return None
    plan = site.call(operator.call, function, *map(_get_element, types))
    for each in members(plan.result):
        expect_number(each)
    dtype = site.promotion.common(*list_numbers(plan.result))

    def emit(emitter: Emitter, own: Value, *given: Value) -> Any:
        def compute(_: Emitter, *elements: Value) -> Ssa:
            return values.cast(emitter, emitter.apply(plan, own, *elements), dtype)

        return plan_map(dtype, types, compute).emit(emitter, *given)

    return Primitive(plan_map(dtype, types, lambda: NotImplemented).result, emit)


@implements(np.where)
def _where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    if x is None and y is None:
        return np.nonzero(condition)
    return by_element(select, as_operand(condition), as_operand(x), as_operand(y))


@implements(np.copyto)
def _copyto(dst: Any, src: Any) -> None:
    given = as_operand(src)
    store_result(
        dst, given if np.ndim(given) else np.result_type(dst, given).type(given)
    )


@implements(np.real)
def _real(val: Any) -> Any:
    return as_operand(val).real


@implements(np.imag)
def _imag(val: Any) -> Any:
    return as_operand(val).imag


@implements(method("conj"), method("conjugate"))
def _conjugate(x: Any) -> Any:
    if kind(x) != "c":
        return x.real
    return complex(x.real, -x.imag) if type(x) is complex else np.conjugate(x)


@intrinsic()
def as_snapshot(site: Site, a: Array) -> Choice:
    return Primitive(Snapshot(a.dtype, a.ndim, a.layout), lambda _, array: array)


def _take_part(a: Any, name: Any) -> Any:
    return as_snapshot(np.asarray(by_element(lambda z: getattr(z, name), a)))


implements(attribute("real"), when=is_array)(
    lambda a: _take_part(a, "real") if kind(a) == "c" else a
)
implements(attribute("imag"), when=is_array)(lambda a: _take_part(a, "imag"))


def nan_as(a: Any, value: Any) -> Any:
    return np.where(np.isnan(a), value, a)
