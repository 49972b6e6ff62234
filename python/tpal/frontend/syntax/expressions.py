"""Expressions, as calls and branches."""

from __future__ import annotations

import ast
import functools
import operator
from collections.abc import Callable, Sequence

from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Function, Label, Value
from tpal.frontend.ir.operations import Operation
from tpal.frontend.syntax import refusals
from tpal.frontend.syntax.builder import Builder, Target
from tpal.frontend.syntax.folding import OPERATORS, fold, get_operator
from tpal.frontend.syntax.names import Comprehension, Namespace, Variable, list_defaults
from tpal.frontend.syntax.source import Definition

_COLLECTORS = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}


def _is_table(items: Sequence[ast.expr]) -> bool:
    def is_entry(item: ast.expr) -> bool:
        match item:
            case ast.Constant() | ast.UnaryOp(
                ast.USub(), ast.Constant(int() | float())
            ):
                return True
        return isinstance(item, ast.Tuple) and _is_table(item.elts)

    return all(map(is_entry, items))


class Expressions:
    """`define` returns the IR of a nested function."""

    def __init__(
        self,
        builder: Builder,
        names: Namespace,
        define: Callable[[Namespace], Function],
    ) -> None:
        self._builder = builder
        self._names = names
        self._define = define

    def evaluate(self, node: ast.expr) -> Value:
        with self._builder.at(node):
            return self._evaluate(node)

    def _evaluate(self, node: ast.expr) -> Value:
        builder, evaluate = self._builder, self.evaluate
        if (number := fold(node)) is not None:
            return builder.known(number)
        match node:
            case ast.Constant(value):
                return builder.known(value)
            case ast.Name(name):
                return self._read(name)
            case ast.Attribute(owner, name):
                return builder.call(
                    getattr, evaluate(owner), builder.known(self._mangle(name))
                )
            case ast.Subscript(owner, index):
                return builder.call(operator.getitem, evaluate(owner), evaluate(index))
            case ast.Slice(lower, upper, step):
                bounds = (
                    evaluate(x) if x else builder.known(None)
                    for x in (lower, upper, step)
                )
                return builder.call(slice, *bounds)
            case ast.UnaryOp(op, operand):
                return builder.call(
                    get_operator(OPERATORS[type(op)]), evaluate(operand)
                )
            case ast.BinOp(left, ast.Pow(), ast.UnaryOp(ast.USub()) as right):
                return builder.call(
                    Operation.INVERSE_POWER, evaluate(left), evaluate(right)
                )
            case ast.BinOp(left, op, right):
                function = get_operator(OPERATORS[type(op)])
                return builder.call(function, evaluate(left), evaluate(right))
            case ast.BoolOp(op, [first, *others]):
                result = evaluate(first)
                for other in others:
                    result = self._short_circuit(
                        op, result, functools.partial(evaluate, other)
                    )
                return result
            case ast.Compare(left, ops, others):
                return self._compare(evaluate(left), ops, others)
            case ast.IfExp(test, body, orelse):
                return self._choose(
                    lambda yes, no: self.branch(test, yes, no),
                    lambda: evaluate(body),
                    lambda: evaluate(orelse),
                )
            case ast.NamedExpr(ast.Name(name), value):
                return self._assign_inline(node, name, evaluate(value))
            case ast.Tuple(items) | ast.List(items):
                return self._display(node, items)
            case ast.Set(items):
                return self._call(builder.known(Operation.SET), items)
            case ast.Dict(keys, values) if all(keys):
                pairs = zip(keys, values, strict=True)
                given = [each for pair in pairs for each in pair if each]
                return self._call(builder.known(Operation.DICT), given)
            case ast.Call(callee, arguments, keywords):
                return self._call(evaluate(callee), arguments, keywords)
            case ast.Lambda():
                self.evaluate_defaults(node)
                return self.make_closure(self._names.children[node])
            case ast.GeneratorExp():
                return self.generate(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return builder.call(_COLLECTORS[type(node)], self.generate(node))
            case ast.JoinedStr(parts):
                return self._format(parts)
        return builder.refuse(*refusals.describe(node))

    def generate(self, node: Comprehension) -> Value:
        """Returns what makes the elements, when they are asked for."""
        builder = self._builder
        with builder.at(node):
            iterable = self.evaluate(node.generators[0].iter)
            closure = self.make_closure(self._names.children[node])
            is_lazy = builder.known(not isinstance(node, ast.ListComp))
            return builder.call(Operation.GENERATOR, iterable, closure, is_lazy)

    def _offer(self, callee: Value, node: ast.expr) -> Value:
        if not isinstance(node, ast.ListComp):
            return self.evaluate(node)
        with self._builder.at(node):
            return self._builder.call(Operation.OFFER, callee, self.generate(node))

    # Names

    def _mangle(self, name: str) -> str:
        """Within a class, Python puts that class's name before `__private`."""
        if not name.startswith("__") or name.endswith("__"):
            return name
        code = self._builder.function.owner.__code__
        known = (*code.co_names, *code.co_freevars)
        return (
            name
            if name in known
            else next((x for x in known if x.endswith(name)), name)
        )

    def _read(self, name: str) -> Value:
        variable = self._names.find(name)
        if variable is None:
            result = Value()
            self._builder.add(
                nodes.Global(result, self._mangle(name), self._builder.span)
            )
            return result
        if variable.function:
            return self.make_closure(variable.function)
        return self._builder.read(variable)

    def _assign_inline(self, node: ast.expr, name: str, value: Value) -> Value:
        outer = self._names
        while not isinstance(outer.node, Definition) and outer.parent:
            outer = outer.parent
        is_shared = outer is not self._names and any(
            isinstance(each, ast.Name) and each.id == name for each in outer.nodes
        )
        if is_shared or name not in self._names.variables:
            return self._builder.refuse(*refusals.describe(node))
        self._builder.write(self._names.variables[name], value)
        return value

    def evaluate_defaults(self, node: Definition) -> None:
        if holder := self._names.children[node].defaults:
            values = map(self.evaluate, list_defaults(node).values())
            self._builder.write(holder, self._builder.call(Operation.TUPLE, *values))

    def make_closure(self, names: Namespace) -> Value:
        builder = self._builder
        function = builder.known(self._define(names))
        return builder.call(
            Operation.CLOSURE, function, *map(builder.get, names.captures)
        )

    # Calls

    def _call(
        self,
        callee: Value,
        arguments: Sequence[ast.expr],
        keywords: Sequence[ast.keyword] = (),
    ) -> Value:
        starred = tuple(
            at for at, x in enumerate(arguments) if isinstance(x, ast.Starred)
        )
        given = [x.value if isinstance(x, ast.Starred) else x for x in arguments]
        values = [
            *(self._offer(callee, each) for each in given),
            *(self.evaluate(x.value) for x in keywords),
        ]
        names = tuple(each.arg for each in keywords if each.arg)
        if len(names) < len(keywords):
            return self._builder.refuse(*refusals.describe(keywords[0]))
        call = nodes.Call(Value(), callee, values, self._builder.span, names, starred)
        self._builder.add(call)
        return call.result

    def _display(self, node: ast.expr, items: list[ast.expr]) -> Value:
        make = self._builder.known(
            Operation.TUPLE if isinstance(node, ast.Tuple) else Operation.LIST
        )
        if not _is_table(items):
            return self._call(make, items)
        # A table is one node, however long it is.
        table = self._builder.known(ast.literal_eval(ast.Tuple(items)))
        if isinstance(node, ast.Tuple):
            return table
        call = nodes.Call(Value(), make, [table], self._builder.span, starred=(0,))
        self._builder.add(call)
        return call.result

    def _format(self, parts: list[ast.expr]) -> Value:
        template, values = "", []
        for part in parts:
            if isinstance(part, ast.Constant):
                template += str(part.value).replace("{", "{{").replace("}", "}}")
            elif isinstance(part, ast.FormattedValue):
                pieces = getattr(part.format_spec, "values", [])
                if not all(isinstance(each, ast.Constant) for each in pieces):
                    return self._builder.refuse(*refusals.describe(part))
                conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
                template += f"{{{conversion}:{''.join(x.value for x in pieces)}}}"
                values.append(self.evaluate(part.value))
        return self._builder.call(
            Operation.FORMAT, self._builder.known(template), *values
        )

    # Conditions

    def _choose(
        self,
        branch: Callable[[Target, Target], None],
        yes: Callable[[], Value | None],
        no: Callable[[], Value | None],
    ) -> Value:
        """Returns what one of two callbacks gives, which is unbound for None."""
        builder, result = self._builder, Variable("")
        with builder.scope() as after:

            def take(arm: Callable[[], Value | None]) -> None:
                if value := arm():
                    builder.write(result, value)
                builder.jump(after)

            branch(lambda: take(yes), lambda: take(no))
        value = builder.get(result)
        builder.delete(result)
        return value

    def _short_circuit(
        self, op: ast.boolop, first: Value, second: Callable[[], Value]
    ) -> Value:
        builder, is_and = self._builder, isinstance(op, ast.And)
        holds = builder.call(bool, first)
        other = self._choose(
            lambda yes, no: builder.fork(holds, *((yes, no) if is_and else (no, yes))),
            second,
            lambda: None,
        )
        return builder.call(Operation.AND if is_and else Operation.OR, first, other)

    def _relate(self, left: Value, op: ast.cmpop, right: Value) -> Value:
        call = self._builder.call
        if isinstance(op, ast.Is | ast.IsNot):
            holds = call(operator.is_, left, right)
        elif isinstance(op, ast.In | ast.NotIn):
            holds = call(operator.contains, right, left)
        else:
            return call(get_operator(OPERATORS[type(op)]), left, right)
        return (
            call(operator.not_, holds)
            if isinstance(op, ast.IsNot | ast.NotIn)
            else holds
        )

    def _compare(
        self, left: Value, ops: list[ast.cmpop], others: list[ast.expr]
    ) -> Value:
        right = self.evaluate(others[0])
        first = self._relate(left, ops[0], right)
        if len(ops) == 1:
            return first
        return self._short_circuit(
            ast.And(), first, lambda: self._compare(right, ops[1:], others[1:])
        )

    def branch(self, test: ast.expr, yes: Target, no: Target) -> None:
        """Goes to one of the targets, each of which is built once at most."""
        builder = self._builder
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self.branch(operand, no, yes)
            case ast.BoolOp(op, [first, *others]):
                rest = ast.BoolOp(op, others) if len(others) > 1 else others[0]
                is_and = isinstance(op, ast.And)
                early = no if is_and else yes

                def test_all(settled: Label) -> None:
                    def go_on() -> None:
                        self.branch(
                            rest, *((yes, settled) if is_and else (settled, no))
                        )

                    self.branch(
                        first, *((go_on, settled) if is_and else (settled, go_on))
                    )

                if isinstance(early, Label):
                    return test_all(early)
                with builder.scope() as settled:
                    test_all(settled)
                if builder.block is not None:
                    early()
            case _:
                with builder.at(test):
                    builder.fork(builder.call(bool, self._evaluate(test)), yes, no)
