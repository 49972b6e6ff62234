"""Loops whose iterations meet. They give the serial answer, in parallel if they can."""

import textwrap

import numpy as np
import pytest
from oracle import compare, sample
from test_kernel_errors import HEADER, load

import tpal
from tpal.errors import RaceError, SerialLoopWarning

# Each is the body of `kernel(x, k, a, n)`.
LOOP = "for i in prange(n):\n"
PARALLEL = [
    "c = np.zeros(7, int)\n" + LOOP + " c[k[i]] += 1\nreturn c",
    "c = np.zeros(7, np.float32)\n" + LOOP + " c[k[i]] += a[i, 0]\nreturn c",
    "c = np.zeros(7)\n" + LOOP + " c[k[i]] = max(c[k[i]], x[i])\nreturn c",
    "t = np.zeros(a.shape[1])\n" + LOOP + " t += a[i]\nreturn t",
    "t = np.zeros((7, 5))\n" + LOOP + " t[k[i]] += a[i]\nreturn t",
    "t = np.zeros(5)\n" + LOOP + " t += a[i] * k[i]\nreturn t",
    "t = np.zeros(5)\n" + LOOP + " r = a[i]\n if k[i]:\n  r = -r\n t += r\nreturn t",
    "t = np.zeros(5)\n" + LOOP + " t += a[i] if k[i] else a[0] * 2\nreturn t",
    "t = np.zeros(5)\n"
    + LOOP
    + " r = a[i] + 1\n for j in range(k[i]):\n  r = r * 2\n t += r\nreturn t",
    "t = np.zeros(5)\n" + LOOP + " t[:] = np.maximum(t, a[i])\nreturn t",
    "m = n // 9\nfor i in prange(9):\n x[i * m : (i + 1) * m] = i",
    "for i in prange(0, n, 7):\n x[i : min(i + 7, n)] *= i",
    "c = np.ones(7, bool)\n" + LOOP + " c[k[i]] &= x[i] < 3.5\nreturn c",
    "c = np.zeros(7, bool)\n" + LOOP + " c[k[i]] |= x[i] > 3.5\nreturn c",
    "t = np.zeros(1)\n" + LOOP + " t[0] += i\nreturn t",
    "def add(v, j):\n v[0] += j\n" + LOOP + " add(k, i)",
    LOOP + " for j in range(5):\n  x[j] += a[i, j]",
    LOOP + " for j in prange(5):\n  x[i] += a[i, j]",
    "o, m = np.zeros(n), 0\n"
    + LOOP
    + " if x[i] > 0:\n  o[m] = x[i]\n  m += 1\nreturn o",
    "o, s = np.zeros(n), 0\n" + LOOP + " s += k[i]\n o[i] = s\nreturn o, s",
    "o, s = np.zeros(n), 0\n" + LOOP + " o[i] = s\n s += x[i]\nreturn o, s",
    "o, s = np.zeros(n), 0\n" + LOOP + " s += i % 3\n o[i] = s\nreturn o, s",
    "m = 0\n" + LOOP + " x[m] = i\n m += 1",
    LOOP + " t = x[i]\nreturn t, i",
    LOOP + " for j in range(5):\n  if a[i, j] > 1:\n   break\n x[i] = j",
    LOOP + " x[n - 1 - i] = x[n - 1 - i] * 2",
    LOOP + " x[-i - 1] = i",
    LOOP + " a[i, 1:] = a[i, :-1]",
    "s = 0\n" + LOOP + " s += 1 if k[i] else 0.5\nreturn s",
    LOOP + " if x[i] < a[k[i], 0]:\n  a[k[i], 0] = x[i]",
    "c = np.zeros(7, int)\n" + LOOP + " c[k[i]] = max(c[k[i]], i)\nreturn c",
    "m = -math.inf\n" + LOOP + " m = max(m, k[i])\nreturn m",
    "m = math.inf\n" + LOOP + " if i * i < m:\n  m = i * i\nreturn m",
    "m = None\n" + LOOP + " if k[i] == 3:\n  m = i\nreturn m",
    "p = 1\n" + LOOP + " p *= 1 + (i < 9)\nreturn p",
    "for i, v in enumerate(prange(3, n)):\n x[i] = v",
    "return np.array([x[i] * i for i in prange(n)])",
    "return np.array([a[i] * i for i in prange(n)])",
    "return np.array([[i - j for j in prange(3)] for i in prange(n)])",
    "return np.array([i for i in prange(n) if k[i]])",
    "return sum(k[i] * j for i in prange(n) for j in prange(i) if j % 2)",
    "return max(x[i] for i in prange(n)), min([i % 7 for i in prange(3, n)])",
]
#: With what the warning says.
SERIAL = [
    (LOOP + " x[i] = x[i - 1] + 1", r"`x\[i\]` on line 7 .* `x\[i - 1\]`"),
    (LOOP + " x[k[i]] = i", "the same element.*\n.*independent=True"),
    (LOOP + " x[0] += x[i]", r"`x\[0\]`"),
    ("t = np.zeros(5)\n" + LOOP + " t += a[i] if k[i] else t[::-1]\nreturn t", "`t "),
    (LOOP + " x[:5] = a[i]", "the same element"),
    (LOOP + " x[i // 2] = x[i] * 2", r"`x\[i // 2\]`"),
    ("s = 0\n" + LOOP + " s = s * 2 % 99 + i\nreturn s", "needs a value"),
    ("s = 0\n" + LOOP + " s = x[i] - s\nreturn s", r"`x\[i\] - s`"),
    ("m = 50\n" + LOOP + " if m > n % 9:\n  m -= 7\n" * 2 + "return m", "line"),
    (LOOP + " if i:\n  x[i] = t\n t = i", "needs a value"),
    ("m = 0\n" + LOOP + " if x[i] > m:\n  m = x[i]\n  x[i] = 0", "needs a value"),
    (LOOP + " if k[i] == 3:\n  break\n x[i] = 0", "may end early"),
    (LOOP + " if k[i] == 3:\n  return i\n x[i] = 0", "may end early"),
    ("def f(j):\n x[j] += x[0]\ntpal.par(lambda: f(0), lambda: f(1))", "branch"),
]


def check(directory, body):
    text = f"{HEADER}def kernel(x, k, a, n):\n{textwrap.indent(body, '    ')}\n"
    kernel = tpal.jit(load(directory, text).kernel, cache=False, max_strip=2)
    k, a = sample("l", 90) % 7, sample("d", (90, 5)).round()
    compare(kernel, sample("d", 90), k, a, 90)
    compare(kernel, np.where(k == 5, np.nan, sample("d", 90)), k, a, 90)
    return kernel


@pytest.mark.parametrize("body", PARALLEL)
def test_parallel(tmp_path, beats, body):
    assert "stays serial" not in check(tmp_path, body).report()


@pytest.mark.parametrize(("body", "words"), SERIAL)
def test_serial(tmp_path, beats, body, words):
    with pytest.warns(SerialLoopWarning, match=words):
        check(tmp_path, "for j in prange(n): a[j] += 1\n" + body)


def test_overlapping_arguments(beats):
    @tpal.jit(max_strip=2)
    def smooth(source, target):
        for i in tpal.prange(1, len(source) - 1):
            target[i] = source[i - 1] + source[i + 1]

    x = sample("d", 200) / 9
    compare(smooth, x, x.copy())
    compare(smooth, x, x)


def scatter(order, out):
    for i in tpal.prange(len(order), independent=True):
        out[order[i]] = i


def test_a_promise_is_trusted(beats):
    compare(tpal.jit(scatter, max_strip=2), np.arange(50)[::-1].copy(), np.zeros(50))


def test_a_promise_can_be_checked():
    kernel = tpal.jit(scatter, check=True)
    compare(kernel, np.array([2, 0, 1]), np.zeros(3))
    with pytest.raises(RaceError, match="iteration 2"):
        kernel(np.array([2, 0, 2]), np.zeros(3))


def test_a_promise_of_branches_can_be_checked():
    @tpal.jit(check=True)
    def kernel(x, i, j):
        def put(at):
            x[at] = at

        tpal.par(lambda: put(i), lambda: put(j), independent=True)

    compare(kernel, np.zeros(3), 1, 2)
    with pytest.raises(RaceError):
        kernel(np.zeros(3), 2, -1)
