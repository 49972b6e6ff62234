"""Python's built-in functions on numbers and on iterables."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.frontend.emit import values
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library.arithmetic import fold_literals
from tpal.library.define import Choice, implements, intrinsic, is_array
from tpal.library.generators import accumulate, is_plain
from tpal.library.iteration import item_at, positions, skip_first
from tpal.library.machine import apply, kind, require, without
from tpal.types import (
    NONE,
    Constant,
    Literal,
    Scalar,
    Tuple,
    Type,
    WideInt,
    join,
)


def _choose_by_comparing(choose: Any, best: Any, other: Any) -> Any:
    """The first of several equal values wins, and so does a NaN that is first."""
    return other if (other > best if choose is max else other < best) else best


@intrinsic(unions=True)
def _choose(site: Site, choose: Constant, best: Type, other: Type) -> Choice:
    type = join(best, other)
    assert callable(choose.value)
    if literal := fold_literals(choose.value, (best, other)):
        return literal
    if not isinstance(type, Scalar) or not type.is_integer or isinstance(type, WideInt):
        return site.call(_choose_by_comparing, choose, best, other)
    stem = "max" if choose.value is max else "min"
    name = f"arith.{stem}{'si' if type.dtype.kind == 'i' else 'ui'}"
    return Primitive(
        type,
        lambda e, _, *given: e.op(
            name, *(values.cast(e, x, type.dtype) for x in given)
        ),
    )


def _choose_among(choose: Any, items: Any) -> Any:
    if len(items) == 1:
        return items[0]
    return _choose(choose, _choose_among(choose, items[:-1]), items[-1])


@intrinsic()
def _is_short_tuple(site: Site, items: Type) -> Choice:
    return Literal(isinstance(items, Tuple) and 0 < len(items) <= 16)


def _find_extreme(choose: Any, items: Any) -> Any:
    if _is_short_tuple(items):
        return _choose_among(choose, items)
    if not is_plain(items):
        found = accumulate(
            lambda best, x: (
                x if best is None else _choose(choose, without(best, None), x)
            ),
            None,
            items,
        )
        if found is None:
            raise ValueError("the iterable is empty")
        return without(found, None)
    span = positions(items)
    if len(span) == 0:
        raise ValueError("the iterable is empty")
    best = item_at(items, span.start)
    for k in skip_first(span):
        best = _choose(choose, best, item_at(items, k))
    return best


def _find_by_key(choose: Any, items: Any, key: Any) -> Any:
    def step(best: Any, item: Any) -> Any:
        own = key(item)
        if best is None:
            return own, item
        known = without(best, None)
        return (
            (own, item)
            if (own > known[0] if choose is max else own < known[0])
            else known
        )

    found = accumulate(step, None, items)
    if found is None:
        raise ValueError("the iterable is empty")
    return without(found, None)[1]


def _define_extreme(choose: Any) -> None:
    def find(*given: Any, key: Any, default: Any) -> Any:
        items = given[0] if len(given) == 1 else given
        if default is ...:
            return (
                _find_extreme(choose, items)
                if key is None
                else _find_by_key(choose, items, key)
            )
        every = list(items)
        return choose(every, key=key) if every else default

    @intrinsic(choose, unions=True)
    def plan(
        site: Site,
        first: Type,
        /,
        *others: Type,
        key: Type = NONE,
        default: Type = Constant(...),  # noqa: B008
    ) -> Choice:
        return site.call(find, first, *others, key=key, default=default)


_define_extreme(min)
_define_extreme(max)

implements(divmod)(lambda a, b, /: (a // b, a % b))
implements(operator.contains, when=is_array)(lambda a, x: bool(np.any(a == x)))


def _round_float(x: Any, digits: Any) -> Any:
    """Python rounds the exact value, so what scaling has lost decides a tie."""
    scale = np.power(10.0, min(abs(digits), 308))
    scaled = x * scale if digits >= 0 else x / scale
    if not abs(scaled) < 2.0**52:
        return x
    error = (
        apply("math.fma", x, scale, -scaled)
        if digits >= 0
        else apply("math.fma", -scaled, scale, x)
    )
    whole = np.rint(scaled)
    if abs(scaled - whole) == 0.5 and error:
        whole = np.copysign(np.floor(scaled) + (error > 0), x)
    return float(whole / scale if digits >= 0 else whole * scale)


@implements(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    require(np.isscalar(number) and kind(number) != "c", "real numbers")
    if ndigits is None:
        return int(np.rint(number) if kind(number) == "f" else number)
    if isinstance(number, np.generic):
        return np.round(number, ndigits)
    if isinstance(number, float):
        return _round_float(number, operator.index(ndigits))
    unit = 10 ** max(-operator.index(ndigits), 0)
    count, rest = divmod(number, unit)
    return (count + (2 * rest + count % 2 > unit)) * unit


@implements(pow)
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    modulus, rest = operator.index(mod), operator.index(exp)
    if modulus == 0 or rest < 0:
        raise ValueError(
            "pow() needs a modulus that is not 0, and no negative exponent"
        )
    result, square = 1 % modulus, operator.index(base) % modulus
    while rest:
        if rest & 1:
            result = result * square % modulus
        square, rest = square * square % modulus, rest >> 1
    return result
