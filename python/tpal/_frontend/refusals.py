"""What to say about the syntax that kernels do not have."""

from __future__ import annotations

import ast

from tpal.errors import UnsupportedError

_OUTSIDE = "do this outside the kernel"
_RETURN = "return the new value, or keep it in an array"
_LOOP = "pass it straight to `np.array`, `sum`, `min`, `max`, `any` or `all`"
_STATUS = "test the condition beforehand, or catch the exception around the call"

_REFUSALS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Dict: ("a dict", "use arrays, or a named tuple"),
    ast.Set: ("a set", "use a tuple, or an array of bools"),
    ast.DictComp: ("a dict", "use arrays"),
    ast.SetComp: ("a set", "use an array of bools"),
    ast.ListComp: ("a list comprehension on its own", _LOOP),
    ast.GeneratorExp: ("a generator on its own", _LOOP),
    ast.Yield: ("`yield`", "fill an array, and return that"),
    ast.YieldFrom: ("`yield from`", "fill an array, and return that"),
    ast.Try: ("`try`", _STATUS),
    ast.TryStar: ("`try`", _STATUS),
    ast.With: ("`with`, other than `np.errstate`,", _OUTSIDE),
    ast.Match: ("`match`", "use `if` and `elif`"),
    ast.ClassDef: ("a class", "define a named tuple outside the kernel"),
    ast.Import: ("`import`", "import at the top of the module"),
    ast.ImportFrom: ("`import`", "import at the top of the module"),
    ast.Global: ("assigning a global", _RETURN),
    ast.Nonlocal: ("`nonlocal`", _RETURN),
    ast.Attribute: ("assigning an attribute", _RETURN),
    ast.Delete: ("deleting anything but a variable", "use a slice of the array"),
    ast.AsyncFunctionDef: ("`async`", "use `tpal.par` or `tpal.prange`"),
}


def unsupported(node: ast.AST) -> UnsupportedError:
    what, hint = _REFUSALS.get(type(node), ("this construct", _OUTSIDE))
    return UnsupportedError(f"{what} is not supported in a kernel", hint)
