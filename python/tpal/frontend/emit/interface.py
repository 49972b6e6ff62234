"""How values come from Python, and go back to it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from tpal._lowered import Leaf, join_words
from tpal._program import Layout
from tpal._rows import Row
from tpal.frontend.emit import casts, rows, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.plans import Instance
from tpal.types import (
    INT,
    Array,
    Constant,
    Container,
    Literal,
    Record,
    Scalar,
    Type,
    Union,
    WideInt,
)
from tpal.types.containers import walk


def _describe(type: Scalar | Array, unboxes: bool = False) -> Leaf:
    is_boxed = isinstance(type, Scalar) and not type.is_python and not unboxes
    return Leaf(str(type), type.dtype.name, is_boxed)


def _get_outer_type(array: Array) -> str:
    """An argument has no offset, and the identity layout if it is contiguous."""
    if array.layout == "C":
        return f"memref<{'?x' * array.ndim}{casts.stored_type(array.dtype)}>"
    return values.memref_type(array).replace(", offset: ?", "")


class Interface:
    """If it `unboxes`, NumPy's scalars go back as Python's, as they do in Numba."""

    def __init__(self, emitter: Emitter, unboxes: bool) -> None:
        self._emitter = emitter
        self._unboxes = unboxes
        self.parameters: dict[Ssa, Leaf] = {}
        self.results: list[tuple[Ssa, Leaf]] = []
        self.layout: Layout = None
        #: The rows of the containers among the parameters, by their positions.
        self.containers: dict[int, Row] = {}
        #: If not None, the result is the address of a list with one such row.
        self.result_row: Row | None = None

    def _take(self, type: str, leaf: Leaf) -> Ssa:
        parameter = self._emitter.fresh(type)
        self.parameters[parameter] = leaf
        return parameter

    def receive(self, type: Type) -> Value:
        emitter = self._emitter
        if isinstance(type, Record):
            return values.pack(type, [self.receive(item) for item in type.items])
        if isinstance(type, Container):
            row = rows.describe_for_python(type, self._unboxes)
            self.containers[len(self.parameters)] = row
            return Value(type, (self._take(values.HEADER, Leaf(str(type), "int64")),))
        if isinstance(type, Array):
            given = self._take(_get_outer_type(type), _describe(type))
            return Value(
                type, (values.relax(emitter, given, values.memref_type(type)),)
            )
        if isinstance(type, WideInt):
            low = self._take("i64", Leaf("int", "uint64"))
            return Value(
                type,
                (
                    low,
                    casts.resize(emitter, low, casts.UINT64, "i128"),
                    emitter.boolean(True),
                ),
            )
        if isinstance(type, Scalar):
            return Value(
                type, (self._take(casts.mlir_type(type.dtype), _describe(type)),)
            )
        return Value(type)

    def hold_parameters(self, instances: Iterable[Instance]) -> None:
        """Where arrays overlap, a container that has one may as well have all."""
        types = (type for each in instances for type in each.types.values())
        if any(isinstance(each, Container) for each in types):
            for each in self.parameters:
                if each.type.startswith("memref"):
                    rows.hold(self._emitter, each)

    def finish(self, result: Value) -> None:
        # Only the rows can say which of the host's objects an array is a view of.
        wanted = (Container, Array) if self.containers else Container
        if any(isinstance(each, wanted) for each in walk(result.type)):
            whole, self.result_row = rows.box(self._emitter, result, self._unboxes)
            result = Value(INT, (rows.hold(self._emitter, whole)[1],))
        self.layout = self.give(result)

    def _give_wide(self, value: Value, is_present: Ssa) -> Layout:
        emitter = self._emitter
        low, wide, is_exact = value.parts
        fits = emitter.both(
            is_exact,
            emitter.compare("sge", wide, -(2**63)),
            emitter.compare("slt", wide, 2**64),
        )
        emitter.check_if(
            is_present, fits, OverflowError, "the integer does not fit in 64 bits"
        )
        high = emitter.op("arith.shrsi", wide, emitter.integer(64, "i128"))
        self.results.append(
            (emitter.convert("arith.trunci", high, "i64"), Leaf("int", "int64"))
        )
        self.results.append((low, Leaf("int", "uint64")))
        return join_words, [None, None]

    def give(self, value: Value, is_present: Ssa | None = None) -> Layout:
        emitter, type = self._emitter, value.type
        is_present = is_present or emitter.boolean(True)
        if isinstance(type, Constant | Literal):
            is_unboxed = self._unboxes and isinstance(type.value, np.number | np.bool)
            return (
                type.value.item()
                if isinstance(type, Literal) and is_unboxed
                else type.value,
            )
        if isinstance(type, WideInt):
            return self._give_wide(value, is_present)
        if isinstance(type, Scalar | Array):
            self.results.append((value.ssa, _describe(type, self._unboxes)))
            is_derived = (
                isinstance(type, Scalar) and type.is_python and not type.is_weak
            )
            return (
                (type.cls, [None]) if isinstance(type, Scalar) and is_derived else None
            )
        if isinstance(type, Record):
            make = tuple if type.cls is tuple else rows.get_maker(type)
            return make, [self.give(x, is_present) for x in value.items]
        if isinstance(type, Union):
            self.results.append(
                (casts.to_stored(emitter, value.parts[0]), Leaf("tag", "uint8"))
            )
            return None, [
                self.give(
                    values.project(value, member),
                    emitter.select(
                        is_present,
                        values.is_one_of(emitter, value, [member]),
                        emitter.boolean(False),
                    ),
                )
                for member in type.members
            ]
        return (None,)
