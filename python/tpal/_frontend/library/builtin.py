"""Python's built-in functions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from tpal._frontend import memory, operators, sequences
from tpal._frontend.casts import cast, to_int
from tpal._frontend.comparisons import compare, truth
from tpal._frontend.elementwise import force, map_elements
from tpal._frontend.kinds import generalize, join, require
from tpal._frontend.library import universal
from tpal._frontend.machine import (
    COMPLEX128,
    FALSE,
    FLOAT64,
    ONE,
    ZERO,
    Number,
    check,
    literal,
    make_complex,
    maximum,
    minimum,
    parts,
    select,
)
from tpal._frontend.regions import branch, for_loop
from tpal._frontend.values import (
    Array,
    Lazy,
    Record,
    Value,
    as_index,
    as_known,
    as_number,
    make_tuple,
    mismatch,
)
from tpal._intrinsics import prange
from tpal._types import NONE, Constant
from tpal.errors import TypingError


def _range(cls: object) -> Callable[..., Value]:
    def make(first: Value, stop: Value | None = None, step: Value = ONE, /) -> Value:
        bounds = tuple(
            map(as_index, (first, stop, step) if stop else (ZERO, first, step))
        )
        check(bounds[2].ne(0), ValueError, "range() arg 3 must not be zero")
        return Record(cls, bounds)

    return make


def _slice(first: Value | None, /, *others: Value | None) -> Value:
    bounds = (first, *others, None)[:3] if others else (None, first, None)
    return Record(slice, tuple(each or NONE for each in bounds))


def _zip(*iterables: Value, strict: Value = FALSE) -> Value:
    return Record(
        zip, (literal(bool(as_known(strict, "`strict`"))), *map(force, iterables))
    )


def _parse(convert: Callable[[Any], Any], x: Value | None) -> Number:
    """Reads a string, as in `float("inf")`."""
    if isinstance(x, Array) and not x.ndim:
        return memory.load(x, ())
    if not isinstance(x, Constant):
        return as_number(x)
    try:
        return literal(convert(x.value))
    except (TypeError, ValueError) as error:
        raise TypingError(str(error), "pass a number") from None


def _int(x: Value = ZERO, /) -> Value:
    number = _parse(int, x)
    if isinstance(number.constant, float) and abs(number.constant) < 2**63:
        return literal(int(number.constant))
    return number if number.weak and number.dtype.kind in "iu" else to_int(number)


def _complex(real: Value = ZERO, imag: Value | None = None) -> Value:
    first = cast(_parse(complex, real), COMPLEX128, weak=True)
    if imag is None:
        return first
    if as_number(imag).dtype.kind == "c" or as_number(real).dtype.kind == "c":
        return first + cast(as_number(imag), COMPLEX128, weak=True) * literal(1j)
    return make_complex(parts(first)[0], cast(as_number(imag), FLOAT64, weak=True))


def _better(op: type[ast.cmpop], best: Value, other: Value) -> Value:
    """The first of several equal values wins, and so does a NaN that is first."""
    kind = require(join(generalize(best), generalize(other)), "the result")
    if not isinstance(best, Number) or not isinstance(other, Number):
        return branch(truth(compare(op, other, best)), lambda: other, lambda: best)
    if best.weak and other.weak and None not in (best.constant, other.constant):
        return other if truth(compare(op, other, best)).constant else best
    a, b = cast(best, *kind.type), cast(other, *kind.type)
    if a.is_integer:
        return (minimum if op is ast.Lt else maximum)(a, b)
    return select(truth(compare(op, b, a)), b, a)


def _extreme(op: type[ast.cmpop], first: Value, /, *others: Value) -> Value:
    if others or (isinstance(first, Record) and first.is_sequence and first.items):
        return reduce(
            partial(_better, op),
            (first, *others) if others else sequences.unpack(first),
        )
    start, stop, item, _ = sequences.iterate(first)
    check(start < stop, ValueError, "the iterable is empty")
    return for_loop(
        start + 1, stop, item(start), lambda k, best: _better(op, best, item(k))
    )


def _divmod(a: Value, b: Value, /) -> Value:
    return make_tuple(
        *(
            force(map_elements(partial(operators.binary, op), a, b))
            for op in (ast.FloorDiv, ast.Mod)
        )
    )


def _round(number: Value, ndigits: Value | None = None) -> Value:
    x = as_number(number)
    if ndigits is None:
        return to_int(x.apply("math.roundeven") if x.dtype.kind == "f" else x)
    return universal.round_number(x, as_index(ndigits))


def _type(x: Value | None, /) -> Constant:
    if isinstance(x, Number):
        return Constant(x.type.python_type)
    if isinstance(x, Array | Lazy):
        return Constant(np.ndarray)
    if isinstance(x, Record):
        return Constant(x.cls if isinstance(x.cls, type) else type(_type))
    return Constant(type((x or NONE).value))


def _isinstance(x: Value | None, classes: Value, /) -> Value:
    cls: Any = _type(x).value
    try:
        return literal(issubclass(cls, as_known(classes, "a class")))
    except TypeError:
        raise mismatch("a class", classes, "pass a class, or a tuple of them") from None


def _operator(which: operators.Operator) -> Callable[..., Value]:
    if which.ufunc.nin == 1:
        return lambda x, /: map_elements(partial(operators.apply, which), x)
    return lambda a, b, /: map_elements(partial(operators.apply, which), a, b)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    range: _range(range),
    prange: _range(prange),
    slice: _slice,
    enumerate: lambda iterable, start=ZERO: Record(
        enumerate, (force(iterable), as_index(start))
    ),
    zip: _zip,
    reversed: lambda sequence, /: Record(reversed, (force(sequence),)),
    len: lambda sequence, /: sequences.length(sequence),
    tuple: lambda items, /: make_tuple(*sequences.unpack(items)),
    bool: lambda x=FALSE, /: truth(x or NONE),
    int: _int,
    float: lambda x=ZERO, /: cast(_parse(float, x), FLOAT64, weak=True),
    complex: _complex,
    min: partial(_extreme, ast.Lt),
    max: partial(_extreme, ast.Gt),
    divmod: _divmod,
    round: _round,
    ord: lambda c, /: _parse(ord, c),
    type: _type,
    isinstance: _isinstance,
    operator.index: lambda x, /: as_index(x),
    operator.invert: _operator(operators.OPERATORS[ast.Invert]),
    **{
        each.python: _operator(each)
        for each in (*operators.OPERATORS.values(), operators.ABS)
    },
}
