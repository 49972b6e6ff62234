"""Refusing a store by which all the iterations of a prange update one element.

Each MLIR value knows what it *varies* with: a bit for each enclosing prange, and
one for each value that its function is passed. Where that is not known it varies
with all those pranges, so only a race that is plain to see is refused.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tpal._frontend import emit
from tpal.errors import RaceError, Span


def prange_bit(nesting: int) -> int:
    return 1 << nesting


def parameter_bit(number: int) -> int:
    return emit.UNTRACKED << (1 + number)


class Store(NamedTuple):
    """A store to an array, and what its parts vary with."""

    address: int
    value: int
    control: int
    #: Whether the element is read too.
    is_update: bool
    span: Span | None

    def as_called(self, arguments: Sequence[int]) -> Store:
        """Returns a callee's store, as its caller sees it."""

        def translate(varies: int) -> int:
            result = emit.anything() if varies & emit.UNTRACKED else 0
            for number, argument in enumerate(arguments):
                result |= argument if varies & parameter_bit(number) else 0
            return result

        # A condition in the callee may single out one iteration.
        address = translate(self.address) | translate(self.control)
        control = emit.current().control
        return Store(address, translate(self.value), control, self.is_update, self.span)

    def check(self) -> None:
        shared = emit.current().pranges & ~self.address
        if shared and self.is_update:
            raise RaceError(
                "the iterations of a prange all update this part of an array",
                "accumulate in a variable, which makes a reduction; or use "
                "`tpal.atomic.add`; or make that loop a plain `range`",
                self.span,
            )
        if shared & self.value & ~self.control:
            raise RaceError(
                "the iterations of a prange all overwrite this part of an array",
                "index it by the loop's variable, or allocate it inside the loop",
                self.span,
            )
