"""The comparison with plain Python can fail."""

import pytest
from oracle import compare

import tpal


def test_an_exception_must_be_expected():
    divide = tpal.jit(lambda n: 1 // n)
    compare(divide, 0, raises=ZeroDivisionError)
    with pytest.raises(ZeroDivisionError):
        compare(divide, 0)
    with pytest.raises(pytest.fail.Exception, match="DID NOT RAISE"):
        compare(divide, 1, raises=ZeroDivisionError)
