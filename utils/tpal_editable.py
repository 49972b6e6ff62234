"""Makes `tpal` one package out of python/tpal and what CMake built for it.

.venv imports this at start-up.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

# Not pathlib, whose import would slow every start of the interpreter.
# ruff: noqa: PTH120
_ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> ModuleSpec | None:
        spec = (
            PathFinder.find_spec(name, [f"{_ROOT}/python"]) if name == "tpal" else None
        )
        if spec and spec.submodule_search_locations:
            spec.submodule_search_locations.append(f"{_ROOT}/build/python/tpal")
        return spec


sys.meta_path.insert(0, _Finder)
