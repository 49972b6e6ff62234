"""Each function of the library against NumPy, beyond its commonest use."""

import linecache

import numpy as np
import pytest
from oracle import compare, sample

import tpal

# Each is a kernel of a matrix `a`, vectors `x` and `k`, and an int `n`.
EXPRESSIONS = """
np.add(a, 1, out=a), np.multiply(x, x, x), np.divmod(x, 3)
np.sqrt([1, 4]), x + [1, 2, 3, 4, 5, 6], np.maximum(range(6), x), x == (1,)
np.where(x > 0, x, 0), np.where(a), np.copyto(a, x)
np.clip(x, None, 2), x.clip(1), np.clip(n, 0, 2), np.round(a, 1), np.round(k * 7, -1)
np.angle(x * 1j), (x * 1j).conj(), np.real(x), (x + 2j).imag * 2, np.sign(x), x**3
np.zeros_like(a).strides, np.ones((), int), np.full_like(a, 3), np.full((2, 6), x)
np.arange(n, -n, -2), np.arange(0.5, n), np.arange(n, dtype="f"), np.eye(3, 4, -1, int)
np.linspace(0, 1, n, False), np.linspace(0, 9, 4, dtype=int), np.identity(2)
np.array(a, order="F").strides, np.array(n), np.asarray((x, x)), np.array([[n], [1]])
np.ascontiguousarray(a).strides, np.asfortranarray(a).strides, a.copy().strides
np.array(range(n)), np.array([(i, n) for i in range(2)]), np.array([]), np.float32(x)
np.array([i * j for i in range(n) for j in range(i)]), np.array([r for r in a if r[0]])
a.sum((0, 1)), a.sum(1, keepdims=True), a.prod(0, "d"), a.mean(0), np.sum([n])
a.max(0), np.amin(a, keepdims=True), a.argmax(), a.argmax(1, keepdims=True), np.ptp(a)
(a > 0).any(0), (a > 0).all(), (a > 0).max(), (a > 0).sum(1), np.count_nonzero(a, 0)
a.var(), a.std(1, ddof=1), np.nansum(a, 0), np.nanmean(a), np.nanmin(a), np.median(a)
a.cumsum(), np.cumprod(k), np.diff(a), np.diff(x > 0), np.bincount(k, x, 9)
np.isclose(a, x), np.array_equal(a, a), np.array_equal(x, k[1:]), 3 in k, n in range(9)
a @ a.T, a.T @ a, x @ a.T, x.dot(k), np.dot(a, 2), (a > 0) @ (a.T > 0), np.inner(a, a)
np.vdot(a, a), (a * 1j) @ x, np.diag(x), np.diag(a), np.trace(a), a[:, :0] @ a.T[:0]
np.linalg.norm(a), np.linalg.norm(a, 1, 0), np.linalg.norm(x, np.inf), np.outer(k, x)
np.convolve(x, k), np.convolve(k[:2], x, "valid"), np.interp(1.5, (0, 2), (1, 5))
np.concatenate((a, a), 1), np.stack([x, k], -1), np.hstack((x, 1)), np.vstack((a, x))
np.column_stack((x, k)), np.append(a, n), np.repeat(x, k), np.roll(a, n), np.tile(k, 2)
np.flip(a), np.flip(a, 1), np.expand_dims(a, -1), a.flatten(), a.reshape(2, -1).T
np.sort(a), k.argsort(kind="stable"), np.unique(k), np.searchsorted(np.sort(x), a)
np.take(a, k), np.flatnonzero(a > 1), a.nonzero(), a[a[:, 0] > 0], x[[1, 1]], a[()]
a[n:n], a[9:], a[:, 5:1:-2], x[None:n], x[-9:9], a[..., 1, None], np.array(n)[...]
a.nbytes, np.shape((1, 2)), np.size(n), np.ndim(x), a[:1, :1].item(), x[0].T
sum(x), sum(a), min(x), max(v for v in k if v < n), any(v > 9 for v in k), all(k)
sum(u * v for u, v in zip(x, reversed(k))), max(i for i, _ in enumerate(a, n))
(1, 2.5)[n % 2], ((1, 2), (3, n))[k[0] % 2], (n, 1) < (n, 2), (n,) == (n, 1)
range(1, 9, 2)[n], len(range(9, n, -2)), divmod(-n, 2), round(x[0]), round(25 * n, -1)
pow(2, n), 2**-n, complex(n, 1) ** 2, float("inf"), ord("a"), (n / 2).is_integer()
"""


@pytest.mark.parametrize("expression", EXPRESSIONS.strip().splitlines())
def test_function(expression):
    text, names = f"def kernel(a, x, k, n):\n    return {expression}\n", {"np": np}
    name = f"<{hash(text)}>"
    linecache.cache[name] = len(text), None, text.splitlines(True), name
    exec(compile(text, name, "exec"), names)
    kernel, k = tpal.jit(names["kernel"], cache=False), np.array([2, 0, 3, 3, 1, 5])
    compare(kernel, sample("d", (4, 6)), sample("d", 6), k, 3)
    compare(kernel, sample("h", (6, 4)).T, sample("h", 12)[::-2], k.astype("B"), 3)
