"""A kernel for one list of types: from the cache, or through the front end."""

from __future__ import annotations

import functools
import re
import zlib
from collections.abc import Sequence
from types import FunctionType
from typing import Literal, cast

from tpal import _cache, _program, _registry, _runtime
from tpal._lowered import Failure, Leaf, Lowered, Request
from tpal._printing import Printer
from tpal._program import Explanation, Program, Slot
from tpal._trace import Trace
from tpal.errors import Diagnostic

Listing = Literal["typed", "mlir", "llvm", "asm"]


def _build(request: Request, mlir: bytes, emit: _program.Product = "image") -> Program:
    return _program.build(
        mlir,
        "<kernel>",
        request.options,
        is_kernel=True,
        disjoint=request.disjoint,
        emit=emit,
    )


def _get_key(request: Request, trace: Trace) -> object:
    return trace.fingerprint(), _registry.describe(), tuple(request)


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
    failures: Sequence[Failure],
    home: tuple[str, int, str],
    printer: Printer | None,
    message: bytes,
) -> Explanation:
    """`home` is the file, the first line and the name of the kernel."""
    if printer and (error := printer.take_error()):
        return Explanation(error, *home)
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
        self.rows = lowered.rows
        printer = Printer(self.rows.printed) if self.rows.printed else None
        self.entry = _runtime.Entry(
            program.load(
                request.options, addresses=printer.addresses if printer else {}
            ),
            signature._replace(parameters=self.slots, results=results),
            lowered.layout,
            functools.partial(_explain, lowered.failures, home, printer),
            request.disjoint,
        )
        self.entry.leaves_results = self.rows.result is not None

    def list(self, what: Listing) -> str:
        if what == "typed":
            return zlib.decompress(self._lowered.typed).decode(errors="surrogateescape")
        return _build(self.request, zlib.decompress(self._lowered.mlir), what).listing


def _fetch(request: Request, trace: Trace) -> tuple[Lowered, Program] | None:
    steps = _cache.load(("steps", _get_key(request, trace)))
    if steps is None or not trace.repeat(*steps):
        return None
    compiled = _cache.load(_get_key(request, trace), _shared(trace))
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
    start = _get_key(request, trace) if cache else None
    lowered = driver.lower(function, arguments, trace, request)
    program = _build(request, lowered.mlir)
    lowered = lowered._replace(
        mlir=zlib.compress(lowered.mlir, 1), typed=zlib.compress(lowered.typed, 1)
    )
    if cache and trace.is_repeatable:
        _cache.store(_get_key(request, trace), (lowered, program), _shared(trace))
        _cache.store(("steps", start), trace.summarize())
    return Specialization(request, lowered, program, function), trace
