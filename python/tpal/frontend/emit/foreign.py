"""Calls of C functions, which `tpal._services` finds."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tpal.frontend.emit.builder import Ssa, listed, types_of
from tpal.frontend.emit.emitter import Emitter


def _get_start(emitter: Emitter, memref: Ssa) -> Ssa:
    element = re.match(r"memref<(?:[?\d]+x)*(complex<\w+>|\w+)", memref.type)
    assert element
    type, layout = f"memref<{element[1]}>", "offset: [0], sizes: [], strides: []"
    text = f"memref.reinterpret_cast {memref} to {layout} : {memref.type} to {type}"
    return emitter.pure(text, type)


def call_foreign(
    emitter: Emitter,
    symbol: str,
    operands: Sequence[Ssa],
    results: Sequence[str] = (),
    *,
    is_ordered: bool = False,
    takes_views: bool = False,
) -> list[Ssa]:
    """For a memref it gets the start of the buffer, or with `takes_views` its fields.

    Unless it `is_ordered`, it uses no other memory, and any thread may call it.
    """
    given = [
        _get_start(emitter, x) if x.type.startswith("memref") and not takes_views else x
        for x in operands
    ]
    signature = f"({types_of(given)}) -> ({listed(results)})"
    attributes = ["llvm.bareptr"] * (not takes_views) + ["tpal.self_contained"] * (
        not is_ordered
    )
    callee = emitter.module.declare(symbol, signature, listed(attributes))
    return emitter.write(f"func.call {callee}({listed(given)}) : {signature}", results)
