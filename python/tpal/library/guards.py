"""What Python's operators raise for, where NumPy's loops go on."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from tpal.frontend.emit import casts
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.library import integers
from tpal.library.coercion import TOO_LARGE

#: Takes an emitter, whether it applies, what computes the result, and the operands.
Guard: TypeAlias = Callable[..., None]

_LOWEST = -(2**63)


def _fit(name: str, emitter: Emitter, applies: Ssa, _: object, *operands: Ssa) -> None:
    a, b = operands if len(operands) == 2 else (emitter.integer(0), *operands)
    catcher = emitter.catcher
    with emitter.catching(None if catcher and {a, b} & catcher.totals else catcher):
        emitter.check_if(applies, emitter.fits(name, a, b), OverflowError, TOO_LARGE)


def _negate(emitter: Emitter, applies: Ssa, _: object, x: Ssa) -> None:
    emitter.check_if(
        applies, emitter.compare("ne", x, _LOWEST), OverflowError, TOO_LARGE
    )


def _is_nonzero(emitter: Emitter, x: Ssa) -> Ssa:
    if x.type.startswith("complex"):
        return emitter.either(
            *(_is_nonzero(emitter, part) for part in casts.split_complex(emitter, x))
        )
    return (
        emitter.compare("ne", x, 0)
        if x.type[0] == "i"
        else emitter.compare_reals("une", x, 0)
    )


def check_divisor(
    emitter: Emitter, applies: Ssa, _: object, __: Ssa, divisor: Ssa
) -> None:
    emitter.check_if(
        applies, _is_nonzero(emitter, divisor), ZeroDivisionError, "division by zero"
    )


def _floor_divide(emitter: Emitter, applies: Ssa, _: object, a: Ssa, b: Ssa) -> None:
    fits = emitter.either(
        emitter.compare("ne", b, -1), emitter.compare("ne", a, _LOWEST)
    )
    emitter.check_if(applies, fits, OverflowError, TOO_LARGE)


def _shift_right(
    emitter: Emitter, applies: Ssa, _: object, __: Ssa, count: Ssa
) -> None:
    emitter.check_if(
        applies, emitter.compare("sge", count, 0), ValueError, "negative shift count"
    )


def _shift_left(
    emitter: Emitter, applies: Ssa, compute: Callable[[], Ssa], a: Ssa, count: Ssa
) -> None:
    _shift_right(emitter, applies, compute, a, count)
    if a.constant and a.constant > 0:
        fits = emitter.compare("slt", count, 64 - a.constant.bit_length())
    elif count.constant is not None and 0 <= count.constant < 63:
        return _fit(
            "mul", emitter, applies, compute, a, emitter.integer(1 << count.constant)
        )
    else:
        fits = emitter.compare("eq", integers.shift_right(emitter, compute(), count), a)
    emitter.check_if(applies, fits, OverflowError, TOO_LARGE)


def _is_finite(emitter: Emitter, x: Ssa) -> Ssa:
    parts = casts.split_complex(emitter, x) if x.type.startswith("complex") else [x]
    return emitter.both(
        *(
            emitter.compare_reals("olt", emitter.op("math.absf", x), math.inf)
            for x in parts
        )
    )


def _stay_finite(
    emitter: Emitter, applies: Ssa, compute: Callable[[], Ssa], *operands: Ssa
) -> None:
    applies = emitter.both(applies, *(_is_finite(emitter, each) for each in operands))
    emitter.check_if(
        applies,
        _is_finite(emitter, compute()),
        OverflowError,
        "the result is too large",
    )


def _power(
    emitter: Emitter, applies: Ssa, compute: Callable[[], Ssa], base: Ssa, exponent: Ssa
) -> None:
    if base.type == "f64":
        is_allowed = emitter.either(
            emitter.compare_reals("uge", exponent, 0),
            emitter.negate(_is_finite(emitter, exponent)),
        )
        is_whole = emitter.compare_reals(
            "ueq", emitter.op("math.floor", exponent), exponent
        )
        is_real = emitter.either(
            is_whole,
            emitter.compare_reals("uge", base, 0),
            emitter.compare_reals("oeq", base, -math.inf),
        )
        emitter.check_if(
            applies,
            is_real,
            ValueError,
            "a fractional power of a negative float is complex",
        )
    else:
        real, imaginary = casts.split_complex(emitter, exponent)
        is_allowed = emitter.both(
            emitter.compare_reals("uge", real, 0),
            emitter.compare_reals("oeq", imaginary, 0),
        )
    is_allowed = emitter.either(is_allowed, _is_nonzero(emitter, base))
    emitter.check_if(
        applies, is_allowed, ZeroDivisionError, "zero to a negative or complex power"
    )
    _stay_finite(emitter, applies, compute, base, exponent)


#: By the ufunc, and the kind of the dtype that it computes in.
GUARDS: dict[tuple[np.ufunc, str], Guard] = {
    (np.add, "i"): functools.partial(_fit, "add"),
    (np.subtract, "i"): functools.partial(_fit, "sub"),
    (np.multiply, "i"): functools.partial(_fit, "mul"),
    (np.negative, "i"): _negate,
    (np.absolute, "i"): _negate,
    (np.absolute, "c"): _stay_finite,
    (np.floor_divide, "i"): _floor_divide,
    (np.left_shift, "i"): _shift_left,
    (np.right_shift, "i"): _shift_right,
    (np.divide, "f"): check_divisor,
    (np.divide, "c"): check_divisor,
    (np.floor_divide, "f"): check_divisor,
    (np.remainder, "f"): check_divisor,
    (np.power, "f"): _power,
    (np.power, "c"): _power,
}
