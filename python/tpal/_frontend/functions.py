"""Specialising functions for their arguments, and inferring what they return.

A recursive call is first taken not to return. The function is then emitted again
with the result that its other paths gave, until that has settled.
"""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

from tpal import _types, ir
from tpal._frontend import emit, library, memory, passing, races, refusals, source
from tpal._frontend.emit import Body, Output, Scope, Ssa
from tpal._frontend.kinds import (
    ArrayKind,
    Kind,
    NumberKind,
    Tree,
    any_number,
    generalize,
    join,
    map_leaves,
    require,
)
from tpal._frontend.machine import Number
from tpal._frontend.outside import Outside
from tpal._frontend.pranges import Pranges
from tpal._frontend.regions import Arm, build, union
from tpal._frontend.units import Unit
from tpal._frontend.values import Array, Root, Value, memref_type
from tpal.errors import TypingError, UnsupportedError

OUTSIDE = frozenset[object]({Root.OUTSIDE})

#: More specialisations of one function than this, within each other, never end.
_MAX_NESTED_INSTANCES = 24


def symbol_stem(name: str) -> str:
    return re.sub(r"\W+", "", name, flags=re.ASCII) or "kernel"


def _as_parameter(leaf: Any) -> Any:
    """A callee is told no more of an integer than that it is not negative."""
    if isinstance(leaf, ArrayKind):
        return replace(leaf, roots=OUTSIDE)
    if not isinstance(leaf, NumberKind):
        return leaf
    low, high = any_number(leaf.type).bounds
    is_natural = leaf.type.dtype.kind == "i" and leaf.bounds[0] >= 0
    return NumberKind(leaf.type, (0 if is_natural else low, high))


def _without_bounds(leaf: Any) -> Any:
    return any_number(leaf.type) if isinstance(leaf, NumberKind) else leaf


def _keep_constant(leaf: Any) -> Any:
    is_constant = isinstance(leaf, Number) and leaf.constant is not None
    return leaf if is_constant else generalize(leaf)


@dataclass(eq=False)
class Instance:
    """A function, specialised."""

    unit: Unit
    #: What it captures, and then its parameters.
    parameters: Kind
    #: All but the bounds of the parameters, and whatever else it is made for.
    key: object
    #: For a function of the library, the call in the user's code that it serves.
    site: object
    symbol: str
    boundscheck: bool
    outside: Outside
    #: None while it is not known to return.
    result: Kind = None
    #: Which of the arrays from outside it takes, after its parameters.
    arrays: dict[int, Ssa] = field(default_factory=dict)
    stores: dict[races.Store, None] = field(default_factory=dict)
    is_recursive: bool = False
    #: Its body and its place, once it is complete.
    scope: Scope | None = None
    location: tuple[str, int, int] = ("", 0, 0)

    @property
    def is_library(self) -> bool:
        return self.site is not None

    def array_kind(self, number: int) -> ArrayKind:
        type = _types.typeof(self.outside.arrays[number])
        assert isinstance(type, _types.Array)
        return ArrayKind(*type, OUTSIDE)

    def global_array(self, number: int) -> Array:
        kind, scope = self.array_kind(number), emit.current()
        if number not in self.arrays:
            type = memref_type(kind.dtype, kind.ndim, kind.layout)
            self.arrays[number] = scope.entry.add_argument(type, 0)
        # Its sizes are read here, so it is only as widely available as they are.
        memref = self.arrays[number]._replace(depth=scope.depth)
        return memory.wrap(memref, kind.dtype, kind.ndim, kind.layout, OUTSIDE)


class Program:
    """All the functions of one kernel."""

    def __init__(self) -> None:
        self.output = Output()
        self.outside = Outside()
        self.instances: list[Instance] = []
        self._units: dict[FunctionType, Unit] = {}

    def unit(self, function: FunctionType) -> Unit:
        if function not in self._units:
            file, node = source.find(function)
            self._units[function] = Unit(node, file, function)
        return self._units[function]

    def may_compile(self, function: FunctionType) -> bool:
        """An undecorated function is followed only within a kernel's own module."""
        return (
            library.is_kernel(function)
            or function.__name__ == "<lambda>"
            or any(function.__globals__ is each.__globals__ for each in self._units)
        )

    def instantiate(
        self, unit: Unit, kinds: Kind, boundscheck: bool, site: object = None
    ) -> Instance:
        kinds = map_leaves(_as_parameter, kinds)
        key = unit, map_leaves(_without_bounds, kinds), boundscheck, site
        alike = [each for each in self.instances if each.key == key]
        for instance in alike:
            covering = join(instance.parameters, kinds)
            if instance.scope is None:
                instance.is_recursive, instance.parameters = True, covering
            if covering == instance.parameters:
                return instance
        if alike:
            kinds = join(alike[-1].parameters, kinds)
        nested = [
            each for each in self.instances if each.unit is unit and not each.scope
        ]
        if len(nested) > _MAX_NESTED_INSTANCES:
            raise TypingError(
                f"`{unit.name}` calls itself with ever new types",
                "pass the same types in the recursive call",
            )
        symbol = self.output.reserve(f"{symbol_stem(unit.name)}.kernel")
        instance = Instance(unit, kinds, key, site, symbol, boundscheck, self.outside)
        self.instances.append(instance)
        self._settle(instance)
        return instance

    def _settle(self, instance: Instance) -> None:
        escaping: set[object] = set()
        count = len(self.instances)
        while True:
            assumed = instance.parameters, instance.result, list(instance.arrays)
            known_escapes = len(escaping)
            instance.is_recursive = False
            arm = self._emit(
                instance, Body(self.output, instance.boundscheck, escaping)
            )
            result = map_leaves(_keep_constant, arm.kind)
            if instance.is_recursive and instance.result is not None:
                result = (
                    instance.result
                    if result is None
                    else join(instance.result, result, widen=True)
                )
            instance.result = require(result, f"the result of `{instance.unit.name}`")
            with ir.location(*instance.location):
                arm.close("func.return", result)
            is_settled = assumed == (instance.parameters, result, list(instance.arrays))
            if instance.is_recursive and not is_settled:
                # Those that it has called since may rest on what was assumed.
                del self.instances[count:]
            elif known_escapes == len(escaping):
                instance.scope = arm.scope
                return

    def _emit(self, instance: Instance, body: Body) -> Arm:
        unit, scope, kinds = instance.unit, Scope(body), instance.parameters
        instance.location = (
            unit.source.filename,
            unit.node.lineno,
            unit.node.col_offset + 1,
        )
        arguments = [
            scope.add_argument(type, races.parameter_bit(number))
            for number, type in enumerate(passing.types(kinds))
        ]
        arrays, instance.arrays, instance.stores = list(instance.arrays), {}, {}

        def run() -> Value:
            with ir.location(*instance.location):
                captures, *values = passing.unflatten(arguments, kinds)
                for number in arrays:
                    instance.global_array(number)
            variables = getattr(captures.cls, "variables", ())
            frame = Pranges(
                self, instance, dict(zip(variables, captures.items, strict=True))
            )
            with frame.at(unit.node):
                if isinstance(unit.node, ast.AsyncFunctionDef):
                    raise refusals.unsupported(unit.node)
                if unit.node.args.kwarg:
                    raise UnsupportedError(
                        "a kernel cannot take `**`", "name each parameter"
                    )
                return frame.run_function(
                    dict(zip(unit.parameters, values, strict=True))
                )

        return build(scope, run)

    def call(
        self, caller: Instance, unit: Unit, arguments: Tree, boundscheck: bool
    ) -> tuple[Value, list[races.Store]]:
        """Emits a call. Also returns the stores that it does, in the caller's terms."""
        site, kinds = None, generalize(arguments)
        if library.is_kernel(unit.function):
            # Each call has its own copy, with its place and its constants.
            site = caller.site or emit.current().body.place
            kinds = map_leaves(_keep_constant, arguments)
        callee = self.instantiate(unit, kinds, boundscheck or caller.boundscheck, site)
        operands = passing.flatten(arguments, callee.parameters, ends_region=False)
        extra = [caller.global_array(number).memref for number in list(callee.arrays)]
        result = self.emit_call(callee, arguments, operands + extra)
        varies = [each.varies for each in operands]
        return result, [store.as_called(varies) for store in list(callee.stores)]

    def emit_call(
        self, callee: Instance, arguments: Tree, operands: list[Ssa]
    ) -> Value:
        emit.current().callees.add(callee.symbol)
        given = list(passing.arrays_in(arguments))
        # What it reads from arrays may have been put there by an atomic.
        varies = emit.anything() if given or callee.arrays else union(operands)
        if any(isinstance(slot, ArrayKind) for slot in passing.slots(callee.result)):
            varies = emit.anything()
        attributes = {"callee": ir.symbol(callee.symbol)}
        results = emit.ops(
            "func.call", operands, passing.types(callee.result), attributes, (), varies
        )
        if callee.result is None:
            raise emit.Unreachable
        roots = frozenset(root for array in given for root in array.roots)
        value: Value = passing.unflatten(
            results, passing.with_roots(callee.result, roots)
        )
        return value

    def add_function(
        self, symbol: str, scope: Scope, results: list[ir.Type], *, is_public: bool
    ) -> None:
        inputs = [argument.type for argument in scope.block.arguments]
        attributes: dict[str, Any] = {
            "sym_name": symbol,
            "function_type": ir.function_type(inputs, results),
        }
        with self.output.module:
            visibility = {} if is_public else {"sym_visibility": "private"}
            ir.create("func.func", [], [], attributes | visibility, [scope.block])

    def add_callees(self, caller: Scope) -> None:
        """Puts the functions that `caller` reaches into the module."""
        reached, pending = set[str](), set(caller.callees)
        by_symbol = {each.symbol: each for each in self.instances}
        while pending:
            instance = by_symbol[pending.pop()]
            assert instance.scope
            reached.add(instance.symbol)
            pending |= instance.scope.callees - reached
        for instance in self.instances:
            if instance.symbol in reached and instance.scope:
                with ir.location(*instance.location):
                    results = passing.types(instance.result)
                    self.add_function(
                        instance.symbol, instance.scope, results, is_public=False
                    )
