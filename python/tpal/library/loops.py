"""The inner loops of NumPy's ufuncs: what each does to elements of its own dtypes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.types import DType, Literal, Scalar, Type
from tpal.types.promotion import Loop

#: Takes an emitter, and the operands in the dtypes of a loop.
Compute: TypeAlias = Callable[..., Ssa]
_Function = TypeVar("_Function", bound=Callable[..., Any])

#: Up to this constant exponent, a power is a product. Each step adds half an ulp.
MAX_UNROLLED_EXPONENT = 16
_HALF, _SINGLE = np.dtype("e"), np.dtype("f")

_emitters: dict[tuple[np.ufunc, str], Compute] = {}
_kernels: dict[tuple[np.ufunc, str], Callable[..., Any]] = {}


def emits(ufunc: np.ufunc, kinds: str) -> Callable[[Compute], Compute]:
    """Decorates what writes the ops of `ufunc`, for dtypes of these `kinds`."""

    def register(compute: Compute) -> Compute:
        _emitters.update({(ufunc, kind): compute for kind in kinds})
        return compute

    return register


def computes(ufunc: np.ufunc, kinds: str) -> Callable[[_Function], _Function]:
    """As `emits`, for a function in the kernel language."""

    def register(function: _Function) -> _Function:
        _kernels.update({(ufunc, kind): function for kind in kinds})
        return function

    return register


def _write_op(name: str, emitter: Emitter, *operands: Ssa) -> Ssa:
    return emitter.op(name, *operands) if name else operands[0]


def define_ops(kinds: str, **names: str) -> None:
    """Registers the ufuncs that are one op each, or "" for none at all."""
    for ufunc, name in names.items():
        emits(getattr(np, ufunc), kinds)(functools.partial(_write_op, name))


def unroll_power(base: Any, exponent: int, multiply: Callable[[Any, Any], Any]) -> Any:
    """`exponent` is positive."""
    if exponent == 1:
        return base
    root = unroll_power(base, exponent // 2, multiply)
    square = multiply(root, root)
    return multiply(square, base) if exponent % 2 else square


def _plan_unrolled_power(site: Site, loop: Loop, exponent: Type) -> Compute | None:
    if not isinstance(exponent, Literal) or exponent.dtype.kind == "c":
        return None
    value = exponent.value
    lowest = 1 if loop.result.kind in "iu" else -MAX_UNROLLED_EXPONENT
    if not lowest <= value <= MAX_UNROLLED_EXPONENT or value % 1 or not value:
        return None
    multiply = plan_loop(site, np.multiply, loop)
    divide = plan_loop(site, np.divide, loop) if value < 0 else None
    assert multiply

    def compute(emitter: Emitter, base: Ssa, _: Ssa) -> Any:
        # Inverted first, so that a tiny result does not come from an overflow.
        if divide:
            base = divide(emitter, casts.constant(emitter, 1, loop.result), base)
        return unroll_power(base, abs(int(value)), functools.partial(multiply, emitter))

    return compute


def _plan_half(
    site: Site, ufunc: np.ufunc, loop: Loop, given: Sequence[Type]
) -> Compute | None:
    def widen(dtype: DType) -> DType:
        return _SINGLE if dtype == _HALF else dtype

    wide = Loop(tuple(map(widen, loop.operands)), widen(loop.result))
    inner = (
        None
        if ufunc in (np.nextafter, np.spacing)
        else plan_loop(site, ufunc, wide, given)
    )
    if not inner:
        return None

    def compute(emitter: Emitter, *operands: Ssa) -> Ssa:
        widened = (
            casts.cast(emitter, x, own, widen(own))
            for x, own in zip(operands, loop.operands, strict=True)
        )
        return casts.cast(emitter, inner(emitter, *widened), wide.result, loop.result)

    return compute


def plan_loop(
    site: Site, ufunc: np.ufunc, loop: Loop, given: Sequence[Type] = ()
) -> Compute | None:
    """`given` are the operands' own types, among which there may be literals."""
    if _HALF in loop.operands:
        return _plan_half(site, ufunc, loop, given)
    if (
        ufunc is np.power
        and given
        and (power := _plan_unrolled_power(site, loop, given[1]))
    ):
        return power
    key = ufunc, loop.operands[0].kind
    if key not in _kernels:
        return _emitters.get(key)
    types = [*map(Scalar.of, loop.operands)]
    plan = site.call(_kernels[key], *types)

    def compute(emitter: Emitter, *operands: Ssa) -> Ssa:
        arguments = (Value(type, (x,)) for type, x in zip(types, operands, strict=True))
        return values.cast(emitter, emitter.apply(plan, *arguments), loop.result)

    return compute


def list_ufuncs() -> list[np.ufunc]:
    return list(dict.fromkeys(ufunc for ufunc, _ in (*_emitters, *_kernels)))
