"""A module gives the serial answer or raises, whatever it is called with."""

import itertools
import re
import threading
import warnings

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import tpal

SHAPES = """
!v = tensor<?xf64>
!m = tensor<?x?xf64>
!rows = memref<?x?xf64, strided<[?, ?], offset: ?>>
!line = memref<?xf64, strided<[?], offset: ?>>
func.func @add(%x: !v, %y: !v) -> !v {
  %r = linalg.add ins(%x, %y : !v, !v) outs(%y : !v) -> !v
  return %r : !v
}
func.func @addf(%x: !v, %y: !v) -> !v {
  %r = arith.addf %x, %y : !v
  return %r : !v
}
func.func @tosa(%x: !v, %y: !v) -> !v {
  %r = tosa.add %x, %y : (!v, !v) -> !v
  return %r : !v
}
func.func @matmul(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
  linalg.matmul ins(%a, %b : memref<?x?xf64>, memref<?x?xf64>)
      outs(%c : memref<?x?xf64>)
  return
}
func.func @conv(%x: !v, %w: !v, %y: !v) -> !v {
  %r = linalg.conv_1d ins(%x, %w : !v, !v) outs(%y : !v) -> !v
  return %r : !v
}
func.func @reverse(%x: !v, %y: !v) -> !v {
  %r = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [affine_map<(i) -> (3 - i)>, affine_map<(i) -> (i)>]}
      ins(%x : !v) outs(%y : !v) {
  ^bb0(%a: f64, %b: f64):
    linalg.yield %a : f64
  } -> !v
  return %r : !v
}
func.func @softmax(%x: !v, %y: !v) -> !v {
  %r = linalg.softmax dimension(0) ins(%x : !v) outs(%y : !v) -> !v
  return %r : !v
}
func.func @copy(%x: memref<?xf64>, %y: memref<?xf64>) {
  memref.copy %x, %y : memref<?xf64> to memref<?xf64>
  return
}
func.func @cast(%x: !v) -> tensor<4xf64> {
  %r = tensor.cast %x : !v to tensor<4xf64>
  return %r : tensor<4xf64>
}
func.func @rank(%x: memref<*xf64>) -> memref<?xf64> {
  %r = memref.cast %x : memref<*xf64> to memref<?xf64>
  return %r : memref<?xf64>
}
func.func @dense(%x: !line) -> memref<?xf64> {
  %r = memref.cast %x : !line to memref<?xf64>
  return %r : memref<?xf64>
}
func.func @collapse(%x: !rows) -> !line {
  %r = memref.collapse_shape %x [[0, 1]] : !rows into !line
  return %r : !line
}
func.func @expand(%x: !v, %n: index) -> tensor<?x2xf64> {
  %r = tensor.expand_shape %x [[0, 1]] output_shape [%n, 2] : !v into tensor<?x2xf64>
  return %r : tensor<?x2xf64>
}
func.func @reshape(%x: !v, %shape: tensor<2xi64>) -> !m {
  %r = tensor.reshape %x(%shape) : (!v, tensor<2xi64>) -> !m
  return %r : !m
}
func.func @concat(%x: !m, %y: !m) -> !m {
  %r = tensor.concat dim(0) %x, %y : (!m, !m) -> !m
  return %r : !m
}
func.func @pad(%x: !v, %n: index) -> !v {
  %zero = arith.constant 0.0 : f64
  %r = tensor.pad %x low[%n] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f64
  } : !v to !v
  return %r : !v
}
func.func @extract(%x: !v, %at: index) -> tensor<2xf64> {
  %r = tensor.extract_slice %x[%at] [2] [1] : !v to tensor<2xf64>
  return %r : tensor<2xf64>
}
func.func @insert(%x: !v, %y: !v, %n: index) -> !v {
  %r = tensor.insert_slice %x into %y[0] [%n] [1] : !v into !v
  return %r : !v
}
func.func @pack(%x: !v, %y: tensor<?x2xf64>) -> tensor<?x2xf64> {
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [2] into %y
      : !v -> tensor<?x2xf64>
  return %r : tensor<?x2xf64>
}
func.func @gather(%x: !v, %at: tensor<?x1xi64>) -> !v {
  %r = tensor.gather %x[%at] gather_dims([0]) : (!v, tensor<?x1xi64>) -> !v
  return %r : !v
}
func.func @empty(%n: index, %m: index) -> !m {
  %r = tensor.empty(%n, %m) : !m
  return %r : !m
}
"""


@pytest.fixture(scope="module")
def shapes():
    return tpal.compile(SHAPES)


def ones(*shapes):
    return tuple(np.ones(shape) for shape in shapes)


# A function, arguments that fit, arguments that do not, and a part of the message.
MISMATCHES = [
    (
        "add",
        ones(3, 3),
        ones(10**6, 3),
        "'linalg.add' cannot take operands of the shapes [1000000], [3], [3]",
    ),
    ("add", ones(0, 0), ones(3, 6), "[3], [6], [6]"),
    ("addf", ones(3, 3), ones(3, 1), "'arith.addf' cannot take"),
    ("tosa", ones(3, 1), ones(3, 2), "'tosa.add' cannot take"),
    (
        "matmul",
        ones((2, 3), (3, 2), (2, 2)),
        ones((2, 3), (5, 2), (2, 2)),
        "[2, 3], [5, 2], [2, 2]",
    ),
    ("conv", ones(5, 3, 3), ones(5, 3, 4), "'linalg.conv_1d'"),
    ("conv", ones(0, 3, 0), ones(0, 1, 1), "[0], [1], [1]"),
    ("reverse", ones(4, 4), ones(9, 5), "[9], [5]"),
    ("reverse", ones(4, 1), ones(3, 1), "[3], [1]"),
    ("softmax", ones(3, 3), ones(3, 2), "'linalg.softmax'"),
    ("copy", ones(3, 3), ones(3, 2), "'memref.copy'"),
    ("cast", ones(4), ones(3), "shape [3] for a result of the shape [4]"),
    ("rank", ones(4), ones((2, 2)), "rank 1, not 2"),
    ("dense", ones(4), (np.ones(8)[::2],), "strides [2]"),
    (
        "collapse",
        (np.ones((4, 4))[:, ::2],),
        (np.ones((4, 4))[:, :2],),
        "strides [4, 1]",
    ),
    ("expand", (*ones(6), 3), (*ones(6), 4), "[6] into [4, 2]"),
    (
        "reshape",
        (*ones(6), np.array([2, 3])),
        (*ones(6), np.array([-2, -3])),
        "[6] into [-2, -3]",
    ),
    ("concat", ones((1, 2), (3, 2)), ones((1, 2), (1, 3)), "'tensor.concat'"),
    ("pad", (*ones(3), 1), (*ones(3), -1), "by [-1] and [0]"),
    ("extract", (*ones(3), 1), (*ones(3), 2), "[2] at [2] in the shape [3]"),
    ("insert", (*ones(2, 3), 2), (*ones(3, 3), 2), "an operand of the shape [3]"),
    ("pack", ones(4, (2, 2)), ones(5, (2, 2)), "[5] in [2, 2]"),
    (
        "gather",
        (*ones(3), np.array([[2]])),
        (*ones(3), np.array([[3]])),
        "'tensor.gather' has a slice",
    ),
    ("empty", (0, 2), (-1, 2), "shape [-1, 2]"),
    ("empty", (2, 2), (2**32, 2**32), "shape [4294967296, 4294967296]"),
]


@pytest.mark.parametrize(("name", "fitting", "wrong", "message"), MISMATCHES)
def test_shapes_that_disagree(shapes, name, fitting, wrong, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        shapes[name](*wrong)
    shapes[name](*fitting)


OVERLAPS = """
!m = memref<?x?xi64, strided<[?, ?], offset: ?>>
func.func @add(%x: !m, %y: !m) {
  linalg.add ins(%x, %y : !m, !m) outs(%y : !m)
  return
}
func.func @matmul(%a: !m, %b: !m, %c: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  return
}
func.func @overlap(%x: !m, %y: !m) -> i1 {
  %shared = tpal.overlap %x, %y : !m, !m
  return %shared : i1
}
func.func @softmax(%x: memref<?xf64>, %y: memref<?xf64>) {
  linalg.softmax dimension(0) ins(%x : memref<?xf64>) outs(%y : memref<?xf64>)
  return
}
"""


@pytest.fixture(scope="module")
def overlaps():
    return tpal.compile(OVERLAPS, max_strip=2)


def random_layouts(count, shape):
    """Yields functions that make views of 600 elements, with any strides."""
    random = np.random.default_rng(0)
    for _ in range(count):
        start = random.integers(280, 320)
        strides = 8 * random.choice([-20, -3, -1, 0, 1, 1, 2, 7, 20, 20], 2)
        yield lambda memory, a=start, s=strides: as_strided(memory[a:], shape, s)


def test_overlapping_operands_give_the_serial_answer(overlaps, beats):
    layouts = list(random_layouts(12, (9, 9)))
    for input, output in itertools.product(layouts, repeat=2):
        ours, serial = np.arange(600), np.arange(600)
        overlaps.add(input(ours), output(ours))
        overlaps.matmul(input(ours), layouts[0](ours), output(ours))
        x, y, z = input(serial), layouts[0](serial), output(serial)
        with warnings.catch_warnings(action="ignore"):
            for index in np.ndindex(9, 9):
                z[index] += x[index]
            for i, j, k in np.ndindex(9, 9, 9):
                z[i, j] += x[i, k] * y[k, j]
        np.testing.assert_array_equal(ours, serial)


def test_the_overlap_test_is_exact(overlaps):
    memory = np.arange(600)
    views = [layout(memory) for layout in random_layouts(60, (3, 4))]
    for x, y in itertools.product(views, repeat=2):
        assert overlaps.overlap(x, y) == np.shares_memory(x, y)


@pytest.mark.parametrize(
    "parts",
    ["m, m", "m[:, :50], m[:, 50:]", "m[::2], m[1::2]", "m[:, ::2], m[:, 1::2]"],
)
def test_parts_of_one_array_stay_parallel(overlaps, parts, beats):
    x, y = eval(parts, {"m": np.ones((100, 100), int)})
    # The serial loops would take beats too, but promote nothing.
    overlaps.add(x, y)
    assert (y == 2).all()


def test_a_softmax_refuses_a_partial_overlap(overlaps):
    x = np.zeros(4)
    overlaps.softmax(x, x)
    assert x.tolist() == [0.25] * 4
    with pytest.raises(ValueError, match="is its input, or is apart"):
        overlaps.softmax(x[1:], x[:-1])


DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]


@pytest.fixture(scope="module")
def divisions():
    bodies = {op: f"%r = arith.{op} %a, %b : i64" for op in DIVISIONS}
    bodies["llvm"] = "%r = llvm.sdiv %a, %b : i64"
    bodies["power"] = "%r = math.ipowi %a, %b : i64"
    bodies["vector"] = """
      %v = vector.from_elements %a, %a, %a, %b : vector<2x2xi64>
      %q = arith.divui %v, %v : vector<2x2xi64>
      %r = vector.extract %q[1, 1] : i64 from vector<2x2xi64>"""
    for name, op in (
        ("index", "index.remu %i, %j"),
        ("affine", "affine.apply affine_map<()[i, j] -> (i mod j)>()[%i, %j]"),
    ):
        bodies[name] = f"""
          %i = arith.index_cast %a : i64 to index
          %j = arith.index_cast %b : i64 to index
          %k = {op}
          %r = arith.index_cast %k : index to i64"""
    return tpal.compile(
        "".join(
            f"func.func @{name}(%a: i64, %b: i64) -> i64 {{ {body}\n return %r : i64 }}"
            for name, body in bodies.items()
        )
    )


@pytest.mark.parametrize("name", [*DIVISIONS, "llvm", "vector", "index", "affine"])
def test_division_by_zero(divisions, name):
    with pytest.raises(ZeroDivisionError, match="divisor of 0"):
        divisions[name](7, 0)
    assert divisions[name](7, 7) == (not re.search("rem|index|affine", name))


def test_the_other_divisions_that_trap(divisions):
    for name in "divsi", "ceildivsi", "floordivsi", "llvm":
        with pytest.raises(OverflowError, match="least integer by -1"):
            divisions[name](-(2**63), -1)
        assert divisions[name](5, -1) == -5
    assert divisions.remsi(-(2**63), -1) == 0
    with pytest.raises(ZeroDivisionError, match="negative power"):
        divisions.power(0, -1)
    assert divisions.power(0, 0) == 1


def test_a_task_that_divides_by_zero_fails_its_call(beats):
    divide = tpal.compile(
        """func.func @f(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
          %r = arith.divsi %x, %y : tensor<?xi32>
          return %r : tensor<?xi32>
        }""",
        max_strip=2,
    ).f
    x = np.arange(-99, 0, dtype=np.int32)
    assert (divide(x, x) == 1).all()
    with pytest.raises(ZeroDivisionError):
        divide(x, x + 1)


ALLOCAS = """
func.func private @touch(%room: memref<?xi64>, %n: index) -> i64
    attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %count = arith.index_cast %n : index to i64
  linalg.fill ins(%count : i64) outs(%room : memref<?xi64>)
  %first = memref.load %room[%c0] : memref<?xi64>
  return %first : i64
}
func.func @dynamic(%n: index) -> i64 {
  %room = memref.alloca(%n) : memref<?xi64>
  %r = call @touch(%room, %n) : (memref<?xi64>, index) -> i64
  return %r : i64
}
func.func @static(%n: index) -> i64 {
  %huge = memref.alloca() : memref<100000000xi64>
  %room = memref.cast %huge : memref<100000000xi64> to memref<?xi64>
  %r = call @touch(%room, %n) : (memref<?xi64>, index) -> i64
  return %r : i64
}
func.func @piled(%n: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %first = memref.alloca(%c100) : memref<?xi64>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<?xi64> {
    func.call @touch(%old, %n) : (memref<?xi64>, index) -> i64
    %room = memref.alloca(%c100) : memref<?xi64>
    scf.yield %room : memref<?xi64>
  }
  %r = call @touch(%last, %n) : (memref<?xi64>, index) -> i64
  return %r : i64
}
"""


def test_an_alloca_that_does_not_fit_raises():
    module, outcomes = tpal.compile(ALLOCAS), []

    def attempt():
        for function, count in [
            *((module.dynamic, n) for n in (10_000, 2_000_000, 2**59, -1)),
            *((module.piled, n) for n in (10, 10**6)),
            (module.static, 1),
        ]:
            try:
                outcomes.append(function(count))
            except (MemoryError, ValueError) as error:
                outcomes.append(type(error))

    usual = threading.stack_size(4 << 20)
    thread = threading.Thread(target=attempt)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert outcomes == [
        *(10_000, MemoryError, MemoryError, ValueError),
        *(10, MemoryError),
        MemoryError,
    ]


def test_any_byte_but_zero_is_true():
    module = tpal.compile("""
      func.func @widen(%x: tensor<?xi1>) -> tensor<?xi32> {
        %r = arith.extui %x : tensor<?xi1> to tensor<?xi32>
        return %r : tensor<?xi32>
      }
      func.func @lanes(%x: memref<?xi1>) -> i1 {
        %c1 = arith.constant 1 : index
        %flags = vector.load %x[%c1] : memref<?xi1>, vector<8xi1>
        %all = vector.reduction <and>, %flags : vector<8xi1> into i1
        return %all : i1
      }""")
    mask = np.arange(256, dtype=np.uint8).view(bool)
    assert module.widen(mask).tolist() == [0] + [1] * 255
    assert module.lanes(mask) and not module.lanes(mask[::-1][-8:].repeat(2)[7:])


@pytest.mark.parametrize("layout", ["", ", strided<[?], offset: ?>"])
def test_a_strided_array_as_an_unranked_memref(layout):
    module = tpal.compile(f"""
      func.func @bump(%any: memref<*xf64>) {{
        %line = memref.cast %any : memref<*xf64> to memref<?xf64{layout}>
        linalg.add ins(%line, %line : memref<?xf64{layout}>, memref<?xf64{layout}>)
            outs(%line : memref<?xf64{layout}>)
        return
      }}""")
    x = np.arange(6.0)
    module.bump(x[::-2])
    assert x.tolist() == [0, 2, 2, 6, 4, 10]
