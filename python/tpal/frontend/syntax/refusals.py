"""What to say about the syntax that kernels do not have."""

from __future__ import annotations

import ast

_OUTSIDE = "do this outside the kernel"
_RETURN = "return the new value, or keep it in an array"

_REFUSALS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Dict: ("`**` in a dict", "use `update`"),
    ast.Yield: ("`yield`", "fill a list, and return that"),
    ast.YieldFrom: ("`yield from`", "fill a list, and return that"),
    ast.TryStar: ("`except*`", "use `except`"),
    ast.Raise: ("`raise` outside a handler", "name an exception"),
    ast.With: ("`with ... as`", _OUTSIDE),
    ast.Match: ("`match`", "use `if` and `elif`"),
    ast.ClassDef: ("a class", "define a named tuple outside the kernel"),
    ast.Import: ("`import`", "import at the top of the module"),
    ast.ImportFrom: ("`import`", "import at the top of the module"),
    ast.Global: ("assigning a global", _RETURN),
    ast.Nonlocal: ("`nonlocal`", _RETURN),
    ast.Attribute: (
        "assigning the shape of an array that may have another name",
        "use `a = a.reshape(...)`",
    ),
    ast.Delete: ("deleting an attribute", _OUTSIDE),
    ast.FunctionDef: ("a decorator on a nested function", "leave it out"),
    ast.AsyncFunctionDef: ("`async`", "use `tpal.par` or `tpal.prange`"),
    ast.NamedExpr: (
        "`:=` from a comprehension to a variable outside it",
        "write a loop",
    ),
    ast.FormattedValue: ("a computed format", "write the format out"),
    ast.arg: ("a `**` parameter", "name each parameter"),
    ast.keyword: ("a `**` argument", "name each argument"),
}


def describe(node: ast.AST) -> tuple[str, str]:
    """Returns the message and the hint."""
    what, hint = _REFUSALS.get(type(node), ("this construct", _OUTSIDE))
    return f"{what} is not supported in a kernel", hint
