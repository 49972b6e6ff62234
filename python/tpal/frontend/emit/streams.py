"""Random numbers in parallel code.

Each iteration of a prange, and each branch of a par, draws from a stream of its
own. That depends only on one number from the outer stream and on the iteration's,
and so not on the schedule.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tpal import _services
from tpal._streams import Kind, Word
from tpal.frontend.emit import values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.foreign import call_foreign
from tpal.frontend.emit.values import Value
from tpal.types.records import Stream

GOLDEN_RATIO = 0x9E3779B97F4A7C15


def mix(emitter: Emitter, bits: Ssa) -> Ssa:
    """The output function of SplitMix64."""
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        high = emitter.op("arith.shrui", bits, emitter.integer(shift))
        bits = emitter.mul(emitter.op("arith.xori", bits, high), factor)
    return bits


class Splitter:
    """For the streams in the `captured` values, and those at `places` in the trace."""

    def __init__(
        self, emitter: Emitter, captured: Iterable[Value], places: Iterable[int]
    ) -> None:
        self._emitter = emitter
        self._places = sorted(emitter.module.streams.intersection(places))
        found = [
            x.parts[at] for x in captured for at in values.find_parts(x.type, Stream)
        ]
        symbol = f"{_services.OWN}draw_key"
        self._keys = {
            each: call_foreign(emitter, symbol, [each], ["i64"])[0]
            for each in dict.fromkeys(
                [*found, *map(emitter.arrays.__getitem__, self._places)]
            )
        }
        self._children: dict[Ssa, Ssa] = {}

    def _make_child(self, type: str, key: Ssa, number: Ssa) -> Ssa:
        emitter, own = self._emitter, f"memref<{len(Word)}xi64>"
        [child] = emitter.write(f"memref.alloca() : {own}", [own])
        start = mix(emitter, emitter.add(key, emitter.mul(number, GOLDEN_RATIO)))
        words: dict[int, Ssa | int] = {
            Word.COUNTER: start,
            Word.KIND: Kind.SPLIT,
            Word.HAS_GAUSS: 0,
        }
        for at, word in words.items():
            value, index = emitter.integer(word), emitter.index(int(at))
            emitter.write(f"memref.store {value}, {child}[{index}] : {own}")
        return values.relax(emitter, child, type)

    @contextmanager
    def entering(self, number: Ssa) -> Iterator[None]:
        """For the iteration or the branch that has this `number`."""
        emitter, outer = self._emitter, self._emitter.arrays
        self._children = {
            x: self._make_child(x.type, key, number) for x, key in self._keys.items()
        }
        emitter.arrays = outer | {at: self._children[outer[at]] for at in self._places}
        yield
        emitter.arrays = outer

    def translate(self, value: Value) -> Value:
        return Value(value.type, tuple(self._children.get(x, x) for x in value.parts))
