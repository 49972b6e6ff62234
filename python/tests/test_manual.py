import re
from pathlib import Path


def test_the_examples_in_the_manual_run(run_script):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert run_script("\n".join([*examples, "print('done')"])) == "done\n"
