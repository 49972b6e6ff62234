"""The IR of a whole function, and of those that are nested in it."""

from __future__ import annotations

import ast
from types import FunctionType

from tpal._traits import Traits
from tpal.frontend.ir.nodes import Function, Signature, Value, is_library
from tpal.frontend.ir.operations import Operation
from tpal.frontend.syntax import refusals, source, uses
from tpal.frontend.syntax.builder import Builder
from tpal.frontend.syntax.expressions import Expressions
from tpal.frontend.syntax.names import (
    Comprehension,
    Namespace,
    list_defaults,
    list_parameters,
)
from tpal.frontend.syntax.source import Definition
from tpal.frontend.syntax.statements import Statements


def _get_signature(node: Definition | Comprehension) -> Signature:
    if not isinstance(node, Definition):
        return Signature(("item",), 1, 1, False)
    own = node.args
    names = tuple(x.arg for x in (*own.posonlyargs, *own.args, *own.kwonlyargs))
    positional = len(own.posonlyargs) + len(own.args)
    return Signature(names, len(own.posonlyargs), positional, own.vararg is not None)


class _Translator:
    def __init__(
        self, owner: FunctionType, file: source.Source, traits: Traits
    ) -> None:
        self._traits = traits
        self._owner = owner
        self._file = file
        self._functions: dict[Namespace, Function] = {}

    def _name(self, names: Namespace) -> str:
        if isinstance(names.node, Definition) or not names.parent:
            return getattr(names.node, "name", "<lambda>")
        return self._name(names.parent)

    def define(self, names: Namespace) -> Function:
        if names in self._functions:
            return self._functions[names]
        node, name = names.node, self._name(names)
        function = self._functions[names] = Function(
            name,
            self._file.span(node, name),
            _get_signature(node),
            self._owner,
            bool(names.parent),
        )
        builder = Builder(function, self._file)
        for variable in names.captures:
            function.captures.append(Value())
            builder.write(variable, function.captures[-1], is_bound=False)
        expressions = Expressions(builder, names, self.define)
        statements = Statements(builder, names, expressions)
        if isinstance(node, Definition):
            self._start(builder, names, node)
            body = (
                [ast.copy_location(ast.Return(node.body), node.body)]
                if isinstance(node, ast.Lambda)
                else node.body
            )
            if not names.parent:
                statements.declare(self._traits)
            statements.run(body)
            builder.leave(builder.known(None))
        else:
            function.parameters.append(Value())
            statements.assign(node.generators[0].target, function.parameters[0])
            self._give_element(builder, expressions, names, node)
        uses.drop_unused_parameters(function)
        uses.mark_private_parameters(function)
        uses.mark_reduced_calls(function)
        uses.mark_consumers(function)
        return function

    def _start(self, builder: Builder, names: Namespace, node: Definition) -> None:
        function = builder.function
        function.defaulted = tuple(list_defaults(node)) if names.defaults else ()
        for parameter in list_parameters(node):
            function.parameters.append(Value())
            builder.write(names.variables[parameter.arg], function.parameters[-1])
        # These change what the whole function is, whether they are reached or not.
        refused = ast.Yield | ast.YieldFrom | ast.AsyncFunctionDef | ast.Nonlocal
        found = [each for each in (node, *names.nodes) if isinstance(each, refused)]
        parts: list[ast.expr | ast.stmt | ast.arg | None] = [node.args.kwarg, *found]
        for each in filter(None, parts):
            with builder.at(each):
                builder.refuse(*refusals.describe(each))

    def _give_element(
        self,
        builder: Builder,
        expressions: Expressions,
        names: Namespace,
        node: Comprehension,
    ) -> None:
        with builder.scope() as skipped:

            def give() -> None:
                element = (
                    expressions.generate(names.element)
                    if isinstance(names.element, ast.ListComp)
                    and isinstance(node, ast.ListComp)
                    else expressions.evaluate(names.element)
                )
                is_last = len(node.generators) == 1
                builder.leave(
                    element if is_last else builder.call(Operation.FLATTEN, element)
                )

            if tests := node.generators[0].ifs:
                test = ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]
                expressions.branch(test, give, skipped)
            else:
                give()
        builder.leave(builder.known(Operation.SKIP))


def translate(function: FunctionType, traits: Traits) -> Function:
    file, node = source.find(function, is_trusted=is_library(function))
    return _Translator(function, file, traits).define(Namespace(node, None))
