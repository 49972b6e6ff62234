"""Starts the command-line tools, which a wheel keeps in the package's directory.

This module is outside the package so that a tool does not wait for NumPy.
"""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    """Replaces this process with the tool that its script is named after."""
    name = Path(sys.argv[0]).resolve().name
    tool = Path(__file__).with_name("tpal") / "bin" / name
    # Python ignores these, and the tool would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(tool, [str(tool), *sys.argv[1:]])
