"""Drawing single numbers from a random stream."""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal import _services
from tpal._streams import Kind, Word
from tpal.frontend.emit import casts, streams, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.foreign import call_foreign
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library.define import Choice, intrinsic
from tpal.library.indexing import peek, poke
from tpal.library.machine import cast, field, get_dtype
from tpal.types import NONE, Constant, Scalar, Type

NUMPYS, OWN = f"{_services.RANDOM}random_", _services.OWN
_KIND, _COUNTER, _SPLIT = map(int, (Word.KIND, Word.COUNTER, Kind.SPLIT))
_GOLDEN_RATIO = np.uint64(streams.GOLDEN_RATIO)


@intrinsic()
def call_c(site: Site, symbol: Constant, dtype: Type, *types: Type) -> Choice:
    """An array must be a whole one. With None for a `dtype`, there is no result."""
    result = NONE if dtype == NONE else Scalar.of(get_dtype(dtype))

    def emit(emitter: Emitter, _: Value, __: Value, *given: Value) -> list[Ssa]:
        operands = [
            values.cast(emitter, x, x.type.dtype)
            if isinstance(x.type, Scalar)
            else x.ssa
            for x in given
        ]
        return call_foreign(emitter, str(symbol.value), operands, values.layout(result))

    return Primitive(result, emit)


def draw(symbol: Any, dtype: Any, stream: Any, *arguments: Any) -> Any:
    words = field(stream, 0)
    if peek(words, _KIND) == _SPLIT:
        call_c(OWN + "prepare", None, words)
    return call_c(symbol, dtype, words, *arguments)


@intrinsic()
def _mix(site: Site, counter: Scalar) -> Choice:
    return Primitive(Scalar.of(casts.UINT64), lambda e, x: streams.mix(e, x.ssa))


def draw_uniform(stream: Any) -> Any:
    """In a prange this calls nothing, so the stream can stay in a register."""
    words = field(stream, 0)
    if peek(words, _KIND) != _SPLIT:
        return float(call_c(NUMPYS + "standard_uniform", "d", words))
    counter = cast(peek(words, _COUNTER), "L") + _GOLDEN_RATIO
    poke(words, _COUNTER, counter)
    return float(cast(_mix(counter) >> 11, "l")) * 2.0**-53


def seed(stream: Any, number: Any, is_pythons: Any) -> None:
    if not draw(OWN + "seed", "l", stream, cast(number, "L"), int(is_pythons)):
        raise ValueError("a kernel can only seed a Mersenne twister")


def shuffle(items: Any, draw_place: Any, last: Any = 1) -> None:
    """`draw_place(i)` is at most `i`. The items before `last` get what is left."""
    for i in range(len(items) - 1, last - 1, -1):
        j = draw_place(i)
        kept = items[j].copy() if isinstance(items, np.ndarray) else items[j]
        items[j] = items[i]
        items[i] = kept
