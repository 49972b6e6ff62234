"""Where Numba's numbers differ from Python's and NumPy's.

Integers are 64 bits wide and wrap, conversions never fail, and `math` gives NaN
where Python would raise. These overloads come first in the kernels of `tpal.numba`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tpal._intrinsics import prange
from tpal._registry import InNumba
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.frontend.ir.operations import Operation
from tpal.library import arithmetic, comparisons, guards
from tpal.library.constants import plan_test
from tpal.library.define import (
    Choice,
    get_known,
    implements,
    intrinsic,
    is_array,
    is_number,
    is_record,
    method,
    operators,
)
from tpal.library.generators import accumulate
from tpal.library.iteration import item_at, positions
from tpal.library.loops import plan_loop
from tpal.library.machine import apply, cast, field, kind
from tpal.library.tuples import map_items
from tpal.types import Array, Literal, Record, Scalar, Type, WideInt
from tpal.types.promotion import NUMBA
from tpal.types.scalars import DTYPE_CODES

_DIVISIONS = np.divide, np.floor_divide, np.remainder


def _in_numba(*functions: object) -> list[InNumba]:
    return [*map(InNumba, functions)]


def _are_scalars(*types: Type) -> bool:
    return all(isinstance(each, Scalar) for each in types)


@intrinsic(unions=True)
def _call(site: Site, function: Type, *types: Type) -> Choice:
    """Calls it as the user's code would."""
    return site.call_as_user(operator.call, function, *types)


@intrinsic()
def _strengthen(site: Site, x: Type, *others: Type) -> Choice:
    """Converts a number to the dtype that it has in common with `others`."""
    if not _are_scalars(x, *others):
        return site.call(lambda own, *_: own, x, *others)
    given: Any = x, *others
    dtype = NUMBA.common(*given)
    return Primitive(Scalar.of(dtype), lambda e, own, *_: values.cast(e, own, dtype))


# Operators


def _raise_to(base: Any, exponent: Any) -> Any:
    if exponent >= 0:
        return np.power(base, exponent)
    if base == 0:
        raise ZeroDivisionError("0 cannot be raised to a negative power")
    return np.power(base, exponent & 1) if abs(base) == 1 else base * 0


def _fold(function: Callable[..., Any], types: tuple[Type, ...]) -> Literal | None:
    """Constants stay constants, as an axis must, wherever Python would agree."""
    is_plain = all(
        isinstance(x, Literal)
        and x.cls in (int, float)
        and not isinstance(x.general, WideInt)
        for x in types
    )
    folded = arithmetic.fold_literals(function, types) if is_plain else None
    if not folded or isinstance(folded.general, WideInt):
        return None
    # Python's `max(0.5, 2)` is an int, and its `2 ** -1` a float.
    classes = {each.cls for each in types if isinstance(each, Literal)}
    is_real = float in classes or function is operator.truediv
    return folded if folded.cls is (float if is_real else int) else None


def _define_operator(name: str, ufunc: np.ufunc) -> None:
    others: dict[str, list[Any]] = {"abs": [abs], "pow": [Operation.INVERSE_POWER]}
    functions = [*operators(name), *others.get(name, [])]

    @intrinsic(*_in_numba(*functions))
    def choose(site: Site, *types: Any) -> Choice:
        if len(types) != ufunc.nin or not _are_scalars(*types):
            return None
        if literal := _fold(functions[0], types):
            return literal
        loop = NUMBA.resolve_operator(ufunc, *types)
        compute = loop and plan_loop(site, ufunc, loop, types)
        if not loop or not compute:
            return None
        result = Scalar.of(loop.result)
        if (
            ufunc is np.power
            and loop.result.kind == "i"
            and not (isinstance(types[1], Literal) and types[1].value >= 0)
        ):
            power = site.call(_raise_to, result, result)
            return Primitive(
                result,
                lambda e, *given: e.apply(
                    power, *(values.convert(e, x, result) for x in given)
                ),
            )

        def emit(emitter: Emitter, *given: Value) -> Ssa:
            operands = [
                values.cast(emitter, *x) for x in zip(given, loop.operands, strict=True)
            ]
            # Numba compiles the body of a parallel loop with NumPy's error model.
            is_quiet = site.traits.divides_quietly or (
                site.traits.parallel and emitter.pranges
            )
            if ufunc in _DIVISIONS and not is_quiet:
                guards.check_divisor(emitter, emitter.boolean(True), None, *operands)
            if ufunc in (np.left_shift, np.right_shift):
                operands[1] = emitter.op("arith.andi", operands[1], emitter.integer(63))
            if ufunc.nin == 1 and types[0].dtype.kind in "iu":
                # These wrap before they are widened.
                own, wide = NUMBA.common(*types), compute(emitter, *operands)
                return casts.cast(
                    emitter,
                    casts.cast(emitter, wide, loop.result, own),
                    own,
                    loop.result,
                )
            return compute(emitter, *operands)

        return Primitive(result, emit)


def _define_update(name: str) -> None:
    plain, in_place = operators(name)

    def update(target: Any, operand: Any) -> Any:
        target[...] = _call(plain, target, operand)
        return target

    @intrinsic(InNumba(in_place))
    def choose(site: Site, a: Type, b: Type) -> Choice:
        """NumPy would refuse to put the result back."""
        is_unsafe = (
            is_array(a)
            and a.dtype.kind == "u"
            and isinstance(b, Array | Scalar)
            and b.dtype.kind == "i"
        )
        return site.call(update, a, b) if is_unsafe else None


def _define_comparison(compare: Any) -> None:
    def compare_alike(a: Any, b: Any) -> Any:
        return compare(_strengthen(a, b), _strengthen(b, a))

    @intrinsic(InNumba(compare))
    def choose(site: Site, a: Any, b: Any) -> Choice:
        if not _are_scalars(a, b) or arithmetic.fold_literals(compare, (a, b)):
            return None
        return None if a.is_integer and b.is_integer else site.call(compare_alike, a, b)


for _name, _ufunc in arithmetic.UFUNCS.items():
    _define_operator(_name, _ufunc)
    if _ufunc.nin == 2:
        _define_update(_name)
for _name in comparisons.UFUNCS:
    _define_comparison(getattr(operator, _name))

implements(InNumba(divmod))(
    lambda a, b, /: (_call(operator.floordiv, a, b), _call(operator.mod, a, b))
)
implements(InNumba(pow))(
    lambda base, exp, mod=None: (
        _call(operator.pow, base, exp) if mod is None else pow(base, exp, mod)
    )
)
implements(InNumba(sum))(
    lambda iterable, /, start=0: accumulate(
        lambda total, item: _call(operator.add, total, item),
        _strengthen(start),
        iterable,
    )
)


def _define_extreme(choose: Any) -> None:
    def find(first: Any, *others: Any) -> Any:
        if not others:
            return first
        return find(
            choose(_strengthen(first, others[0]), _strengthen(others[0], first)),
            *others[1:],
        )

    @intrinsic(InNumba(choose))
    def plan(site: Site, *types: Type) -> Choice:
        is_taken = len(types) > 1 and _are_scalars(*types)
        return (_fold(choose, types) or site.call(find, *types)) if is_taken else None


_define_extreme(min)
_define_extreme(max)

# Conversions


def _define_conversion(function: object, get_dtype: Callable[[Any], Any]) -> None:
    @intrinsic(InNumba(function))
    def choose(site: Site, x: Type, /) -> Choice:
        if (
            not isinstance(x, Scalar)
            or x.dtype.kind == "c"
            or (isinstance(x, Literal) and function is int)
        ):
            return None
        dtype = np.dtype(get_dtype(NUMBA.common(x)))
        return Primitive(Scalar.of(dtype), lambda e, own: values.cast(e, own, dtype))


for _code in DTYPE_CODES:
    _define_conversion(np.dtype(_code).type, lambda _, code=_code: code)  # type: ignore[misc]
_define_conversion(int, lambda own: own if own.kind in "iu" else casts.INT64)
_define_conversion(float, lambda own: own if own == np.float32 else casts.FLOAT64)


@implements(InNumba(round), when=is_number)
def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is not None:
        return cast(round(float(number), ndigits), np.result_type(_to_real(number)))
    return cast(np.rint(number) if kind(number) == "f" else number, "l")


def _store(array: Any, index: Any, number: Any) -> None:
    array[index] = cast(number, array.dtype)


@intrinsic(InNumba(operator.setitem))
def _set_item(site: Site, array: Type, index: Type, value: Type) -> Choice:
    is_taken = is_array(array) and isinstance(value, Scalar) and value.dtype.kind != "c"
    return site.call(_store, array, index, value) if is_taken else None


@intrinsic(InNumba(isinstance), unions=True)
def _isinstance(site: Site, x: Type, classes: Type, /) -> Choice:
    """`int` and `float` stand for NumPy's types of their kinds too."""
    known = get_known(classes, "a class")
    wanted = known if isinstance(known, tuple) else (known,)
    if not is_number(x):
        return None
    families = {"b": bool, "i": int, "u": int, "f": float, "c": complex}
    return plan_test(
        x,
        lambda own: (
            isinstance(own, Scalar)
            and any(
                each in wanted
                for each in (families[own.dtype.kind], *own.dtype.type.__mro__[:-1])
            )
        ),
    )


class Unsigned:
    """Its record holds a range whose bounds were all unsigned, as its items are."""


def _define_range(function: Any) -> None:
    def truncate(*bounds: Any) -> Any:
        return function(*map_items(lambda x: cast(x, "l"), bounds))

    @intrinsic(InNumba(function))
    def choose(site: Site, *bounds: Type) -> Choice:
        if any(isinstance(x, Scalar) and x.dtype.kind == "f" for x in bounds):
            return site.call(truncate, *bounds)
        if not all(isinstance(x, Scalar) and x.dtype.kind == "u" for x in bounds):
            return None
        plan = site.call(function, *bounds)
        return Primitive(
            Record([plan.result], Unsigned),
            lambda e, *given: e.apply(plan, *given).parts,
        )


_define_range(range)
_define_range(prange)
implements(positions, when=is_record(Unsigned))(
    lambda items: positions(field(items, 0))
)
implements(item_at, when=is_record(Unsigned))(
    lambda items, k: cast(item_at(field(items, 0), k), "L")
)
implements(len, when=is_record(Unsigned))(lambda items: len(field(items, 0)))

# math


def _to_real(x: Any, *others: Any) -> Any:
    own = _strengthen(x, *others)
    return own if own.dtype == np.float32 else cast(own, "d")


def _define_math(name: str, compute: Any) -> None:
    function = InNumba(getattr(math, name))
    if getattr(compute, "nin", 1) == 1:
        implements(function, when=is_number)(lambda x, /: compute(_to_real(x)))
    else:
        implements(function, when=is_number)(
            lambda x, y, /: compute(_to_real(x, y), _to_real(y, x))
        )


_AS_UFUNCS = (
    "acos acosh asin asinh atan atan2 atanh copysign cos cosh degrees exp exp2 expm1 "
    "fabs fmod hypot log10 log1p log2 nextafter pow radians sin sinh sqrt tan tanh"
)
for _name in _AS_UFUNCS.split():
    _define_math(_name, getattr(np, _name))
_define_math("erf", lambda x: apply("math.erf", x))
_define_math("erfc", lambda x: apply("math.erfc", x))
_define_math("gamma", lambda x: apply("tgamma", x))
_define_math("lgamma", lambda x: apply("lgamma", x))
implements(InNumba(math.log), when=is_number)(
    lambda x, base=None, /: (
        np.log(_to_real(x))
        if base is None
        else np.log(_to_real(x)) / np.log(_to_real(base))
    )
)


def _define_rounding(name: str) -> None:
    ufunc = getattr(np, name)
    implements(InNumba(getattr(math, name)), when=is_number)(
        lambda x, /: cast(
            ufunc(x) if kind(x) == "f" else x, "L" if kind(x) == "u" else "l"
        )
    )


for _name in "ceil", "floor", "trunc":
    _define_rounding(_name)

# NumPy


@implements(InNumba(np.where))
def _where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return np.where(condition)
    return np.where(condition, _strengthen(choices[0]), _strengthen(choices[1]))


def _define_in_doubles(function: Any, *others: object) -> None:
    @intrinsic(*_in_numba(function, *others))
    def choose(site: Site, a: Type) -> Choice:
        is_single = is_array(a) and a.dtype == np.float32
        return (
            site.call(lambda own: function(own.astype(np.float64)), a)
            if is_single
            else None
        )


_define_in_doubles(np.var, method("var"))
_define_in_doubles(np.std, method("std"))
for _function in np.median, np.nanmean, np.nanmedian, np.nanstd, np.nanvar:
    _define_in_doubles(_function)
