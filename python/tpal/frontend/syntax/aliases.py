"""Whether an array object has one name, so that `a.shape = s` need rebind only that.

A kernel's arrays are values. The syntax alone decides here, and errs towards no.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

#: Functions and methods that are known neither to keep an array nor to return it.
_MAKERS = {
    *("arange", "array", "copy", "empty", "flatten", "full", "len", "linspace"),
    *("ones", "ravel", "reshape", "sum", "zeros"),
    *("empty_like", "full_like", "ones_like", "zeros_like"),
}


def _calls_maker(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name), keywords=keywords):
            return name in _MAKERS and all(each.arg != "copy" for each in keywords)
    return False


def _is_new(node: ast.expr) -> bool:
    match node:
        case ast.Subscript(_, ast.Slice() | ast.Tuple()) | ast.BinOp() | ast.Compare():
            return True
        case ast.Subscript(owner):
            return _calls_maker(owner)
    return _calls_maker(node)


def _list_harmless(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the children of `node` that it gives no other name."""
    match node:
        case ast.Assign([ast.Name() as target], value) if _is_new(value):
            yield target
        case ast.Assign([ast.Tuple(parts)], ast.Subscript(ast.Attribute(attr="mgrid"))):
            yield from parts
        case ast.Attribute(owner, "shape" | "size" | "ndim" | "dtype"):
            yield owner
        case ast.AugAssign() | ast.BinOp() | ast.Compare() | ast.Subscript():
            yield from ast.iter_child_nodes(node)
        case ast.Call(callee, arguments) if _calls_maker(node):
            yield from (*arguments, *ast.iter_child_nodes(callee))


def is_alone(target: ast.Name, body: Sequence[ast.AST], loop: ast.stmt | None) -> bool:
    """Whether nothing that may run before `target` can give its array another name.

    `body` has the function's nodes, and `loop` is the outermost around `target`.
    """
    last = loop or target
    end = last.end_lineno or 0, last.end_col_offset or 0
    nodes = {each for node in body for each in ast.walk(node)}
    harmless = {each for node in nodes for each in _list_harmless(node)}
    return all(
        node in harmless
        for node in nodes
        if isinstance(node, ast.Name)
        and node.id == target.id
        and (node.lineno, node.col_offset) < end
    )
