"""Finding the syntax tree of a Python function, and places in its file."""

from __future__ import annotations
import __future__

import ast
import dis
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import NamedTuple, TypeAlias

from tpal import _source
from tpal.errors import Span, UnsupportedError

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Located: TypeAlias = ast.expr | ast.stmt

_NAMING = frozenset(dis.hasname + dis.haslocal + dis.hasfree + dis.hasconst)
_CELLS = ("MAKE_CELL", "LOAD_CLOSURE")
_OPERATORS = ("BINARY_OP", "COMPARE_OP")


class Source(NamedTuple):
    filename: str
    lines: list[str]

    def span(self, node: Located, function: str) -> Span:
        """Returns the part of `node` that is on its first line."""
        line = self.lines[node.lineno - 1].rstrip("\r\n")
        # The tree counts columns in bytes.
        encoded = line.encode()
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        start, stop = (len(encoded[:at].decode()) for at in (node.col_offset, end))
        return Span(self.filename, node.lineno, function, line, start, stop)


def _candidate_texts(function: FunctionType) -> Iterator[list[str]]:
    filename = function.__code__.co_filename
    yield _source.read(function)
    # A wrapper may have copied the lines of the function that it wraps.
    yield linecache.getlines(filename, function.__globals__)


@lru_cache(maxsize=8)
def _definitions(text: str) -> dict[int, list[Definition]]:
    """Returns a file's functions, by the line that their code objects name."""
    found: dict[int, list[Definition]] = {}
    try:
        pending: list[ast.AST] = [ast.parse(text)]
    except (SyntaxError, ValueError):
        return found
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            first = [*getattr(node, "decorator_list", ()), node][0]
            found.setdefault(first.lineno, []).append(node)
        pending.extend(ast.iter_child_nodes(node))
    return found


def _essence(code: CodeType) -> list[object]:
    """What a function's code says, whichever scopes its names belong to."""
    return [
        _essence(each.argval)
        if isinstance(each.argval, CodeType)
        else (each.argrepr if each.opname in _OPERATORS else each.argval)
        for each in dis.get_instructions(code)
        if each.opname in _OPERATORS
        or (each.opcode in _NAMING and each.opname not in _CELLS)
    ]


def _is_source_of(node: Definition, code: CodeType) -> bool:
    if getattr(node, "name", "<lambda>") != code.co_name:
        return False
    if "@pytest_ar" in repr(_essence(code)):
        return True  # pytest has rewritten its assertions.
    statement = (
        ast.copy_location(ast.Expr(node), node)
        if isinstance(node, ast.Lambda)
        else node
    )
    flags = code.co_flags & __future__.annotations.compiler_flag
    try:
        module = compile(ast.Module([statement], []), "", "exec", flags, True)
    except SyntaxError:
        return True  # It has a `nonlocal`, which will be refused.
    fresh = [each for each in module.co_consts if isinstance(each, CodeType)][-1]
    count = code.co_argcount + code.co_kwonlyargcount
    return fresh.co_varnames[:count] == code.co_varnames[:count] and (
        repr(_essence(fresh)) == repr(_essence(code))
    )


def _encloses(node: Definition, code: CodeType) -> bool:
    """Tells apart the lambdas of one line."""
    places = [(line, column) for line, _, column, end in code.co_positions() if end]
    start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    return all(start <= place <= end for place in places)


def find(function: FunctionType) -> tuple[Source, Definition]:
    code = function.__code__
    has_text = False
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        for lines in filter(None, _candidate_texts(function)):
            has_text = True
            nodes = _definitions("".join(lines)).get(code.co_firstlineno, [])
            for node in sorted(nodes, key=lambda each: not _encloses(each, code)):
                if _is_source_of(node, code):
                    return Source(code.co_filename, lines), node
    span = Span(code.co_filename, code.co_firstlineno, code.co_name, "", 0, 0)
    if has_text and not code.co_filename.startswith("<"):
        raise UnsupportedError(
            f"the source of `{code.co_name}` has changed since it was imported",
            "reload its module, or restart Python",
            span,
        )
    raise UnsupportedError(
        f"the source of `{code.co_name}` cannot be found",
        "define it in a file or a notebook; Python keeps no source for `exec`, "
        "standard input or its basic prompt",
        span,
    )
