"""What a kernel's `print` calls."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from tpal._packing import Unpacker
from tpal._rows import Row

SYMBOL = "tpal.print"


class Printer:
    """`rows` say how each `print` has laid out its arguments."""

    def __init__(self, rows: Sequence[Row]) -> None:
        import ctypes

        errors: list[BaseException] = []

        def write(number: int, address: int) -> bool:
            try:
                items, sep, end, flush, is_error = Unpacker().unbox(
                    rows[number], address
                )
                print(
                    *items,
                    sep=sep,
                    end=end,
                    flush=flush,
                    file=sys.stderr if is_error else None,
                )
            except BaseException as error:
                errors.append(error)
                return False
            return True

        self._errors = errors
        self._callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)(write)
        self.addresses = {
            SYMBOL: ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        }

    def take_error(self) -> BaseException | None:
        """Returns what a `print` has raised, and so has failed its call with."""
        error = self._errors[0] if self._errors else None
        self._errors.clear()
        return error
