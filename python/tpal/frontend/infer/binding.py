"""Matching the arguments of a call with parameters, as Python does."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from types import CodeType

from tpal.errors import TypingError
from tpal.frontend.infer.plans import Operand, Packed
from tpal.frontend.ir.nodes import Signature
from tpal.types import Tuple


class ArgumentError(TypingError):
    """The arguments do not fit the parameters, whatever their types."""


@functools.cache
def read_signature(code: CodeType, skipped: int = 0) -> Signature:
    """Leaves out the first parameters, if some are `skipped`."""
    count = code.co_argcount + code.co_kwonlyargcount
    return Signature(
        code.co_varnames[skipped:count],
        max(code.co_posonlyargcount - skipped, 0),
        code.co_argcount - skipped,
        bool(code.co_flags & inspect.CO_VARARGS),
    )


def pack(items: Sequence[Operand]) -> Packed:
    return Packed(Tuple(item.type for item in items), tuple(items))


def bind(
    name: str,
    signature: Signature,
    arguments: Sequence[Operand],
    keywords: Mapping[str, Operand],
    get_default: Callable[[int], Operand | None],
) -> list[Operand]:
    """Returns an operand for each parameter. That for `*rest` is last."""

    def refuse(reason: str) -> ArgumentError:
        return ArgumentError(f"cannot call `{name}`: {reason}", "check the arguments")

    names, count = signature.names, signature.num_positional
    if len(arguments) > count and not signature.takes_rest:
        raise refuse(f"in a kernel it takes at most {count} positional arguments")
    bound = dict(zip(names[:count], arguments, strict=False))
    for keyword, operand in keywords.items():
        if keyword not in names[signature.num_positional_only :]:
            raise refuse(f"in a kernel it has no keyword `{keyword}`")
        if keyword in bound:
            raise refuse(f"`{keyword}` is given twice")
        bound[keyword] = operand
    operands = []
    for position, parameter in enumerate(names):
        found = bound.get(parameter) or get_default(position)
        if found is None:
            raise refuse(f"the argument `{parameter}` is missing")
        operands.append(found)
    return [*operands, pack(arguments[count:])] if signature.takes_rest else operands
