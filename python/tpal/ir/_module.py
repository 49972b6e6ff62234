"""The unit of IR that is parsed, verified, printed and transformed."""

import os
from typing import Self

from . import _builder
from ._errors import Diagnostic
from ._native import Block, Operation, Storage


class Module:
    """An MLIR module. Inside `with module:`, new operations go at its end."""

    def __init__(self) -> None:
        self._storage = Storage.empty(_builder.current_position())

    @classmethod
    def _of(cls, storage: Storage) -> Self:
        module = cls.__new__(cls)
        module._storage = storage
        return module

    @classmethod
    def parse(cls, source: str | bytes | os.PathLike[str]) -> Self:
        """Reads and verifies text or bytecode, or the file at a `pathlib.Path`."""
        if isinstance(source, os.PathLike):
            with open(source, "rb") as file:
                return cls._of(Storage.parse(file.read(), os.fspath(source)))
        if not isinstance(source, str | bytes):
            raise TypeError(f"expected text, bytecode or a path, not {source!r}")
        return cls._of(Storage.parse(source, "<string>"))

    @property
    def operation(self) -> Operation:
        """The `builtin.module` itself."""
        return self._storage.root()

    @property
    def body(self) -> Block:
        return self.operation.regions[0][0]

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """The warnings and remarks of the `parse` or `run` that made this module."""
        return self._storage.diagnostics()

    def verify(self) -> None:
        """Raises `Error` unless the module is valid."""
        self._storage.verify()

    def run(self, pipeline: str) -> Self:
        """Returns what a pass pipeline, such as "canonicalize,cse", makes of a copy."""
        return self._of(self._storage.run(pipeline))

    def text(self, *, locations: bool = False) -> str:
        """Prints the module, in the generic form if it is not valid."""
        return self._storage.text(locations)

    def bytecode(self) -> bytes:
        """Verifies the module, and returns its bytecode, with locations."""
        return self._storage.bytecode()

    def __str__(self) -> str:
        return self.text()

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return self.parse, (self.bytecode(),)

    def __enter__(self) -> Self:
        _builder.push(self.body)
        return self

    def __exit__(self, *exception: object) -> None:
        _builder.pop()
