"""Numba's array expressions, whose integers wrap only at the end.

Numba runs `(a + b) // 2` as one loop over numbers, and those widen. Only the whole
expression's result gets the dtype that its ufuncs would have given it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal._registry import InNumba
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.ir.operations import Operation
from tpal.library import arithmetic
from tpal.library.define import Choice, intrinsic, is_array, operators
from tpal.library.elementwise import get_rank
from tpal.library.loops import list_ufuncs, plan_loop
from tpal.library.ufuncs import plan_map
from tpal.types import Array, DType, Scalar, Type
from tpal.types.promotion import NUMBA


class Widened(Array):
    """Part of an array expression, which by itself would have a `narrow` dtype."""

    def __init__(self, wide: Array, narrow: DType) -> None:
        super().__init__(wide.dtype, wide.ndim, wide.layout)
        self.narrow = Scalar.of(narrow)
        Type.__init__(self, wide, self.narrow)

    def view(self, ndim: int, layout: Any) -> Array:
        return Array(self.dtype, ndim, layout)


def _define(function: object, ufunc: np.ufunc) -> None:
    is_widening = function is not ufunc and ufunc.nin == 2
    resolve = NUMBA.resolve_operator if is_widening else NUMBA.resolve

    @intrinsic(InNumba(function))
    def choose(site: Site, *types: Any) -> Choice:
        is_plain = all(isinstance(each, Array | Scalar) for each in types)
        if len(types) != ufunc.nin or not is_plain or not any(map(get_rank, types)):
            return None
        elements = [x.element if is_array(x) else x for x in types]
        wide = resolve(ufunc, *elements)
        narrow = NUMBA.resolve(ufunc, *(getattr(x, "narrow", x) for x in types))
        if not wide or not narrow:
            return None
        # A wider float would only round differently, and halve the vectors.
        stays_wide = (
            site.feeds_ufunc()
            and wide.result.kind in "iu"
            and wide.result != narrow.result
        )
        is_affected = stays_wide or any(isinstance(x, Widened) for x in types)
        compute = plan_loop(site, ufunc, wide, elements) if is_affected else None
        if not compute:
            return None
        dtype = wide.result if stays_wide else narrow.result

        def compute_one(emitter: Emitter, *given: Value) -> Ssa:
            pairs = zip(given, wide.operands, strict=True)
            result = compute(emitter, *(values.cast(emitter, *x) for x in pairs))
            return casts.cast(emitter, result, wide.result, dtype)

        plan = plan_map(dtype, types, compute_one)
        assert is_array(plan.result)
        widened = Widened(plan.result, narrow.result)
        return plan._replace(result=widened) if stays_wide else plan


for _ufunc in list_ufuncs():
    _define(_ufunc, _ufunc)
for _name, _ufunc in arithmetic.UFUNCS.items():
    if _name != "abs":
        _define(operators(_name)[0], _ufunc)
_define(Operation.INVERSE_POWER, np.power)
