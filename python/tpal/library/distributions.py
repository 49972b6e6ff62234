"""`np.random`, `RandomState` and `Generator`, with NumPy's own streams.

The numbers come from NumPy's C functions, or from ours where it exports none.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState

from tpal._trace import Access
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Fixed, Given
from tpal.library import binomials, draws
from tpal.library.define import (
    Choice,
    Function,
    implements,
    intrinsic,
    is_record,
    method,
)
from tpal.library.draws import NUMPYS, OWN, draw, draw_uniform
from tpal.library.indexing import peek, poke
from tpal.library.machine import apply, cast, kind, require
from tpal.library.tuples import map_items
from tpal.library.ufuncs import as_operand, by_element
from tpal.types import NONE, Constant, Type

#: The words of `binomial_t`, in which NumPy keeps what it has worked out.
_BINOMIAL_WORDS = 17
#: From this version on, `RandomState` makes them of its own binomial numbers.
_HAS_LEGACY_MULTINOMIAL = np.lib.NumpyVersion(np.__version__) >= "2.5.0"
_POISSON_LIMIT = 9.2e18


def _define(
    *names: str, cls: tuple[type, ...] = (Generator, RandomState)
) -> Callable[[Function], Function]:
    return implements(*map(method, names), when=is_record(*cls))


def _is_legacy(stream: Any) -> Any:
    return type(stream) is RandomState


def _expect(holds: Any, message: Any) -> None:
    if not holds:
        raise ValueError(message)


def _sample(draw_one: Any, dtype: Any, size: Any, *given: Any) -> Any:
    """Returns `draw_one` of the parameters, for each element in order."""
    parameters = map_items(as_operand, given)
    if size is None and max(map_items(np.ndim, (0, *parameters))) == 0:
        return draw_one(*map_items(lambda x: np.asarray(x)[()], parameters))
    shape = by_element(lambda *_: False, *parameters).shape if size is None else size
    result = np.empty(shape, dtype)
    flat = result.reshape(-1)
    spread = map_items(
        lambda x: np.full(result.shape, x).reshape(-1) if np.ndim(x) else x, parameters
    )

    def pick(k: Any) -> Any:
        return map_items(lambda x: peek(x, k) if np.ndim(x) else x, spread)

    for k in range(len(flat)):
        poke(flat, k, draw_one(*pick(k)))
    return result


def _check_each(rules: Any, numbers: Any) -> None:
    """A rule is "+" for a positive number, "0" for one that is not negative, or "."."""
    if numbers:
        _expect(rules[0] != "+" or not numbers[0] <= 0, "a parameter must be positive")
        _expect(
            rules[0] != "0" or not numbers[0] < 0, "a parameter must not be negative"
        )
        _check_each(rules[1:], numbers[1:])


#: `RandomState` keeps older algorithms for these than `Generator` has.
_FROZEN = (
    *("beta", "chisquare", "exponential", "f", "gamma", "lognormal", "normal"),
    *("pareto", "power", "rayleigh", "standard_cauchy", "standard_exponential"),
    *("standard_gamma", "standard_normal", "standard_t", "wald", "weibull"),
)


def _real(
    name: Any, rules: Any, stream: Any, size: Any, *parameters: Any, dtype: Any = float
) -> Any:
    is_single = np.dtype(dtype) == np.float32
    source = OWN if _is_legacy(stream) and name in _FROZEN else NUMPYS
    symbol = source + name + ("_f" if is_single else "")

    def draw_one(*numbers: Any) -> Any:
        _check_each(rules, numbers)
        return float(
            draw(symbol, dtype, stream, *map_items(np.dtype(dtype).type, numbers))
        )

    return _sample(draw_one, dtype, size, *parameters)


def _define_of_one(name: str, rule: str) -> None:
    _define(name)(lambda s, a, size=None: _real(name, rule, s, size, a))


def _define_located(name: str) -> None:
    _define(name)(
        lambda s, loc=0.0, scale=1.0, size=None: _real(name, ".0", s, size, loc, scale)
    )


def _define_scaled(name: str) -> None:
    _define(name)(lambda s, scale=1.0, size=None: _real(name, "0", s, size, scale))


def _define_standard(name: str) -> None:
    _define(name)(
        lambda s, size=None, dtype=float: _real(name, "", s, size, dtype=dtype)
    )


for _name in "gumbel", "laplace", "logistic", "normal":
    _define_located(_name)
for _name in "exponential", "rayleigh":
    _define_scaled(_name)
for _name in "standard_cauchy", "standard_exponential", "standard_normal":
    _define_standard(_name)
for _name, _rule in ("pareto", "+"), ("power", "+"), ("weibull", "0"):
    _define_of_one(_name, _rule)
_define("beta")(lambda s, a, b, size=None: _real("beta", "++", s, size, a, b))
_define("chisquare")(lambda s, df, size=None: _real("chisquare", "+", s, size, df))
_define("f")(lambda s, dfnum, dfden, size=None: _real("f", "++", s, size, dfnum, dfden))
_define("gamma")(
    lambda s, shape, scale=1.0, size=None: _real("gamma", "00", s, size, shape, scale)
)
_define("lognormal")(
    lambda s, mean=0.0, sigma=1.0, size=None: _real(
        "lognormal", ".0", s, size, mean, sigma
    )
)
_define("standard_gamma")(
    lambda s, shape, size=None, dtype=float: _real(
        "standard_gamma", "0", s, size, shape, dtype=dtype
    )
)
_define("standard_t")(lambda s, df, size=None: _real("standard_t", "+", s, size, df))
_define("vonmises")(
    lambda s, mu, kappa, size=None: _real("vonmises", ".0", s, size, mu, kappa)
)
_define("wald")(
    lambda s, mean, scale, size=None: _real("wald", "++", s, size, mean, scale)
)
_define("randn", cls=(RandomState,))(lambda s, *shape: s.standard_normal(shape or None))
_define("rand", cls=(RandomState,))(lambda s, *shape: s.random(shape or None))


@_define("random", "random_sample")
def _random(s: Any, size: Any = None, dtype: Any = float) -> Any:
    if np.dtype(dtype) == np.float32:
        return _real("standard_uniform", "", s, size, dtype=dtype)
    return _sample(lambda: draw_uniform(s), float, size)


@_define("uniform")
def _uniform(s: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    span = np.subtract(as_operand(high), as_operand(low) * 1.0)
    if not np.all(np.isfinite(span)):
        raise OverflowError("the range is not finite")
    return _real("uniform", ".." if _is_legacy(s) else ".0", s, size, low, span)


@_define("triangular")
def _triangular(s: Any, left: Any, mode: Any, right: Any, size: Any = None) -> Any:
    is_ordered = (
        np.less_equal(left, mode) & np.less_equal(mode, right) & np.less(left, right)
    )
    _expect(np.all(is_ordered), "left <= mode <= right and left < right must hold")
    return _real("triangular", "...", s, size, left, mode, right)


# Counts


def _draw_poisson(s: Any, mean: Any) -> Any:
    _expect(0 <= mean <= _POISSON_LIMIT, "lam is negative, too large, or NaN")
    return int(draw(NUMPYS + "poisson", "l", s, float(mean)))


_define("poisson")(
    lambda s, lam=1.0, size=None: _sample(lambda x: _draw_poisson(s, x), int, size, lam)
)


@_define("binomial")
def _binomial(s: Any, n: Any, p: Any, size: Any = None) -> Any:
    memory = np.zeros(_BINOMIAL_WORDS, np.int64)

    def draw_one(trials: Any, chance: Any) -> Any:
        _expect(
            trials >= 0 and 0 <= chance <= 1,
            "n must not be negative, and p must be from 0 to 1",
        )
        if _is_legacy(s):
            return binomials.draw_binomial(s, int(trials), float(chance))
        return int(
            draw(NUMPYS + "binomial", "l", s, float(chance), int(trials), memory)
        )

    return _sample(draw_one, int, size, n, p)


@_define("geometric")
def _geometric(s: Any, p: Any, size: Any = None) -> Any:
    def draw_one(chance: Any) -> Any:
        _expect(0 < chance <= 1, "p must be above 0, and at most 1")
        if _is_legacy(s) and chance < 1 / 3:
            return math.ceil(
                apply("log1p", -draw_uniform(s)) / apply("log", 1.0 - chance)
            )
        return int(draw(NUMPYS + "geometric", "l", s, float(chance)))

    return _sample(draw_one, int, size, p)


@_define("negative_binomial")
def _negative_binomial(s: Any, n: Any, p: Any, size: Any = None) -> Any:
    def draw_one(successes: Any, chance: Any) -> Any:
        _expect(
            successes > 0 and 0 < chance <= 1,
            "n and p must be positive, and p at most 1",
        )
        return _draw_poisson(s, s.gamma(successes, (1 - chance) / chance))

    return _sample(draw_one, int, size, n, p)


def _make_rows(size: Any, length: Any, dtype: Any) -> Any:
    outer = () if size is None else size if isinstance(size, tuple) else (size,)
    result = np.zeros((*outer, length), dtype)
    return result, result.reshape(math.prod(outer), length)


@_define("multinomial")
def _multinomial(s: Any, n: Any, pvals: Any, size: Any = None) -> Any:
    chances, memory = np.array(pvals, float), np.zeros(_BINOMIAL_WORDS, np.int64)
    require(chances.ndim == 1, "one vector of probabilities")
    is_valid = (
        len(chances)
        and np.all((chances >= 0) & (chances <= 1))
        and chances[:-1].sum() <= 1 + 1e-12
    )
    _expect(
        is_valid and n >= 0, "n must not be negative, and pvals must be probabilities"
    )
    result, rows = _make_rows(size, len(chances), int)
    for row in rows:
        counts = np.zeros(len(chances), np.int64)
        if _is_legacy(s) and _HAS_LEGACY_MULTINOMIAL:
            binomials.draw_multinomial(s, int(n), chances, counts)
        else:
            operands = int(n), counts, chances, len(chances), memory
            draw(NUMPYS + "multinomial", None, s, *operands)
        row[:] = counts
    return result


@_define("dirichlet")
def _dirichlet(s: Any, alpha: Any, size: Any = None) -> Any:
    weights = np.asarray(alpha, float)
    _expect(np.all(weights > 0), "alpha must be positive")
    _expect(
        _is_legacy(s) or weights.max() >= 0.1,
        "in a kernel, some alpha must be 0.1 or more",
    )
    result, rows = _make_rows(size, len(weights), float)
    for row in rows:
        row[:] = s.standard_gamma(weights)
        row *= 1 / sum(row)
    return result


def _fill_integers(s: Any, low: Any, high: Any, result: Any) -> Any:
    """`high` is included."""
    own = result.dtype
    name = (
        "bool"
        if own.kind == "b"
        else ("uint8", "uint16", "", "uint32", "", "", "", "uint64")[own.itemsize - 1]
    )
    _expect(low <= high, "low >= high")
    if own.kind != "b":
        _expect(
            np.iinfo(own).min <= low and high <= np.iinfo(own).max,
            "the bounds do not fit the dtype",
        )
    offset, span = cast(low, "L"), cast(high, "L") - cast(low, "L")
    mask = np.uint64(2 ** (8 * own.itemsize) - 1)
    draw(
        NUMPYS + "bounded_" + name + "_fill",
        None,
        s,
        offset & mask,
        span,
        result.size,
        int(_is_legacy(s)),
        result,
    )
    return result


def _integers(s: Any, low: Any, high: Any, size: Any, dtype: Any, endpoint: Any) -> Any:
    if high is None:
        return _integers(s, 0, low, size, dtype, endpoint)
    if np.ndim(low) == 0 and np.ndim(high) == 0 and size is not None:
        result = np.empty(size, dtype)
        return (
            _fill_integers(s, int(low), int(high) - (not endpoint), result)
            if result.size
            else result
        )
    require(
        np.dtype(dtype).itemsize >= 4 or size is None,
        "arrays of bounds for 32 bits or more",
    )

    def draw_one(first: Any, end: Any) -> Any:
        number = _fill_integers(
            s, int(first), int(end) - (not endpoint), np.empty(1, dtype)
        )[0]
        return int(number) if dtype is int else number

    return _sample(draw_one, dtype, size, low, high)


_define("integers", cls=(Generator,))(
    lambda s, low, high=None, size=None, dtype=np.int64, endpoint=False: _integers(
        s, low, high, size, dtype, endpoint
    )
)
_define("randint", cls=(RandomState,))(
    lambda s, low, high=None, size=None, dtype=int: _integers(
        s, low, high, size, dtype, False
    )
)


# Orders and choices


@_define("shuffle")
def _shuffle(s: Any, x: Any) -> None:
    draws.shuffle(x, lambda last: int(draw(NUMPYS + "interval", "l", s, last)))


@_define("permutation")
def _permutation(s: Any, x: Any) -> Any:
    items = np.array(x) if np.ndim(x) else np.arange(operator.index(x))
    _shuffle(s, items)
    return items


def _weigh(s: Any, chances: Any, size: Any) -> Any:
    sums, total = np.empty(len(chances)), 0.0
    for at in range(len(chances)):
        total += chances[at]
        sums[at] = total
    return np.searchsorted(sums / total, s.random(size), "right")


def _choose_weighted(s: Any, chances: Any, count: Any) -> Any:
    _expect(np.count_nonzero(chances) >= count, "fewer non-zero entries in p than size")
    found: dict[int, None] = {}
    while len(found) < count:
        for at in _weigh(s, chances, count - len(found)):
            found[int(at)] = None
            chances[at] = 0
    return np.array(list(found), np.int64)


def _choose_evenly(s: Any, total: Any, count: Any) -> Any:
    if _is_legacy(s):
        return s.permutation(total)[:count].copy()

    def draw_place(last: Any) -> Any:
        return int(_integers(s, 0, last, None, int, True))

    if total > 10_000 and count > total // 50:
        order = np.arange(total)
        draws.shuffle(order, draw_place, max(total - count, 1))
        return order[total - count :].copy()
    # Floyd's algorithm.
    picks, seen = np.empty(count, np.int64), set()
    for at in range(count):
        pick = draw_place(total - count + at)
        picks[at] = total - count + at if pick in seen else pick
        seen.add(int(picks[at]))
    draws.shuffle(picks, draw_place)
    return picks


@_define("choice")
def _choice(
    s: Any, a: Any, size: Any = None, replace: Any = True, p: Any = None
) -> Any:
    total = len(a) if np.ndim(a) else operator.index(a)
    shape = 1 if size is None else size
    count = np.empty(shape, bool).size
    _expect(total > 0 or count == 0, "a cannot be empty unless no samples are taken")
    _expect(
        replace or count <= total,
        "cannot take a larger sample than the population without replacement",
    )
    if p is not None:
        chances = np.array(p, float)
        is_valid = (
            len(chances) == total
            and np.all(chances >= 0)
            and abs(chances.sum() - 1) < 1e-6
        )
        _expect(
            is_valid, "p must have a probability for each item, and their sum must be 1"
        )
        picks = (
            _weigh(s, chances, count)
            if replace
            else _choose_weighted(s, chances, count)
        )
    else:
        picks = (
            _integers(s, 0, total, count, int, False)
            if replace
            else _choose_evenly(s, total, count)
        )
    chosen = int(picks[0]) if size is None else picks.reshape(shape)
    return chosen if np.isscalar(a) else np.asarray(a)[chosen]


@_define("seed", cls=(RandomState,))
def _seed(s: Any, seed: Any) -> None:
    require(kind(seed) in "biu", "a seed that is an integer")
    _expect(0 <= seed < 2**32, "Seed must be between 0 and 2**32 - 1")
    draws.seed(s, seed, False)


def _define_function(function: Any, name: str) -> None:
    """These are no methods, but find the global state by its name."""

    def choose(site: Site, given: Type) -> Choice:
        scope = site.traced.attribute(function, "__globals__")
        state = site.use(site.traced.lift(site.traced.read(scope, Access.KEY, "_rand")))
        return site.plan(Fixed(Constant(method(name))), [state, Given(given, 0)], {})

    intrinsic(function)(
        (lambda site, seed: choose(site, seed))
        if name == "seed"
        else lambda site, size=NONE: choose(site, size)
    )


_define_function(np.random.seed, "seed")
_define_function(np.random.sample, "random")
_define_function(np.random.ranf, "random")
