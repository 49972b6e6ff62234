"""Runs the `console` blocks of Markdown pages, in the current directory.

A line that starts with "$ " is a command. Each line after it must match a line
that the command printed, in order. "..." stands for any text, and the name of an
MLIR value or block for any other. An `mlir` block that starts with the comment
"// NAME.mlir" is saved under that name first.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"^```mlir\n(// (\w+\.mlir)\n.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*[\\|]\n)*.*)\n", re.MULTILINE)


def pattern(shown):
    def translate(token):
        if token == "...":
            return ".*"
        if re.fullmatch(r"[%^]\w+", token):
            return re.escape(token[0]) + r"\w+"
        return r"\s*" if token.isspace() else re.escape(token)

    tokens = re.findall(r"\.\.\.|[%^]\w+|\s+|.", shown.strip())
    return re.compile("".join(map(translate, tokens)))


def check(command, shown):
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True
    )
    report = f"$ {command}\n{result.stdout}{result.stderr}"
    assert result.returncode == 0, report
    # How the two streams interleave on a terminal depends on buffering.
    streams = [result.stdout.splitlines(), result.stderr.splitlines()]
    for line in filter(str.strip, shown.splitlines()):
        wanted = pattern(line)
        for stream in streams:
            matches = [i for i, x in enumerate(stream) if wanted.fullmatch(x.strip())]
            if matches:
                del stream[: matches[0] + 1]
                break
        else:
            raise AssertionError(f"{report}\nThis line is missing: {line}")


commands = 0
for page in sys.argv[1:]:
    text = Path(page).read_text()
    for source, name in FILE.findall(text):
        Path(name).write_text(source)
    for block in BLOCK.findall(text):
        _, *parts = COMMAND.split(block)
        for command, shown in zip(parts[::2], parts[1::2], strict=True):
            check(command, shown)
            commands += 1
assert commands, "there is nothing to run"
