"""How a kernel of the prelude refuses arguments that it does not support."""

from __future__ import annotations

from tpal._frontend.machine import Number
from tpal._types import Constant
from tpal.errors import TypingError


def require(condition: object, what: str) -> None:
    """Refuses the call, while it is compiled, unless `condition` is known to hold."""


def emit_require(condition: Number, what: Constant) -> None:
    if not condition.constant:
        raise TypingError(
            f"in a kernel, this function supports only {what.value}",
            "write it as a loop",
        )
