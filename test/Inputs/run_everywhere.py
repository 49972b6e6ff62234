"""Runs a program in every scheduling mode, and prints its output.

Fails unless every mode prints what the serial elision prints, and promotes, and
unless --check finds nothing.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass

STACK_BYTES = 8 << 20


@dataclass(frozen=True)
class Mode:
    workers: int
    beats: str


def modes(sources):
    yield Mode(1, "every:3")
    yield Mode(2, "random:7")
    yield Mode(8, "every:1")
    yield Mode(2, "steal:3")
    for source in sources.split(","):
        yield Mode(2, source)


def run(command, mode=None, stdin=None):
    environment = dict(os.environ)
    if mode:
        environment.update(
            TPAL_NUM_THREADS=str(mode.workers),
            TPAL_HEARTBEAT=mode.beats,
            TPAL_STATS="1",
        )
    result = subprocess.run(
        command,
        input=stdin,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        sys.exit(f"{mode} {command} exited with {result.returncode}:\n{result.stderr}")
    return result


def without_addresses(output):
    """printMemref shows where a buffer lies, which differs between runs."""
    return re.sub(r"base@ = 0x[0-9a-f]+", "base@", output)


def check(command, mode, expected, stdin=None):
    result = run(command, mode, stdin)
    if without_addresses(result.stdout) != without_addresses(expected):
        sys.exit(f"{mode} {command} printed\n{result.stdout}instead of\n{expected}")
    if not re.search(r"^tpal: .* promotions=[1-9]", result.stderr, re.MULTILINE):
        sys.exit(f"{mode} {command} promoted nothing:\n{result.stderr}")


def main(sources, libraries, program):
    _, hard_limit = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, hard_limit))

    expected = run(["tpal-run", program, "--serial"]).stdout
    check(["tpal-run", program], Mode(2, "demand"), expected)
    check(["tpal-run", program, "--max-strip=1"], Mode(3, "random:1"), expected)
    check(["tpal-run", program, "--max-strip=2"], Mode(3, "steal:1"), expected)
    checked = run(["tpal-run", program, "--check"]).stdout
    if without_addresses(checked) != without_addresses(expected):
        sys.exit(f"--check printed\n{checked}instead of\n{expected}")
    with tempfile.TemporaryDirectory() as directory:
        for form in ("rollforward", "poll"):
            executable = f"{directory}/{form}"
            run(["tpal-compile", program, f"--prppt={form}", "-o", executable])
            for mode in modes(sources):
                check([executable], mode, expected)

    lowered = run(["tpal-opt", program, "--tpal-pipeline"]).stdout
    stock_runner = ["mlir-runner", "--entry-point-result=void"]
    stock_runner.append(f"--shared-libs={libraries}")
    check(stock_runner, Mode(2, "every:5"), expected, stdin=lowered)
    print(expected, end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
