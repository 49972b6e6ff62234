from collections.abc import Mapping, Sequence
from typing import TypeAlias, final

from ._errors import Diagnostic

_Point: TypeAlias = Block | Operation
_Position: TypeAlias = tuple[str, int, int, int, int]

@final
class Type:
    """Any MLIR type. A property that it does not have raises TypeError."""

    def __init__(self, text: str) -> None: ...
    @property
    def is_float(self) -> bool: ...
    @property
    def width(self) -> int:
        """The bits of an integer or float."""
    @property
    def element_type(self) -> Type:
        """That of a memref, tensor, vector or complex type."""
    @property
    def shape(self) -> tuple[int | None, ...]:
        """Here and in `strides` and `offset`, None stands for dynamic."""
    @property
    def strides(self) -> tuple[int | None, ...]: ...
    @property
    def offset(self) -> int | None: ...
    @property
    def inputs(self) -> tuple[Type, ...]:
        """Those of a function type."""
    @property
    def results(self) -> tuple[Type, ...]: ...

@final
class Attribute:
    """Any MLIR attribute."""

    def __init__(self, text: str) -> None: ...
    @property
    def value(self) -> bool | int | float | str | Type:
        """The number, string, symbol name or type that it holds."""

@final
class Value:
    """The result of an operation, or an argument of a block."""

    @property
    def type(self) -> Type: ...

@final
class Block:
    @property
    def arguments(self) -> tuple[Value, ...]: ...
    @property
    def operations(self) -> tuple[Operation, ...]: ...
    @property
    def terminated(self) -> bool:
        """Whether it ends with a terminator."""
    def add_argument(self, type: Type, /) -> Value: ...

@final
class Operation:
    @property
    def name(self) -> str: ...
    @property
    def operands(self) -> tuple[Value, ...]: ...
    @property
    def results(self) -> tuple[Value, ...]: ...
    @property
    def result(self) -> Value:
        """The only result."""
    @property
    def regions(self) -> tuple[tuple[Block, ...], ...]: ...
    @property
    def attributes(self) -> dict[str, Attribute]:
        """A copy of its attributes, properties included."""
    def set_attribute(self, name: str, attribute: Attribute, /) -> None: ...
    def attach(self, region: int, block: Block, /) -> None:
        """Moves a block made by `ir.region` to the end of a region."""
    def erase(self) -> None:
        """Takes it out of the module. Its results go out of scope."""

@final
class Storage:
    @staticmethod
    def empty(position: _Position, /) -> Storage: ...
    @staticmethod
    def parse(source: str | bytes, file: str, /) -> Storage: ...
    def run(self, pipeline: str, /) -> Storage: ...
    def root(self) -> Operation: ...
    def diagnostics(self) -> tuple[Diagnostic, ...]: ...
    def verify(self) -> None: ...
    def text(self, locations: bool, /) -> str: ...
    def bytecode(self) -> bytes: ...

def create(
    point: _Point,
    position: _Position,
    name: str,
    operands: Sequence[Sequence[Value]],
    results: Sequence[Type] | None,
    attributes: Mapping[str, Attribute],
    regions: Sequence[Sequence[Block]],
    successors: Sequence[Block],
    /,
) -> Operation: ...
def create_from_text(
    point: _Point, position: _Position, text: str, operands: Sequence[Value], /
) -> Operation: ...
def create_block(
    point: _Point, position: _Position, types: Sequence[Type], /
) -> Block: ...
def float_attribute(value: float, type: Type, /) -> Attribute: ...
def list_operations(dialect: str, /) -> dict[str, list[str]]: ...
