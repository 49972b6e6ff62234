"""Calling what `tpal.jit` returns. The language has tests of its own."""

import array
import gc
import inspect
import pydoc
import sys
import threading
import traceback
import types
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

import tpal
from tpal import _program
from tpal.errors import KernelError


@pytest.fixture
def compilations(monkeypatch):
    """Lists the times that the compiler runs."""
    runs, build = [], _program.build
    monkeypatch.setattr(
        _program, "build", lambda *a, **k: runs.append(k) or build(*a, **k)
    )
    return runs


def runs_python(kernel, *args, **kwargs):
    events = []
    sys.setprofile(lambda frame, event, _: events.append(event))
    try:
        kernel(*args, **kwargs)
    finally:
        sys.setprofile(None)
    return "call" in events


@tpal.jit(max_strip=4)
def axpy(a, x, y):
    """Adds a times x to y."""
    for i in tpal.prange(len(y)):
        y[i] += a * x[i]


def test_it_looks_like_the_function():
    assert (axpy.__name__, axpy.__doc__) == ("axpy", "Adds a times x to y.")
    assert list(inspect.signature(axpy).parameters) == ["a", "x", "y"]
    assert "axpy(a, x, y)" in pydoc.plain(pydoc.render_doc(axpy))
    assert axpy.py_func is axpy.__wrapped__
    assert repr(axpy) == f"<tpal.Kernel {__name__}.axpy>"
    with pytest.raises(TypeError, match="a Python function or a signature, not int"):
        tpal.jit(3)


def test_it_specialises_once_for_each_dtype_rank_and_layout(compilations):
    @tpal.jit(cache=False)
    def same(x):
        return x

    grid = np.ones((2, 3))
    values = [1, 1.5, np.float64(1), np.uint8(1), True, 1j, None, (1, (2.0,))]
    for value in values * 2:
        assert (same(value), type(same(value))) == (value, type(value))
    arrays = [grid, grid.T, grid[:, ::2], grid[0], grid > 0]
    for value in arrays * 2:
        assert same(value) is value
        assert not runs_python(same, value)
    assert len(compilations) == len(values) + len(arrays)
    assert same(2**64 - 1) == 2**64 - 1


def test_keywords_and_defaults():
    @tpal.jit
    def digits(a, /, b, c=3, *rest, d=4):
        return 1000 * a + 100 * b + 10 * c + d + len(rest)

    calls = [((1, 2), {}), ((1,), {"d": 7, "b": 5}), ((1, 2, 6, 0, 0), {})]
    for args, kwargs in calls:
        assert digits(*args, **kwargs) == digits.py_func(*args, **kwargs)
        assert not runs_python(digits, *args, **kwargs)
    for args, kwargs in [((1,), {}), ((), {"a": 1, "b": 2}), ((1, 2), {"b": 2})]:
        with pytest.raises(TypeError, match=r"digits\(\): "):
            digits(*args, **kwargs)
    digits.py_func.__defaults__ = (9,)
    assert digits(1, 2) == 1294
    digits.py_func.__kwdefaults__["d"] = 0
    assert digits(1, 2) == 1290


class Point(NamedTuple):
    x: float
    y: float

    @tpal.jit
    def norm(self):
        return np.hypot(self.x, self.y)


def test_tuples_and_functions_as_arguments():
    @tpal.jit
    def apply(f, point):
        return Point(f(point.y), f(point.x))

    assert apply(np.sqrt, Point(4.0, 9.0)) == Point(3, 2)
    assert apply(tpal.jit(lambda x: -x), Point(4.0, 9.0)).x == -9
    assert Point(3.0, 4.0).norm() == 5


def test_refused_arguments():
    good = np.zeros(3)
    axpy(1.0, good, good.copy())
    for bad, error, message in [
        (good.astype("g"), TypeError, "dtype float128"),
        (good.astype(good.dtype.newbyteorder()), TypeError, "byte order"),
        (np.zeros(25, np.uint8)[1:].view("f8"), ValueError, "not aligned"),
        (np.frombuffer(bytes(24)), ValueError, "read-only"),
        ([...], TypeError, "container of ellipsis"),
        (np.ma.array(good), TypeError, "mask"),
        (2**64, OverflowError, "64 bits"),
    ]:
        with pytest.raises(error, match=rf"axpy\(\) argument y: .*{message}"):
            axpy(1.0, good, bad)
    with pytest.raises(KernelError):
        axpy(1.0, good, 1.0)


def test_buffers_read_only_inputs_and_odd_strides():
    y = array.array("d", [1, 1])
    axpy(2.0, memoryview(np.arange(2.0).tobytes()).cast("d"), y)
    assert y.tolist() == [1, 3]
    records = np.ones(3, [("z", "c16"), ("pad", "f8")])
    axpy(2.0, records["pad"], records["z"])
    assert records.tolist() == [(3, 1)] * 3


def test_overlapping_arguments_give_the_serial_result(beats):
    @tpal.jit(max_strip=4)
    def twice(x, y):
        for i in tpal.prange(len(y)):
            y[i] = x[i] + 1
            y[i] += x[i]

    for overlaps in (False, True, False, True):
        x, expected = np.arange(100.0), np.arange(100.0)
        y, wanted = (x[:], expected) if overlaps else (np.zeros(100), np.zeros(100))
        twice(x, y)
        twice.py_func(expected, wanted)
        np.testing.assert_array_equal(y, wanted)
        assert not runs_python(twice, x, y)


def test_disjoint_arguments_need_no_checks_for_aliasing():
    # A parallel loop would need none anyway.
    @tpal.jit
    def kernel(x, y):
        for i in range(len(y)):
            y[i] += x[i]

    args = np.ones(3), np.ones(3)
    assert "memref.distinct_objects" in kernel.mlir(*args)
    listing = kernel.llvm(*args)
    assert "vector.body" in listing
    assert "memcheck" not in listing


SCALE = 2
TABLE = np.arange(3.0)
settings = types.SimpleNamespace(offset=0)
library = types.ModuleType("library")
library.OFFSET = 0


def helper(x, step=0):
    return x + step


@tpal.jit
def scaled(x):
    return SCALE * helper(x)


def test_nothing_is_stale(monkeypatch, compilations):
    cell = 0

    @tpal.jit(cache=False)
    def f(i):
        return scaled(TABLE[i]) + settings.offset + library.OFFSET + abs(cell)

    def check():
        assert f(2) == SCALE * helper(TABLE[2]) + (
            settings.offset + library.OFFSET + abs(cell)
        )
        assert not runs_python(f, 2)

    check()
    this = sys.modules[__name__]
    for change in [
        (this, "SCALE", 2.5),
        (settings, "offset", 10),
        (library, "OFFSET", 100),
        (helper, "__defaults__", (7,)),
        (helper, "__code__", (lambda x, step=0: x * step).__code__),
        (this, "helper", lambda x: -x),
        (this, "TABLE", np.arange(3, 6)),
    ]:
        monkeypatch.setattr(*change)
        check()
    cell = -1000
    check()
    monkeypatch.setitem(globals(), "abs", lambda x: 1)
    check()

    compilations.clear()
    TABLE[2] = 50
    check()
    monkeypatch.setattr(this, "TABLE", np.arange(6, 9))
    monkeypatch.setattr(this, "SCALE", float("2.5"))
    check()
    assert not compilations
    monkeypatch.delattr(this, "SCALE")
    with pytest.raises(KernelError, match="SCALE"):
        f(2)


def test_globals_that_were_one_array_can_become_two():
    first = second = np.ones(1)

    @tpal.jit
    def f():
        return first[0] + 10 * second[0]

    assert f() == 11
    second = np.zeros(1)
    assert f() == 1


class OddError(Exception):
    pass


@tpal.jit
def check_even(x):
    if x % 2:
        raise OddError("odd", 1)


def test_a_failure_on_any_worker_names_its_line(beats):
    @tpal.jit(max_strip=1)
    def check_all(x):
        for i in tpal.prange(len(x)):
            check_even(x[i])

    x = np.zeros(5000, int)
    x[-1] = 1
    with pytest.raises(OddError) as caught:
        check_all(x)
    assert caught.value.args == ("odd", 1)
    frame = traceback.extract_tb(caught.tb)[-1]
    assert (frame.filename, frame.name) == (__file__, "check_even")
    assert frame.line == 'raise OddError("odd", 1)'
    check_all(x[:-1])


def test_boundscheck_is_passed_on():
    with pytest.raises(IndexError):
        tpal.jit(axpy, boundscheck=True)(1.0, np.ones(2), np.ones(3))


def test_threads_compile_once(compilations):
    kernel = tpal.jit(axpy, cache=False)
    ys = [np.zeros(1000) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda y: kernel(2.0, np.ones(1000), y), ys))
    assert len(compilations) == 1
    assert np.all(np.array(ys) == 2)


def test_the_gil_is_released():
    @tpal.jit
    def wait(flags):
        tpal.atomic.add(flags, 0, 1)
        while tpal.atomic.add(flags, 1, 0) == 0:
            pass

    flags = np.zeros(2, np.int64)
    thread = threading.Thread(target=wait, args=(flags,))
    thread.start()
    while not flags[0]:
        assert thread.is_alive()
    flags[1] = 1
    thread.join()


def test_listings():
    kernel, x = tpal.jit(axpy), np.ones(3, np.float32)
    with pytest.raises(TypeError, match="call it first"):
        kernel.mlir()
    assert "memref<?xf32>" in kernel.mlir(1.0, x, y=x)
    kernel(1.0, x, x.copy())
    assert "scf.parallel" in kernel.mlir()
    assert "fmul" in kernel.llvm()
    assert "tpal_beat" in kernel.asm()
    line = axpy.py_func.__code__.co_firstlineno + 3
    assert kernel.report().startswith(f"{__file__}:{line}:")


def test_a_recursive_kernel_is_collected():
    def make():
        @tpal.jit
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)

        assert fib(10) == 55
        return weakref.ref(fib)

    alive = make()
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("prppt", ["poll", "rollforward"])
def test_endless_recursion_raises_on_any_worker(beats, prppt):
    @tpal.jit
    def chain(n):
        return 0.0 if n == 0 else np.sqrt(chain(n - 1) + 2)

    @tpal.jit(max_strip=1, prppt=prppt)
    def chains(depths):
        total = 0.0
        for i in tpal.prange(len(depths)):
            total += chain(depths[i])
        return total

    depths = np.full(64, 10_000)
    assert chains(depths) == 128
    for index in (0, 40, 63):
        with pytest.raises(RecursionError) as caught:
            chains(np.where(np.arange(64) == index, -1, depths))
        assert traceback.extract_tb(caught.tb)[-1].name == "chains"
    with ThreadPoolExecutor(1) as pool, pytest.raises(RecursionError):
        pool.submit(chain, -1).result()
    assert chains(depths) == 128
