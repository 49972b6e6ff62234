"""The linalg dialect, on tensors or memrefs.

Each named operation is a function: `matmul([a, b], c)`. It returns a new tensor
for each tensor among its outputs. Keywords are attributes.
"""

from collections.abc import Iterable
from typing import Literal, Protocol

from ._builder import create, create_from_text, new_block, types_of, values
from ._dialect import Dialect, check_attributes
from ._native import Attribute, Type, Value
from ._regions import RegionOp
from ._types import AttributeLike, attribute, dense_array, join

__all__ = ["broadcast", "generic", "index", "map", "reduce", "transpose", "yield_"]

_Values = Value | Iterable[Value]


class NamedOp(Protocol):
    def __call__(
        self, ins: _Values, outs: _Values, **attributes: AttributeLike
    ) -> tuple[Value, ...]: ...


def _tensor_types(outs: list[Value]) -> list[Type]:
    return [out.type for out in outs if str(out.type).startswith("tensor<")]


def _element_types(operands: list[Value]) -> list[Type]:
    shaped = ("memref<", "tensor<")
    types = types_of(operands)
    return [t.element_type if str(t).startswith(shaped) else t for t in types]


def _from_text(
    head: str, ins: list[Value], outs: list[Value], tail: str
) -> tuple[Value, ...]:
    """Goes through the parser, which alone can build a named op's region."""

    def group(operands: list[Value], first: int) -> str:
        names = (f"%{first + i}" for i in range(len(operands)))
        return f"({join(names)} : {join(types_of(operands))})"

    inputs = f"ins{group(ins, 0)}" if ins else ""
    text = f"{head} {inputs} outs{group(outs, len(ins))} {tail}"
    return create_from_text(text, ins + outs).results


def _named_op(name: str, known: list[str]) -> NamedOp | None:
    if "operandSegmentSizes" not in known or name == "linalg.pack":
        return None

    def function(
        ins: _Values, outs: _Values, **attributes: AttributeLike
    ) -> tuple[Value, ...]:
        check_attributes(name, attributes, known)
        # These two have syntax of their own.
        head = [name] + [
            f"{key} = {attribute(attributes.pop(key))}"
            for key in ("kind", "indexing_maps")
            if key in attributes
        ]
        head.append(str(attribute(attributes)))
        outs = values(outs)
        tail = f"-> ({join(types)})" if (types := _tensor_types(outs)) else ""
        return _from_text(" ".join(head), values(ins), outs, tail)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Makes a `{name}`, whose attributes are {known}."
    return function


_dialect = Dialect("linalg", _named_op)


def __getattr__(op: str) -> NamedOp:
    return _dialect.lookup(op)


def __dir__() -> list[str]:
    return _dialect.names(__all__)


def yield_(*results: Value) -> None:
    create("linalg.yield", results)


def index(dimension: int) -> Value:
    """The current index of one of the enclosing op's loops."""
    return create("linalg.index", attributes={"dim": dimension}).result


def _structured(
    name: str, ins: _Values, outs: _Values, attributes: dict[str, AttributeLike]
) -> RegionOp:
    ins, outs = values(ins), values(outs)
    body = new_block(_element_types(ins + outs))
    op = create(name, [ins, outs], _tensor_types(outs), attributes, [body])
    return RegionOp(op, yield_)


def generic(
    ins: _Values,
    outs: _Values,
    maps: Iterable[str],
    iterators: Iterable[Literal["parallel", "reduction"]],
) -> RegionOp:
    """Its body gets an element of each operand. A map reads "(i, j) -> (j)"."""
    attributes: dict[str, AttributeLike] = {
        "indexing_maps": [Attribute(f"affine_map<{text}>") for text in maps],
        "iterator_types": [Attribute(f"#linalg.iterator_type<{i}>") for i in iterators],
    }
    return _structured("linalg.generic", ins, outs, attributes)


def map(ins: _Values, out: Value) -> RegionOp:
    """Its body gets an element of each operand."""
    return _structured("linalg.map", ins, out, {})


def reduce(ins: _Values, outs: _Values, dimensions: Iterable[int]) -> RegionOp:
    """Its body gets an element of each input, and then the accumulators."""
    return _structured(
        "linalg.reduce", ins, outs, {"dimensions": dense_array(dimensions)}
    )


def transpose(
    input: Value, out: Value, permutation: Iterable[int]
) -> tuple[Value, ...]:
    tail = f"permutation = [{join(permutation)}]"
    return _from_text("linalg.transpose", values(input), values(out), tail)


def broadcast(input: Value, out: Value, dimensions: Iterable[int]) -> tuple[Value, ...]:
    """`dimensions` are those of `out` that `input` lacks."""
    tail = f"dimensions = [{join(dimensions)}]"
    return _from_text("linalg.broadcast", values(input), values(out), tail)
