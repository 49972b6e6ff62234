"""The binomial numbers of `RandomState`, whose algorithm NumPy keeps to itself.

The names are those of Kachitvichyanukul and Schmeiser, "Binomial random variate
generation" (1988). The stream is frozen, so that paper's errors must stay.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal.library.define import shared
from tpal.library.draws import draw_uniform

#: Up to this mean, a number is found by summing the probabilities from 0.
_MAX_INVERTED_MEAN = 30.0


def _invert(stream: Any, n: Any, p: Any) -> Any:
    q = 1.0 - p
    limit = min(float(n), n * p + 10.0 * np.sqrt(n * p * q + 1))
    while True:
        count, chance, left = 0, np.exp(n * np.log(q)), draw_uniform(stream)
        while left > chance and count <= limit:
            count += 1
            left -= float(chance)
            chance = (n - count + 1) * p * chance / (count * q)
        if count <= limit:
            return count


def _correct_stirling(x: Any) -> Any:
    square = x * x
    series = 462.0 - (132.0 - (99.0 - 140.0 / square) / square) / square
    return (13680.0 - series / square) / x / 166320.0


def _is_below_density(v: Any, y: Any, m: Any, n: Any, p: Any) -> Any:
    """Whether `v` is at most the chance of `y` over that of the mode `m`."""
    q = 1.0 - p
    k, variance, odds = abs(y - m), n * p * q, p / q
    if not 20 < k < variance / 2 - 1:
        ratio = np.float64(1)
        for i in range(int(min(m, y)) + 1, int(max(m, y)) + 1):
            step = odds * (n + 1) / i - odds
            ratio = ratio * step if m < y else ratio / step
        return v <= ratio
    margin = k / variance * ((k * (k / 3 + 0.625) + 1 / 6) / variance + 0.5)
    normal, height = -k * k / (2 * variance), np.log(v)
    if not normal - margin <= height <= normal + margin:
        return height < normal
    x, f, z, w = y + 1, m + 1, n + 1 - m, n - y + 1
    bound = (m + 0.5) * np.log(f / x) + (n - m + 0.5) * np.log(z / w)
    bound += (y - m) * np.log(w * p / (x * q))
    for each in f, z, x, w:
        bound += _correct_stirling(each)
    return height <= bound


def _reject(stream: Any, n: Any, p: Any) -> Any:
    """BTPE: draws under a triangle, two parallelograms and two exponential tails."""
    q, peak = 1.0 - p, n * p + p
    m = np.floor(peak)
    p1 = np.floor(2.195 * np.sqrt(n * p * q) - 4.6 * q) + 0.5
    middle, c = m + 0.5, 0.134 + 20.5 / (15.3 + m)
    left, right = middle - p1, middle + p1
    a, b = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = a * (1 + a / 2), b * (1 + b / 2)
    p2 = p1 * (1 + 2 * c)
    p3 = p2 + c / left_rate
    p4 = p3 + c / right_rate
    while True:
        u, v = draw_uniform(stream) * p4, np.float64(draw_uniform(stream))
        if u <= p1:
            return int(np.floor(middle - p1 * v + u))
        if u <= p2:
            x = left + (u - p1) / c
            v = v * c + 1 - abs(m - x + 0.5) / p1
        elif u <= p3:
            x, v = left + np.log(v) / left_rate, v * (u - p2) * left_rate
        else:
            x, v = right - np.log(v) / right_rate, v * (u - p3) * right_rate
        y = np.floor(x)
        if (v <= 1 if u <= p2 else 0 <= y <= n) and _is_below_density(v, y, m, n, p):
            return int(y)


@shared
def draw_binomial(stream: Any, n: Any, p: Any) -> Any:
    rarer = np.float64(min(p, 1.0 - p))
    is_small = n * rarer <= _MAX_INVERTED_MEAN
    count = _invert(stream, n, rarer) if is_small else _reject(stream, n, rarer)
    return count if p <= 0.5 else n - count


def draw_multinomial(stream: Any, n: Any, chances: Any, counts: Any) -> None:
    """`counts` are zero."""
    rest = np.float64(1)
    for at in range(len(chances) - 1):
        counts[at] = draw_binomial(stream, n, float(chances[at] / rest))
        n, rest = n - int(counts[at]), rest - chances[at]
        if n <= 0:
            return
    counts[-1] = n
