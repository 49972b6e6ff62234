"""What to say about a call that nothing takes."""

from __future__ import annotations

from collections.abc import Sequence

from tpal import _registry
from tpal.errors import KernelError, TypingError, UnsupportedError
from tpal.types import Type

_HINTS = {
    "print": "return what you want to see, or call the undecorated function",
    "prange": "use `tpal.prange`",
    "list": "use a tuple or an array",
    "sorted": "use `np.sort`",
    "random": "draw the numbers outside the kernel, and pass them in an array",
}


def refuse_call(function: object, types: Sequence[Type]) -> KernelError:
    name = _registry.get_name(function).strip("_")
    if _registry.find(function):
        given = " and ".join(map(str, types)) or "no arguments"
        return TypingError(
            f"`{name}` is not defined for {given}",
            "convert them to one type, as with `int(x)`, `np.array(x)` or `x.real`",
        )
    owners = function, type(getattr(function, "__self__", None))
    is_random = any("random" in str(getattr(x, "__module__", "")) for x in owners)
    hint = _HINTS.get("random" if is_random else name) or (
        "write it as a loop, call it outside the kernel, "
        "or add it with `tpal.extending.overload`"
    )
    return UnsupportedError(f"`{name}` cannot be called in a kernel", hint)
