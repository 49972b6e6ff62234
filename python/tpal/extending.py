"""Teaching kernels to call more functions. TPAL's own library is written so too."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from tpal import _registry

__all__ = ["overload", "overload_attribute", "overload_method"]

_Chooser = TypeVar("_Chooser", bound=Callable[..., Any])


def overload(function: object, /) -> Callable[[_Chooser], _Chooser]:
    """Decorates what chooses an implementation of `function` for kernels.

    That is called while a kernel is compiled, with the `tpal.types` of a call's
    arguments. It returns a function in the kernel language, which gets the
    arguments themselves; or None, to leave the call to other overloads.

        @overload(scipy.special.expit)
        def choose_expit(x):
            if isinstance(x, tpal.types.Scalar | tpal.types.Array):
                return lambda x: 1 / (1 + np.exp(-x))
    """

    def register(choose: _Chooser) -> _Chooser:
        is_users = not str(choose.__module__).startswith("tpal.")
        _registry.add(function, _registry.Overload(choose, is_users=is_users))
        return choose

    return register


def overload_method(name: str, /) -> Callable[[_Chooser], _Chooser]:
    """As `overload`, for the method `name`. Its owner is the first argument."""
    return overload(_registry.Member(name, is_method=True))


def overload_attribute(name: str, /) -> Callable[[_Chooser], _Chooser]:
    """As `overload`, for the attribute `name`. Its owner is the only argument."""
    return overload(_registry.Member(name, is_method=False))
