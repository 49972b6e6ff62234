"""One computation, in the form that each contender takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Node:
    """An ONNX op. Its weights are constants, which it may pack beforehand."""

    kind: str
    inputs: Sequence[Array]
    weights: Sequence[Array] = ()
    attributes: dict[str, object] = field(default_factory=dict)
    to_our_layout: Callable[[Array], Array] = np.asarray


@dataclass(frozen=True)
class Case:
    arguments: Sequence[Array]
    answer: Callable[[], Array]
    mlir: str | Path
    """With one public function."""
    onnx: Node | Path | None = None
    iree: Path | None = None
    is_blas: bool = False
    """Whether `answer` spends its time in OpenBLAS, and so is a contender too."""
    tolerance: float = 1e-4
    """As a part of the answer's largest element."""


def random(*shape: int, dtype: Any = np.float32) -> Array:
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)
