"""Keeps what is slow to make in the build tree, under a hash of its inputs."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import machine
from benchmarks.toolchain import Toolchain


def path(toolchain: Toolchain, name: str, inputs: Iterable[object]) -> Path:
    """A `Path` among the inputs stands for its contents, and others for their repr."""
    clang = Path(toolchain.llvm_tool("clang")).resolve()
    digest = hashlib.sha256()
    for each in (machine.processor(), str(clang), clang.stat().st_mtime_ns, *inputs):
        content = each.read_bytes() if isinstance(each, Path) else each
        digest.update(repr(content).encode())
    directory = toolchain.build / "benchmarks" / "cache"
    directory.mkdir(parents=True, exist_ok=True)
    return directory / f"{name}-{digest.hexdigest()[:16]}"


def made(
    toolchain: Toolchain,
    name: str,
    inputs: Iterable[object],
    make: Callable[[Path], object],
) -> Path:
    """Returns the file for these inputs, which `make` writes if there is none."""
    kept = path(toolchain, name, inputs)
    if not kept.exists():
        # Renamed when whole, so that an interrupted or concurrent run is harmless.
        with tempfile.TemporaryDirectory(dir=kept.parent) as directory:
            make(draft := Path(directory) / kept.name)
            draft.replace(kept)
    return kept
