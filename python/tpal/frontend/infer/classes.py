"""Classes of the user's that change what an operator means."""

from __future__ import annotations

import enum
from collections.abc import Sequence

from tpal._trace import is_users_function
from tpal.errors import TypingError
from tpal.frontend.infer.outside import Outside
from tpal.types import Scalar, Tuple, Type
from tpal.types.objects import OPERATOR_METHODS, find_overrides, typeof
from tpal.types.scalars import PYTHON_NUMBERS

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}
#: A flag's own versions of these have the value that an int's have.
_OF_FLAGS = frozenset(
    f"__{r}{name}__" for name in ("and", "or", "xor") for r in ("", "r")
)


def check_tuple_class(cls: type) -> None:
    try:
        typeof(tuple.__new__(cls))
    except TypeError as error:
        message, _, hint = str(error).partition("; ")
        raise TypingError(message, hint) from None


def _get_overrides(type: Type) -> frozenset[str]:
    if isinstance(type, Tuple) and type.cls not in (tuple, list):
        return find_overrides(type.cls, tuple)
    if not isinstance(type, Scalar) or not type.is_python or type.is_weak:
        return frozenset()
    base = next(each for each in PYTHON_NUMBERS if issubclass(type.cls, each))
    return find_overrides(type.cls, base) - (
        _OF_FLAGS if issubclass(type.cls, enum.Flag) else set()
    )


def find_operator(
    traced: Outside, function: object, operands: Sequence[Type]
) -> object:
    """Returns the method that the first operand has for `function`, if any.

    Refuses a class whose operator kernels could only ignore.
    """
    name = (
        "abs" if function is abs else str(getattr(function, "__name__", "")).strip("_")
    )
    is_operator = function is abs or getattr(function, "__module__", "") == "_operator"
    if not is_operator or f"__{name}__" not in OPERATOR_METHODS:
        return None
    plain = name if name == "invert" else name.removeprefix("i")
    # Python looks for `!=` in `==` too.
    first = [f"__{name}__", f"__{plain}__", *["__eq__"] * (name == "ne")]
    second = [f"__{_MIRRORED.get(plain, f'r{plain}')}__", *first[2:]]
    for operand, methods in zip(operands, (first, second), strict=False):
        for method in methods:
            if method not in _get_overrides(operand):
                continue
            assert isinstance(operand, Scalar | Tuple)
            found = traced.attribute(operand.cls, method)
            if method in methods[:2] and methods is first and is_users_function(found):
                return found
            raise TypingError(
                f"kernels would ignore that {operand.cls.__name__} defines {method}",
                "convert the operands to plain numbers or tuples",
            )
    return None
