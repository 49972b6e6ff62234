"""Emitting expressions, other than calls."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tpal._frontend import indexing, library, liveness, operators, sequences
from tpal._frontend.comparisons import compare, truth
from tpal._frontend.elementwise import as_array, force, map_elements, reader_at
from tpal._frontend.flow import Variables
from tpal._frontend.frame import Frame
from tpal._frontend.kinds import require
from tpal._frontend.machine import FALSE, TRUE, Number
from tpal._frontend.refusals import unsupported
from tpal._frontend.regions import branch
from tpal._frontend.values import (
    Array,
    Lazy,
    Record,
    Value,
    as_known,
    describe,
)
from tpal._types import NONE, Constant
from tpal.errors import TypingError


class Expressions(Frame):
    def evaluate(self, node: ast.expr) -> Value:
        """Returns the value of `node`, which may be lazy."""
        with self.at(node):
            visit: Callable[[ast.expr], Value] | None
            visit = getattr(self, f"_{type(node).__name__.lower()}", None)
            if visit is None:
                raise unsupported(node)
            value: Value = visit(node)
            if node in self.natural_indices and isinstance(value, Number):
                return value.within(0)
            return value

    def compute(self, node: ast.expr) -> Value:
        """Returns the value of `node`, in a form that can be kept."""
        value = self.evaluate(node)
        if not isinstance(value, Lazy):
            return value
        with self.at(node):
            return force(value)

    def resolve(self, node: ast.expr) -> object:
        """Returns the Python object that a dotted name stands for, or None."""
        value = None
        match node:
            case ast.Name(name) if self.unit.resolve(name):
                value = self.variables.get(name)
            case ast.Name() | ast.Constant():
                value = self.evaluate(node)
            case ast.Attribute(inner, name) if (
                owner := self.resolve(inner)
            ) is not None:
                with self.at(node):
                    value = self.attribute(Constant(owner), name)
        return value.value if isinstance(value, Constant) else None

    def may_write(self, *nodes: ast.expr) -> bool:
        """Whether evaluating `nodes` could change the operands of a lazy value."""
        return any(
            isinstance(each, ast.Call)
            and not library.is_pure(self.resolve(each.func), each)
            for each in liveness.walk_scope(nodes)
        )

    def evaluate_all(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """Evaluates operands from left to right, and spreads those with a star."""
        values: list[Value] = []
        for number, node in enumerate(nodes):
            if isinstance(node, ast.Starred):
                with self.at(node):
                    values += sequences.unpack(self.evaluate(node.value))
                continue
            value = self.evaluate(node)
            if isinstance(value, Lazy) and self.may_write(*nodes[number + 1 :]):
                value = force(value)
            values.append(value)
        return values

    def choose(
        self,
        node: ast.expr,
        condition: Number,
        then: Callable[[], Value],
        otherwise: Callable[[], Value],
    ) -> Value:
        """Evaluates one of two parts of `node`, which may use `:=`."""
        if condition.constant is not None:
            return then() if condition.constant else otherwise()
        before, names = self.variables, liveness.assigned([node])

        def arm(function: Callable[[], Value]) -> tuple[Value, Variables]:
            self.variables = dict(before)
            return force(function()), self.keep(names)

        value, changed = branch(condition, partial(arm, then), partial(arm, otherwise))
        self.variables = before | changed
        result: Value = require(value, "this expression")
        return result

    def test(self, node: ast.expr) -> Number:
        """`bool(node)`, for which the operands of `and` need not agree in type."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return truth(self._short_circuit(node, node.values, self.test))
            return truth(self.evaluate(node))

    def _short_circuit(
        self,
        node: ast.BoolOp,
        operands: list[ast.expr],
        get: Callable[[ast.expr], Value],
    ) -> Value:
        first = get(operands[0])
        if len(operands) == 1:
            return first
        is_and = isinstance(node.op, ast.And)
        decided = first
        if isinstance(first, Number) and first.type == TRUE.type:
            decided = FALSE if is_and else TRUE
        with self.at(operands[0]):
            goes_on = truth(first) if is_and else ~truth(first)
        return self.choose(
            node,
            goes_on,
            lambda: self._short_circuit(node, operands[1:], get),
            lambda: decided,
        )

    def _boolop(self, node: ast.BoolOp) -> Value:
        return self._short_circuit(node, node.values, self.evaluate)

    def _ifexp(self, node: ast.IfExp) -> Value:
        return self.choose(
            node,
            self.test(node.test),
            lambda: self.evaluate(node.body),
            lambda: self.evaluate(node.orelse),
        )

    def _compare(self, node: ast.Compare) -> Value:
        def rest(left: Value, number: int, right: Value | None = None) -> Value:
            right = right or self.evaluate(node.comparators[number])
            result = compare(type(node.ops[number]), left, right)
            if number + 1 == len(node.ops):
                return result
            return self.choose(
                node, truth(result), lambda: rest(right, number + 1), lambda: result
            )

        left, right = self.evaluate_all([node.left, node.comparators[0]])
        return rest(left, 0, right)

    def _constant(self, node: ast.Constant) -> Value:
        return self.lift(node.value)

    def _name(self, node: ast.Name) -> Value:
        return self.read(node)

    def _namedexpr(self, node: ast.NamedExpr) -> Value:
        value = self.variables[node.target.id] = self.compute(node.value)
        return value

    def _tuple(self, node: ast.Tuple | ast.List) -> Value:
        cls = list if isinstance(node, ast.List) else tuple
        return Record(cls, tuple(map(force, self.evaluate_all(node.elts))))

    _list = _tuple

    def _slice(self, node: ast.Slice) -> Value:
        bounds = node.lower, node.upper, node.step
        return Record(slice, tuple(self.compute(x) if x else NONE for x in bounds))

    def _lambda(self, node: ast.Lambda) -> Value:
        unit = self.unit.child(node, node)
        return self.close(unit, list(map(self.compute, unit.defaults.values())))

    def _unaryop(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return ~self.test(node.operand)
        function = partial(operators.apply, operators.OPERATORS[type(node.op)])
        return map_elements(function, self.evaluate(node.operand))

    def _binop(self, node: ast.BinOp) -> Value:
        return self.operate(node.op, *self.evaluate_all([node.left, node.right]))

    def operate(self, op: ast.operator, a: Value, b: Value) -> Value:
        if isinstance(op, ast.MatMult):
            return self.call(Constant(np.matmul), [a, b], {})
        if any(isinstance(each, Array | Lazy) for each in (a, b)):
            a, b = sequences.as_operand(a), sequences.as_operand(b)
        elif isinstance(a, Record) or isinstance(b, Record):
            return sequences.combine(op, a, b)
        return map_elements(partial(operators.binary, type(op)), a, b)

    def _attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.evaluate(node.value), node.attr)

    def attribute(self, owner: Value, name: str) -> Value:
        if not isinstance(owner, Constant):
            return library.attribute(owner, name)
        record = not self.instance.is_library
        return self.lift(
            self.program.outside.attribute(owner.value, name, record=record)
        )

    def _subscript(self, node: ast.Subscript) -> Value:
        container, index = self.evaluate_all([node.value, node.slice])
        if isinstance(container, Record) and (
            container.is_sequence or container.cls is range
        ):
            return sequences.subscript(container, index)
        if isinstance(container, Lazy):
            point = (
                index.items
                if isinstance(index, Record) and index.cls is tuple
                else (index,)
            )
            if len(point) == container.ndim and all(
                isinstance(x, Number) for x in point
            ):
                indices = map(
                    indexing.wrap_index, point, container.shape, range(len(point))
                )
                return container.element(reader_at(container.shape, list(indices)))
        return indexing.read(self.select(container, index))

    def select(self, container: Value, index: Value) -> indexing.Part:
        if not isinstance(container, Array | Lazy):
            raise TypingError(
                f"{describe(container)} cannot be indexed",
                "only arrays and tuples can; check the ranks of the arguments",
            )
        return indexing.resolve(as_array(container), sequences.as_subscript(index))

    def template(self, node: ast.JoinedStr) -> str:
        """Returns an f-string as `str.format` takes it."""
        text = ""
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
                spec = (
                    self.evaluate(part.format_spec)
                    if part.format_spec
                    else Constant("")
                )
                text += f"{{{conversion}:{as_known(spec, 'a format')}}}"
            else:
                text += ast.literal_eval(part).replace("{", "{{").replace("}", "}}")
        return text

    def _joinedstr(self, node: ast.JoinedStr) -> Value:
        what = "a value in an f-string, outside `raise` and `assert`,"
        fields = [x.value for x in node.values if isinstance(x, ast.FormattedValue)]
        items = [as_known(self.evaluate(each), what) for each in fields]
        template = self.template(node)
        try:
            return Constant(template.format(*items))
        except (TypeError, ValueError) as error:
            raise TypingError(str(error), "correct the format") from None

    @abstractmethod
    def call(
        self, function: Value, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value: ...
