"""The two kinds of program: MLIR files, and Python that worker.py serves."""

import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness.benchmark import Command, Program, Server, Setup
from benchmarks.harness.tools import ROOT, run_process


class Trial(NamedTuple):
    """What a Python contender times."""

    run: Callable[..., Any]
    check: Callable[[Any], bool]
    """Whether a result of `run` is right. It sees equal results only once."""
    arguments: Callable[[], Sequence[Any]] = tuple
    """Makes those of each call of `run`, outside the timed span."""
    checksum: Callable[[Any], int] = lambda _: 0
    """Of a result, to compare with that of a peer in another language."""


Prepare = Callable[[], Trial]
"""Runs in the contender's own process, so it must be a function at the top of a
module, or a `partial` of one."""


def mlir_source(files: Sequence[str]) -> str:
    folder = ROOT / "benchmarks/programs"
    return "\n".join((folder / f"{x}.mlir").read_text() for x in (*files, "driver"))


def mlir_program(setup: Setup, files: Sequence[str]) -> Program:
    tools, text = setup.tools, mlir_source(files)

    def build(flags: Sequence[str]) -> Command:
        if any(each.startswith(("--simulate", "--check")) for each in flags):
            source = tools.made(files[0], [text], lambda to: to.write_text(text))
            return [tools.tpal_tool("tpal-run"), str(source), *flags]
        compiler = tools.tpal_tool("tpal-compile")
        parts = [Path(compiler), *sorted(tools.build.glob("lib/lib*[Tt][Pp][Aa][Ll]*"))]
        executable = tools.made(
            f"{files[0]}-tpal",
            [text, *flags, *(each.stat().st_mtime_ns for each in parts)],
            lambda to: run_process(compiler, *flags, "-o", to, text=text),
        )
        return [str(executable)]

    return build


def python_program(setup: Setup, prepare: Prepare) -> Program:
    """The flags become options of each `tpal.jit` and `tpal.compile`."""
    return lambda flags: _worker(setup, sys.executable, prepare, "tpal", *flags)


def python_peer(
    setup: Setup,
    name: str,
    prepare: Prepare,
    *,
    threads: int | None = None,
    venv: str = "",
    compiler: str = "none",
    **variables: str,
) -> Server:
    """With the compiler "numba" or "numpy", `tpal.jit` is Numba's, or does nothing.

    `venv` names the fetched folder whose Python it needs.
    """

    def build() -> Command:
        python = setup.fetched(venv) / "venv/bin/python" if venv else sys.executable
        return _worker(setup, python, prepare, compiler)

    return Server(name, build, threads or setup.tools.workers, variables)


def _worker(setup: Setup, python: Path | str, prepare: Prepare, *more: str) -> Command:
    caches = (f"{x}_CACHE_DIR={setup.tools.cache / x}" for x in ("TPAL", "NUMBA"))
    worker = "-m", "benchmarks.harness.worker", pickle.dumps(prepare).hex(), *more
    return ["env", f"PYTHONPATH={ROOT}", *caches, str(python), "-B", *worker]
