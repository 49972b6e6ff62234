"""Whole models, from the folder that benchmarks/fetch.sh fills."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.peers.models.case import Array, Case, random


class Network(NamedTuple):
    file: str
    arguments: Callable[[], list[Array]]
    tolerance: float = 1e-4


def answer_file(folder: Path, name: str) -> Path:
    return folder / f"{name}.answer.npy"


def _tokens(sentences: int, length: int) -> list[Array]:
    shape = sentences, length
    mask = np.broadcast_to(np.arange(length) < length * 3 // 4, shape)
    words = np.random.default_rng(0).integers(1000, 20000, shape)
    return [words, mask.astype(np.int64, order="C"), np.zeros(shape, np.int64)]


NETWORKS = {
    "resnet18": Network("resnet18", lambda: [random(1, 3, 224, 224)]),
    "minilm": Network("minilm", partial(_tokens, 1, 128)),
    "minilm-dynamic": Network("minilm_dynamic", partial(_tokens, 16, 16)),
    # One rounding that falls the other way moves an activation by a whole step.
    "minilm-int8": Network("minilm_int8", partial(_tokens, 1, 128), tolerance=0.1),
    "whisper-tiny": Network("whisper_tiny", lambda: [random(1, 80, 3000)], 1e-3),
}


def load_network(name: str, folder: Path) -> Case:
    network = NETWORKS[name]
    stem = folder / network.file
    compiled = stem.with_suffix(".vmfb")
    return Case(
        network.arguments(),
        partial(np.load, answer_file(folder, name)),
        stem.with_suffix(".mlir"),
        stem.with_suffix(".onnx"),
        compiled if compiled.exists() else None,
        tolerance=network.tolerance,
    )
