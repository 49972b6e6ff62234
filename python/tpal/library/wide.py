"""Arithmetic on Python's integers where it may need more than 64 bits.

The low 64 bits are computed apart from the low 128, so a hash that masks its result
never computes the others. Whatever looks at all of a number checks that 128 bits
were enough.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.plans import Primitive
from tpal.library import integers
from tpal.library.coercion import TOO_LARGE
from tpal.types import INT, RESIDUE, WIDE, Literal, Scalar

#: The parts of a wide int.
Wide: TypeAlias = Sequence[Ssa]


def check_exact(emitter: Emitter, applies: Ssa, x: Wide) -> None:
    emitter.check_if(applies, x[2], OverflowError, TOO_LARGE)


def get_exact(emitter: Emitter, x: Wide) -> Ssa:
    check_exact(emitter, emitter.boolean(True), x)
    return x[1]


def _from_exact(emitter: Emitter, x: Ssa) -> Wide:
    return casts.resize(emitter, x, casts.INT64, "i64"), x, emitter.boolean(True)


def _is_narrow(emitter: Emitter, x: Wide) -> Ssa:
    return emitter.compare("eq", casts.resize(emitter, x[0], casts.INT64, "i128"), x[1])


def _combine(name: str, emitter: Emitter, a: Wide, b: Wide) -> Wide:
    is_exact = emitter.both(a[2], b[2])
    if name in ("add", "sub", "mul"):
        is_exact = emitter.both(is_exact, emitter.fits(name, a[1], b[1]))
    return (
        emitter.op(f"arith.{name}i", a[0], b[0]),
        emitter.op(f"arith.{name}i", a[1], b[1]),
        is_exact,
    )


def _known(emitter: Emitter, number: int) -> Wide:
    return values.make_wide(emitter, Value(Literal(number)))


def _mask(emitter: Emitter, a: Wide, b: Wide) -> Wide:
    low, wide, is_exact = _combine("and", emitter, a, b)
    if any(x[2].constant == 1 and 0 <= (x[1].constant or -1) < 2**64 for x in (a, b)):
        return (
            low,
            casts.resize(emitter, low, casts.UINT64, "i128"),
            emitter.boolean(True),
        )
    cuts = (emitter.both(x[2], emitter.compare("sge", x[1], 0)) for x in (a, b))
    return low, wide, emitter.either(is_exact, *cuts)


def _get_count(emitter: Emitter, count: Wide) -> Ssa:
    exact = get_exact(emitter, count)
    emitter.check(emitter.compare("sge", exact, 0), ValueError, "negative shift count")
    return emitter.minimum(exact, 128)


def _shift_left(emitter: Emitter, a: Wide, b: Wide) -> Wide:
    count = _get_count(emitter, b)
    wide = integers.shift_left(emitter, a[1], count)
    is_whole = emitter.compare("eq", integers.shift_right(emitter, wide, count), a[1])
    low = integers.shift_left(
        emitter, a[0], casts.resize(emitter, count, casts.INT64, "i64")
    )
    return low, wide, emitter.both(a[2], is_whole)


def _shift_right(emitter: Emitter, a: Wide, b: Wide) -> Wide:
    return _from_exact(
        emitter,
        integers.shift_right(emitter, get_exact(emitter, a), _get_count(emitter, b)),
    )


def _divide(which: int, emitter: Emitter, a: Wide, b: Wide) -> Wide:
    known = b[1].constant or 0
    if which and b[2].constant == 1 and known > 0 and known.bit_count() == 1:
        return _mask(emitter, a, _known(emitter, known - 1))
    dividend, divisor = get_exact(emitter, a), get_exact(emitter, b)
    emitter.check(
        emitter.compare("ne", divisor, 0),
        ZeroDivisionError,
        "integer division or modulo by zero",
    )
    if which == 0:
        emitter.check(
            emitter.compare("ne", dividend, -(2**127)), OverflowError, TOO_LARGE
        )
        return _from_exact(emitter, integers.divide(emitter, dividend, divisor)[0])
    # Dividing 128 bits is a call, and is seldom needed.
    remainder = emitter.branch(
        emitter.both(_is_narrow(emitter, a), _is_narrow(emitter, b)),
        lambda: casts.resize(
            emitter, integers.divide(emitter, a[0], b[0])[1], casts.INT64, "i128"
        ),
        lambda: integers.divide(emitter, dividend, divisor)[1],
    )
    return _from_exact(emitter, remainder)


def _absolute(emitter: Emitter, x: Wide) -> Wide:
    is_negative = emitter.compare("slt", get_exact(emitter, x), 0)
    negated = _combine("sub", emitter, _known(emitter, 0), x)
    return [emitter.select(is_negative, a, b) for a, b in zip(negated, x, strict=True)]


_OPERATIONS: dict[np.ufunc, Callable[..., Wide]] = {
    np.add: functools.partial(_combine, "add"),
    np.subtract: functools.partial(_combine, "sub"),
    np.multiply: functools.partial(_combine, "mul"),
    np.bitwise_or: functools.partial(_combine, "or"),
    np.bitwise_xor: functools.partial(_combine, "xor"),
    np.bitwise_and: _mask,
    np.left_shift: _shift_left,
    np.right_shift: _shift_right,
    np.floor_divide: functools.partial(_divide, 0),
    np.remainder: functools.partial(_divide, 1),
    np.negative: lambda emitter, x: _combine("sub", emitter, _known(emitter, 0), x),
    np.invert: lambda emitter, x: _combine("xor", emitter, _known(emitter, -1), x),
    np.positive: lambda _, x: x,
    np.absolute: _absolute,
}


def _narrow(
    emitter: Emitter,
    ufunc: np.ufunc,
    result: Wide,
    operands: Sequence[tuple[Scalar, Wide]],
) -> Ssa:
    """A remainder always fits, and so does what a mask that is not negative leaves."""
    if ufunc is np.bitwise_and:
        cuts = [
            emitter.compare("sge", x[0], 0)
            for type, x in operands
            if type.general not in (WIDE, RESIDUE)
        ]
        emitter.check(
            emitter.either(*cuts, emitter.both(result[2], _is_narrow(emitter, result))),
            OverflowError,
            TOO_LARGE,
        )
    elif operands[1][0].general in (WIDE, RESIDUE):
        emitter.check(_is_narrow(emitter, result), OverflowError, TOO_LARGE)
    return result[0]


def plan_wide(ufunc: np.ufunc, types: Sequence[Scalar]) -> Primitive | None:
    """`types` are those of Python's integers."""
    if ufunc not in _OPERATIONS:
        return None
    is_large = [type.general == WIDE for type in types]
    result: Scalar = WIDE if any(is_large) else RESIDUE
    masks = [x for x in types if isinstance(x, Literal) and 0 <= x.value < 2**63]
    if (ufunc is np.remainder and not is_large[1]) or (
        ufunc is np.bitwise_and and (masks or not any(is_large))
    ):
        result = INT

    def emit(emitter: Emitter, *given: Value) -> Wide:
        operands = [values.make_wide(emitter, each) for each in given]
        parts = _OPERATIONS[ufunc](emitter, *operands)
        return (
            [_narrow(emitter, ufunc, parts, [*zip(types, operands, strict=True)])]
            if result == INT
            else parts
        )

    return Primitive(result, emit)
