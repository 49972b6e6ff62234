"""Infers the types of a kernel, and of all that it calls.

1. Every value starts as `NEVER`: nothing is known to reach it.
2. A pass walks a function's blocks. A call gets a plan for the types of its
   operands, and so a type. A branch on a literal is followed one way only.
3. A jump widens the parameters of its label. That is the only way in which a type
   is kept between passes, so types only grow.
4. If a loop's parameters have grown, the whole function is walked again. So the
   passes of nested loops are shared, and do not multiply.
5. A callee is inferred when it is first needed. If its result grows later, as in a
   recursion, its callers are walked again.
6. An error only ends its path, since a wider type may remove it. It is reported if
   it is still there at the end.
7. The items of a container are widened by whatever stores to it. If any have been,
   or a display has turned out to change, all starts again with that knowledge.
"""

from __future__ import annotations

import functools
from collections import Counter
from types import FunctionType

from tpal._trace import Trace
from tpal._traits import Traits
from tpal.errors import KernelError, Span, TypingError, UnsupportedError
from tpal.frontend.infer.binding import pack
from tpal.frontend.infer.calls import Site, unpack
from tpal.frontend.infer.outside import Outside, type_of_constant
from tpal.frontend.infer.plans import (
    Fixed,
    Forward,
    Given,
    Instance,
    Operand,
    Plan,
    Settings,
)
from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Block, Function, Label
from tpal.frontend.ir.operations import Operation
from tpal.frontend.syntax import functions
from tpal.types import INT, NEVER, Constant, Literal, Tuple, Type, Union, join, members
from tpal.types.containers import Contents, Display, list_contents, outline
from tpal.types.unions import MAX_MEMBERS, unify

#: More instances of one function than this, within each other, never end.
_MAX_NESTED_INSTANCES = 70
#: Nor does the widening of a variable that has changed this often.
_MAX_WIDENINGS = 24

#: Nor do the items of containers, after this many starts.
_MAX_STARTS = 64

_translate_library = functools.cache(functions.translate)


class Solver:
    def __init__(self, trace: Trace) -> None:
        self.traced = Outside(trace)
        self.choices: dict[object, object] = {}
        self._functions: dict[object, Function] = {}
        self._contents: dict[object, Contents] = {}
        self._instances: dict[object, Instance] = {}
        self._active: list[Instance] = []
        self._stale: dict[Instance, None] = {}

    def translate(self, function: FunctionType, traits: Traits) -> Function:
        if nodes.is_library(function):
            return _translate_library(function, Traits())
        key = function, traits.signatures, traits.locals
        if key not in self._functions:
            self._functions[key] = functions.translate(function, traits)
        return self._functions[key]

    def get_contents(self, caller: Instance, place: object) -> Contents:
        """Returns those of the containers that are made at a place in a function."""
        key = place, tuple(map(outline, caller.parameters)), caller.settings
        if key not in self._contents:
            self._contents[key] = Contents(unifies=caller.settings.traits.is_numba)
        return self._contents[key].find()

    def is_active(self, function: Function) -> bool:
        return any(each.function is function for each in self._active)

    def instantiate(
        self, function: Function, parameters: tuple[Type, ...], settings: Settings
    ) -> Instance:
        key = function, parameters, settings
        if key not in self._instances:
            if (
                sum(x.function is function for x in self._active)
                > _MAX_NESTED_INSTANCES
            ):
                raise TypingError(
                    f"`{function.name}` calls itself with ever new types",
                    "pass the same types in the recursive call",
                )
            self._instances[key] = Instance(*key)
            self._infer(self._instances[key])
        return self._instances[key]

    def _infer(self, instance: Instance) -> None:
        before = instance.result, instance.error is None
        self._active.append(instance)
        _Walker(self, instance).run()
        self._active.pop()
        if before != (instance.result, instance.error is None):
            self._stale |= instance.callers

    def solve(
        self, function: Function, parameters: tuple[Type, ...], settings: Settings
    ) -> Instance:
        """Raises a `KernelError` if the kernel cannot be typed."""
        self._contents |= {each: each for each in list_contents(parameters)}

        def count_changes() -> int:
            return sum(each.num_changes for each in self._contents.values())

        for _ in range(_MAX_STARTS):
            before = count_changes()
            self._instances, self._active, self._stale = {}, [], {}
            try:
                kernel = self._solve_once(function, parameters, settings)
            except KernelError:
                if count_changes() == before:
                    raise
            else:
                if count_changes() == before:
                    return kernel
        raise TypingError(
            "the items of a list, a dict or a set take ever new types",
            "give the items of each container one type, and one depth",
            function.span,
        )

    def _solve_once(
        self, function: Function, parameters: tuple[Type, ...], settings: Settings
    ) -> Instance:
        kernel = self.instantiate(function, parameters, settings)
        rounds: Counter[Instance] = Counter()
        while self._stale:
            instance, _ = self._stale.popitem()
            rounds[instance] += 1
            if rounds[instance] > _MAX_WIDENINGS * (1 + len(instance.callees)):
                raise TypingError(
                    f"the result of `{instance.function.name}` takes ever new types",
                    "return the same types from each level of the recursion",
                    instance.function.span,
                )
            self._infer(instance)
        if kernel.error:
            raise kernel.error
        return kernel


class _Walker:
    """Walks one instance until its types have settled."""

    def __init__(self, solver: Solver, instance: Instance) -> None:
        self._solver = solver
        self._instance = instance
        self._types = instance.types
        #: What each call had for operands when it was planned.
        self._planned: dict[nodes.Call | nodes.Global, list[Type]] = {}
        self._entered: set[Label] = set()
        self._widenings: dict[nodes.Value, int] = {}
        self._has_grown = False
        self._error: KernelError | None = None

    def run(self) -> None:
        instance, function = self._instance, self._instance.function
        own = [*function.captures, *function.parameters]
        self._types.update(zip(own, instance.parameters, strict=True))
        instance.error = None
        self._has_grown = True
        while self._has_grown:
            self._has_grown, self._error = False, None
            self._entered.clear()
            self._walk(function.body)
        instance.error = self._error

    def _fail(self, error: KernelError, span: Span) -> None:
        """The user is shown only their own code."""
        if not self._instance.function.is_library:
            if error.span:
                error.callers.insert(0, span)
            error.span = error.span or span
        self._error = self._error or error

    def _walk(self, block: Block) -> set[Label]:
        """Returns the labels that control can leave `block` for."""
        exits: set[Label] = set()
        for node in block:
            if isinstance(node, nodes.Known | nodes.Global | nodes.Call):
                result = self._define(node)
                if failure := self._instance.get_failure(node):
                    exits |= self._leave(failure)
                if result == NEVER:
                    break
            elif isinstance(node, nodes.Scope):
                exits |= self._walk(node.body)
                if node.label not in exits:
                    break
                exits.remove(node.label)
            else:
                exits |= self._leave(node)
        self._instance.exits[id(block)] = exits.copy()
        return exits

    def _leave(
        self, node: nodes.Jump | nodes.If | nodes.Loop | nodes.For | nodes.Refusal
    ) -> set[Label]:
        match node:
            case nodes.Jump():
                return {node.label} if self._jump(node) else set()
            case nodes.If(condition, then, otherwise, _):
                if isinstance(known := self._types[condition], Literal):
                    return self._walk(then if known.value else otherwise)
                return self._walk(then) | self._walk(otherwise)
            case nodes.Refusal(message, hint, span):
                self._fail(UnsupportedError(message, hint), span)
                return set()
        if not self._jump(node.entry):
            return set()
        self._entered.add(node.entry.label)
        if isinstance(node, nodes.For):
            self._types[node.counter] = INT
        exits = set[Label]().union(*map(self._walk, nodes.get_blocks(node)))
        return exits - {node.entry.label}

    def _jump(self, jump: nodes.Jump) -> bool:
        for parameter, argument in zip(
            jump.label.parameters, jump.arguments, strict=True
        ):
            old = self._types.get(parameter, NEVER)
            new = join(old, self._types[argument])
            if new != old and self._instance.is_numba:
                new = unify(new)
            if new == old:
                continue
            count = self._widenings[parameter] = self._widenings.get(parameter, 0) + 1
            if (count > _MAX_WIDENINGS and jump.label in self._entered) or len(
                members(new)
            ) > MAX_MEMBERS:
                what = f"`{parameter.name}`" if parameter.name else "the result"
                hint = "use another variable for each type, or each rank"
                self._fail(TypingError(f"{what} takes ever new types", hint), jump.span)
                return False
            self._types[parameter] = new
            self._has_grown |= jump.label in self._entered
        return True

    def _define(self, node: nodes.Known | nodes.Global | nodes.Call) -> Type:
        types = self._types
        if isinstance(node, nodes.Known):
            if node.result not in types:
                types[node.result] = type_of_constant(node.value)
            return types[node.result]
        given = (
            [types[x] for x in (node.callee, *node.arguments)]
            if isinstance(node, nodes.Call)
            else []
        )
        if self._planned.get(node) != given:
            try:
                plan = self._instance.plans[node] = self._plan(node, given)
            except KernelError as error:
                self._fail(error, node.span)
                self._planned.pop(node, None)
                return NEVER
            self._planned[node], types[node.result] = given, plan.result
        return types[node.result]

    def _plan(self, node: nodes.Global | nodes.Call, given: list[Type]) -> Plan:
        if isinstance(node, nodes.Global):
            site = Site(self._solver, self._instance, node)
            value = site.outside.variable(self._instance.function.owner, node.name)
            return Forward(site.use(site.outside.lift(value)))
        site = Site(self._solver, self._instance, node)
        callee, *operands = (Given(type, at) for at, type in enumerate(given))
        count = len(operands) - len(node.keywords)
        keywords: dict[str, Operand] = dict(
            zip(node.keywords, operands[count:], strict=True)
        )

        def chain(arguments: list[Operand], starred: tuple[int, ...]) -> Plan:
            """For `[x, *others]`, whose length is not known."""
            parts = (
                x if at in starred else pack([x]) for at, x in enumerate(arguments)
            )
            return site.plan(Fixed(Constant(Operation.CHAIN)), [*parts], {})

        def spread(arguments: list[Operand], starred: tuple[int, ...]) -> Plan:
            if not starred:
                return site.plan(callee, arguments, keywords)
            at = starred[-1]

            def replace(operand: Operand) -> Plan:
                is_listed = self._types[node.callee] == Constant(Operation.LIST)
                if is_listed and not Display.can_take(operand.type):
                    return chain(arguments, starred)
                if not isinstance(operand.type, Tuple):
                    raise TypingError(
                        f"cannot unpack {operand.type} with `*`", "use a tuple"
                    )
                return spread(
                    [*arguments[:at], *unpack(operand), *arguments[at + 1 :]],
                    starred[:-1],
                )

            is_union = isinstance(arguments[at].type, Union)
            return (
                site.dispatch(arguments[at], replace)
                if is_union
                else replace(arguments[at])
            )

        return spread([*operands[:count]], node.starred)
