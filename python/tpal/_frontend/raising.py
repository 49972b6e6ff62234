"""Raising an exception whose arguments are not known until the kernel runs.

A `cf.assert` has a fixed message. So the kernel first fails its own call with a
message that it has written itself, which is the assertion's with the numbers
added. The first failure is the one that is reported.
"""

from __future__ import annotations

from typing import NoReturn

import numpy as np

from tpal import ir
from tpal._frontend import buffers, emit, integers, memory
from tpal._frontend.casts import cast
from tpal._frontend.machine import (
    FLOAT64,
    INT8,
    INT64,
    ONE,
    ZERO,
    Number,
    fail,
    literal,
    parts,
)
from tpal._frontend.regions import for_loop
from tpal._frontend.values import Record, Value, mismatch
from tpal._lowered import WORD_LETTERS, Failure, Late
from tpal._types import Constant
from tpal.errors import Span


def _words(number: Number) -> list[Number]:
    if number.is_integer:
        return [cast(number, INT64)]
    floats = parts(number)[: 1 + (number.dtype.kind == "c")]
    bits = (emit.op("arith.bitcast", [cast(x, FLOAT64).ssa], ir.i64) for x in floats)
    return [Number(each, INT64) for each in bits]


def as_argument(value: Value, late: list[Number]) -> object:
    """Returns `value` as a `Failure` has it, and adds its numbers to `late`."""
    if isinstance(value, Constant):
        return value.value
    if isinstance(value, Record) and value.is_sequence:
        return tuple(as_argument(item, late) for item in value.items)
    if not isinstance(value, Number):
        raise mismatch(
            "a number, a string or a tuple", value, "give its shape, or an item"
        )
    if value.constant is not None:
        return value.type.python_type(value.constant)
    late.append(value)
    return Late(value.type)


def raise_with(failure: Failure, late: list[Number], span: Span) -> NoReturn:
    if not late:
        fail(failure.cls, *failure.args)
    words = [word for number in late for word in _words(number)]
    place = f"{span.filename}:{span.lineno}:{span.start + 1}"
    head = f"{place}: error: assertion failed: ".encode(errors="replace")
    tail = f" {emit.failure_message(failure)}\0".encode()
    text = np.frombuffer(head + bytes(WORD_LETTERS * len(words)) + tail, INT8)
    size, table = literal(len(text)), memory.constant_table(text)
    # It has to outlive this frame. The host frees what a failed call leaves.
    place_in_heap = memory.Strided(buffers.on_heap(INT8, size), ZERO, (ONE,))
    message = memory.make_view(place_in_heap, INT8, [size], "C", frozenset())

    def copy(at: Number, nothing: tuple[()]) -> tuple[()]:
        memory.store(message, [at], memory.load(table, [at]))
        return nothing

    for_loop(ZERO, size, (), copy, is_cold=True)
    for number, word in enumerate(words):
        for digit in range(WORD_LETTERS):
            nibble = integers.shift_right(word, word.like(4 * digit)) & 15
            at = literal(len(head) + WORD_LETTERS * number + digit)
            memory.store(message, [at], cast(nibble + ord("a"), INT8))
    signature = ir.function_type([ir.i64], [ir.i32])
    callee = emit.current().body.output.declare(
        "tpal_interrupt", "func.func", lambda: {"function_type": signature}
    )
    emit.op(
        "func.call", [memory.base_address(message.memref).ssa], ir.i32, callee=callee
    )
    fail(failure.cls, *failure.args)
