"""Python's `random` module, with its own streams."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from tpal._streams import Word
from tpal.frontend.infer.calls import Site
from tpal.library import draws
from tpal.library.define import (
    Choice,
    Function,
    implements,
    intrinsic,
    is_record,
    method,
)
from tpal.library.draws import OWN, draw, draw_uniform
from tpal.library.indexing import peek, poke
from tpal.library.machine import field
from tpal.types import Literal

_HAS_GAUSS, _GAUSS = int(Word.HAS_GAUSS), int(Word.GAUSS)
_RATIO_OF_UNIFORMS = 4 * math.exp(-0.5) / math.sqrt(2)


def _define(name: str) -> Callable[[Function], Function]:
    return implements(method(name), when=is_record(Random))


@intrinsic()
def _is_numba(site: Site) -> Choice:
    return Literal(site.traits.is_numba)


_define("seed")(lambda s, a: draws.seed(s, abs(operator.index(a)), not _is_numba()))
_define("random")(lambda s: draw_uniform(s))
_define("uniform")(lambda s, a, b: a + (b - a) * draw_uniform(s))
_define("expovariate")(lambda s, lambd=1.0: -math.log(1.0 - draw_uniform(s)) / lambd)


@_define("getrandbits")
def _draw_bits(s: Any, k: Any, /) -> Any:
    if not 0 <= k < 64:
        raise ValueError("in a kernel, the number of bits must be from 0 to 63")
    low = draw(OWN + "draw_word", "l", s) >> max(32 - int(k), 0) if k else 0
    return int(
        low | draw(OWN + "draw_word", "l", s) >> 64 - int(k) << 32 if k > 32 else low
    )


def _draw_below(s: Any, limit: Any) -> Any:
    # Numba takes a bit less for a power of two.
    bits = (limit - _is_numba()).bit_length()
    while (number := _draw_bits(s, bits)) >= limit:
        pass
    return number


@_define("randrange")
def _randrange(s: Any, start: Any, stop: Any = None, step: Any = 1) -> Any:
    span = range(start) if stop is None else range(start, stop, step)
    if not span:
        raise ValueError("empty range for randrange()")
    return span[_draw_below(s, len(span))]


_define("randint")(lambda s, a, b: _randrange(s, a, int(b) + 1))
_define("shuffle")(lambda s, x: draws.shuffle(x, lambda last: _draw_below(s, last + 1)))


@_define("choice")
def _choice(s: Any, seq: Any) -> Any:
    if not len(seq):
        raise IndexError("Cannot choose from an empty sequence")
    return seq[_draw_below(s, len(seq))]


@_define("gauss")
def _gauss(s: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    if _is_numba():
        return mu + sigma * float(draw(OWN + "standard_normal", "d", s))
    words = field(s, 0)
    has_spare = peek(words, _HAS_GAUSS) != 0
    poke(words, _HAS_GAUSS, ~has_spare)
    if has_spare:
        return mu + float(peek(words, _GAUSS).view(np.float64)) * sigma
    angle = draw_uniform(s) * math.tau
    radius = math.sqrt(-2.0 * math.log(1.0 - draw_uniform(s)))
    poke(words, _GAUSS, np.float64(math.sin(angle) * radius).view(np.int64))
    return mu + math.cos(angle) * radius * sigma


@_define("normalvariate")
def _normalvariate(s: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    while not _is_numba():
        u, v = draw_uniform(s), 1.0 - draw_uniform(s)
        z = _RATIO_OF_UNIFORMS * (u - 0.5) / v
        if z * z / 4.0 <= -math.log(v):
            return mu + z * sigma
    return _gauss(s, mu, sigma)


_define("lognormvariate")(lambda s, mu, sigma: math.exp(_normalvariate(s, mu, sigma)))
