"""A kernel for one list of types: from the cache, or through the front end."""

from __future__ import annotations

import functools
import re
import zlib
from collections.abc import Sequence
from types import FunctionType
from typing import Literal, NamedTuple, cast

from tpal import _cache, _program, _registry, _runtime
from tpal._lowered import Failure, Leaf, Lowered
from tpal._program import Explanation, Options, Program, Slot
from tpal._trace import Trace
from tpal.errors import Diagnostic

Listing = Literal["typed", "mlir", "llvm", "asm"]


class Request(NamedTuple):
    """How to compile."""

    #: None for the default, which a callee may change.
    boundscheck: bool | None
    options: Options
    #: Whether to assume that no array that is written overlaps another.
    disjoint: bool

    def build(self, mlir: bytes, emit: _program.Product = "image") -> Program:
        return _program.build(
            mlir,
            "<kernel>",
            self.options,
            is_kernel=True,
            disjoint=self.disjoint,
            emit=emit,
        )

    def key(self, trace: Trace) -> object:
        return trace.fingerprint(), _registry.describe(), tuple(self)


def _retype(slots: Sequence[Slot], leaves: Sequence[Leaf]) -> list[Slot]:
    return [
        slot._replace(is_signless=False, **leaf._asdict())
        for slot, leaf in zip(slots, leaves, strict=True)
    ]


def _add_hint(remark: Diagnostic) -> Diagnostic:
    if not remark.message.endswith(("in another iteration", "in another branch")):
        return remark
    hint = "hint: if they never meet, promise that with `independent=True`"
    return remark._replace(message=f"{remark.message}\n{hint}")


def _explain(
    failures: Sequence[Failure], home: tuple[str, int, str], message: bytes
) -> Explanation:
    """`home` is the file, the first line and the name of the kernel."""
    if found := re.search(rb"error: #(\d+)((?: -?\d+)*)$", message):
        return failures[int(found[1])].explain([*map(int, found[2].split())])
    explanation = _program.explain(home[2], message)
    return explanation if explanation.filename else Explanation(explanation[0], *home)


class Specialization:
    """Machine code that is loaded. The texts in `lowered` are compressed."""

    def __init__(
        self,
        request: Request,
        lowered: Lowered,
        program: Program,
        function: FunctionType,
    ) -> None:
        self.request = request
        self._lowered = lowered
        program = program._replace(diagnostics=program.diagnostics + lowered.remarks)
        self.report = program.report()
        program = program._replace(diagnostics=[*map(_add_hint, program.diagnostics)])

        [signature] = program.functions
        self.slots = _retype(signature.parameters, lowered.parameters)
        results = _retype(signature.results, lowered.results)
        code = function.__code__
        home = code.co_filename, code.co_firstlineno, code.co_name
        self.entry = _runtime.Entry(
            program.load(request.options),
            signature._replace(parameters=self.slots, results=results),
            lowered.layout,
            functools.partial(_explain, lowered.failures, home),
            request.disjoint,
        )

    def list(self, what: Listing) -> str:
        if what == "typed":
            return zlib.decompress(self._lowered.typed).decode(errors="surrogateescape")
        return self.request.build(zlib.decompress(self._lowered.mlir), what).listing


def _fetch(request: Request, trace: Trace) -> tuple[Lowered, Program] | None:
    steps = _cache.load(("steps", request.key(trace)))
    if steps is None or not trace.repeat(*steps):
        return None
    compiled = _cache.load(request.key(trace), _shared(trace))
    return cast("tuple[Lowered, Program] | None", compiled)


def _shared(trace: Trace) -> list[object]:
    """Returns what an entry of the cache names by its position."""
    return [*trace.objects, *map(type, trace.objects)]


def specialize(
    function: FunctionType, arguments: Sequence[object], request: Request, cache: bool
) -> tuple[Specialization, Trace]:
    """Finds the code for a call in the disk cache, or compiles it."""
    trace = Trace(function, arguments)
    if cache and (found := _fetch(request, trace)):
        return Specialization(request, *found, function), trace

    from tpal.frontend import driver

    trace = Trace(function, arguments)
    start = request.key(trace) if cache else None
    boundscheck = request.options.check or request.boundscheck
    lowered = driver.lower(function, arguments, trace, boundscheck)
    program = request.build(lowered.mlir)
    lowered = lowered._replace(
        mlir=zlib.compress(lowered.mlir, 1), typed=zlib.compress(lowered.typed, 1)
    )
    if cache and trace.is_repeatable:
        _cache.store(request.key(trace), (lowered, program), _shared(trace))
        _cache.store(("steps", start), trace.summarize())
    return Specialization(request, lowered, program, function), trace
