"""The nodes of the IR.

A block is a list of nodes, of which the last leaves it. Control only ever goes to
the end of an enclosing `Scope` or to the start of an enclosing loop, by a `Jump`
that passes the values of the variables. So `break`, `continue` and `return` are
all jumps.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from types import FunctionType
from typing import TypeAlias

from tpal.errors import Span


@dataclass(eq=False, slots=True)
class Value:
    #: The variable that holds it first, if any.
    name: str = ""


@dataclass(eq=False, slots=True)
class Label:
    parameters: list[Value] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Known:
    """A constant of the source, or a function that stands for some syntax."""

    result: Value
    value: object


@dataclass(eq=False, slots=True)
class Global:
    """A variable from outside the outermost function."""

    result: Value
    name: str
    span: Span


@dataclass(eq=False, slots=True)
class Call:
    result: Value
    callee: Value
    arguments: list[Value]
    span: Span
    #: The names of the last arguments.
    keywords: tuple[str, ...] = ()
    #: The positions of the arguments that have a `*`.
    starred: tuple[int, ...] = ()
    #: Whether the result only goes on to a `&` or a `%`, so may be of any size.
    is_reduced: bool = False
    #: The call that takes the result, if no variable holds that.
    consumer: Call | None = None
    #: Whether that is an operator which arrays apply to each element.
    feeds_operator: bool = False
    #: In a `try`: where control goes if it raises, and what records the exception.
    failure: Jump | None = None
    exception: Value | None = None


@dataclass(eq=False, slots=True)
class Scope:
    """Runs `body`. A jump to `label` goes on after it."""

    label: Label
    body: Block


@dataclass(eq=False, slots=True)
class Jump:
    label: Label
    arguments: list[Value]
    span: Span


@dataclass(eq=False, slots=True)
class If:
    condition: Value
    then: Block
    otherwise: Block
    span: Span


@dataclass(eq=False, slots=True)
class Loop:
    """Makes the jump `entry`. A jump to that label runs `body`."""

    entry: Jump
    body: Block


@dataclass(eq=False, slots=True)
class For:
    """As `Loop`, but `counter` takes each of the `positions`, a range with step 1.

    After the last of those, `done` runs in place of `body`.
    """

    entry: Jump
    positions: Value
    counter: Value
    body: Block
    done: Block
    #: The parameters that an iteration could only read past an empty inner loop.
    private: list[Value] = field(default_factory=list)
    #: The call in `body` that gives a `Step`, for an iterable that may change.
    probe: Call | None = None


@dataclass(eq=False, slots=True)
class Refusal:
    """Syntax that kernels do not have. It is an error only if it can be reached."""

    message: str
    hint: str
    span: Span


Node: TypeAlias = Known | Global | Call | Scope | Jump | If | Loop | For | Refusal
Block: TypeAlias = list[Node]


@dataclass(frozen=True, slots=True)
class Signature:
    """How arguments find parameters, which are in the order of `co_varnames`."""

    #: The positional parameters, then the keyword-only ones.
    names: tuple[str, ...]
    num_positional_only: int
    num_positional: int
    takes_rest: bool


@dataclass(eq=False, slots=True)
class Function:
    name: str
    span: Span
    signature: Signature
    #: The outermost function, whose globals and closure this one has too.
    owner: FunctionType
    is_nested: bool
    #: The variables of enclosing functions, which are passed ahead of the others.
    captures: list[Value] = field(default_factory=list)
    #: For a nested function, the parameters whose defaults the last capture holds.
    defaulted: tuple[str, ...] = ()
    parameters: list[Value] = field(default_factory=list)
    body: Block = field(default_factory=list)
    #: Returning is a jump to this.
    exit: Label = field(default_factory=lambda: Label([Value()]))

    @property
    def __name__(self) -> str:
        return "function"

    @property
    def is_library(self) -> bool:
        return is_library(self.owner)


def is_library(function: FunctionType) -> bool:
    return str(function.__module__).startswith("tpal.library")


def get_blocks(node: Node) -> tuple[Block, ...]:
    if isinstance(node, If):
        return node.then, node.otherwise
    if isinstance(node, For):
        return node.body, node.done
    return (node.body,) if isinstance(node, Scope | Loop) else ()


def flatten(block: Block) -> list[Node]:
    """Returns the nodes of `block` and of all within it, with all their jumps."""
    nodes = list(block)
    for node in nodes:
        if isinstance(node, Loop | For):
            nodes.append(node.entry)
        elif isinstance(node, Call) and node.failure:
            nodes.append(node.failure)
        for inner in get_blocks(node):
            nodes += inner
    return nodes
