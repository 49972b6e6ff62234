"""Emitting assignments: to variables, to tuples of them, and to arrays."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import lru_cache

from tpal._frontend import (
    elementwise,
    emit,
    indexing,
    liveness,
    memory,
    races,
    refusals,
    sequences,
)
from tpal._frontend.calls import Calls
from tpal._frontend.casts import coerce
from tpal._frontend.elementwise import force
from tpal._frontend.indexing import Element, Part, Selection
from tpal._frontend.machine import Number
from tpal._frontend.regions import union
from tpal._frontend.source import Definition
from tpal._frontend.units import Closure
from tpal._frontend.values import (
    UNBOUND,
    Array,
    Lazy,
    Record,
    Value,
    as_number,
    describe,
    make_tuple,
    split_binding,
)
from tpal._intrinsics import fold
from tpal._types import Constant
from tpal.errors import TypingError, UnsupportedError


def _varies(value: Value) -> int:
    if isinstance(value, Number):
        return value.varies
    if isinstance(value, Lazy):
        return elementwise.sample(value).varies | union(
            [x.memref for x in value.operands]
        )
    return value.memref.varies if isinstance(value, Array) else 0


def _address(part: Part) -> int:
    if isinstance(part, Element):
        return part.array.memref.varies | union(part.indices)
    return _varies(part) if isinstance(part, Array) else emit.anything()


@lru_cache(maxsize=16)
def _subscripts_read(code: ast.AST) -> set[str]:
    return {
        ast.unparse(node)
        for node in ast.walk(code)
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
    }


class Assignments(Calls):
    @property
    def _subscripts_read(self) -> set[str]:
        """Those of the outermost prange, or else of the whole function."""
        return _subscripts_read(self.pranges[0] if self.pranges else self.unit.node)

    def define(self, name: str, node: Definition) -> None:
        unit = self.unit.child(node, node)
        for default in unit.defaults.values():
            if any(map(self.unit.resolve, liveness.used(default))):
                with self.at(default):
                    raise UnsupportedError(
                        "a nested function's default cannot use the kernel's variables",
                        "pass the value in each call",
                    )
        self.variables[name] = Constant(unit)

    def _assign(self, node: ast.Assign) -> None:
        match node:
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                return self.define(name, function)
            case ast.Assign([target], ast.Call(callee, [combine, _, new])) if (
                node in self.updates and self.resolve(callee) is fold
            ):
                return self._fold(target, self.compute(combine), self.compute(new))
            case ast.Assign([ast.Subscript(container, index) as target], source):
                value = self.evaluate(source)
                is_safe = not isinstance(value, Lazy) or not self.may_write(
                    container, index
                )
                return self.bind(target, value if is_safe else force(value))
        value = self._keepable(node.value)
        for target in node.targets:
            self.bind(target, value)

    def _annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.bind(node.target, self._keepable(node.value))

    def _keepable(self, node: ast.expr) -> Value:
        value = self.evaluate(node)
        if isinstance(value, Lazy) and getattr(node, "attr", "") in ("real", "imag"):
            with self.at(node):
                raise UnsupportedError(
                    "a view of a complex array's parts cannot be kept in a variable",
                    "add `.copy()`, or take the part of each element",
                )
        return force(value)

    def _fold(self, target: ast.expr, combine: Value, new: Value) -> None:
        """An iteration's partial result is unbound until its first contribution."""
        names = [getattr(each, "id", "") for each in getattr(target, "elts", [target])]
        flags, items = zip(
            *(split_binding(self.variables.get(name, UNBOUND)) for name in names),
            strict=True,
        )
        old = items[0] if isinstance(target, ast.Name) else make_tuple(*items)
        value = self.choose(
            target, flags[0], lambda: self.call(combine, [old, new], {}), lambda: new
        )
        self.bind(target, value)

    def bind(self, target: ast.expr, value: Value) -> None:
        with self.at(target):
            match target:
                case ast.Name(name):
                    self._check_keepable(value)
                    self.variables[name] = force(value)
                case ast.Tuple(targets) | ast.List(targets):
                    self._unpack(targets, value)
                case ast.Subscript():
                    self._store(target, self._locate(target), value, is_update=False)
                case _:
                    raise refusals.unsupported(target)

    def _check_keepable(self, value: Value) -> None:
        if not isinstance(value, Record):
            return
        if value.cls in sequences.ITERATORS:
            raise UnsupportedError(
                "an iterator cannot be kept in a variable",
                "write it in the `for` itself",
            )
        for unit, name in value.cls.variables if isinstance(value.cls, Closure) else ():
            if unit is self.unit and unit.locals[name] > 1:
                raise UnsupportedError(
                    f"this keeps a function that reads `{name}`, which may yet change",
                    "call the function by the name that defines it",
                )
        for item in value.items:
            self._check_keepable(item)

    def _unpack(self, targets: Sequence[ast.expr], value: Value) -> None:
        stars = [at for at, each in enumerate(targets) if isinstance(each, ast.Starred)]
        items = list(sequences.unpack(value, None if stars else len(targets)))
        if stars:
            rest = slice(stars[0], len(items) - len(targets) + stars[0] + 1)
            if len(items) < len(targets) - 1:
                sequences.unpack(value, len(targets))
            items[rest] = [Record(list, tuple(items[rest]))]
        for target, item in zip(targets, items, strict=True):
            self.bind(target.value if isinstance(target, ast.Starred) else target, item)

    def _locate(self, target: ast.Subscript) -> Part:
        container, index = self.evaluate_all([target.value, target.slice])
        if isinstance(container, Record | Lazy):
            what = (
                "computed array" if isinstance(container, Lazy) else describe(container)
            )
            raise TypingError(
                f"the items of a {what} cannot be assigned in a kernel",
                "use an array, from `np.array()` or `np.empty()`",
            )
        return self.select(container, index)

    def _store(
        self, target: ast.expr, part: Part, value: Value, *, is_update: bool
    ) -> None:
        value = sequences.as_operand(value)
        address = _address(part)
        if emit.current().pranges & ~address or not address & emit.UNTRACKED:
            is_constant = isinstance(value, Number) and value.constant is not None
            is_update |= (
                not is_constant and ast.unparse(target) in self._subscripts_read
            )
            control = emit.current().control
            self.note_store(
                races.Store(
                    address, _varies(value), control, is_update, self.span(target)
                )
            )
        if isinstance(part, Selection):
            indexing.scatter(part, value)
        elif isinstance(part, Array):
            elementwise.assign(part, value)
        else:
            if isinstance(value, Array) and value.ndim == 0:
                value = memory.load(value, ())
            memory.store(*part, coerce(as_number(value), part.array.dtype))

    def _augassign(self, node: ast.AugAssign) -> None:
        target = node.target
        part: Part | None = None
        with self.at(target):
            if isinstance(target, ast.Subscript):
                part = self._locate(target)
                old = indexing.read(part)
            elif isinstance(target, ast.Name):
                old = self.read(target)
            else:
                raise refusals.unsupported(target)
        if isinstance(old, Lazy) and self.may_write(node.value):
            old = force(old)
        new = self.operate(node.op, old, self.evaluate(node.value))
        if isinstance(old, Array | Lazy):
            part = part or elementwise.as_array(old)
            elementwise.check_same_kind(sequences.as_operand(new), old.dtype)
        if part is None:
            return self.bind(target, new)
        with self.at(target):
            self._store(target, part, new, is_update=True)
