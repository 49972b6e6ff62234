"""Context managers that fill the regions of an operation."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from . import _builder
from ._native import Block, Operation, Type, Value

Yielded: TypeAlias = Value | Iterable[Value] | None


class Body:
    """`with body as arguments:` fills a block. An empty terminator is implied."""

    def __init__(self, block: Block, terminate: Callable[[], object]) -> None:
        self.block = block
        self._terminate = terminate

    def __enter__(self) -> tuple[Value, ...]:
        _builder.push(self.block)
        return self.block.arguments

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if kind is None and not self.block.terminated:
                self._terminate()
        finally:
            _builder.pop()


class RegionOp(Body):
    """An operation with regions. `with` fills the first."""

    def __init__(self, operation: Operation, terminate: Callable[[], object]) -> None:
        super().__init__(operation.regions[0][0], terminate)
        self.operation = operation

    @property
    def results(self) -> tuple[Value, ...]:
        return self.operation.results

    @property
    def result(self) -> Value:
        return self.operation.result


def call_in_block(
    function: Callable[..., Yielded], types: Iterable[Type], terminator: str
) -> tuple[Block, list[Type]]:
    """Makes a block that yields what `function` returns. Also gives those types."""
    with _builder.region(*types) as block:
        returned = function(*block.arguments)
        yielded = [] if returned is None else _builder.values(returned)
        _builder.create(terminator, yielded)
    return block, _builder.types_of(yielded)
