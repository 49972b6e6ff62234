"""The operations that stand for variables, closures, `and` and `or`."""

from __future__ import annotations

import functools

import numpy as np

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
from tpal.library.define import (
    TRUE,
    Choice,
    implements,
    intrinsic,
    is_array,
    is_number,
    is_record,
)
from tpal.library.generators import Comprehension, Generator
from tpal.library.machine import make_record, write_fold
from tpal.types import (
    NEVER,
    NONE,
    UNBOUND,
    Constant,
    Literal,
    Record,
    Type,
    Union,
    join,
    members,
)
from tpal.types.containers import walk
from tpal.types.unions import subtract

_is_iterator = is_record(
    enumerate,
    zip,
    reversed,
    np.ndindex,
    np.ndenumerate,
    np.nditer,
    Comprehension,
    Generator,
)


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
    for each in walk(type):
        if is_result != TRUE:
            refuse_snapshot(each)
        if _is_iterator(each):
            raise UnsupportedError(
                "an iterator or a generator cannot be kept in a variable",
                "use it where it is made, or pass it to `list`",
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


implements(Operation.RESHAPE, when=is_array)(lambda a, shape: a.reshape(shape))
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
