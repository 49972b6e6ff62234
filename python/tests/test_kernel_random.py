"""Random kernels against plain Python.

SOAK_KERNELS says how many of each sort to try. A failure prints its program
and its seed, which `--hypothesis-seed` repeats.
"""

import copy
import linecache
import os
import random
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import HealthCheck, given, note, seed, settings
from hypothesis import strategies as st
from oracle import compare

import tpal

HELPERS = """
import math, numpy as np, tpal

def bump(x, i):
    x[i] = (x[i] * 3 + x[i - 1]) % 9

def compose(f, g):
    return f[0] * g[0] % 1009, (g[0] * f[1] + g[1]) % 1009

def tree(n, t):
    if n <= 0 or len(t) < 2:
        return t
    left, right = tpal.par(lambda: tree(n - 1, t[1:]), lambda: tree(n - 2, t[::2]))
    return left if n % 2 else right.copy()
"""

#: Each `#` becomes an expression. None of these can raise.
EXPRESSIONS = (
    *("(# + #)", "(# - #)", "(# * #)", "(# & #)", "(# | #)", "(# ^ #)", "(-#)"),
    *("(# // (# or 3))", "(# % (# or -3))", "(# << # % 7)", "(# >> # % 70)"),
    *("(# and #)", "(# or #)", "(not #)", "(# if # else #)", "(# < # <= #)"),
    *("(# == #)", "min(#, #)", "max(#, #)", "abs(#)", "int(x[# % 9 - 4])"),
    *("len(t)", "int(sum(t[-3:]))", "(3, -1, 4)[# % 6 - 3]"),
)
ARRAYS = (
    *(
        "t, u = u, t",
        "t = u[# % 5 - 2 :]",
        "u = t[::-1]",
        "t = x",
        "u = tree(# % 4, t)",
    ),
    *("t = np.full(# % 3 * 50, # % 9)", "u = np.array((#, # % 9)) % 9"),
)
REDUCTIONS = (
    *("total += # % 99", "total = # % 99 + total - 1", "bits ^= # & 255"),
    *("low = min(low, # % 99)", "pair = tpal.fold(compose, pair, (# % 9 + 1, # % 9))"),
    *("v = # % 9\nif v > top: top, at = v, #", "if #: flag = True"),
    *("tpal.atomic.add(counts, # % 4, # % 9)", "assert # % 97 != 50"),
)
#: What ties iterations together, in a way that may or may not be parallel.
RACES = (
    *("out[# % 6, # % 6] += # % 9", "out[# % 6, 0] = out[# % 6, 0] + 1", "out[1] += #"),
    *("x[# % 5] = # % 9", "counts[total % 4] += 1", "total = total * 2 % 97 + # % 9"),
    *("out[0, at % 6] = # % 9\nat += 1", "total += 1\nout[# % 6, 1] = total % 50"),
    "tpal.par(lambda: bump(x, a % 5), lambda: bump(x, b % 5))",
)
#: These may raise.
HAZARDS = (
    *(
        "out[0, 0] += x[int(#)]",
        "out[+#, 2] = 1",
        "out[0, 1] += 9 // #",
        "c = c * 3**19 + #",
    ),
    *("out[0, 2] += (# * 7**21 + #) % 1009", "out[0, 3] ^= (# << 62) * 9 & 255"),
    *("out[0, 4] += np.int8(# * 20)", "out[0, 5] += int(math.sqrt(#))"),
)
#: Whole arrays, whose temporaries are fused unless something comes in between.
WHOLES = (
    *("x[:] = x[::-1]", "x[1:] += x[:-1] % 3", "x %= # % 5 + 9", "x[# % 5] = # % 9"),
    *("t = (x + #) % 9", "u = t + t[::-1]", "x[:] = (x + u.sum()) % 9", "t %= 7"),
    *("out[# % 6, :5] += x * (# % 3)", "out[:, 0] = out[0] % 9", "out[:] = out.T"),
    *("u = x[x > # % 9]", "t = x[x % 5]", "x[x % 5] = x", "u = (out[:, :5] @ x) % 9"),
    *("t = (out % 9 * out[:, :1]).max(0)", "out[# % 3 :: 2] -= out[1] % 4"),
    *("u = t[: # % 3] + x[:1] if len(t) else x", "c = int((t * t).sum() % 9)"),
)
#: `m` has a type of its own on each path.
MIXTURES = (
    *("m = # % 9", "m = x[# % 5] / 2", "m = np.uint8(# % 200)", "m = # > 1", "m = 2.5"),
    *("m += # % 50", "m = m + x[# % 5]", "m = max(m, # % 9)", "m = m // 2 or 3"),
    *("if m > # % 9: m = m - 7", "out[1, 1] += int(m) % 7", "m = min(x[# % 5], m)"),
)


class Context(NamedTuple):
    has_pranges: bool
    #: Statements that may stand anywhere.
    extras: tuple[str, ...]
    #: The integers that may be read, and the last three of them assigned.
    names: tuple[str, ...] = ("a", "b", "c")
    #: The counters of the enclosing pranges, which index what may be written.
    own: tuple[str, ...] = ()
    jumps: tuple[str, ...] = ("return a, b, c, t, m",)
    depth: int = 0


class Writer:
    def __init__(self, draw):
        self._draw = draw

    def pick(self, *choices):
        return choices[self._draw(st.integers(0, len(choices) - 1))]

    def fill(self, pattern, context, depth=0):
        def expression():
            if depth < 2 and self.pick(False, True):
                return self.fill(self.pick(*EXPRESSIONS), context, depth + 1)
            return str(self.pick(*context.names * 2, 0, 1, 2, -1, 7, -9))

        first, *rest = pattern.split("#")
        return first + "".join(expression() + each for each in rest)

    def nested(self, context, first=""):
        deeper = context._replace(depth=context.depth + 1)
        lines = first.splitlines() + self.block(deeper)
        lines += self.pick([], [], *([jump] for jump in context.jumps))
        return [f"    {line}" for line in lines]

    def prange(self, context):
        counter, *private = (f"{name}{len(context.own)}" for name in "ipqr")
        bounds = self.fill(f"# % 3, 6, {self.pick(1, 1, 2)}", context)
        first = self.fill(
            f"{' = '.join(private)} = # % 9 + {counter}", context._replace(names=("a",))
        )
        inner = context._replace(
            names=(*context.names, counter, *private),
            own=(*context.own, counter),
            jumps=("continue",),
        )
        body = self.nested(inner, f"t = u = x\n{first}")
        return [f"for {counter} in tpal.prange({bounds}):", *body, "t = u = x"]

    def statement(self, context):
        name = self.pick(*context.names[-3:])
        element = ", ".join([*context.own, "# % 6", "# % 6"][:2])
        simple = [
            f"{name} = # % 201 - 100",
            f"out[{element}] += # % 50",
            self.pick(*ARRAYS),
        ]
        simple += [self.pick(*context.extras)] * 3 if context.extras else []
        if context.own:
            simple += [self.pick(*REDUCTIONS)] * 3
        compound = ["if", "for", "while"] * (context.depth < 3)
        if context.has_pranges and len(context.own) < 2 and context.depth < 3:
            compound += ["prange"] * 2
        kind = self.pick(*simple, *compound)
        if kind == "prange":
            return self.prange(context)
        if kind in simple:
            return self.fill(kind, context).splitlines()
        in_loop = context._replace(jumps=(*context.jumps, "break", "continue"))
        fuel = f"fuel{context.depth}"
        header, body = {
            "if": lambda: ("if #:", self.nested(context)),
            "for": lambda: (
                f"for {name} in range(# % 9 - 4, # % 5, {self.pick(1, 2, -1)}):",
                self.nested(in_loop),
            ),
            "while": lambda: (
                f"{fuel} = 3\nwhile {fuel} and #:",
                self.nested(in_loop, f"{fuel} -= 1"),
            ),
        }[kind]()
        orelse = ["else:", *self.nested(context)] if self.pick(False, True) else []
        return [*self.fill(header, context).splitlines(), *body, *orelse]

    def block(self, context):
        count = self.pick(1, 2, 3)
        return [line for _ in range(count) for line in self.statement(context)]


@st.composite
def programs(draw, has_pranges, extras):
    writer, context = Writer(draw), Context(has_pranges, extras)
    lines = [
        "c, t, u, low, pair, flag = 0, x, x, 50, (1, 0), False",
        "total = bits = top = at = m = 0",
        *(writer.prange(context) if has_pranges else []),
        *writer.block(context),
        "for i in tpal.prange(6): out[i, 5] += i",
        "counts[4:] = total, bits, low, *pair, flag, top, at",
        *context.jumps,
    ]
    return "\n    ".join(["def kernel(a, b, x, out, counts):", *lines]) + "\n" + HELPERS


def run(text):
    names = {}
    linecache.cache["<random>"] = len(text), None, text.splitlines(True), "<random>"
    exec(compile(text, "<random>", "exec"), names)
    kernel = tpal.jit(names["kernel"], cache=False, max_strip=1)
    for a, b in (0, 0), (1, -1), (-5, 3), (8, 13):
        arrays = np.arange(5) * 3, np.zeros((6, 6), int), np.zeros(12, int)
        try:
            with np.errstate(all="ignore"):
                kernel.py_func(a, b, *copy.deepcopy(arrays))
        except Exception:
            # Of several failing iterations, any one may be reported.
            compare(kernel, a, b, *arrays, raises=Exception)
            continue
        try:
            compare(kernel, a, b, *arrays)
        except OverflowError:
            assert "3**19" in text


SORTS = {
    "plain": (),
    "races": RACES,
    "hazards": HAZARDS,
    "mixtures": MIXTURES,
    "wholes": WHOLES,
}


@pytest.mark.filterwarnings("ignore::tpal.errors.SerialLoopWarning")
@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.parametrize("has_pranges", [False, True])
def test_random_kernels(request, has_pranges, sort):
    count = os.environ.get("SOAK_KERNELS")
    chosen = request.config.getoption("--hypothesis-seed")
    number = int(chosen) if chosen else random.getrandbits(32) if count else 0
    print("seed:", number)
    if has_pranges:
        request.getfixturevalue("beats")

    @seed(number)
    @settings(
        max_examples=int(count or 8),
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(programs(has_pranges, SORTS[sort]))
    def check(text):
        note(text)
        run(text)

    check()
