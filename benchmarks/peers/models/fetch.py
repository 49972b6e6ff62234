"""Downloads the models, and writes each as ONNX, as linalg and as IREE's code.

Usage, with the Python that fetch.sh has set up: fetch.py FOLDER
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnxruntime.tools.onnx_model_utils import fix_output_shapes, make_dim_param_fixed
from safetensors.numpy import load_file

from benchmarks.peers.models import graphs
from benchmarks.peers.models.networks import NETWORKS, answer_file

_RESNET = "timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf"
_MINILM = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_WHISPER = "openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"

_TO_LINALG = (
    "builtin.module(torch-onnx-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline)"
)
#: IREE's fastest settings for these models. Its stack limit would refuse some.
_IREE = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-opt-data-tiling",
    "--iree-global-opt-use-im2col-for-convs",
    "--iree-llvmcpu-stack-allocation-limit=1048576",
)
_FOR_IREE = ("resnet18", "minilm", "whisper_tiny")


def _download(source: tuple[str, str], file: str) -> str:
    return str(hf_hub_download(source[0], file, revision=source[1]))


def _for_one_sentence(model: Any) -> Any:
    make_dim_param_fixed(model.graph, "batch_size", 1)
    make_dim_param_fixed(model.graph, "sequence_length", 128)
    fix_output_shapes(model)
    return model


def _models() -> Iterator[tuple[str, Any]]:
    resnet, whisper = (
        load_file(_download(each, "model.safetensors")) for each in (_RESNET, _WHISPER)
    )
    yield "resnet18", graphs.resnet18(resnet)
    yield "whisper_tiny", graphs.whisper_encoder(whisper)
    minilm = onnx.load(_download(_MINILM, "onnx/model.onnx"))
    yield "minilm_dynamic", minilm
    yield "minilm", _for_one_sentence(minilm)
    quantised = onnx.load(_download(_MINILM, "onnx/model_quantized.onnx"))
    yield "minilm_int8", _for_one_sentence(quantised)


def _run(tool: str, *arguments: object) -> None:
    command = [Path(sys.executable).with_name(tool), *arguments]
    subprocess.run(list(map(str, command)), check=True)


def main(folder: Path) -> None:
    for name, model in _models():
        print(name, flush=True)
        source, torch, linalg, code = (
            folder / f"{name}.{kind}" for kind in ("onnx", "torch.mlir", "mlir", "vmfb")
        )
        onnx.save(model, source)
        _run("iree-import-onnx", source, "--opset-version=17", "-o", torch)
        _run("iree-opt", torch, f"--pass-pipeline={_TO_LINALG}", "-o", linalg)
        torch.unlink()
        if name in _FOR_IREE:
            _run("iree-compile", linalg, *_IREE, "-o", code)

    # The answers come from the graphs as they are written.
    plain = onnxruntime.SessionOptions()
    plain.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    for name, network in NETWORKS.items():
        session = onnxruntime.InferenceSession(folder / f"{network.file}.onnx", plain)
        inputs = (each.name for each in session.get_inputs())
        feed = dict(zip(inputs, network.arguments(), strict=True))
        np.save(answer_file(folder, name), session.run(None, feed)[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
