"""What a kernel's decorator says of its own function, whoever calls that."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from tpal.types import declared
from tpal.types.declared import Declared, Signature


class Traits(NamedTuple):
    #: Whether its arithmetic follows Numba's rules.
    is_numba: bool = False
    #: Whether a `prange` is a promise of independence.
    parallel: bool = False
    #: Whether the float sums of a `range` may be regrouped too.
    reassociates: bool = False
    #: Whether dividing by zero gives what it gives for NumPy's arrays.
    divides_quietly: bool = False
    signatures: tuple[Signature, ...] = ()
    locals: tuple[tuple[str, Declared], ...] = ()


_FLAGS = {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}
#: Numba's options that make no difference here.
_IGNORED = frozenset(
    [
        "_nrt",
        "debug",
        "forceinline",
        "inline",
        "looplift",
        "no_cfunc_wrapper",
        "no_cpython_wrapper",
        "no_rewrites",
        "nogil",
        "nopython",
    ]
)


def _reassociates(fastmath: Any) -> bool:
    if isinstance(fastmath, Mapping):
        fastmath = [flag for flag, is_set in fastmath.items() if is_set]
    if not isinstance(fastmath, set | frozenset | list | tuple):
        return bool(fastmath)
    if unknown := set(fastmath) - _FLAGS:
        raise ValueError(f"fastmath has no flag {min(map(repr, unknown))}")
    return "fast" in fastmath or "reassoc" in fastmath


def read_traits(
    signatures: object,
    is_numba: bool,
    *,
    parallel: Any = False,
    fastmath: Any = False,
    error_model: str = "python",
    locals: Mapping[str, object] | None = None,
    **others: object,
) -> Traits:
    """Takes the options that Numba's `jit` has."""
    if unknown := others.keys() - _IGNORED:
        raise TypeError(f"jit() has no option {min(unknown)!r}")
    if error_model not in ("python", "numpy"):
        raise ValueError(
            f"error_model must be 'python' or 'numpy', not {error_model!r}"
        )
    return Traits(
        is_numba,
        bool(
            parallel.get("prange", True) if isinstance(parallel, Mapping) else parallel
        ),
        _reassociates(fastmath),
        error_model == "numpy",
        declared.read_signatures(signatures),
        tuple((name, declared.read(x)) for name, x in (locals or {}).items()),
    )
