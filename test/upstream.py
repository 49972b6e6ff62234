"""Runs upstream's CPU integration tests under tpal-run, plainly and with forced beats.

Each program must print what its own CHECK lines expect.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

#: Under test/Integration/Dialect. Their subfolders are for particular hardware.
FOLDERS = (
    *("Arith/CPU", "Async/CPU", "Complex/CPU", "ControlFlow", "Linalg/CPU"),
    *("Math/CPU", "MemRef", "SparseTensor/CPU", "Standard/CPU", "Tensor"),
    *("Tosa/CPU", "Vector/CPU"),
)

#: A run with one of these checks what that pass does, not what the program means.
PASSES_UNDER_TEST = re.compile("test-cf-assert|test-arith-emulate-wide-int")

#: Its script computes only a part of the product, and it checks for that.
SCRIPT_UNDER_TEST = "test-matmul-masked-vec.mlir"

#: The options and the environment of each way to run.
MODES = {
    "plainly": ([], {}),
    "under forced beats": (
        ["--max-strip=1", "--serial-effort=1"],
        {"TPAL_HEARTBEAT": "every:3", "TPAL_NUM_THREADS": "3"},
    ),
}


class Run(NamedTuple):
    """What a RUN line asks of a program."""

    entry: str
    result_type: str
    #: LLVM's, which say what a matrix intrinsic means.
    options: tuple[str, ...]
    environment: tuple[tuple[str, str], ...]
    check_options: tuple[str, ...]


class Outcome(NamedTuple):
    failure: str
    promotions: int


def read_commands(text: str) -> Iterator[str]:
    """Yields the RUN lines as lit would see them, but not the conditional ones."""
    text = re.sub(r"\\\s*\n// *(?:RUN|DEFINE|REDEFINE):", " ", text)
    definitions: dict[str, str] = {}
    for kind, rest in re.findall(r"^// *(RUN|DEFINE|REDEFINE):(.*)", text, re.M):
        if kind != "RUN":
            name, _, value = rest.partition("=")
            definitions[name.strip()] = value.strip()
        elif "%if" not in rest:
            for name, value in reversed(definitions.items()):
                rest = rest.replace(name, value)
            yield rest


def read_runs(test: Path, mlir: Path) -> list[Run]:
    runs = []
    for command in read_commands(test.read_text()):
        if "mlir-runner" not in command or PASSES_UNDER_TEST.search(command):
            continue
        command = command.replace("%mlir_src_dir", shlex.quote(str(mlir)))
        runner, _, check = command.partition("FileCheck %s")
        entry = re.search(r" -e[ =](\w+)", runner)
        result_type = re.search(r"-entry-point-result=(\w+)", runner)
        variables = (word.partition("=") for word in shlex.split(runner))
        runs.append(
            Run(
                entry[1] if entry else "main",
                result_type[1] if result_type else "f32",
                tuple(re.findall(r"-matrix-default-layout=\S+", runner)),
                tuple((name, value) for name, _, value in variables if name.isupper()),
                tuple(shlex.split(check)),
            )
        )
    return list(dict.fromkeys(runs))


def execute(test: Path, run: Run, mode: str, options: argparse.Namespace) -> Outcome:
    source, entry = test.read_text(), run.entry
    if run.result_type != "void":
        # mlir-runner prints the result, where tpal-run would exit with it.
        entry = "print_result"
        source += f"""
            func.func @{entry}() {{
              %result = call @{run.entry}() : () -> {run.result_type}
              vector.print %result : {run.result_type}
              return
            }}"""
    flags, variables = MODES[mode]
    program = subprocess.run(
        [options.build / "bin/tpal-run", "-e", entry, *run.options, *flags],
        input=source,
        env={**os.environ, **variables, **dict(run.environment), "TPAL_STATS": "1"},
        capture_output=True,
        text=True,
    )
    if program.returncode != 0:
        return Outcome(f"status {program.returncode}\n{program.stderr}", 0)
    check = subprocess.run(
        [options.filecheck, test, *run.check_options, "--dump-input=never"],
        input=program.stdout,
        capture_output=True,
        text=True,
    )
    promotions = re.search(r" promotions=(\d+)", program.stderr)
    return Outcome(
        f"a wrong answer\n{check.stderr}" if check.returncode != 0 else "",
        int(promotions[1]) if promotions else 0,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "mlir", type=Path, help="LLVM's sources, or a folder on the way"
    )
    parser.add_argument(
        "--build", type=Path, default=Path(__file__).parents[1] / "build"
    )
    parser.add_argument("--filecheck", default="FileCheck-22")
    parser.add_argument("--only", default="", help="a part of the tests' names")
    options = parser.parse_args()

    given = options.mlir.resolve()
    for mlir in given, given / "mlir", *given.parents:
        if (root := mlir / "test/Integration/Dialect").is_dir():
            break
    else:
        parser.error(f"{given} neither has nor is in mlir/test/Integration/Dialect")
    files = [test for each in FOLDERS for test in sorted((root / each).glob("*.mlir"))]
    tests = {test: read_runs(test, mlir) for test in files if options.only in str(test)}

    def judge(test: Path) -> Counter[str]:
        if not tests[test] or test.name == SCRIPT_UNDER_TEST:
            print(f"skipped {test.relative_to(root)}: it tests a transformation")
            return Counter(skipped=1)
        promotions = 0
        for mode in MODES:
            for run in tests[test]:
                failure, promotions = execute(test, run, mode, options)
                if failure:
                    print(f"FAILED {test.relative_to(root)} {mode}: {failure}")
                    return Counter(failed=1)
        return Counter(right=1, promoted=promotions > 0)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        total = sum(pool.map(judge, tests), Counter[str]())
    print(
        f"{total['right']} of {total['right'] + total['failed']} are right, of which "
        f"{total['promoted']} promoted under forced beats; {total['skipped']} skipped"
    )
    sys.exit(total["failed"] > 0 or total["right"] == 0)


if __name__ == "__main__":
    main()
