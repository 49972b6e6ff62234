"""`scf.parallel`, with reductions over trees of numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from tpal import ir
from tpal._frontend import buffers, emit, passing
from tpal._frontend.emit import Scope, Ssa
from tpal._frontend.kinds import (
    ArrayKind,
    Kind,
    NumberKind,
    Tree,
    generalize,
    join,
    require,
)
from tpal._frontend.machine import (
    ONE,
    Number,
    from_index,
    limits,
    make_complex,
    maximum,
    minimum,
    mlir_type,
    part_dtype,
    parts,
    typed_literal,
)
from tpal._frontend.regions import Arm, build, counter_bounds, settle
from tpal._frontend.ufuncs import add, fmax, fmin, multiply
from tpal._types import DType
from tpal.errors import UnsupportedError


class Reducer(NamedTuple):
    """An associative way to combine what the iterations contribute."""

    #: Gives the value from which an iteration starts, for the kind of the result.
    start: Callable[[Kind], Tree]
    combine: Callable[[Tree, Tree], Tree]


def _monoid(
    identity: Callable[[NumberKind], complex],
    combine: Callable[[Number, Number], Number],
) -> Reducer:
    return Reducer(lambda kind: typed_literal(identity(kind), *kind.type), combine)


def _lowest(kind: NumberKind) -> float:
    least = limits(kind.type.dtype)[0]
    return least if least == -inf else max(least, kind.bounds[0])


def _highest(kind: NumberKind) -> float:
    most = limits(kind.type.dtype)[1]
    return most if most == inf else min(most, kind.bounds[1])


SUM = _monoid(lambda kind: -0j if kind.type.dtype.kind == "c" else -0.0, add)
PRODUCT = _monoid(lambda _: 1, multiply)
AND = _monoid(lambda _: -1, operator.and_)
OR = _monoid(lambda _: 0, operator.or_)
XOR = _monoid(lambda _: 0, operator.xor)
MINIMUM = _monoid(_highest, minimum)
MAXIMUM = _monoid(_lowest, maximum)
MIN_NUMBER = _monoid(_highest, fmin)
MAX_NUMBER = _monoid(_lowest, fmax)


class _Packing:
    """Makes one MLIR value of a tree, since that is what `scf.reduce` takes."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.dtypes: list[DType] = []
        for slot in passing.slots(kind):
            if isinstance(slot, ArrayKind):
                raise UnsupportedError(
                    "a reduction cannot combine arrays",
                    "use a tuple of numbers, or give each iteration a row of its own",
                )
            self.dtypes.append(slot.type.dtype)
        self.fields = [
            mlir_type(field)
            for dtype in self.dtypes
            for field in ([part_dtype(dtype)] * 2 if dtype.kind == "c" else [dtype])
        ]
        self.type = emit.parse_type(
            f"!llvm.struct<({', '.join(map(str, self.fields))})>"
        )
        if len(self.dtypes) == 1:
            self.type = mlir_type(self.dtypes[0])

    def pack(self, tree: Tree) -> Ssa:
        values = passing.flatten(tree, self.kind, ends_region=False)
        if len(values) == 1:
            return values[0]
        numbers = map(Number, values, self.dtypes)
        fields = (
            f for n in numbers for f in (parts(n) if n.dtype.kind == "c" else [n])
        )
        struct = emit.op("llvm.mlir.poison", [], self.type)
        for number, field in enumerate(fields):
            position = ir.dense_array([number], ir.i64)
            struct = emit.op(
                "llvm.insertvalue", [struct, field.ssa], self.type, position=position
            )
        return struct

    def unpack(self, packed: Ssa) -> Tree:
        if len(self.dtypes) == 1:
            return passing.unflatten([packed], self.kind)
        fields = (
            emit.op(
                "llvm.extractvalue",
                [packed],
                type,
                position=ir.dense_array([number], ir.i64),
            )
            for number, type in enumerate(self.fields)
        )
        values = [
            make_complex(*(Number(next(fields), part_dtype(dtype)) for _ in "ri")).ssa
            if dtype.kind == "c"
            else next(fields)
            for dtype in self.dtypes
        ]
        return passing.unflatten(values, self.kind)


def _combiner(reducer: Reducer, kind: Kind) -> Arm:
    packing = _Packing(require(kind, "the result of this reduction"))
    scope = Scope(emit.current(), is_task=True)
    left, right = (scope.add_argument(packing.type, emit.anything()) for _ in range(2))
    return build(
        scope, lambda: reducer.combine(packing.unpack(left), packing.unpack(right))
    )


def parallel_loop(
    ranges: Sequence[tuple[Number, Number]],
    body: Callable[[list[Number], tuple[Tree, ...]], tuple[Tree, ...]],
    initial: tuple[Tree, ...] = (),
    reducers: Sequence[Reducer] = (),
    prange: int = 0,
) -> tuple[Tree, ...]:
    """Runs `body` at each point of `ranges`, and reduces what it returns.

    It is given the point, and the value from which each reduction starts.
    `prange` is the bit that stands for the loop in what values vary with.
    """

    def attempt(kinds: Kind) -> tuple[tuple[Arm, list[Arm]], Kind]:
        scope = Scope(emit.current(), repeats=True, is_task=True)
        scope.pranges |= prange

        def run_body() -> tuple[Tree, ...]:
            point = [
                from_index(
                    scope.add_argument(ir.index, prange | start.varies | stop.varies),
                    counter_bounds(start, stop),
                )
                for start, stop in ranges
            ]
            starts = [
                each.start(kind) for each, kind in zip(reducers, kinds, strict=True)
            ]
            return body(point, tuple(starts))

        arm = build(scope, run_body)
        combiners = list(map(_combiner, reducers, kinds))
        combined = tuple(generalize(each.result) for each in combiners)
        produced = generalize(arm.result)
        return (arm, combiners), combined if produced is None else join(
            produced, combined
        )

    (arm, combiners), kinds = settle(initial, attempt)
    packings = list(map(_Packing, kinds))
    for packing, combiner in zip(packings, combiners, strict=True):
        with combiner.scope.active():
            packed = packing.pack(combiner.result)
            buffers.release([])
            emit.ops("scf.reduce.return", [packed])
    with arm.scope.active():
        contributions = arm.result or [None] * len(packings)
        operands = list(map(_Packing.pack, packings, contributions))
        buffers.release([])
        emit.ops("scf.reduce", operands, regions=[each.scope for each in combiners])
    results = emit.ops(
        "scf.parallel",
        [
            [start.index for start, _ in ranges],
            [stop.index for _, stop in ranges],
            [ONE.index] * len(ranges),
            list(map(_Packing.pack, packings, initial)),
        ],
        [packing.type for packing in packings],
        None,
        [arm.scope],
        emit.anything(),
    )
    return tuple(map(_Packing.unpack, packings, results))
