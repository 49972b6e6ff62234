import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/numba.md",
        "docs/python.md",
        "docs/python-kernels.md",
        "docs/simulator.md",
    ],
)
def test_the_examples_in_the_manual_run(run_script, name):
    page = (Path(__file__).parents[2] / name).read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert run_script("\n".join([*examples, "print('done')"])) == "done\n"
