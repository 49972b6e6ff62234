"""Tuples, named tuples, and the list displays that never change."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.emit import values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.frontend.ir.operations import Operation
from tpal.library import comparisons, memory
from tpal.library.coercion import expect_index
from tpal.library.containers import plan_creation, thaw
from tpal.library.define import (
    Choice,
    get_known,
    intrinsic,
    is_integer,
    is_number,
    operators,
)
from tpal.library.indexing import find_position, is_slice
from tpal.library.machine import is_known, require
from tpal.types import (
    BOOL,
    NONE,
    Array,
    Constant,
    Container,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    Union,
    join,
)
from tpal.types.containers import Display

#: Up to this many constants are selected from. More are looked up in a table.
_MAX_SELECTED = 4
#: A tuple that is repeated may have this many items.
_MAX_REPEATED = 2**16


def _is_tuple(type: Type) -> bool:
    return isinstance(type, Tuple)


def _plan_pack(result: Tuple) -> Primitive:
    return Primitive(result, lambda _, *items: values.pack(result, items))


def _get_plain_class(type: Tuple) -> Any:
    return list if type.cls is list else tuple


def _derive(source: Tuple, items: Iterable[Type]) -> Tuple:
    """Returns the type of a tuple or a list that is made from `source`."""
    return source.with_items(items) if source.cls is list else Tuple(items)


def _fill(items: Any, *given: Any) -> None:
    items.extend(given)


@intrinsic(Operation.LIST, unions=True)
def _display(site: Site, *items: Type) -> Choice:
    display = Display(items, site.get_contents())
    if not display.contents.is_thawed:
        return _plan_pack(display)
    return plan_creation(site, Container(list, display.contents), _fill, *items)


intrinsic(Operation.TUPLE, unions=True)(lambda site, *items: _plan_pack(Tuple(items)))
intrinsic(len)(lambda site, items, /: Literal(len(items)) if _is_tuple(items) else None)
intrinsic(tuple)(
    lambda site, items, /: _plan_pack(Tuple(items.items)) if _is_tuple(items) else None
)


def zip_items(function: Any, items: Any, others: Any) -> Any:
    """Returns the tuple of `function` of each pair, which keep their own types."""
    if not items:
        return ()
    return (function(items[0], others[0]), *zip_items(function, items[1:], others[1:]))


def map_items(function: Any, items: Any) -> Any:
    """Returns a tuple, unless the length is known only at run time."""
    require(
        isinstance(items, (tuple, list)), "a tuple or a list", "write it like `(a, b)`"
    )
    if not is_known(len(items)):
        return [function(item) for item in items]
    if len(items) <= 1:
        return (function(items[0]),) if items else ()
    half = len(items) // 2
    return map_items(function, items[:half]) + map_items(function, items[half:])


def _select_item(
    emitter: Emitter, items: Sequence[Value], position: Ssa, type: Type
) -> Sequence[Ssa]:
    known = [each.type.value for each in items if isinstance(each.type, Literal)]
    if (
        len(known) == len(items) > _MAX_SELECTED
        and isinstance(type, Scalar)
        and len(values.layout(type)) == 1
    ):
        return memory.load(
            emitter, memory.make_table(emitter, np.array(known, type.dtype)), [position]
        ).parts
    if isinstance(type, Record) and all(
        isinstance(each.type, Record) for each in items
    ):
        columns = (
            ([each.item(at) for each in items], own)
            for at, own in enumerate(type.items)
        )
        return [
            part
            for column, own in columns
            for part in _select_item(emitter, column, position, own)
        ]
    rows = [values.convert(emitter, each, type).parts for each in items]
    # A tree, so that the chain of selects is short.
    bit = 1
    while len(rows) > 1:
        is_odd = emitter.compare(
            "ne", emitter.op("arith.andi", position, emitter.integer(bit)), 0
        )
        pairs = (
            zip(rows[at], rows[min(at + 1, len(rows) - 1)], strict=True)
            for at in range(0, len(rows), 2)
        )
        rows, bit = (
            [
                tuple(emitter.select(is_odd, odd, even) for even, odd in pair)
                for pair in pairs
            ],
            2 * bit,
        )
    return rows[0]


def _plan_item(items: Tuple, is_checked: bool) -> Primitive:
    result = join(*dict.fromkeys(items.items))

    def emit(emitter: Emitter, given: Value, index: Value) -> Sequence[Ssa]:
        message = f"{_get_plain_class(items).__name__} index out of range"
        position = find_position(
            emitter, index, emitter.integer(len(items)), message, is_checked
        )
        return (
            _select_item(emitter, given.items, position, result) if items.items else ()
        )

    return Primitive(result, emit)


@intrinsic(operator.getitem, unions=True)
def _get_item(site: Site, items: Type, index: Type) -> Choice:
    if not isinstance(items, Tuple) or (
        isinstance(index, Union) and not is_number(index)
    ):
        return None
    if isinstance(index, Record) and is_slice(index):
        is_known = all(isinstance(x, Constant | Literal) for x in index.items)
        if isinstance(items, Display) and not is_known:
            return site.call(operator.getitem, items.thaw(), index)
        taken = range(len(items))[get_known(index, "a slice of a tuple")]
        result = _derive(items, (items.items[at] for at in taken))
        return Primitive(
            result, lambda _, given, __: values.pack(result, [*map(given.item, taken)])
        )
    expect_index(index)
    if isinstance(index, Literal) and -len(items) <= index.value < len(items):
        at = int(index.value) % len(items)
        return Primitive(items.items[at], lambda _, given, __: given.item(at))
    return _plan_item(items, is_checked=True)


intrinsic(Operation.ITEM_AT)(
    lambda site, items, k: (
        _plan_item(items, is_checked=False) if _is_tuple(items) else None
    )
)


def _unpack_others(items: Any, count: Any) -> Any:
    if len(items) != count:
        raise ValueError(f"cannot unpack {len(items)} values into {count}")
    return _take_first(items, count)


def _take_first(items: Any, count: Any) -> Any:
    own = list(items) if isinstance(items, (dict, set)) else items
    return (*_take_first(own, count - 1), own[count - 1]) if count else ()


@intrinsic(Operation.UNPACK)
def _unpack(site: Site, items: Type, count: Literal, star: Type) -> Choice:
    if not isinstance(items, Tuple):
        if star != NONE or not isinstance(items, Array | Container | Record):
            raise TypingError(f"cannot unpack {items}", "use a tuple")
        return site.call(_unpack_others, items, count)
    at = get_known(star, "")
    extra = len(items) - count.value
    if extra < -1 or (at is None and extra):
        raise TypingError(
            f"cannot unpack {len(items)} values into {count.value}",
            "check the number of targets",
        )
    types = [*items.items]
    if at is not None:
        rest = Display(types[at : at + extra + 1], site.get_contents())
        if rest.contents.is_thawed:
            raise TypingError(
                "the list of a starred target cannot change", "copy it with `list()`"
            )
        types[at : at + extra + 1] = [rest]
    return Primitive(Tuple(types), lambda _, given, *__: given.parts)


@intrinsic(*operators("add"))
def _concatenate(site: Site, a: Type, b: Type) -> Choice:
    if not (isinstance(a, Tuple) and isinstance(b, Tuple)):
        return None
    if isinstance(a, Display) and isinstance(b, Display):
        a.contents.unite(b.contents)
        if len(a) + len(b) > Display.MAX_JOINED:
            return site.call(operator.add, a.thaw(), b.thaw())
    is_alike = _get_plain_class(a) is _get_plain_class(b)
    return _plan_pack(_derive(a, a.items + b.items)) if is_alike else None


@intrinsic(*operators("mul"))
def _repeat(site: Site, a: Type, b: Type) -> Choice:
    items, times = (a, b) if isinstance(a, Tuple) else (b, a)
    if not isinstance(items, Tuple) or not is_integer(times):
        return None
    is_short = (
        isinstance(times, Literal) and times.value * len(items) <= Display.MAX_JOINED
    )
    if isinstance(items, Display) and not is_short:
        return site.call(operator.mul, thaw(a), thaw(b))
    count = int(get_known(times, "the length of a tuple"))
    if count * len(items) > _MAX_REPEATED:
        raise TypingError(
            f"a tuple may have at most {_MAX_REPEATED} items", "use `np.full`"
        )
    return Primitive(
        _derive(items, items.items * count), lambda _, x, y: (x.parts + y.parts) * count
    )


def _define_comparison(name: str) -> None:
    @intrinsic(getattr(operator, name))
    def choose(site: Site, a: Type, b: Type) -> Choice:
        if not isinstance(a, Tuple) or not isinstance(b, Tuple):
            return None
        is_alike = _get_plain_class(a) is _get_plain_class(b)
        if name in ("eq", "ne") and not (is_alike and len(a) == len(b)):
            return Literal(name == "ne")
        if not is_alike:
            return None
        needed = {name} if name in ("eq", "ne") else {name, "eq", f"{name[0]}t"}
        pairs = [*zip(a.items, b.items, strict=False)]
        plans = [
            {
                x: site.call(_holds, Constant(getattr(operator, x)), *pair)
                for x in needed
            }
            for pair in pairs
        ]

        def emit(emitter: Emitter, left: Value, right: Value) -> Ssa:
            def compare(at: int, how: str) -> Ssa:
                if at == len(pairs):
                    return emitter.boolean(getattr(operator, how)(len(a), len(b)))
                function = Value(Constant(getattr(operator, how)))
                return values.cast(
                    emitter,
                    emitter.apply(
                        plans[at][how], function, left.item(at), right.item(at)
                    ),
                    BOOL.dtype,
                )

            count = len(pairs) + (len(a) != len(b) or not pairs)
            return comparisons.compare_keys(
                emitter, name, [functools.partial(compare, at) for at in range(count)]
            )

        known = [each[name].result for each in plans]
        if name in ("eq", "ne") and all(isinstance(each, Literal) for each in known):
            return Literal(
                Literal(True) in known if name == "ne" else Literal(False) not in known
            )
        return Primitive(BOOL, emit)


def _holds(compare: Any, a: Any, b: Any) -> Any:
    return bool(compare(a, b))


for _name in comparisons.UFUNCS:
    _define_comparison(_name)


@intrinsic(operator.contains, unions=True)
def _contains(site: Site, items: Type, x: Type) -> Choice:
    if not isinstance(items, Tuple):
        return None
    equals = Value(Constant(operator.eq))
    plans = [site.call(_holds, equals.type, item, x) for item in items.items]
    results = [each.result for each in plans]
    if all(isinstance(each, Literal) for each in results):
        return Literal(Literal(True) in results)

    def emit(emitter: Emitter, given: Value, wanted: Value) -> Ssa:
        found = (
            emitter.apply(plan, equals, item, wanted)
            for plan, item in zip(plans, given.items, strict=True)
        )
        return emitter.either(
            *(values.cast(emitter, each, BOOL.dtype) for each in found)
        )

    return Primitive(BOOL, emit)
