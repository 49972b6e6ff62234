"""Random linalg programs against NumPy.

SOAK_LINALG says how many to try. The last seed that a failure prints is its
own, and `Program(seed).text` is the program.
"""

import os

import numpy as np
import pytest
from random_linalg import Program

import tpal

#: One program may be too small to promote anything, so they run in batches.
BATCH = 20


def check(seed):
    program = Program(seed)
    module = tpal.compile(
        program.text,
        cache=False,
        max_strip=(0, 1, 7)[seed % 3],
        prppt=("poll", "rollforward")[seed % 2],
    )
    results = module.f(*program.arguments)
    if not isinstance(results, tuple):
        results = () if results is None else (results,)
    for actual, expected in zip(
        [*results, *program.arguments],
        [*program.results, *program.afterwards],
        strict=True,
    ):
        np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.filterwarnings("ignore::tpal.errors.SerialLoopWarning")
@pytest.mark.parametrize(
    "first", range(0, int(os.environ.get("SOAK_LINALG", 40)), BATCH)
)
def test_random_linalg(first, beats):
    for seed in range(first, first + BATCH):
        print("seed:", seed)
        check(seed)
