"""Code in which a failed check is a jump, and does not end the call."""

from __future__ import annotations

from typing import NamedTuple

from tpal.frontend.emit.builder import Builder, Ssa
from tpal.frontend.emit.control import Exit

#: A caught exception is an array: the number of its failure, and that one's words.
EXCEPTION_WORDS = 17


class Speculation(NamedTuple):
    """An iteration that the serial loop may never reach."""

    #: Holds the first iteration that is known to leave the loop.
    cell: Ssa
    iteration: Ssa

    def is_needless(self, builder: Builder) -> Ssa:
        text = f"memref.load {self.cell}[] {{tpal.hint}} : {self.cell.type}"
        [first] = builder.write(text, ["i64"], is_pure=True)
        return builder.compare("sle", first, self.iteration)


class Catcher(NamedTuple):
    """Where control goes if a check fails."""

    exit: Exit
    #: The array for the exception, in a `try`; or else why nobody will look at it.
    reason: Ssa | Speculation
    #: What a speculative loop sums. To branch on that would tie its iterations.
    totals: frozenset[Ssa] = frozenset()

    @property
    def operands(self) -> list[Ssa]:
        """What a callee needs."""
        return [self.reason] if isinstance(self.reason, Ssa) else [*self.reason]
