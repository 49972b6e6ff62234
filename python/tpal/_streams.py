"""Lending random generators to a kernel."""

from __future__ import annotations

import enum
import functools
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from tpal import _runtime


class Word(enum.IntEnum):
    """The words of `Stream`, in python/lib/call/Random.cpp."""

    #: The first five are NumPy's `bitgen_t`.
    STATE = 0
    NEXT_UINT64 = 1
    NEXT_UINT32 = 2
    NEXT_DOUBLE = 3
    NEXT_RAW = 4
    KIND = 5
    #: The state of a stream that has been split off.
    COUNTER = 6
    #: The second of two normal numbers that `RandomState` has made at once.
    HAS_GAUSS = 7
    GAUSS = 8


class Kind(enum.IntEnum):
    OTHER = 0
    #: It has no `bitgen_t` until one is needed.
    SPLIT = 1
    MERSENNE = 2


@functools.cache
def _get_numbas_state(cls: type) -> Any:
    """As in Numba, compiled code has global states apart from the interpreter's."""
    return cls()


def _describe(bits: Any) -> Any:
    words = np.zeros(len(Word), np.int64)
    address = _runtime.get_capsule_address(bits.capsule)
    words[: Word.KIND] = _runtime.view(address, words.dtype, [Word.KIND], [8], None)
    words[Word.KIND] = Kind.MERSENNE * isinstance(bits, np.random.MT19937)
    return words


@contextmanager
def _lend_generator(source: Any) -> Iterator[Any]:
    with source.bit_generator.lock:
        yield _describe(source.bit_generator)


@contextmanager
def _lend_legacy(source: Any) -> Iterator[Any]:
    words, state = _describe(source._bit_generator), source.get_state(legacy=False)
    reals, before = words.view(np.float64), (state["has_gauss"], state["gauss"])
    words[Word.HAS_GAUSS], reals[Word.GAUSS] = before
    try:
        with source._bit_generator.lock:
            yield words
    finally:
        if (after := (int(words[Word.HAS_GAUSS]), float(reals[Word.GAUSS]))) != before:
            changed = {"has_gauss": after[0], "gauss": after[1]}
            source.set_state(source.get_state(legacy=False) | changed)


@functools.cache
def _get_twister() -> Any:
    return np.random.MT19937()


@contextmanager
def _lend_pythons(source: Any) -> Iterator[Any]:
    """Python's twister has the state that NumPy's has, but no C interface."""
    with _get_twister().lock:
        words = _describe(_get_twister())
        version, before, gauss = source.getstate()
        state = _runtime.view(
            int(words[Word.STATE]), np.dtype(np.uint32), [len(before)], [4], None
        )
        state[:], reals = before, words.view(np.float64)
        words[Word.HAS_GAUSS], reals[Word.GAUSS] = gauss is not None, gauss or 0
        try:
            yield words
        finally:
            gauss = float(reals[Word.GAUSS]) if words[Word.HAS_GAUSS] else None
            source.setstate((version, tuple(state.tolist()), gauss))


def lend(source: Any, is_numba: bool) -> AbstractContextManager[Any]:
    """Gives the words of a generator, which no other thread can use meanwhile."""
    if isinstance(source, np.random.Generator):
        return _lend_generator(source)
    is_legacy = isinstance(source, np.random.RandomState)
    function: Any = np.random.random if is_legacy else sys.modules["random"].random
    if is_numba and source is function.__self__:
        cls: type = type(source)
        source = _get_numbas_state(cls)
    return _lend_legacy(source) if is_legacy else _lend_pythons(source)
