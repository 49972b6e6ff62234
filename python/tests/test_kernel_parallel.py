"""`prange`, `par`, reductions and atomics, under real and forced beats."""

import numpy as np
import pytest
from oracle import DTYPES, Raises, agrees_in_parallel, compare, sample

import tpal
from tpal import atomic, prange

X = sample("d", 300)
N = sample("l", 300)
A = sample("d", (20, 30))


@agrees_in_parallel(
    (X, 0, 300, 1),
    (X, 290, 3, -7),
    (X, -50, 50, 3),
    (X, 5, 5, 1),
    Raises(ValueError, (X, 0, 9, 0)),
)
def test_start_and_step(x, start, stop, step):
    for i in prange(start, stop, step):
        x[i] = 2 * x[i] + i


@agrees_in_parallel(*(sample(dtype, 60) for dtype in DTYPES))
def test_sums_of_every_dtype(x):
    total = 0
    for i in prange(len(x)):
        total += x[i]
    return total


@agrees_in_parallel(N, sample("b", 300), sample("I", 300))
def test_integer_reductions(x):
    low, high, product, ones, zeros, parity, count = x[0], 0, 1, 0, ~x[0] | 1, 0, 0
    for i in prange(len(x)):
        low, high = min(low, x[i]), max(x[i], high)
        product *= x[i] | 1
        ones |= x[i]
        zeros = zeros & (x[i] | 1)
        parity = x[i] ^ parity
        count += x[i] > 3
    return low, high, product, ones, zeros, parity, count


@agrees_in_parallel(
    X, X.astype("f"), np.where(X > 3.5, np.nan, X), np.append(np.nan, X)
)
def test_spellings_of_extremes(x):
    a = b = c = d = e = x[0]
    for i in prange(len(x)):
        a = max(a, x[i], -x[i])
        if x[i] < b:
            b = x[i]
        if i % 2 and c <= x[i]:
            c = x[i]
        d = x[i] if x[i] < d else d
        e = np.maximum(x[i], e)
    return a, b, c, d, e


@agrees_in_parallel(N, X)
def test_positions_of_extremes(x):
    high, first, low, last, best = -np.inf, -1, 1000, -1, (x[0], 0)
    for i in prange(len(x)):
        best = max(best, (x[i], i))
        value = x[i]
        if value > high:
            high, first = value, i
        if value <= low:
            last = i
            low = value
    return float(high), first, low, last, best


@agrees_in_parallel((X, 3.9), (X, 5.0))
def test_logical_reductions(x, limit):
    found, below, above = False, True, False
    for i in prange(len(x)):
        if x[i] > limit:
            found = True
        below = below and x[i] < limit
        above |= x[i] > limit
    return found, below, above


@agrees_in_parallel(A, A.T)
def test_conditional_repeated_and_nested_sums(a):
    total, count, rows = 1.5, 0, np.empty(len(a))
    for i in prange(len(a)):
        row = 0.0
        for j in prange(i):
            row += a[i, j % a.shape[1]]
            if row_is_odd(i):
                continue
            total = total - a[i, 0] + j
            count += 1
        k = 0
        while k < 3:
            total += a[i, k]
            k += 1
        rows[i] = row
        total -= row
    return total, count, rows


def row_is_odd(i):
    return i % 2 == 1


def row_sum(row):
    total = 0.0
    for j in prange(len(row)):
        total += row[j]
    return total


@agrees_in_parallel(A)
def test_nesting_across_calls_with_private_arrays(a):
    out = np.empty((len(a), 2))
    for i in prange(len(a)):
        small, sized = np.zeros(3), np.zeros(i * 7 + 1)
        for j in range(a.shape[1]):
            small[j % 3] += a[i, j]
            sized[0] += 1
        out[i] = row_sum(a[i] * 2), row_sum(small) + sized.sum()
    return out


@agrees_in_parallel((12, 30))
def test_mandelbrot(size, limit):
    image = np.zeros((size, size), np.uint8)
    for y in prange(size):
        for x in prange(size):
            c, z = complex(3 * x / size - 2, 2 * y / size - 1), 0j
            for k in range(limit):  # noqa: B007
                z = z * z + c
                if abs(z) > 2:
                    break
            image[y, x] = k
    return image


def compose(f, g):
    return f[0] * g[0] % 1009, (g[0] * f[1] + g[1]) % 1009


@agrees_in_parallel(N, N[:0].astype("l"), exact_types=False)
def test_folds_keep_their_order(x):
    whole, scale, shift, last = (1, 0), 2, 3, -1
    for i in prange(len(x)):
        whole = tpal.fold(compose, whole, (x[i] | 1, i))
        for j in prange(i % 4):
            if x[i] > 0:
                scale, shift = tpal.fold(compose, (scale, shift), (j + 2, x[i]))
        if x[i] < 0:
            last = tpal.fold(lambda _, b: b, last, i)
    return whole, scale, shift, last


def fib(n):
    if n < 2:
        return n
    a, b = tpal.par(lambda: fib(n - 1), lambda: fib(n - 2))
    return a + b


@agrees_in_parallel((14, X))
def test_branches_have_any_results(n, x):
    def fill():
        x[:10] = n

    return tpal.par(
        lambda: fib(n), fill, lambda: (x[20:] * 2, 1j), lambda k=n: k
    ), tpal.par(lambda: n)


def merge_sort(x):
    if len(x) < 2:
        return x
    half = len(x) // 2
    left, right = tpal.par(lambda: merge_sort(x[:half]), lambda: merge_sort(x[half:]))
    out = np.empty_like(x)
    i = j = 0
    for k in range(len(out)):
        if j == len(right) or (i < len(left) and left[i] <= right[j]):
            out[k], i = left[i], i + 1
        else:
            out[k], j = right[j], j + 1
    return out


test_merge_sort = agrees_in_parallel(X, X[::-3])(merge_sort)


def queens(n, row=0, columns=0, rising=0, falling=0):
    if row == n:
        return 1
    count = 0
    for column in prange(n):
        bit = 1 << column
        if not (columns | rising | falling) & bit:
            count += queens(
                n, row + 1, columns | bit, (rising | bit) << 1, (falling | bit) >> 1
            )
    return count


test_recursion_through_a_prange = agrees_in_parallel(6)(queens)


@agrees_in_parallel((N, np.zeros((8, 5), "i")), (N, np.zeros((8, 5), "L")[:, ::-1]))
def test_atomics(x, table):
    claims, tickets, weights = 0, 0, np.zeros(2)
    for i in prange(len(x)):
        k, value = x[i] % 5, abs(x[i])
        tickets += atomic.add(table, (0, k), 2)
        atomic.sub(table, (1, k), 1)
        atomic.max(table, (2, k), value)
        atomic.min(table[3], k, value)
        atomic.or_(table[4], k - 5, value)
        atomic.xor(table[5], k, value)
        claims += atomic.compare_exchange(table[6], k, 0, 9) == 0
        claims += atomic.exchange(table[7], k, 1) == 0
        atomic.add(weights, 0, value / 4)
        atomic.max(weights, 1, value)
    return claims, tickets, weights


@agrees_in_parallel((N, np.zeros(5, "b")), (N, np.zeros(5)), (N, np.zeros(5, bool)))
def test_atomic_loads_and_stores(x, seen):
    count = 0
    for i in prange(len(x)):
        atomic.store(seen, x[i] % 4, 1)
        count += atomic.load(seen, x[i] % 4) > atomic.load(seen, -1)
    return count


@agrees_in_parallel((X, N % 7))
def test_counting_sorts(x, keys):
    ends = np.bincount(keys).cumsum()
    starts, first, second = ends - np.bincount(keys), np.empty_like(x), np.empty_like(x)
    for i in prange(len(x), independent=True):
        first[starts[keys[i]]] = x[i]
        starts[keys[i]] += 1
    for i in prange(len(x), independent=True):
        ends[keys[i]] -= 1
        second[ends[keys[i]]] = x[i]
    return first, second


@agrees_in_parallel((np.arange(300)[::-1], N % 3, np.ones((300, 3), int)))
def test_promise_about_rows_that_are_also_updated(order, kinds, table):
    done = 0
    for i in prange(len(order), independent=True):
        table[order[i], 0] -= kinds[i]
        if table[order[i], 0] == 0:
            table[order[i], 1] = i
            done += 1
        table[kinds[i], 2] += 1
    return done


@agrees_in_parallel((X, 0.5), (X, 99.0), (X, -99.0))
def test_any_and_all(x, limit):
    return (
        any(x[i] > limit for i in prange(len(x))),
        all(x[i] > limit for i in reversed(prange(len(x)))),
    )


@agrees_in_parallel(*((np.sort(X[:n].round(1)), A.round(1)) for n in (0, 1, 8, 299)))
def test_many_searches(ordered, wanted):
    return np.searchsorted(ordered, wanted), ordered.searchsorted(wanted.T, "right")


@agrees_in_parallel(A)
def test_whole_array_expressions(a):
    a[1:-1] = (a[2:] + a[:-2]) / 2
    return np.exp(a).sum(), a.argmax(), a @ a.T, np.sort(a.ravel())


@agrees_in_parallel((X, np.zeros(2)))
def test_stores_that_are_no_race(x, out):
    for i in prange(len(x)):
        if i == 7:
            out[0] += x[i]
        if x[i] > 0:
            out[1] = 1
    for i in prange(0, len(x), 2):
        x[i] = x[i + 1]
    grid = x.reshape(20, 15)
    for i in prange(1, 20):
        for j in range(i % 2, 15, 2):
            grid[i, j] += grid[i - 1, j]


@pytest.mark.parametrize(
    "cls", [ZeroDivisionError, IndexError, ValueError, AssertionError]
)
def test_exceptions_come_from_any_iteration(cls, beats):
    values = np.ones(400, int)
    values[333] = {ZeroDivisionError: 0, IndexError: 400, ValueError: -1}.get(cls, 2)
    with pytest.raises(cls, match="^-1 at 333$" if cls is ValueError else None):
        checked(values)
    compare(checked, np.ones(400, int))


@tpal.jit(boundscheck=True, max_strip=2)
def checked(x):
    total = 0
    for i in prange(len(x)):
        if x[i] < 0:
            raise ValueError(f"{x[i]} at {i}")
        assert x[i] != 2
        total += 10 // x[i] + x[x[i]]
    return total


def test_float_sums_have_the_bits_of_the_serial_elision(beats):
    def sums(x):
        flat = nested = 0.0
        for i in prange(len(x)):
            flat += x[i]
        for i in prange(4):
            for j in range(i, len(x)):
                nested -= x[j] * x[j]
        return flat, nested, x.sum()

    x = np.random.default_rng(0).standard_normal(100_003)
    kernel = tpal.jit(sums)
    assert {kernel(x) for _ in range(5)} == {tpal.jit(sums, serial=True)(x)}


def test_a_float32_sum_does_not_stall(beats):
    @tpal.jit
    def sums(x):
        total = np.float32(0)
        for _ in prange(1):
            for j in range(len(x)):
                total += x[j]
        return total, x.sum()

    ones = np.broadcast_to(np.float32(1), 20_000_000)
    assert sums(ones) == (len(ones), len(ones))


@agrees_in_parallel((X, 3))
def test_slices_that_nothing_looks_at(x, n):
    view = x
    for i in prange(len(x)):
        start = n % 201 - 100
        for _ in prange(n % 3, 6):
            view = x[start % 5 - 2 :][::-1]
        view = x
        x[i] += 1
    return view
