"""A call whose arguments are more than numbers and arrays."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from tpal import _arguments, _runtime, _streams
from tpal._packing import Packer, Unpacker
from tpal._program import Slot
from tpal._specialization import Specialization
from tpal._typed import Typed
from tpal.types.objects import get_stream_class


def _overlaps(
    slots: Sequence[Slot],
    leaves: Sequence[Any],
    held: Sequence[Any],
    headers: Sequence[int],
) -> bool:
    """Whether an array that may be written overlaps another, or one that is `held`."""
    values = zip(slots, leaves, strict=True)
    arrays = [(slot.is_written, value) for slot, value in values if slot.is_array]
    writes_held = any(slots[at].is_written for at in headers)
    return any(
        (writes or other_writes) and np.may_share_memory(array, other)
        for index, (writes, array) in enumerate(arrays)
        for other_writes, other in arrays[:index]
    ) or any(
        np.may_share_memory(array, other)
        for writes, array in arrays
        if writes or writes_held
        for other in held
    )


class Visit:
    """Turns the `leaves` of a call into arrays, for as long as `stack` lasts."""

    def __init__(
        self,
        chosen: Specialization,
        leaves: Sequence[Any],
        names: Sequence[str],
        stack: ExitStack,
    ) -> None:
        self._names = names
        self._packer = Packer()
        self._leftovers = (
            _runtime.Leftovers()
            if chosen.rows.parameters or chosen.rows.result
            else None
        )
        self.leaves = [*leaves]
        # Otherwise a typed container could be in another too, and be copied with it.
        is_flat = not any(row.references for row in chosen.rows.parameters.values())
        lent: dict[int, Any] = {}
        for at, leaf in enumerate(leaves):
            row = chosen.rows.parameters.get(at)
            value = leaf.value if row else leaf
            try:
                if id(value) in lent:
                    pass
                elif row and self._leftovers and is_flat and isinstance(value, Typed):
                    lent[id(value)] = stack.enter_context(
                        value._lend(row, self._leftovers)
                    )
                elif row:
                    self.leaves[at] = self._packer.pack(
                        row, value, chosen.slots[at].is_written
                    )
                elif get_stream_class(value):
                    stream = _streams.lend(value, chosen.request.traits.is_numba)
                    lent[id(value)] = stack.enter_context(stream)
            except _arguments.REFUSALS as error:
                raise _arguments.blame(error, names[at]) from None
            self.leaves[at] = lent.get(id(value), self.leaves[at])
        self._guests = {
            _runtime.get_address(self.leaves[at]): leaves[at].value
            for at in chosen.rows.parameters
        }
        held = [*self._packer.arrays, *self._packer.inner]
        self.overlaps = _overlaps(
            chosen.slots, self.leaves, held, [*chosen.rows.parameters]
        )

    def call(self, chosen: Specialization) -> Any:
        __tracebackhide__ = True
        if not self._leftovers:
            return _arguments.call(chosen.entry, chosen.slots, self.leaves, self._names)
        result = _arguments.call(
            chosen.entry, chosen.slots, self.leaves, self._names, self._leftovers
        )
        for original, copy in self._packer.copies:
            if original.tobytes() != copy.tobytes():
                raise ValueError(
                    "the kernel has written to a read-only array in a container"
                )
        unpacker = Unpacker(self._leftovers, self._packer, self.leaves, self._guests)
        for batch in self._packer.batches:
            unpacker.write_back(batch)
        return (
            unpacker.unbox(chosen.rows.result, result) if chosen.rows.result else result
        )
