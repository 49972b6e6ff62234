"""Statements, variables and calls in kernels."""

import math
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
from oracle import Raises, agrees, compare, sample

import tpal

X = sample("d")
Point = namedtuple("Point", "x y", defaults=[7])


@agrees(0, 1, 7, 27)
def test_while_with_break_continue_and_else(n):
    steps = odd = 0
    while n != 1:
        if n == 0:
            break
        steps += 1
        if n % 2 == 0:
            n //= 2
            continue
        odd += 1
        n = 3 * n + 1
    else:
        steps = -steps
    return steps, odd


@agrees(
    *[(a, b, c) for a in (-3, 9) for b in (-7, 9, 20) for c in (-4, -1, 1, 3)],
    Raises(ValueError, (-3, 9, 0)),
)
def test_ranges(start, stop, step):
    i, total = 99, 0
    for i in range(start, stop, step):
        total = total * 3 + i
    for j in reversed(range(start, stop, step)):
        total = total * 2 - j
    return i, total, len(range(start, stop, step)), 5 in range(start, stop, step)


@agrees((2**63 - 5, 2**63 - 1, 3), (-(2**63), 2**63 - 1, 2**62))
def test_ranges_at_the_limits(start, stop, step):
    count = last = 0
    for i in range(start, stop, step):
        count, last = count + 1, i
    return count, last


@agrees((X, 3.5), (X, 100.0), (X[:0], 0.0))
def test_returns_from_nested_loops(x, limit):
    for i in range(len(x)):
        for j in range(i):
            if x[i] - x[j] > limit:
                if (i + j) % 3 == 0:
                    break
                return i, j
            if j > 20:
                continue
        else:
            if i == 30:
                break
            continue
        limit += 0.5
    return -1, -1


@agrees(Raises(UnboundLocalError, 0), 3)
def test_loop_variable_may_be_unbound(n):
    for i in range(n):
        last = i * 0.5
    return i, last


@agrees(X)
def test_variable_is_bound_by_an_earlier_iteration(x):
    total = 0.0
    for i in range(len(x)):
        if i > 0:
            total += abs(x[i] - previous)  # noqa: F821
        previous = x[i]  # noqa: F841
    return total


@agrees(*(sample(code) for code in "?bIlLfD"))
def test_accumulator_takes_the_type_of_its_terms(x):
    total = 0
    for i in range(len(x)):
        if i % 3:
            total += x[i]
    return total


@agrees(sample("b"), sample("B"), sample("f"), exact_types=False)
def test_sentinel_that_the_elements_cannot_hold(x):
    least, index, huge = 100_000, -1, 1e300
    for item in x:
        if item > 200:
            least, index, huge = item, item, item
    return least, index, huge


@agrees(*[(X, lo, k) for lo in (-6, 0, 3, 20) for k in (-4, 0, 5)])
def test_indices_that_may_be_negative(x, lo, k):
    for i in range(lo, 9):
        j = 2 * i + k
        x[i] += x[j] - x[k - i] + x[i * i - 30]


@agrees(True, False)
def test_variable_changes_type_on_a_path_that_leaves(flag):
    index = 1
    for _ in range(3):
        if flag:
            index += 1
            if index > 2:
                index = 2.5
                break
        index += int(X[index])
    value = 1
    value = (value, 2.0)
    return value


@agrees((0, 5), (3, 0), (3, 4), (7, 2))
def test_short_circuits(a, b):
    if (b and a // b) or not a:
        a += 1
    if a > 2 and (twice := 2 * a) > 6:
        b += twice
    return a and b, a or b, 0 < b <= 10 // b < 4, b if a > b else -b


@agrees((1, 2.5, (3, X)))
def test_tuples(a, b, rest):
    a, b = b, a
    c, x = rest
    (first, *others), table = (a, b, c), ((1, 2), (3, 5))
    total = 0
    for p, q in table:
        total += p * q + (10, 20, 30, 40)[p] + (a, a * 2)[q % 2]
    u, v, w = x[:3]
    return first, others[-1], total, u + v + w, x.shape + (2,) * 2, (b, c) < (1, 4)


@agrees(0, -3, Raises(IndexError, 3), Raises(IndexError, -4))
def test_tuple_index_is_checked(i):
    return (1.5, 2.5, 3.5)[i]


@agrees(Point(1.0, 2))
def test_named_tuples(p):
    return Point(p.y, y=p[0]), Point(3).y


@agrees((X, sample("i", (5, 2))))
def test_iteration(x, pairs):
    total = 0.0
    for i, (a, (p, q)) in enumerate(zip(reversed(x), pairs, strict=False), 2):
        total += i * a + p * q
    for step in [-1, 0, 1]:
        total += x[step]
    return total


@agrees(X, Raises(ValueError, X[:0]))
def test_generators(x):
    squares = sum(a * a for a in x if a > 0)
    pairs = sum([i * j for i in range(4) for j in range(i)])
    return (
        squares + 0.0,
        pairs,
        any(a > 3 for a in x),
        all(x[i] for i in (0, 1) if len(x)),
        max(abs(a) for a in x),
    )


def scaled(x, factor=2, *, shift=0.5):
    return x * factor + shift


def total_of(*items):
    return sum(items)


@agrees(3, 1.5)
def test_keywords_and_defaults(x):
    return scaled(x), scaled(x, shift=x), scaled(factor=x, x=1), total_of(x, *(1, 2))


def integrate(f, n):
    return sum(f((i + 0.5) / n) for i in range(n)) / n


@agrees((math.sin, 10), (scaled, 4), (tpal.jit(scaled), 4), (lambda x: -x, 3))
def test_functions_as_arguments(f, n):
    return integrate(f, n), integrate(lambda x: n * f(x), n)


@agrees(6)
def test_nested_functions_bind_late(n):
    def is_even(k):
        return True if k == 0 else is_odd(k - step)

    def is_odd(k):
        return False if k == 0 else is_even(k - step)

    step = 1
    first = is_even(n)
    step = 2
    return first, is_even(n)


def ackermann(m, n):
    if m > 0:
        return ackermann(m - 1, ackermann(m, n - 1) if n else 1)
    return n + 1


def harmonic(n):
    return 0 if n == 0 else step_down(n)[0]


def step_down(n):
    return harmonic(n - 1) + 1 / n, n


@agrees(3)
def test_recursion_infers_results(n):
    return ackermann(2, n), harmonic(n)


@agrees((X, None, "sum"), (X, X[::-1], "max"))
def test_branches_on_what_is_known(x, weights=None, how="sum"):
    if weights is not None:
        x = x * weights
    if x.ndim == 2 and x[0, 0]:
        return "never compiled"
    assert isinstance(x, np.ndarray) and x.dtype == np.float64
    return x.sum() if how == "sum" else x.max()


TABLE = np.arange(6).reshape(2, 3)
SETTINGS = SimpleNamespace(scale=np.float32(1.5), tables=(TABLE, TABLE.T))


def depth(n):
    return TABLE[1, 2] if n == 0 else depth(n - 1) + X[n]


@agrees(3)
def test_globals(n):
    return depth(n), SETTINGS.scale * 2, SETTINGS.tables[1][2, 1], math.pi, np.inf


class RefusalError(Exception):
    pass


def test_exceptions_keep_their_type_and_arguments():
    @tpal.jit
    def kernel(n):
        assert n != 1, "not one"
        if n == 2:
            raise RefusalError("two", (2, None), f"{math.pi:.2f}")
        if n == 3:
            raise KeyError
        if n == 5:
            raise ValueError(f"{{{-n / 3:.2f}}} {(n, n > 1)!r}", n * 1j, ~np.uint64(n))
        return 12 // n

    assert kernel(4) == 3
    for n, cls, arguments in [
        (0, ZeroDivisionError, ("division by zero",)),
        (1, AssertionError, ("not one",)),
        (2, RefusalError, ("two", (2, None), "3.14")),
        (3, KeyError, ()),
        (5, ValueError, ("{-1.67} (5, True)", 5j, 2**64 - 6)),
    ]:
        with pytest.raises(cls) as raised:
            kernel(n)
        assert raised.value.args == arguments


def test_function_that_always_raises():
    def refuse(n):
        raise ValueError("no")

    kernel = tpal.jit(lambda n: refuse(n) if n else 5)
    compare(kernel, 0)
    compare(kernel, 1, raises=ValueError)
    compare(tpal.jit(refuse), 1, raises=ValueError)


@agrees(
    *[(X, i) for i in (0, 39, -40)],
    *[Raises(IndexError, (X, i)) for i in (40, -41)],
    boundscheck=True,
)
def test_boundscheck(x, i):
    return x[i], x.reshape(40, 1)[i][0]
