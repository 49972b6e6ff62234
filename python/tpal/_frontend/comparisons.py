"""Truth, equality, order and membership, for values of every sort."""

from __future__ import annotations

import ast
from functools import partial

from tpal._frontend import casts, integers, memory, operators, sequences
from tpal._frontend.elementwise import as_array, as_lazy, map_elements, traverse
from tpal._frontend.machine import FALSE, ZERO, Number, literal
from tpal._frontend.parallel import OR
from tpal._frontend.regions import branch
from tpal._frontend.values import Array, Lazy, Record, Value, as_index, describe
from tpal._types import Constant
from tpal.errors import TypingError, UnsupportedError


def truth(value: Value) -> Number:
    """`bool(value)`"""
    if isinstance(value, Number):
        return casts.truth(value)
    if isinstance(value, Constant):
        return literal(bool(value.value))
    if isinstance(value, Record):
        is_sized = value.is_sequence or value.cls is range
        return sequences.length(value) > 0 if is_sized else literal(True)
    if not value.ndim:
        return casts.truth(memory.load(as_array(value), ()))
    raise TypingError(
        "the truth value of an array is ambiguous", "use `.any()`, `.all()` or `.size`"
    )


def _identical(a: Value, b: Value) -> Number:
    if isinstance(a, Constant) or isinstance(b, Constant):
        return literal(a == b)
    if isinstance(a, Number) and isinstance(b, Number) and b.type == FALSE.type:
        return a.eq(b) if a.type == b.type else FALSE
    raise UnsupportedError(
        "`is` works only with None, True, False, functions and types", "use `==`"
    )


def _contains(container: Value, item: Value) -> Number:
    if isinstance(container, Record) and container.is_sequence:
        found = FALSE
        for each in container.items:
            found |= truth(compare(ast.Eq, item, each))
        return found
    if isinstance(container, Record) and container.cls is range:
        start, _, step = container.items
        steps, rest = integers.divide(as_index(item) - start, step)
        return rest.eq(0) & (steps >= ZERO) & (steps < sequences.length(container))
    if isinstance(container, Array | Lazy):
        matches = as_lazy(compare(ast.Eq, container, item))
        result: Number = traverse(matches.shape, matches, lambda _, x: x, OR, FALSE)
        return result.as_weak()
    raise TypingError(
        f"cannot look for an item in {describe(container)}",
        "use a tuple, a range or an array",
    )


def _lexicographic(
    op: type[ast.cmpop], a: tuple[Value, ...], b: tuple[Value, ...]
) -> Number:
    if not a or not b:
        return literal(operators.OPERATORS[op].python(len(a), len(b)))
    return branch(
        truth(compare(ast.Eq, a[0], b[0])),
        lambda: _lexicographic(op, a[1:], b[1:]),
        lambda: truth(compare(op, a[0], b[0])),
    )


def compare(op: type[ast.cmpop], a: Value, b: Value) -> Value:
    if op in (ast.Is, ast.IsNot):
        return _identical(a, b) if op is ast.Is else ~_identical(a, b)
    if op in (ast.In, ast.NotIn):
        return _contains(b, a) if op is ast.In else ~_contains(b, a)
    if any(isinstance(each, Array | Lazy) for each in (a, b)):
        a, b = sequences.as_operand(a), sequences.as_operand(b)
    match a, b:
        case Number() | Array() | Lazy(), Number() | Array() | Lazy():
            return map_elements(partial(operators.binary, op), a, b)
        case Record(), Record() if (
            a.is_sequence and b.is_sequence and (a.cls is list) == (b.cls is list)
        ):
            return _lexicographic(op, a.items, b.items)
        case (Constant(), _) | (_, Constant()) if op in (ast.Eq, ast.NotEq):
            objects = [getattr(each, "value", each) for each in (a, b)]
            is_equal = type(a) is type(b) and objects[0] == objects[1]
            return literal(bool(is_equal) == (op is ast.Eq))
    raise TypingError(
        f"{describe(a)} cannot be compared with {describe(b)}",
        "compare two numbers, arrays or tuples",
    )
