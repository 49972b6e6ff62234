"""Making `import numba` give `tpal.numba`."""

from __future__ import annotations

import functools
import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from tpal import _typed, _ufuncs
from tpal.numba import (
    _decorators,
    _linalg,
    config,
    errors,
    experimental,
    extending,
    types,
)
from tpal.numba._missing import find_missing
from tpal.types.objects import describe_object

_PUBLIC = "tpal.numba"

#: The other places where Numba has what TPAL has too.
_ALIASES: dict[str, ModuleType] = {
    "core.config": config,
    "core.decorators": _decorators,
    "core.errors": errors,
    "core.extending": extending,
    "core.types": types,
    "experimental.jitclass": experimental,
    "np.linalg": _linalg,
}
_SCATTERED: dict[str, object] = {
    "CPUDispatcher": _decorators.Dispatcher,
    "DUFunc": _ufuncs.UFunc,
    "Dict": _typed.Dict,
    "Dispatcher": _decorators.Dispatcher,
    "GUFunc": _ufuncs.GUFunc,
    "List": _typed.List,
    "as_dtype": lambda type: np.dtype(type),
    "from_dtype": types.from_dtype,
    "is_nonelike": lambda type: (
        type is None or isinstance(type, types.NoneType | types.Omitted)
    ),
    "signature": lambda result, *parameters: result(*parameters),
    "typeof": describe_object,
}


def _find_attribute(module: str, name: str) -> Any:
    path = f"{module}.{name}"
    if path.removeprefix("numba.") in _ALIASES or name in ("numpy_support", "registry"):
        return importlib.import_module(path)
    return _SCATTERED.get(name) or find_missing(module, name)


class _Importer:
    """Gives each submodule of Numba ours, or one that has only stand-ins."""

    def find_spec(
        self, name: str, path: object, target: object = None
    ) -> ModuleSpec | None:
        if (
            not name.startswith("numba.")
            or sys.modules.get("numba") is not sys.modules[_PUBLIC]
        ):
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = module.__name__.removeprefix("numba.")
        own = _ALIASES.get(path) or sys.modules.get(f"{_PUBLIC}.{path}")
        if own:
            vars(own).setdefault("__path__", [])
            sys.modules[module.__name__] = own
        else:
            vars(module)["__getattr__"] = functools.partial(
                _find_attribute, module.__name__
            )


def install() -> None:
    """Has `import numba` give `tpal.numba` from now on, in this process.

    Raises RuntimeError if Numba itself has been imported, as its users would stay.
    """
    public = sys.modules[_PUBLIC]
    if sys.modules.get("numba") is public:
        return
    if sys.modules.get("numba"):
        raise RuntimeError(
            "Numba has been imported already; call tpal.numba.install() before that"
        )
    sys.modules["numba"] = public
    sys.meta_path.insert(0, _Importer())
    for name in "core", "np":
        importlib.import_module(f"numba.{name}")
