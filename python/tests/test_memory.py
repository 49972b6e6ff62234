"""Memory stays flat over calls, failures and compilations."""

import ctypes
import gc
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


def growth(action, count):
    """Returns the bytes that malloc has out after each `action`, on average."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo

    def measure():
        for _ in range(count):
            action()
        gc.collect()
        words = mallinfo().words
        return words[4] + words[7]

    before = measure()
    return (measure() - before) / count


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


def test_compiling_does_not_leak():
    source = "func.func @f(%x: f32) -> f32 { return %x : f32 }"
    assert growth(lambda: tpal.compile(source, cache=False), 20) < 4000
