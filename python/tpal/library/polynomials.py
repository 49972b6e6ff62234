"""Polynomials. In `np` the highest power is first, and in `np.polynomial` last."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.polynomial import polynomial, polyutils

from tpal.library.axes import with_rank
from tpal.library.define import implements
from tpal.library.machine import kind, require
from tpal.library.tuples import map_items
from tpal.library.ufuncs import as_operand, by_element


@implements(np.polyval)
def _polyval(p: Any, x: Any) -> Any:
    coefficients, points = np.asarray(p), np.asarray(x)
    require(coefficients.ndim == 1, "a vector of coefficients")

    if len(coefficients) == 0 and np.result_type(coefficients, points) != points.dtype:
        raise ValueError("in a kernel, an empty polynomial needs the points' dtype")

    def evaluate(point: Any) -> Any:
        total = np.result_type(coefficients, points).type(0)
        for coefficient in coefficients:
            total = total * point + coefficient
        return total

    return by_element(evaluate, points)


@implements(np.roots)
def _roots(p: Any) -> Any:
    given = with_rank(p, 1)
    require(given.ndim == 1, "a vector of coefficients")
    terms = np.trim_zeros(given if kind(given) in "fc" else given.astype(float))
    degree = max(len(terms) - 1, 0)
    if degree == 0 and terms.dtype != np.float64:
        raise ValueError("in a kernel, the roots of a single term need float64")
    companion = np.eye(degree, k=-1, dtype=terms.dtype)
    companion[:1] = -terms[1:] / terms[:1]
    zeros = np.zeros(len(np.trim_zeros(given, "f")) - len(terms), terms.dtype)
    return np.concatenate((np.linalg.eigvals(companion), zeros))


@implements(polyutils.trimseq)
def _trim(seq: Any) -> Any:
    return seq[: max(len(np.trim_zeros(seq, "b")), 1)]


def _get_float_dtype(a: Any) -> Any:
    require(
        kind(a) != "b",
        "coefficients that are not bools",
        "convert them with `.astype(float)`",
    )
    return a.dtype if kind(a) in "fc" else np.dtype(np.float64)


@implements(polyutils.as_series)
def _as_series(alist: Any, trim: Any = True) -> Any:
    arrays = map_items(lambda each: with_rank(each, 1), alist)
    own = np.result_type(*map_items(_get_float_dtype, arrays))

    def convert(a: Any) -> Any:
        require(a.ndim == 1, "vectors of coefficients")
        if len(a) == 0:
            raise ValueError("a polynomial needs a coefficient")
        return (_trim(a) if trim else a).astype(own)

    return [*map_items(convert, arrays)]


def _combine(ufunc: Any, c1: Any, c2: Any) -> Any:
    a, b = _as_series((c1, c2))
    result = np.zeros(max(len(a), len(b)), a.dtype)
    result[: len(a)] = a
    result[: len(b)] = ufunc(result[: len(b)], b)
    return _trim(result)


implements(polynomial.polyadd)(lambda c1, c2: _combine(np.add, c1, c2))
implements(polynomial.polysub)(lambda c1, c2: _combine(np.subtract, c1, c2))
implements(polynomial.polymul)(lambda c1, c2: _trim(np.convolve(*_as_series((c1, c2)))))


@implements(polynomial.polydiv)
def _polydiv(c1: Any, c2: Any) -> Any:
    rest, divisor = _as_series((c1, c2))
    if divisor[-1] == 0:
        raise ZeroDivisionError("division by the polynomial 0")
    degree = len(divisor) - 1
    if len(rest) <= degree:
        return rest[:1] * 0, rest
    if degree == 0:
        return rest / divisor[0], rest[:1] * 0
    monic = divisor[:-1] / divisor[-1]
    for top in range(len(rest) - 1, degree - 1, -1):
        rest[top - degree : top] -= monic * rest[top]
    return rest[degree:] / divisor[-1], _trim(rest[:degree])


def _as_coefficients(c: Any) -> Any:
    """They run along the first axis."""
    given = with_rank(c, 1)
    return np.array(given, given.dtype if kind(given) in "fc" else np.float64)


@implements(polynomial.polyval)
def _evaluate(x: Any, c: Any, tensor: Any = True) -> Any:
    points, terms = as_operand(x), _as_coefficients(c)
    if len(terms) == 0:
        raise IndexError("a polynomial needs a coefficient")
    if terms.ndim == 1:
        return np.polyval(
            terms[::-1], np.asarray(points, np.result_type(terms, points))
        )
    if tensor:
        terms = terms[(..., *(None,) * np.ndim(points))]
    total = terms[-1] + points * 0
    for term in terms[:-1][::-1]:
        total = term + total * points
    return total


def _list_powers(terms: Any) -> Any:
    """Returns 1, 2, ... along the first axis."""
    powers = np.arange(1, len(terms) + 1).astype(terms.dtype)
    return powers[(..., *(None,) * (terms.ndim - 1))]


@implements(polynomial.polyder)
def _polyder(c: Any, m: Any = 1) -> Any:
    terms = _as_coefficients(c)
    if operator.index(m) < 0:
        raise ValueError("the order of a derivative cannot be negative")
    if m >= len(terms):
        return terms[:1] * 0
    for _ in range(m):
        terms = terms[1:] * _list_powers(terms[1:])
    return terms


@implements(polynomial.polyint)
def _polyint(c: Any, m: Any = 1) -> Any:
    terms = _as_coefficients(c)
    if operator.index(m) < 0:
        raise ValueError("the order of an integral cannot be negative")
    if m and len(terms) == 0:
        raise IndexError("a polynomial needs a coefficient")
    for _ in range(m):
        if len(terms) > 1 or terms.any():
            terms = np.concatenate((terms[:1] * 0, terms / _list_powers(terms)))
            # The constant cancels the value at 0, which may be NaN.
            terms[0] = 0 - (terms * 0).sum(0)
    return terms
