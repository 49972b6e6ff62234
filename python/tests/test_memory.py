"""Memory stays flat over calls, failures and compilations."""

import ctypes
import gc
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import tpal

# Each iteration allocates. Those from `%bad` on fail before they free.
SOURCE = """
func.func @f(%n: index, %bad: index) -> memref<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %result = memref.alloc(%n) : memref<?xindex>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %scratch = memref.alloc(%n) : memref<?xindex>
    linalg.fill ins(%i : index) outs(%scratch : memref<?xindex>)
    %ok = arith.cmpi slt, %i, %bad : index
    cf.assert %ok, "bad"
    %x = memref.load %scratch[%i] : memref<?xindex>
    memref.store %x, %result[%i] : memref<?xindex>
    memref.dealloc %scratch : memref<?xindex>
    scf.reduce
  }
  return %result : memref<?xindex>
}
"""


class MallocInfo(ctypes.Structure):
    _fields_ = (("words", ctypes.c_size_t * 10),)


def growth(action, count, warm_up=300):
    """Returns the bytes that malloc has out after each `action`, on average."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo

    def measure_after(repeats):
        for _ in range(repeats):
            action()
        gc.collect()
        sys._clear_type_cache()
        words = mallinfo().words
        return words[4] + words[7]

    before = measure_after(warm_up)
    return (measure_after(count) - before) / count


@pytest.fixture(scope="module")
def f():
    return tpal.compile(SOURCE, max_strip=16).f


def test_results_are_freed(f, beats):
    assert growth(lambda: f(200, 200), 300) < 200
    np.testing.assert_array_equal(f(200, 200), np.arange(200))


def test_a_failing_call_frees_what_every_worker_allocated(f, beats):
    def fail():
        with pytest.raises(AssertionError):
            f(200, 150)

    assert growth(fail, 300) < 200


def test_a_failed_allocation_raises(f):
    with pytest.raises(MemoryError):
        f(2**58, 0)
    assert f(2, 2).tolist() == [0, 1]


def test_dropping_a_module_unloads_it():
    def count_code():
        maps = [
            line.split() for line in Path("/proc/self/maps").read_text().splitlines()
        ]
        return sum(len(each) == 5 and each[1] == "r-xp" for each in maps)

    gc.collect()
    before = count_code()
    function = tpal.compile(SOURCE, prppt="rollforward").f
    assert count_code() == before + 1
    del function
    assert count_code() == before


def total(x):
    result = 0
    for i in tpal.prange(len(x)):
        result += x[i]
    return result


def test_a_million_calls_do_not_leak(beats):
    kernel, x = tpal.jit(total, max_strip=1), np.arange(3)
    assert growth(lambda: kernel(x), 1_000_000) < 0.1


@pytest.mark.parametrize(
    "cycle",
    [
        "tpal.compile(SOURCE, cache=False).f(20, 20)",
        "tpal.jit(total, cache=False)(np.arange(9))",
        "tpal.jit(total)(np.arange(9))",
    ],
)
def test_compiling_and_dropping_does_not_leak(cycle):
    count = int(os.environ.get("SOAK_CYCLES", 10))
    script = f"from test_memory import *; print(growth(lambda: {cycle}, {count}, 5))"
    # With no allocator's cache in the way, the count is exact.
    exact = {"PYTHONMALLOC": "malloc", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parent,
        env=os.environ | exact,
    )
    # Some of Python's tables grow once.
    assert float(printed) * count < 4096


def gather(given, bad):
    rows, table = [], {}
    for i in tpal.prange(60):
        rows.append([given[0] * i, given[1]])
    for i in range(len(rows)):
        table[i % 7] = rows[i]
        try:
            table[i % 7].append(np.ones(100)[: table[i % 9][0].size])
        except KeyError:
            rows[i] = rows[i][:1]
    for i in tpal.prange(60):
        rows.append([np.zeros(100 // int(i != bad))])
    return table, rows[3]


@pytest.mark.parametrize("bad", [-1, 50])
def test_containers_are_freed(bad, beats):
    kernel, given = tpal.jit(gather, max_strip=2), [np.ones(100), np.ones(50)]
    counts = [*map(sys.getrefcount, given)]

    def call():
        with pytest.raises(ZeroDivisionError) if bad > 0 else nullcontext():
            kernel(given, bad)

    assert growth(call, 300) < 200
    assert [*map(sys.getrefcount, given)] == counts


def test_a_loop_frees_the_containers_that_it_drops(run_script):
    script = """
        import resource, numpy as np, tpal

        @tpal.jit
        def churn(n):
            window = [[np.ones(1)]]
            for i in range(n):
                window.append([np.ones(10_000), window[0][0]])
                window.pop(0)
            return len(window)

        churn(10)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        churn(10_000)
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    """
    # In kilobytes. The arrays add up to 800,000.
    assert int(run_script(script)) < 50_000
