import subprocess
import sys


def test_import_leaves_the_compiler_unloaded(tmp_path):
    script = """
import sys, tpal, tpal._runtime
assert "tpal._compiler" not in sys.modules
import tpal._compiler
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
