"""The operations that stand for variables, closures, `and`, `or` and `raise`."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tpal._lowered import Formatted, Late
from tpal._trace import is_plain
from tpal.errors import UnsupportedError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.frontend.ir.nodes import Function
from tpal.frontend.ir.operations import Operation
from tpal.library.coercion import refuse_snapshot
from tpal.library.define import TRUE, Choice, intrinsic, is_number, is_record, mismatch
from tpal.library.generators import Comprehension, Generator
from tpal.library.machine import make_record, write_fold
from tpal.types import (
    NEVER,
    NONE,
    UNBOUND,
    Constant,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    Union,
    WideInt,
    join,
    members,
)
from tpal.types.unions import subtract

_is_iterator = is_record(
    enumerate, zip, reversed, np.ndindex, np.ndenumerate, Comprehension, Generator
)


def _walk(type: Type) -> Iterator[Type]:
    for member in members(type):
        yield member
        for item in dict.fromkeys(member.items) if isinstance(member, Record) else ():
            yield from _walk(item)


@intrinsic(Operation.READ, unions=True)
def _read(site: Site, type: Type, name: Constant) -> Choice:
    def emit(emitter: Emitter, given: Value, _: Value) -> Value:
        message = f"the local variable '{name.value}' has no value"
        emitter.check(
            emitter.negate(values.is_one_of(emitter, given, [UNBOUND])),
            UnboundLocalError,
            message,
        )
        return given

    return Primitive(subtract(type, UNBOUND), emit)


@intrinsic(Operation.KEEP, unions=True)
def _keep(site: Site, type: Type, changing: Constant, is_result: Type) -> Choice:
    for each in _walk(type):
        if is_result != TRUE:
            refuse_snapshot(each)
        if _is_iterator(each):
            raise UnsupportedError(
                "an iterator or a comprehension cannot be kept in a variable",
                "use it where it is made, or pass it to `np.array`",
            )
        if (
            changing.value
            and isinstance(each, Record)
            and isinstance(each.cls, Function)
        ):
            raise UnsupportedError(
                f"this function would not see later changes of `{changing.value}`",
                "pass that as an argument",
            )
    return Primitive(type, lambda _, given, *__: given)


intrinsic(Operation.CLOSURE, unions=True)(make_record)
intrinsic(Operation.ENTER)(
    lambda site, context: NONE if is_record(np.errstate)(context) else None
)


def _plan_short_circuit(decisive: bool, first: Type, second: Type) -> Choice:
    """The result is `first` if its truth is `decisive`."""

    def may_decide(type: Type) -> bool:
        is_known = isinstance(type, Literal) or (
            isinstance(type, Constant) and is_plain(type.value)
        )
        return not is_known or bool(vars(type)["value"]) == decisive

    kept = (
        join(*filter(may_decide, members(first)))
        if UNBOUND in members(second)
        else NEVER
    )
    result = join(kept, subtract(second, UNBOUND))

    def select(emitter: Emitter, is_decided: Ssa, a: Value, b: Value) -> Value:
        rows = (values.convert(emitter, each, result).parts for each in (a, b))
        return Value(
            result,
            tuple(
                emitter.select(is_decided, *pair) for pair in zip(*rows, strict=True)
            ),
        )

    def combine(emitter: Emitter, a: Value, b: Value) -> Value:
        holds = values.cast(emitter, a, casts.BOOL)
        return select(emitter, holds if decisive else emitter.negate(holds), a, b)

    def emit(emitter: Emitter, a: Value, b: Value) -> Value:
        if kept == NEVER or second == UNBOUND:
            return a if second == UNBOUND else b
        if not is_number(first) or not is_number(result):
            return select(emitter, values.is_one_of(emitter, b, [UNBOUND]), a, b)
        if emitter.pranges and isinstance(result, Union):
            return write_fold(
                emitter, result, a, b, functools.partial(combine, emitter)
            )
        return combine(emitter, a, b)

    return Primitive(result, emit)


intrinsic(Operation.AND, unions=True)(
    lambda site, a, b: _plan_short_circuit(False, a, b)
)
intrinsic(Operation.OR, unions=True)(lambda site, a, b: _plan_short_circuit(True, a, b))


@intrinsic(Operation.FORMAT, unions=True)
def _format(site: Site, *items: Type) -> Choice:
    result = Record(items, Formatted)
    return Primitive(result, lambda _, *given: values.pack(result, given))


class _Argument(NamedTuple):
    """What a `Failure` has for a value, if the `condition` holds."""

    condition: Ssa
    shown: object
    words: list[Ssa]


def _describe_number(
    emitter: Emitter, number: Value, type: Scalar
) -> tuple[object, list[Ssa]]:
    if type.is_integer:
        return Late(type.cls, "u8" if type.dtype.kind == "u" else "i8"), [
            values.cast(emitter, number, casts.INT64)
        ]
    is_complex = type.dtype.kind == "c"
    parts = (
        casts.split_complex(emitter, values.cast(emitter, number, np.dtype("D")))
        if is_complex
        else [values.cast(emitter, number, casts.FLOAT64)]
    )
    return Late(type.cls, "c16" if is_complex else "f8"), [
        emitter.convert("arith.bitcast", x, "i64") for x in parts
    ]


def _describe(emitter: Emitter, value: Value) -> Iterator[_Argument]:
    for type in members(value.type):
        holds, own = (
            values.is_one_of(emitter, value, [type]),
            values.project(value, type),
        )
        if isinstance(type, Constant | Literal):
            yield _Argument(holds, type.value, [])
        elif isinstance(type, WideInt):
            is_large = emitter.compare("sge", own.parts[1], 2**63)
            for sign, condition in ("u8", is_large), ("i8", emitter.negate(is_large)):
                yield _Argument(
                    emitter.select(holds, condition, emitter.boolean(False)),
                    Late(int, sign),
                    [own.parts[0]],
                )
        elif isinstance(type, Scalar):
            yield _Argument(holds, *_describe_number(emitter, own, type))
        else:
            for items in itertools.product(
                *(_describe(emitter, item) for item in own.items)
            ):
                shown: Any = tuple(item.shown for item in items)
                yield _Argument(
                    emitter.select(
                        holds,
                        emitter.both(*(item.condition for item in items)),
                        emitter.boolean(False),
                    ),
                    Formatted(shown[0], shown[1:])
                    if is_record(Formatted)(type)
                    else shown,
                    [word for item in items for word in item.words],
                )


@intrinsic(Operation.RAISE)
def _raise(site: Site, exception: Type) -> Choice:
    cls = (
        exception.value
        if isinstance(exception, Constant)
        else getattr(exception, "cls", None)
    )
    if not isinstance(cls, type) or not issubclass(cls, BaseException):
        raise mismatch(
            "an exception class, or a call of one",
            exception,
            "write `raise ValueError(...)`",
        )
    for each in itertools.islice(_walk(exception), 1, None):
        if not isinstance(each, Constant | Scalar | Tuple) and not is_record(Formatted)(
            each
        ):
            raise mismatch(
                "a number, a string or a tuple", each, "give its shape, or an item"
            )
        if isinstance(each, Constant):
            site.traced.pin(each.value)

    def emit(emitter: Emitter, given: Value) -> None:
        if isinstance(exception, Constant):
            return emitter.fail(cls)
        *others, last = _describe(emitter, given)
        for condition, shown, words in (
            *others,
            last._replace(condition=emitter.boolean(True)),
        ):
            assert isinstance(shown, tuple)
            emitter.check(emitter.negate(condition), cls, *shown, words=words)

    return Primitive(NEVER, emit)
