"""The functions of Python and NumPy that kernels may use.

Each module has a table, `FUNCTIONS`, from a function to what stands for it. That
either emits ops, given values and None for `None`, or is a kernel of the prelude.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from tpal._frontend.library import (
    atomics,
    builtin,
    creation,
    maths,
    members,
    prelude,
    shapes,
    statistics,
    universal,
)
from tpal._frontend.library.members import attribute
from tpal._frontend.library.prelude import is_kernel
from tpal._frontend.machine import Number
from tpal._frontend.values import Array, Lazy, Value
from tpal.errors import UnsupportedError

__all__ = ["attribute", "find", "is_kernel", "is_pure", "method", "unknown"]

_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    key: function
    for module in (
        atomics,
        builtin,
        creation,
        maths,
        members,
        prelude,
        shapes,
        statistics,
        universal,
    )
    for key, function in module.FUNCTIONS.items()
}

#: The methods of arrays and numbers that are NumPy's function of the same name.
_SAME_AS_FUNCTION = (
    *("all", "any", "argmax", "argmin", "argsort", "clip", "conj", "conjugate"),
    *("cumprod", "cumsum", "dot", "max", "mean", "min", "nonzero", "prod", "ravel"),
    *("repeat", "round", "searchsorted", "std", "sum", "swapaxes", "trace", "var"),
)
_METHODS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in _SAME_AS_FUNCTION},
    **members.METHODS,
}


_WRITERS = {
    *atomics.FUNCTIONS,
    np.copyto,
    members.METHODS["fill"],
    members.METHODS["sort"],
}

_HINTS = {
    "print": "return what you want to see, or call the undecorated function",
    "prange": "use `tpal.prange`",
    "list": "use a tuple or an array",
    "sorted": "use `np.sort`",
    "random": "draw the numbers outside the kernel, and pass them in an array",
}


def find(function: object) -> Callable[..., Any] | None:
    return _FUNCTIONS.get(function) if isinstance(function, Hashable) else None


def is_pure(function: object, call: ast.Call) -> bool:
    """Whether `call` surely writes no array. `function` is None for a method."""
    if function is None and isinstance(call.func, ast.Attribute):
        function = _METHODS.get(call.func.attr)
    has_out = any(each.arg == "out" for each in call.keywords) or (
        isinstance(function, np.ufunc) and len(call.args) > function.nin
    )
    return find(function) is not None and function not in _WRITERS and not has_out


def method(owner: Value, name: str) -> Callable[..., Any]:
    if not isinstance(owner, Number | Array | Lazy) or name not in _METHODS:
        raise members.missing(owner, name)
    return _METHODS[name]


def unknown(function: object) -> UnsupportedError:
    name = getattr(function, "__name__", type(function).__name__)
    owners = function, type(getattr(function, "__self__", None))
    is_random = any("random" in str(getattr(x, "__module__", "")) for x in owners)
    hint = _HINTS.get("random" if is_random else name) or (
        "decorate it with `tpal.jit` if it is yours; or write it as a loop; or call "
        "it outside the kernel"
    )
    return UnsupportedError(f"`{name}` cannot be called in a kernel", hint)
