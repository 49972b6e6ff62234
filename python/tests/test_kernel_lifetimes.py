"""Random kernels that pass arrays between containers, against plain Python.

Whatever is freed too soon is overwritten, and so gives a wrong answer.
"""

import ctypes
import os
import random
import runpy

import pytest
from oracle import compare

import tpal

M_PERTURB = -6
#: What makes an array, a list of them, a list of those, or a dict of them.
EXPRESSIONS = {
    "A": [
        "np.arange(n + 3.0)",
        "({A} + n)",
        "{A}[::-1]",
        "{L}[0]",
        "{L}[-1]",
        "({A} if n % 2 else {A})",
        "max({L}, key=lambda x: x[0])",
        "first({L})",
    ],
    "L": [
        "[{A}, {A}]",
        "{L}[::-1]",
        "({L} + {L})",
        "{N}[-1]",
        "{D}.get(n % 3, {L})",
        "[x * 2 for x in {L}]",
        "({L} if n > 2 else {L})",
        "wrap({A})",
    ],
    "N": ["[{L}]", "{N}.copy()", "list({D}.values())", "[[x] for x in {L}]"],
    "D": ["{{n % 3: {L}}}", "dict(enumerate({N}))", "{D}.copy()"],
}
STATEMENTS = [
    *("a = {A}", "items = {L}", "rows = {N}", "table = {D}"),
    *("items.append({A})", "rows[0] = {L}", "table[n % 2] = {L}", "{A}[0] += 1"),
    "rows.append({L}); items = rows.pop(0)",
    "items.append({A}); a = items.pop(0)",
    "items[:] = {L}",
    "items = {L}; table.clear(); table[0] = items",
    "a, items[0] = items[0], {A}",
    "for x in {L}[:3]:\n    {S}\n    a = x",
    "for n in range(n, n + 2):\n    {S}\n    {S}",
    "if n % 3:\n    {S}\nelse:\n    {S}",
    "try:\n    {S}\n    items = {D}[1]\n    {S}\nexcept KeyError:\n    {S}",
    "if n == 4:\n    return {A}, {L}",
]
SOURCE = """
import numpy as np

def first(items):
    for item in items:
        return item
    return np.ones(3)

def wrap(array):
    return [array]

def kernel(n):
    a = np.full(3, 7.0)
    items = [a * 2]
    rows, table = [[a + 1], items], {{0: [a - 1]}}
    {}
    return {}
"""
VARIABLES = {"A": "a", "L": "items", "N": "rows", "D": "table"}


class Holes:
    """Fills the holes of a template, each in another way."""

    def __init__(self, choices, depth):
        self.choices, self.depth = choices, depth

    def __getitem__(self, kind):
        inner = Holes(self.choices, self.depth - 1)
        if kind == "S":
            forms = [x for x in STATEMENTS if self.depth > 1 or "{S}" not in x]
            text = self.choices.choice(forms).format_map(inner)
            return text.replace("\n", "\n    ")
        if self.depth <= 0 or self.choices.random() < 0.3:
            return VARIABLES[kind]
        return self.choices.choice(EXPRESSIONS[kind]).format_map(inner)


@pytest.fixture
def overwriting_free():
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_PERTURB, 0xA5)
    yield
    mallopt(M_PERTURB, 0)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SOAK_KERNELS", 12))))
def test_nothing_is_freed_while_it_is_used(seed, tmp_path, overwriting_free):
    holes = Holes(random.Random(seed), 3)
    body = "\n    ".join(holes["S"] for _ in range(5))
    path = tmp_path / "kernel.py"
    path.write_text(SOURCE.format(body, "{A}, {L}".format_map(holes)))
    print(path.read_text())
    kernel = tpal.jit(runpy.run_path(str(path))["kernel"], cache=False)
    for n in range(6):
        compare(kernel, n)
