"""What kernels refuse, where the refusal points, and where source comes from."""

import doctest
import importlib.util
import itertools
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import tpal
from tpal.errors import KernelError, TypingError, UnsupportedError

HEADER = "import math, numpy as np, tpal\nfrom tpal import prange\nITEMS = [1]\n"
NUMBERS = itertools.count()


def load(directory, text):
    path = directory / f"module{next(NUMBERS)}.py"
    path.write_text(text, encoding="utf-8")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


# Each is the body of `kernel(x, a, n)`, with « » around what is underlined.
REFUSALS = {
    UnsupportedError: [
        ("d = «{**{1: 2}}»", "use `update`"),
        ("try:\n n = x[9]\nexcept «MemoryError»:\n pass", "cannot catch"),
        ("«import os»", "`import`"),
        ("«global ITEMS»\nITEMS = 1", "assigning a global"),
        ("«print(n, file=x)»", "print to a file"),
        ("«np.random.default_rng(n)»", "make the generator outside"),
        ("return «np.fft.fft(x)»", "`fft` cannot be called"),
        ("return «ITEMS»[0]", "make it a tuple"),
        ("«yield n»", "`yield`"),
        ("«x.shape» = (2, 2)", "a.reshape"),
        ("«x.size» = 2", "assigning an attribute"),
        ("items = «zip(x, x)»", "iterator"),
        ("«(x * 1j).imag[1:].T[0]» = 1", "copy()"),
        ("f = «(lambda: n,)»\nn = 2", "later changes of `n`"),
        ("for v in «(v for v in x if v)»:\n pass", "list comprehension"),
        ("part = «(x * 1j).real»", "copy()"),
    ],
    TypingError: [
        ("return «x[n / 2]»", "divide with `//`"),
        ("return «x[0, 1]»", "too many indices"),
        ("return «n[0]»", "cannot be indexed"),
        ("return «x[0] & 1»", "not defined for np.float64 and int"),
        ("return «np.uint64(n) >> a[0, 0]»", "one type"),
        ("return «math.sqrt(x)»", "expected a number"),
        ("return «1j < n»", "not defined for complex"),
        ("«x[0]» = 1j", "`.real`"),
        ("«a += 0.5»", "astype"),
        ("return «missing»", "`missing` is not defined"),
        ("return «np.zeroes»(n)", "zeroes"),
        ("return «x.tolist»()", "no attribute `tolist`"),
        ("s = []\n«s.apend»(1)", "check its spelling"),
        ("return «np.zeros(n, colour=1)»", "colour"),
        ("return «np.zeros(n, object)»", "dtype"),
        ("return «a.sum(n)»", "must be known"),
        ("return «np.vander(a)»", "only vectors"),
        ("return «x is x»", "compare with `==`"),
        ("with «np.errstate(all='raise')»:\n pass", "only ignore"),
        ("return «x[n > 1]»", "for a mask"),
        ("s = «{[n]: 1}»", "unhashable"),
        ("«p, q» = 1, 2, 3", "cannot unpack"),
        ("return «x == None»", "not defined for"),
        ("return «tpal.par(n + 1, lambda: 2)»", "lambda: f(x)"),
        ("größe = 'é' and «x[1.5]»", "expected an integer"),
    ],
}


@pytest.mark.parametrize(
    ("cls", "body", "words"),
    [(cls, *case) for cls, cases in REFUSALS.items() for case in cases],
)
def test_refusal(tmp_path, cls, body, words):
    marked = f"{HEADER}def kernel(x, a, n):\n{textwrap.indent(body, '    ')}\n"
    module = load(tmp_path, marked.replace("«", "").replace("»", ""))
    with pytest.raises(cls) as raised:
        tpal.jit(module.kernel)(np.ones(4), np.ones((4, 4), int), 4)
    before, rest = marked.split("«")
    span = raised.value.span
    assert words in str(raised.value)
    assert (span.filename, span.lineno) == (module.__file__, before.count("\n") + 1)
    assert (span.start, span.text) == (len(before.split("\n")[-1]), rest.split("»")[0])


def test_message_shows_the_calls_that_led_there(tmp_path):
    module = load(
        tmp_path,
        "def inner(幅):\n    return 幅 + 幅[0]\n"
        "def outer(n):\n    return inner(n) * 2\n",
    )
    with pytest.raises(KernelError) as raised:
        tpal.jit(module.outer)(1)
    assert str(raised.value).splitlines() == [
        "int cannot be indexed",
        f'  File "{module.__file__}", line 4, in outer',
        "    return inner(n) * 2",
        "           ^^^^^^^^",
        f'  File "{module.__file__}", line 2, in inner',
        "    return 幅 + 幅[0]",
        "                ^^^^^",
        "hint: only arrays and tuples can; check the ranks of the arguments",
    ]


def test_recursion_with_ever_new_types():
    def nest(t, n):
        return 0 if n == 0 else nest((t,), n - 1)

    with pytest.raises(TypingError, match="ever new types"):
        tpal.jit(nest)(1, 2)


def test_lambdas_on_one_line():
    first, second, third = lambda x: x + 1, lambda x: x * 2, lambda: lambda x: -x
    assert [tpal.jit(f)(5) for f in (first, second, third())] == [6, 10, -5]


def test_source_of_a_doctest():
    text = ">>> @tpal.jit\n... def f(x):\n...     return x + 1\n>>> f(1)\n2\n"
    test = doctest.DocTestParser().get_doctest(text, {"tpal": tpal}, "t", "t", 0)
    assert doctest.DocTestRunner().run(test) == (0, 2)


def test_source_of_a_command():
    command = "import tpal\n@tpal.jit\ndef f(x):\n  return x + 1\nprint(f(1))"
    assert subprocess.check_output([sys.executable, "-c", command, "extra"]) == b"2\n"


def test_source_that_is_not_kept():
    names = {}
    # Under a file's name, as `tpal.numba` would remember the text.
    exec(compile("def f(x):\n    return x", "absent.py", "exec"), names)
    with pytest.raises(UnsupportedError, match="source of `f` cannot be found"):
        tpal.jit(names["f"])(1)


def test_source_that_has_been_edited(tmp_path):
    module = load(tmp_path, "def f(x):\n    return x + 1\n")
    with open(module.__file__, "w") as file:  # noqa: PTH123
        file.write("def f(x):\n    return x - 1\n")
    with pytest.raises(UnsupportedError, match="has changed since"):
        tpal.jit(module.f)(1)


@pytest.mark.skipif(sys.version_info < (3, 13), reason="the prompt keeps no source")
def test_source_of_the_prompt():
    typed = "import tpal\ndef f(x):\n  return x + 1\n\nprint(tpal.jit(f)(1))\n"
    assert (
        subprocess.check_output([sys.executable, "-iq"], input=typed, text=True)
        == "2\n"
    )
