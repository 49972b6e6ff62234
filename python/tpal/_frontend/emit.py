"""Where ops go: the module, the function and the region being built.

Regions are filled before the op that holds them exists. One that is never given
to an op is dropped, which is how a loop is tried again with wider types.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from tpal import ir
from tpal._lowered import Failure

if TYPE_CHECKING:
    from tpal._frontend.buffers import Buffer

#: The bit of `varies` for what is neither a prange's counter nor a parameter.
UNTRACKED = 1 << 31

#: The `depth` of a constant, which every region can use.
EVERYWHERE = -1

parse_type = cache(ir.Type)
parse_attribute = cache(ir.Attribute)


class Ssa(NamedTuple):
    """An MLIR value."""

    value: ir.Value
    #: The pranges and parameters that it is computed from, as bits; see races.py.
    varies: int
    #: How deep within its function's regions it is defined.
    depth: int


class Unreachable(Exception):  # noqa: N818
    """The code that was being emitted does not go on. Its region catches this."""


class Output:
    """The module, and the tables that its functions share."""

    def __init__(self) -> None:
        self.module = ir.Module()
        self.failures: list[Failure] = []
        self._symbols: dict[object, str] = {}
        self._taken: set[str] = set()

    def reserve(self, stem: str) -> str:
        """Returns a symbol that has not been used."""
        name, number = stem, 0
        while name in self._taken:
            number += 1
            name = f"{stem}.{number}"
        self._taken.add(name)
        return name

    def declare(
        self,
        stem: str,
        name: str,
        attributes: Callable[[], dict[str, Any]],
        key: object = None,
    ) -> ir.Attribute:
        """Returns the symbol of a private op, made once for each `stem` and `key`."""
        if (stem, key) not in self._symbols:
            symbol = self._symbols[stem, key] = self.reserve(stem)
            own = {"sym_name": symbol, "sym_visibility": "private"}
            regions: list[list[ir.Block]] = [[]] if name == "func.func" else []
            with self.module:
                ir.create(name, [], [], own | attributes(), regions)
        return ir.symbol(self._symbols[stem, key])


@dataclass(eq=False)
class Body:
    """What all the regions of one function share."""

    output: Output
    boundscheck: bool = False
    #: The places whose arrays outlive their region, and so cannot use the stack.
    escaping: set[object] = field(default_factory=set)
    #: The expression or statement that is being emitted.
    place: object = None
    constants: dict[object, Ssa] = field(default_factory=dict)


class Scope:
    """A region of one block. `parent` is the enclosing region, or else the body."""

    def __init__(
        self,
        parent: Scope | Body,
        *,
        control: int = 0,
        repeats: bool = False,
        is_task: bool = False,
    ) -> None:
        with ir.region() as block:
            self.block = block
        outer = parent if isinstance(parent, Scope) else None
        self.body: Body = parent.body if isinstance(parent, Scope) else parent
        self.depth: int = outer.depth + 1 if outer else 0
        self.entry: Scope = outer.entry if outer else self
        #: The nearest region that has a stack frame to itself.
        self.task: Scope = outer.task if outer and not is_task else self
        #: What decides whether this region runs.
        self.control: int = control | (outer.control if outer else 0)
        #: The pranges around it, of which several iterations may get here.
        self.pranges: int = outer.pranges if outer else 0
        self.repeats: bool = repeats or bool(outer and outer.repeats)
        self.buffers: list[Buffer] = []
        self.callees: set[str] = set()

    def add_argument(self, type: ir.Type, varies: int) -> Ssa:
        return Ssa(self.block.add_argument(type), varies, self.depth)

    @contextmanager
    def active(self, *, at_start: bool = False) -> Iterator[Scope]:
        """Sends ops to this region."""
        token = _current.set(self)
        try:
            with ir.inside(self.block, at_start=at_start):
                yield self
        finally:
            _current.reset(token)


_current: ContextVar[Scope] = ContextVar("scope")
current = _current.get


def anything() -> int:
    """Returns the `varies` of a new value about which nothing is known."""
    return current().pranges | UNTRACKED


def ops(
    name: str,
    operands: Sequence[Ssa | list[Ssa]] = (),
    results: Sequence[ir.Type] = (),
    attributes: Mapping[str, Any] | None = None,
    regions: Sequence[Scope] = (),
    varies: int = 0,
) -> list[Ssa]:
    """Emits an op. A list among `operands` is a segment of them."""
    scope = current()
    values: list[ir.Value | list[ir.Value]] = []
    for operand in operands:
        if isinstance(operand, list):
            values.append([each.value for each in operand])
            for each in operand:
                varies |= each.varies
        else:
            values.append(operand.value)
            varies |= operand.varies
    for region in regions:
        scope.callees |= region.callees
    blocks = [region.block for region in regions]
    made = ir.create(name, values, results, attributes, blocks)
    return [Ssa(result, varies, scope.depth) for result in made.results]


def op(
    name: str,
    operands: Sequence[Ssa | list[Ssa]],
    result: ir.Type,
    /,
    **attributes: object,
) -> Ssa:
    """Emits an op that has one result."""
    return ops(name, operands, [result], attributes)[0]


def emit_if(condition: Ssa, then: Callable[[], object]) -> None:
    """Emits an `scf.if` that has no results."""
    arms = Scope(current()), Scope(current())
    with arms[0].active():
        then()
    for arm in arms:
        with arm.active():
            ops("scf.yield")
    ops("scf.if", [condition], regions=arms)


def constant(value: float, type: ir.Type) -> Ssa:
    """Returns a constant, from the start of the function."""
    scope = current()
    key = (repr(value), type)
    if key not in scope.body.constants:
        with scope.entry.active(at_start=True):
            made = op("arith.constant", [], type, value=ir.attribute(value, type))
        scope.body.constants[key] = made._replace(depth=EVERYWHERE)
    return scope.body.constants[key]


def failure_message(failure: Failure) -> str:
    failures = current().body.output.failures
    # 1 and True are equal, but they are not the same argument.
    known = [
        each.cls is failure.cls and repr(each) == repr(failure) for each in failures
    ]
    if not any(known):
        failures.append(failure)
    return f"{failure.cls.__name__} [#{[*known, True].index(True)}]"


def assertion(condition: Ssa, failure: Failure) -> None:
    """Emits a test that raises `failure` unless `condition` holds."""
    ops("cf.assert", [condition], [], {"msg": failure_message(failure)})
