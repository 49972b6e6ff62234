"""A kernel for one list of types: from the cache, or through the front end."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tpal import _cache, _program, _runtime, _source, _types
from tpal._dependencies import Guard, Trace
from tpal._program import Explanation, Layout, Options, Program, Slot

if TYPE_CHECKING:
    from tpal._lowered import Failure, Lowered


class Request(NamedTuple):
    """What to compile."""

    #: A FunctionType, which mypy would take for a method.
    function: Any
    types: tuple[_types.Type, ...]
    boundscheck: bool
    options: Options
    #: Whether to assume that no array that is written overlaps another.
    disjoint: bool

    def lower(self) -> Lowered:
        with _program.compiler_lock:
            from tpal._frontend import lower

            _source.read(self.function)
            return lower(self.function, self.types, boundscheck=self.boundscheck)

    def build(
        self, lowered: Lowered, emit: Literal["image", "llvm", "asm"] = "image"
    ) -> Program:
        return _program.build(
            lowered.module.bytecode(),
            "<kernel>",
            self.options,
            is_kernel=True,
            disjoint=self.disjoint,
            emit=emit,
        )

    def start_trace(self) -> Trace:
        return Trace(self.function, self.types)

    def key(self, trace: Trace) -> object:
        return trace.fingerprint(), self.boundscheck, self.options, self.disjoint


class _Compiled(NamedTuple):
    """What the disk cache holds of a specialisation."""

    program: Program
    result: _types.Type
    failures: tuple[Failure, ...]
    #: Where the arrays that follow the arguments stand in the trace.
    arrays: list[int]


def _leaves(kinds: Sequence[_types.Type]) -> Iterator[_types.Scalar | _types.Array]:
    for kind in kinds:
        if isinstance(kind, _types.Tuple):
            yield from _leaves(kind.items)
        elif not isinstance(kind, _types.Constant):
            yield kind


def _retype(slots: list[Slot], kinds: Sequence[_types.Type]) -> list[Slot]:
    """Gives `slots` what MLIR's types do not say: signs, and Python's classes."""
    return [
        slot._replace(
            type=str(kind),
            dtype=kind.dtype.name,
            is_signless=False,
            is_boxed=isinstance(kind, _types.Scalar) and not kind.weak,
        )
        for slot, kind in zip(slots, _leaves(kinds), strict=True)
    ]


def _layout(kind: _types.Type) -> Layout:
    if isinstance(kind, _types.Tuple):
        return kind.cls, [_layout(item) for item in kind.items]
    return (kind.value,) if isinstance(kind, _types.Constant) else None


def _explain(
    failures: Sequence[Failure],
    functions: Sequence[tuple[str, int, str]],
    message: bytes,
) -> Explanation:
    """`functions` are the file, first line and name of each that was compiled."""
    exception, filename, line, _ = _program.explain("", message)
    if number := re.search(r"\[#(\d+)\]$", str(exception)):
        failure = failures[int(number[1])]
        exception = failure.exception(str(exception))
    if not filename:
        return Explanation(exception, *functions[0])
    above = [each for each in functions if each[0] == filename and each[1] <= line]
    return Explanation(exception, filename, line, max(above, default=functions[0])[2])


class Specialization:
    """Machine code that is loaded, and the values that it was compiled for."""

    def __init__(self, request: Request, compiled: _Compiled, trace: Trace) -> None:
        self.request = request
        self.trace = trace
        self._fingerprint = trace.fingerprint()
        self._arrays = compiled.arrays
        self.report = compiled.program.report()

        [signature] = compiled.program.functions
        kinds = [*request.types, *map(_types.typeof, self.arrays)]
        self.slots = _retype(signature.parameters, kinds)
        results = _retype(signature.results, [compiled.result])
        functions = [
            (each.__code__.co_filename, each.__code__.co_firstlineno, each.__name__)
            for each in trace.objects
            if isinstance(each, FunctionType)
        ]
        self.entry = _runtime.Entry(
            compiled.program.load(),
            signature._replace(parameters=self.slots, results=results),
            _layout(compiled.result),
            functools.partial(_explain, compiled.failures, functions),
            request.disjoint,
        )

    @property
    def arrays(self) -> tuple[object, ...]:
        """The global and closure arrays, which are passed after the arguments."""
        return tuple(self.trace.objects[position] for position in self._arrays)

    def teach(
        self,
        dispatcher: _runtime.Dispatcher,
        values: tuple[object, ...],
        guards: list[Guard],
    ) -> None:
        """Has `dispatcher` use this code for such `values`, under more `guards`."""
        # Another thread may refresh the trace, which must be read only once.
        trace = self.trace
        arrays = tuple(trace.objects[position] for position in self._arrays)
        dispatcher.add(values, self.entry, guards + trace.guards, arrays)

    def refresh(self) -> bool:
        """Reads the dependencies again. Returns whether the code still serves."""
        old, new = self.trace, self.request.start_trace()
        if not old.is_repeatable:
            return all(map(_runtime.holds, old.guards))
        if not (
            new.repeat(old.steps)
            and new.fingerprint() == self._fingerprint
            # The entry returns and raises the very classes that it was made with.
            and all(
                before is now
                for before, now in zip(old.objects, new.objects, strict=True)
                if isinstance(before, type)
            )
        ):
            return False
        self.trace = new
        return True


def _fetch(request: Request) -> Specialization | None:
    trace = request.start_trace()
    steps = _cache.load(("steps", request.key(trace)))
    if steps is None or not trace.repeat(steps):
        return None
    compiled = _cache.load(request.key(trace), trace.objects)
    return None if compiled is None else Specialization(request, compiled, trace)


def specialize(request: Request, cache: bool) -> Specialization:
    """Finds `request` in the disk cache, or compiles it."""
    if cache and (found := _fetch(request)):
        return found
    lowered = request.lower()
    trace = request.start_trace()
    start = request.key(trace)
    for dependency in lowered.dependencies:
        trace.record(dependency)
    arrays = [trace.position(array) for array in lowered.arrays]
    key = request.key(trace)
    compiled = _Compiled(
        request.build(lowered), lowered.result, lowered.failures, arrays
    )
    if cache and trace.is_repeatable:
        _cache.store(key, compiled, trace.objects)
        _cache.store(("steps", start), trace.steps)
    return Specialization(request, compiled, trace)
