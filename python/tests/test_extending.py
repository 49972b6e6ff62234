"""`tpal.extending`, and the typed IR."""

import numpy as np
import pytest
from scipy import special

import tpal
from tpal import types
from tpal.errors import TypingError
from tpal.extending import overload, overload_attribute, overload_method


@overload(special.expit)
def choose_expit(x):
    if isinstance(x, types.Scalar | types.Array) and x.dtype.kind == "f":
        return lambda x: 1 / (1 + np.exp(-x))
    return None


def test_an_overload():
    kernel, x = tpal.jit(lambda x: special.expit(x)), np.linspace(-2, 2, 5)
    assert np.allclose(kernel(x), special.expit(x))
    assert kernel(0.0) == 0.5
    with pytest.raises(TypingError, match="`expit` is not defined for complex"):
        kernel(1j)


def test_an_overload_is_asked_about_each_member_of_a_union():
    def describe(x):
        raise NotImplementedError

    @overload(describe)
    def choose(x):
        return (lambda x: 0) if x == types.NONE else (lambda x: x.ndim)

    kernel = tpal.jit(lambda a, n: describe(a if n else None))
    assert [kernel(np.eye(2), n) for n in (0, 1)] == [0, 2]


def test_methods_and_attributes():
    overload_method("scaled_by")(lambda a, factor: lambda a, factor: a * factor)
    overload_attribute("last_item")(lambda a: lambda a: a[-1])
    assert tpal.jit(lambda a: a.scaled_by(factor=3).last_item)(np.arange(3)) == 6


def test_the_typed_ir_prints():
    @tpal.jit
    def total(x):
        s = 0
        for item in x:
            s += item
        return s

    text = total.typed(np.ones(3, np.float32))
    assert "-> int | np.float32:" in text.splitlines()[0]
    assert "np.float32 = iadd(" in text


def test_a_table_is_one_constant():
    table = tuple(range(0, 30_000, 3))
    kernel = tpal.jit(lambda i: table[i])
    assert kernel(-1) == table[-1]
    assert len(kernel.mlir().splitlines()) < 40
