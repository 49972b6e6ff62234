"""The C++ in native/, built for each library that it runs on."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.harness.benchmark import Command, Kind, Server, Setup, Space
from benchmarks.harness.tools import Toolchain, run_process

_NATIVE = Path(__file__).with_name("native")
_SUPPORT = _NATIVE / "support"
_OPTIMISE = (
    "-O3",
    "-march=native",
    "-DNDEBUG",
    "-ffp-contract=fast-honor-pragmas",
    "-fassociative-math",
    "-fno-signed-zeros",
    "-fno-trapping-math",
    "-fno-math-errno",
)

_EVERY_CHUNK = tuple(4**power for power in range(10, -1, -1))
_FEW_CHUNKS = 4096, 64, 4
#: By library and schedule. A chunk of 0 is the schedule's default.
_CHUNKS: dict[str, dict[str, Sequence[int]]] = {
    "openmp": {
        "static": _EVERY_CHUNK,
        "dynamic": _EVERY_CHUNK,
        "guided": (*_FEW_CHUNKS, 0),
    },
    "tbb": {
        "default": _FEW_CHUNKS,
        "static": (0,),
        "affinity": (*_FEW_CHUNKS, 0),
        "simple": _EVERY_CHUNK,
    },
}


def peers(
    setup: Setup, files: Sequence[str], kind: Kind, cutoffs: Sequence[int]
) -> list[Server]:
    """They are the namesake of the first file, and get the others' names."""

    def peer(name: str, space: Space | None = None, **variables: str) -> Server:
        library = name.partition("-")[0]
        threads = 1 if library == "serial" else setup.tools.workers
        build = partial(_build, setup, library, files)
        return Server(name, build, threads, variables, space)

    if not (source := _NATIVE / f"{files[0]}.cpp").exists():
        return []
    found, is_recursive = [peer("serial")], kind == "recursive"
    if kind == "shared":
        if "reduction(" in source.read_text():
            # Each thread's copy of the array is on its stack.
            found.append(peer("openmp-reduction", OMP_STACKSIZE="64M"))
        return [*found, peer("parlay")]
    for library in "openmp", "tbb", *["lace"] * is_recursive:
        # A recursion's last cutoff is as good as none, which may take seconds.
        uncut = [None] * (not is_recursive or library == "lace")
        space = Space([*cutoffs, *uncut], {} if is_recursive else _CHUNKS[library])
        found += [peer(f"{library}-default"), peer(f"{library}-tuned", space)]
    return found


def input_files(file: str, sizes: Sequence[int], setup: Setup) -> list[Path]:
    """A program's input for these sizes, in PBBS's format."""
    program = Path(_build(setup, "serial", [file])[0])

    def write(to: Path) -> None:
        line = " ".join(map(str, sizes)) + "\n"
        to.write_text(run_process(program, "--print-input", text=line).stdout)

    return [setup.tools.made("input", [program, *sizes], write)]


def _build(setup: Setup, library: str, files: Sequence[str]) -> Command:
    tools = setup.tools
    flags = ["-fopenmp" if library == "openmp" else f"-DPEER_{library.upper()}"]
    inputs: list[object] = [_NATIVE / f"{files[0]}.cpp"]
    inputs.append(
        compiled(tools, "Driver", "-std=c++20", "-c", _SUPPORT / "Driver.cpp")
    )
    if library == "tbb":
        inputs.append("-ltbb")
    if library == "parlay":
        flags.append(f"-isystem{setup.fetched('parlaylib')}/include")
    if library == "lace":
        lace = setup.fetched("lace")
        flags += [f"-isystem{lace}/src", f"-isystem{lace}/build"]
        inputs.append(setup.built("lace", "build/lib/liblace.a"))
    link = ["-std=c++20", "-pthread", *flags, *inputs, *tools.link_flags]
    return [str(compiled(tools, f"{files[0]}-{library}", *link)), *files[1:]]


def compiled(tools: Toolchain, name: str, *arguments: object) -> Path:
    command = [tools.llvm_tool("clang++"), *_OPTIMISE, *arguments]
    inputs = [*command, *sorted(_SUPPORT.glob("*.h"))]
    return tools.made(name, inputs, lambda to: run_process(*command, "-o", to))
