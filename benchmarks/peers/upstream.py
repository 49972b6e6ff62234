"""Stock MLIR's lowerings of a program, as its peers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.harness.benchmark import Command, Server
from benchmarks.harness.tools import Toolchain, run_process

_TIDY = ("--canonicalize", "--cse", "--loop-invariant-code-motion")

_TO_LLVM = (
    "--convert-vector-to-scf=full-unroll",
    "--convert-vector-to-llvm",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--canonicalize",
    "--cse",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)

_SCRIPT = Path(__file__).with_name("serialize_inner_loops.mlir")

# Tiles of one whole row split a loop into an outer and an inner one.
_SERIALIZE_INNER_LOOPS = (
    f"--scf-parallel-loop-tiling=parallel-loop-tile-sizes=1{f',{2**30}' * 3}",
    f"--transform-preload-library=transform-library-paths={_SCRIPT}",
    "--transform-interpreter",
)


def peers(tools: Toolchain, source: str, is_nested: bool) -> list[Server]:
    """The OpenMP lowering collapses a 2-D loop, which stops vectorisation, and opens
    a region for each inner loop. The "-outer" peers share out only the outermost.
    """

    def peer(name: str, library: str, *passes: str) -> Server:
        build = partial(_build, tools, source, passes, library)
        return Server(f"mlir-{name}", build, tools.workers, may_hang=name != "serial")

    found = [peer("serial", "m", *_TIDY)]
    for suffix in ["", "-outer"] if is_nested else [""]:
        first = (*(_SERIALIZE_INNER_LOOPS if suffix else ()), *_TIDY)
        # Each body lands in a memref.alloca_scope, which does not verify with
        # branches inside, though it converts to the LLVM dialect correctly.
        openmp = "--verify-each=false", "--convert-scf-to-openmp", "--canonicalize"
        # The default least task, 1000 iterations, is too coarse when each is a row.
        task_size = " min-task-size=1" if suffix else ""
        tasks = (
            f"--async-parallel-for=num-workers={tools.workers}{task_size}",
            *_TIDY,
            "--async-to-async-runtime",
            "--async-runtime-ref-counting",
            "--async-runtime-ref-counting-opt",
            "--arith-expand",
            "--convert-async-to-llvm",
        )
        found += [
            peer(f"openmp{suffix}", "omp", *first, *openmp),
            peer(f"async{suffix}", "mlir_async_runtime", *first, *tasks),
        ]
    return found


def _build(
    tools: Toolchain, source: str, passes: Sequence[str], library: str
) -> Command:
    steps = [
        [tools.llvm_tool("mlir-opt"), *passes, *_TO_LLVM],
        [tools.llvm_tool("mlir-translate"), "--mlir-to-llvmir"],
    ]
    clang = [tools.llvm_tool("clang"), "-O3", "-march=native", "-ffp-contract=fast"]
    clang += ["-w", "-x", "ir", "-", *tools.link_flags, f"-l{library}", "-o"]

    def make(executable: Path) -> None:
        text = source
        for step in steps:
            text = run_process(*step, text=text).stdout
        run_process(*clang, executable, text=text)

    return [str(tools.made("mlir", [source, steps, clang, _SCRIPT], make))]
