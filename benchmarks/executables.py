"""Compiles a benchmark once, for contenders that differ only in their settings."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.contenders import SERIAL, Contender
from benchmarks.suite import Benchmark
from benchmarks.toolchain import SetupError, Toolchain

REFERENCE = Contender(SERIAL, flags=("--serial",))


@contextmanager
def compiled(benchmark: Benchmark, toolchain: Toolchain, form: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="tpal-benchmark-") as directory:
        executable = str(Path(directory) / benchmark.name)
        compiler = subprocess.run(
            [toolchain.tpal_tool("tpal-compile"), f"--prppt={form}", "-o", executable],
            input=benchmark.source(),
            capture_output=True,
            text=True,
            check=False,
        )
        if compiler.returncode != 0:
            raise SetupError(f"cannot compile {benchmark.name}:\n{compiler.stderr}")
        yield executable
