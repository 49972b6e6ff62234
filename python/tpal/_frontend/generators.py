"""Generator expressions that are consumed at once, rewritten as nested functions."""

from __future__ import annotations

import ast
import math
from typing import Any

import numpy as np

_EXTREME = """
seen = False
LOOP:
 value = ELEMENT
 best = CONSUMER(best, value) if seen else value
 seen = True
if not seen: raise ValueError("the iterable is empty")
return best
"""

_ARRAY = """
count = at = 0
LOOP: count += 1
out = model
LOOP:
 value = ELEMENT
 if at == 0: out = empty((count, *shape(value)), model.dtype)
 out[at] = value
 at += 1
return out
"""

#: For each consumer, the body of a function. `LOOP:` stands for the generator's.
#: `np.array` needs a `model` of its result, whose type `next` gives.
_TEMPLATES: dict[Any, str] = {
    sum: "total = 0\nLOOP: total = total + ELEMENT\nreturn total",
    math.prod: "total = 1\nLOOP: total = total * ELEMENT\nreturn total",
    any: "LOOP:\n if ELEMENT: return True\nreturn False",
    all: "LOOP:\n if not ELEMENT: return False\nreturn True",
    min: _EXTREME,
    max: _EXTREME,
    next: "LOOP: return ELEMENT\nraise StopIteration",
    np.array: _ARRAY,
}
_GLOBALS: dict[str, Any] = {
    "ValueError": ValueError,
    "StopIteration": StopIteration,
    "empty": np.empty,
    "shape": np.shape,
}

Generator = ast.GeneratorExp | ast.ListComp


def can_consume(consumer: object, generator: Generator) -> bool:
    if consumer is (next if isinstance(generator, ast.ListComp) else np.array):
        return False
    return any(consumer is each for each in _TEMPLATES)


class _Filler(ast.NodeTransformer):
    def __init__(self, consumer: object, generator: Generator) -> None:
        self._generator = generator
        self._things: dict[str, Any] = _GLOBALS | {"CONSUMER": consumer}

    def _constant(self, thing: Any) -> ast.expr:
        return ast.copy_location(ast.Constant(thing), self._generator)

    def visit(self, node: ast.AST) -> Any:
        element = self._generator.elt
        match ast.copy_location(self.generic_visit(node), self._generator):
            case ast.Name("ELEMENT") if isinstance(element, ast.ListComp):
                call = ast.Call(self._constant(np.array), [element], [])
                return ast.copy_location(call, element)
            case ast.Name("ELEMENT"):
                return element
            case ast.Name(name) if name in self._things:
                return self._constant(self._things[name])
            case ast.Name(name) as variable:
                # No name of the user's has a dot.
                variable.id = f".{name}"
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


def rewrite(consumer: object, generator: Generator) -> ast.FunctionDef:
    """Returns `consumer(generator)`, as a function of its iterable and a model."""
    lines = _TEMPLATES[consumer].replace("LOOP", "while True").split("\n")
    function = ast.parse("def generator(items, model):\n " + "\n ".join(lines)).body[0]
    assert isinstance(function, ast.FunctionDef)
    function.name = "<genexpr>"
    for parameter in function.args.args:
        parameter.arg = f".{parameter.arg}"
    filled: ast.FunctionDef = _Filler(consumer, generator).visit(function)
    return filled
