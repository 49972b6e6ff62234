"""The text files of PBBS: a header, then rows of numbers."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness.tools import SetupError

Array = np.ndarray[Any, Any]


def read(path: Path) -> list[Array]:
    """The arrays that a file holds, in the types that the originals give them."""
    with path.open(encoding="utf-8-sig") as file:

        def rows(dtype: Any, dimensions: int = 2, count: int | None = None) -> Array:
            return np.loadtxt(file, dtype, ndmin=dimensions, max_rows=count)  # type: ignore[call-overload,no-any-return]

        match header := file.readline().strip():
            case "sequenceInt":
                return [rows(np.int32, 1)]
            case "sequenceDouble":
                return [rows(np.float64, 1)]
            case "pbbs_sequencePoint2d" | "pbbs_sequencePoint3d":
                return [rows(np.float64)]
            case "EdgeArray":
                return [rows(np.int32)]
            case "WeightedEdgeArray":
                table = rows(np.float64)
                return [table[:, :2].astype(np.int32), table[:, 2].astype(np.float32)]
            case "pbbs_triangles":
                vertices, _ = int(file.readline()), file.readline()
                return [rows(np.float64, count=vertices), rows(np.int32)]
    raise SetupError(f"{path} has the unknown header {header[:40]!r}")


def write_sequence(path: Path, numbers: Array) -> None:
    header = "sequenceDouble" if numbers.dtype.kind == "f" else "sequenceInt"
    path.write_text(f"{header}\n{_text(numbers[:, None])}")


def write_triangles(path: Path, vertices: Array, triangles: Array) -> None:
    sizes = f"{len(vertices)}\n{len(triangles)}"
    path.write_text(f"pbbs_triangles\n{sizes}\n{_text(vertices)}{_text(triangles)}")


def _text(table: Array) -> str:
    # With their generators' precision, a checker parses the very text of the input.
    number = "%.11e" if table.dtype.kind == "f" else "%d"
    row = " ".join([number] * table.shape[1]) + "\n"
    return row * len(table) % tuple(table.ravel().tolist())
