"""ONNX graphs for the models that are published as weights alone."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from benchmarks.peers.models.case import Array

Weights = dict[str, Array]


class Graph:
    """Collects ops, whose inputs are the names of values, or constant arrays."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, kind: str, *inputs: str | Array, **attributes: object) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        result = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(
            numpy_helper.from_array(np.array(array, order="C"), name)
        )
        return name

    def finish(self, inputs: dict[str, tuple[int, ...]], opset: int = 17) -> Any:
        """Returns a model whose result is that of the last op."""
        describe = helper.make_tensor_value_info
        graph = helper.make_graph(
            self._nodes,
            "main",
            [describe(x, onnx.TensorProto.FLOAT, inputs[x]) for x in inputs],
            [describe(self._nodes[-1].output[0], onnx.TensorProto.FLOAT, None)],
            self._constants,
        )
        imports = [helper.make_opsetid("", opset)]
        model = helper.make_model(graph, opset_imports=imports, ir_version=9)
        return onnx.shape_inference.infer_shapes(model)


def resnet18(weights: Weights) -> Any:
    op = Graph()

    def convolve(x: str, conv: str, norm: str, stride: int = 1) -> str:
        """With its batch normalisation folded in, as exporters do."""
        w = weights[f"{conv}.weight"]
        gain = weights[f"{norm}.weight"] / np.sqrt(
            weights[f"{norm}.running_var"] + 1e-5
        )
        bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        scaled, pads = w * gain.reshape(-1, 1, 1, 1), [w.shape[-1] // 2] * 4
        return op("Conv", x, scaled, bias, strides=[stride, stride], pads=pads)

    x = op("Relu", convolve("image", "conv1", "bn1", 2))
    x = op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
    for block in (f"layer{stage}.{index}." for stage in "1234" for index in "01"):
        shrinks = f"{block}downsample.0.weight" in weights
        y = op("Relu", convolve(x, f"{block}conv1", f"{block}bn1", 1 + shrinks))
        y = convolve(y, f"{block}conv2", f"{block}bn2")
        if shrinks:
            x = convolve(x, f"{block}downsample.0", f"{block}downsample.1", 2)
        x = op("Relu", op("Add", y, x))
    x = op("Flatten", op("GlobalAveragePool", x))
    op("Gemm", x, weights["fc.weight"], weights["fc.bias"], transB=1)
    return op.finish({"image": (1, 3, 224, 224)})


def whisper_encoder(all_weights: Weights) -> Any:
    weights = {x.removeprefix("model.encoder."): all_weights[x] for x in all_weights}
    op = Graph()
    frames, width = weights["embed_positions.weight"].shape
    head = 64

    def number(value: float) -> Array:
        return np.array(value, np.float32)

    def parameters(name: str) -> tuple[Array, Array]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def gelu(x: str) -> str:
        twice = op("Add", op("Erf", op("Div", x, number(2**0.5))), number(1))
        return op("Mul", op("Mul", x, twice), number(0.5))

    def linear(x: str, name: str) -> str:
        y = op("MatMul", x, weights[f"{name}.weight"].T)
        bias = weights.get(f"{name}.bias")
        return y if bias is None else op("Add", bias, y)

    def heads(x: str, name: str, order: list[int]) -> str:
        split = op("Reshape", linear(x, name), np.array([1, frames, -1, head]))
        return op("Transpose", split, perm=order)

    def attend(x: str, name: str) -> str:
        queries = op(
            "Mul", heads(x, f"{name}.q_proj", [0, 2, 1, 3]), number(head**-0.5)
        )
        scores = op("MatMul", queries, heads(x, f"{name}.k_proj", [0, 2, 3, 1]))
        values = heads(x, f"{name}.v_proj", [0, 2, 1, 3])
        y = op(
            "Transpose", op("MatMul", op("Softmax", scores), values), perm=[0, 2, 1, 3]
        )
        return linear(
            op("Reshape", y, np.array([1, frames, width])), f"{name}.out_proj"
        )

    x = gelu(op("Conv", "spectrum", *parameters("conv1"), pads=[1, 1]))
    x = gelu(op("Conv", x, *parameters("conv2"), pads=[1, 1], strides=[2]))
    x = op("Add", op("Transpose", x, perm=[0, 2, 1]), weights["embed_positions.weight"])
    for layer in (f"layers.{index}." for index in range(4)):
        y = op("LayerNormalization", x, *parameters(f"{layer}self_attn_layer_norm"))
        x = op("Add", x, attend(y, f"{layer}self_attn"))
        y = op("LayerNormalization", x, *parameters(f"{layer}final_layer_norm"))
        x = op("Add", x, linear(gelu(linear(y, f"{layer}fc1")), f"{layer}fc2"))
    op("LayerNormalization", x, *parameters("layer_norm"))
    return op.finish({"spectrum": (1, 80, 2 * frames)})
