"""TPAL beside Numba, which has an LLVM of its own, and in a notebook."""

import re

import pytest
from jupyter_client.manager import start_new_kernel

KERNEL = """
import {package}
from {package} import prange

@{decorator}
def {package}_sum(n):
    total = 0
    for i in prange(n):
        total += i % 7
    return total

assert {package}_sum(7_000_000) == 21_000_000
"""
TPAL = KERNEL.format(package="tpal", decorator="tpal.jit(cache=False)")
NUMBA = KERNEL.format(package="numba", decorator="numba.njit(parallel=True)")


@pytest.mark.parametrize("parts", [(TPAL, NUMBA), (NUMBA, TPAL)], ids=["tpal", "numba"])
def test_beside_numba(run_script, parts):
    # Each compiles again once the other is loaded.
    source = "".join([*parts, parts[0], "print(tpal.stats()['promotions'] > 0)"])
    settings = {"TPAL_NUM_THREADS": "2", "TPAL_HEARTBEAT": "every:50"}
    assert run_script(source, **settings) == "True\n"


@pytest.fixture
def run_cell(tmp_path, monkeypatch):
    """Runs a cell in a real Jupyter kernel, and returns its output or traceback."""
    for variable in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    manager, client = start_new_kernel(cwd=tmp_path)

    def run(cell):
        output = []

        def collect(message):
            content = message["content"]
            output.extend([content.get("text", ""), *content.get("traceback", [])])

        client.execute_interactive(cell, output_hook=collect)
        return re.sub(r"\x1b\[[\d;]*m", "", "".join(output))

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_notebook(run_cell):
    step = "@tpal.jit\ndef step(i):\n    return {}\n"
    run_cell("import tpal\nSCALE = 1\n" + step.format("i"))
    run_cell(
        "%%time\n"
        "@tpal.jit\n"
        "def total(n):\n"
        "    s = 0\n"
        "    for i in tpal.prange(n):\n"
        "        s += SCALE * step(i)\n"
        "    return s\n"
    )
    assert run_cell("print(total(4))") == "6\n"
    run_cell(step.format("i * i"))
    assert run_cell("print(total(4))") == "14\n"
    assert run_cell("SCALE = 10\nprint(total(4))") == "140\n"

    run_cell(step.format("open(i)"))
    assert re.search(r"return open\(i\)\n +\^", run_cell("total(4)"))
