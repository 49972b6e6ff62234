"""Sorting a vector in parallel.

A sample sort deals the items into buckets, and NumPy's own sort, which has vectors
for each processor, finishes each bucket.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tpal import _services
from tpal._intrinsics import prange
from tpal._settings import get_num_threads
from tpal.frontend.emit import values
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.foreign import call_foreign
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library.define import Choice, intrinsic, shared
from tpal.library.indexing import peek, poke
from tpal.library.machine import cast, count_bits, kind, select
from tpal.types import NONE, Array, Literal

#: Dealing costs more for each item than NumPy does, so there are only enough
#: buckets to balance the workers, and none with fewer items than this.
_BUCKETS_PER_WORKER, _MIN_BUCKET = 4, 8192
#: The number of a bucket is one byte.
_MAX_LEVELS = 8
_SAMPLES_PER_BUCKET = 64
#: So many items are dealt at once. They and their buckets' numbers stay in cache.
_BLOCK = 16384
#: Up to this many items are sorted by insertion.
_SHORT_RUN = 24


@intrinsic()
def _sort_serially(site: Site, items: Array, is_stable: Literal) -> Choice:
    def emit(emitter: Emitter, given: Value, _: Value) -> None:
        view = values.relax(
            emitter, given.ssa, values.memref_type(Array(items.dtype, 1, "A"))
        )
        operands = view, emitter.integer(int(is_stable.value))
        symbol = f"{_services.SORT}{items.dtype}"
        [succeeded] = call_foreign(emitter, symbol, operands, ["i64"], takes_views=True)
        with emitter.catching(None):
            emitter.check(
                emitter.compare("ne", succeeded, 0), MemoryError, "cannot sort"
            )

    return Primitive(NONE, emit)


def _count_levels(items: Any) -> Any:
    if kind(items) == "c" or len(items) < 4 * _MIN_BUCKET or get_num_threads() == 1:
        return np.int64(0)
    buckets = min(_BUCKETS_PER_WORKER * get_num_threads(), len(items) // _MIN_BUCKET)
    return np.minimum(count_bits(buckets) - 1, _MAX_LEVELS)


def _choose_splitters(items: Any, levels: Any) -> Any:
    """Returns a search tree, in which the children of node `i` start at `2 * i`."""
    sample = np.empty(_SAMPLES_PER_BUCKET << levels, items.dtype)
    for at in range(len(sample)):
        item = peek(
            items, cast(at, "L") * np.uint64(0x9E3779B97F4A7C15) % cast(len(items), "L")
        )
        # All else is less than NaN, but no comparison says so.
        poke(
            sample,
            at,
            select(item == item, item, np.inf) if kind(items) == "f" else item,
        )
    _sort_serially(sample, False)
    tree = np.empty(1 << levels, items.dtype)
    for level in range(levels):
        for at in range(1 << level):
            poke(
                tree,
                (1 << level) + at,
                peek(sample, (2 * at + 1) * len(sample) >> level + 1),
            )
    return tree


def _classify(items: Any, tree: Any, levels: Any, buckets: Any, counts: Any) -> None:
    for at in range(len(items)):
        item, node = peek(items, at), np.int64(1)
        for _ in range(levels):
            node += node + ~(item < peek(tree, node))
        bucket = node - len(tree)
        poke(buckets, at, bucket)
        poke(counts, bucket, peek(counts, bucket) + 1)


@shared
def _deal(items: Any, levels: Any, out: Any) -> Any:
    """Keeps the order within each bucket. Returns where they start, and the end."""
    tree, blocks = _choose_splitters(items, levels), -(-len(items) // _BLOCK)
    buckets = np.empty(len(items), np.uint8)
    places = np.zeros((blocks, len(tree)), np.int64)
    for block in prange(blocks, independent=True):
        part = slice(block * _BLOCK, (block + 1) * _BLOCK)
        counts = np.zeros(1 << _MAX_LEVELS, np.int64)
        _classify(items[part], tree, levels, buckets[part], counts)
        places[block] = counts[: len(tree)]
    starts = np.zeros(len(tree) + 1, np.int64)
    starts[1:] = places.sum(0).cumsum()
    following = starts[:-1].copy()
    for block in range(blocks):
        for bucket in range(len(tree)):
            place = peek(following, bucket)
            poke(following, bucket, place + places[block, bucket])
            places[block, bucket] = place
    for block in prange(blocks, independent=True):
        own = places[block].copy()
        for at in range(block * _BLOCK, min((block + 1) * _BLOCK, len(items))):
            place = peek(own, peek(buckets, at))
            poke(own, peek(buckets, at), place + 1)
            poke(out, place, peek(items, at))
    return starts


def find_narrow_range(items: Any) -> Any:
    """Returns the least item and how many values there can be, or 0 if too many.

    Counting beats comparing if most values are there several times.
    """
    sample = items[:: len(items) // _SAMPLES_PER_BUCKET + 1]
    limit = cast(len(items) // 4, "L")
    if (
        len(items) < _MIN_BUCKET
        or cast(sample.max(), "L") - cast(sample.min(), "L") >= limit
    ):
        return items.dtype.type(0), np.int64(0)
    least = most = peek(items, 0)
    for at in prange(len(items)):
        least, most = min(least, peek(items, at)), max(most, peek(items, at))
    span = cast(most, "L") - cast(least, "L")
    return least, cast(select(span < limit, span + 1, 0), "l")


@shared
def _sort_by_counting(items: Any, out: Any) -> Any:
    least, span = find_narrow_range(items)
    if not span:
        return False
    counts = np.zeros(span, np.int64)
    for at in prange(len(items), independent=True):
        value = cast(peek(items, at), "l") - cast(least, "l")
        poke(counts, value, peek(counts, value) + 1)
    ends = counts.cumsum()
    for value in prange(span, independent=True):
        end = peek(ends, value)
        out[end - peek(counts, value) : end] = cast(
            cast(least, "l") + value, items.dtype
        )
    return True


@shared
def sort_into(items: Any, out: Any, is_stable: Any) -> None:
    """`out` is `items` itself if that is None."""
    source = out if items is None else items
    if kind(out) in "iu" and _sort_by_counting(source, out):
        return
    levels = _count_levels(out)
    if kind(out) == "c" or not levels:
        if items is not None:
            out[:] = items
        _sort_serially(out, is_stable)
        return
    starts = _deal(out.copy() if items is None else items, levels, out)
    for bucket in prange(len(starts) - 1, independent=True):
        _sort_serially(out[starts[bucket] : starts[bucket + 1]], is_stable)


def _to_unsigned(x: Any) -> Any:
    """Keeps the order, in which NaN is last, and -0.0 equals 0.0."""
    if kind(x) != "f":
        return cast(x, "L") ^ np.uint64(2**63 * (kind(x) == "i"))
    bits = (cast(x, "d") + 0.0).view(np.int64)
    return cast(select(x == x, bits ^ (bits >> 63 | -(2**63)), -1), "L")


def _insert_each(keys: Any, order: Any) -> None:
    for i in range(1, len(order)):
        item, j = peek(order, i), np.int64(i)
        key = _to_unsigned(peek(keys, item))
        while j > 0 and key < _to_unsigned(peek(keys, peek(order, j - 1))):
            poke(order, j, peek(order, j - 1))
            j -= 1
        poke(order, j, item)


@shared
def refine(keys: Any, order: Any) -> None:
    """Sorts some positions by their keys, stably."""
    if len(order) <= _SHORT_RUN:
        _insert_each(keys, order)
    else:
        inner = np.empty_like(order)
        find_order(keys[order], inner)
        order[:] = order[inner]


@shared
def find_order(keys: Any, order: Any) -> None:
    """A stable argsort. It sorts words that have the start of a key, and its place."""
    if kind(keys) == "c":
        find_order(keys.imag.copy(), order)
        refine(keys.real.copy(), order)
        refine(2 * np.isnan(keys.real) + np.isnan(keys.imag), order)
        return
    if len(keys) <= _SHORT_RUN:
        order[:] = np.arange(len(keys))
        _insert_each(keys, order)
        return
    least = most = _to_unsigned(peek(keys, 0))
    for at in prange(len(keys)):
        key = _to_unsigned(peek(keys, at))
        least, most = min(least, key), max(most, key)
    width = cast(count_bits(len(keys) - 1), "L")
    dropped = cast(max(count_bits(most - least) + cast(width, "l") - 64, 0), "L")
    words = np.empty(len(keys), np.uint64)
    for at in prange(len(keys), independent=True):
        poke(
            words,
            at,
            _to_unsigned(peek(keys, at)) - least >> dropped << width | cast(at, "L"),
        )
    ordered = np.empty_like(words) if most != least else words
    if most != least:
        sort_into(words, ordered, False)
    order[:] = ordered & (np.uint64(1) << width) - 1

    def starts_alike(at: Any) -> Any:
        return 0 < at < len(keys) and bool(
            (peek(ordered, at - 1) ^ peek(ordered, at)) >> width == 0
        )

    for start in prange(len(keys) - 1 if dropped else 0, independent=True):
        if starts_alike(start + 1) and not starts_alike(start):
            end = start + 2
            while starts_alike(end):
                end += 1
            refine(keys, order[start:end])
