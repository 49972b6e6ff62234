"""The disk cache of machine code.

An entry is one file, which appears by a rename and is never changed, so processes
need no locks. Whatever goes wrong with a file or the directory is a miss.
"""

from __future__ import annotations

import contextlib
import functools
import io
import itertools
import math
import os
import pickle
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

try:
    # The same function, without the milliseconds that loading OpenSSL takes.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

_DEFAULT_SIZE_MB = 128
_DIGEST_BYTES = 20

#: An entry, or a write that is under way or was cut short. Nothing else is evicted.
_OUR_FILE = re.compile(r"[0-9a-f]{40}\.tpal(\.[0-9a-f]+)?")

#: The lines of /proc/cpuinfo that say which instructions LLVM may choose.
_CPU_LINES = ("vendor_id", "cpu family", "model", "flags", "Features", "CPU ", "isa")


def _directory() -> str:
    if chosen := os.environ.get("TPAL_CACHE_DIR"):
        return os.path.expanduser(chosen)
    for base in (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")):
        if os.path.isabs(base):
            return f"{base}/tpal"
    raise FileNotFoundError("there is no home directory")


def _capacity() -> float:
    """Returns the most bytes that the cache may hold."""
    text = os.environ.get("TPAL_CACHE_SIZE_MB") or str(_DEFAULT_SIZE_MB)
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text) * 2**20
    warnings.warn(
        f"ignoring TPAL_CACHE_SIZE_MB={text}: it takes a number of MiB, "
        "or 0 for no cache",
        RuntimeWarning,
        stacklevel=1,
    )
    return _DEFAULT_SIZE_MB * 2**20


def _stamps(directory: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.is_dir():
                if entry.name != "__pycache__":
                    yield from _stamps(entry.path)
            elif entry.name.endswith((".py", ".so")):
                yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns


def _processor() -> list[str]:
    with open("/proc/cpuinfo") as lines:
        first = itertools.takewhile(str.strip, lines)
        return [line for line in first if line.startswith(_CPU_LINES)]


@functools.cache
def _environment() -> str:
    """Identifies the compiler's build, what it builds on, and the processor."""
    package = sys.modules["tpal"].__path__
    files = sorted(stamp for directory in package for stamp in _stamps(directory))
    return repr((files, sys.version, sys.flags.optimize, np.__version__, _processor()))


def _digest(*parts: bytes) -> bytes:
    return blake2b(b"".join(parts), digest_size=_DIGEST_BYTES).digest()


def _name(key: object) -> str:
    return _digest(ascii((_environment(), key)).encode()).hex() + ".tpal"


def load(key: object, shared: Sequence[object] = ()) -> Any:
    """Returns what was stored under the `repr` of `key`, or None."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> object:
            return shared[index]

    if not _capacity():
        return None
    try:
        name = _name(key)
        with open(f"{_directory()}/{name}", "rb") as file:
            # An entry is code, so another user's is not run.
            if os.fstat(file.fileno()).st_uid not in (0, os.geteuid()):
                return None
            digest, payload = file.read(_DIGEST_BYTES), file.read()
            with contextlib.suppress(OSError):
                os.utime(file.fileno())
        if digest != _digest(name.encode(), payload):
            return None
        return Unpickler(io.BytesIO(payload)).load()
    except Exception:
        return None


def store(key: object, value: object, shared: Sequence[object] = ()) -> None:
    """Stores `value`, if it can.

    Classes and functions that are among `shared` are stored as their positions,
    and will be whatever `load` is given there.
    """
    positions = {id(each): index for index, each in enumerate(shared) if callable(each)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            return positions.get(id(part))

    capacity = _capacity()
    with contextlib.suppress(Exception):
        payload = io.BytesIO()
        Pickler(payload).dump(value)
        if _DIGEST_BYTES + payload.tell() <= capacity:
            _write(_directory(), _name(key), payload.getvalue())
            _evict(_directory(), capacity)


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def _write(directory: str, name: str, payload: bytes) -> None:
    os.makedirs(directory, mode=0o700, exist_ok=True)
    draft = f"{directory}/{name}.{os.urandom(8).hex()}"
    try:
        with open(draft, "xb") as file:
            file.write(_digest(name.encode(), payload) + payload)
        os.replace(draft, f"{directory}/{name}")
    finally:
        _remove(draft)


def _evict(directory: str, capacity: float) -> None:
    """Removes the entries that were used longest ago, until the rest fit."""
    files = []
    with os.scandir(directory) as entries:
        for entry in entries:
            if _OUR_FILE.fullmatch(entry.name):
                with contextlib.suppress(FileNotFoundError):
                    files.append(
                        (entry.stat().st_mtime_ns, entry.stat().st_size, entry.name)
                    )
    for _, size, name in sorted(files, reverse=True):
        capacity -= size
        if capacity < 0:
            _remove(f"{directory}/{name}")
