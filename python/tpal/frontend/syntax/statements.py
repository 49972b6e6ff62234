"""Statements, as calls, scopes and loops."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tpal._traits import Traits
from tpal.frontend.ir.nodes import Label, Value
from tpal.frontend.ir.operations import Operation
from tpal.frontend.syntax import aliases, refusals
from tpal.frontend.syntax.builder import Builder, Target
from tpal.frontend.syntax.expressions import Expressions
from tpal.frontend.syntax.folding import OPERATORS, get_operator
from tpal.frontend.syntax.names import Namespace, Variable, get_bound_name, walk_own
from tpal.types import Constant

#: These give neither an iterator nor a closure.
_PLAIN = ast.BinOp | ast.Compare | ast.Constant | ast.UnaryOp


class _Loop(NamedTuple):
    node: ast.stmt
    head: Label
    after: Label
    changed: list[Variable]
    #: How many of the `finally` clauses are outside it.
    num_finals: int


class _Final(NamedTuple):
    """A `finally` clause, and how much is around it."""

    statements: list[ast.stmt]
    num_handlers: int
    num_loops: int


class Statements:
    def __init__(
        self, builder: Builder, names: Namespace, expressions: Expressions
    ) -> None:
        self._builder = builder
        self._names = names
        self._expressions = expressions
        self._loops: list[_Loop] = []
        self._finals: list[_Final] = []
        #: The exceptions that are being handled.
        self._caught: list[Value] = []
        self._locals: dict[str, object] = {}
        self._result_type: Value | None = None

    def declare(self, traits: Traits) -> None:
        """Converts the parameters to their declared types, and later the others."""
        builder = self._builder
        self._locals = dict(traits.locals)
        parameters = [
            *map(self._names.variables.__getitem__, builder.function.signature.names)
        ]
        values = [*map(builder.get, parameters)]
        if traits.signatures:
            whole = builder.call(
                Operation.CONFORM, builder.known(Constant(traits.signatures)), *values
            )
            self._result_type, *values = (
                builder.call(operator.getitem, whole, builder.known(at))
                for at in range(1 + len(values))
            )
        for variable, value in zip(parameters, values, strict=True):
            self._write(variable, value)

    def _write(self, variable: Variable, value: Value) -> None:
        if type := self._locals.get(variable.name):
            value = self._builder.call(
                Operation.DECLARE, self._builder.known(type), value
            )
        self._builder.write(variable, value)

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self._builder.block is not None:
                with self._builder.at(statement):
                    self._run(statement)

    def _run(self, node: ast.stmt) -> None:
        builder, evaluate = self._builder, self._expressions.evaluate
        match node:
            case ast.Pass() | ast.AnnAssign(value=None) | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                evaluate(value)
            case ast.Assign(targets, value):
                self._assign_all(targets, value)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign_all([target], value)
            case ast.AugAssign(target, op, value):
                self._update(target, get_operator(f"i{OPERATORS[type(op)]}"), value)
            case ast.Delete(targets) if not any(
                isinstance(x, ast.Attribute) for x in targets
            ):
                for target in targets:
                    self._delete(target)
            case ast.FunctionDef(name, decorator_list=[]):
                self._define(name, node)
            case ast.Return(result):
                self._return(result)
            case ast.If(test, body, orelse):
                with builder.scope() as after:
                    self._expressions.branch(
                        test, self._then(body, after), self._then(orelse, after)
                    )
            case ast.While(test, body, orelse):
                self._while(node, test, body, orelse)
            case ast.For(target, iterable, body, orelse):
                self._for(node, target, evaluate(iterable), body, orelse)
            case ast.Break() | ast.Continue():
                loop = self._loops[-1]
                self._run_finals(loop.num_finals)
                builder.jump(loop.after if isinstance(node, ast.Break) else loop.head)
            case ast.Raise(ast.expr() as exception):
                self._raise(evaluate(exception))
            case ast.Raise() if self._caught:
                self._raise(self._caught[-1])
            case ast.Try(finalbody=[]):
                self._try(node)
            case ast.Try():
                self._try_finally(node)
            case ast.Assert(test, message):
                if __debug__:
                    self._assert(test, message)
            case ast.With(items, body) if not any(x.optional_vars for x in items):
                for item in items:
                    with builder.at(item.context_expr):
                        builder.call(Operation.ENTER, evaluate(item.context_expr))
                self.run(body)
            case ast.Global(names) if not any(
                get_bound_name(x) in names for x in self._names.nodes
            ):
                pass
            case _:
                builder.refuse(*refusals.describe(node))

    # Assignments

    def _find_changing(
        self, value: ast.expr | ast.stmt, names: Sequence[Namespace]
    ) -> str | None:
        """Names a variable that closures capture, and that may change later."""
        end = value.end_lineno or 0, value.end_col_offset or 0
        for variable in (each for space in names for each in space.captures):
            places = [
                (vars(x)["lineno"], vars(x)["col_offset"]) for x in variable.stores
            ]
            if variable.owner is self._names and (
                max(places) >= end
                or any(variable in loop.changed for loop in self._loops)
            ):
                return variable.name
        return None

    def _evaluate_kept(self, node: ast.expr, *, is_result: bool = False) -> Value:
        """Evaluates what will outlast its statement."""
        value = self._expressions.evaluate(node)
        if isinstance(node, _PLAIN) or self._builder.function.is_library:
            return value
        closures = []
        for each in walk_own([node]):
            variable = self._names.find(each.id) if isinstance(each, ast.Name) else None
            closures.append(
                variable.function if variable else self._names.children.get(each)
            )
        changing = self._find_changing(node, [*filter(None, closures)])
        with self._builder.at(node):
            return self._builder.call(
                Operation.KEEP, value, *map(self._builder.known, (changing, is_result))
            )

    def _define(self, name: str, node: ast.FunctionDef | ast.Lambda) -> None:
        self._expressions.evaluate_defaults(node)
        variable, names = self._names.variables[name], self._names.children[node]
        if not variable.function:
            changing = self._builder.known(self._find_changing(node, [names]))
            closure = self._expressions.make_closure(names)
            self._builder.write(
                variable,
                self._builder.call(
                    Operation.KEEP, closure, changing, self._builder.known(False)
                ),
            )

    def _assign_all(self, targets: list[ast.expr], node: ast.expr) -> None:
        match targets, node:
            case [ast.Name(name)], ast.Lambda() if name in self._names.variables:
                self._define(name, node)
            case [ast.Tuple(parts)], ast.Tuple(items) if len(parts) == len(
                items
            ) and not any(isinstance(each, ast.Starred) for each in (*parts, *items)):
                for part, value in zip(
                    parts, [*map(self._evaluate_kept, items)], strict=True
                ):
                    self.assign(part, value)
            case [ast.Subscript() as element], _:
                self.assign(element, self._expressions.evaluate(node))
            case _:
                value = self._evaluate_kept(node)
                for target in targets:
                    self.assign(target, value)

    def assign(self, target: ast.expr, value: Value) -> None:
        builder, evaluate = self._builder, self._expressions.evaluate
        with builder.at(target):
            match target:
                case ast.Name(name) if name in self._names.variables:
                    self._write(self._names.variables[name], value)
                case ast.Attribute(ast.Name(name) as owner, "shape") if self._is_alone(
                    owner
                ):
                    reshaped = builder.call(Operation.RESHAPE, evaluate(owner), value)
                    builder.write(self._names.variables[name], reshaped)
                case ast.Attribute(owner, name) if name != "shape":
                    builder.call(setattr, evaluate(owner), builder.known(name), value)
                case ast.Subscript(owner, index):
                    builder.call(
                        operator.setitem, evaluate(owner), evaluate(index), value
                    )
                case ast.Tuple(parts) | ast.List(parts):
                    self._unpack(parts, value)
                case _:
                    builder.refuse(*refusals.describe(target))

    def _is_alone(self, owner: ast.Name) -> bool:
        variable = self._names.variables.get(owner.id)
        loop = self._loops[0].node if self._loops else None
        return (
            variable is not None
            and not any(isinstance(each, ast.arg) for each in variable.stores)
            and aliases.is_alone(owner, self._names.nodes, loop)
        )

    def _unpack(self, parts: list[ast.expr], value: Value) -> None:
        builder = self._builder
        star = next(
            (at for at, x in enumerate(parts) if isinstance(x, ast.Starred)), None
        )
        whole = builder.call(
            Operation.UNPACK, value, builder.known(len(parts)), builder.known(star)
        )
        for at, part in enumerate(parts):
            item = builder.call(operator.getitem, whole, builder.known(at))
            self.assign(part.value if isinstance(part, ast.Starred) else part, item)

    def _update(self, target: ast.expr, function: object, operand: ast.expr) -> None:
        builder, evaluate = self._builder, self._expressions.evaluate
        if not isinstance(target, ast.Subscript):
            return self.assign(
                target, builder.call(function, evaluate(target), evaluate(operand))
            )
        owner, index = evaluate(target.value), evaluate(target.slice)
        with builder.at(target):
            old = builder.call(operator.getitem, owner, index)
        new = builder.call(function, old, evaluate(operand))
        with builder.at(target):
            builder.call(operator.setitem, owner, index, new)

    def _delete(self, target: ast.expr) -> None:
        if isinstance(target, ast.Subscript):
            operands = map(self._expressions.evaluate, (target.value, target.slice))
            self._builder.call(operator.delitem, *operands)
            return
        self._expressions.evaluate(target)
        if variable := self._names.variables.get(get_bound_name(target) or ""):
            self._builder.delete(variable)

    # Control flow

    def _return(self, node: ast.expr | None) -> None:
        builder = self._builder
        result = (
            self._evaluate_kept(node, is_result=True) if node else builder.known(None)
        )
        if self._result_type:
            result = builder.call(Operation.DECLARE, self._result_type, result)
        self._run_finals(0)
        builder.leave(result)

    def _then(self, statements: Sequence[ast.stmt], label: Label) -> Target:
        def build() -> None:
            self.run(statements)
            self._builder.jump(label)

        return build if statements else label

    def _repeat(
        self,
        node: ast.stmt,
        after: Label,
        iterate: Callable[[Label], None],
        counting: tuple[Value, Value, Target] | None = None,
    ) -> None:
        changed: dict[Variable | None, None] = {}
        for each in walk_own([node]):
            changed[self._names.variables.get(get_bound_name(each) or "")] = None
            changed[getattr(self._names.children.get(each), "defaults", None)] = None
        variables = [each for each in changed if each and not each.function]

        def build(head: Label) -> None:
            self._loops.append(_Loop(node, head, after, variables, len(self._finals)))
            iterate(head)
            self._loops.pop()

        self._builder.loop(variables, build, counting)

    def _while(
        self,
        node: ast.stmt,
        test: ast.expr,
        body: list[ast.stmt],
        orelse: list[ast.stmt],
    ) -> None:
        builder = self._builder
        with builder.scope() as after:
            with builder.scope() as ended:
                self._repeat(
                    node,
                    after,
                    lambda head: self._expressions.branch(
                        test, self._then(body, head), ended if orelse else after
                    ),
                )
            self.run(orelse)

    def _for(
        self,
        node: ast.For,
        target: ast.expr,
        iterable: Value,
        body: list[ast.stmt],
        orelse: list[ast.stmt],
    ) -> None:
        builder, counter = self._builder, Value()
        with builder.at(node.iter):
            positions = builder.call(Operation.POSITIONS, iterable)
            watched = (
                None
                if builder.function.is_library
                else builder.call(Operation.WATCH, iterable)
            )

        def iterate(_: Label) -> None:
            with builder.at(node.iter):
                if watched:
                    builder.call(Operation.PROBE, iterable, counter, watched)
                item = builder.call(Operation.ITEM_AT, iterable, counter)
            self.assign(target, item)
            self.run(body)

        with builder.scope() as after:
            self._repeat(
                node, after, iterate, (positions, counter, self._then(orelse, after))
            )

    # Exceptions

    def _guard(
        self, run: Callable[[], None], after: Label, orelse: Sequence[ast.stmt] = ()
    ) -> Value:
        """Goes to `after` unless `run` raises. Returns the exception, if it does."""
        builder = self._builder
        exception = builder.call(Operation.TRY)
        with builder.scope() as failed:
            builder.handlers.append((failed, exception))
            run()
            builder.handlers.pop()
            self.run(orelse)
            builder.jump(after)
        return exception

    def _try(self, node: ast.Try) -> None:
        builder = self._builder
        with builder.scope() as after:
            exception = self._guard(lambda: self.run(node.body), after, node.orelse)
            self._caught.append(exception)
            for handler in node.handlers:
                with builder.scope() as other:
                    self._handle(handler, after, other)
            self._raise(self._caught.pop())

    def _handle(self, handler: ast.ExceptHandler, after: Label, other: Label) -> None:
        builder, exception = self._builder, self._caught[-1]

        def run() -> None:
            if handler.name:
                builder.write(self._names.variables[handler.name], exception)
            self.run(handler.body)
            builder.jump(after)

        if not handler.type:
            return run()
        with builder.at(handler.type):
            classes = self._expressions.evaluate(handler.type)
            builder.fork(
                builder.call(Operation.MATCHES, exception, classes), run, other
            )

    def _try_finally(self, node: ast.Try) -> None:
        builder = self._builder
        self._finals.append(
            _Final(node.finalbody, len(builder.handlers), len(self._loops))
        )
        with builder.scope() as after:
            exception = self._guard(
                lambda: self._try(node) if node.handlers else self.run(node.body), after
            )
            self._finals.pop()
            self.run(node.finalbody)
            self._raise(exception)
        self.run(node.finalbody)

    def _run_finals(self, num_kept: int) -> None:
        """Runs the `finally` clauses that a jump leaves, innermost first."""
        builder = self._builder
        state = self._finals, builder.handlers, self._loops
        while len(self._finals) > num_kept:
            *self._finals, final = self._finals
            builder.handlers = builder.handlers[: final.num_handlers]
            self._loops = self._loops[: final.num_loops]
            self.run(final.statements)
        self._finals, builder.handlers, self._loops = state

    def _raise(self, exception: Value) -> None:
        self._builder.call(Operation.RAISE, exception)
        self._builder.block = None

    def _assert(self, test: ast.expr, message: ast.expr | None) -> None:
        span = self._builder.span

        def fail() -> None:
            self._builder.span = span
            arguments = [self._expressions.evaluate(message)] if message else []
            self._raise(self._builder.call(AssertionError, *arguments))

        with self._builder.scope() as after:
            self._expressions.branch(test, after, fail)
