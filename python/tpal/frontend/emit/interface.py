"""How values come from Python, and go back to it."""

from __future__ import annotations

import functools

from tpal._lowered import Leaf, build_tuple, join_words
from tpal._program import Layout
from tpal.errors import TypingError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.types import (
    NEVER,
    Array,
    Constant,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    Union,
    WideInt,
)


def _describe(type: Scalar | Array) -> Leaf:
    return Leaf(
        str(type), type.dtype.name, isinstance(type, Scalar) and not type.is_python
    )


def _get_outer_type(array: Array) -> str:
    """An argument has no offset, and the identity layout if it is contiguous."""
    if array.layout == "C":
        return f"memref<{'?x' * array.ndim}{casts.stored_type(array.dtype)}>"
    return values.memref_type(array).replace(", offset: ?", "")


class Interface:
    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter
        self.parameters: dict[Ssa, Leaf] = {}
        self.results: list[tuple[Ssa, Leaf]] = []

    def _take(self, type: str, leaf: Leaf) -> Ssa:
        parameter = self._emitter.fresh(type)
        self.parameters[parameter] = leaf
        return parameter

    def receive(self, type: Type) -> Value:
        emitter = self._emitter
        if isinstance(type, Record):
            return values.pack(type, [self.receive(item) for item in type.items])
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
            return (type.value,)
        if isinstance(type, WideInt):
            return self._give_wide(value, is_present)
        if isinstance(type, Scalar | Array):
            self.results.append((value.ssa, _describe(type)))
            is_derived = (
                isinstance(type, Scalar) and type.is_python and not type.is_weak
            )
            return (
                (type.cls, [None]) if isinstance(type, Scalar) and is_derived else None
            )
        if isinstance(type, Tuple):
            make = (
                tuple if type.cls is tuple else functools.partial(build_tuple, type.cls)
            )
            return make, [self.give(item, is_present) for item in value.items]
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
        if type == NEVER:
            return (None,)
        raise TypingError(
            f"a kernel cannot return a {type} to Python",
            "return numbers, arrays, None, or tuples of them",
        )
