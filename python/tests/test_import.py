import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import tpal


def test_import_leaves_the_compiler_unloaded(tmp_path):
    script = """
import sys, tpal, tpal._runtime
assert "tpal._compiler" not in sys.modules
import tpal._compiler
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_no_module_imports_itself_in_a_cycle():
    root = Path(tpal.__file__).parent
    paths = {
        ".".join(("tpal", *path.relative_to(root).with_suffix("").parts)): path
        for path in root.rglob("*.py")
    }
    imports = {
        name: {
            each
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.ImportFrom)
            for each in (node.module, *(f"{node.module}.{x.name}" for x in node.names))
            if each in paths
        }
        for name, path in paths.items()
    }
    order = [*graphlib.TopologicalSorter(imports).static_order()]
    assert order.index("tpal.types.base") < order.index("tpal.frontend.driver")
