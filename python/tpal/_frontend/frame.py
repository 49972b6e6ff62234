"""The variables of a function that is being emitted."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from tpal import ir
from tpal._frontend import emit, races
from tpal._frontend.flow import Variables
from tpal._frontend.kinds import leaves, require
from tpal._frontend.liveness import Names
from tpal._frontend.machine import check, fail
from tpal._frontend.source import Located
from tpal._frontend.units import Closure, Unit, Variable
from tpal._frontend.values import UNBOUND, Binding, Record, Value, split_binding
from tpal._types import Constant
from tpal.errors import KernelError, Span

if TYPE_CHECKING:
    from tpal._frontend.functions import Instance, Program


class Frame(ABC):
    """The base of the emitters of expressions and statements.

    A variable that names a nested function holds just its `Unit`, so that what
    the function captures is read as late as Python reads it.
    """

    def __init__(
        self, program: Program, instance: Instance, captured: dict[Variable, Binding]
    ) -> None:
        self.program = program
        self.instance = instance
        self.unit = instance.unit
        self.captured = captured
        self.variables: Variables = {}
        #: The loops around the statement being emitted, and the pranges among them.
        self.loops: list[ast.For | ast.While] = []
        self.pranges: list[ast.For] = []
        #: The statements that update the reductions of those pranges.
        self.updates: set[ast.stmt] = set()
        #: The indices that the copy of a loop being emitted takes not to be negative.
        self.natural_indices: set[ast.expr] = set()
        #: The reads that have so far found no value on any path.
        self.unbound_reads: dict[ast.Name, None] = {}

    def span(self, node: Located) -> Span | None:
        """The library's functions have no places of their own, but their callers'."""
        return None if self.instance.is_library else self.unit.span(node)

    @contextmanager
    def at(self, node: Located) -> Iterator[None]:
        """Attributes ops and errors to `node`."""
        body = emit.current().body
        outer, body.place = body.place, node
        place = self.unit.source.filename, node.lineno, node.col_offset + 1
        try:
            with nullcontext() if self.instance.is_library else ir.location(*place):
                yield
        except KernelError as error:
            error.span = error.span or self.span(node)
            raise
        finally:
            body.place = outer

    def keep(self, names: Names) -> Variables:
        """Returns the locals among `names`, in an order that is always the same."""
        return {
            name: self.variables.get(name, UNBOUND)
            for name in self.unit.locals
            if name in names
        }

    def lift(self, thing: object) -> Value:
        return self.program.outside.lift(thing, self.instance.global_array)

    def _binding(self, variable: Variable) -> Binding:
        if variable.unit is self.unit:
            return self.variables.get(variable.name, UNBOUND)
        return self.captured[variable]

    def read_outside(self, name: str) -> object:
        record = not self.instance.is_library
        return self.program.outside.variable(self.unit.function, name, record=record)

    def read(self, node: ast.Name) -> Value:
        variable = self.unit.resolve(node.id)
        if variable is None:
            return self.lift(self.read_outside(node.id))
        is_bound, value = split_binding(
            require(self._binding(variable), f"`{node.id}`")
        )
        message = f"cannot access local variable '{node.id}' before it is assigned"
        if value is None:
            self.unbound_reads[node] = None
            fail(UnboundLocalError, message)
        self.unbound_reads.pop(node, None)
        check(is_bound, UnboundLocalError, message)
        self.variables.update({node.id: value} if variable.unit is self.unit else {})
        if isinstance(value, Constant) and isinstance(value.value, Unit):
            return self.close(
                value.value, list(map(self.evaluate, value.value.defaults.values()))
            )
        return value

    def close(self, unit: Unit, defaults: list[Value]) -> Record:
        """Returns a nested function, with all that it and its callees capture."""
        captures: dict[Variable, Binding] = {}
        pending = list(unit.free_variables)
        while pending:
            variable = pending.pop()
            if variable not in captures:
                binding = captures[variable] = self._binding(variable)
                for leaf in leaves(binding):
                    if isinstance(leaf, Constant) and isinstance(leaf.value, Unit):
                        pending += leaf.value.free_variables
        return Record(Closure(unit, tuple(captures)), (*captures.values(), *defaults))

    def note_store(self, store: races.Store) -> None:
        store.check()
        if not store.address & emit.UNTRACKED:
            self.instance.stores[store] = None

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...
