"""What follows from how the values of a function are used."""

from __future__ import annotations

import operator
from collections import Counter

from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Function, Value
from tpal.frontend.ir.operations import Operation
from tpal.frontend.syntax.folding import OPERATORS, get_operator


def _get_operators(*names: str) -> set[object]:
    spellings = (f"__{prefix}{name}__" for name in names for prefix in ("", "i"))
    return {getattr(operator, each) for each in spellings if hasattr(operator, each)}


#: The low bits of their results depend only on those of all operands, or of the first.
_ON_ALL = _get_operators("add", "sub", "mul", "neg", "invert", "or", "xor")
_ON_FIRST = _get_operators("lshift", "pow") | {Operation.READ, Operation.KEEP}
_MASKS, _REMAINDERS = _get_operators("and"), _get_operators("mod")
_ELEMENTWISE = {Operation.INVERSE_POWER} | {
    get_operator(name) for name in OPERATORS.values() if name not in ("matmul", "not")
}


def _find_sources(everything: list[nodes.Node]) -> dict[Value, list[Value]]:
    """Returns what the jumps pass for each parameter of a label."""
    sources: dict[Value, list[Value]] = {}
    for node in everything:
        if isinstance(node, nodes.Jump):
            for parameter, argument in zip(
                node.label.parameters, node.arguments, strict=True
            ):
                sources.setdefault(parameter, []).append(argument)
    return sources


def _spread(values: list[Value], sources: dict[Value, list[Value]]) -> set[Value]:
    """Returns `values`, and all that they come from."""
    found: set[Value] = set()
    while values:
        if (value := values.pop()) not in found:
            found.add(value)
            values += sources.get(value, ())
    return found


def get_operands(node: nodes.Node) -> list[Value]:
    if isinstance(node, nodes.Call):
        return [node.callee, *node.arguments, *filter(None, [node.exception])]
    if isinstance(node, nodes.For):
        return [node.positions]
    return [node.condition] if isinstance(node, nodes.If) else []


def drop_unused_parameters(function: Function) -> None:
    """Has labels take only the variables that are read later.

    So a variable that each iteration sets for itself is not carried, and may have
    any types in different places.
    """
    everything = nodes.flatten(function.body)
    operands = [value for node in everything for value in get_operands(node)]
    used = _spread([*operands, *function.exit.parameters], _find_sources(everything))
    jumps = [node for node in everything if isinstance(node, nodes.Jump)]
    for jump in jumps:
        pairs = zip(jump.label.parameters, jump.arguments, strict=True)
        jump.arguments = [
            argument for parameter, argument in pairs if parameter in used
        ]
    for label in {jump.label for jump in jumps}:
        label.parameters = [each for each in label.parameters if each in used]


def mark_private_parameters(function: Function) -> None:
    """Finds what each iteration assigns before it reads, if its inner loops run."""
    everything = nodes.flatten(function.body)
    sources = _find_sources(everything)
    loops = [(x, nodes.flatten(x.body)) for x in everything if isinstance(x, nodes.For)]
    for loop, body in loops:
        jumps = (x.arguments for x in body if isinstance(x, nodes.Jump))
        used = set[Value]().union(*map(get_operands, body), *jumps)
        for parameter, first in zip(
            loop.entry.label.parameters, loop.entry.arguments, strict=True
        ):
            if parameter not in used:
                sources[parameter].remove(first)
    for loop, body in loops:
        read = _spread(
            [value for node in body for value in get_operands(node)], sources
        )
        loop.private = [
            each for each in loop.entry.label.parameters if each not in read
        ]


def mark_reduced_calls(function: Function) -> None:
    """Finds the arithmetic whose results only a `&` or a `%` ever looks at."""
    everything = nodes.flatten(function.body)
    known = {x.result: x.value for x in everything if isinstance(x, nodes.Known)}
    sources = _find_sources(everything)
    reduced: list[Value] = []
    observed = [*function.exit.parameters]
    for node in everything:
        operands = get_operands(node)
        callee = known.get(node.callee) if isinstance(node, nodes.Call) else None
        if not isinstance(node, nodes.Call) or callee is None:
            observed += operands
        elif callee in _MASKS or callee in _REMAINDERS:
            count = 2 if callee in _MASKS else 1
            reduced += node.arguments[:count]
            observed += node.arguments[count:]
        else:
            count = 2 if callee in _ON_ALL else 1 if callee in _ON_FIRST else 0
            sources[node.result] = node.arguments[:count]
            observed += node.arguments[count:]
    marked = _spread(reduced, sources) - _spread(observed, sources)
    for node in everything:
        if isinstance(node, nodes.Call):
            node.is_reduced = node.result in marked


def mark_consumers(function: Function) -> None:
    """Finds the calls whose results go straight on to another call."""
    everything = nodes.flatten(function.body)
    known = {x.result: x.value for x in everything if isinstance(x, nodes.Known)}
    calls = {x.result: x for x in everything if isinstance(x, nodes.Call)}
    passed = {x for each in _find_sources(everything).values() for x in each}
    counts = Counter(value for node in everything for value in get_operands(node))
    for consumer in calls.values():
        for x in consumer.arguments:
            if x in calls and counts[x] == 1 and not x.name and x not in passed:
                calls[x].consumer = consumer
                calls[x].feeds_operator = known.get(consumer.callee) in _ELEMENTWISE
