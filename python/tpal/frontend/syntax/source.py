"""Finding the syntax tree of a Python function, and places in its file.

A file may have been edited since it was imported. So a text counts only if it
compiles to the function's own bytecode.
"""

from __future__ import annotations
import __future__

import ast
import functools
import itertools
import linecache
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import NamedTuple, TypeAlias

from tpal import _source
from tpal.errors import Span, UnsupportedError

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Source(NamedTuple):
    filename: str
    lines: list[str]

    def span(self, node: ast.expr | ast.stmt | ast.arg, function: str) -> Span:
        """Returns the part of `node` that is on its first line."""
        line = self.lines[node.lineno - 1].rstrip("\r\n")
        start = node.col_offset
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        if not line.isascii():
            # The tree counts columns in bytes.
            start, end = (len(line.encode()[:at].decode()) for at in (start, end))
        return Span(self.filename, node.lineno, function, line, start, end or len(line))


class _Text:
    """A file's functions, by the line that their code objects name."""

    def __init__(self, text: str) -> None:
        self.definitions: dict[int, list[tuple[Definition, ast.stmt]]] = {}
        try:
            self._statements = ast.parse(text).body
        except (SyntaxError, ValueError):
            self._statements = []
        for statement in self._statements:
            for node in ast.walk(statement):
                if isinstance(node, Definition):
                    first = [*getattr(node, "decorator_list", ()), node][0]
                    self.definitions.setdefault(first.lineno, []).append(
                        (node, statement)
                    )
        self._codes: dict[object, list[CodeType]] = {}

    def _compile(self, statements: list[ast.stmt], flags: int) -> list[CodeType]:
        key = tuple(statements), flags
        if key not in self._codes:
            flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            try:
                module = compile(ast.Module(statements, []), "", "exec", flags, True)
                self._codes[key] = list(_source.walk(module))
            except SyntaxError:
                self._codes[key] = []
        return self._codes[key]

    def compile_around(self, statement: ast.stmt, flags: int) -> Iterator[CodeType]:
        """Yields the code objects that `statement` may have become."""
        # The imports beside a function change how it calls. IPython compiles each
        # statement alone, and %%timeit all of them in a function.
        imports = [
            x for x in self._statements if isinstance(x, ast.Import | ast.ImportFrom)
        ]
        yield from self._compile([*imports, statement], flags)
        yield from self._compile([statement], flags)
        yield from self._compile(self._statements, flags)
        [timer] = ast.parse("def inner(): pass").body
        vars(timer)["body"] = self._statements
        yield from self._compile([timer], flags)


_parse = functools.lru_cache(maxsize=32)(_Text)


def _describe(code: CodeType) -> object:
    constants = [
        _describe(each)
        if isinstance(each, CodeType)
        else sorted(map(repr, each))
        if isinstance(each, frozenset)
        else repr(each)
        for each in code.co_consts
    ]
    return code.co_code, constants, code.co_names, code.co_varnames, code.co_freevars


def _is_generated(code: CodeType) -> bool:
    """It may have been compiled from a tree, whose line numbers fit no text."""
    return code.co_filename.startswith("<") and code.co_name != "<lambda>"


def _matches(fresh: CodeType, code: CodeType) -> bool:
    is_placed = fresh.co_firstlineno == code.co_firstlineno or _is_generated(code)
    if fresh.co_name != code.co_name or not is_placed:
        return False
    # pytest compiles another tree, in which each `assert` explains itself.
    is_rewritten = any("@pytest_ar" in each.co_names for each in _source.walk(code))
    return is_rewritten or _describe(fresh) == _describe(code)


def _encloses(node: Definition, code: CodeType) -> bool:
    """Tells apart the lambdas of one line."""
    body: ast.expr | ast.stmt = node.body if isinstance(node, ast.Lambda) else node
    places = [(line, column) for line, _, column, end in code.co_positions() if end]
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    return all(start <= place <= end for place in places)


def _find_in(text: _Text, code: CodeType, is_trusted: bool) -> Definition | None:
    flags = code.co_flags & __future__.annotations.compiler_flag
    every = itertools.chain(*text.definitions.values()) if _is_generated(code) else ()
    found = [
        (node, statement)
        for node, statement in text.definitions.get(code.co_firstlineno) or every
        if getattr(node, "name", "<lambda>") == code.co_name
    ]
    if is_trusted and len(found) == 1:
        return found[0][0]
    # An inner lambda comes later, and the outer one encloses it too.
    for node, statement in reversed(found):
        for fresh in text.compile_around(statement, flags):
            if _matches(fresh, code) and (
                len(found) == 1 or _is_code_of(node, fresh, code)
            ):
                return node
    return None


def _is_code_of(node: Definition, fresh: CodeType, code: CodeType) -> bool:
    if any(end for _, _, _, end in code.co_positions()):
        return _encloses(node, code)
    # Under `-X no_debug_ranges`, only a lambda that stands alone can be told.
    if not isinstance(node, ast.Lambda):
        return False
    alone = compile(ast.Expression(node), "", "eval").co_consts
    return any(
        isinstance(x, CodeType) and _describe(x) == _describe(fresh) for x in alone
    )


def _candidate_texts(function: FunctionType) -> Iterator[list[str]]:
    yield _source.read(function)
    # A wrapper may have copied the lines of the function that it wraps.
    yield linecache.getlines(function.__code__.co_filename, function.__globals__)
    yield from _source.guess(function)


def find(function: FunctionType, *, is_trusted: bool) -> tuple[Source, Definition]:
    code = function.__code__
    has_text = False
    for lines in filter(None, _candidate_texts(function)):
        has_text = True
        if node := _find_in(_parse("".join(lines)), code, is_trusted):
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
        "define it in a file or a notebook; Python keeps no source for `exec` or "
        "standard input",
        span,
    )
