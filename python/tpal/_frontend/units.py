"""A function's source, and the scopes that its names belong to."""

from __future__ import annotations

import ast
from collections import Counter
from functools import cached_property
from types import FunctionType
from typing import NamedTuple

from tpal._frontend import liveness
from tpal._frontend.source import Definition, Located, Source
from tpal.errors import Span


class Unit:
    """A Python function, or a `def` or `lambda` within one."""

    def __init__(
        self,
        node: Definition,
        source: Source,
        function: FunctionType,
        parent: Unit | None = None,
    ) -> None:
        self.node = node
        self.source = source
        #: The outermost function, whose globals and closure this one shares.
        self.function = function
        self.parent = parent
        self.name: str = getattr(node, "name", "<lambda>")
        self.parameters = liveness.parameters(node)
        self.body = liveness.statements(node)
        #: How many places bind each local variable.
        self.locals = Counter(self.parameters)
        self.locals.update(name for name, _ in liveness.assignments(self.body))
        self._children: dict[object, Unit] = {}

    @cached_property
    def live(self) -> liveness.Liveness:
        return liveness.Liveness(self.body)

    @cached_property
    def free_variables(self) -> list[Variable]:
        """The variables of enclosing units that this one reads."""
        names = dict.fromkeys(name.id for name in liveness.free_reads(self.node))
        return [variable for name in names if (variable := self.resolve(name))]

    @cached_property
    def defaults(self) -> dict[str, ast.expr]:
        spec = self.node.args
        positional = (spec.posonlyargs + spec.args)[::-1]
        pairs = [
            *reversed(list(zip(positional, spec.defaults[::-1], strict=False))),
            *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
        ]
        return {parameter.arg: value for parameter, value in pairs if value}

    def resolve(self, name: str) -> Variable | None:
        """Returns None for a name from outside the outermost function."""
        if name in self.locals:
            return Variable(self, name)
        return self.parent.resolve(name) if self.parent else None

    def child(self, key: object, node: Definition) -> Unit:
        if key not in self._children:
            self._children[key] = Unit(node, self.source, self.function, self)
        return self._children[key]

    def span(self, node: Located) -> Span:
        return self.source.span(node, self.name)


class Variable(NamedTuple):
    unit: Unit
    name: str


class Closure(NamedTuple):
    """The `cls` of a nested function's record.

    Its items are the values of `variables`, and then those of its defaults.
    """

    unit: Unit
    variables: tuple[Variable, ...]
