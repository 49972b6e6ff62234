"""Numba's decorators."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from tpal._jit import decorate
from tpal._kernel import Kernel
from tpal._stencils import Stencil
from tpal._ufuncs import make_gufunc, make_ufunc
from tpal.numba import config
from tpal.numba._missing import OBJECT_MODE, refuse_decorated
from tpal.numba.errors import NumbaPerformanceWarning
from tpal.types.declared import Declared, Signature
from tpal.types.objects import describe_object

P = ParamSpec("P")
R = TypeVar("R")


class Dispatcher(Kernel[P, R]):
    """A kernel, with the attributes that packages use on Numba's."""

    @functools.cached_property
    def targetoptions(self) -> dict[str, object]:
        traits = self._traits
        return {
            "nopython": True,
            "parallel": traits.parallel,
            "fastmath": traits.reassociates,
        }

    @property
    def nopython_signatures(self) -> list[Signature]:
        return [*self._traits.signatures] or [
            Signature(None, x) for x in self.signatures
        ]

    @property
    def signatures(self) -> list[tuple[Declared, ...]]:
        """Those that it is declared with, or else those of its calls so far."""
        return [each.args for each in self._traits.signatures] or [*self._called]

    @functools.cached_property
    def _called(self) -> dict[tuple[Declared, ...], None]:
        return {}

    def _note_compilation(self, values: tuple[object, ...]) -> None:
        self._called[tuple(map(describe_object, values))] = None

    def _call_slowly(self, /, *args: object, **kwargs: object) -> Any:
        __tracebackhide__ = True
        if not inspect.isgeneratorfunction(self.py_func):
            return super()._call_slowly(*args, **kwargs)
        warnings.warn(
            f"{self.__name__} yields, so Python runs it; the kernels that it calls "
            "are compiled",
            NumbaPerformanceWarning,
            stacklevel=2,
        )
        return self._function(*args, **kwargs)

    def compile(self, signature: object) -> Dispatcher[P, R]:
        """Code is made, or loaded, at the first call."""
        return self

    def recompile(self) -> None:
        """A kernel notices for itself when what it depends on has changed."""

    def enable_caching(self) -> None:
        """The cache is on by default."""


def _takes_objects(options: dict[str, Any]) -> bool:
    return bool(options.pop("forceobj", False))


def jit(signature_or_function: Any = None, /, **options: Any) -> Any:
    """`tpal.jit`, with Numba's arithmetic. Without `parallel`, a prange is a range."""
    first = options.pop("signature_or_function", signature_or_function)
    if config.DISABLE_JIT:
        return first if callable(first) else lambda function: function
    if _takes_objects(options):
        return refuse_decorated(OBJECT_MODE, first)
    return decorate(Dispatcher, True, first, **options)


njit = jit


def vectorize(ftylist_or_function: Any = None, **options: Any) -> Any:
    if _takes_objects(options) or options.get("target") == "cuda":
        return refuse_decorated(OBJECT_MODE, ftylist_or_function)
    return make_ufunc(True, ftylist_or_function, options)


def guvectorize(*signatures_and_layout: Any, **options: Any) -> Any:
    if _takes_objects(options) or options.get("target") == "cuda":
        return refuse_decorated(OBJECT_MODE, None)
    return make_gufunc(True, signatures_and_layout, options)


def stencil(
    func_or_mode: Any = "constant", **options: Any
) -> Stencil | Callable[[Any], Stencil]:
    if callable(func_or_mode):
        return Stencil(func_or_mode, **options)
    if func_or_mode != "constant":
        raise ValueError(f"a stencil's mode must be 'constant', not {func_or_mode!r}")
    return functools.partial(Stencil, **options)
