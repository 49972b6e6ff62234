"""Comparing a kernel with the undecorated function."""

import copy
import warnings
from typing import NamedTuple

import numpy as np
import pytest

import tpal

DTYPES = [np.dtype(code) for code in "?bBhHiIlLfdFD"]


def sample(dtype, shape=40, seed=0):
    """Returns small random values, of both signs where the dtype has them."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "c":
        return (sample("d", shape, seed) + 1j * sample("d", shape, seed + 1)).astype(
            dtype
        )
    if dtype.kind == "f":
        return random.uniform(-4, 4, shape).astype(dtype)
    low, high = {"b": (0, 2), "u": (0, 100), "i": (-50, 50)}[dtype.kind]
    return random.integers(low, high, shape).astype(dtype)


def assert_same(actual, expected, exact_types=True):
    if isinstance(expected, set | dict):
        assert type(actual) is type(expected)
        if isinstance(expected, set):
            assert actual == expected
        else:
            assert_same([*actual.items()], [*expected.items()], exact_types)
        return
    if isinstance(expected, tuple | list):
        assert (type(actual), len(actual)) == (type(expected), len(expected)), (
            actual,
            expected,
        )
        for number, pair in enumerate(zip(actual, expected, strict=True)):
            try:
                assert_same(*pair, exact_types)
            except AssertionError as error:
                error.add_note(f"in item {number}")
                raise
        return
    if expected is None or isinstance(expected, str | type) or callable(expected):
        assert actual is expected or actual == expected
        return
    got, wanted = np.asarray(actual), np.asarray(expected)
    assert got.shape == wanted.shape
    assert got.dtype == wanted.dtype or not exact_types, (got.dtype, wanted.dtype)
    if wanted.dtype.names:
        for name in wanted.dtype.names:
            assert_same(got[name], wanted[name], exact_types)
    elif wanted.dtype.kind in "fc":
        tolerance = 200 * max(
            np.finfo(x).eps for x in (wanted.dtype, np.result_type(got, 1.0))
        )
        np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance)
    else:
        assert got.tolist() == wanted.tolist()


def _duplicate(arguments):
    """Copies the arguments. Views keep their strides, and what they share."""
    copies = {}

    def duplicate(value):
        if isinstance(value, tuple) and not hasattr(value, "_fields"):
            return tuple(map(duplicate, value))
        if not isinstance(value, np.ndarray) or not isinstance(value.base, np.ndarray):
            is_mutable = isinstance(value, np.ndarray | list | dict | set)
            return copy.deepcopy(value, copies) if is_mutable else value
        memory = duplicate(value.base).ravel("K")
        offset = value.ctypes.data - value.base.ctypes.data
        return np.ndarray(value.shape, value.dtype, memory, offset, value.strides)

    return duplicate(arguments)


class Raises(NamedTuple):
    """In the place of a call's arguments: a call that must raise `exception`."""

    exception: type[Exception]
    call: object


def compare(kernel, *arguments, raises=None, exact_types=True):
    """Checks the result and what was written, or else that both raise `raises`."""
    ours, theirs = _duplicate(arguments), _duplicate(arguments)

    def run_python():
        with warnings.catch_warnings(action="ignore"):
            return kernel.py_func(*theirs)

    if raises is None:
        expected = run_python()
        assert_same(kernel(*ours), expected, exact_types)
        assert_same(ours, theirs)
        return
    with pytest.raises(raises):
        run_python()
    with pytest.raises(raises) as raised:
        kernel(*ours)
    assert not isinstance(raised.value, tpal.errors.KernelError), raised.value


def _compare_call(kernel, call, exact_types):
    raises, call = call if isinstance(call, Raises) else (None, call)
    arguments = call if type(call) is tuple else (call,)
    compare(kernel, *arguments, raises=raises, exact_types=exact_types)


def agrees(*calls, exact_types=True, **options):
    """Makes a test of a function. Each of `calls` is its arguments, or the only one."""

    def decorate(function):
        def test():
            kernel = tpal.jit(function, cache=False, **options)
            for call in calls or [()]:
                _compare_call(kernel, call, exact_types)

        return test

    return decorate


def agrees_in_parallel(*calls, exact_types=True, **options):
    """The same, under real beats and then under forced ones, which must promote."""

    def decorate(function):
        def test(request):
            kernel = tpal.jit(function, cache=False, max_strip=2, **options)
            for is_forced in False, True:
                if is_forced:
                    request.getfixturevalue("beats")
                for call in calls:
                    _compare_call(kernel, call, exact_types)

        return test

    return decorate
