"""Emitting calls: of kernels, of nested functions and of the library."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np

from tpal._frontend import emit, generators, library, liveness
from tpal._frontend.buffers import allocate
from tpal._frontend.elementwise import force
from tpal._frontend.expressions import Expressions
from tpal._frontend.machine import ZERO, literal
from tpal._frontend.regions import build, fork_join
from tpal._frontend.sequences import as_operand
from tpal._frontend.units import Closure, Unit
from tpal._frontend.values import Record, Value, describe, make_tuple
from tpal._intrinsics import fold, par
from tpal._types import NONE, Constant
from tpal.errors import KernelError, TypingError, UnsupportedError

_Parameter = inspect.Parameter
_signature = cache(inspect.signature)


def _unit_signature(unit: Unit, defaults: dict[str, Any]) -> inspect.Signature:
    spec = unit.node.args
    groups = (
        (spec.posonlyargs, _Parameter.POSITIONAL_ONLY),
        (spec.args, _Parameter.POSITIONAL_OR_KEYWORD),
        ([spec.vararg] if spec.vararg else [], _Parameter.VAR_POSITIONAL),
        (spec.kwonlyargs, _Parameter.KEYWORD_ONLY),
    )
    return inspect.Signature(
        [
            _Parameter(
                each.arg.lstrip("."),
                kind,
                default=defaults.get(each.arg, _Parameter.empty),
            )
            for group, kind in groups
            for each in group
        ]
    )


def _bind(
    name: str,
    signature: inspect.Signature,
    arguments: Sequence[Any],
    keywords: dict[str, Any],
) -> inspect.BoundArguments:
    try:
        return signature.bind(*arguments, **keywords)
    except TypeError as error:
        plain = [
            each.replace(annotation=each.empty, default=each.empty)
            for each in signature.parameters.values()
        ]
        takes = ", ".join(map(str, plain))
        raise TypingError(
            f"cannot call `{name}`: {error}", f"in a kernel, it takes ({takes})"
        ) from None


def _is_inlinable(node: ast.expr) -> bool:
    return (
        isinstance(node, ast.Lambda)
        and not liveness.parameters(node)
        and not liveness.assigned([node.body])
    )


class Calls(Expressions):
    def _call(self, node: ast.Call) -> Value:
        arguments: list[Value] = []
        if isinstance(node.func, ast.Attribute):
            owner = self.evaluate(node.func.value)
            with self.at(node.func):
                if isinstance(owner, Constant):
                    function = self.attribute(owner, node.func.attr)
                elif isinstance(owner, Record) and owner.is_sequence:
                    function = library.attribute(owner, node.func.attr)
                else:
                    function = Constant(library.method(owner, node.func.attr))
                    arguments = [force(owner) if self.may_write(*node.args) else owner]
        else:
            function = self.evaluate(node.func)

        thing = function.value if isinstance(function, Constant) else None
        match node.args, node.keywords:
            case _, [] if thing is par:
                return self._par(node.args)
            case [ast.GeneratorExp() | ast.ListComp() as generator, *rest], named:
                if thing is np.array and generators.can_consume(thing, generator):
                    array = self._comprehension(generator)
                    if not rest and not named:
                        return array
                    arguments, node = [array], ast.Call(node.func, rest, named)
                elif generators.can_consume(thing, generator) and not (rest or named):
                    items = self.compute(generator.generators[0].iter)
                    return self._consume(thing, generator, items, NONE)
        names = [each.arg for each in node.keywords if each.arg]
        if len(names) < len(node.keywords):
            raise UnsupportedError(
                "`**` is not supported in a call", "name each argument"
            )
        values = self.evaluate_all(
            [*node.args, *(each.value for each in node.keywords)]
        )
        count = len(values) - len(names)
        keywords = dict(zip(names, values[count:], strict=True))
        return self.call(function, arguments + values[:count], keywords)

    def _consume(
        self,
        consumer: object,
        generator: generators.Generator,
        items: Value,
        model: Value,
    ) -> Value:
        unit = self.unit.child(
            (generator, consumer), generators.rewrite(consumer, generator)
        )
        return self.call(self.close(unit, []), [items, model], {})

    def _comprehension(self, node: generators.Generator) -> Value:
        """`np.array([...])`"""
        items = self.compute(node.generators[0].iter)
        trial = build(
            emit.Scope(emit.current()),
            lambda: as_operand(self._consume(next, node, items, NONE)),
        )
        element = trial.result or literal(0.0)
        shape = (ZERO,) * (1 + getattr(element, "ndim", 0))
        return self._consume(np.array, node, items, allocate(element.dtype, shape))

    def _par(self, nodes: list[ast.expr]) -> Value:
        """A lambda's body becomes its branch, so that a recursion calls directly."""
        branches: list[Callable[[], Value]] = []
        for node in nodes:
            if isinstance(node, ast.Lambda) and _is_inlinable(node):
                branches.append(
                    partial(self._branch, node, partial(self.compute, node.body))
                )
                continue
            for function in self.evaluate_all([node]):
                branches.append(
                    partial(self._branch, node, partial(self._run, function))
                )
        return make_tuple(*fork_join(branches))

    def _run(self, function: Value) -> Value:
        if not isinstance(function, Record) and not callable(
            getattr(function, "value", None)
        ):
            raise TypingError(
                f"a branch of `tpal.par` must be a function, not {describe(function)}",
                "write `lambda: f(x)` instead of `f(x)`",
            )
        return force(self.call(function, [], {}))

    def _branch(self, node: ast.expr, function: Callable[[], Value]) -> Value:
        before, self.variables = self.variables, dict(self.variables)
        try:
            with self.at(node):
                return function()
        finally:
            self.variables = before

    def call(
        self, function: Value, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        if isinstance(function, Record) and isinstance(function.cls, Closure):
            unit, variables = function.cls
            defaults = dict(
                zip(unit.defaults, function.items[len(variables) :], strict=True)
            )
            captures = Record(function.cls, function.items[: len(variables)])
            return self._call_unit(unit, defaults, captures, arguments, keywords)
        thing = function.value if isinstance(function, Constant) else None
        if not callable(thing):
            raise TypingError(f"{describe(function)} cannot be called", "call a kernel")
        if thing is fold and len(arguments) == 3 and not keywords:
            return self.call(arguments[0], arguments[1:], {})
        if (
            isinstance(thing, type)
            and issubclass(thing, tuple)
            and hasattr(thing, "_fields")
        ):
            return self._construct(thing, arguments, keywords)
        found = library.find(thing)
        if found is not None and not library.is_kernel(found):
            given = [None if each == NONE else each for each in arguments]
            named = {
                key: None if each == NONE else each for key, each in keywords.items()
            }
            _bind(str(function), _signature(found), given, named)
            return found(*given, **named) or NONE
        return self._call_python(found or thing, arguments, keywords)

    def _construct(
        self, cls: Any, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        bound = _bind(cls.__name__, _signature(cls), arguments, keywords).arguments
        return Record(
            cls,
            tuple(
                force(bound[name])
                if name in bound
                else self.lift(cls._field_defaults[name])
                for name in cls._fields
            ),
        )

    def _call_python(
        self, thing: Any, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        is_kernel = hasattr(thing, "py_func") and hasattr(thing, "boundscheck")
        function = thing.py_func if is_kernel else thing
        if not isinstance(function, FunctionType) or not (
            is_kernel or self.program.may_compile(function)
        ):
            raise library.unknown(function)
        unit = self.program.unit(function)
        record = not library.is_kernel(function)
        read = partial(self.program.outside.attribute, function, record=record)
        defaults: dict[str, Any] = {}
        spec = unit.node.args
        positional = [each.arg for each in spec.posonlyargs + spec.args]
        if len(arguments) < len(positional):
            values: Any = read("__defaults__") or ()
            defaults.update(zip(positional[::-1], values[::-1], strict=False))
        if spec.kwonlyargs:
            named: Any = read("__kwdefaults__") or {}
            defaults.update(named)
        defaults = {name: partial(self.lift, value) for name, value in defaults.items()}
        boundscheck = is_kernel and thing.boundscheck
        return self._call_unit(
            unit, defaults, make_tuple(), arguments, keywords, boundscheck
        )

    def _call_unit(
        self,
        unit: Unit,
        defaults: dict[str, Any],
        captures: Record,
        arguments: Sequence[Value],
        keywords: dict[str, Value],
        boundscheck: bool = False,
    ) -> Value:
        """A default is a value, or a function that gives one."""
        bound = _bind(unit.name, _unit_signature(unit, defaults), arguments, keywords)
        bound.apply_defaults()
        values = []
        for name in unit.parameters:
            value = bound.arguments.get(name.lstrip("."), NONE)
            if isinstance(value, tuple):
                value = make_tuple(*map(force, value))
            values.append(force(value() if callable(value) else value))
        place = emit.current().body.place
        assert isinstance(place, ast.expr | ast.stmt)
        try:
            result, stores = self.program.call(
                self.instance, unit, (captures, *values), boundscheck
            )
            for store in stores:
                self.note_store(store._replace(span=store.span or self.span(place)))
        except KernelError as error:
            if error.span and (span := self.span(place)) not in (None, error.span):
                error.callers.insert(0, span)
            raise
        return result
