"""The public function of a kernel, which has the interface that `Lowered` states."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tpal import _types, ir
from tpal._frontend import emit, passing
from tpal._frontend.emit import Body, Scope, Ssa
from tpal._frontend.functions import OUTSIDE, Instance, Program, symbol_stem
from tpal._frontend.kinds import ArrayKind, Kind, NumberKind, any_number, leaves
from tpal._frontend.machine import Number, mlir_type
from tpal._frontend.memory import plain_memref_type
from tpal._frontend.regions import build
from tpal._frontend.units import Unit
from tpal._frontend.values import (
    Array,
    Record,
    describe,
    make_tuple,
    memref_type,
    stored_dtype,
)
from tpal._lowered import Lowered
from tpal.errors import TypingError


def _kind_of(type: _types.Type) -> Kind:
    if isinstance(type, _types.Scalar):
        return any_number(type)
    if isinstance(type, _types.Array):
        return ArrayKind(*type, OUTSIDE)
    if isinstance(type, _types.Tuple):
        return Record(type.cls, tuple(map(_kind_of, type.items)))
    return type


def _type_of(value: Any) -> _types.Type:
    if isinstance(value, Number):
        return value.type
    if isinstance(value, Array):
        return _types.Array(
            value.dtype, value.ndim, value.layout if value.layout in ("C", "F") else "A"
        )
    if isinstance(value, Record) and value.is_sequence and value.cls is not list:
        return _types.Tuple(tuple(map(_type_of, value.items)), value.cls)
    if isinstance(value, _types.Constant):
        return value
    raise TypingError(
        f"a kernel cannot return a {describe(value)} to Python",
        "return numbers, arrays, None, or tuples of them",
    )


def _receive(scope: Scope, slot: NumberKind | ArrayKind) -> Ssa:
    if isinstance(slot, NumberKind):
        return scope.add_argument(mlir_type(slot.type.dtype), 0)
    type = plain_memref_type(slot.dtype, "?x" * slot.ndim)
    if slot.layout != "C":
        strides = [1 if slot.layout == "F" else None] + [None] * (slot.ndim - 1)
        element = mlir_type(stored_dtype(slot.dtype))
        type = ir.memref_type([None] * slot.ndim, element, strides)
    inner = memref_type(slot.dtype, slot.ndim, slot.layout)
    return emit.op("memref.cast", [scope.add_argument(type, 0)], inner)


def _emit_entry(program: Program, instance: Instance) -> tuple[str, _types.Type]:
    scope = Scope(Body(program.output))
    result_type: _types.Type = _types.NONE
    results: list[Ssa] = []
    with scope.active():
        operands = [
            _receive(scope, slot) for slot in passing.slots(instance.parameters)
        ]
        numbers = range(len(program.outside.arrays))
        arrays = [_receive(scope, instance.array_kind(number)) for number in numbers]
        operands += [arrays[number] for number in instance.arrays]
        result = build(scope, lambda: program.emit_call(instance, (), operands)).result
        if result is not None:
            result_type = _type_of(result)
            passed = [
                leaf for leaf in leaves(result) if isinstance(leaf, Number | Array)
            ]
            results = [x.ssa if isinstance(x, Number) else x.memref for x in passed]
        emit.ops("func.return", results)
    symbol = f"{symbol_stem(instance.unit.name)}.entry"
    program.add_function(
        symbol, scope, [each.value.type for each in results], is_public=True
    )
    program.add_callees(scope)
    return symbol, result_type


def lower_unit(
    program: Program, unit: Unit, types: Sequence[_types.Type], boundscheck: bool
) -> Lowered:
    parameters = make_tuple(), *map(_kind_of, types)
    instance = program.instantiate(unit, parameters, boundscheck)
    with ir.location(*instance.location):
        symbol, result = _emit_entry(program, instance)
    return Lowered(
        program.output.module,
        symbol,
        result,
        tuple(program.outside.arrays),
        tuple(program.output.failures),
        program.outside.dependencies,
    )
