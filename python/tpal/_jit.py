"""`tpal.jit`."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType
from typing import Any, ParamSpec, TypeVar, overload

from tpal._kernel import Kernel
from tpal._program import FloatingPoint, Options, PointForm
from tpal._traits import read_traits
from tpal.types.declared import Signature

P = ParamSpec("P")
R = TypeVar("R")


def decorate(
    cls: type[Kernel[..., Any]],
    is_numba: bool,
    first: object,
    /,
    *,
    boundscheck: bool | None = None,
    check: bool = False,
    cache: bool = True,
    serial: bool = False,
    fp: FloatingPoint = "default",
    prppt: PointForm = "poll",
    max_strip: int = 0,
    **others: Any,
) -> Any:
    """`first` is a function, for which this returns a kernel; or its signatures."""
    options = Options(serial, prppt, max_strip, check, fp=fp).checked()
    is_checked = None if boundscheck is None else bool(boundscheck)
    is_signature = isinstance(first, str | tuple | list) or hasattr(
        first, "return_type"
    )
    traits = read_traits(first if is_signature else None, is_numba, **others)

    def apply(function: Any) -> Kernel[..., Any]:
        function = getattr(function, "py_func", function)
        if not isinstance(function, FunctionType):
            given = type(function).__name__
            raise TypeError(f"jit takes a Python function or a signature, not {given}")
        return cls(function, is_checked, bool(cache), options, traits)

    return apply if first is None or is_signature else apply(first)


@overload
def jit(function: Callable[P, R], /, **options: Any) -> Kernel[P, R]: ...
@overload
def jit(
    signatures: str | Signature | list[Any] | tuple[Any, ...] | None = None,
    /,
    **options: Any,
) -> Callable[[Callable[P, R]], Kernel[P, R]]: ...
def jit(function: object = None, /, **options: Any) -> Any:
    """Makes a kernel of a function. Use it as `@jit` or as `@jit(options)`.

    Signatures, as Numba writes them, may come first. The arguments and the result
    are then converted to their types.

    Args:
        boundscheck: Whether an index out of range raises IndexError. By default it
            does, unless the caller is a kernel that has opted out.
        parallel: Whether each outermost `prange` is a promise of independence.
        fastmath: Whether the float sums of a `range` may be regrouped too.
        error_model: With "numpy", dividing by zero raises nothing.
        locals: The types of some variables, by their names.
        check: Whether to test each promise, serially and slowly.
        cache: Whether to use the disk cache.
        serial: Whether to compile the serial elision instead.
        fp: With "strict", no product and sum are fused, and elementary functions
            are libm's.
        prppt: The form of a promotion point: "poll", or "rollforward" by a signal.
        max_strip: The most iterations between two points, so that tests can
            split small loops; 0 for no limit.

    From `check` on, they come from the kernel that Python calls, also for its
    callees. Numba's `nopython`, `nogil` and `inline` are accepted, and change nothing.
    """
    return decorate(Kernel, False, function, **options)
