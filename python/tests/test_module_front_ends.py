"""What front ends emit, against NumPy and ml_dtypes."""

import sys
import warnings

import ml_dtypes
import numpy as np
import pytest

import tpal

pytestmark = pytest.mark.filterwarnings("error::tpal.errors.CompileWarning")

NARROW = {
    name: np.dtype(getattr(ml_dtypes, f"float{name[1]}_{name[2:].lower()}"))
    for name in (
        *("f8E4M3FN", "f8E5M2", "f8E4M3", "f8E3M4", "f8E4M3FNUZ", "f8E5M2FNUZ"),
        *("f8E4M3B11FNUZ", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"),
    )
}


def unary(name, op, source, target):
    return f"""
      func.func @{name}(%x: tensor<?x{source}>) -> tensor<?x{target}> {{
        %r = {op} %x : tensor<?x{source}> to tensor<?x{target}>
        return %r : tensor<?x{target}>
      }}"""


def assert_same_floats(actual, expected):
    assert actual.dtype == expected.dtype
    actual, expected = actual.astype(float), expected.astype(float)
    np.testing.assert_array_equal(actual, expected)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("name", NARROW)
def test_narrow_floats(name):
    dtype, type = NARROW[name], f"tensor<?x{name}>"
    module = tpal.compile(
        unary("widen", "arith.extf", name, "f32")
        + unary("round", "arith.truncf", "f32", name)
        + unary("round_double", "arith.truncf", "f64", name)
        + f"""func.func @multiply(%x: {type}, %y: {type}) -> {type} {{
          %r = arith.mulf %x, %y : {type}
          return %r : {type}
        }}"""
    )
    every = np.arange(2 ** int(name[1]), dtype=np.uint8).view(dtype)
    with warnings.catch_warnings(action="ignore"):
        values = every.astype(np.float32)
        assert_same_floats(module.widen(every), values)

        # Each value, each tie between two, and their neighbours.
        steps = np.unique(values[np.isfinite(values)])
        ties = np.append(steps[:-1] + np.diff(steps) / 2, steps[-1] * 1.25)
        near = [np.nextafter(ties, limit) for limit in (-np.inf, np.inf)]
        inputs = np.concatenate([values, ties, *near, [np.inf]], dtype=np.float32)
        x, y = (each.ravel() for each in np.meshgrid(every, every))
        product = x.astype(np.float32) * y.astype(np.float32)
        if name == "f8E8M0FNU":
            # It has no zero, and ml_dtypes rounds an f32's subnormals up.
            inputs = inputs[~(inputs < 2.0**-126) | (inputs == 2.0**-127)]
            x, y, product = (each[product >= 2.0**-127] for each in (x, y, product))
        assert_same_floats(module.round(inputs), inputs.astype(dtype))
        assert_same_floats(
            module.round_double(inputs.astype(float)), inputs.astype(dtype)
        )
        assert_same_floats(module.multiply(x, y), product.astype(dtype))


def test_a_double_is_rounded_once():
    narrow = tpal.compile(unary("f", "arith.truncf", "f64", "f8E4M3FN")).f
    assert narrow(np.array([1.0625 + 2.0**-40])).astype(float).tolist() == [1.125]


def test_block_scaled_weights():
    widen = tpal.compile("""
      func.func @f(%x: tensor<?xf4E2M1FN>, %s: tensor<?xf8E8M0FNU>) -> tensor<?xf32> {
        %r = arith.scaling_extf %x, %s
            : tensor<?xf4E2M1FN>, tensor<?xf8E8M0FNU> to tensor<?xf32>
        return %r : tensor<?xf32>
      }""").f
    weights = np.array([0.5, -6, 3], NARROW["f4E2M1FN"])
    scales = np.array([4, 0.25, 1], NARROW["f8E8M0FNU"])
    assert widen(weights, scales).tolist() == [2, -1.5, 3]


BFLOAT16 = """
func.func @scale(%x: memref<?xbf16>, %by: bf16) -> bf16 {
  linalg.map outs(%x : memref<?xbf16>) (%old: bf16) {
    %new = arith.mulf %old, %by : bf16
    linalg.yield %new : bf16
  }
  return %by : bf16
}"""


def test_bfloat16_arrays_and_scalars():
    scale = tpal.compile(BFLOAT16).scale
    x = np.linspace(-9, 9, 50).astype(ml_dtypes.bfloat16)
    expected = x.copy()
    for by in 1.7, ml_dtypes.bfloat16(-0.3):
        assert scale(x[::2], by) == float(ml_dtypes.bfloat16(by))
        expected[::2] *= ml_dtypes.bfloat16(by)
    assert_same_floats(x, expected)
    with pytest.raises(TypeError, match=r"expected the dtype bfloat16 .* not float16"):
        scale(np.ones(3, np.float16), 1)


def test_without_ml_dtypes_a_call_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(TypeError, match="pip install --upgrade ml_dtypes"):
        tpal.compile(BFLOAT16).scale(None, 1)


def test_a_tosa_layer_is_tiled_without_a_warning(beats):
    module = tpal.compile("""
      func.func @layer(%x: tensor<?x12x12x8xf32>, %w: tensor<16x3x3x8xf32>, %b: tensor<16xf32>)
          -> (tensor<?x5x5x16xf32>, tensor<?x5x5xi32>) {
        %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
        %c = tosa.conv2d %x, %w, %b, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>,
            pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
            : (tensor<?x12x12x8xf32>, tensor<16x3x3x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>)
            -> tensor<?x10x10x16xf32>
        %r = tosa.clamp %c {min_val = 0.0 : f32, max_val = 40.0 : f32}
            : (tensor<?x10x10x16xf32>) -> tensor<?x10x10x16xf32>
        %p = tosa.max_pool2d %r {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>,
            stride = array<i64: 2, 2>} : (tensor<?x10x10x16xf32>) -> tensor<?x5x5x16xf32>
        %i = tosa.argmax %p {axis = 3 : i32} : (tensor<?x5x5x16xf32>) -> tensor<?x5x5xi32>
        return %p, %i : tensor<?x5x5x16xf32>, tensor<?x5x5xi32>
      }""")  # noqa: E501
    random = np.random.default_rng(0)
    x, w, b = (
        random.integers(-3, 4, shape).astype(np.float32)
        for shape in ((3, 12, 12, 8), (16, 3, 3, 8), 16)
    )
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (1, 2))
    clamped = np.clip(np.einsum("nhwcij,oijc->nhwo", windows, w) + b, 0, 40)
    expected = clamped.reshape(3, 5, 2, 5, 2, 16).max((2, 4))
    pooled, best = module.layer(x, w, b)
    np.testing.assert_array_equal(pooled, expected)
    np.testing.assert_array_equal(best, expected.argmax(3))
    assert "accumulates in registers" in module.report()


def test_quantised_and_unsigned_tensors():
    module = tpal.compile("""
      !q = !quant.uniform<u8:f32, 0.5:10>
      !each = !quant.uniform<i8:f32:0, {0.5, 2.0}>
      func.func @widen(%x: tensor<?x!q>) -> tensor<?xf32> {
        %flipped = tosa.reverse %x {axis = 0 : i32} : (tensor<?x!q>) -> tensor<?x!q>
        %r = quant.dcast %flipped : tensor<?x!q> to tensor<?xf32>
        return %r : tensor<?xf32>
      }
      func.func @narrow(%x: tensor<2x?xf32>) -> tensor<2x?x!each> {
        %r = quant.qcast %x : tensor<2x?xf32> to tensor<2x?x!each>
        return %r : tensor<2x?x!each>
      }
      func.func @relu(%x: tensor<?x!q>) -> (tensor<?x!q>, tensor<1x!q>) {
        %r = tosa.clamp %x {min_val = 10 : ui8, max_val = 200 : ui8}
            : (tensor<?x!q>) -> tensor<?x!q>
        %c = "tosa.const"() {values = dense<200> : tensor<1xui8>} : () -> tensor<1x!q>
        return %r, %c : tensor<?x!q>, tensor<1x!q>
      }
      func.func @pixels(%x: tensor<?xui8>) -> tensor<?xf32> {
        %r = tosa.cast %x : (tensor<?xui8>) -> tensor<?xf32>
        return %r : tensor<?xf32>
      }""")
    bytes = np.array([0, 10, 250], np.uint8)
    assert module.widen(bytes).tolist() == [120, 0, -5]
    assert module.narrow(np.full((2, 1), 6, np.float32)).tolist() == [[12], [3]]
    assert [each.tolist() for each in module.relu(bytes)] == [[10, 10, 200], [200]]
    assert module.pixels(bytes).tolist() == [0, 10, 250]


def test_shapes_and_their_constraints():
    count = tpal.compile("""
      func.func @f(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> index {
        %a = shape.shape_of %x : tensor<?x?xf32> -> !shape.shape
        %b = shape.shape_of %y : tensor<?xf32> -> !shape.shape
        %ok = shape.cstr_broadcastable %a, %b : !shape.shape, !shape.shape
        %r = shape.assuming %ok -> index {
          %both = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape
          %size = shape.num_elements %both : !shape.shape -> !shape.size
          %n = shape.size_to_index %size : !shape.size
          shape.assuming_yield %n : index
        }
        return %r : index
      }""").f
    assert count(np.ones((3, 1), np.float32), np.ones(5, np.float32)) == 15
    with pytest.raises(AssertionError, match="broadcastable"):
        count(np.ones((3, 2), np.float32), np.ones(5, np.float32))


def test_a_stateful_program():
    step = tpal.compile("""
      ml_program.global private mutable @calls(0 : i64) : i64
      ml_program.global private mutable @total : tensor<3xi64>
      ml_program.func @step(%x: tensor<3xi64>) -> (i64, tensor<3xi64>) {
        %one = arith.constant 1 : i64
        %calls = ml_program.global_load @calls : i64
        %more = arith.addi %calls, %one : i64
        ml_program.global_store @calls = %more : i64
        %old = ml_program.global_load @total : tensor<3xi64>
        %new = arith.addi %old, %x : tensor<3xi64>
        ml_program.global_store @total = %new : tensor<3xi64>
        ml_program.return %more, %old : i64, tensor<3xi64>
      }""").step
    results = [step(np.arange(3)) for _ in range(3)]
    assert [(n, old[2]) for n, old in results] == [(1, 0), (2, 2), (3, 4)]


def test_gather_and_scatter(beats):
    module = tpal.compile(
        """
      !table = tensor<?x?x?xf64>
      !at = tensor<?x2xi32>
      func.func @gather(%x: !table, %at: !at) -> tensor<?x1x?x1xf64> {
        %r = tensor.gather %x[%at] gather_dims([0, 2]) : (!table, !at) -> tensor<?x1x?x1xf64>
        return %r : tensor<?x1x?x1xf64>
      }
      func.func @scatter(%rows: tensor<?x?xf64>, %x: !table, %at: !at) -> !table {
        %r = tensor.scatter %rows into %x[%at] scatter_dims([0, 2]) unique
            : (tensor<?x?xf64>, !table, !at) -> !table
        return %r : !table
      }""",  # noqa: E501
        max_strip=1,
    )
    table = np.arange(60.0).reshape(3, 4, 5)
    at = np.array([[2, 4], [0, 1], [1, 1], [0, 0]], np.int32)
    rows = table[at[:, 0], :, at[:, 1]]
    np.testing.assert_array_equal(module.gather(table, at)[:, 0, :, 0], rows)
    scattered = module.scatter(-rows, table, at)
    table[at[:, 0], :, at[:, 1]] *= -1
    np.testing.assert_array_equal(scattered, table)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (2, 3), (4, 9)])
def test_packing_with_dynamic_tiles(rows, columns):
    module = tpal.compile("""
      !plain = tensor<?x?xi64>
      !packed = tensor<?x?x?x?xi64>
      func.func @pack(%x: !plain, %y: !packed, %r: index, %c: index) -> !packed {
        %pad = arith.constant -1 : i64
        %p = linalg.pack %x padding_value(%pad : i64) outer_dims_perm = [1, 0]
            inner_dims_pos = [0, 1] inner_tiles = [%r, %c] into %y : !plain -> !packed
        return %p : !packed
      }
      func.func @unpack(%y: !packed, %x: !plain, %r: index, %c: index) -> !plain {
        %p = linalg.unpack %y outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
            inner_tiles = [%r, %c] into %x : !packed -> !plain
        return %p : !plain
      }""")
    x = np.arange(35).reshape(5, 7)
    padded = np.pad(x, [(0, -5 % rows), (0, -7 % columns)], constant_values=-1)
    tiled = padded.reshape(-1, rows, padded.shape[1] // columns, columns)
    packed = tiled.transpose(2, 0, 1, 3)
    np.testing.assert_array_equal(module.pack(x, 0 * packed, rows, columns), packed)
    np.testing.assert_array_equal(module.unpack(packed, 0 * x, rows, columns), x)


@pytest.mark.parametrize(
    ("body", "refusal"),
    [
        ("stablehlo.abs %x : tensor<4xf32>", "stablehlo.abs.*lower to linalg or TOSA"),
        ("vector.vscale\n vector.print %r : index", "vectors of a fixed length"),
    ],
)
def test_a_refusal_is_one_message_with_a_way_out(body, refusal):
    with pytest.raises(tpal.errors.CompileError, match=refusal) as raised:
        tpal.compile(f"func.func @f(%x: tensor<4xf32>) {{\n %r = {body}\n return }}")
    assert [each.line for each in raised.value.diagnostics] == [2]
