"""The library's corners, its parallel loops, and what its refusals say."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from oracle import Raises, agrees, agrees_in_parallel, compare, sample
from test_kernel_numpy import make_kernel

import tpal
from tpal.errors import TypingError


@agrees(
    (np.eye(2), 0),
    (np.empty((0, 0)), 0),
    (np.empty((0, 0)), 1),
    (np.empty((0, 0)), 2),
    Raises(np.linalg.LinAlgError, (np.zeros((2, 2)), 0)),
    Raises(np.linalg.LinAlgError, (np.ones((2, 3)), 0)),
    Raises(np.linalg.LinAlgError, (-np.eye(2), 1)),
    Raises(np.linalg.LinAlgError, (np.full((2, 2), np.nan), 2)),
)
def test_matrices_that_are_empty_or_unfit(a, which):
    if which == 0:
        return np.linalg.inv(a)
    return np.linalg.cholesky(a) if which == 1 else np.linalg.svd(a).Vh


@agrees_in_parallel(sample("d", (9, 4, 4)) + 9 * np.eye(4))
def test_a_prange_may_factorise(stack):
    sums = np.empty(len(stack))
    for i in tpal.prange(len(stack)):
        sums[i] = np.linalg.inv(stack[i]).sum()
    return sums


@pytest.mark.parametrize(
    "expression",
    ["np.cumsum(k)", "np.bincount(k)", "np.histogram(k, 5, (0, 50))", "k[k > 9]"],
)
def test_its_own_loop_is_parallel(expression, beats):
    kernel = make_kernel("k", expression)
    compare(kernel, sample("B", 100_000))
    assert "stays serial" not in kernel.report()


@agrees_in_parallel(
    *(
        (sample("B", 5000), (sample("B", 5000, 1) // 20).astype(dtype))
        for dtype in "bIefD"
    ),
)
def test_weights_of_each_kind(k, weights):
    return np.histogram(k, 50, weights=weights)[0], np.cumsum(weights[:200])


@agrees_in_parallel(*(sample("d", n) for n in (0, 1, 2048, 2049, 9000)))
def test_masks_across_blocks(x):
    return x[x > 0], x[x > 9], x[x < 9], np.flatnonzero(x > 3.99)


@agrees(*(sample(dtype, 60) for dtype in "?eD"))
def test_median_of_each_kind(x):
    return np.median(x), np.median(x[1:])


def test_lapack_is_found_again_by_cached_code(run_script):
    script = """
        import sys
        import numpy as np
        import tpal

        invert = tpal.jit(lambda a: np.linalg.inv(a))
        print(invert(np.eye(2) * 4)[0, 0], "tpal._compiler" in sys.modules)
    """
    assert run_script(script) == "0.25 True\n"
    assert run_script(script) == "0.25 False\n"


@agrees(np.arange(500.0), np.zeros(500), np.r_[0:250, 250:0:-1.0], sample("d", 500))
def test_selection_of_each_place(x):
    return np.array([np.partition(x, k)[k] for k in range(len(x))])


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the page is for Python 3.11")
def test_the_manual_lists_the_library():
    root = Path(__file__).parents[2]
    script = [sys.executable, root / "utils/list_library.py"]
    page = subprocess.check_output(script, text=True)
    assert page == (root / "docs/python-library.md").read_text(), "run `make docs`"


@agrees(sample("h", (3, 4)), sample("d", (4, 3)).T, sample("d", (6, 8))[::-2, ::2])
def test_writing_through_flat(a):
    a.flat[1] = 7
    a.flat[-2] += 1
    a.flat[::5] = 1, 2
    a.flat[np.array([3, 2])] = a[0, :2]
    part = a.flat[:2]
    part[0] = 9
    for i, value in enumerate(a.flat):
        a.flat[(i + 1) % a.size] += value
    return part


@agrees(sample("l", 12))
def test_views_share_their_memory(x):
    windows = sliding_window_view(x, 3)
    rows, _ = np.broadcast_arrays(x, np.empty((2, 1)))
    first, second = np.split(x, 2)
    first[0], second[1] = 100, 200
    x.view(np.uint64)[2] = 2**64 - 1
    as_strided(x, (3,), (16,))[2] = 300
    return windows, rows, x.view(np.uint64)


@agrees_in_parallel(sample("d", 500))
def test_windows_may_overlap_what_is_written(x):
    x[1:-1] = sliding_window_view(x, 3).sum(1)


@agrees(sample("l", (2, 3, 4)), sample("l", (4, 2, 3)).transpose(1, 2, 0)[:, ::-1])
def test_the_order_of_memory(a):
    pairs = np.array([u * v for u, v in np.nditer((a, a[0, :, :1]))])
    return a.ravel("K"), np.array([v for v in np.nditer(a)]), pairs  # noqa: C416


@agrees(
    np.array([1e16, 1.0, 1e-16]),
    np.array([2.0**53, 1.0, 2.0**-100]),
    np.array([2.0**53, -0.5, -(2.0**-54)]),
    np.array([np.inf, 1.0, np.nan]),
    np.empty(0),
    Raises(ValueError, np.array([np.inf, -np.inf])),
    Raises(OverflowError, np.array([1e308, 1e308, -1e308])),
)
def test_fsum_rounds_once(x):
    return np.float64(math.fsum(x)).view(np.int64) if math.fsum(x) < np.inf else 0


FAR = [0.0, -0.0, 1.0, -1.0, 1e-200, 3e9, -1e300, np.inf]


@agrees(np.array([complex(x, y) for x in FAR for y in FAR]))
def test_inverse_functions_on_their_cuts_and_far_out(z):
    results = np.arccos(z), np.arcsin(z), np.arccosh(z), np.arctanh(z), np.arctan(z)
    return np.array(results).view(float)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("np.linalg.eigvals(np.array([[0, 1], [-1, 0]]))", "real eigenvalues"),
        ("tricks.as_strided(x, (5,), (8,))", "stay on the array"),
        ("tricks.as_strided(x[::2], (2,), (8,))", "stay on the array"),
        ("tricks.as_strided(x[1:], (2,), (-8,))", "stay on the array"),
    ],
)
def test_where_only_a_kernel_raises(expression, words):
    with pytest.raises(ValueError, match=f"^in a kernel, .*{words}"):
        make_kernel("x", expression)(np.ones(4))


@pytest.mark.parametrize(
    ("expression", "message", "hint"),
    [
        ("np.linspace(0)", "cannot call `linspace`", "arguments"),
        ("np.linspace(x, 1)", "ends that are numbers", "np.linspace(0, 1, num)"),
        ("np.kaiser(n, 1, 2)", "cannot call `kaiser`", "arguments"),
        ("np.hamming(x)", "expected a number", "ranks"),
        ("np.eye(n, n, a)", "expected a number", "ranks"),
        ("np.full(n, 'one', float)", "expected a number", "dtypes"),
        ("np.where(x > 0, x, 'none')", "expected numbers", ""),
        ("np.add(x, x, n)", "an array to store in", "assign"),
        ("np.sum(a, 0, out=np.zeros(4, int))", "the result's dtype", "out[...] ="),
        ("a.sum(0.5)", "0.5 is not an axis", "axis=0"),
        ("np.squeeze(a)", "a given `axis`", "axis=0"),
        ("np.tensordot(a, a, n)", "known while compiling", "literal"),
        ("np.convolve(x, x, 'ful')", 'the modes "full"', "one of those"),
        ("np.take(x, x)", "indices that are integers", "astype(int)"),
        ("np.linalg.inv(a[None])", "only matrices", "prange"),
        ("x.view(np.int8)", "of the same size", "outside the kernel"),
    ],
)
def test_refusal(expression, message, hint):
    with pytest.raises(TypingError) as raised:
        make_kernel("a, x, n", expression)(np.ones((4, 4)), np.ones(4), 2)
    error = raised.value
    assert message in error.message and hint in error.hint
    assert error.span.text == expression and not error.callers
