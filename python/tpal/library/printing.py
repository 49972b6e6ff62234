"""`print`, which hands its arguments to Python's own."""

from __future__ import annotations

import sys

from tpal._printing import SYMBOL
from tpal.errors import UnsupportedError
from tpal.frontend.emit import rows, values
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.foreign import call_foreign
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import OUTPUT, Fixed, Primitive
from tpal.library.define import FALSE, Choice, intrinsic
from tpal.types import NONE, Constant, Literal, Tuple, Type
from tpal.types.containers import walk


@intrinsic(print, unions=True)
def _print(
    site: Site,
    *items: Type,
    sep: Type = NONE,
    end: Type = NONE,
    file: Type = NONE,
    flush: Type = FALSE,
) -> Choice:
    if file not in (NONE, Constant(sys.stdout), Constant(sys.stderr)):
        raise UnsupportedError(
            "a kernel cannot print to a file", "use `sys.stdout` or `sys.stderr`"
        )
    is_error = Literal(file == Constant(sys.stderr))
    type = Tuple([Tuple(items), sep, end, flush, is_error])
    for each in walk(Tuple([*items, file])):
        if isinstance(each, Constant):
            site.traced.pin(each.value)
    site.use(Fixed(NONE, (OUTPUT,)))

    def emit(emitter: Emitter, *given: Value) -> None:
        box, row = rows.box(emitter, values.pack(type, given), site.traits.is_numba)
        emitter.module.printed.append(row)
        number = emitter.integer(len(emitter.module.printed) - 1)
        [succeeded] = call_foreign(
            emitter, SYMBOL, [number, box], ["i64"], is_ordered=True
        )
        with emitter.catching(None):
            emitter.check(emitter.compare("ne", succeeded, 0), OSError, "cannot print")

    return Primitive(NONE, emit)
