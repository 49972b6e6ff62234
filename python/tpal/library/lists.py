"""Lists that change."""

from __future__ import annotations

import operator
from typing import Any

from tpal.frontend.infer.calls import Site
from tpal.frontend.ir.operations import Operation
from tpal.library.containers import (
    ITEM,
    ROWS,
    SIZE,
    are_equal,
    empty_like,
    encode,
    get_row,
    get_width,
    get_word,
    is_list,
    plan_new,
    put,
    read,
    release,
    replace,
    resize,
    set_word,
    thaw,
    write,
)
from tpal.library.define import (
    EMPTY,
    Choice,
    implements,
    intrinsic,
    is_integer,
    method,
    posted,
    shared,
)
from tpal.library.generators import (
    accumulate,
    is_comprehension,
    is_plain,
    list_consumers,
)
from tpal.library.indexing import slice_range
from tpal.library.iteration import item_at, positions
from tpal.library.machine import cast
from tpal.types import Constant, Tuple, Type
from tpal.types.containers import Display


def _reserve(items: Any, count: Any) -> None:
    size = get_word(items, SIZE)
    if count * get_width(items) > size:
        resize(items, 0, max(count * get_width(items), 2 * size, 4 * get_width(items)))


def push(items: Any, row: Any) -> None:
    count = get_word(items, ROWS)
    _reserve(items, count + 1)
    put(items, count, row)
    set_word(items, ROWS, count + 1)


@posted
def _post_row(items: Any, row: Any) -> None:
    push(items, row)


@intrinsic(unions=True)
def settle(site: Site, item: Type) -> Choice:
    """Returns a list for a comprehension, and anything else as it is."""
    return (
        site.call(list, item)
        if is_comprehension(item)
        else site.call(lambda x: x, item)
    )


@implements(method("append"), when=is_list)
def _append(items: Any, item: Any, /) -> None:
    _post_row(items, encode(items, ITEM, settle(item)))


@implements(method("extend"), when=is_list)
def _extend(items: Any, iterable: Any, /) -> None:
    accumulate(lambda _, item: _append(items, item), None, iterable)


def fill(items: Any, iterable: Any = ()) -> None:
    """For a new list, which nothing else can see while its items are made."""
    if not is_plain(iterable):
        return _extend(items, iterable)
    span = positions(iterable)
    if len(span):
        _reserve(items, len(span))
    for k in span:
        write(items, k - span.start, ITEM, settle(item_at(iterable, k)))
    set_word(items, ROWS, len(span))
    return None


def _fill_all(items: Any, iterables: Any) -> None:
    if iterables:
        _extend(items, iterables[0])
        _fill_all(items, iterables[1:])


def _chain(items: Any, *iterables: Any) -> None:
    _fill_all(items, iterables)


intrinsic(list)(lambda site, iterable=EMPTY, /: plan_new(site, list, fill, iterable))
intrinsic(Operation.CHAIN)(lambda site, *parts: plan_new(site, list, _chain, *parts))


@intrinsic(Operation.OFFER, unions=True)
def _offer(site: Site, callee: Type, items: Type) -> Choice:
    if isinstance(callee, Constant) and any(
        callee.value is x for x in list_consumers()
    ):
        return site.call(lambda _, own: own, callee, items)
    return plan_new(site, list, lambda result, _, own: fill(result, own), callee, items)


def _locate(items: Any, index: Any, message: Any) -> Any:
    given, count = cast(operator.index(index), "l"), get_word(items, ROWS)
    at = given + count if given < 0 else given
    if cast(at, "L") >= cast(count, "L"):
        raise IndexError(message)
    return at


implements(positions, when=is_list)(lambda items: range(len(items)))


@implements(item_at, when=is_list)
def _get_next(items: Any, k: Any) -> Any:
    if k >= len(items):
        raise RuntimeError("the list has shrunk during iteration")
    return read(items, k, ITEM)


def _take(items: Any, span: Any) -> Any:
    result = empty_like(items)
    fill(result, (read(items, at, ITEM) for at in span))
    return result


@implements(operator.getitem, when=is_list)
def _get_item(items: Any, index: Any) -> Any:
    if isinstance(index, slice):
        return _take(items, slice_range(index, len(items)))
    return read(items, _locate(items, index, "list index out of range"), ITEM)


implements(method("copy"), when=is_list)(lambda items: _take(items, range(len(items))))


def _shift(items: Any, start: Any, by: Any) -> None:
    """Moves the rows from `start` on."""
    count = get_word(items, ROWS)
    _reserve(items, count + by)
    for k in range(count - start):
        at = count - 1 - k if by > 0 else start + k
        put(items, at + by, get_row(items, at))
    set_word(items, ROWS, count + by)


def _delete(items: Any, span: Any) -> None:
    count = len(span)
    if count == 0:
        return
    first, step = min(span[0], span[-1]), abs(span.step)
    kept = first
    for at in range(first, len(items)):
        if at - first < count * step and (at - first) % step == 0:
            release(items, at)
        else:
            put(items, kept, get_row(items, at))
            kept += 1
    set_word(items, ROWS, kept)


@implements(operator.setitem, when=is_list)
def _set_item(items: Any, index: Any, value: Any) -> None:
    if not isinstance(index, slice):
        at = _locate(items, index, "list assignment index out of range")
        return replace(items, at, ITEM, value)
    span, others = slice_range(index, len(items)), list(value)
    if span.step == 1:
        _delete(items, span)
        start = min(span.start, len(items))
        _shift(items, start, len(others))
        for k in range(len(others)):
            write(items, start + k, ITEM, read(others, k, ITEM))
        return None
    if len(span) != len(others):
        raise ValueError(
            f"attempt to assign sequence of size {len(others)} "
            f"to extended slice of size {len(span)}"
        )
    for k in range(len(others)):
        replace(items, span[k], ITEM, read(others, k, ITEM))
    return None


def _remove_at(items: Any, at: Any) -> None:
    release(items, at)
    _shift(items, at + 1, -1)


@implements(operator.delitem, when=is_list)
def _delete_item(items: Any, index: Any) -> None:
    if isinstance(index, slice):
        _delete(items, slice_range(index, len(items)))
    else:
        _remove_at(items, _locate(items, index, "list assignment index out of range"))


@implements(method("pop"), when=is_list)
def _pop(items: Any, index: Any = None, /) -> Any:
    if not items:
        raise IndexError("pop from empty list")
    at = (
        len(items) - 1
        if index is None
        else _locate(items, index, "pop index out of range")
    )
    item = read(items, at, ITEM)
    if index is None:
        release(items, at)
        set_word(items, ROWS, at)
    else:
        _remove_at(items, at)
    return item


@implements(method("insert"), when=is_list)
def _insert(items: Any, index: Any, item: Any, /) -> None:
    at = min(slice_range(slice(index, None), len(items)).start, len(items))
    _shift(items, at, 1)
    write(items, at, ITEM, item)


@implements(method("clear"), when=is_list)
def _clear(items: Any) -> None:
    for at in range(len(items)):
        release(items, at)
    set_word(items, ROWS, 0)


@implements(method("reverse"), when=is_list)
def _reverse(items: Any) -> None:
    for at in range(len(items) // 2):
        mirror = len(items) - 1 - at
        row = get_row(items, at)
        put(items, at, get_row(items, mirror))
        put(items, mirror, row)


def _is_sequence(type: Type) -> bool:
    return is_list(type) or isinstance(type, Tuple)


def _find(items: Any, item: Any, span: Any) -> Any:
    for at in span:
        if are_equal(item_at(items, at), item):
            return at
    return -1


implements(operator.contains, when=is_list)(
    lambda items, item: _find(items, item, range(len(items))) >= 0
)
implements(method("count"), when=_is_sequence)(
    lambda items, item, /: sum(are_equal(x, item) for x in items)
)


@implements(method("index"), when=_is_sequence)
def _index(items: Any, item: Any, start: Any = None, stop: Any = None, /) -> Any:
    at = _find(items, item, slice_range(slice(start, stop), len(items)))
    if at < 0:
        raise ValueError("the item is not in the sequence")
    return at


implements(method("remove"), when=is_list)(
    lambda items, item, /: _remove_at(items, _index(items, item))
)


# Operators


def _extend_and_return(items: Any, iterable: Any) -> Any:
    _extend(items, iterable)
    return items


def _repeat(result: Any, items: Any, times: Any) -> None:
    count = len(items) * max(operator.index(times), 0)
    fill(
        result, (items[0 if len(items) == 1 else k % len(items)] for k in range(count))
    )


def _repeat_in_place(items: Any, times: Any) -> Any:
    items[:] = items * times
    return items


def _is_any_list(type: Type) -> bool:
    return is_list(type) or isinstance(type, Display)


@intrinsic(operator.iadd)
def _plan_extension(site: Site, a: Type, b: Type) -> Choice:
    return site.call(_extend_and_return, thaw(a), b) if _is_any_list(a) else None


@intrinsic(operator.imul)
def _plan_repetition(site: Site, a: Type, b: Type) -> Choice:
    return site.call(_repeat_in_place, thaw(a), b) if _is_any_list(a) else None


@intrinsic(operator.add)
def _concatenate(site: Site, a: Type, b: Type) -> Choice:
    is_taken = _is_any_list(a) and _is_any_list(b) and (is_list(a) or is_list(b))
    return plan_new(site, list, _chain, a, b) if is_taken else None


@intrinsic(operator.mul)
def _multiply(site: Site, a: Type, b: Type) -> Choice:
    if is_list(a) and is_integer(b):
        return plan_new(site, list, _repeat, a, b)
    if is_list(b) and is_integer(a):
        return plan_new(
            site, list, lambda x, times, items: _repeat(x, items, times), a, b
        )
    return None


@shared
def _compare(compare: Any, a: Any, b: Any) -> Any:
    is_equality = compare is operator.eq or compare is operator.ne
    if not is_equality or len(a) == len(b):
        for at in range(min(len(a), len(b))):
            if not are_equal(a[at], b[at]):
                return (
                    compare is operator.ne
                    if is_equality
                    else bool(compare(a[at], b[at]))
                )
    return compare(len(a), len(b))


def _define_comparison(compare: Any) -> None:
    @intrinsic(compare)
    def choose(site: Site, a: Type, b: Type) -> Choice:
        is_taken = _is_any_list(a) and _is_any_list(b) and (is_list(a) or is_list(b))
        return (
            site.call(lambda x, y: _compare(compare, x, y), a, b) if is_taken else None
        )


for _name in "eq", "ne", "lt", "le", "gt", "ge":
    _define_comparison(getattr(operator, _name))


@intrinsic(operator.setitem, operator.delitem, unions=True)
def _thaw_first(site: Site, items: Type, index: Type, *value: Type) -> Choice:
    if not isinstance(items, Display):
        return None
    return site.call(
        operator.setitem if value else operator.delitem, thaw(items), index, *value
    )
