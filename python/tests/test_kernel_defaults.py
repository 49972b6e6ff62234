"""With no option set, a kernel gives what the plain function gives, or raises."""

import array
import cmath
import enum
import fractions
import gc
import itertools
import math
import sys
import weakref
from typing import NamedTuple

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from oracle import Raises, agrees, agrees_in_parallel, compare, sample

import tpal
from tpal import prange

A = sample("d", (4, 6))


def jit(function, **options):
    return tpal.jit(function, cache=False, **options)


def outcome(function, *arguments):
    try:
        with np.errstate(all="ignore"):
            return function(*arguments)
    except (ArithmeticError, ValueError) as error:
        return type(error)


# Indices


@pytest.mark.parametrize(
    "function",
    [
        lambda a, i: a[1, i],
        lambda a, i: a[:, i],
        lambda a, i: a[1:, np.array([0, i])],
        lambda a, i: tpal.atomic.add(a, (0, i), 1),
    ],
)
@pytest.mark.parametrize("index", [6, -7, 2**62])
def test_an_index_error_has_the_index_the_axis_and_the_size(function, index):
    message = f"index {index} is out of bounds for axis 1 with size 6"
    with pytest.raises(IndexError, match=message):
        jit(function)(A.copy(), index)


def test_a_store_out_of_range_writes_nothing():
    def function(x, n):
        for i in prange(n):
            x[i] = 1

    whole = np.zeros(9)
    with pytest.raises(IndexError):
        jit(function)(whole[:5], 9)
    assert not whole[5:].any()


def test_index_checks_can_be_turned_off():
    assert "tpal.check" in jit(lambda x, i: x[i]).mlir(A[0], 1)
    assert "tpal.check" not in jit(lambda x, i: x[i], boundscheck=False).mlir(A[0], 1)


@agrees(3, Raises(ValueError, 2**40), Raises(MemoryError, 2**25))
def test_an_array_that_is_too_large(n):
    return np.zeros((n, n))


# Integers

LARGE = [-(2**63), -(2**62), -3, -1, 0, 1, 2, 63, 3**20, 2**63 - 1]


@pytest.mark.parametrize(
    "function",
    [
        *(lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: -a),
        *(lambda a, b: a // b, lambda a, b: a % b, lambda a, b: abs(a)),
        *(lambda a, b: a << b % 70, lambda a, b: a ** (b % 70), lambda a, b: a**3),
        *(lambda a, b: a * b % 1_000_000_007, lambda a, b: (a * b + 1) % (b | 1)),
        *(lambda a, b: a * b * a & 0xFFFF, lambda a, b: (a - b) & b),
        *(lambda a, b: a ** (b % 70) & 255, lambda a, b: pow(a, b & 99, 2**63 - 25)),
        *(lambda a, b: math.lcm(a // 2, b // 2), lambda a, b: a == float(b)),
        *(lambda a, b: a < b * 1.0, lambda a, b: len(range(a, b, 3))),
    ],
)
def test_an_int_is_exact_or_raises_for_its_size(function):
    kernel = jit(function)
    for pair in itertools.product(LARGE, repeat=2):
        expected = outcome(function, *pair)
        if isinstance(expected, int) and not -(2**63) <= expected < 2**63:
            expected = OverflowError
        assert outcome(kernel, *pair) == expected, pair


@agrees(2**63, 2**64 - 1, 5)
def test_ints_of_64_unsigned_bits(n):
    return n, n - 1 >> 3, n % 1000, n > 2**63, np.uint64(n), float(n), n.bit_length()


def test_a_parallel_sum_of_ints_overflows(beats):
    def function(n, step):
        total = 0
        for i in prange(n):
            total += i * step
        return total

    kernel = jit(function, max_strip=2)
    compare(kernel, 100, 2**50)
    with pytest.raises(OverflowError):
        kernel(100, 2**55)


@pytest.mark.parametrize("dtype", "bBiIlL")
def test_narrowing_stores(dtype):
    def function(x, value):
        x[0] = value
        x[1:] = value
        return x[0], x[1]

    kernel = jit(function)
    numbers = [5, -1, 300, 2**40, 2.5, -0.5, 1e30, math.nan, np.int64(300), np.int8(-1)]
    for value in numbers:
        results = (outcome(f, np.zeros(2, dtype), value) for f in (kernel, function))
        assert len(set(results)) == 1, value


# Floats

REALS = [-math.inf, -1e300, -2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 800.0, math.inf, math.nan]
UNARY = "acos acosh atanh cos cosh exp expm1 gamma lgamma log log10 log1p sqrt tan"


def assert_like_python(function, calls):
    kernel = jit(function)
    for call in calls:
        expected, got = outcome(function, *call), outcome(kernel, *call)
        if isinstance(expected, type):
            assert got is expected, call
        else:
            assert got == pytest.approx(expected, nan_ok=True), call


@pytest.mark.parametrize("name", UNARY.split())
def test_domains_and_ranges(name):
    function = getattr(math, name)
    assert_like_python(lambda x: function(x), zip(REALS))


@pytest.mark.parametrize(
    "function",
    [
        *(lambda x, y: math.pow(x, y), lambda x, y: math.fmod(x, y)),
        *(lambda x, y: math.log(x, y), lambda x, y: math.remainder(x, y)),
        *(lambda x, y: x / y, lambda x, y: x % y, lambda x, y: abs(x) ** y),
        lambda x, y: cmath.log(x).real,
    ],
)
def test_domains_of_two_arguments(function):
    assert_like_python(function, itertools.product(REALS, repeat=2))


def test_a_power_of_another_type_raises():
    for arguments in (-8.0, 0.5), (2, -1):
        with pytest.raises(ValueError, match="power"):
            jit(lambda a, b: a**b)(*arguments)


@agrees_in_parallel(np.ones(40), Raises(ZeroDivisionError, np.arange(-30.0, 9)))
def test_division_by_zero_in_a_prange(x):
    total = 0.0
    for i in prange(len(x)):
        total += 1.0 / float(x[i])
    return total


@agrees_in_parallel(*(np.insert(sample("d", 40), at, np.nan) for at in (0, 20, 40)))
def test_nan_in_extremes(x):
    skipping = restarting = -math.inf
    for i in prange(len(x)):
        skipping, restarting = max(skipping, x[i]), max(x[i], restarting)
    return skipping, restarting


@agrees(sample("e", 9), sample("B", 9))
def test_float16(x):
    return np.sqrt(abs(x)), x * x[0] + 1, x.max(), np.hypot(x[0], x[1]), x.mean()


def test_a_long_product_in_float32_does_not_stall():
    a = np.full((2, 2**21), 0.1, np.float32)
    assert np.allclose(jit(lambda a: a @ a.T)(a), 0.01 * 2**21, rtol=1e-3)


# Paths that meet


@agrees(*itertools.product([True, False], [np.uint8(0), np.float32(0.1), 2**53 + 1]))
def test_a_variable_keeps_its_own_type(inside, pixel):
    v, w = pixel if inside else 0, pixel if inside else 0.5
    return v - 1, w, isinstance(v, int), v == pixel, np.ones(2, "f") * w


@agrees((A, 0), (A, 1), (A, 2), Raises(TypeError, (A, 3)))
def test_none_and_arrays_as_alternatives(a, n):
    found = None
    if n == 1:
        found = a[0]
    elif n == 2:
        found = 7
    return found, found is None, -1 if found is None and n < 3 else found * 2


@agrees(1, Raises(UnboundLocalError, 0))
def test_a_variable_that_may_be_unbound(n):
    for i in range(n):
        last = i
    return last


@agrees((2, 3), Raises(ValueError, (2, 2)))
def test_the_truth_of_an_array(n, limit):
    return 1 if np.arange(n + 2)[limit:] else 0


@pytest.mark.parametrize("step", [lambda f, n: f(f, n), lambda f, n: 2 ^ f(f, n - 1)])
def test_endless_recursion(step):
    with pytest.raises(RecursionError):
        jit(step)(step, 1)


# Views


@agrees(A[0])
def test_an_element_is_read_again_after_a_whole_array_write(x):
    first = x[0]
    x[:] = 7
    second = x[0]
    x *= 2
    return first, second, x[0]


def test_reshape_is_a_view_where_numpy_gives_one():
    whole = np.zeros((4, 6, 2))
    parts = [slice(None), slice(None, None, 2), slice(1, 3), slice(0, 1), slice(0, 0)]
    kernel = jit(lambda a, m, n: a.reshape(m, n, -1 if a.size else 0))
    for index in itertools.product(parts, parts, parts[:2]):
        for a in whole[index], whole[index].T:
            a[...] = np.arange(a.size).reshape(a.shape)
            for m, n in itertools.product([1, 2, 3, 4], repeat=2):
                if a.size % (m * n) == 0:
                    got, expected = kernel(a, m, n), kernel.py_func(a, m, n)
                    assert np.array_equal(got, expected)
                    assert np.shares_memory(got, a) == np.shares_memory(expected, a)


def test_updating_windows_that_overlap():
    def function(a):
        a += 1

    results = np.zeros((2, 6))
    for row, run in zip(results, (function, jit(function)), strict=True):
        run(sliding_window_view(row, 3, writeable=True))
    assert np.array_equal(*results)


@agrees((sample("l", (3, 4, 5)), np.array([[0, 2]]), np.array([True, False] * 2)))
def test_index_arrays_anywhere(a, k, mask):
    gathered = a[k, :, k.T], a[:, k, 1], a[..., k], a[:, mask], a[[0, -1], None, 1:]
    a[k, :, k.T] = np.arange(4)
    a[:, mask, 0] = -1
    a[a % 3 == 0] = np.arange(np.sum(a % 3 == 0))
    return gathered


# Classes that change what operators mean


class Step(enum.IntEnum):
    ONE = 1


class Flags(enum.IntFlag):
    A = 1
    B = 2


class Vector(NamedTuple):
    x: float
    y: float

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def dot(self, other):
        return self.x * other.x + self.y * other.y

    @property
    def flipped(self):
        return Vector(self.y, self.x)


@agrees((Vector(1.0, 2.0), Step.ONE, Flags.A))
def test_methods_and_enums_are_honoured(v, step, flag):
    kinds = isinstance(step, Step), step is Step.ONE, isinstance(flag | Flags.B, Flags)
    return v + v, v.dot(v.flipped), np.full(1, 255, np.uint8) + step, step.value, kinds


@agrees(bytes([200, 100, 250]), bytearray(b"\xff\xff"), array.array("b", [100, 100]))
def test_the_items_of_buffers_are_pythons(data):
    return sum(data), data[0] * data[-1], len(data[1:]), 100 in data


HALF, MASKED = fractions.Fraction(1, 2), np.ma.array([1.0, 2.0], mask=[0, 1])


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_what_cannot_be_honoured_is_refused_on_every_call():
    square = jit(lambda a: a * a)
    square(A)
    for function, argument in [
        (square, np.matrix(A)),
        (square, np.ma.array(A)),
        (jit(lambda x: x == HALF), 0.5),
        (jit(lambda x: x if HALF else 0), 0.5),
        (jit(lambda _: MASKED.sum()), 0),
        (jit(lambda flag: ~flag), Flags.A),
    ] * 2:
        with pytest.raises(TypeError):
            function(argument)


PLAIN = object()


@agrees()
def test_the_truth_of_a_plain_object():
    return bool(PLAIN)


# Lifetimes


def test_a_kernel_keeps_no_array_alive():
    table, argument = np.ones(3), np.ones(3)
    kernel = jit(lambda x: x[0] + table[0])
    assert kernel(argument) == 2
    references = weakref.ref(table), weakref.ref(argument)
    table = argument = None
    gc.collect()
    assert [each() for each in references] == [None, None]


@pytest.mark.parametrize("loop", ["range", "tpal.prange"])
def test_signal_handlers_run_during_a_kernel(run_script, loop):
    output = run_script(f"""
        import math, signal, tpal

        @tpal.jit
        def spin(n):
            total = 0.0
            for i in {loop}(n):
                total += math.sin(i)
            return total

        def handle(*_):
            calls.append(None)
            if len(calls) == 3:
                raise TimeoutError

        spin(1)
        calls = []
        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        try:
            spin(2**62)
        except TimeoutError:
            signal.setitimer(signal.ITIMER_REAL, 0)
            print("stopped")
    """)
    assert output == "stopped\n"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs type parameters")
def test_generic_functions(run_script):
    script = "import tpal\n@tpal.jit\ndef f[T](x: T) -> T: return x + x\nprint(f(2))"
    assert run_script(script) == "4\n"


def test_recursion_through_lambdas_within_a_function():
    @tpal.jit
    def fib(n):
        a, b = tpal.par(lambda: fib(n - 1), lambda: fib(n - 2)) if n > 1 else (n, 0)
        return a + b

    assert fib(10) == 55


def test_a_raised_stack_limit_counts(run_script):
    script = """
        import resource, tpal
        _, hard = resource.getrlimit(resource.RLIMIT_STACK)

        @tpal.jit
        def depth(n):
            return 0 if n == 0 else depth(n - 1) * 3 % 7 + 1

        resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, hard))
        depth(10)
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, hard))
        print(depth(200_000) > 0)
    """
    assert run_script(script) == "True\n"
