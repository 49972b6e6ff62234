"""The source of a function, as it was when the function was decorated."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType


def attach(function: FunctionType, lines: list[str]) -> None:
    """Gives the front end the `lines` of the file that defines `function`."""
    vars(function).update(_tpal_source=lines, _tpal_code=function.__code__)


def _guess_text(filename: str) -> str:
    """Returns the likely text of what is no file. The front end checks it."""
    if filename == "<string>" and sys.argv[:1] == ["-c"]:
        command = sys.orig_argv[max(len(sys.orig_argv) - len(sys.argv), 0)]
        return command.removeprefix("-c")
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if filename == "<timed exec>" and shell:
        _, _, body = shell.history_manager.input_hist_raw[-1].lstrip().partition("\n")
        return str(shell.transform_cell(body))
    return ""


def read(function: FunctionType) -> list[str]:
    """Returns the lines of the file, and keeps them in case that is edited."""
    code = function.__code__
    # IPython's autoreload gives a function new code.
    if vars(function).get("_tpal_code") is not code:
        linecache.checkcache(code.co_filename)
        found = linecache.getlines(code.co_filename, function.__globals__)
        attach(function, found or _guess_text(code.co_filename).splitlines(True))
    lines: list[str] = vars(function)["_tpal_source"]
    return lines


def walk(code: CodeType) -> Iterator[CodeType]:
    """Yields `code` and that of the lambdas and functions in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk(constant)
