"""The source of a function, as it was when the function was decorated."""

from __future__ import annotations

import ast
import collections
import functools
import inspect
import linecache
import os
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

STANDARD_LIBRARY = os.__file__.removesuffix("os.py")


#: What `exec` and `compile` were last given, once `remember_generated` is called.
_generated: collections.deque[bytes | ast.Module] = collections.deque(maxlen=1024)


@functools.cache
def remember_generated() -> None:
    """Packages that make functions with `exec` count on Numba's needing no source."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "compile":
            source, filename = arguments
            is_text = isinstance(source, bytes) and str(filename).startswith("<")
            if isinstance(source, ast.Module) or (is_text and filename != "<unknown>"):
                _generated.append(source)

    sys.addaudithook(note)


def attach(function: FunctionType, lines: list[str]) -> None:
    """Gives the front end the `lines` of the file that defines `function`."""
    vars(function).update(_tpal_source=lines, _tpal_code=function.__code__)


def _find_lines(function: FunctionType) -> list[str]:
    filename = function.__code__.co_filename
    linecache.checkcache(filename)
    lines = linecache.getlines(filename, function.__globals__)
    try:
        # From Python 3.13 on, this also knows what was typed at the prompt.
        return lines or inspect.findsource(function)[0]
    except (OSError, TypeError):
        return next(guess(function), [])


def guess(function: FunctionType) -> Iterator[list[str]]:
    """Yields the texts that may define what is in no file, the likeliest first."""
    if not function.__code__.co_filename.startswith("<"):
        return
    name = function.__code__.co_name.strip("<>")
    for source in reversed([*_generated]):
        if isinstance(source, bytes):
            if name.encode() in source:
                yield source.decode(errors="replace").splitlines(True)
        elif any(getattr(each, "name", None) == name for each in source.body):
            yield ast.unparse(source).splitlines(True)
    if sys.argv[:1] == ["-c"]:
        command = sys.orig_argv[max(len(sys.orig_argv) - len(sys.argv), 0)]
        yield command.removeprefix("-c").splitlines(True)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not shell:
        return
    for cell in reversed(shell.history_manager.input_hist_raw):
        magic, _, body = cell.lstrip().partition("\n")
        if magic.startswith("%%") and function.__name__.strip("<>") in body:
            yield str(shell.transform_cell(body)).splitlines(True)


def read(function: FunctionType) -> list[str]:
    """Returns the lines of the file, and keeps them in case that is edited."""
    # IPython's autoreload gives a function new code.
    if vars(function).get("_tpal_code") is not function.__code__:
        attach(function, _find_lines(function))
    lines: list[str] = vars(function)["_tpal_source"]
    return lines


def walk(code: CodeType) -> Iterator[CodeType]:
    """Yields `code` and that of the lambdas and functions in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk(constant)
