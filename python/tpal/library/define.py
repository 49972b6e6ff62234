"""How the library registers its functions, and looks at their arguments' types."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeGuard, TypeVar

import numpy as np

from tpal import _registry
from tpal.errors import TypingError
from tpal.frontend.emit.functions import POSTED, SHARED
from tpal.frontend.infer.plans import Plan
from tpal.types import Array, Constant, Literal, Record, Scalar, Tuple, Type, members
from tpal.types.objects import Buffer, CopyingBuffer

#: None passes, and a type is that of a constant.
Choice: TypeAlias = Plan | Type | None
Function = TypeVar("Function", bound=Callable[..., Any])

TRUE, FALSE, ZERO, ONE = map(Literal, (True, False, 0, 1))
EMPTY = Tuple([])


def intrinsic(
    *targets: object, unions: bool = False
) -> Callable[[Callable[..., Choice]], Any]:
    """Decorates what plans a call, given its site and the types of its arguments.

    Without `targets`, the library's kernels call the decorated function itself.
    """

    def register(choose: Callable[..., Choice]) -> Any:
        for target in targets or [choose]:
            _registry.add(target, _registry.Overload(choose, True, unions))
        return choose

    return register


def implements(
    *targets: object, when: Callable[[Type], object] | None = None
) -> Callable[[Function], Function]:
    """Decorates a kernel for `targets`. `when` is asked about the first argument."""

    def register(function: Function) -> Function:
        def choose(*types: Type, **named: Type) -> Function | None:
            first = next(iter((*types, *named.values())), None)
            return function if not when or (first and when(first)) else None

        choose.__wrapped__ = function  # type: ignore[attr-defined]
        for target in targets:
            _registry.add(target, _registry.Overload(choose, is_general=not when))
        return function

    return register


def shared(function: Function) -> Function:
    """Marks a kernel that is too large to be inlined at each call."""
    setattr(function, SHARED, True)
    return function


def posted(function: Function) -> Function:
    """Marks a kernel that only changes the container that is its first argument.

    It returns nothing, and takes no array and no other container. Its calls need
    not keep a prange serial, as those of a stolen task can wait until its join.
    """
    setattr(function, POSTED, True)
    return shared(function)


method = _registry.get_method


def attribute(name: str) -> _registry.Member:
    return _registry.Member(name, is_method=False)


def operators(name: str) -> list[Any]:
    """Returns the function for an operator, and that for its assignment, if any."""
    spellings = f"__{name}__", f"__i{name}__"
    return [getattr(operator, x) for x in spellings if hasattr(operator, x)]


def is_array(type: Type) -> TypeGuard[Array]:
    return isinstance(type, Array)


def is_ufunc(type: Type) -> bool:
    return isinstance(type, Constant) and isinstance(type.value, np.ufunc)


def is_record(*classes: object) -> Callable[[Type], bool]:
    return lambda type: isinstance(type, Record) and type.cls in classes


is_buffer = is_record(Buffer, CopyingBuffer)


def is_number(type: Type) -> bool:
    """It may be a union of numbers."""
    return all(isinstance(each, Scalar) for each in members(type))


def is_integer(type: Type) -> bool:
    """Whether `operator.index` takes it."""
    if isinstance(type, Array):
        return type.ndim == 0 and type.dtype.kind in "iu"
    return isinstance(type, Scalar) and type.dtype.kind in (
        "biu" if type.is_python else "iu"
    )


def list_numbers(type: Type) -> list[Scalar]:
    return [each for each in members(type) if isinstance(each, Scalar)]


def mismatch(expected: str, found: Type, hint: str) -> TypingError:
    return TypingError(f"expected {expected}, but this is {found}", hint)


def get_known(type: Type, what: str) -> Any:
    """Returns the value of a constant, or of a tuple of them."""
    if isinstance(type, Tuple):
        return tuple(get_known(item, what) for item in type.items)
    if isinstance(type, Record) and type.cls is slice:
        return slice(*(get_known(item, what) for item in type.items))
    if isinstance(type, Constant | Literal):
        return type.value
    raise TypingError(
        f"{what} must be known while compiling", "use a literal or a global"
    )
