"""Jumps, as the structured ops of `scf`.

A region ends in an `Exit` to a label, in a `Fork`, or, if it only raises, in
nothing. These ends are not written at once. Where only one of them leads to a
label, what follows the label is simply written there, so an early `return` costs
nothing. Where several do, their forks become `scf.if` ops, which also yield a flag
for each other label that may be meant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tpal.errors import Span
from tpal.frontend.emit.builder import (
    Builder,
    Region,
    Ssa,
    declare,
    listed,
    typed,
    types_of,
)


class Exit(NamedTuple):
    label: object
    values: Sequence[Ssa]


class Fork(NamedTuple):
    condition: Ssa
    arms: tuple[Region, Region]
    span: Span


def find_exits(region: Region) -> Iterator[Exit]:
    pending = [region]
    while pending:
        end = pending.pop().end
        if isinstance(end, Fork):
            pending += reversed(end.arms)
        elif end:
            yield end


def fork(builder: Builder, condition: Ssa) -> tuple[Region, Region]:
    """Ends the current region, and returns its two arms."""
    arms = Region(builder.region), Region(builder.region)
    builder.region.end = Fork(condition, arms, builder.span)
    return arms


def enclose(
    builder: Builder,
    region: Region,
    terminator: str = "",
    arguments: Sequence[Ssa] = (),
) -> str:
    last = [f"{terminator} {builder.location}"] if terminator else []
    first = [f"^bb0({declare(arguments)}):"] if arguments else []
    return "\n".join(["{", *first, *region.lines, *last, "}"])


def _write_if(builder: Builder, end: Fork, rows: list[list[Ssa]]) -> list[Ssa]:
    """Returns what the arms of `end` yield. `builder` is in their parent."""
    results: dict[tuple[Ssa, Ssa], Ssa | None] = dict.fromkeys(zip(*rows, strict=True))
    outer, builder.span = builder.span, end.span
    sees = builder.region.sees
    for a, b in results:
        if sees(a) and sees(b):
            results[a, b] = builder.select(end.condition, a, b)
    pairs = [pair for pair, result in results.items() if result is None]
    if pairs or any(arm.has_effects for arm in end.arms):
        columns = [[pair[side] for pair in pairs] for side in (0, 1)]
        then, otherwise = (
            enclose(builder, arm, f"scf.yield {typed(column)}")
            for arm, column in zip(end.arms, columns, strict=True)
        )
        head = f"scf.if {end.condition} -> ({types_of(columns[0])})"
        text = f"{head} {then} else {otherwise}"
        is_pure = not any(arm.has_effects for arm in end.arms)
        made = builder.write(text, [a.type for a, _ in pairs], is_pure=is_pure)
        results.update(zip(pairs, made, strict=True))
    builder.span = outer
    return [results[pair] or pair[0] for pair in zip(*rows, strict=True)]


class _Merge:
    """Writes the forks of a region, so that all its exits come to one row of values.

    The row has a flag for each label but the last, and then the values of each.
    """

    def __init__(self, builder: Builder, region: Region, first: Exit) -> None:
        self._builder = builder
        self._types = {
            each.label: [value.type for value in each.values]
            for each in (first, *find_exits(region))
        }
        self.row = self._collapse(region)

    def _collapse(self, region: Region) -> list[Ssa]:
        builder = self._builder
        end, region.end = region.end, None
        if isinstance(end, Fork):
            rows = [self._collapse(arm) for arm in end.arms]
            with builder.inside(region):
                return _write_if(builder, end, rows)
        taken = end.label if end else None
        row = [builder.boolean(label is taken) for label in [*self._types][:-1]]
        for label, types in self._types.items():
            row += end.values if label is taken else map(builder.poison, types)
        return row

    def split(self, row: Sequence[Ssa]) -> list[tuple[Ssa, Exit]]:
        """Returns an exit for each label, and whether it is the one that is taken."""
        count = len(self._types) - 1
        flags, values = [*row[:count], self._builder.boolean(True)], iter(row[count:])
        exits = (
            Exit(label, [next(values) for _ in types])
            for label, types in self._types.items()
        )
        return list(zip(flags, exits, strict=True))


def _end_with(builder: Builder, region: Region, exits: list[tuple[Ssa, Exit]]) -> None:
    for flag, each in exits[:-1]:
        with builder.inside(region):
            taken, region = fork(builder, flag)
        taken.end = each
    region.end = exits[-1][1] if exits else None


def resume(builder: Builder, region: Region, label: object) -> Sequence[Ssa] | None:
    """Moves `builder` to where the exits of `region` for `label` meet.

    Returns their values, or None if there are no such exits.
    """
    while isinstance(region.end, Fork):
        found = [
            (arm, next((x for x in find_exits(arm) if x.label is label), None))
            for arm in region.end.arms
        ]
        leading = [(arm, each) for arm, each in found if each]
        if not leading:
            return None
        if len(leading) == 1:
            region = leading[0][0]
        else:
            merge = _Merge(builder, region, leading[0][1])
            _end_with(builder, region, merge.split(merge.row))
    if not region.end or region.end.label is not label:
        return None
    values: Sequence[Ssa] = region.end.values
    builder.region, region.end = region, None
    return values


def close(builder: Builder, region: Region, model: Exit) -> Sequence[Ssa]:
    """Returns the values of the exits of `region`, which all look like `model`."""
    return _Merge(builder, region, model).row


def abandon(builder: Builder) -> None:
    """Has what follows, which cannot be reached, written to nowhere."""
    builder.region = Region(builder.region)


def leave_if(builder: Builder, condition: Ssa, build: Callable[[], object]) -> None:
    """Goes on only where `condition` does not hold. `build` may return an exit."""
    start = builder.region
    builder.region, other = fork(builder, condition)
    if isinstance(taken := build(), Exit):
        builder.region.end = taken
    builder.region = other if condition.constant != 1 else Region(start)


def meet(
    builder: Builder, region: Region, model: Exit, has_others: bool
) -> Sequence[Ssa]:
    """As `close`, but with `has_others`, it leaves the exits to other labels."""
    builder.region = region
    if not has_others:
        return close(builder, region, model)
    found = resume(builder, region, model.label)
    if found is None:
        abandon(builder)
    return [builder.poison(x.type) for x in model.values] if found is None else found


def branch(
    builder: Builder,
    condition: Ssa,
    yes: Callable[[], Sequence[Ssa]],
    no: Callable[[], Sequence[Ssa]],
    may_leave: bool,
) -> Sequence[Ssa]:
    """Writes an `scf.if`, whose arms yield what the callbacks return."""
    if condition.constant is not None:
        return yes() if condition.constant else no()
    start, label = builder.region, object()
    for arm, build in zip(fork(builder, condition), (yes, no), strict=True):
        builder.region = arm
        values = build()
        builder.region.end = Exit(label, values)
    return meet(builder, start, Exit(label, values), may_leave)


class Loop:
    """A loop that is being written. Its `region` starts each iteration."""

    def __init__(self, builder: Builder, head: object, initial: Sequence[Ssa]) -> None:
        self._builder = builder
        self._outer = builder.region
        self._span = builder.span
        self._head = head
        self._initial = initial
        self.region = builder.region = Region(self._outer)
        self.arguments = [builder.fresh(value.type) for value in initial]

    def _start(self) -> str:
        return listed(
            [f"{a} = {b}" for a, b in zip(self.arguments, self._initial, strict=True)]
        )

    def _pass_on(self, values: Sequence[Ssa]) -> list[Ssa]:
        """What no path has a use for may as well stay as it is."""
        return [
            own if x.is_poison else x
            for own, x in zip(self.arguments, values, strict=True)
        ]

    def finish_counted(self, counter: Ssa, start: Ssa, stop: Ssa) -> list[Ssa]:
        """Writes an `scf.for`, for a body that only goes on. Returns its results."""
        builder = self._builder
        following = self._pass_on(
            close(builder, self.region, Exit(self._head, self.arguments))
        )
        builder.region, builder.span = self._outer, self._span
        carried = (
            f"iter_args({self._start()}) -> ({types_of(following)}) "
            if following
            else ""
        )
        body = enclose(builder, self.region, f"scf.yield {typed(following)}")
        step = builder.integer(1, "index")
        results = builder.write(
            f"scf.for {counter} = {start} to {stop} step {step} {carried}{body}",
            [value.type for value in following],
        )
        states = zip(self.arguments, following, self._initial, results, strict=True)
        return [first if own is new else last for own, new, first, last in states]

    def finish(self) -> None:
        """Writes an `scf.while`. The enclosing region then ends in its other exits."""
        builder = self._builder
        merge = _Merge(builder, self.region, Exit(self._head, self.arguments))
        (repeats, again), *_ = merge.split(merge.row)
        builder.region, builder.span = self._outer, self._span
        following = self._pass_on(again.values)
        states = zip(self.arguments, following, self._initial, strict=True)
        outside = {own: first for own, new, first in states if own is new}
        needed = [x for x in merge.row if x not in outside and not self._outer.sees(x)]
        passed = list(dict.fromkeys([*following, *needed]))
        received = {value: builder.fresh(value.type) for value in passed}
        before = enclose(
            builder, self.region, f"scf.condition({repeats}) {typed(passed)}"
        )
        ending = f"scf.yield {typed([received[value] for value in following])}"
        after = enclose(builder, Region(None), ending, [*received.values()])
        start = f"({self._start()}) " if self.arguments else ""
        results = builder.write(
            f"scf.while {start}: ({types_of(self.arguments)}) -> ({types_of(passed)}) "
            f"{before} do {after}",
            [value.type for value in passed],
        )
        known = dict(zip(passed, results, strict=True)) | outside
        _end_with(
            builder, self._outer, merge.split([known.get(x, x) for x in merge.row])[1:]
        )


def count(builder: Builder, stop: Ssa, build: Callable[[Ssa], object]) -> None:
    """Writes a loop from 0 to `stop`, whose body may leave it for any label."""
    again, after = object(), object()
    loop = Loop(builder, again, [builder.integer(0)])
    [counter] = loop.arguments
    leave_if(builder, builder.compare("sge", counter, stop), lambda: Exit(after, ()))
    build(counter)
    builder.region.end = Exit(again, [builder.add(counter, 1)])
    loop.finish()
    resume(builder, builder.region, after)
