"""One operation on unions of numbers, where all their members compute alike."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from tpal.frontend.emit import values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.library.define import list_numbers
from tpal.types import Scalar, Type, Union, join

#: A member of the type of each operand.
Case: TypeAlias = tuple[Scalar, ...]


def list_cases(types: Sequence[Type]) -> Iterator[Case]:
    return itertools.product(*map(list_numbers, types))


def is_among(emitter: Emitter, operands: Sequence[Value], cases: Iterable[Case]) -> Ssa:
    """Returns whether the types that `operands` really have are one of `cases`."""
    wanted = set(cases)
    own = [[case[at] for case in wanted] for at in range(len(operands))]
    if len(wanted) == len(set(itertools.product(*map(set, own)))):
        return emitter.both(
            *(values.is_one_of(emitter, *x) for x in zip(operands, own, strict=True))
        )
    every = [*list_cases([each.type for each in operands])]
    return emitter.either(
        *(is_among(emitter, operands, [case]) for case in every if case in wanted)
    )


def label(
    emitter: Emitter,
    operands: Sequence[Value],
    results: Mapping[Case, Scalar],
    number: Ssa,
) -> Value:
    """Gives `number` the type that its case has in `results`, which have one dtype."""
    type = join(*results.values())
    if not isinstance(type, Union):
        return Value(type, (number,))
    tag_type = values.layout(type)[0]
    tag = emitter.integer(len(type.members) - 1, tag_type)
    for at, member in enumerate(type.members[:-1]):
        holds = is_among(
            emitter, operands, (case for case in results if results[case] == member)
        )
        tag = emitter.select(holds, emitter.integer(at, tag_type), tag)
    return Value(type, (tag, number))
