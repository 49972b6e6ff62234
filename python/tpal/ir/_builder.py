"""Where new operations go, which source they come from, and how to make one."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

from . import _native
from ._errors import error
from ._native import Block, Operation, Type, Value
from ._types import AttributeLike, attribute

_T = TypeVar("_T")
_Position: TypeAlias = tuple[str, int, int, int, int]

# Each thread and coroutine has its own.
_points: ContextVar[tuple[Block | Operation, ...]] = ContextVar("points", default=())
_location: ContextVar[_Position | None] = ContextVar("location", default=None)


def push(point: Block | Operation) -> None:
    _points.set((*_points.get(), point))


def pop() -> None:
    _points.set(_points.get()[:-1])


def current_point() -> Block | Operation:
    if points := _points.get():
        return points[-1]
    raise error("there is nowhere to put this: build inside `with ir.Module():`")


def current_position() -> _Position:
    """That of the innermost `location`, or else the line that called this package."""
    if position := _location.get():
        return position
    frame = sys._getframe(1)
    while frame.f_back and (
        frame.f_globals.get("__package__") == __package__
        or frame.f_globals.get("__name__") == "contextlib"
    ):
        frame = frame.f_back
    line = frame.f_lineno or 0
    return frame.f_code.co_filename, line, 1, line, 1


@contextmanager
def location(
    file: str,
    line: int,
    column: int = 1,
    end_line: int | None = None,
    end_column: int | None = None,
) -> Iterator[None]:
    """Gives new operations this location, instead of the line that makes them."""
    token = _location.set((file, line, column, end_line or line, end_column or column))
    try:
        yield
    finally:
        _location.reset(token)


@contextmanager
def _inserting(point: Block | Operation, result: _T) -> Iterator[_T]:
    push(point)
    try:
        yield result
    finally:
        pop()


def inside(block: Block, *, at_start: bool = False) -> AbstractContextManager[Block]:
    """Puts new operations at the end of `block`, or before all that it has."""
    _expect(Block, [block])
    first = block.operations[:1] if at_start else ()
    return _inserting(first[0] if first else block, block)


def before(operation: Operation) -> AbstractContextManager[Operation]:
    """Puts new operations before `operation`."""
    _expect(Operation, [operation])
    return _inserting(operation, operation)


def new_block(argument_types: Iterable[Type]) -> Block:
    types = _expect(Type, argument_types)
    return _native.create_block(current_point(), current_position(), types)


def region(*argument_types: Type) -> AbstractContextManager[Block]:
    """Puts new operations in a new block, for a later `create` to take."""
    return inside(new_block(argument_types))


def _expect(kind: type[_T], items: _T | Iterable[_T]) -> list[_T]:
    """Lists one or more objects, with a better error than the bindings would give."""
    listed = list(items) if isinstance(items, Iterable) else [items]
    for item in listed:
        if not isinstance(item, kind):
            raise TypeError(f"expected an ir.{kind.__name__}, not {item!r}")
    return listed


def values(items: Value | Iterable[Value]) -> list[Value]:
    return _expect(Value, items)


def types_of(items: Value | Iterable[Value]) -> list[Type]:
    return [value.type for value in values(items)]


def create(
    name: str,
    operands: Iterable[Value | Iterable[Value]] = (),
    results: Iterable[Type] | None = None,
    attributes: Mapping[str, AttributeLike] | None = None,
    regions: Iterable[Block | Iterable[Block]] = (),
    successors: Iterable[Block] = (),
) -> Operation:
    """Makes any operation of any dialect.

    If it has operand segments, `operands` has a value or a list for each. `results`
    may be left out where MLIR can infer them. `regions` has a block or a list for
    each region, made by `region`.
    """
    return _native.create(
        current_point(),
        current_position(),
        name,
        [values(group) for group in operands],
        None if results is None else _expect(Type, results),
        {key: attribute(value) for key, value in (attributes or {}).items()},
        [_expect(Block, blocks) for blocks in regions],
        _expect(Block, successors),
    )


def create_from_text(text: str, operands: Sequence[Value]) -> Operation:
    """Makes an operation from its custom syntax, where %0, %1... are `operands`."""
    return _native.create_from_text(current_point(), current_position(), text, operands)
