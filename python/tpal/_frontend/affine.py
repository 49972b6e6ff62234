"""Taking the test for a negative index out of a loop.

In `for i in range(lo, hi): y[i] = x[i + k]`, nothing is known of the indices'
signs, and counting them from the end would keep the loop from vectorising. But
an index that is linear in `i` is nowhere negative if it is not at either end. So
that is tested once, and chooses between two copies of the loop.
"""

from __future__ import annotations

import ast
import operator
from collections import Counter
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from tpal._frontend import liveness
from tpal._frontend.casts import cast
from tpal._frontend.machine import INT64, TRUE, Number, literal
from tpal._frontend.sequences import Iteration

_OPERATORS: dict[type[ast.operator], Callable[[Number, Number], Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}


class _Linear(NamedTuple):
    """An index in the first and in the last iteration."""

    first: Number
    last: Number
    has_counter: bool


class _Evaluator:
    def __init__(
        self, loop: ast.For, counter: _Linear, look_up: Callable[[ast.Name], object]
    ) -> None:
        self._look_up = look_up
        self._counts = Counter(name for name, _ in liveness.assignments(loop.body))
        self._known: dict[str, _Linear | None] = {}
        if isinstance(loop.target, ast.Name) and loop.target.id not in self._counts:
            self._known[loop.target.id] = counter
        self._counts.update(liveness.assigned([loop.target]))

    def note(self, statement: ast.stmt) -> None:
        """Follows a variable that every iteration sets once, as in `k = i + 1`."""
        match statement:
            case ast.Assign([ast.Name(name)], value) if self._counts[name] == 1:
                self._known[name] = self.evaluate(value)

    def evaluate(self, node: ast.expr) -> _Linear | None:
        value: object = None
        match node:
            case ast.Name(name) if name in self._counts:
                return self._known.get(name)
            case ast.Name():
                value = self._look_up(node)
            case ast.Constant(int(number)) if abs(number) < 2**32:
                value = literal(number)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                a, b = self.evaluate(left), self.evaluate(right)
                if not a or not b:
                    return None
                if isinstance(op, ast.Mult) and a.has_counter and b.has_counter:
                    return None
                first, last = map(_OPERATORS[type(op)], a[:2], b[:2])
                return _Linear(first, last, a.has_counter or b.has_counter)
        # A narrower integer might wrap on the way.
        if (
            isinstance(value, Number)
            and value.dtype.kind == "i"
            and value.dtype.itemsize >= 4
        ):
            wide = cast(value, INT64, weak=True)
            return _Linear(wide, wide, False)
        return None


def find_natural_indices(
    loop: ast.For, iteration: Iteration, look_up: Callable[[ast.Name], object]
) -> tuple[Number, set[ast.expr]]:
    """Returns a condition, and indices in `loop` that are not negative if it holds.

    `iteration` is over a range. `look_up` gives a name's value before the loop.
    """
    if any(isinstance(x, ast.For | ast.While) for x in liveness.walk_scope(loop.body)):
        return TRUE, set()
    start, stop, item, _ = iteration
    first, last = item(start), item((stop - 1).within(start.low))
    assert isinstance(first, Number) and isinstance(last, Number)
    evaluator = _Evaluator(loop, _Linear(first, last, True), look_up)
    condition, natural = TRUE, set()
    for statement in loop.body:
        for node in liveness.walk_scope([statement]):
            if not isinstance(node, ast.Subscript):
                continue
            for index in getattr(node.slice, "elts", [node.slice]):
                ends = evaluator.evaluate(index)
                # One that is plainly negative at an end, as `i - 1` may be, means it.
                if (
                    not ends
                    or not ends.has_counter
                    or any(-inf < end.low == end.high < 0 for end in ends[:2])
                ):
                    continue
                condition &= (ends.first >= 0) & (ends.last >= 0)
                natural.add(index)
        evaluator.note(statement)
    return condition | (start >= stop), natural
