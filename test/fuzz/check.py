"""Builds a batch of programs both ways, and compares what they compute."""

import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.tools import Toolchain
from test.fuzz.statements import write_program

_HERE = Path(__file__).parent
_HUNG_SECONDS = 1500
"""A hundred times what a tool needs, so that only a hang reaches it."""
_STOCK_LOWERING = (
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


class Build(NamedTuple):
    form: str
    options: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((f"prppt={self.form}", *self.options))


_PIPELINES = (
    (),
    ("max-strip=1",),
    ("strip-effort=64",),
    ("max-strip=1", "interruptible=true"),
    ("max-strip=3", "serial-effort=0"),
    ("strip-effort=300", "serial-effort=40"),
    ("interruptible=true", "whole-program=true"),
)
BUILDS = [
    Build(form, options) for options in _PIPELINES for form in ("rollforward", "poll")
]


class Expected(NamedTuple):
    result: int
    failed_assertions: int
    """A bit for each. A parallel run may report any of them."""

    def allows(self, outcome: str) -> bool:
        result, _, error = outcome.partition(" ")
        if not error:
            return not self.failed_assertions and int(result) == self.result
        number = error.rpartition("assertion failed: number ")[2]
        return number.isdigit() and bool(self.failed_assertions >> int(number) & 1)

    def __str__(self) -> str:
        if numbers := [n for n in range(64) if self.failed_assertions >> n & 1]:
            return f"the failure of an assertion in {numbers}"
        return str(self.result)


class Failure(NamedTuple):
    seed: int
    batch: Sequence[int]
    """Repeats it exactly, since test beats count on from one program to the next."""
    message: str


@dataclass
class Report:
    failures: list[Failure] = field(default_factory=list)
    runs: int = 0
    failing_programs: int = 0
    promotions: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Report") -> None:
        self.failures += other.failures
        self.runs += other.runs
        self.failing_programs += other.failing_programs
        self.promotions += other.promotions


class ToolError(Exception):
    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def _run(*command: str | Path) -> str:
    words = [str(word) for word in command]
    tool = Path(words[0]).name
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TPAL_")}
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment,
    ) as child:
        try:
            output, errors = child.communicate(timeout=_HUNG_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            raise ToolError(f"{tool} hung", child.communicate()[0]) from None
    if (status := child.returncode) == 0:
        return output
    how = signal.strsignal(-status) if status < 0 else f"status {status}"
    errors = errors[max(errors.find("error:") - 200, 0) :][:2000]
    raise ToolError(f"{tool} ended with {how}\n{errors}", output)


def write_module(seeds: Sequence[int], for_oracle: bool) -> str:
    programs = [write_program(seed, for_oracle) for seed in seeds]
    return "\n\n".join([(_HERE / "support.mlir").read_text(), *programs, ""])


def _oracle_main(seeds: Sequence[int]) -> str:
    calls = "".join(
        f"  %seed{seed} = arith.constant {seed} : i64\n"
        f"  %result{seed} = call @program_{seed}(%zero) : (i64) -> i64\n"
        f"  call @oracle_report(%seed{seed}, %result{seed}) : (i64, i64) -> ()\n"
        for seed in seeds
    )
    return (
        f"func.func @main() {{\n  %zero = arith.constant 0 : i64\n{calls}  return\n}}\n"
    )


class Checker:
    def __init__(self, tools: Toolchain, directory: Path, keep: bool) -> None:
        self._tools = tools
        self._keep = keep
        self._directory = directory
        self._foreign = directory / "libforeign.so"
        source = _HERE / "foreign.c"
        _run(tools.llvm_tool("clang"), "-shared", "-fPIC", source, "-o", self._foreign)

    def check(self, seeds: Sequence[int], builds: Sequence[Build]) -> Report:
        """A batch that a tool refuses is halved, to find the programs at fault."""
        report = Report()
        directory = self._directory / f"{seeds[0]}-{len(seeds)}"
        directory.mkdir(exist_ok=True)
        try:
            expected = self._ask_oracle(seeds, directory)
            for build in builds:
                library = self._compile(seeds, build, directory)
                self._compare(library, build, expected, report)
        except ToolError as error:
            halves = (seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :])
            for half in halves if len(seeds) > 1 else ():
                report.failures += self.check(half, builds).failures
            report.failures = report.failures or [Failure(seeds[0], seeds, str(error))]
            return report
        if not self._keep:
            shutil.rmtree(directory)
        report.failing_programs = sum(
            each.failed_assertions != 0 for each in expected.values()
        )
        return report

    def _ask_oracle(self, seeds: Sequence[int], directory: Path) -> dict[int, Expected]:
        source, lowered = directory / "oracle.mlir", directory / "oracle.mlirbc"
        source.write_text(write_module(seeds, for_oracle=True) + _oracle_main(seeds))
        _run(
            self._tools.llvm_tool("mlir-opt"),
            *(source, "-o", lowered, "--emit-bytecode", *_STOCK_LOWERING),
            *("--mlir-disable-threading", "--verify-each=false"),
        )
        output = _run(
            self._tools.llvm_tool("mlir-runner"),
            *(lowered, "-O0", "--entry-point-result=void"),
            f"--shared-libs={self._foreign}",
        )
        rows = [[int(word) for word in line.split()] for line in output.splitlines()]
        return {seed: Expected(result, failed) for seed, result, failed in rows}

    def _compile(self, seeds: Sequence[int], build: Build, directory: Path) -> Path:
        source, library = directory / "programs.mlir", directory / "programs.so"
        source.write_text(write_module(seeds, for_oracle=False))
        flags = [f"--{option}" for option in build.options]
        if any(option.endswith("=true") for option in build.options):
            # Only the pipeline has these options.
            lowered, flags = directory / "programs.mlirbc", []
            _run(
                self._tools.tpal_tool("tpal-opt"),
                *(source, "-o", lowered, "--emit-bytecode", "--mlir-disable-threading"),
                f"--tpal-pipeline={' '.join(build.options)}",
            )
            source = lowered
        _run(
            self._tools.tpal_tool("tpal-compile"),
            *(source, "-o", library, "--emit=shared", "-g0", self._foreign),
            *(f"--prppt={build.form}", *flags),
        )
        return library

    def _compare(
        self, library: Path, build: Build, expected: dict[int, Expected], report: Report
    ) -> None:
        seeds = [str(seed) for seed in expected]
        crash = None
        try:
            output = _run(
                sys.executable, "-S", _HERE / "host.py", library, seeds[0], *seeds
            )
        except ToolError as error:
            if not error.output or error.output.endswith("\n"):
                raise
            output, crash = error.output, str(error)

        wrong: dict[int, str] = {}
        for line in output.splitlines():
            run, _, outcome = line.partition(" = ")
            if run.startswith("promotions"):
                _, source, count = run.split()
                report.promotions[source] += int(count)
                continue
            seed, schedule = run.split()
            answer = expected[int(seed)]
            report.runs += 1
            if not outcome or not answer.allows(outcome.strip()):
                problem = f"got {outcome.strip()}, not {answer}" if outcome else crash
                wrong.setdefault(int(seed), f"{build}, {schedule}: {problem}")
        report.failures += [
            Failure(seed, list(expected), text) for seed, text in wrong.items()
        ]
