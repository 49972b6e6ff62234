"""The scf dialect. Bounds and steps may be Python integers."""

from collections.abc import Callable, Iterable

from ._builder import create, new_block, types_of, values
from ._native import Operation, Type, Value
from ._operands import Index, as_list, as_value, as_values, split
from ._regions import Body, RegionOp, call_in_block
from ._types import index

__all__ = [
    "If",
    "While",
    "condition",
    "for_",
    "forall",
    "if_",
    "in_parallel",
    "parallel",
    "reduce",
    "while_",
    "yield_",
]


def yield_(*results: Value) -> None:
    create("scf.yield", results)


def for_(
    lower: Index, upper: Index, step: Index = 1, *, init: Iterable[Value] = ()
) -> RegionOp:
    """A serial loop. Its body gets the index, and then the carried values."""
    bounds = (lower, upper, step)
    type = next((bound.type for bound in bounds if isinstance(bound, Value)), index)
    init = values(init)
    operands = [*(as_value(bound, type) for bound in bounds), *init]
    body = new_block([type, *types_of(init)])
    return RegionOp(create("scf.for", operands, types_of(init), regions=[body]), yield_)


class If(RegionOp):
    """An `scf.if`. `with` fills `then`."""

    @property
    def then(self) -> Body:
        return self

    @property
    def else_(self) -> Body:
        if not self.operation.regions[1]:
            self.operation.attach(1, new_block([]))
        return Body(self.operation.regions[1][0], yield_)


def if_(condition: Value, results: Iterable[Type] = ()) -> If:
    regions = [[new_block([])], []]
    return If(create("scf.if", [condition], results, regions=regions), yield_)


class While(RegionOp):
    """An `scf.while`. `before` ends with `condition`, and `after` with `yield_`."""

    def __init__(self, operation: Operation) -> None:
        super().__init__(operation, yield_)
        self.before: Body = self
        self.after = Body(operation.regions[1][0], yield_)


def while_(init: Iterable[Value] = (), results: Iterable[Type] | None = None) -> While:
    """`results` are what `condition` forwards; by default, the types of `init`."""
    init = values(init)
    types = types_of(init) if results is None else list(results)
    regions = [new_block(types_of(init)), new_block(types)]
    return While(create("scf.while", init, types, regions=regions))


def condition(proceed: Value, *forwarded: Value) -> None:
    create("scf.condition", [proceed, forwarded])


def _space(*bounds: Index | Iterable[Index]) -> list[list[Index]]:
    """Lists the bounds of each dimension. A single one serves for all."""
    lists = [as_list(bound) for bound in bounds]
    rank = max(map(len, lists))
    if any(len(bound) not in (1, rank) for bound in lists):
        raise ValueError("the bounds and steps differ in their number of dimensions")
    return [bound if len(bound) == rank else bound * rank for bound in lists]


def parallel(
    lower: Index | Iterable[Index],
    upper: Index | Iterable[Index],
    step: Index | Iterable[Index] = 1,
    *,
    init: Iterable[Value] = (),
) -> RegionOp:
    """A parallel loop. Its body gets the indices; with `init`, it ends in `reduce`."""
    space = [as_values(bound) for bound in _space(lower, upper, step)]
    init = values(init)
    body = new_block(types_of(space[0]))
    loop = create("scf.parallel", [*space, init], types_of(init), regions=[body])
    return RegionOp(loop, reduce)


def reduce(*reductions: tuple[Value, Callable[[Value, Value], Value]]) -> None:
    """Gives each result a value and its combiner: `reduce((x, arith.addf))`."""
    regions = [
        call_in_block(combine, types_of([value, value]), "scf.reduce.return")[0]
        for value, combine in reductions
    ]
    create("scf.reduce", [value for value, _ in reductions], regions=regions)


def forall(
    lower: Index | Iterable[Index],
    upper: Index | Iterable[Index],
    step: Index | Iterable[Index] = 1,
    *,
    shared_outs: Iterable[Value] = (),
) -> RegionOp:
    """A parallel loop. Its body gets the indices, and then the shared tensors."""
    space = _space(lower, upper, step)
    dynamic, static = zip(*map(split, space), strict=True)
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    attributes = dict(zip(names, static, strict=True))
    outs = values(shared_outs)
    body = new_block([index] * len(space[0]) + types_of(outs))
    loop = create("scf.forall", [*dynamic, outs], types_of(outs), attributes, [body])
    return RegionOp(loop, in_parallel)


def in_parallel() -> Body:
    """Ends a `forall`. Its body holds the `tensor.parallel_insert_slice`s."""
    terminator = create("scf.forall.in_parallel", regions=[new_block([])])
    return RegionOp(terminator, lambda: None)
