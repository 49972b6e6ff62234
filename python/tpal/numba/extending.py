"""Teaching kernels more functions, as Numba does it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from tpal import _registry
from tpal._jit import decorate
from tpal._kernel import Kernel
from tpal._trace import is_kernel
from tpal.numba._missing import find_missing, make_refusing_decorator
from tpal.types import Type, declared

intrinsic = make_refusing_decorator(
    "`@intrinsic`", "write it in the kernel language, as with `@overload`"
)


def _register(
    target: object, owner: Any, jit_options: dict[str, Any] | None = None, **_: object
) -> Callable[[Any], Any]:
    """`owner` is the class of type that a method or an attribute is for."""

    def register(choose: Any) -> Any:
        def choose_kernel(*types: Type, **named: Type) -> object:
            given = [*map(declared.describe, types)]
            if owner and not (isinstance(owner, type) and isinstance(given[0], owner)):
                return None
            chosen = choose(
                *given, **{key: declared.describe(x) for key, x in named.items()}
            )
            return chosen and decorate(Kernel, True, chosen, **jit_options or {})

        _registry.add(target, _registry.Overload(choose_kernel, is_users=True))
        return choose

    return register


def overload(
    function: object, jit_options: Any = None, *_: object, **__: object
) -> Callable[[Any], Any]:
    """As `tpal.extending.overload`, but what it decorates is given Numba's types."""
    return _register(function, None, jit_options)


def overload_method(type: Any, name: str, **options: Any) -> Callable[[Any], Any]:
    return _register(_registry.get_method(name), type, **options)


def overload_attribute(type: Any, name: str, **options: Any) -> Callable[[Any], Any]:
    return _register(_registry.Member(name, is_method=False), type, **options)


def register_jitable(function: Any = None, **options: Any) -> Any:
    """Kernels can call any plain function, so this leaves it as it is."""
    return function or register_jitable


def is_jitted(function: object) -> bool:
    return is_kernel(function)


def _define_in_kernels(function: object, kernel: object) -> None:
    _registry.add(function, _registry.Overload(lambda *types: kernel))


def literal_unroll(items: Any) -> Any:
    """A loop over a tuple has each item with its own type anyway."""
    return items


def literally(value: Any) -> Any:
    return value


def pndindex(*shape: Any) -> Any:
    return np.ndindex(*shape)


def _give_zero(*ignored: object) -> int:
    return 0


def _ignore_errors(*ignored: object) -> contextlib.AbstractContextManager[object]:
    return np.errstate()


def ignore_in_kernels(get: object, set: object, context: object) -> None:
    for function, kernel in (
        (get, _give_zero),
        (set, _give_zero),
        (context, _ignore_errors),
    ):
        _define_in_kernels(function, kernel)


for _function in literal_unroll, literally, pndindex:
    _define_in_kernels(_function, _function)


def __getattr__(name: str) -> Any:
    return find_missing(__name__, name)
