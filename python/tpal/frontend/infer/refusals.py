"""What to say about a call that nothing takes."""

from __future__ import annotations

from collections.abc import Sequence

from tpal import _registry
from tpal.errors import KernelError, TypingError, UnsupportedError
from tpal.types import Array, Scalar, Type, Union

_HINTS = {
    "str": "use an f-string, in `print` or in `raise`",
    "iter": "use a `for` loop, or a list and an index",
    "next": "use a `for` loop, or a list and an index",
    "deque": "use a list, and the index of its first item",
    "defaultdict": "use a dict, with `get` or `setdefault`",
    "default_rng": "make the generator outside the kernel, and pass it in",
    "set_num_threads": "call it outside the kernel",
    "random": "draw the numbers outside the kernel, and pass them in an array",
}


class MismatchError(TypingError):
    """A function is known, but not for the types of these arguments."""


def _suggest(types: Sequence[Type]) -> str:
    if all(isinstance(each, Scalar | Array | Union) for each in types):
        return "convert them to one type, as with `int(x)`, `np.array(x)` or `x.real`"
    return "check the types of the arguments"


def refuse_call(function: object, types: Sequence[Type]) -> KernelError:
    if isinstance(function, _registry.Refused):
        return function._explain()
    name = _registry.get_name(function).strip("_")
    if _registry.find(function):
        given = " and ".join(map(str, types)) or "no arguments"
        return MismatchError(f"`{name}` is not defined for {given}", _suggest(types))
    owners = function, type(getattr(function, "__self__", None))
    is_random = any("random" in str(getattr(x, "__module__", "")) for x in owners)
    hint = (
        _HINTS.get(name)
        or _HINTS.get("random" * is_random)
        or (
            "write it as a loop, call it outside the kernel, "
            "or add it with `tpal.extending.overload`"
        )
    )
    return UnsupportedError(f"`{name}` cannot be called in a kernel", hint)
