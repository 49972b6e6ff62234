"""Compares compiled programs with the reference interpreter.

    compare.py SOURCES file PATH RESULT,... NAME=VALUE...
    compare.py SOURCES nests FIRST LAST
    compare.py SOURCES tangles FIRST LAST

One worker must agree in every register, and in its counts of beats and promotions.
Other schedules must agree in the registers that hold the results.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from generate import RESULTS, Nest, spread, tangle
from machine import Machine, StuckError, UndecidedError


class Compiled:
    def __init__(self, text, directory, *options):
        self.text = text
        source, self.path = Path(directory, "p.tpal"), Path(directory, "p")
        source.write_text(text, encoding="utf-8")
        subprocess.run(["tpal-compile", source, "-o", self.path, *options], check=True)

    def run(self, inputs, workers, beats):
        """Returns the registers or the line of the error, and the counters."""
        settings = {"NUM_THREADS": workers, "HEARTBEAT": beats, "STATS": 1}
        # The interpreter does not know that a full deque stops promotions.
        if workers == 1:
            settings["DEQUE_CAPACITY"] = 4096
        result = subprocess.run(
            [self.path, *(f"--set={name}={value}" for name, value in inputs.items())],
            env=os.environ | {f"TPAL_{k}": str(v) for k, v in settings.items()},
            capture_output=True,
            text=True,
            check=False,
        )
        self.report = f"{self.text}\n{inputs} {settings}\n{result}"
        counters = {k: int(v) for k, v in re.findall(r"(\w+)=(\d+)", result.stderr)}
        if error := re.search(r"p\.tpal:(\d+):\d+: error: ", result.stderr):
            assert result.returncode == 1, self.report
            return int(error[1]), counters
        assert result.returncode == 0, self.report
        return dict(re.findall(r"(\S+) = (.*)", result.stdout)), counters

    def check_exactly(self, inputs, every, is_wild=False):
        """Returns the interpreter's outcome, and its number of promotions."""
        machine = Machine(self.text, every, is_wild)
        try:
            expected = machine.run(inputs)
        except StuckError as fault:
            (expected,) = fault.args
        found, counters = self.run(inputs, 1, f"every:{every}" if every else "off")
        assert found == expected, f"{self.report}\nexpected {expected}"
        for name in ("beats", "promotions"):
            count = getattr(machine, name)
            assert counters.get(name, 0) == count, f"{self.report}\n{name}={count}"
        return expected, machine.promotions


def check_schedules(text, inputs, results, sources, forms, directory):
    serial, _ = Compiled(text, directory, "--serial").check_exactly(inputs, 0)
    expected = [serial[name] for name in results]
    for form in forms:
        program = Compiled(text, directory, f"--prppt={form}")
        promotions = 0
        for every in (1, 2, 7):
            registers, count = program.check_exactly(inputs, every)
            assert [registers[name] for name in results] == expected, program.report
            promotions += count
        assert promotions, program.report
        counted = [(2, "every:1"), (3, "every:2"), (8, "every:1")]
        others = [(3, "random:1"), (2, "steal:1"), *((2, name) for name in sources)]
        for workers, beats in counted + others:
            registers, counters = program.run(inputs, workers, beats)
            assert isinstance(registers, dict), program.report
            assert [registers[name] for name in results] == expected, program.report
            assert counters["promotions"] or beats != "every:1", program.report


def check_tangles(seeds, directory):
    halts = faults = promotions = 0
    for seed in seeds:
        form = ("poll", "rollforward")[seed % 2]
        program = Compiled(spread(tangle(seed), seed), directory, f"--prppt={form}")
        for every, x in ((0, 1), (1, 0), (2, -7), (3, 2**62), (5, 3)):
            try:
                outcome, count = program.check_exactly({"x": x}, every, is_wild=True)
            except UndecidedError:
                continue
            halts += isinstance(outcome, dict)
            faults += isinstance(outcome, int)
            promotions += count
    assert halts and faults and promotions, (halts, faults, promotions)


def main(directory, sources, mode, *arguments):
    sources, forms = sources.split(), ("poll", "rollforward")
    if mode == "file":
        path, results, *pairs = arguments
        inputs = {name: int(value) for name, value in (p.split("=") for p in pairs)}
        text = Path(path).read_text(encoding="utf-8")
        check_schedules(text, inputs, results.split(","), sources, forms, directory)
        return
    seeds = range(int(arguments[0]), int(arguments[1]) + 1)
    if mode == "tangles":
        check_tangles(seeds, directory)
        return
    for seed in seeds:
        text, form = spread(Nest(seed).text, seed), forms[seed % 2]
        check_schedules(text, {"x": seed}, RESULTS, sources, [form], directory)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch, *sys.argv[1:])
