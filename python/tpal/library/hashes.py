"""`hash`. Numbers and tuples get Python's values, so equal keys get equal ones."""

from __future__ import annotations

import sys
import zlib
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.infer.calls import Site
from tpal.library.define import Choice, intrinsic
from tpal.library.machine import cast, field, kind
from tpal.types import Constant, Literal, Scalar, Tuple, Type
from tpal.types.records import Bundle

_MODULUS, _BITS = sys.hash_info.modulus, sys.hash_info.modulus.bit_length()
_OF_INFINITY, _OF_IMAGINARY = sys.hash_info.inf, sys.hash_info.imag
#: Those of xxHash, which Python's tuples use.
_PRIMES = tuple(
    map(np.uint64, (11400714785074694791, 14029467366897019727, 2870177450012600261))
)


def _finish(bits: Any) -> Any:
    return -2 if cast(bits, "l") == -1 else int(cast(bits, "l"))


def _hash_integer(x: Any) -> Any:
    if 0 <= x < _MODULUS:
        return int(cast(x, "l"))
    magnitude = cast(x, "L")
    return _finish(-(-magnitude % _MODULUS) if x < 0 else magnitude % _MODULUS)


def _hash_real(x: Any) -> Any:
    bits = np.float64(x).view(np.int64)
    exponent, mantissa = bits >> 52 & 2047, cast(bits & 2**52 - 1, "L")
    if exponent == 2047:
        return 0 if mantissa else _OF_INFINITY if x > 0 else -_OF_INFINITY
    # Modulo 2**61 - 1, a power of two rotates.
    mantissa |= cast(exponent > 0, "L") << 52
    turn = cast((np.maximum(exponent, 1) - 1075) % _BITS, "L")
    rotated = mantissa << turn & _MODULUS | mantissa >> _BITS - turn
    return _finish(-rotated if x < 0 else rotated)


def _hash_number(x: Any) -> Any:
    if kind(x) == "c":
        return _finish(
            np.int64(_hash_real(x.imag)) * _OF_IMAGINARY + _hash_real(x.real)
        )
    return (
        _hash_real(x)
        if kind(x) == "f"
        else _hash_integer(x + 0 if kind(x) == "b" else x)
    )


def _absorb(state: Any, items: Any) -> Any:
    if not items:
        return state
    state += cast(hash(items[0]), "L") * _PRIMES[1]
    return _absorb((state << 31 | state >> 33) * _PRIMES[0], items[1:])


def _hash_tuple(items: Any) -> Any:
    bits = cast(_absorb(_PRIMES[2], items) + (len(items) ^ _PRIMES[2] ^ 3527539), "l")
    return 1546275796 if bits == -1 else int(bits)


@intrinsic(hash)
def _hash(site: Site, key: Type, /) -> Choice:
    if isinstance(key, Scalar):
        return site.call(_hash_number, key)
    if isinstance(key, Constant):
        return Literal(zlib.crc32(str(key).encode(errors="replace")))
    if isinstance(key, Tuple) and key.cls is not list:
        return site.call(_hash_tuple, key)
    if isinstance(key, Bundle) and not key.is_array and not key.dtype.names:
        return site.call(lambda time: hash(field(time, 0)), key)
    raise TypingError(f"unhashable type: {key}", "use a number, a string or a tuple")
