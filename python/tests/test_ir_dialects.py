"""Programs built with each dialect's functions compute what they should."""

import re
from pathlib import Path

import numpy as np
import pytest

import tpal
from tpal import ir
from tpal.ir import arith, func, linalg, math, memref, scf

VECTOR = ir.memref_type([None], ir.f64)
MATRIX = ir.memref_type([None, None], ir.f64)


def kernel(inputs, results=()):
    """Compiles the function whose body the decorated one builds."""

    def decorate(build):
        with ir.Module() as module, func.define("f", inputs, results) as arguments:
            func.return_(*build(*arguments) or ())
        return tpal.compile(module).f

    return decorate


def test_manual():
    page = (Path(__file__).parents[2] / "docs/python-ir.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) > 4
    exec("\n".join(examples), {})


def test_functions_come_from_the_registry():
    assert {"addi", "cmpi", "truncf"} <= set(dir(arith))
    assert {"matmul", "conv_2d_nhwc_hwcf", "generic"} <= set(dir(linalg))
    assert "fastmath" in math.sqrt.__doc__


def test_arithmetic():
    @kernel([ir.i32, ir.f64], [ir.f64, ir.i32, ir.i1])
    def f(n, x):
        real = arith.sitofp(n, result=ir.f64)
        _, high = arith.mulsi_extended(n, arith.constant(2**30, ir.i32))
        root = math.sqrt(arith.addf(real, x, fastmath="nnan, ninf"))
        return root, high, arith.cmpf("uno", x, arith.constant(float("nan")))

    assert f(8, 1.0) == (3.0, 2, True)


@pytest.mark.parametrize(
    ("compare", "predicates", "value"),
    [(arith.cmpi, arith.IntegerPredicate, 1), (arith.cmpf, arith.FloatPredicate, 1.0)],
)
def test_predicates_match_mlir(compare, predicates, value):
    with ir.Module() as module:
        x = arith.constant(value)
        for predicate in predicates.__args__:
            compare(predicate, x, x)
    assert tuple(re.findall(r"cmp. (\w+),", str(module))) == predicates.__args__


def test_serial_control_flow():
    @kernel([ir.i64], [ir.i64])
    def collatz_steps_below(limit):
        zero, one, two, three = map(arith.constant, range(4))
        starts = scf.for_(1, limit, init=[zero])
        with starts as (start, total):
            walk = scf.while_([start, total])
            with walk.before as (n, steps):
                scf.condition(arith.cmpi("ne", n, one), n, steps)
            with walk.after as (n, steps):
                step = scf.if_(arith.cmpi("eq", arith.remsi(n, two), zero), [ir.i64])
                with step.then:
                    scf.yield_(arith.divsi(n, two))
                with step.else_:
                    scf.yield_(arith.addi(arith.muli(n, three), one))
                scf.yield_(step.result, arith.addi(steps, one))
            scf.yield_(walk.results[1])
        return starts.results

    assert collatz_steps_below(7) == 0 + 1 + 7 + 2 + 5 + 8


def test_parallel_loop_with_two_reductions():
    @kernel([MATRIX], [ir.f64, ir.f64])
    def sum_and_max(a):
        zero = arith.constant(0.0)
        loop = scf.parallel(0, [memref.dim(a, 0), 3], [2, 1], init=[zero, zero])
        with loop as (i, j):
            x = memref.load(a, i, j)
            scf.reduce((x, arith.addf), (x, arith.maximumf))
        return loop.results

    a = np.arange(20.0).reshape(5, 4)
    assert sum_and_max(a) == (a[::2, :3].sum(), 18)


def test_forall_on_memrefs():
    @kernel([VECTOR])
    def relu(x):
        zero = arith.constant(0.0)
        with (
            scf.forall(0, memref.dim(x, 0)) as (i,),
            scf.if_(arith.cmpf("olt", memref.load(x, i), zero)),
        ):
            memref.store(zero, x, i)

    x = np.array([1.0, -2.0, 3.0])
    relu(x)
    assert list(x) == [1, 0, 3]


def test_forall_on_tensors():
    @kernel([ir.tensor_type([4], ir.f64)], [ir.tensor_type([4], ir.f64)])
    def clear_even(x):
        zero = arith.constant(ir.Attribute("dense<0.0> : tensor<1xf64>"))
        loop = scf.forall(0, 4, 2, shared_outs=[x])
        with loop as (i, out), scf.in_parallel():
            attributes = {
                "static_offsets": ir.dense_array([ir.DYNAMIC]),
                "static_sizes": ir.dense_array([1]),
                "static_strides": ir.dense_array([1]),
            }
            operands = [zero, out, i, [], []]
            ir.create("tensor.parallel_insert_slice", operands, (), attributes)
        return loop.results

    assert list(clear_even(np.ones(4))) == [0, 1, 0, 1]


def test_views_and_buffers():
    @kernel([MATRIX, ir.index], [ir.f64])
    def corner(a, rows):
        scratch = memref.alloc([rows, 2], ir.f64)
        memref.copy(memref.subview(a, [1, 1], [rows, 2], [1, 2]), scratch)
        last = memref.load(memref.subview(scratch, [1, 0], [1, 2]), 0, 1)
        memref.dealloc(scratch)
        return [last]

    a = np.arange(20.0).reshape(4, 5)
    assert corner(a, 2) == a[2, 3]


def test_named_linalg_on_memrefs():
    @kernel([MATRIX, VECTOR, MATRIX, VECTOR])
    def f(a, bias, gram, maxima):
        rows, columns = memref.dim(a, 0), memref.dim(a, 1)
        transposed = memref.alloca([columns, rows], ir.f64)
        linalg.transpose(a, transposed, [1, 0])
        linalg.broadcast(bias, gram, [0])
        linalg.matmul([a, transposed], gram)
        with linalg.reduce(gram, maxima, [1]) as (x, most):
            linalg.yield_(arith.maximumf(x, most))

    a, bias = np.arange(6.0).reshape(2, 3), np.array([1.0, 2.0])
    gram, maxima = np.empty((2, 2)), np.zeros(2)
    f(a, bias, gram, maxima)
    assert np.array_equal(maxima, (a @ a.T + bias).max(axis=1))


def test_named_linalg_on_tensors():
    type = ir.tensor_type([3], ir.f64)

    @kernel([type], [type])
    def f(x):
        kind = ir.Attribute("#linalg.elementwise_kind<mul>")
        (squares,) = linalg.elementwise([x, x], x, kind=kind)
        shifted = linalg.map(squares, squares)
        with shifted as (square, _):
            i = arith.index_cast(linalg.index(0), result=ir.i64)
            linalg.yield_(arith.addf(square, arith.sitofp(i, result=ir.f64)))
        return shifted.results

    assert list(f(np.array([1.0, 2.0, 3.0]))) == [1, 5, 11]


def test_wrong_linalg_operands():
    with ir.Module(), func.define("f", [VECTOR]) as (x,):
        with pytest.raises(ir.Error, match=r"dialects\.py.*expects 3 args"):
            linalg.matmul(x, x)
        with pytest.raises(ValueError, match="needs 1 of each"):
            memref.subview(x, [0, 0], [1, 1])


def test_tpal_loop_and_its_handler():
    record_type = ir.tpal.join_record_type([ir.index])
    with ir.Module() as module:
        with func.define("add", [ir.index] * 2, [ir.index], private=True) as (a, b):
            func.return_(ir.tpal.jtppt("assoc_comm", a, b, arith.addi))
        inputs = [ir.index, ir.index, record_type]
        with func.define("split", inputs, [ir.index], private=True) as (i, end, record):
            ir.tpal.fork(record, "sum", [i, end])
            func.return_(i)
        with func.define("sum", [ir.index] * 2, [ir.index]) as (begin, end):
            record = ir.tpal.jralloc([ir.index], "add")
            zero = arith.constant(0, ir.index)
            loop = ir.tpal.loop(begin, end, "split", [record], init=[zero])
            with loop as (i, total):
                ir.tpal.prppt()
                ir.tpal.yield_(arith.addi(total, i))
            func.return_(*ir.tpal.join(record, loop.result))
    assert tpal.compile(module).sum(0, 100) == 4950


def test_tpal_mark_and_join_else():
    record_type = ir.tpal.join_record_type([ir.i64])
    with ir.Module() as module:
        square = func.define("square", [ir.i64], [ir.i64], private=True)
        with square as (n,):
            func.return_(arith.muli(n, n))
        with func.define("offer", [record_type, ir.i64], private=True) as (record, n):
            ir.tpal.fork(record, "square", [n])
        with func.define("f", [ir.i64] * 2, [ir.i64]) as (a, b):
            record = ir.tpal.jralloc([ir.i64])
            left = ir.tpal.mark("offer", [record, b], [ir.i64])
            with left:
                ir.tpal.prppt()
                ir.tpal.yield_(*square(a))
            (right,) = ir.tpal.join(record, else_=lambda: square(b))
            func.return_(arith.addi(left.result, right))
    assert tpal.compile(module).f(3, 4) == 25
