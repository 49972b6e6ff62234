"""`raise`, `try`, and the f-strings that messages are made of."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tpal._lowered import Formatted, Late
from tpal.errors import UnsupportedError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.catching import EXCEPTION_WORDS
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.frontend.ir.operations import Operation
from tpal.library import memory
from tpal.library.define import Choice, get_known, intrinsic, is_record, mismatch
from tpal.types import (
    BOOL,
    NEVER,
    Array,
    Constant,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    WideInt,
    members,
)
from tpal.types.containers import walk


class Caught:
    """Its record holds the array in which a `try` has caught an exception."""


_WORDS = Array(casts.INT64, 1)
_CAUGHT = Record([_WORDS], Caught)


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
    if exception == _CAUGHT:
        return Primitive(NEVER, _raise_again)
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
    for each in itertools.islice(walk(exception), 1, None):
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


def _raise_again(emitter: Emitter, caught: Value) -> None:
    emitter.throw(
        [
            memory.load(emitter, caught.item(0), [at]).ssa
            for at in range(EXCEPTION_WORDS)
        ]
    )


@intrinsic(Operation.TRY)
def _try(site: Site) -> Choice:
    def emit(emitter: Emitter) -> Ssa:
        with emitter.catching(None):
            words = memory.allocate(emitter, _WORDS, [emitter.integer(EXCEPTION_WORDS)])
        for at in range(EXCEPTION_WORDS):
            memory.store(emitter, words, [at], emitter.integer(0))
        return words.ssa

    return Primitive(_CAUGHT, emit)


@intrinsic(Operation.MATCHES)
def _matches(site: Site, caught: Type, classes: Type) -> Choice:
    known = get_known(classes, "the class of an exception")
    wanted = known if isinstance(known, tuple) else (known,)
    if not all(isinstance(x, type) and issubclass(x, BaseException) for x in wanted):
        raise mismatch("an exception class", classes, "write `except ValueError:`")
    if fatal := {MemoryError, RecursionError, KeyboardInterrupt}.intersection(wanted):
        raise UnsupportedError(
            f"a kernel cannot catch {fatal.pop().__name__}", "catch it around the call"
        )

    def emit(emitter: Emitter, given: Value, _: Value) -> Ssa:
        number = memory.load(emitter, given.item(0), [0]).ssa
        callee = emitter.module.test_failure(wanted)
        return emitter.pure(f"func.call {callee}({number}) : (i64) -> i1", "i1")

    return Primitive(BOOL, emit)
