"""Numba's `stencil`."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from tpal._ufuncs import Mapped


def _find_neighborhood(
    function: FunctionType, relative: Sequence[str]
) -> tuple[tuple[int, int], ...] | None:
    """Returns the least and the greatest offset on each axis, if they are constants."""
    from tpal.frontend.syntax import source

    offsets = []
    for node in ast.walk(source.find(function, is_trusted=False)[1]):
        match node:
            case ast.Subscript(ast.Name(name), index) if name in relative:
                try:
                    found = ast.literal_eval(index)
                except ValueError:
                    return None
                offsets.append(found if isinstance(found, tuple) else (found,))
    return tuple((min(0, *axis), max(0, *axis)) for axis in zip(*offsets, strict=False))


class Stencil(Mapped):
    """Computes each element from its neighbours, which it names by their offsets."""

    def __init__(
        self,
        function: FunctionType,
        neighborhood: Sequence[Sequence[int]] | None = None,
        cval: complex = 0,
        standard_indexing: Sequence[str] = (),
    ) -> None:
        super().__init__(function, True, {})
        code = function.__code__
        self._names = code.co_varnames[: code.co_argcount]
        self._relative = [name for name in self._names if name not in standard_indexing]
        if self._relative[:1] != [*self._names[:1]]:
            raise ValueError(
                "the first parameter of a stencil must have relative indices"
            )
        self._neighborhood = neighborhood and tuple(map(tuple, neighborhood))
        self._cval = cval

    @property
    def neighborhood(self) -> Any:
        function: Any = self._kernel.py_func
        self._neighborhood = self._neighborhood or _find_neighborhood(
            function, self._relative
        )
        if not self._neighborhood:
            raise ValueError(
                "the offsets of this stencil are not constants; give its `neighborhood`"
            )
        return self._neighborhood

    @property
    def _parts(self) -> tuple[object, ...]:  # type: ignore[override]
        marks = "".join("r" if name in self._relative else "s" for name in self._names)
        return self._kernel, marks, self.neighborhood, self._cval

    def __call__(self, *operands: Any, out: Any = None) -> Any:
        return self._run(self._parts, operands if out is None else (*operands, out))
