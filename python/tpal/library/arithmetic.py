"""The arithmetic operators on numbers: Python's on its own, and else NumPy's."""

from __future__ import annotations

import enum
import functools
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tpal.frontend.emit import values
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Plan, Primitive
from tpal.frontend.ir.operations import Operation
from tpal.library import cases, guards
from tpal.library.coercion import coerce
from tpal.library.define import (
    Choice,
    implements,
    intrinsic,
    is_number,
    list_numbers,
    operators,
)
from tpal.library.loops import MAX_UNROLLED_EXPONENT, plan_loop, unroll_power
from tpal.library.machine import write_fold
from tpal.library.wide import plan_wide
from tpal.types import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    RESIDUE,
    WIDE,
    Constant,
    Literal,
    Scalar,
    Type,
    Union,
    WideInt,
    join,
)
from tpal.types.promotion import NUMPY, Loop

#: By the names that `operator` has for them.
UFUNCS: dict[str, np.ufunc] = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide},
    **{"floordiv": np.floor_divide, "mod": np.remainder, "pow": np.power},
    **{"lshift": np.left_shift, "rshift": np.right_shift, "invert": np.invert},
    **{"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor},
    **{"neg": np.negative, "pos": np.positive, "abs": np.absolute},
}
PYTHON_TYPES = {"b": BOOL, "i": INT, "f": FLOAT, "c": COMPLEX}
_BITWISE = np.bitwise_and, np.bitwise_or, np.bitwise_xor
_MAY_OVERFLOW = np.add, np.subtract, np.multiply, np.left_shift, np.negative
#: No literal is folded whose result may take much more than this many bits.
_MAX_FOLDED_BITS = 4096


class _Case(NamedTuple):
    loop: Loop
    result: Scalar


def fold_literals(
    function: Callable[..., Any], types: Sequence[Type]
) -> Literal | None:
    """Returns None if that raises, as the kernel then does if it gets there."""
    known = [each.value for each in types if isinstance(each, Literal)]
    if len(known) < len(types):
        return None
    grows = function in (operator.pow, operator.lshift) and all(
        isinstance(x, int) for x in known
    )
    if grows and known[1] * known[0].bit_length() > _MAX_FOLDED_BITS:
        return None
    with suppress(ArithmeticError, TypeError, ValueError), np.errstate(all="raise"):
        return Literal(function(*known))
    return None


def _resolve(site: Site, ufunc: np.ufunc, case: cases.Case) -> _Case | None:
    # A complex number takes NumPy's float64 for the float that it also is.
    if not all(
        x.is_python or (case[0].general == COMPLEX and x.cls is np.float64)
        for x in case
    ):
        loop = site.promotion.resolve(ufunc, *case)
        return loop and _Case(loop, Scalar.of(loop.result))
    keeps_bools = ufunc in _BITWISE and all(x.cls is bool for x in case)
    strong = (
        Scalar.of(INT.dtype if x.cls is bool and not keeps_bools else x.dtype)
        for x in case
    )
    loop = NUMPY.resolve(ufunc, *strong)
    flags = (
        x.general for x in case if issubclass(x.cls, enum.Flag) and ufunc in _BITWISE
    )
    return loop and _Case(loop, next(flags, PYTHON_TYPES[loop.result.kind]))


def _raise_to(base: Any, exponent: Any) -> Any:
    """For Python's integers."""
    if exponent < 0:
        raise ValueError(
            "a negative power of an int is a float: convert the base with float()"
        )
    if base == 2:
        return (base - 1) << exponent
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def _plan_integer_power(site: Site, base: Scalar, exponent: Scalar) -> Choice:
    if isinstance(exponent, Literal) and 1 < exponent.value <= MAX_UNROLLED_EXPONENT:
        type = site.call(operator.mul, base.general, base.general).result
        plan = site.call(operator.mul, type, type)
        first = site.call(operator.add, base, Literal(0))

        def emit(emitter: Emitter, x: Value, _: Value) -> Any:
            start = emitter.apply(first, x, Value(Literal(0)))
            return unroll_power(
                values.convert(emitter, start, type),
                exponent.value,
                functools.partial(emitter.apply, plan),
            )

        return Primitive(type, emit)
    if site.is_reduced and base == Literal(2):
        shift = site.call(operator.lshift, Literal(1), exponent)
        return Primitive(
            shift.result,
            lambda emitter, _, n: emitter.apply(shift, Value(Literal(1)), n),
        )
    is_wide = site.is_reduced and base.general != WIDE
    return site.call(_raise_to, RESIDUE if is_wide else base, exponent)


def _is_special(site: Site, ufunc: np.ufunc, case: cases.Case) -> bool:
    """Whether it is one of Python's on integers for which no 64-bit loop will do."""
    if ufunc is np.divide or not all(x.is_python and x.is_integer for x in case):
        return False
    is_wide = any(isinstance(x.general, WideInt) for x in case)
    return is_wide or ufunc is np.power or (site.is_reduced and ufunc in _MAY_OVERFLOW)


def _plan_alike(
    site: Site, ufunc: np.ufunc, types: Sequence[Type]
) -> tuple[Plan | None, bool]:
    """Plans what has one loop in all cases. Says whether that never reads a tag."""
    found = {case: _resolve(site, ufunc, case) for case in cases.list_cases(types)}
    loops = {each and each.loop for each in found.values()}
    loop = loops.pop()
    if loops or not loop or any(_is_special(site, ufunc, case) for case in found):
        return None, False
    compute = plan_loop(site, ufunc, loop, types)
    if not compute:
        return None, False
    results = {case: each.result for case, each in found.items() if each}
    guarded = [case for case, result in results.items() if result.is_python]
    guard = guards.GUARDS.get((ufunc, loop.operands[0].kind)) if guarded else None
    checks_divisor = not (site.is_users and site.traits.divides_quietly)
    if guard is guards.check_divisor and not checks_divisor:
        guard = None

    def emit(emitter: Emitter, *given: Value) -> Value:
        operands = [
            coerce(emitter, *pair) for pair in zip(given, loop.operands, strict=True)
        ]
        is_division = ufunc in (np.floor_divide, np.remainder)
        if is_division and loop.result.kind in "iu" and checks_divisor:
            guards.check_divisor(emitter, emitter.boolean(True), None, *operands)
        get_result = functools.cache(lambda: compute(emitter, *operands))
        if guard:
            guard(
                emitter, cases.is_among(emitter, given, guarded), get_result, *operands
            )
        return cases.label(emitter, given, results, get_result())

    return Primitive(join(*results.values()), emit), not guard or len(guarded) == len(
        results
    )


@intrinsic()
def _operate(site: Site, ufunc: Constant, *types: Scalar) -> Choice:
    """For each member of a union by itself."""
    assert isinstance(ufunc.value, np.ufunc)
    plan: Choice
    if not _is_special(site, ufunc.value, types):
        plan, _ = _plan_alike(site, ufunc.value, types)
    elif ufunc.value is np.power:
        plan = _plan_integer_power(site, *types)
    else:
        plan = plan_wide(ufunc.value, types)
    assert not isinstance(plan, Type)
    return plan and Primitive(
        plan.result, lambda emitter, _, *given: emitter.apply(plan, *given)
    )


def _plan_apart(site: Site, ufunc: np.ufunc, types: Sequence[Type]) -> Primitive:
    plan = site.call(_operate, Constant(ufunc), *types)
    return Primitive(
        plan.result,
        lambda emitter, *given: emitter.apply(plan, Value(Constant(ufunc)), *given),
    )


def _as_fold(site: Site, ufunc: np.ufunc, types: Sequence[Type], plan: Plan) -> Plan:
    """In a prange, says that an operation which is many ops is associative."""
    type = plan.result
    is_closed = join(type, *types) == type and all(
        x.dtype.char in "ldD" for x in list_numbers(type)
    )
    if ufunc not in (np.add, np.multiply, *_BITWISE) or not is_closed:
        return plan
    combine = _plan_apart(site, ufunc, [type, type])

    def emit(emitter: Emitter, a: Value, b: Value) -> Value:
        if not emitter.pranges or join(type, combine.result) != type:
            return emitter.apply(plan, a, b)
        return write_fold(
            emitter, type, a, b, functools.partial(emitter.apply, combine)
        )

    return Primitive(type, emit)


def _define(name: str, ufunc: np.ufunc) -> None:
    functions = operators(name)

    @intrinsic(*functions, *[abs] * (name == "abs"), unions=True)
    def choose(site: Site, *types: Type) -> Choice:
        if len(types) != ufunc.nin or not all(map(is_number, types)):
            return None
        if literal := fold_literals(functions[0], types):
            return literal
        plan, is_plain = _plan_alike(site, ufunc, types)
        if is_plain:
            return plan
        if not any(isinstance(x, Union) for x in types) and not _is_special(
            site, ufunc, next(cases.list_cases(types))
        ):
            return None
        return _as_fold(site, ufunc, types, plan or _plan_apart(site, ufunc, types))


for _name, _ufunc in UFUNCS.items():
    _define(_name, _ufunc)


@implements(Operation.INVERSE_POWER)
def _inverse_power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and exponent < 0:
        return float(base) ** exponent
    return base**exponent
