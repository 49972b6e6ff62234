"""How scalars, memrefs and tensors pass between NumPy and `tpal.compile`."""

import array
import gc
import weakref

import numpy as np
import pytest

import tpal

STRIDED = "memref<?x?xf64, strided<[?, ?], offset: ?>>"


def identity(kind):
    return tpal.compile(
        f"func.func @f(%x: {kind}) -> {kind} {{ return %x : {kind} }}"
    ).f


def doubler(kind):
    """Returns f(x, y), which sets y to 2x and returns it."""
    return tpal.compile(f"""
    func.func @f(%x: {kind}, %y: {kind}) -> {kind} {{
      linalg.add ins(%x, %x : {kind}, {kind}) outs(%y : {kind})
      return %y : {kind}
    }}""").f


@pytest.mark.parametrize(
    ("kind", "values", "refused"),
    [
        ("i1", [True, False], {2: OverflowError, 0.5: TypeError}),
        ("i8", [-128, 127], {128: OverflowError, -129: OverflowError}),
        ("ui16", [0, 65535], {-1: OverflowError, 65536: OverflowError}),
        ("i32", [-(2**31)], {2**31: OverflowError, 1.0: TypeError, "1": TypeError}),
        ("ui64", [2**64 - 1], {2**64: OverflowError}),
        ("index", [-(2**63), 2**63 - 1], {2**63: OverflowError, None: TypeError}),
        ("f16", [1.5], {1j: TypeError}),
        ("f32", [0.25, np.inf], {"x": TypeError}),
        ("f64", [0.1], {10**400: OverflowError}),
        ("complex<f32>", [1 - 2j], {}),
        ("complex<f64>", [0.1 + 0.2j], {(1,): TypeError}),
    ],
)
def test_scalars(kind, values, refused):
    f = identity(kind)
    for value in values:
        for form in (value, np.array(value)[()], np.array(value)):
            assert (f(form), type(f(form))) == (value, type(value))
    assert f(1) == 1
    for value, error in refused.items():
        with pytest.raises(error, match=r"f\(\) argument 1: "):
            f(value)


def test_signless_integers_take_the_bits_of_unsigned_ones():
    assert identity("i8")(np.uint8(255)) == -1
    assert identity("memref<?xi8>")(np.array([255], np.uint8)).tolist() == [-1]


def test_several_results():
    kinds = "i1, complex<f64>, memref<f32>, i8, f16"
    f = tpal.compile(f"""
    func.func @f(%a: f16, %b: i8, %c: memref<f32>, %d: complex<f64>, %e: i1)
        -> ({kinds}) {{
      return %e, %d, %c, %b, %a : {kinds}
    }}
    func.func @none() {{ return }}""")
    cell = np.array(3, np.float32)
    assert f.f(0.5, -2, cell, 1j, True) == (True, 1j, cell, -2, 0.5)
    assert f.none() is None


def views():
    grid = np.arange(48.0).reshape(6, 8)
    records = np.zeros((3, 4), [("x", "f8"), ("y", "f8")])
    records["x"] = grid[:3, :4]
    return [
        grid[:3, :4].copy(),
        np.asfortranarray(grid[:3, :4]),
        grid.copy()[:3, :4],
        grid[::-2, ::-2],
        records["x"],
    ]


@pytest.mark.parametrize(
    "kind",
    [
        "memref<3x4xf64>",
        "memref<?x?xf64>",
        STRIDED,
        "memref<?x?xf64, strided<[1, ?]>>",
        "memref<3x?xf64, strided<[8, 1], offset: 5>>",
        "memref<3x4xf64, strided<[-16, -2], offset: 47>>",
    ],
)
def test_any_layout_is_read_and_written(kind):
    f = doubler(kind)
    for x in views():
        x.flags.writeable = False
        for y in views():
            assert f(x, y) is y
            np.testing.assert_array_equal(y, 2 * x)
    for x, original in zip(views(), views(), strict=True):
        f(x, x)
        np.testing.assert_array_equal(x, 2 * original)


def test_no_copy_is_made_where_the_layout_allows():
    def address(kind):
        return tpal.compile(f"""
        func.func @f(%x: {kind}) -> index {{
          %a = memref.extract_aligned_pointer_as_index %x : {kind} -> index
          return %a : index
        }}""").f

    def uncopied(kind):
        return [address(kind)(x) == x.ctypes.data for x in views()]

    assert uncopied(STRIDED) == uncopied("memref<*xf64>") == [True] * 5
    assert uncopied("memref<?x?xf64>") == [True, False, False, False, False]
    assert uncopied("memref<?x?xf64, strided<[?, 1]>>")[:3] == [True, False, True]


def test_refused_arrays():
    f = doubler("memref<?x2xf64>")
    good = np.zeros((3, 2))
    unaligned = np.zeros(49, np.uint8)[1:].view(np.float64).reshape(3, 2)
    for bad, error, message in [
        (good.astype("f4"), TypeError, "expected the dtype float64 .* not float32"),
        (good.astype(good.dtype.newbyteorder()), TypeError, "byte order"),
        (good[0], TypeError, "expected rank 2 .* not rank 1"),
        (good.T, ValueError, r"the shape \(2, 3\) does not fit"),
        (good.tolist(), TypeError, "expected an array .* not list"),
        (unaligned, ValueError, "not aligned"),
        (np.broadcast_to(good, (3, 2)), ValueError, "read-only"),
        (np.ma.array(good), TypeError, "mask"),
    ]:
        with pytest.raises(error, match=f"argument 2: .*{message}"):
            f(good, bad)
    wide = np.zeros((3, 4))
    with pytest.raises(ValueError, match=r"must be copied .* but overlaps"):
        f(wide[:, :2], wide[:, 1:3])
    with pytest.raises(ValueError, match="would overlap"):
        identity("memref<?x?xf64, strided<[2, 1]>>")(wide)


def test_a_write_is_followed_through_calls_and_branches():
    kind = "memref<?xf64>"
    f = tpal.compile(f"""
    func.func private @second(%x: {kind}, %y: {kind}) -> {kind} {{
      return %y : {kind}
    }}
    func.func @f(%x: {kind}, %y: {kind}, %z: {kind}, %which: i1) {{
      %a = call @second(%x, %y) : ({kind}, {kind}) -> {kind}
      %b = scf.if %which -> {kind} {{ scf.yield %a : {kind} }}
           else {{ scf.yield %z : {kind} }}
      memref.copy %x, %b : {kind} to {kind}
      return
    }}""").f
    fixed, free = np.broadcast_to(1.0, 3), np.zeros(3)
    f(fixed, free, np.zeros(3), True)
    assert free.tolist() == [1, 1, 1]
    for arguments in [(free, fixed, free), (free, free, fixed)]:
        with pytest.raises(ValueError, match="read-only"):
            f(*arguments, True)


def test_tensors_are_values():
    kind = "tensor<?x?xf64>"
    f = tpal.compile(f"""
    func.func @f(%x: {kind}, %y: {kind}) -> {kind} {{
      %z = linalg.add ins(%x, %y : {kind}, {kind}) outs(%y : {kind}) -> {kind}
      return %z : {kind}
    }}""").f
    for x, original in zip(views(), views(), strict=True):
        np.testing.assert_array_equal(f(x, x), 2 * original)
        np.testing.assert_array_equal(x, original)
    assert f(*[np.broadcast_to(1.0, (0, 2))] * 2).shape == (0, 2)
    assert identity("tensor<f32>")(2).shape == ()


def test_a_tensor_does_not_change_with_a_memref():
    f = tpal.compile("""
    func.func @f(%t: tensor<f64>, %m: memref<f64>) -> f64 {
      %one = arith.constant 1.0 : f64
      memref.store %one, %m[] : memref<f64>
      %x = tensor.extract %t[] : tensor<f64>
      return %x : f64
    }""").f
    x = np.array(5.0)
    assert (f(x, x), x) == (5, 1)


class Exporter:
    """Offers DLPack and nothing else, as another library's array does."""

    def __init__(self, x):
        self.__dlpack__ = x.__dlpack__
        self.__dlpack_device__ = x.__dlpack_device__


def test_buffers_and_dlpack():
    x, y = np.arange(3.0), array.array("d", [0, 0, 0])
    f = doubler("memref<?xf64>")
    f(Exporter(x), y)
    f(memoryview(y), Exporter(x))
    assert (y.tolist(), x.tolist()) == ([0, 2, 4], [0, 4, 8])


def compile_results():
    tail = "memref<2xi64, strided<[1], offset: 2>>"
    return tpal.compile(f"""
    memref.global "private" constant @fixed : memref<2xi64> = dense<[1, 2]>
    memref.global "private" @loose : memref<2xi64> = dense<[3, 4]>
    func.func @globals() -> (memref<2xi64>, memref<2xi64>) {{
      %a = memref.get_global @fixed : memref<2xi64>
      %b = memref.get_global @loose : memref<2xi64>
      return %a, %b : memref<2xi64>, memref<2xi64>
    }}
    func.func @tail(%x: memref<4xi64>) -> {tail} {{
      %y = memref.subview %x[2] [2] [1] : memref<4xi64> to {tail}
      return %y : {tail}
    }}
    func.func @thrice(%x: memref<4xi64>) -> ({tail}, memref<4xi64>, memref<4xi64>) {{
      %y = memref.alloc() : memref<4xi64>
      memref.copy %x, %y : memref<4xi64> to memref<4xi64>
      memref.dealloc %x : memref<4xi64>
      %z = call @tail(%y) : (memref<4xi64>) -> {tail}
      return %z, %y, %y : {tail}, memref<4xi64>, memref<4xi64>
    }}
    func.func @stack() -> memref<4xi64> {{
      %y = memref.alloca() : memref<4xi64>
      return %y : memref<4xi64>
    }}""")


@pytest.fixture
def results():
    return compile_results()


def test_a_view_keeps_its_argument_alive(results):
    x = np.arange(4)
    x.flags.writeable = False
    tail, alive = results.tail(x), weakref.ref(x)
    del x
    assert (tail.tolist(), tail.flags.writeable) == ([2, 3], False)
    assert tail.base is alive()


def test_one_buffer_in_several_results(results):
    x = np.arange(4)
    tail, first, second = results.thrice(x)
    assert first is second
    tail[0] = 9
    del tail
    assert (first.tolist(), x.tolist()) == ([0, 1, 9, 3], [0, 1, 2, 3])


def test_a_global_keeps_its_module_alive():
    function = compile_results().globals
    fixed, free = function()
    free[0] = 7
    assert function()[1][0] == 7
    del function
    gc.collect()
    assert (fixed.tolist(), fixed.flags.writeable) == ([1, 2], False)


def test_a_buffer_on_the_stack_is_refused(results):
    with pytest.raises(RuntimeError, match="on its stack"):
        results.stack()


def test_a_buffer_that_the_module_keeps_stays_its_own():
    module = tpal.compile("""
    memref.global "private" @kept : memref<memref<i64>> = uninitialized
    func.func @keep(%x: i64) {
      %kept = memref.get_global @kept : memref<memref<i64>>
      %new = memref.alloc() : memref<i64>
      memref.store %x, %new[] : memref<i64>
      memref.store %new, %kept[] : memref<memref<i64>>
      return
    }
    func.func @get() -> memref<i64> {
      %kept = memref.get_global @kept : memref<memref<i64>>
      %old = memref.load %kept[] : memref<memref<i64>>
      return %old : memref<i64>
    }""")
    module.keep(5)
    assert [int(module.get()) for _ in range(3)] == [5, 5, 5]
