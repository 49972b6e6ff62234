"""The process that makes one call again and again, under one compiler."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.packages import calls


def serve(name: str, uses_tpal: bool, folder: Path, connection: Connection) -> None:
    """Sends the time and the result of each call that is asked for, or its error."""
    sys.path.insert(0, str(folder))
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(NUMBA_CACHE_DIR=cache, TPAL_CACHE_DIR=cache)
        if uses_tpal:
            import tpal.numba

            tpal.numba.install()
        call = None
        while connection.recv():
            # Numba compiles a function that has a signature when it is imported.
            start = time.perf_counter()
            try:
                call = call or calls.prepare(name)
                result = call()
            except Exception as error:
                result = RuntimeError(f"{type(error).__name__}: {error}")
            connection.send((time.perf_counter() - start, result))
