"""What inference decides of a call, and emission carries out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from tpal._traits import Traits
from tpal.errors import KernelError
from tpal.frontend.ir.nodes import (
    Block,
    Call,
    For,
    Function,
    Global,
    Jump,
    Label,
    Node,
    Value,
)
from tpal.types import NEVER, Type

# An operand says how a plan comes by a value, from those that it is given.


class Given(NamedTuple):
    type: Type
    number: int


class Fixed(NamedTuple):
    """A constant, but for the arrays in it, which have these places in the trace."""

    type: Type
    arrays: tuple[int, ...] = ()


class Item(NamedTuple):
    type: Type
    whole: Operand
    number: int


class Member(NamedTuple):
    """A union that is known to have this type."""

    type: Type
    union: Operand


class Packed(NamedTuple):
    type: Type
    items: tuple[Operand, ...]


Operand: TypeAlias = Given | Fixed | Item | Member | Packed


class Forward(NamedTuple):
    """Does nothing but give the `operand`."""

    operand: Operand

    @property
    def result(self) -> Type:
        return self.operand.type


class Primitive(NamedTuple):
    """Calls `emit` with an emitter and the operands, to write ops for the result."""

    result: Type
    emit: Callable[..., Any]
    operands: tuple[Operand, ...] = ()


class Invoke(NamedTuple):
    result: Type
    instance: Instance
    operands: tuple[Operand, ...]


class Dispatch(NamedTuple):
    """Has a plan for each member of a union, or the message of a TypeError."""

    result: Type
    union: Operand
    cases: dict[Type, Plan | str]


Plan: TypeAlias = Forward | Primitive | Invoke | Dispatch


class Settings(NamedTuple):
    """What a function inherits from its caller."""

    #: None while nobody has chosen, which checks. True cannot be undone.
    boundscheck: bool | None
    #: Those of the innermost kernel, but for what it declares of its variables.
    traits: Traits

    def enter(self, kernel: Any) -> Settings:
        own = self.boundscheck or kernel._boundscheck
        traits = kernel._traits._replace(signatures=(), locals=())
        return Settings(self.boundscheck if own is None else own, traits)


#: These stand with the arrays from outside: the number of the running thread, and
#: a mark of the functions that print.
THREAD, OUTPUT = -1, -2


@dataclass(eq=False)
class Instance:
    """A function, for one list of types: its captures, and then its parameters."""

    function: Function
    parameters: tuple[Type, ...]
    settings: Settings
    types: dict[Value, Type] = field(default_factory=dict)
    plans: dict[Call | Global, Plan] = field(default_factory=dict)
    #: The labels that control can leave each block for, by the block's id.
    exits: dict[int, set[Label]] = field(default_factory=dict)
    #: The first reason why it cannot be compiled.
    error: KernelError | None = None
    callers: dict[Instance, None] = field(default_factory=dict)
    callees: dict[Instance, None] = field(default_factory=dict)
    #: The places in the trace of the arrays that it reads from outside.
    arrays: set[int] = field(default_factory=set)
    #: The same, and its callees, for each node that has any.
    uses: dict[Call | Global, set[int | Instance]] = field(default_factory=dict)

    @property
    def result(self) -> Type:
        return self.types.get(self.function.exit.parameters[0], NEVER)

    @property
    def is_numba(self) -> bool:
        """The library follows NumPy's rules, whoever calls it."""
        return self.settings.traits.is_numba and not self.function.is_library

    def get_failure(self, node: Node) -> Jump | None:
        """Returns the jump to a handler, if `node` may take one."""
        if not isinstance(node, Call) or not node.failure:
            return None
        return (
            None if isinstance(self.plans.get(node), Forward | None) else node.failure
        )

    def only_raises(self, block: Block) -> bool:
        return not self.exits[id(block)]

    def leaves_early(self, loop: For) -> bool:
        return bool(self.exits[id(loop.body)] - {loop.entry.label})


def find_reachable(roots: Iterable[Instance]) -> list[Instance]:
    found = dict.fromkeys(roots)
    pending = [*found]
    while pending:
        fresh = [each for each in pending.pop().callees if each not in found]
        found |= dict.fromkeys(fresh)
        pending += fresh
    return [*found]


def find_uses(
    instance: Instance, nodes: Iterable[Node]
) -> tuple[list[Instance], set[int]]:
    """Returns all that `nodes` may call, and the outside arrays that they may use."""
    uses = [
        x
        for node in nodes
        if isinstance(node, Call | Global)
        for x in instance.uses.get(node, ())
    ]
    callees = find_reachable(x for x in uses if isinstance(x, Instance))
    own = {x for x in uses if isinstance(x, int)}
    return callees, own.union(*(each.arrays for each in callees))
