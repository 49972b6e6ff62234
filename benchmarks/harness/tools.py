"""Where the tools are, how to run them, and a cache for what they make."""

import argparse
import hashlib
import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]

_POOLS = "TPAL", "OMP", "NUMBA", "PARLAY", "OPENBLAS"


class SetupError(Exception):
    """Nothing can be measured until the user has fixed this."""


class MissingError(SetupError):
    """Something has not been fetched or built, or there is too little memory."""


class RunError(Exception):
    """A tool or a contender failed, hung, or gave a wrong answer."""


@dataclass(frozen=True)
class Toolchain:
    llvm: Path
    build: Path
    workers: int

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser, workers_help: str) -> None:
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
            "--workers",
            type=positive_int,
            default=len(os.sched_getaffinity(0)),
            metavar="P",
            help=f"{workers_help} (default: %(default)s, one per core)",
        )

    @staticmethod
    def from_arguments(arguments: argparse.Namespace) -> "Toolchain":
        llvm = arguments.llvm or _configured_llvm(arguments.build)
        return Toolchain(llvm.resolve(), arguments.build.resolve(), arguments.workers)

    def llvm_tool(self, name: str) -> str:
        return _existing(self.llvm / "bin" / name, "install it or pass --llvm")

    def tpal_tool(self, name: str) -> str:
        return _existing(self.build / "bin" / name, "run make or pass --build")

    @property
    def link_flags(self) -> list[str]:
        """These find LLVM's OpenMP library."""
        return [f"-L{self.llvm}/lib", f"-Wl,-rpath,{self.llvm}/lib", "-lm"]

    @property
    def cache(self) -> Path:
        (folder := self.build / "benchmarks/cache").mkdir(parents=True, exist_ok=True)
        return folder

    def cached(self, name: str, inputs: Iterable[object]) -> Path:
        """A file's `Path` stands for its contents, and other inputs for their repr."""
        digest = hashlib.sha256()
        for each in processor(), self.llvm, *inputs:
            if isinstance(each, Path) and each.is_file():
                digest.update(each.read_bytes())
            else:
                digest.update(repr(each).encode())
        return self.cache / f"{name}-{digest.hexdigest()[:16]}"

    def made(
        self, name: str, inputs: Iterable[object], make: Callable[[Path], object]
    ) -> Path:
        """Returns the file or folder for these inputs, which `make` writes once."""
        if not (kept := self.cached(name, inputs)).exists():
            # Renamed when whole, so that an interrupted or concurrent run is harmless.
            with tempfile.TemporaryDirectory(dir=kept.parent) as directory:
                make(draft := Path(directory) / kept.name)
                if not kept.exists():
                    draft.replace(kept)
        return kept


def environment(threads: int) -> dict[str, str]:
    """Ours, with this many threads for every library."""
    variables = os.environ | {f"{pool}_NUM_THREADS": str(threads) for pool in _POOLS}
    # Where these are set, OpenBLAS may leave its best kernels unused.
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        variables.pop(name, None)
    return variables


def run_process(
    *command: object,
    text: str = "",
    threads: int = 1,
    variables: Mapping[str, str] = {},
    cwd: Path | None = None,
    statuses: Iterable[int] = (0,),
) -> subprocess.CompletedProcess[str]:
    """Feeds it `text`. Raises `RunError` unless it ends with one of `statuses`."""
    done = subprocess.run(
        list(map(str, command)),
        input=text,
        env=environment(threads) | dict(variables),
        cwd=cwd,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode not in statuses:
        lines = (done.stderr or done.stdout).strip().splitlines() or [""]
        reason = next((each for each in lines if "error:" in each), lines[-1])
        program = next(x for x in done.args if x != "env" and "=" not in x)
        raise RunError(f"{Path(program).name} failed ({done.returncode}): {reason}")
    return done


@cache
def processor() -> str:
    """With its family, since a virtual machine's name for it may be vague."""
    name = proc_field("cpuinfo", "model name") or platform.machine()
    family = proc_field("cpuinfo", "cpu family")
    return f"{name}, family {family}" if family else name


def proc_field(file: object, field: str) -> str:
    """The value of a line in a file under /proc, or nothing."""
    try:
        text = Path(f"/proc/{file}").read_text()
    except OSError:
        return ""
    found = re.search(rf"^{field}\s*:\s*(.*?)( kB)?$", text, re.M)
    return found[1] if found else ""


def positive_int(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return number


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
