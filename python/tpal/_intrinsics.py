"""The parallel constructs, as the plain Python that defines their meaning."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, SupportsIndex, TypeVar, overload

_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")


@overload
def prange(stop: SupportsIndex, /, *, independent: bool = ...) -> range: ...
@overload
def prange(
    start: SupportsIndex,
    stop: SupportsIndex,
    step: SupportsIndex = 1,
    /,
    *,
    independent: bool = ...,
) -> range: ...
def prange(*bounds: SupportsIndex, independent: bool = False) -> range:
    """A `range` whose iterations run in parallel, if that gives the same result.

    `independent=True` promises that they use different elements of arrays, where
    the compiler cannot prove it.
    """
    return range(*bounds)


@overload
def par(
    a: Callable[[], _A], b: Callable[[], _B], /, *, independent: bool = ...
) -> tuple[_A, _B]: ...
@overload
def par(
    a: Callable[[], _A],
    b: Callable[[], _B],
    c: Callable[[], _C],
    /,
    *,
    independent: bool = ...,
) -> tuple[_A, _B, _C]: ...
@overload
def par(*branches: Callable[[], Any], independent: bool = ...) -> tuple[Any, ...]: ...
def par(*branches: Callable[[], Any], independent: bool = False) -> tuple[Any, ...]:
    """Calls `branches`, in parallel if that is safe, and returns all their results.

        a, b = tpal.par(lambda: fib(n - 1), lambda: fib(n - 2))

    `independent=True` promises that it is, as for `prange`.
    """
    return tuple([branch() for branch in branches])


def fold(combine: Callable[[_A, _A], _A], accumulator: _A, value: _A, /) -> _A:
    """Returns `combine(accumulator, value)`, and promises that it is associative.

    In a `prange`, `total = tpal.fold(combine, total, value)` is a reduction.
    Values are combined in the order of the iterations, so `combine` need not
    commute.
    """
    return combine(accumulator, value)
