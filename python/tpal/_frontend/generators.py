"""Generator expressions that are consumed at once, rewritten as nested functions."""

from __future__ import annotations

import ast
import math
from typing import Any

_EXTREME = """
seen = False
LOOP:
 value = ELEMENT
 best = CONSUMER(best, value) if seen else value
 seen = True
if not seen: raise ValueError("the iterable is empty")
return best
"""

#: For each consumer, the body of a function. `LOOP:` stands for the generator's.
_TEMPLATES: dict[Any, str] = {
    sum: "total = 0\nLOOP: total = total + ELEMENT\nreturn total",
    math.prod: "total = 1\nLOOP: total = total * ELEMENT\nreturn total",
    any: "LOOP:\n if ELEMENT: return True\nreturn False",
    all: "LOOP:\n if not ELEMENT: return False\nreturn True",
    min: _EXTREME,
    max: _EXTREME,
}


def can_consume(consumer: object) -> bool:
    return any(consumer is each for each in _TEMPLATES)


class _Filler(ast.NodeTransformer):
    def __init__(
        self, consumer: object, generator: ast.GeneratorExp | ast.ListComp
    ) -> None:
        self._consumer = consumer
        self._generator = generator

    def visit(self, node: ast.AST) -> Any:
        generator = self._generator
        node = ast.copy_location(self.generic_visit(node), generator)
        match node:
            case ast.Name("ELEMENT"):
                return generator.elt
            case ast.Name("CONSUMER" | "ValueError" as name):
                thing: Any = self._consumer if name == "CONSUMER" else ValueError
                return ast.copy_location(ast.Constant(thing), generator)
            case ast.Name(name):
                # No name of the user's has a dot.
                node.id = f".{name}"
            case ast.While(_, body):
                return self._loops(body)
        return node

    def _loops(self, body: list[ast.stmt]) -> ast.stmt:
        for clause in reversed(self._generator.generators):
            for test in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(test, body, []), test)]
            is_first = clause is self._generator.generators[0]
            items = ast.copy_location(ast.Name(".items", ast.Load()), clause.iter)
            loop = ast.For(clause.target, items if is_first else clause.iter, body, [])
            body = [ast.copy_location(loop, self._generator)]
        return body[0]


def rewrite(
    consumer: object, generator: ast.GeneratorExp | ast.ListComp
) -> ast.FunctionDef:
    """Returns a function of the first iterable, that computes `consumer(generator)`."""
    lines = _TEMPLATES[consumer].replace("LOOP", "while True").split("\n")
    function = ast.parse("def generator(items):\n " + "\n ".join(lines)).body[0]
    assert isinstance(function, ast.FunctionDef)
    function.name, function.args.args[0].arg = "<genexpr>", ".items"
    filled: ast.FunctionDef = _Filler(consumer, generator).visit(function)
    return filled
