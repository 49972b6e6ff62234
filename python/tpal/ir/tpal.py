"""The tpal dialect. Handlers, combiners and callees are given by name."""

from collections.abc import Callable, Iterable
from typing import Literal

from . import _types
from ._builder import create, new_block, types_of, values
from ._native import Type, Value
from ._operands import Index, as_value, as_values
from ._regions import RegionOp, Yielded, call_in_block
from ._types import attribute, i32, index, symbol

__all__ = [
    "fork",
    "join",
    "join_record_type",
    "jralloc",
    "jtppt",
    "loop",
    "mark",
    "par",
    "prppt",
    "yield_",
]


def yield_(*results: Value) -> None:
    create("tpal.yield", results)


def par(*branches: Callable[[], Yielded]) -> tuple[Value, ...]:
    """Fork-join. Each function builds a branch, and returns what it yields."""
    built = [call_in_block(branch, [], "tpal.yield") for branch in branches]
    results = [type for _, types in built for type in types]
    return create("tpal.par", (), results, regions=[b for b, _ in built]).results


def prppt() -> None:
    """A place where a heartbeat may be taken."""
    create("tpal.prppt")


def jtppt(
    policy: Literal["assoc", "assoc_comm"],
    lhs: Value,
    rhs: Value,
    combine: Callable[[Value, Value], Value],
) -> Value:
    """Combines two partial results, and promises that `combine` obeys `policy`."""
    policies = ("assoc", "assoc_comm")
    if policy not in policies:
        raise ValueError(f"the policy is one of {policies}, not {policy!r}")
    attributes = {"policy": attribute(policies.index(policy), i32)}
    body, _ = call_in_block(combine, types_of([lhs, rhs]), "tpal.yield")
    return create("tpal.jtppt", [lhs, rhs], [lhs.type], attributes, [body]).result


def loop(
    begin: Index,
    end: Index,
    handler: str,
    handler_operands: Iterable[Value] = (),
    *,
    extents: Iterable[Index] = (),
    init: Iterable[Value] = (),
) -> RegionOp:
    """A loop that `handler` may split. Its body gets coordinates, then `init`."""
    sizes, init = as_values(extents), values(init)
    operands = [[as_value(begin)], [as_value(end)], sizes, handler_operands, init]
    body = new_block([index] * (1 + len(sizes)) + types_of(init))
    attributes = {"handler": symbol(handler)}
    op = create("tpal.loop", operands, types_of(init), attributes, [body])
    return RegionOp(op, yield_)


def mark(
    handler: str, handler_operands: Iterable[Value] = (), results: Iterable[Type] = ()
) -> RegionOp:
    """Keeps the work that `handler` would fork latent while its body runs."""
    attributes = {"handler": symbol(handler)}
    op = create("tpal.mark", handler_operands, results, attributes, [new_block([])])
    return RegionOp(op, yield_)


def join_record_type(partials: Iterable[Type] = ()) -> Type:
    """A record of tasks that each return `partials`."""
    types = _types.join(partials)
    return Type(f"!tpal.join_record<{types}>" if types else "!tpal.join_record")


def jralloc(
    partials: Iterable[Type] = (),
    combiner: str | None = None,
    combiner_operands: Iterable[Value] = (),
) -> Value:
    """A join record with no tasks."""
    attributes = {} if combiner is None else {"combiner": symbol(combiner)}
    type = join_record_type(partials)
    return create("tpal.jralloc", combiner_operands, [type], attributes).result


def fork(record: Value, callee: str, operands: Iterable[Value] = ()) -> None:
    """Adds the task `callee(*operands)` to `record`."""
    create("tpal.fork", [record, operands], attributes={"callee": symbol(callee)})


def join(
    record: Value, *partials: Value, else_: Callable[[], Yielded] | None = None
) -> tuple[Value, ...]:
    """Folds the tasks' results onto `partials`, or runs `else_` if there is no task."""
    if else_ is None:
        return create(
            "tpal.join", [record, partials], types_of(partials), regions=[[]]
        ).results
    block, types = call_in_block(else_, [], "tpal.yield")
    return create("tpal.join", [record, partials], types, regions=[block]).results
