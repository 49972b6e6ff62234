"""Lets threadpoolctl limit our threads, whichever of us is imported first."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tpal import _settings
from tpal._version import __version__

_NAME = "threadpoolctl"


def _register(threadpoolctl: Any) -> None:
    # Versions before 3.2 take no controllers of other libraries.
    if not hasattr(threadpoolctl, "register"):
        return

    class TPALController(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "tpal"
        filename_prefixes = ("libtpal_runtime",)
        check_symbols = ("tpal_set_num_workers",)

        def get_num_threads(self) -> int:
            return _settings.get_num_threads()

        def set_num_threads(self, num_threads: int) -> None:
            _settings.set_num_threads(num_threads)

        def get_version(self) -> str:
            return __version__

    threadpoolctl.register(TPALController)


class _Loader:
    """Stands in for threadpoolctl's loader, to register once it has run."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _register(module)


class _Finder:
    """Waits for the import. threadpoolctl has no plug-ins, and is slow to import."""

    _is_searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _NAME or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader)
        return spec  # type: ignore[no-any-return]


def install() -> None:
    """Registers our controller, now or when threadpoolctl is imported."""
    if _NAME in sys.modules:
        _register(sys.modules[_NAME])
    else:
        sys.meta_path.insert(0, _Finder())
