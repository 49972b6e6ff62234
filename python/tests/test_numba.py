"""`tpal.numba`, with Numba itself as the reference wherever it is installed."""

import ast
import math
import pickle

import numpy as np
import pytest
from oracle import assert_same, sample

import tpal
import tpal.numba as nb
from tpal.numba import prange, types
from tpal.numba._linalg import _LAPACK
from tpal.numba.extending import intrinsic, overload, overload_method, register_jitable
from tpal.numba.typed import Dict, List

X = sample("d", 200)


def test_signatures_convert_arguments_and_results():
    @nb.njit(["i4(i4, i4)", nb.float32(nb.float64, nb.float64[:])], cache=False)
    def add(a, b):
        return a + np.sum(b)

    assert add(2**31 - 1, 1.9) == -(2**31)
    assert add(1, X) == float(np.float32(1 + X.sum()))
    assert type(add(1, X)) is float
    with pytest.raises(TypeError, match="No matching definition"):
        add(1, X.astype("f"))
    assert tpal.jit("UniTuple(u1, 2)(f8)")(lambda x: (x, -x))(3) == (3, 253)
    with pytest.raises(TypeError, match="`flaot64` is not a type"):
        nb.njit("flaot64(i8)")
    with pytest.raises(TypeError, match="no option 'paralel'"):
        nb.njit(paralel=True)


def test_options():
    def divide(a, b):
        return a / b, a // b

    with pytest.raises(ZeroDivisionError):
        nb.njit(divide)(1, 0)
    for jit in nb.njit, tpal.jit:
        assert jit(error_model="numpy")(divide)(1, 0) == (math.inf, 0)

    @nb.jit(
        nopython=True,
        nogil=True,
        inline="always",
        fastmath={"reassoc"},
        locals={"s": nb.uint8},
    )
    def count(n):
        s, total = 0, 0.0
        for _ in range(n):
            s += 1
            total += s
        return s, total

    assert count(300) == (44, sum(range(256)) + sum(range(45)))
    assert pickle.loads(pickle.dumps(count))(300) == count(300)
    with pytest.raises(IndexError):
        nb.njit(lambda x: x[200])(X)


def test_parallel_is_a_promise_for_the_outermost_loop(beats):
    def invert(order):
        inverse, sums = np.empty_like(order), np.ones((len(order), 9))
        for i in prange(len(order)):
            inverse[order[i]] = i
            for j in prange(1, 9):
                sums[i, j] += sums[i, j - 1]
        return inverse, sums

    order = np.random.default_rng(0).permutation(300)
    before = tpal.stats()["promotions"]
    assert_same(nb.njit(invert, max_strip=2)(order[:0]), invert(order[:0]))
    assert tpal.stats()["promotions"] == before
    with pytest.warns(tpal.errors.SerialLoopWarning, match=r"sums\[i, j"):
        assert_same(nb.njit(invert, parallel=True, max_strip=2)(order), invert(order))


def test_no_two_threads_have_one_number(beats):
    @nb.njit(parallel=True, max_strip=2)
    def count(keys):
        scratch = np.zeros((nb.get_num_threads(), 7), np.int64)
        with nb.parallel_chunksize(8):
            for i in prange(len(keys)):
                row = scratch[nb.get_thread_id()]
                old = row[keys[i]]
                row[keys[i]] = old + np.ones(50, np.int64).max()
        return scratch

    keys = np.arange(9000) ** 2 % 7
    assert count(keys).shape == (3, 7)
    assert count(keys).sum(0).tolist() == np.bincount(keys, minlength=7).tolist()


@nb.vectorize(["i8(i8, i8)", "f4(f4, f4)", "f8(f8, f8)"], identity=0)
def gap(a, b):
    return a - b if a > b else 0


def test_vectorize(beats):
    big = sample("d", 10**5)
    assert_same(gap(big[:, None], X[:3]), np.maximum(big[:, None] - X[:3], 0))
    assert gap(X.astype("f"), 1).dtype == "f" and gap([3], 0.5).tolist() == [2.5]
    assert gap(5, 3) == 2 and gap.reduce([9, 2, 3]) == 4 and gap.reduce(X[:0]) == 0
    assert gap.accumulate([9, 2, 3]).tolist() == [9, 7, 4]
    assert gap.outer([3, 4], [1]).tolist() == [[2], [3]]
    assert gap(X, 0, out := np.empty(200)) is out and out.min() == 0
    assert_same(nb.njit(lambda x: gap(x, 1) + gap(3, 1))(X), np.maximum(X - 1, 0) + 2)
    assert pickle.loads(pickle.dumps(gap))(5, 3) == 2
    with pytest.raises(TypeError, match="no signature that takes complex128"):
        gap(1j, 1)


def test_a_ufunc_that_draws_numbers_keeps_its_order():
    noisy = tpal.vectorize(lambda x: x + np.random.random())
    np.random.seed(0)
    assert_same(noisy(X), X + np.random.RandomState(0).random(200))


@pytest.mark.parametrize("target", ["cpu", "parallel"])
def test_guvectorize(target, beats):
    @nb.guvectorize(
        ["void(f8[:], f8, f8[:], i8[:])"], "(n),()->(n),()", target=target, max_strip=2
    )
    def scale(x, factor, out, count):
        out[:] = np.cumsum(x) * factor
        count[0] = (x > 0).sum()

    m = X.reshape(5, 8, 5)
    assert_same(
        scale(m, np.arange(8)), (m.cumsum(2) * np.arange(8)[:, None], (m > 0).sum(2))
    )
    assert_same(scale(m, 2, axis=0), (m.cumsum(0) * 2, (m > 0).sum(0)))
    assert_same(scale([1, -2], 1), (np.array([1.0, -1]), np.int64(1)))
    assert_same(scale(m, 1, axes=[1, (), 0, ()])[0], np.moveaxis(m.cumsum(1), 1, 0))
    with pytest.raises(ValueError, match="has the size 4 for the dimension n"):
        scale(m, 1, np.empty((5, 8, 4)))


def test_a_gufunc_with_no_signature():
    @tpal.guvectorize("(n)->(n)")
    def reverse(x, out):
        out[:] = x[::-1]

    m = np.arange(6).reshape(2, 3)
    assert_same(reverse(m), m[:, ::-1])
    assert_same(tpal.jit(lambda x: reverse(x, np.empty(x.shape)))(m), m[:, ::-1] * 1.0)


def test_stencil(beats):
    @nb.stencil(cval=-1.0, standard_indexing=("weights",))
    def smooth(a, weights):
        return weights[0] * a[-1, 0] + weights[1] * a[0, 2]

    @nb.stencil(neighborhood=((-2, 0),))
    def trail(a):
        return sum(a[k] for k in range(-2, 1)) + a[-2:1].max()

    m = sample("d", (300, 300))
    expected = np.full(m.shape, -1.0)
    expected[1:, :-2] = X[0] * m[:-1, :-2] + X[1] * m[1:, 2:]
    assert_same(smooth(m, X), expected)
    assert_same(nb.njit(parallel=True)(lambda a: smooth(a, X))(m), expected)
    assert trail(np.arange(5), out=np.full(5, 9)).tolist() == [9, 9, 5, 9, 13]


def test_typed_containers():
    @nb.njit
    def count(keys, table, log):
        for key in keys:
            table[key] = table.get(key, 0) + 1.5
            log.append(key)
            if key < 0:
                raise ValueError("negative")
        rows = Dict.empty(types.int64, types.ListType(types.float32))
        rows[1] = List.empty_list(types.float32)
        rows[1].append(0.1)
        return rows, List([1, 2]), table

    table, log = Dict.empty(nb.int64, nb.int32), List.empty_list(nb.uint8)
    table[2.0] = 5
    for _ in range(50):
        rows, pair, same = count(np.array([2, 300]), table, log)
    assert same is table and len(log) == 100 and log[:2] == [2, 44]
    assert table == {2: 55, 300: 50} and type(table[2]) is int
    assert rows == {1: [float(np.float32(0.1))]} and type(rows[1]) is List
    pair.append(3.5)
    assert pair == [1, 2, 3] and pickle.loads(pickle.dumps(table)) == table
    with pytest.raises(ValueError, match="negative"):
        count(np.arange(999, -2, -1), table, log)
    assert table[2] >= 55 and log[:2] == [2, 44]
    with pytest.raises(TypeError, match="expected uint8, not str"):
        log.append("a")
    arrays = List([X, X[:3]])
    assert nb.njit(lambda items: sum([len(x) for x in items]))(arrays) == 203


def describe(x):
    raise NotImplementedError


@overload(describe)
def choose_description(x):
    if isinstance(x, types.Array) and x.dtype == types.float64:
        return lambda x: x.ndim
    if isinstance(x, types.Integer):
        bits = x.bitwidth
        return lambda x: bits
    return None


@overload_method(types.Array, "second")
def choose_second(a):
    return lambda a: a[1]


@register_jitable(inline="always")
def widen(x):
    return x + x


def test_extending():
    @nb.njit
    def use(x, items):
        total = 0
        for item in nb.literal_unroll(items):
            total += describe(item)
        return total, x.second(), widen(nb.uint8(200)), np.zeros(1, nb.int16)

    assert_same(use(X, (X, np.int8(1), 2)), (73, X[1], 400, np.zeros(1, "h")))


def test_what_is_missing_raises_only_when_it_is_called():
    @intrinsic
    def raw(context, x):
        return None

    @nb.experimental.jitclass([("x", nb.float64)])
    class Body:
        pass

    def with_objects():
        with nb.objmode(x="f8"):
            pass

    for call, message in [
        (nb.njit(lambda: raw(1)), "`raw` needs `@intrinsic`"),
        (Body, "`Body` needs `jitclass`"),
        (nb.njit(with_objects), "object mode"),
        (nb.jit(forceobj=True)(with_objects), "object mode"),
    ]:
        with pytest.raises(tpal.errors.UnsupportedError, match=message):
            call()


def test_install(run_script):
    source = """
        import sys
        import tpal.numba
        tpal.numba.install()
        import numba
        import numba.typed
        from numba import *
        from numba import cuda, types
        from numba.core import cgutils, errors
        from numba.core.extending import overload, models, register_model
        from numba.core.types import Type, float64
        from numba.np.numpy_support import as_dtype

        @register_model(int)
        class Model(models.StructModel):
            pass

        assert numba is tpal.numba and not cuda.is_available()
        assert "llvmlite" not in sys.modules
        assert issubclass(errors.TypingError, Exception)
        print(njit(int64(uint8))(lambda x: x + x)(200), as_dtype(float64))
    """
    assert run_script(source) == "400 float64\n"


def test_importing_tpal_does_not_import_its_numba(run_script):
    assert (
        run_script("import sys, tpal; print('tpal.numba' in sys.modules)") == "False\n"
    )


def test_functions_that_are_generated():
    text = "def double(x):\n    return 2 * x"
    tree = ast.increment_lineno(ast.parse(text.replace("2", "3")), 40)
    for source, expected in (text, 2), (tree, 3):
        exec(compile(source, "<generated>", "exec"), scope := {})
        assert nb.njit(scope["double"])(1) == expected


def test_python_runs_a_generator_and_its_callees_are_compiled():
    widen = nb.njit(lambda x: x + x)

    @nb.njit
    def count(x):
        while True:
            yield widen(x)

    with pytest.warns(nb.errors.NumbaPerformanceWarning, match="count yields"):
        assert next(count(np.uint8(200))) == 400
    with pytest.raises(tpal.errors.UnsupportedError, match="`yield`"):
        nb.njit(lambda: sum(count(1)))()


def test_a_range_truncates_floats():
    assert nb.njit(lambda x: list(range(x, -x, -2)))(3.9) == [3, 1, -1]


def test_names_that_only_numba_has():
    assert nb.config.CPU_NAME is None
    assert nb.errors.UnsupportedBytecodeError is tpal.errors.KernelError
    assert not hasattr(nb.errors, "other") and not hasattr(nb.config, "other")
    assert [*nb.Signature] == [] and (None | nb.Signature | None)


def test_an_overload_sees_which_dtype_it_is_given():
    def bits(dtype):
        raise NotImplementedError

    @overload(bits)
    def choose(dtype):
        is_class = isinstance(dtype, types.NumberClass)
        width = (dtype.instance_type if is_class else dtype.dtype).bitwidth
        return lambda dtype: width

    assert nb.njit(lambda x: (bits(x.dtype), bits(np.int16)))(X) == (64, 16)


@pytest.mark.parametrize("shape", [(3,), (3, 2)])
def test_lapack_solves_in_place(shape):
    gesv = _LAPACK().numba_xgesv(types.float64)

    @nb.njit
    def solve(a, b):
        pivots = np.empty(3, np.int32).ctypes
        return gesv(ord("d"), 3, b.size // 3, a.ctypes, 3, pivots, b.ctypes, 3)

    a, b = (np.asfortranarray(sample("d", each)) for each in ((3, 3), shape))
    expected = np.linalg.solve(a, b)
    assert solve(a, b) == 0
    np.testing.assert_allclose(b, expected)
    assert solve(0 * a, b) > 0
