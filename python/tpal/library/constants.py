"""What is known while compiling: None, strings, dtypes, and the classes of values."""

from __future__ import annotations

import array
import enum
import functools
import itertools
import operator
from collections.abc import Callable
from types import FunctionType, GeneratorType, NoneType
from typing import Any

import numpy as np

from tpal._trace import is_plain
from tpal.errors import TypingError
from tpal.frontend.emit import values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.outside import type_of_constant
from tpal.frontend.infer.plans import Primitive
from tpal.frontend.ir.nodes import Function
from tpal.frontend.ir.operations import Wish
from tpal.library.define import Choice, get_known, intrinsic, is_number, mismatch
from tpal.library.generators import Comprehension, Generator
from tpal.types import (
    BOOL,
    NONE,
    Array,
    Constant,
    Container,
    Literal,
    Record,
    Scalar,
    Type,
    Union,
    members,
)
from tpal.types.objects import Buffer
from tpal.types.records import Bundle


def get_class(type: Type) -> Any:
    """Returns the class that a value of `type` has in Python."""
    if isinstance(type, Constant):
        return type.value.__class__
    if isinstance(type, Array):
        return np.ndarray
    if isinstance(type, Bundle):
        return np.ndarray if type.is_array else type.dtype.type
    assert isinstance(type, Scalar | Record | Container), type
    if isinstance(type.cls, Function | Wish):
        return range if isinstance(type.cls, Wish) else FunctionType
    return {Comprehension: list, Generator: GeneratorType}.get(type.cls, type.cls)


def _get_true_class(type: Type) -> Any:
    cls = get_class(type)
    if issubclass(cls, Buffer):
        raise TypingError(
            "a kernel does not know the class of a buffer", "pass `np.asarray()` of it"
        )
    return cls


def plan_test(value: Type, holds: Callable[[Type], bool]) -> Choice:
    """Plans a test that the type of the first operand decides."""
    wanted = [*filter(holds, members(value))]
    if len(wanted) in (0, len(members(value))):
        return Literal(bool(wanted))
    return Primitive(
        BOOL,
        lambda emitter, *given: values.is_one_of(
            emitter, next(x for x in given if x.type == value), wanted
        ),
    )


intrinsic(type)(lambda site, x, /: Constant(_get_true_class(x)))
intrinsic(np.isscalar, unions=True)(
    lambda site, element: plan_test(
        element, lambda x: is_number(x) or get_class(x) is str
    )
)


@intrinsic(isinstance, unions=True)
def _isinstance(site: Site, x: Type, classes: Type, /) -> Choice:
    wanted = get_known(classes, "a class")
    try:
        issubclass(object, wanted)
    except TypeError:
        raise mismatch("a class", classes, "pass a class, or a tuple of them") from None
    may_be_buffer = any(
        issubclass(each, wanted) for each in (bytes, bytearray, memoryview, array.array)
    )

    def holds(own: Type) -> bool:
        is_ruled_out = issubclass(get_class(own), Buffer) and not may_be_buffer
        return not is_ruled_out and issubclass(_get_true_class(own), wanted)

    return plan_test(x, holds)


@intrinsic(operator.is_, unions=True)
def _is(site: Site, a: Type, b: Type, /) -> Choice:
    for known, other in (a, b), (b, a):
        if isinstance(known, Constant):
            return plan_test(other, known.__eq__)
    if isinstance(a, Union) or isinstance(b, Union):
        return None
    if get_class(a) is not get_class(b):
        return Literal(False)
    if get_class(a) is bool or (isinstance(a, Scalar) and issubclass(a.cls, enum.Enum)):
        return site.call(operator.eq, a, b)
    raise TypingError(f"a {a} has no identity in a kernel", "compare with `==`")


def _is_plain(type: Type) -> bool:
    return isinstance(type, Constant) and is_plain(type.value)


def _evaluate(function: Callable[..., Any], *arguments: object) -> Type:
    try:
        return type_of_constant(function(*arguments))
    except (LookupError, TypeError, ValueError) as error:
        raise TypingError(
            str(error).partition("\n")[0], "check the arguments"
        ) from None


def _define_equality(function: Callable[..., Any]) -> None:
    @intrinsic(function)
    def choose(site: Site, a: Type, b: Type) -> Choice:
        if (
            isinstance(a, Array)
            or isinstance(b, Array)
            or not (_is_plain(a) or _is_plain(b))
        ):
            return None
        if isinstance(a, Constant) and isinstance(b, Constant):
            return (
                _evaluate(function, a.value, b.value)
                if _is_plain(a) and _is_plain(b)
                else None
            )
        return Literal(function is operator.ne)


def _define_equality_of_unions(function: Callable[..., Any], predicate: str) -> None:
    """A plan for each pair of strings would be too many."""

    @intrinsic(function, unions=True)
    def choose(site: Site, a: Type, b: Type) -> Choice:
        every = [*dict.fromkeys((*members(a), *members(b)))]
        is_named = all(get_class(x) in (str, NoneType) for x in every)
        if not (isinstance(a, Union) and isinstance(b, Union) and is_named):
            return None

        def emit(emitter: Emitter, *given: Value) -> Ssa:
            numbers = (
                values.choose(emitter, x, lambda own: emitter.integer(every.index(own)))
                for x in given
            )
            return emitter.compare(predicate, *numbers)

        return Primitive(BOOL, emit)


def _define_on_strings(function: Callable[..., Any]) -> None:
    @intrinsic(function)
    def choose(site: Site, *types: Type) -> Choice:
        if (
            not types
            or not isinstance(types[0], Constant)
            or type(types[0].value) is not str
        ):
            return None
        return _evaluate(
            function, *(get_known(each, "an operand of a string") for each in types)
        )


for _function in operator.eq, operator.ne:
    _define_equality(_function)
    _define_equality_of_unions(_function, _function.__name__)
for _name in "add", "contains", "getitem", "lt", "le", "gt", "ge":
    _define_on_strings(getattr(operator, _name))
_define_on_strings(len)


def _get_example(type: Type) -> object:
    """Returns something of which NumPy says what it would of a value of `type`."""
    if isinstance(type, Scalar) and type.is_weak:
        return type.cls(0)
    return (
        type.dtype
        if isinstance(type, Scalar | Array | Bundle)
        else get_known(type, "a dtype")
    )


def _define_on_dtypes(function: Callable[..., Any]) -> None:
    # The same object must stand for the same call.
    cached = functools.lru_cache(maxsize=None, typed=True)(function)

    @intrinsic(function, unions=True)
    def choose(site: Site, *types: Type) -> Choice:
        results = {
            _evaluate(cached, *map(_get_example, case))
            for case in itertools.product(*map(members, types))
        }
        return results.pop() if len(results) == 1 else None


for _name in [
    "can_cast",
    "dtype",
    "finfo",
    "iinfo",
    "issubdtype",
    "promote_types",
    "result_type",
]:
    _define_on_dtypes(getattr(np, _name))


@intrinsic(np.errstate)
def _errstate(
    site: Site,
    *,
    all: Type = NONE,
    divide: Type = NONE,
    over: Type = NONE,
    under: Type = NONE,
    invalid: Type = NONE,
) -> Choice:
    if {get_known(x, "a mode") for x in (all, divide, over, under, invalid)} - {
        None,
        "ignore",
        "warn",
    }:
        raise TypingError(
            "in a kernel, `np.errstate` can only ignore errors",
            "test the result with `np.isfinite`",
        )
    return Record([], np.errstate)
