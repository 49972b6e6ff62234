"""Each function of the library against NumPy, on arguments that Hypothesis draws.

A line of a table is one kernel, whose expressions are run one at a time. Where NumPy
raises, so must the kernel. SOAK_KERNELS sets the number of examples.
"""

import ast
import cmath
import linecache
import math
import os
import re
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from oracle import compare, sample

import tpal
import tpal.library
from tpal import _registry

MODULES = {
    "np": np,
    "np.linalg": np.linalg,
    "tricks": np.lib.stride_tricks,
    "poly": np.polynomial.polynomial,
    "utils": np.polynomial.polyutils,
    "math": math,
    "cmath": cmath,
}

# These have a matrix `a`, vectors `x`, `y` and `k` that are as long as its rows, and an
# int `n` from 0 to 3. `k` has indices of those. Floats may be NaN or infinite.
EXPRESSIONS = """
np.add(a, 1, out=a), np.multiply(x, x, x), np.divmod(x, 3), np.copyto(a, x), x.fill(n)
np.sqrt([1, 4]), x[:2] + [1, 2], np.maximum(range(len(x)), x), x == (1,), x**3
np.where(x > 0, x, 0), np.where(a), np.clip(x, None, 2), x.clip(1), np.clip(n, 0, 2)
np.clip(x, max=1), np.round(a, 1), np.around(k * 7, -1), x.round(0, y), np.fix(x)
np.angle(x * 1j, n > 1), (x * 1j).conj(), np.real(x), np.imag(x), (x + 2j).imag * 2
np.modf(x), np.frexp(a), np.i0(x * 7), np.kaiser(len(x), n * 4), np.asarray_chkfinite(x)
np.zeros_like(a), np.ones((), int), np.full_like(a, 3), np.full((2, len(x)), x)
np.zeros((n, 2), "f", "F"), np.ones_like(x), np.empty(n).shape, np.empty_like(a).shape
np.arange(n, -n, -2), np.arange(0.5, n), np.arange(n, dtype="f"), np.eye(n, 4, -1, int)
np.linspace(0, 1, n, False), np.linspace(0, 9, 4, dtype=int), np.identity(n)
np.linspace(n, 1, len(x), True, True), np.geomspace(n - 2, -9, len(x), n > 0)
np.array(a, order="F"), np.array(n), np.asarray((x, x)), np.array([[n], [1]])
np.ascontiguousarray(a), np.asfortranarray(a), a.copy(), np.copy(a), np.asanyarray(x)
np.array(range(n + 1)), np.array([(i, n) for i in range(2)]), np.array([])
np.float32(x), np.array([i * j for i in range(n + 3) for j in range(i)])
np.astype(k, float), a.sum((0, 1)), a.sum(1, keepdims=True), a[:3].prod(0, "d")
a.mean(0), np.sum([n]), np.sum(a, 0, y.dtype, y), np.prod(x[:3]), np.mean(a, 1)
np.cumsum(x, 0, y.dtype, y), a.max(0), np.amin(a, keepdims=True), a.argmax()
np.argmax(a, 1, keepdims=True), np.max(a, 0, y), np.amax(x), np.min(x), x.min()
np.argmin(a, 0), x.argmin(), np.ptp(a), (a > 0).any(0), (a > 0).all(), (a > 0).max()
(a > 0).sum(1), np.count_nonzero(a, 0), np.any(x), np.all(a, 1), a.var()
a.std(1, ddof=1), np.var(a, 0, "f"), np.std(x), np.nansum(a, 0), np.nanmin(a)
np.nanmax(a, 1), np.nanstd(a, 0, float, None, 1), np.isclose(a, x), np.allclose(x, y, n)
np.array_equal(a, a, n > 1), 3 in k, np.array_equal(x, k[1:])
np.array_equiv(a[:n], a[0]), np.array_equiv(x, y[:n])
a @ a.T, a.T @ a, x @ a.T, x.dot(k), np.dot(a, 2), np.matmul(a, x)
np.dot(x, a.T @ a, y), (a > 0) @ (a.T > 0), np.inner(a, a), np.vdot(a, a)
a[:, :0] @ a.T[:0], np.outer(k, x), np.outer(a[:, 0], x, a)
np.cross(x[:3] * n, y[-3:]) if len(x) > 2 else 0
np.cross(np.resize(a, (n, 3)), (1, n, 2)), np.trace(a), a.mT, np.matrix_transpose(a)
np.linalg.norm(a), np.linalg.norm(a, 1, 0), np.linalg.norm(x, np.inf)
np.convolve(x, k), np.convolve(k[:2], x, "valid"), np.interp(1.5, (0, 2), (1, 5))
np.interp(a, np.arange(len(y)) - 2, y, -7, n), np.interp(x, (0, 2), (1j, n), right=0)
np.concatenate((a, a), 1), np.stack([x, k], -1), np.hstack((x, 1)), np.vstack((a, x))
np.column_stack((x, k)), np.append(a, n), np.repeat(x, k), np.roll(a, n), np.tile(k, 2)
np.flip(a), np.flip(a[None], (0, 2)), np.expand_dims(a, (0, -1)), np.squeeze(a[:n], 0)
a.flatten(), a.reshape(2, -1).T, np.reshape(a, (-1, n), "F"), np.ravel(a, "F")
a.T.ravel("A"), a.T.reshape(2, -1, order="A")
a[::-1, None].transpose(2, 1, 0).ravel("K"), np.transpose(a), np.swapaxes(a, 0, 1)
a.swapaxes(0, 0), np.atleast_2d(n, x), a.conjugate()
np.sort(a), k.argsort(kind="stable"), np.unique(k), np.searchsorted(np.sort(x), a)
x.sort(), x.searchsorted(a, "right", x.argsort()), np.lexsort((x, k % 3)), np.lexsort(a)
np.take(a, k), np.flatnonzero(a > 1), a.nonzero(), np.nonzero(x), a[a[:, 0] > 0]
x[[1, 1]], a[()], a.take(k * 3, 1, mode="wrap"), np.take(x, [n - 2, 9], mode="clip")
a[n:n], a[9:], a[:, 5:1:-2], x[None:n], x[-9:9], a[..., 1, None], np.array(n)[...]
a.nbytes, np.shape((1, 2)), np.size(a, 1), np.ndim(x), a[:1, :1].item(), x[0].T, x.real
a.size, a.ndim, a.itemsize, a[:1, ::2].strides[1] if a.size > 9 else 0, np.isscalar(n)
np.can_cast(x.dtype, "i"), np.issubdtype(x.dtype, np.integer)
np.dtype(x.dtype).itemsize, np.iinfo(k.dtype).max
np.finfo(np.promote_types(x.dtype, "e")).eps, np.bool(x)
np.int8(n), np.int16(k), np.int32(n), np.int64(k), np.longlong(n), np.ulonglong(n)
np.uint8(k), np.uint16(n), np.uint32(n), np.uint64(k), np.float16(n), np.float64(x)
np.complex64(x), np.complex128(n), np.zeros(1, np.result_type(x, 1j)), k.astype("b")
sum(x), sum(a[:, 0]) + 0.0, min(x), max(v for v in k if v < n), any(v > 9 for v in k)
sum(u * v for u, v in zip(x, reversed(k))), max(i for i, _ in enumerate(a, n)), all(k)
(1, 2.5)[n % 2], ((1, 2), (3, n))[k[0] % 2], (n, 1) < (n, 2), (n,) == (n, 1)
range(1, 9, 2)[n], len(range(9, n, -2)), divmod(-n, 2), round(x[0]), round(25 * n, -1)
pow(2, n), 2**-n, complex(n, 1) ** 2, float("inf"), ord("a"), (n / 2).is_integer()
sum(i * j for i, j in np.ndindex(n, 3))
sum(i[1] * v for i, v in np.ndenumerate(a)) + 0.0, np.array([v for v in a.flat])
a.T.flat[n * 3 - 4], a.T.flat[k], a.flat[n::2], len(a.flat)
np.array([v for v in np.nditer(a[::-1].T)])
np.array([v for v in np.nditer(a, order="F")])
np.array([u - v for u, v in np.nditer((a.T[::-1], x[:, None]))]), a.T.flat.copy()
a.flags.c_contiguous, a[:n].flags.f_contiguous, a[:, :n].flags["C"], np.isfortran(a.T)
k.view(np.int8 if k.itemsize == 1 else np.uint64), x.view()
np.float32(k).view(np.int32), (k + 1j).view(float), np.float32(k).view(np.complex64)
tuple(np.split(a, 2, 1)), tuple(np.array_split(x, 3)), tuple(np.hsplit(a, [n, -1, 9]))
tuple(np.vsplit(a, (n,))), tuple(np.dsplit(a[None], 1)), np.trim_zeros(k % 2 * x)
np.trim_zeros(k // 3, "b"), np.broadcast_shapes(a.shape, n, (1, 1, 1))
np.diag_indices(n), np.broadcast_arrays(a[:, :n], x, n)
tricks.sliding_window_view(a, n, 1).sum(2), tricks.sliding_window_view(a, (2, n))
np.diag_indices_from(a[:n, :2])
tricks.as_strided(x, (len(x) // 2, min(n, len(x) // 2)), (x.strides[0],) * 2)
np.tril_indices_from(a, n - 1), np.triu_indices_from(a), np.fill_diagonal(a.T, k, True)
np.put(a, k, y[:n]), x.put([-1, 99], n, "clip"), np.putmask(a, a > 0, y[:n])
np.place(a, a > 0, y[:n]), np.put_along_axis(a, k[None, :2], n, 1), a.compress(k[:2], 0)
np.insert(a, n - 2, 7, 0), np.insert(a, [n], a[:, :2], 1)
np.insert(x, np.int64(k[:n]) - 1, y[:n]), np.select([a > 1, x < 0], [x, 2], n)
np.choose(k % 3, (a, 5, y)), k.choose(a, mode="wrap")
np.ravel_multi_index((k, n), (70, 3)), np.ravel_multi_index((k, k), (2, n), "clip", "F")
np.unravel_index(k, (9, n), "F"), np.setxor1d(x, k), np.ediff1d(x, y[:n], 1)
np.diff(a, 1, 1, x[:1].sum(), a), np.diff(x > 0), np.unwrap(a * 2)
np.unwrap(x, period=4), np.gradient(a), np.gradient(x, 0.5, edge_order=2)
np.gradient(a, np.arange(max(len(x), 2)) ** 2, axis=1, edge_order=n % 2 + 1)
poly.polyadd(x, k[:n]), poly.polysub(x, y), poly.polymul(k[:n], y), poly.polyder(a, n)
poly.polydiv(k[:6], (1, n, 2)), poly.polyval(a, k[:n]), poly.polyval(x, a)
poly.polyint(x, n), utils.trimseq(k // 3), tuple(utils.as_series((k, [n, 0])))
np.histogram_bin_edges(k, n), x.partition(n) is None and x.sort()
x[x.argpartition(n)[n]], np.nanmean(a), np.median(a)
np.moveaxis(a[None], 0, -1), a[:, :1].squeeze(1), np.rot90(a, n), np.fliplr(a)
np.flipud(x), np.atleast_1d(n), np.atleast_2d(x), np.atleast_3d(a), np.dstack((x, y))
np.ndarray(n).shape
np.diff(a, n, 0), np.ediff1d(a), np.trapezoid(a, x), np.trapezoid(a, dx=2, axis=0)
a.cumsum(0), np.cumsum(a, dtype=float), np.cumprod(a[:, :3], 1), k[:3].cumprod()
np.diagonal(a), np.nancumsum(a, 1), np.nancumprod(x[:3]), np.maximum.accumulate(a, 1)
np.subtract.accumulate(x), np.add.reduce(a), np.minimum.reduce(a, None)
np.logical_or.reduce(a, 1, keepdims=True), np.subtract.reduce(a, 1)
np.multiply.outer(k, a), np.add.reduceat(x, k), np.add.at(x, k, y)
np.nan_to_num(a), np.nan_to_num(x, nan=1, posinf=9), np.sinc(x), np.isposinf(x)
np.isneginf(x), np.iscomplex(x * 1j), np.isreal(x), np.iscomplexobj(x), np.isrealobj(n)
np.polyval(k[:3], x), np.nanprod(a[:, :3], 1), np.nanvar(a, 1), np.nanstd(a, ddof=1)
np.nanmean(a, 0, keepdims=True)
np.nanargmax(a), np.nanargmin(a, 1), np.average(a, 1, k + 1)
np.average(x, weights=k + 1)
np.cov(a), np.cov(x), np.cov(a.T, x, False, ddof=0), np.corrcoef(k, k[::-1] ** 2)
np.histogram(x, n + 1), np.histogram(a, 7, (-1, 2.5), weights=a)
np.bincount(k), np.bincount(k, y, 9) if len(k) else None
np.histogram(a, [-3, 0, 1, 4], density=True), np.digitize(x, [2, 0, -1], n > 1)
np.sort(a, 0), np.sort(a, None), a.argsort(kind="stable"), np.argsort(a, 0, "stable")
np.partition(a, n - 1)[:, n - 1], x[np.argpartition(x, k[0])[k[0]]]
np.sort(np.partition(x, k))
np.median(a, 1), np.median(a, (0, 1), keepdims=True), np.nanmedian(x), np.median(x > 0)
np.quantile(x, 0.3), np.percentile(a, k, 1)
np.nanquantile(a, [0.5, 1], 0, keepdims=True)
np.unique(a, True, True, True), np.unique(x, return_counts=True)
np.nanpercentile(x, 10)
np.isin(a, y), np.union1d(x, k), np.intersect1d(x, y), np.setdiff1d(k, x)
np.diag(x, n - 1), np.diag(a, 1 - n), a.diagonal(1), a.trace(-1), np.diagflat(a[:2, :2])
np.triu(a, n - 1), np.tril(a), np.triu(x), np.tri(n, 4, 1, int), np.vander(x, n)
np.fill_diagonal(a, y)
np.triu_indices(n + 2, 1), np.tril_indices(4, -1, n), np.argwhere(a > 0)
np.unravel_index(k, (9, 9))
np.meshgrid(x, k), np.meshgrid(x, y, k, sparse=True, indexing="ij"), np.indices((2, n))
a[np.ix_([0], k)], np.mgrid[0:n, 1:4], np.mgrid[0:1:5j], np.ogrid[0:n, 0:2:0.5]
np.broadcast_to(x, a.shape) + 1
np.logspace(0, 2, n), np.hanning(n), np.hamming(len(x)), np.blackman(len(x))
np.bartlett(n + 3)
np.repeat(a, n, 0), a.repeat(k % 3, 1), np.roll(a, n, 1), np.tile(a, (n, 1, 2))
np.kron(a[:2], x[:3]), np.resize(x, (n, 7)), np.delete(a, k, 1), np.delete(x, 0)
np.pad(a, ((0, n), (2, 1)), constant_values=3)
a.take(k, 1), np.take_along_axis(a, k[None], 1), np.extract(x > 0, y)
np.compress(k > 1, a, 1)
np.stack((a, -a)) @ a.T, a[:, None, None] @ a[:, :, None], x @ a[:, :, None]
np.correlate(x, y[:2], "same")
np.tensordot(a, a), np.tensordot(a, a.T, (1, 0)), np.dot(a, a[:, :, None])
np.correlate(x[:2], y, "full")
"""

# The same, with complex numbers.
COMPLEX = """
a.max(), np.min(a, 0), np.nanmax(x), np.argmin(a, 1), np.sort(x), np.clip(x, y, 1 + 1j)
np.var(a), np.nanmean(a, 0), np.round(x), np.nan_to_num(x, False), np.unique(x)
a @ x, np.gradient(x), poly.polymul(x, y), np.geomspace(1j, n + 1j, 4)
"""

# `a` is any matrix, `s` is square and well conditioned, and `p` is positive definite.
ALGEBRA = """
np.linalg.solve(s, a), np.linalg.solve(s, a[:, 0]), np.linalg.inv(s)
np.linalg.cholesky(p), np.linalg.det(s), tuple(np.linalg.slogdet(s[::-1]))
np.linalg.matrix_power(s / len(s), n - 2)
np.linalg.eigvalsh(p, "U"), abs(np.linalg.eigh(p).eigenvectors), tuple(np.linalg.qr(a))
np.linalg.svd(a).U.shape, abs(np.linalg.svd(a, False).Vh), np.linalg.matrix_rank(a)
np.linalg.norm(a, 2), np.linalg.norm(a, -1), np.linalg.norm(a, "nuc"), np.linalg.cond(s)
np.linalg.pinv(a), np.linalg.lstsq(a, s[0])
np.linalg.svdvals(a), np.linalg.cond(s, 1), np.linalg.cond(s * n, "fro")
np.sort(np.linalg.eigvals(p).real), abs(np.linalg.eig(np.triu(p)).eigenvectors)
np.sort(np.roots(np.array([0, 1, 1 - n, -n - 2, 0], a.dtype)).real)
"""

# These have floats `x` and `y`, a complex `z`, and ints `m` and `n` from -3 to 20.
NUMBERS = """
math.acos(x), math.acosh(x), math.asin(x), math.asinh(x), math.atan(x), math.atanh(x)
math.atan2(x, y), math.cbrt(x), math.copysign(x, y), math.cos(x), math.cosh(x)
math.degrees(x), math.erf(x), math.erfc(x), math.exp(x), math.exp2(x), math.expm1(x)
math.ceil(x % 99), math.floor(x % 99), math.trunc(x % -99), math.fabs(x)
math.fmod(x, y), math.frexp(x), math.gamma(x), math.lgamma(x), math.hypot(x, y, n)
math.isclose(x, y), math.isfinite(x), math.isinf(x), math.isnan(x), math.ldexp(x, n)
math.log(x, y), math.log10(x), math.log1p(x), math.log2(x), math.modf(x), math.pow(x, y)
math.radians(x), math.remainder(x, y), math.sin(x), math.sinh(x), math.sqrt(x)
math.tan(x), math.tanh(x), math.nextafter(x, y).real == x, math.log2(math.ulp(x))
math.dist((x, m), (y, n)), math.fsum((x, 1e100, y, z.real, -1e100, 0.1)) - x - y
math.prod((x, n)), math.comb(m, n), math.perm(m, n), math.factorial(n), math.gcd(m, n)
math.lcm(m, n, 6), math.isqrt(n), cmath.isclose(z, x, abs_tol=n), cmath.phase(z)
cmath.polar(z), cmath.acos(z), cmath.acosh(z), cmath.asin(z), cmath.asinh(z)
cmath.atan(z), cmath.atanh(z), cmath.cos(z), cmath.cosh(z), cmath.exp(z), cmath.log(z)
cmath.log10(z), cmath.sin(z), cmath.sinh(z), cmath.sqrt(z), cmath.tan(z), cmath.tanh(z)
cmath.isinf(z), cmath.isfinite(z), cmath.isnan(z), cmath.rect(z.real, z.imag)
"""

UFUNCS = {
    each
    for each in vars(np).values()
    if isinstance(each, np.ufunc) and _registry.find(each)
    if each.nout == 1 and not each.signature
}
ERRORS = IndexError, ValueError, TypeError, OverflowError, ZeroDivisionError
SPECIAL = st.sampled_from([np.nan, np.inf, -np.inf])
QUARTERS = st.integers(-12, 12).map(lambda n: n / 4) | st.just(-0.0)
MODERATE = st.builds(complex, *[QUARTERS | st.floats(-9, 9, width=32)] * 2)


def examples(factor):
    return settings(
        max_examples=factor * int(os.environ.get("SOAK_KERNELS", 30)),
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        database=None,
        derandomize="SOAK_KERNELS" not in os.environ,
        suppress_health_check=list(HealthCheck),
    )


def make_kernel(parameters, expression):
    text = (
        f"def kernel({parameters}):\n"
        "    with np.errstate(all='ignore'):\n"
        f"        return {expression}\n"
    )
    name, names = f"<{hash(text)}>", dict(MODULES)
    linecache.cache[name] = len(text), None, text.splitlines(True), name
    exec(compile(text, name, "exec"), names)
    # Without the cache, a matrix of one row would be compiled for again.
    return tpal.jit(names["kernel"])


def check(kernel, *arguments):
    """If NumPy refuses the arguments, the kernel must too. Returns whether not."""
    try:
        with warnings.catch_warnings(action="ignore"):
            kernel.py_func(*(np.copy(x) if np.ndim(x) else x for x in arguments))
        raises = None
    except ERRORS as error:
        raises = next(each for each in ERRORS if isinstance(error, each))
    try:
        compare(kernel, *arguments, raises=raises)
    except ValueError as error:
        # The manual lists these.
        if not str(error).startswith("in a kernel,"):
            raise
        return False
    return raises is None


def check_line(line, parameters, strategy, factor=1):
    parts = [*map(ast.unparse, ast.parse(f"[{line}]", mode="eval").body.elts)]
    cases = (f"({part}) if which == {at} else None," for at, part in enumerate(parts))
    kernel, taken = make_kernel(f"which, {parameters}", " ".join(cases)), set()

    @examples(factor)
    @given(strategy)
    def run(arguments):
        for which, part in enumerate(parts):
            try:
                taken.update([part] * check(kernel, which, *arguments))
            except BaseException as error:
                error.add_note(f"in {part}")
                raise

    run()
    assert taken == set(parts)


def each_line(table):
    return pytest.mark.parametrize("line", table.strip().splitlines())


@st.composite
def draw_arrays(draw, dtype):
    """Integers are strided. They are never few, which would make them contiguous."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    is_integer = dtype == "h"
    few = [0, 1] * (not is_integer)
    rows = random.choice([*few, 2, 3, 4, 5])
    columns = int(random.choice([*few, 2, 3, 8, 31, 70]))
    parts = random.integers(-16, 17, (2, rows + 2, columns))
    k, n = random.integers(0, max(columns, 1), columns), draw(st.integers(0, 3))
    if is_integer:
        numbers = parts[0].astype(dtype)
        x = np.repeat(numbers[0], 2)[::-2]
        return numbers[2:].copy("F"), x, numbers[1].copy(), k.astype("B"), (n + 2) % 4
    numbers = (parts[0] if dtype == "d" else parts[0] // 4 + 1j * parts[1]) / 4
    for special in draw(st.lists(SPECIAL, max_size=2 * (dtype == "d" and columns > 0))):
        numbers.flat[random.integers(numbers.size)] = special
    return numbers[2:].copy(), numbers[0].copy(), numbers[1].copy(), k, (n + 2) % 4


@each_line(EXPRESSIONS)
@pytest.mark.parametrize("dtype", ["d", "h"])
def test_function(line, dtype):
    check_line(line, "a, x, y, k, n", draw_arrays(dtype))


@each_line(COMPLEX)
def test_complex(line):
    check_line(line, "a, x, y, k, n", draw_arrays("D"))


@each_line(ALGEBRA)
@pytest.mark.parametrize("dtype", ["f", "D"])
def test_algebra(line, dtype):
    def make(rows, columns, seed, n):
        a = sample(dtype, (rows, columns), seed)
        s = sample(dtype, (rows, rows), seed + 2) / 4 + rows * np.eye(rows, dtype=dtype)
        return a, s, s @ s.T.conj(), n

    sizes = st.integers(2, 6)
    strategy = st.builds(make, sizes, sizes, st.integers(0, 999), st.integers(0, 5))
    check_line(line, "a, s, p, n", strategy)


@each_line(NUMBERS)
def test_math(line):
    reals, integers = QUARTERS | st.floats(), st.integers(-3, 20)
    strategy = st.tuples(reals, reals, MODERATE, integers, integers)
    check_line(line, "x, y, z, m, n", strategy, factor=4)


def is_defined(ufunc, dtype):
    try:
        ufunc.resolve_dtypes((dtype,) * ufunc.nin + (None,))
    except TypeError:
        return False
    is_half = np.result_type(dtype, "e") == "e"
    return not (is_half and ufunc in (np.nextafter, np.spacing))


@pytest.mark.parametrize("dtype", [*map(np.dtype, "?bHlefdD")], ids=str)
def test_ufuncs(dtype):
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        numbers = st.integers(0, 70) | st.integers(limits.min, limits.max)
    elif dtype.kind == "f":
        numbers = QUARTERS | st.floats(width=8 * dtype.itemsize)
    else:
        numbers = MODERATE if dtype.kind == "c" else st.booleans()
    calls = (
        f"np.{each.__name__}({', '.join('xy'[: each.nin])})"
        for each in UFUNCS
        if is_defined(each, dtype)
    )
    line = ", ".join(sorted(calls)) + ", np.ldexp(x, 3)" * (dtype.kind == "f")
    # NumPy leaves the reciprocal of the integer 0 to the machine.
    line = line.replace("reciprocal(x)", "reciprocal(x or x.dtype.type(1))")
    # Its power of -inf to 0.5 depends on whether the exponent is an array.
    line = re.sub(r"np\.\w*power\(x, y\)", r"y == 0.5 or \g<0>", line)
    check_line(line, "x, y", st.tuples(*[numbers.map(dtype.type)] * 2), factor=2)


def test_frombuffer():
    strategy = st.tuples(st.binary(min_size=1))
    check_line("np.frombuffer(data, np.uint8).copy()", "data", strategy)


def test_each_function_is_compared():
    text = EXPRESSIONS + COMPLEX + ALGEBRA + NUMBERS
    # Every kernel has the first. The second is a deprecated name for `np.vstack`.
    compared = {np.errstate, getattr(np, "row_stack", None), np.frombuffer, *UFUNCS}
    # These two have test_kernel_dtypes.py.
    compared |= {np.datetime64, np.timedelta64}
    missing = []
    for prefix, module in MODULES.items():
        names = re.findall(rf"(?<![\w.]){re.escape(prefix)}\.(\w+)[([]", text)
        compared |= {getattr(module, name) for name in names}
    for prefix, module in MODULES.items():
        missing += [
            f"{prefix}.{name}"
            for name, value in vars(module).items()
            if _registry.find(value) and value not in compared
        ]
    missing += [
        f"ndarray.{name}"
        for name in dir(np.ndarray)
        if any(_registry.find(_registry.Member(name, each)) for each in (False, True))
        if not re.search(rf"(?<!np)\.{name}\b", text) and name != "ctypes"
    ]
    assert not missing
