"""The text of MLIR ops.

An op that is repeated where the first is visible is written once, and integers
that are constants are folded. So equal sizes are one value, which is how most
broadcasts are known not to stretch.
"""

from __future__ import annotations

import itertools
import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from tpal.errors import Span

#: Warnings quote this much of the source.
_MAX_QUOTE = 40
#: A little less than the passes take.
_MAX_DEPTH = 250


class Region:
    """A block of ops. `end` is for the control flow that is still to be written."""

    __slots__ = ("depth", "end", "has_effects", "known", "lines", "parent")

    def __init__(self, parent: Region | None) -> None:
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        if self.depth > _MAX_DEPTH:
            raise RecursionError
        self.lines: list[str] = []
        self.known: dict[str, Ssa] = {}
        self.has_effects = False
        self.end: Any = None

    def sees(self, value: Ssa) -> bool:
        region: Region | None = self
        while region and region is not value.region:
            region = region.parent
        return region is not None


class Ssa:
    """An MLIR value."""

    __slots__ = (
        "byte",
        "constant",
        "covers",
        "is_poison",
        "name",
        "region",
        "shape",
        "source",
        "type",
    )

    def __init__(self, name: str, type: str, region: Region) -> None:
        self.name = name
        self.type = type
        self.region = region
        #: For an integer, its signed value if that is known; 0 or 1 for an `i1`.
        self.constant: int | None = None
        self.is_poison = False
        #: The value of which it is a cast to or from `index`, or that it exceeds,
        #: and by how much.
        self.source: tuple[Ssa, int] | None = None
        #: For an `i1`, a byte that is as true as it, if one is at hand.
        self.byte: Ssa | None = None
        #: For a memref, its sizes if they are at hand.
        self.shape: Sequence[Ssa] | None = None
        #: For a size, those that it is the broadcast of.
        self.covers: frozenset[Ssa] = frozenset()

    def __str__(self) -> str:
        return self.name


Integer: TypeAlias = Ssa | int


def listed(values: Sequence[object]) -> str:
    return ", ".join(map(str, values))


def types_of(values: Sequence[Ssa]) -> str:
    return ", ".join(value.type for value in values)


def typed(values: Sequence[Ssa]) -> str:
    """Returns the operands of a terminator."""
    return f"{listed(values)} : {types_of(values)}" if values else ""


def declare(values: Sequence[Ssa]) -> str:
    """Returns the arguments of a block or a function."""
    return listed([f"{value}: {value.type}" for value in values])


def quote(text: bytes) -> str:
    return (
        '"'
        + "".join(
            chr(x) if 32 <= x < 127 and x not in b'"\\' else f"\\{x:02X}" for x in text
        )
        + '"'
    )


class Locations:
    """The aliases of a module's locations."""

    def __init__(self) -> None:
        self._aliases: dict[Span, str] = {}

    def get(self, span: Span) -> str:
        return self._aliases.get(span) or self._aliases.setdefault(
            span, f"#l{len(self._aliases)}"
        )

    def define(self) -> Iterator[str]:
        files: dict[str, str] = {}
        for span, alias in self._aliases.items():
            file = files.get(span.filename) or files.setdefault(
                span.filename, quote(os.fsencode(span.filename))
            )
            text = span.line[span.start : min(span.end, span.start + _MAX_QUOTE)]
            name = f"`{text}{'...' * (span.end - span.start > _MAX_QUOTE)}`"
            place = f"{file}:{span.lineno}:{span.start + 1}"
            yield f"{alias} = loc({quote(name.encode(errors='replace'))}({place}))"


class Builder:
    """Writes the ops of one function."""

    def __init__(self, locations: Locations, span: Span) -> None:
        #: Holds the constants and the arguments, and comes first.
        self.preamble = Region(None)
        self.region = Region(self.preamble)
        self.span = span
        self._locations = locations
        self._numbers = itertools.count()

    @property
    def location(self) -> str:
        return f"loc({self._locations.get(self.span)})"

    @contextmanager
    def inside(self, region: Region) -> Iterator[Region]:
        outer, self.region = self.region, region
        yield region
        self.region = outer

    def fresh(self, type: str, region: Region | None = None) -> Ssa:
        """Returns a value that the caller defines, such as an argument."""
        return Ssa(f"%{next(self._numbers)}", type, region or self.region)

    def write(
        self, text: str, types: Sequence[str] = (), *, is_pure: bool = False
    ) -> list[Ssa]:
        """Writes an op, whose results have these `types`."""
        results = [self.fresh(type) for type in types]
        start = f"{listed(results)} = " if results else ""
        self.region.lines.append(f"{start}{text} {self.location}")
        self.region.has_effects |= not is_pure
        return results

    def find(self, text: str) -> Ssa | None:
        region: Region | None = self.region
        while region and text not in region.known:
            region = region.parent
        return region.known[text] if region else None

    def pure(self, text: str, type: str) -> Ssa:
        """Writes an op that has one result, and neither reads nor writes."""
        if found := self.find(text):
            return found
        may_trap = text.startswith(("arith.div", "arith.rem")) and type[0] == "i"
        [result] = self.write(text, [type], is_pure=not may_trap)
        self.region.known[text] = result
        return result

    def op(self, name: str, *operands: Ssa) -> Ssa:
        """For an op whose operands and result have one type."""
        return self.pure(
            f"{name} {listed(operands)} : {operands[0].type}", operands[0].type
        )

    def convert(self, name: str, value: Ssa, type: str) -> Ssa:
        if value.is_poison:
            return self.poison(type)
        return self.pure(f"{name} {value} : {value.type} to {type}", type)

    # Constants

    def _in_preamble(self, text: str, type: str) -> Ssa:
        if found := self.preamble.known.get(text):
            return found
        with self.inside(self.preamble):
            return self.pure(text, type)

    def integer(self, value: Integer, type: str = "i64") -> Ssa:
        if isinstance(value, Ssa):
            return value
        bits = 64 if type == "index" else int(type[1:])
        half = 1 << bits - 1 if bits > 1 else 0
        number = (value + half) % (1 << bits) - half
        text = f"{number} : {type}" if bits > 1 else str(bool(number)).lower()
        result = self._in_preamble(f"arith.constant {text}", type)
        result.constant = number
        return result

    def boolean(self, value: bool) -> Ssa:
        return self.integer(value, "i1")

    def real(self, value: float, type: str) -> Ssa:
        """`value` must be one that `type` has."""
        bits = struct.pack({"f16": ">e", "f32": ">f", "f64": ">d"}[type], value).hex()
        return self._in_preamble(f"arith.constant 0x{bits} : {type}", type)

    def poison(self, type: str) -> Ssa:
        result = self._in_preamble(f"ub.poison : {type}", type)
        result.is_poison = True
        return result

    # Integers, which wrap

    def _pair(self, a: Integer, b: Integer) -> tuple[Ssa, Ssa]:
        type = a.type if isinstance(a, Ssa) else b.type if isinstance(b, Ssa) else "i64"
        return self.integer(a, type), self.integer(b, type)

    def add(self, a: Integer, b: Integer) -> Ssa:
        a, b = self._pair(a, b)
        if a.constant is not None:
            a, b = b, a
        if b.constant is None:
            return self.op("arith.addi", a, b)
        if a.constant is not None:
            return self.integer(a.constant + b.constant, a.type)
        base, offset = a.source if a.source and a.source[0].type == a.type else (a, 0)
        if offset + b.constant == 0:
            return base
        result = self.op("arith.addi", base, self.integer(offset + b.constant, a.type))
        result.source = base, offset + b.constant
        return result

    def sub(self, a: Integer, b: Integer) -> Ssa:
        a, b = self._pair(a, b)
        return (
            self.op("arith.subi", a, b)
            if b.constant is None
            else self.add(a, -b.constant)
        )

    def mul(self, a: Integer, b: Integer) -> Ssa:
        a, b = self._pair(a, b)
        if a.constant is not None and b.constant is not None:
            return self.integer(a.constant * b.constant, a.type)
        return (
            a
            if b.constant == 1
            else b
            if a.constant == 1
            else self.op("arith.muli", a, b)
        )

    def fits(self, kind: str, a: Ssa, b: Ssa) -> Ssa:
        """Whether the signed "add", "sub" or "mul" does not overflow."""
        return self.pure(f"tpal.fits {kind} {a}, {b} : {a.type}", "i1")

    def minimum(self, a: Integer, b: Integer) -> Ssa:
        a, b = self._pair(a, b)
        if a.constant is not None and b.constant is not None:
            return a if a.constant < b.constant else b
        return a if a is b else self.op("arith.minsi", a, b)

    def maximum(self, a: Integer, b: Integer) -> Ssa:
        a, b = self._pair(a, b)
        if a.constant is not None and b.constant is not None:
            return a if a.constant > b.constant else b
        return a if a is b else self.op("arith.maxsi", a, b)

    def compare(self, predicate: str, a: Integer, b: Integer) -> Ssa:
        """`predicate` is one of `arith.cmpi`."""
        a, b = self._pair(a, b)
        left, right = (0, 0) if a is b else (a.constant, b.constant)
        if left is None or right is None:
            return self.pure(f"arith.cmpi {predicate}, {a}, {b} : {a.type}", "i1")
        if predicate[0] == "u":
            left, right = left % 2**128, right % 2**128
        return self.boolean(getattr(left, f"__{predicate[-2:]}__")(right))

    def compare_reals(self, predicate: str, a: Ssa, b: Ssa | float) -> Ssa:
        other = b if isinstance(b, Ssa) else self.real(b, a.type)
        return self.pure(f"arith.cmpf {predicate}, {a}, {other} : {a.type}", "i1")

    def index(self, value: Integer, type: str = "index") -> Ssa:
        """Converts an `i64` to an `index`, or back."""
        value = self.integer(value)
        if value.constant is not None:
            return self.integer(value.constant, type)
        if value.source and value.source[0].type == type:
            return value.source[0]
        result = self.convert("arith.index_cast", value, type)
        result.source = result.source or (value, 0)
        return result

    # Conditions

    def select(self, condition: Ssa, a: Integer, b: Integer) -> Ssa:
        a, b = self._pair(a, b)
        if a is b or b.is_poison or condition.constant == 1:
            return a
        if a.is_poison or condition.constant == 0:
            return b
        if a.type == "i1" and a.constant is not None and b.constant is not None:
            return condition if a.constant else self.negate(condition)
        return self.pure(f"arith.select {condition}, {a}, {b} : {a.type}", a.type)

    def negate(self, condition: Ssa) -> Ssa:
        if condition.constant is not None:
            return self.boolean(not condition.constant)
        if condition.source and condition.source[0].type == "i1":
            return condition.source[0]
        result = self.op("arith.xori", condition, self.boolean(True))
        result.source = condition, 0
        return result

    def _combine(self, name: str, decisive: bool, conditions: Sequence[Ssa]) -> Ssa:
        if any(each.constant == decisive for each in conditions):
            return self.boolean(decisive)
        result = None
        for each in dict.fromkeys(x for x in conditions if x.constant is None):
            result = self.op(name, result, each) if result else each
        return result or self.boolean(not decisive)

    def both(self, *conditions: Ssa) -> Ssa:
        return self._combine("arith.andi", False, conditions)

    def either(self, *conditions: Ssa) -> Ssa:
        return self._combine("arith.ori", True, conditions)
