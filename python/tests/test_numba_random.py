"""Random arithmetic on numbers of all types, under `tpal.numba` and under Numba.

SOAK_KERNELS says how many programs to try.
"""

import os
import random

import numpy as np
import pytest
from oracle import sample

import tpal.numba

numba = pytest.importorskip("numba")

TYPES = [
    "bool_",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
]
#: `I` becomes an integer, `R` any real number, and `A` an array.
PATTERNS = {
    "I": (
        *("(I + I)", "(I - I)", "(I * I)", "(I & I)", "(I | I)", "(I ^ I)", "(-I)"),
        *("(~I)", "(I // (I | 2) | 0)", "(I % 7)", "(I << (I & 63))", "(I >> (I & 7))"),
        *(
            "((I + 0) ** 3)",
            "abs(I + 0)",
            "int(I)",
            "(R < R)",
            "(R == R)",
            "(I * 2**40)",
        ),
        *("int(R % 9)", "round(R % 9)", "math.floor(R % 9)", "min(I + 0, 3)"),
        *(f"np.{name}(I)" for name in TYPES[1:]),
    ),
    "R": (
        *(
            "I",
            "I",
            "(R + R)",
            "(R - R)",
            "(R * R)",
            "(R / 7)",
            "(R // 2.5)",
            "(R % 3)",
        ),
        *("(R if R > 1 else R)", "max(R, R)", "min(R, R, R)", "np.float32(R)", "(-R)"),
        *(
            "math.sqrt(R + 0)",
            "float(R + 0)",
            "(R ** 2.0)",
            "np.sqrt(R)",
            "A[1]",
            "A.sum()",
        ),
        *("np.maximum(R, R)", "math.copysign(R + 0.0, -1.0)", "sum(A)"),
    ),
    "A": (
        "(A + R)",
        "(A * A)",
        "(A - A)",
        "(A // 3)",
        "(R / (A + 1000))",
        "np.where(x > 0, A, R)",
        "np.sqrt(A)",
    ),
}
LEAVES = {
    "I": (*"abcd", "1", "200", "-3", "True", "0xFFFFFFFF", "0x9E3779B97F4A7C15"),
    "R": (*"abef", "0.1", "2"),
    "A": "xyz",
}


def write(choose, kind, depth):
    if depth == 0:
        return choose(LEAVES[kind])
    pattern = choose(PATTERNS[kind])
    return "".join(
        write(choose, x, choose([0, depth - 1])) if x in "IRA" else x for x in pattern
    )


def make_program(choose):
    terms = [write(choose, kind, 3) for kind in "IIIRRRRA"]
    return f"""
def kernel(a, b, c, d, e, f, x, y, z):
    total, narrow = {write(choose, "R", 0)}, np.zeros(2, np.{choose(TYPES[1:])})
    for k in range(3):
        total = total + {write(choose, "R", 1)}
        narrow[0] += {write(choose, "I", 2)}
    narrow[1] = {write(choose, "I", 2)}
    return total, narrow, {", ".join(terms)}
"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("SOAK_KERNELS", "10"))))
def test_arithmetic_is_numbas(seed):
    choose = random.Random(seed).choice
    text, names = make_program(choose), {"np": np, "math": __import__("math")}
    print(text)
    exec(compile(text, "<random>", "exec"), names)
    codes = [*(choose(TYPES) for _ in "abcd"), "f", "d"]
    arrays = [sample(choose([*TYPES[1:], "f", "d"]), 4, k) for k in range(3)]
    # Optimised, a product that is sure to overflow gives garbage.
    theirs = numba.njit(names["kernel"], _dbg_optnone=True)
    ours = tpal.numba.njit(names["kernel"], cache=False)
    for trial in range(3):
        numbers = [sample(code, 9, trial)[at] for at, code in enumerate(codes)]
        try:
            expected = theirs(*numbers, *arrays)
        except (numba.TypingError, AssertionError):
            pytest.skip("Numba cannot compile this program")
        result = ours(*numbers, *arrays)
        assert [*map(type, result)] == [*map(type, expected)]
        for own, wanted in zip(
            map(np.asarray, result), map(np.asarray, expected), strict=True
        ):
            assert own.dtype == wanted.dtype
            # A float32 may have had a part in any float.
            tolerance = 1e-5 * (wanted.dtype.kind == "f")
            np.testing.assert_allclose(own, wanted, tolerance, tolerance)
            assert tolerance or own.tolist() == wanted.tolist()


@pytest.mark.parametrize("dtype", [np.uint8, np.int16])
def test_an_array_expression_wraps_only_at_its_end(dtype):
    def kernel(a, b):
        named = a + b
        whole = (a + b) // 2, (a + b) / 2, (a * b) >> 3, a + b > a, -(a + b) // 3
        in_ufuncs = np.sqrt(a * a + b * b), np.maximum(a + b, a), np.square(a + b)
        others = (a * a + 1) ** -0.5, (a > 3) + (b > 3) + 0, (a + b) // (a - a)
        ended = named // 2, np.add(a * b, b, a.copy()), np.divmod(a + b, b)[0]
        return whole + in_ufuncs + others + ended + (np.where(a > 3, a + b, b),)

    a = (np.array([0.9, 0.5, 0.02, 0.6, 0.7]) * np.iinfo(dtype).max).astype(dtype)
    results = (jit(kernel)(a, a[::-1]) for jit in (tpal.numba.njit, numba.njit))
    for own, wanted in zip(*results, strict=True):
        np.testing.assert_allclose(own, wanted, 1e-6, strict=True)


def test_constants_that_python_does_not_fold_wrap():
    def kernel():
        return 0x9E3779B97F4A7C15**3, 3**100, 2**64 - 1, (1 << 100) >> 90

    assert tpal.numba.njit(kernel)() == numba.njit(kernel)()
    assert tpal.jit(kernel)() == kernel()
