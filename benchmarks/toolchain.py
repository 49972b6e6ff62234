"""Where the tools are, and how many workers to give them."""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent


class SetupError(Exception):
    """Nothing can be measured until the user has fixed this."""


@dataclass(frozen=True)
class Toolchain:
    llvm: Path
    build: Path
    workers: int
    parlay: Path = ROOT / "build/parlaylib"

    @staticmethod
    def add_arguments(
        parser: argparse.ArgumentParser,
        workers_help: str = "workers for parallel contenders",
    ) -> None:
        parser.add_argument(
            "--build",
            type=Path,
            default=ROOT / "build",
            metavar="DIR",
            help="TPAL's build tree (default: build)",
        )
        parser.add_argument(
            "--llvm",
            type=Path,
            metavar="DIR",
            help="the prefix that holds bin/mlir-opt (default: the build tree's)",
        )
        parser.add_argument(
            "--parlay",
            type=Path,
            default=Toolchain.parlay,
            metavar="DIR",
            help="a copy of ParlayLib (default: build/parlaylib)",
        )
        parser.add_argument(
            "--workers",
            type=positive_int,
            default=len(os.sched_getaffinity(0)),
            metavar="P",
            help=f"{workers_help} (default: %(default)s, one per core)",
        )

    @staticmethod
    def from_arguments(arguments: argparse.Namespace) -> "Toolchain":
        llvm = arguments.llvm or _configured_llvm(arguments.build)
        return Toolchain(
            llvm.resolve(),
            arguments.build.resolve(),
            arguments.workers,
            arguments.parlay.resolve(),
        )

    def llvm_tool(self, name: str) -> str:
        return _existing(self.llvm / "bin" / name, "install it or pass --llvm")

    def tpal_tool(self, name: str) -> str:
        return _existing(self.build / "bin" / name, "run make or pass --build")


def positive_int(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return number


@cache
def python_with(package: str, build: Path) -> str | None:
    """The Python that `make` set up, or else this one, if it has the package."""
    trees = (build.resolve().parent, ROOT)
    probe = f"from importlib.util import find_spec; exit(not find_spec({package!r}))"
    for python in (*(f"{tree}/.venv/bin/python" for tree in trees), sys.executable):
        if Path(python).exists() and not subprocess.call([python, "-c", probe]):
            return python
    return None


def _existing(tool: Path, remedy: str) -> str:
    if not tool.is_file():
        raise SetupError(f"{tool} is missing: {remedy}")
    return str(tool)


def _configured_llvm(build: Path) -> Path:
    cache = build / "CMakeCache.txt"
    text = cache.read_text() if cache.is_file() else ""
    if tools := re.search(r"^LLVM_TOOLS_BINARY_DIR:\w+=(.+)/bin/?$", text, re.M):
        return Path(tools[1])
    if mlir := re.search(r"^MLIR_DIR:\w+=(.+)/lib(?:64)?/cmake/mlir/?$", text, re.M):
        return Path(mlir[1])
    raise SetupError(f"found no MLIR_DIR in {cache}: run make or pass --llvm")
