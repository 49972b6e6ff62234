"""The IR as text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from tpal.frontend.ir import nodes
from tpal.frontend.ir.nodes import Block, Function, Label, Node, Value
from tpal.types import Constant, Literal, Type


class _Printer:
    def __init__(self, types: Mapping[Value, Type]) -> None:
        self.lines: list[str] = []
        self._types = types
        self._names: dict[Value | Label, str] = {}

    def _use(self, value: Value) -> str:
        return self._names.setdefault(
            value, f"%{value.name}{'.' * bool(value.name)}{len(self._names)}"
        )

    def _define(self, values: Iterable[Value]) -> str:
        def show(value: Value) -> str:
            type = self._types.get(value)
            known = f" {type.value!r}" if isinstance(type, Literal) else ""
            return self._use(value) + (f": {type}{known}" if type else "")

        return ", ".join(map(show, values))

    def _label(self, label: Label) -> str:
        return self._names.setdefault(label, f"^{len(self._names)}")

    def _head(self, entry: nodes.Jump) -> str:
        pairs = zip(entry.label.parameters, entry.arguments, strict=True)
        starts = (f"{self._define([own])} = {self._use(given)}" for own, given in pairs)
        return f"{self._label(entry.label)}({', '.join(starts)})"

    def _call(self, call: nodes.Call) -> str:
        shown = [
            "*" * (at in call.starred) + self._use(x)
            for at, x in enumerate(call.arguments)
        ]
        for at, keyword in enumerate(call.keywords, len(shown) - len(call.keywords)):
            shown[at] = f"{keyword}={shown[at]}"
        return (
            f"{self._use(call.callee)}({', '.join(shown)})"
            + " reduced" * call.is_reduced
            + (f" except {self._label(call.failure.label)}" if call.failure else "")
        )

    def _node(self, node: Node, indent: str) -> None:
        def write(text: str, *blocks: Block) -> None:
            self.lines.append(indent + text)
            for block in blocks:
                self.block(block, indent + "  ")

        match node:
            case nodes.Known(result, value):
                name = getattr(
                    value, "name" if isinstance(value, Function) else "__name__", None
                )
                self._names[result] = name or str(
                    value if isinstance(value, Type) else repr(value)
                )
            case nodes.Global(result, name, _):
                if isinstance(self._types.get(result), Constant):
                    self._names[result] = name
                else:
                    write(f"{self._define([result])} = global {name}")
            case nodes.Call():
                write(f"{self._define([node.result])} = {self._call(node)}")
            case nodes.Scope(label, body):
                write(f"scope {self._label(label)}:", body)
                write(f"{self._label(label)}({self._define(label.parameters)}):")
            case nodes.Jump(label, arguments, _):
                write(
                    f"jump {self._label(label)}({', '.join(map(self._use, arguments))})"
                )
            case nodes.If(condition, then, otherwise, _):
                write(f"if {self._use(condition)}:", then)
                write("else:", otherwise)
            case nodes.Loop(entry, body):
                write(f"loop {self._head(entry)}:", body)
            case nodes.For(entry, positions, counter, body, done):
                write(
                    f"for {self._use(counter)} in {self._use(positions)} "
                    f"{self._head(entry)}:",
                    body,
                )
                write("done:", done)
            case nodes.Refusal(message, _, _):
                write(f"refuse {message!r}")

    def block(self, block: Block, indent: str) -> None:
        for node in block:
            self._node(node, indent)

    def function(self, function: Function) -> None:
        self._names[function.exit] = "return"
        parameters = self._define([*function.captures, *function.parameters])
        result = self._types.get(function.exit.parameters[0])
        self.lines.append(
            f"def {function.name}({parameters}){f' -> {result}' * bool(result)}:"
        )
        self.block(function.body, "  ")


def show(function: Function, types: Mapping[Value, Type]) -> str:
    """What has no type in `types` cannot be reached, or is not inferred yet."""
    printer = _Printer(types)
    printer.function(function)
    return "\n".join(printer.lines) + "\n"
