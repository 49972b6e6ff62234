"""Arrays in kernels: views, whole-array expressions and NumPy's functions."""

import itertools

import numpy as np
import pytest
from oracle import Raises, agrees, sample

import tpal

X = sample("d", 12)
A = sample("d", (4, 6))
LAYOUTS = A, np.asfortranarray(A), sample("d", (8, 18))[::-2, 1::3]


@agrees(
    *[
        (X, *bounds)
        for bounds in itertools.product(
            (-20, -3, 0, 5, 20), (-20, -2, 0, 7, 20), (-3, -1, 1, 2)
        )
    ],
    Raises(ValueError, (X, 0, 7, 0)),
)
def test_slices_are_clamped(x, start, stop, step):
    return (
        x[start:stop:step],
        x[start::step],
        x[:stop:step],
        x[start:stop],
        x[::-1][start:],
    )


@agrees(*LAYOUTS)
def test_views(a):
    a[1][-2] = a.T[3, 0] + a[::-1, ::2][0, 1]
    a[:, 2][-1] = a[..., None][2, 3, 0]
    return (
        a[1],
        a[:, 1],
        a[1:3, 2:],
        a.T[1:],
        a[None, :, -1],
        a.shape,
        a.size,
        a.ndim,
        len(a),
        a.strides,
    )


@agrees(sample("i", (2, 3, 4)), np.asfortranarray(sample("i", (2, 3, 4))))
def test_three_dimensions(a):
    total = 0
    for plane in a:
        for row in plane.T:
            total += row[-1] * row[0]
    return total, a[1, :, 1:3], a[..., 0], a.transpose(1, 0, 2)[2], a.swapaxes(0, -1)


@agrees(*LAYOUTS[::2])
def test_reshape(a):
    a[0].reshape(2, 3)[1, 1] = 9
    a.ravel()[3] = 8
    return a.reshape(-1), a.reshape((3, -1, 2))[1], a.flatten(), a[:, 0].reshape(2, 2)


@agrees((X, 3), *(Raises(ValueError, (X, n)) for n in (5, 0, -1)))
def test_reshape_is_checked(x, n):
    return x.reshape(n, -1)


@agrees(3, 0, Raises(ValueError, -1))
def test_new_arrays(n):
    return (
        np.zeros(n),
        np.ones((n, 2), dtype=np.int8),
        np.full((2, n), 7),
        np.full(n, 2.5, "f4"),
        np.zeros_like(A, bool, shape=n),
        np.arange(n),
        np.arange(1, n, 0.25),
        np.eye(n, 2),
        np.array([[n, 1], [2.5, 3]]),
        np.empty((n, 5), order="F").shape,
    )


@agrees(X[::-1])
def test_assignment_is_safe_from_overlap(x):
    x[1:] = x[:-1]
    x[:] = x[::-1]
    x[2:] += x[:-2] * 2
    x[::3] = 1
    x[:2] = 4, 5
    x *= x
    return x


@agrees(
    (X[:6], X[3:9]), (X[:6], X[6:]), (X[:6], X[:1]), Raises(ValueError, (X[:6], X[:2]))
)
def test_arguments_that_overlap_or_broadcast(target, source):
    target[:] = source + 1
    return target * source


@agrees(
    (A, A[:, :1].copy()),
    (A[:1], A),
    Raises(ValueError, (A, A[:, :2].copy())),
    (A.T, A.T[0]),
)
def test_broadcasting(a, b):
    return np.sqrt(np.abs(a)) * b - 1, np.where(a > b, a, 0), -a[:, 0, None] / a[0]


@agrees(*(sample(code) for code in "Bf"))
def test_reductions(x):
    return (
        x.sum(),
        x[:3].prod(),
        x.min(),
        np.max(x),
        x.argmin(),
        x.argmax(),
        x.mean(),
        x.any(),
        x.all(),
        np.count_nonzero(x),
        np.dot(x, x),
        max(x),
    )


@agrees(np.array([1, np.nan, 3, np.nan]), Raises(ValueError, X[:0]))
def test_reductions_of_nan_and_nothing(x):
    return x.sum(), x.max(), x.argmin(), min(x)


@agrees(A)
def test_reductions_along_an_axis(a):
    return (
        a.sum(0),
        (a * a).max(axis=-1),
        a - a.mean(1, keepdims=True),
        a.argmin(0),
        a.std(axis=0),
    )


@agrees((A, X[:6]), Raises(ValueError, (A, X[:5])))
def test_linear_algebra(a, x):
    return (
        a @ x,
        x @ a.T,
        a @ a.T,
        np.linalg.norm(x),
        np.outer(x, x),
        np.cross(x[:3], x[3:]),
    )


@agrees((X, np.array([3, -1, 3, 0]), A))
def test_index_arrays_and_masks(x, picks, a):
    gathered = x[picks] * 2, x[x > 0], a[picks], a[:, picks], a[a > 1], np.where(a > 0)
    x[picks] += 1
    a[picks, picks[::-1]] += a[::-1][picks, picks]
    a[a < 0] = 0
    x[:4] = x[picks]
    return gathered


@agrees(np.where(sample("?", 100), np.nan, sample("i", 100)), X)
def test_sorting(x):
    order, ordered = np.argsort(x, kind="stable"), np.sort(x)
    x[1:-1].sort()
    return order, ordered, np.searchsorted(ordered, 2, side="right"), np.unique(x)


@agrees(sample("B", 9))
def test_other_functions(x):
    return (
        np.cumsum(x),
        np.diff(x),
        np.bincount(x),
        np.concatenate((x, x[:2] / 2)),
        np.vstack((x, x)),
        np.roll(x, -2),
        np.clip(x, 20, 300),
        np.linspace(0, x[0], 4),
        x.astype(np.complex64).imag,
        np.allclose(x, x + 1e-9),
        np.median(x),
    )


def halved(x, times):
    return x if times == 0 else halved(x[::2] + x[::2], times - 1)


@agrees(*[(X, steps) for steps in range(4)])
def test_buffers_outlive_their_regions(x, steps):
    old, new = x.copy(), np.empty_like(x)
    kept = x
    for step in range(steps):
        scratch = np.full(3, step)
        new[:] = old + scratch[1]
        old, new = new, old
        if step == 1:
            kept = (old * 2)[1:]
        if step == 2:
            return scratch * 1.0, kept, kept[1:]
    return old, kept, halved(kept, steps)


def test_results_are_views_where_numpy_gives_views():
    @tpal.jit
    def kernel(a):
        new = np.zeros(4)
        return a[1:, ::-1], new, new[1:]

    view, new, tail = kernel(A)
    assert np.shares_memory(view, A) and np.shares_memory(new, tail)


def test_temporaries_are_freed_as_the_kernel_runs(run_script):
    growth = run_script("""
        import resource, numpy as np, tpal

        def step(x, depth):
            y = x + 1
            if depth == 0:
                return y[:]
            a, b = tpal.par(lambda: step(y, depth - 1), lambda: y * 2)
            return a if x[0] % 2 else b

        @tpal.jit
        def kernel(n, rounds):
            x = np.zeros(n)
            for i in range(rounds):
                scratch = np.ones(n)
                if i % 3 == 0:
                    continue
                while True:
                    x = step(x % 5, 2) if i % 2 else scratch + x
                    break
            return x[0]

        kernel(1, 1)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        kernel(2**14, 600)
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    """)
    assert int(growth) < 8 * 1024


@agrees(A)
def test_comprehensions_and_index_iterators(a):
    total = 0.0
    for i, j in np.ndindex(a.shape):
        total += a[i, j] * i
    for (_, j), item in np.ndenumerate(a.T):
        total += item * j
    table = np.array([[i * j for j in range(3)] for i in range(2)], dtype="f4")
    return total, table, np.array([x for x in a[0] if x > 9])


@agrees((X, np.array([0.5, np.nan, -9, 9])))
def test_signal_functions(x, y):
    line = np.convolve(x, x[:4], "same"), np.interp(y, np.sort(x), x), np.tile(y, 2)
    return line, np.nanmean(y), np.nanmax(y)


@agrees(3)
def test_assigning_shapes(n):
    rows, columns = np.mgrid[0:n, 0:2]
    both = rows * 2 + np.zeros(columns.shape)
    rows.shape = columns.shape = both.shape = 2 * n
    return rows, columns, both


def _reshape_argument(a):
    a.shape = 2, 2


def _reshape_result(a):
    b = np.asarray(a)
    b.shape = 2, 2


def _reshape_item(a):
    b = a + 1
    items = [b]
    b.shape = 2, 2
    return items


def _reshape_later(a):
    b, items = a[:], []
    for n in range(1, 3):
        b.shape = n, -1
        items.append(b)
    return items


@pytest.mark.parametrize(
    "function", [_reshape_argument, _reshape_result, _reshape_item, _reshape_later]
)
def test_the_shape_of_an_array_with_two_names_is_not_assigned(function):
    with pytest.raises(tpal.errors.UnsupportedError, match="another name"):
        tpal.jit(function, cache=False)(np.zeros(4))


@agrees(*((np.array([-np.inf, -0.0, 4], x), y) for x in "efd" for y in (0.5, 2.5)))
def test_a_power_of_one_half_is_a_square_root(x, exponent):
    each = np.full_like(x, exponent)
    return x**0.5, x**exponent, np.signbit(x[1:] ** exponent), x**each


@agrees(
    *(np.array([3, 0, 127], dtype) for dtype in "bBl"),
    *(Raises(ValueError, np.array([3, -1, 127], dtype)) for dtype in "bl"),
    np.array([True, True]),
    np.zeros(0, int),
)
def test_counting_takes_no_negative_value(x):
    return np.bincount(x), np.bincount(x, minlength=5)


@agrees(0, 3)
def test_empty_slices_of_reversed_arrays_of_known_size(n):
    none = 0
    for _ in range(n):
        none = np.full(n * 0, n)[::-1].size
    return (
        none,
        np.arange(5)[::-1][5:],
        np.arange(5)[::-1][7:n][::-1],
        np.zeros((2, 3))[::-1][4:, 1],
        np.array([1, 2, 3])[::-1][4:].sum(),
    )
