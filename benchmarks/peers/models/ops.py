"""Single ops. TPAL gets every operand as an argument, weights too."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.harness.tools import ROOT
from benchmarks.peers.models.case import Array, Case, Node, random

_ELEMENTS = {"float32": "f32", "float64": "f64"}


def _type(shape: Sequence[int], dtype: Any = np.float32) -> str:
    sizes = "".join(f"{size}x" for size in shape)
    return f"tensor<{sizes}{_ELEMENTS[np.dtype(dtype).name]}>"


def _function(
    arguments: Sequence[Array], shape: Sequence[int], body: str, first: str = "0.0"
) -> str:
    """`body` makes %y from %a0 and so on, and from %empty or %filled, of type !y."""
    dtype = arguments[0].dtype
    parameters = (f"%a{i}: {_type(x.shape, dtype)}" for i, x in enumerate(arguments))
    return f"""
    !y = {_type(shape, dtype)}
    func.func @f({", ".join(parameters)}) -> !y {{
      %first = arith.constant {first} : {_ELEMENTS[dtype.name]}
      %empty = tensor.empty() : !y
      %filled = linalg.fill ins(%first : {_ELEMENTS[dtype.name]})
          outs(%empty : !y) -> !y
      {body}
      return %y : !y
    }}"""


def _named(
    op: str, a: Array, b: Array, shape: Sequence[int], first: str = "0.0"
) -> str:
    types = f"{_type(a.shape, a.dtype)}, {_type(b.shape, b.dtype)}"
    body = f"%y = linalg.{op} ins(%a0, %a1 : {types}) outs(%filled : !y) -> !y"
    return _function([a, b], shape, body, first)


def _matmul(*sizes: int, dtype: Any = np.float32) -> Case:
    *batch, m, k, n = sizes
    a, b = random(*batch, m, k, dtype=dtype), random(*batch, k, n, dtype=dtype)
    mlir = _named("batch_matmul" if batch else "matmul", a, b, (*batch, m, n))
    node = Node("MatMul", [a, b]) if dtype == np.float32 else None
    return Case([a, b], lambda: a @ b, mlir, node, is_blas=True)


def _matmul_transposed(m: int, k: int, n: int) -> Case:
    a, b = random(m, k), random(n, k)
    maps = (f"affine_map<(m, n, k) -> ({each})>" for each in ("m, k", "n, k", "m, n"))
    op = f"matmul indexing_maps = [{', '.join(maps)}]"
    return Case([a, b], lambda: a @ b.T, _named(op, a, b, (m, n)), is_blas=True)


def _linear(batch: int, m: int, k: int, n: int) -> Case:
    """As torch-mlir writes it."""
    x, w, wide = random(batch, m, k), random(k, n), _type((batch, k, n))
    body = f"""
      %room = tensor.empty() : {wide}
      %w = linalg.broadcast ins(%a1 : {_type(w.shape)}) outs(%room : {wide})
          dimensions = [0]
      %y = linalg.batch_matmul ins(%a0, %w : {_type(x.shape)}, {wide})
          outs(%filled : !y) -> !y"""
    mlir = _function([x, w], (batch, m, n), body)
    return Case([x, w], lambda: x @ w, mlir, Node("MatMul", [x], [w]))


def _image(channels: int, size: int, taps: int, stride: int) -> tuple[Array, Array]:
    """Returns an image that is padded already, and the windows of its results."""
    side = (size - 1) * stride + taps
    x = random(1, channels, side, side)
    return x, sliding_window_view(x, (taps, taps), (2, 3))[:, :, ::stride, ::stride]


def _strided(op: str, stride: int) -> str:
    return f"{op} {{strides = dense<{stride}> : tensor<2xi64>}}"


def _convolution(
    channels: int, filters: int, size: int, taps: int, stride: int
) -> Case:
    x, windows = _image(channels, size, taps, stride)
    w = random(filters, channels, taps, taps)
    return Case(
        [x, w],
        lambda: np.einsum("nchwij,fcij->nfhw", windows, w, optimize=True),
        _named(_strided("conv_2d_nchw_fchw", stride), x, w, (1, filters, size, size)),
        Node("Conv", [x], [w], {"strides": [stride, stride]}),
    )


def _convolution_nhwc(
    channels: int, filters: int, size: int, taps: int, stride: int
) -> Case:
    nchw = _convolution(channels, filters, size, taps, stride)
    assert isinstance(nchw.onnx, Node)
    to_nhwc = partial(np.transpose, axes=(0, 2, 3, 1))
    x, w = to_nhwc(nchw.arguments[0]).copy(), nchw.arguments[1].transpose(2, 3, 1, 0)
    return Case(
        [x, w.copy()],
        lambda: to_nhwc(nchw.answer()),
        _named(_strided("conv_2d_nhwc_hwcf", stride), x, w, (1, size, size, filters)),
        replace(nchw.onnx, to_our_layout=to_nhwc),
    )


def _depthwise(channels: int, size: int) -> Case:
    (x, windows), w = _image(channels, size, 3, 1), random(channels, 3, 3)
    return Case(
        [x, w],
        lambda: np.einsum("nchwij,cij->nchw", windows, w),
        _named("depthwise_conv_2d_nchw_chw", x, w, (1, channels, size, size)),
        Node("Conv", [x], [w[:, None]], {"group": channels}),
    )


def _max_pool(channels: int, size: int) -> Case:
    (x, windows), window = _image(channels, size, 3, 2), random(3, 3)
    op, shape = _strided("pooling_nchw_max", 2), (1, channels, size, size)
    return Case(
        [x, window],
        lambda: windows.max((4, 5)),
        _named(op, x, window, shape, first="0xFF800000"),
        Node("MaxPool", [x], [], {"kernel_shape": [3, 3], "strides": [2, 2]}),
    )


def _softmax(*shape: int) -> Case:
    x = random(*shape)
    body = "%y = linalg.softmax dimension(1) ins(%a0 : !y) outs(%empty : !y) -> !y"
    return Case(
        [x],
        lambda: np.exp(x) / np.exp(x).sum(1, keepdims=True),
        _function([x], shape, body),
        Node("Softmax", [x]),
    )


def _layer_norm(rows: int, columns: int) -> Case:
    x, scale, shift = random(rows, columns), random(columns), -random(columns)
    each, row = _type([rows]), _type([columns])

    def spread(name: str, source: str, along: int) -> str:
        types = f"ins({source}) outs(%empty : !y)"
        return f"%{name} = linalg.broadcast {types} dimensions = [{along}]"

    def average(name: str, source: str) -> str:
        return f"""%{name}.sum = linalg.reduce {{arith.addf}} ins({source} : !y)
            outs(%zeros : {each}) dimensions = [1]
        %{name} = arith.divf %{name}.sum, %count : {each}"""

    body = f"""
      %room = tensor.empty() : {each}
      %zeros = linalg.fill ins(%first : f32) outs(%room : {each}) -> {each}
      %count = arith.constant dense<{columns}.0> : {each}
      %epsilon = arith.constant dense<1.0e-5> : {each}
      {average("mean", "%a0")}
      {spread("means", f"%mean : {each}", 1)}
      %centred = arith.subf %a0, %means : !y
      %squares = arith.mulf %centred, %centred : !y
      {average("variance", "%squares")}
      %safe = arith.addf %variance, %epsilon : {each}
      %inverse = math.rsqrt %safe : {each}
      {spread("inverses", f"%inverse : {each}", 1)}
      {spread("scales", f"%a1 : {row}", 0)}
      {spread("shifts", f"%a2 : {row}", 0)}
      %normal = arith.mulf %centred, %inverses : !y
      %scaled = arith.mulf %normal, %scales : !y
      %y = arith.addf %scaled, %shifts : !y"""

    def answer() -> Array:
        centred = x - x.mean(1, keepdims=True)
        return np.asarray(centred / np.sqrt(x.var(1)[:, None] + 1e-5) * scale + shift)

    mlir = _function([x, scale, shift], x.shape, body)
    return Case(
        [x, scale, shift], answer, mlir, Node("LayerNormalization", [x], [scale, shift])
    )


def _elementwise(kind: str, body: str, function: Callable[[float], float]) -> Case:
    x = random(1024, 768)
    answer = partial(np.vectorize(function), x)
    return Case([x], answer, _function([x], x.shape, body), Node(kind, [x]))


_GELU = """
      %half = arith.constant dense<0.5> : !y
      %one = arith.constant dense<1.0> : !y
      %root = arith.constant dense<0.70710678> : !y
      %scaled = arith.mulf %a0, %root : !y
      %erf = math.erf %scaled : !y
      %twice = arith.addf %erf, %one : !y
      %halved = arith.mulf %a0, %half : !y
      %y = arith.mulf %halved, %twice : !y"""


def _transpose(shape: Sequence[int], order: Sequence[int]) -> Case:
    x = random(*shape)
    body = f"""%y = linalg.transpose ins(%a0 : {_type(shape)}) outs(%empty : !y)
        permutation = {list(order)}"""
    mlir = _function([x], x.transpose(order).shape, body)
    node = Node("Transpose", [x], [], {"perm": order})
    return Case([x], lambda: x.transpose(order), mlir, node)


def perceptron() -> Case:
    """A whole network that needs nothing fetched."""
    x, widths = random(256, 784), (784, 1024, 512, 10)
    weights = [random(*shape) / 16 for shape in pairwise(widths)]

    def answer() -> Array:
        scores = np.exp(np.tanh(np.tanh(x @ weights[0]) @ weights[1]) @ weights[2])
        return np.asarray(scores / scores.sum(1, keepdims=True))

    mlir = ROOT / "benchmarks/programs/perceptron.mlir"
    return Case([x, *weights], answer, mlir, is_blas=True)


def _name(kind: str, sizes: Sequence[int]) -> str:
    return f"{kind}-{'x'.join(map(str, sizes))}"


_PRODUCTS = [
    (256, 256, 256),
    (1024, 1024, 1024),
    (128, 384, 1536),
    (8, 2048, 2048),
    (1, 2048, 2048),
    (2048, 2048, 8),
]
#: Channels, filters, the result's side, taps and stride.
_LAYERS = [(64, 64, 56, 3, 1), (512, 512, 7, 3, 1), (3, 64, 112, 7, 2)]

_FAMILIES: list[tuple[str, Callable[..., Case], Sequence[Sequence[int]]]] = [
    ("matmul-f32", _matmul, [*_PRODUCTS, (12, 128, 32, 128), (16, 512, 64, 512)]),
    ("matmul-f64", partial(_matmul, dtype=np.float64), _PRODUCTS),
    ("matmul-transposed", _matmul_transposed, [(128, 384, 1536), (1, 2048, 2048)]),
    ("linear", _linear, [(1, 128, 384, 1536), (16, 16, 384, 1536)]),
    ("conv-nchw", _convolution, _LAYERS),
    ("conv-nhwc", _convolution_nhwc, _LAYERS),
    ("depthwise", _depthwise, [(144, 56)]),
    ("max-pool", _max_pool, [(64, 56)]),
    ("softmax", _softmax, [(1024, 768)]),
    ("layer-norm", _layer_norm, [(1024, 768)]),
]

OPS: dict[str, Callable[[], Case]] = {
    **{
        _name(kind, sizes): partial(make, *sizes)
        for kind, make, shapes in _FAMILIES
        for sizes in shapes
    },
    "gelu": lambda: _elementwise(
        "Gelu", _GELU, lambda x: x / 2 * (1 + math.erf(x / math.sqrt(2)))
    ),
    "tanh": lambda: _elementwise("Tanh", "%y = math.tanh %a0 : !y", math.tanh),
    "exp": lambda: _elementwise("Exp", "%y = math.exp %a0 : !y", math.exp),
    **{
        _name("transpose", shape): partial(_transpose, shape, order)
        for shape, order in [
            ((2048, 2048), (1, 0)),
            ((1000, 1000), (1, 0)),
            ((8, 128, 12, 32), (0, 2, 3, 1)),
        ]
    },
}
