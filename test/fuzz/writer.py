"""Prints the MLIR of one program."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import NamedTuple


class Value(NamedTuple):
    name: str
    type: str

    def __str__(self) -> str:
        return self.name


def names(values: Iterable[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: Iterable[Value]) -> str:
    return ", ".join(value.type for value in values)


def parameters(values: Iterable[Value]) -> str:
    return ", ".join(f"{value}: {value.type}" for value in values)


def assignments(variables: Iterable[Value], values: Iterable[Value]) -> str:
    return ", ".join(f"{a} = {b}" for a, b in zip(variables, values, strict=True))


def signature(arguments: Iterable[Value], results: Iterable[str]) -> str:
    return f"({types(arguments)}) -> ({', '.join(results)})"


ZERO = Value("%zero", "i64")
"""Every function's first argument. No compiler can know that it is 0."""


class Writer:
    """The choices must not depend on `for_oracle`: only the text may."""

    def __init__(self, seed: int, for_oracle: bool) -> None:
        self.seed = seed
        self.for_oracle = for_oracle
        self.random = Random(seed)
        self.assertions = itertools.count()
        self.functions: list[str] = []
        self._lines: list[str] = []
        self._depth = 0
        self._values = itertools.count()
        self._symbols = itertools.count()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, type: str) -> Value:
        return Value(f"%v{next(self._values)}", type)

    def symbol(self, role: str) -> str:
        return f"@{role}_{self.seed}_{next(self._symbols)}"

    def line(self, text: str) -> None:
        self._lines.append("  " * self._depth + text)

    def define(self, results: Sequence[Value], text: str) -> None:
        self.line(f"{names(results)} = {text}" if results else text)

    def op(self, text: str, type: str) -> Value:
        result = self.fresh(type)
        self.define([result], text)
        return result

    @contextmanager
    def indented(self, closing: str | None = "}") -> Iterator[None]:
        self._depth += 1
        yield
        self._depth -= 1
        if closing:
            self.line(closing)

    @contextmanager
    def function(self, header: str) -> Iterator[None]:
        """Interrupts the function that is being written for a new one."""
        outer = self._lines, self._depth
        self._lines, self._depth = [f"func.func {header} {{"], 0
        with self.indented():
            yield
        self.functions.append("\n".join(self._lines))
        self._lines, self._depth = outer

    def terminate(self, op: str, values: Sequence[Value]) -> None:
        self.line(f"{op} {names(values)} : {types(values)}" if values else op)

    def constant(self, number: int, type: str = "i64") -> Value:
        literal = f"dense<{number}>" if type.startswith("vector") else number
        return self.op(f"arith.constant {literal} : {type}", type)

    def opaque(self, number: int, type: str = "i64") -> Value:
        """A number that is known only at run time."""
        return self.resize(self.arith("xori", ZERO, number), type)

    def arith(self, op: str, lhs: Value, rhs: Value | int) -> Value:
        if isinstance(rhs, int):
            rhs = self.constant(rhs, lhs.type)
        return self.op(f"arith.{op} {lhs}, {rhs} : {lhs.type}", lhs.type)

    def compare(self, predicate: str, lhs: Value, rhs: Value | int) -> Value:
        if isinstance(rhs, int):
            rhs = self.constant(rhs, lhs.type)
        return self.op(f"arith.cmpi {predicate}, {lhs}, {rhs} : {lhs.type}", "i1")

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.op(f"arith.select {condition}, {yes}, {no} : {yes.type}", yes.type)

    def cast(self, op: str, value: Value, type: str) -> Value:
        return self.op(f"{op} {value} : {value.type} to {type}", type)

    def resize(self, value: Value, type: str) -> Value:
        """Converts between integer types, with the sign."""
        if value.type == type:
            return value
        if "index" in (value.type, type):
            return self.cast("arith.index_cast", value, type)
        grows = int(type[1:]) > int(value.type[1:])
        return self.cast("arith.extsi" if grows else "arith.trunci", value, type)

    def call(
        self, callee: str, arguments: Sequence[Value], *result_types: str
    ) -> list[Value]:
        results = [self.fresh(type) for type in result_types]
        self.define(
            results,
            f"func.call {callee}({names(arguments)}) : "
            + signature(arguments, result_types),
        )
        return results
