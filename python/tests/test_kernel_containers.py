"""Lists, dicts, sets and heaps in kernels, against the undecorated functions."""

import heapq
from typing import NamedTuple

import numpy as np
import pytest
from oracle import Raises, agrees, agrees_in_parallel, compare, sample

import tpal
from tpal import prange

KEYS = sample("l", 300)


class Point(NamedTuple):
    x: float
    tags: tuple


@agrees(0, 1, 50)
def test_a_list_grows_and_shrinks(n):
    items = []
    for i in range(n):
        items.append(i * i)
        if i % 7 == 3:
            items.insert(-2, items.pop() + items.pop(0))
    items.extend(range(3))
    items += (5, 6)
    items.remove(5)
    items.reverse()
    del items[1]
    items[-1] = 0.5
    return items, len(items), items.index(6), items.count(1), 2 in items, bool(items)


@agrees((2, 9, 1), (-3, None, 1), (8, 1, -2), (5, 2, 1), (-50, 50, 3))
def test_slices_of_lists(start, stop, step):
    items = list(range(12))
    part = items[start:stop:step]
    shorter, replaced = items.copy(), items[:]
    del shorter[start:stop:step]
    replaced[start:stop:step] = [-x for x in part]
    items[start:stop] = [7, 7]
    return part, shorter, replaced, items


@agrees(3, 0)
def test_operators_on_lists(n):
    a, b = [0.5] * n, [1] + [2] * n
    c = a + b
    c *= 2
    return c, [*a, 4, *b], a < b, a == a[:], b != [1, 2, 2, 2], b >= c, a is a, a is b


@agrees(
    Raises(IndexError, (0, 3)),
    Raises(IndexError, (1, -4)),
    Raises(IndexError, (2, 7)),
    Raises(ValueError, (3, 9)),
    Raises(KeyError, (4, 9)),
    Raises(KeyError, (5, 9)),
    Raises(RuntimeError, (6, 9)),
    Raises(IndexError, (7, 0)),
)
def test_containers_raise_as_pythons_do(case, k):
    items, table = [1, 2, 3], {1: 2}
    if case == 0:
        return items[k]
    if case == 1:
        items[k] = 0
    if case == 2:
        return items.pop(k)
    if case == 3:
        return items.index(k)
    if case == 4:
        return table[k]
    if case == 5:
        {1, 2}.remove(k)
    if case == 6:
        for key in table:
            table[key + k] = 0
    items.clear()
    return heapq.heappop(items)


@agrees(5)
def test_variables_share_a_list(n):
    def add(items, x):
        items.append(x)
        return items

    row = [0]
    rows = [row] * 2
    other = add(row, 1.5) if n else []
    rows[1][0] = (n, None)
    other.append(None)
    return row, rows, rows[0] is rows[1]


@agrees(6)
def test_nested_lists(n):
    grid = [[i * j for j in range(i)] for i in range(n)]
    for row in grid:
        row.append(len(row))
    kept = grid.pop(3)
    grid[1] = grid[-1]
    grid.sort()
    return grid, kept, [x for row in grid for x in row if x % 2], max(grid, key=len)


@agrees(sample("f", (5, 3)))
def test_arrays_outlive_their_lists(m):
    arrays = []
    for i in range(len(m)):
        own = np.empty(3, m.dtype)
        arrays.append(own)
        own[:] = m[i] * 2
        arrays.append(m[i, ::-1])
    first = arrays[0]
    arrays[1][0] = 9
    del arrays[:3]
    filler = [np.ones(3, m.dtype) for _ in range(9)]
    return first, arrays, len(filler), np.array(arrays)


@agrees(20)
def test_a_loop_sees_what_is_appended(n):
    queue, seen = [1], []
    for at, item in enumerate(queue):
        if item < n:
            queue.append(item * 2 + at)
    for item in reversed(queue):
        seen.append(item + queue.pop())
    return queue, seen


def collect(path, n):
    if len(path) == n:
        return [path]
    return collect([*path, 0], n) + collect(path + [1], n)  # noqa: RUF005


@agrees(3, 10)
def test_lists_through_recursion(n):
    return collect([], n)[-3:]


@agrees(KEYS)
def test_dicts_keep_their_order(keys):
    counts = {}
    for key in keys:
        counts[key] = counts.get(key, 0) + 1
        if key % 5 == 0:
            counts.pop(key + 1, None)
    last = counts.popitem()
    del counts[next_key(counts)]
    other = {k * 0.5: (v, -v) for k, v in counts.items() if v > 2}
    other.update(zip((1, 2), ((3, 4), (5, 6)), strict=True))
    return (
        counts,
        last,
        other,
        list(enumerate(counts.values())),
        counts == counts.copy(),
    )


def next_key(table):
    for key in table:
        return key


@agrees(KEYS)
def test_a_dict_of_lists(keys):
    groups = {}
    for at, key in enumerate(keys):
        groups.setdefault((key % 3, key > 0), []).append(at)
    return groups, sorted(groups, key=lambda k: len(groups[k])), (0, True) in groups


@agrees(1)
def test_equal_keys_are_one_key(one):
    table = {one: "int", 2.5: None, "name": 3, None: 4}
    table[1.0] = table[True] = 7
    table[np.float32(2.5)] = 8
    return table, "other" in table, (1, 2) in table


@agrees(KEYS, KEYS * 2**40, KEYS / 8)
def test_sets_have_pythons_order(keys):
    seen = set()
    for key in keys:
        seen.add(key)
        seen.discard(key - 1)
    return list(seen), seen.pop(), seen.pop(), list({(k, 1) for k in keys[:30]})


@agrees(KEYS)
def test_operations_on_sets(keys):
    a, b = set(keys[:40]), set(keys[30:50])
    c = a.copy()
    c -= b
    c ^= {1, 2}
    c &= a.union(keys[:3])
    tests = a <= a, a < a, c <= a, a.isdisjoint(b), a.issuperset(keys[:5]), a != b
    return a | b, a & b, a - b, a ^ b, c, tests


@agrees(
    0, -1, 2**61 - 1, -(2**63), 0.1, -2.0, 1e300, 5e-324, np.inf, 1 + 2j, ((1, 2.5),)
)
def test_hashes(x):
    return hash(x)


@agrees(KEYS)
def test_heaps_have_pythons_layout(keys):
    heap = [(int(key), 0.5) for key in keys[:20]]
    heapq.heapify(heap)
    taken = []
    for at, key in enumerate(keys):
        heapq.heappush(heap, (int(key), at))
        if at % 3:
            taken.append(heapq.heappop(heap))
    taken += [heapq.heapreplace(heap, (0, 0)), heapq.heappushpop(heap, (99, 1))]
    return heap, taken, heapq.nlargest(3, keys), heapq.nsmallest(2, heap)


@agrees(KEYS)
def test_sorting_is_stable(keys):
    pairs = list(enumerate(keys))
    pairs.sort(key=lambda pair: pair[1] % 4, reverse=True)
    return pairs, sorted(keys), sorted(pairs, reverse=True), min(keys[:0], default=None)


@agrees(KEYS)
def test_lists_go_into_numpy(keys):
    chosen = [at for at in range(len(keys)) if keys[at] > 40]
    mapped = list(map(abs, filter(None, keys)))
    return np.array(chosen), keys[chosen], np.mean(chosen), np.sqrt(chosen), sum(mapped)


@agrees(
    ([1, 2], {}, {3}),
    ([], {1: [0.5]}, set()),
    ([1.5, True, np.float32(2), None], {(1, 2): []}, {2.5, 4}),
)
def test_arguments_are_changed_in_place(items, table, members):
    items.append(len(items))
    table.setdefault(7, []).append(3)
    members.add(len(table))
    return items, 4 in members


@agrees(([Point(1.0, (1, 2)), Point(2.0, (3, 4))], {"rate": 0.5, "size": 3}))
def test_named_tuples_and_strings_in_arguments(points, options):
    points[0] = Point(points[1].x * options["rate"], points[0].tags)
    return [key for key, value in options.items() if value > 1]


def test_arguments_keep_their_identity():
    @tpal.jit(cache=False)
    def move(source, target):
        source[0][0] += 1
        target.append(source[0])
        target.append(source[0][1:])
        return source

    array = np.arange(3)
    source, target = [array], []
    assert move(source, target) is source
    assert target[0] is array and target[1].base is array and array[0] == 1
    move(source, source)
    assert len(source) == 3 and source[1] is array
    array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        move([array], [])


@pytest.mark.parametrize(
    ("argument", "error", "message"),
    [
        ([object()], TypeError, "container of object"),
        ([1, 2**70], OverflowError, "argument items"),
        ([*map(str, range(100))], TypeError, "at most 64 different strings"),
        ((lambda own: own.append(own) or own)([]), TypeError, "holds itself"),
    ],
)
def test_arguments_that_are_refused(argument, error, message):
    with pytest.raises(error, match=message):
        tpal.jit(lambda items: len(items), cache=False)(argument)


def test_keys_that_are_refused():
    with pytest.raises(tpal.errors.TypingError, match="unhashable type: 1-d array"):
        tpal.jit(lambda a: {a: 1}, cache=False)(KEYS)


@agrees_in_parallel(KEYS)
def test_a_prange_fills_containers_in_the_serial_order(keys):
    kept, rows, last, seen, heap = [], [], {}, set(), []
    for i in prange(len(keys)):
        if keys[i] > 0:
            kept.append(i)
        for j in prange(i % 3):
            rows.append((j, keys[:3] * i))
        last[keys[i]] = i
        seen.add(keys[i])
        heapq.heappush(heap, keys[i])
    return kept, rows, list(last.items()), list(seen), heap


def visit(low, high, leaves):
    if high - low == 1:
        leaves.append(low)
    else:
        half = (low + high) // 2
        tpal.par(lambda: visit(low, half, leaves), lambda: visit(half, high, leaves))


@agrees_in_parallel(200)
def test_branches_append_in_order(n):
    leaves = []
    visit(0, n, leaves)
    return leaves


@agrees_in_parallel(sample("d", (60, 5)))
def test_an_iteration_has_its_own_containers(m):
    out = np.empty(len(m))
    for i in prange(len(m)):
        halves, seen = [0.0, 0.0], {}
        for j in range(m.shape[1]):
            halves[j % 2] += m[i, j]
            seen[m[i, j] > 0] = j
        out[i] = halves[0] - halves[1] + len(seen)
    return out


@agrees_in_parallel(([sample("d", n) for n in range(40)], {3: 0.5}))
def test_a_prange_reads_containers_and_sets_items(rows, weights):
    sums = [0.0] * len(rows)
    for i in prange(len(rows)):
        sums[i] = rows[i].sum() * weights.get(i, 1.0)
    return sums, [x * 2 for x in prange(50)], [[x] for x in prange(50) if x % 3]


def shift(rows, out):
    for i in prange(1, len(out)):
        out[i] = rows[0][i - 1] + 1


def shift_own(out):
    shift([out] * len(out), out)


def test_an_array_that_is_also_in_a_list_is_used_in_order(beats):
    kernel, apart = tpal.jit(shift, cache=False, max_strip=2), np.zeros(200)
    kernel([np.zeros(200)], apart)
    assert apart.sum() == 199
    for run in (
        lambda x: kernel([x[:]], x),
        tpal.jit(shift_own, cache=False, max_strip=2),
    ):
        run(out := np.zeros(200))
        assert out.tolist() == list(range(200))


def test_a_prange_that_reads_what_it_appends_stays_serial():
    def double(n):
        items = [1]
        for _ in prange(n):
            items.append(items[-1] * 2)
        return items

    with pytest.warns(tpal.errors.SerialLoopWarning):
        assert tpal.jit(double, cache=False)(9) == double(9)


@agrees((KEYS, 7), (KEYS, 1))
def test_lists_of_arrays_are_split_and_joined(keys, count):
    parts = np.array_split(keys, count)
    kept = [part[part > 0] for part in parts]
    return parts, np.concatenate(kept), np.vstack([part[:2] for part in parts])


def fill_checked(keys):
    kept, last = [], {}
    for i in prange(len(keys), independent=True):
        kept.append(keys[: i % 3] * 2)
        last[keys[i]] = i
    return kept, last


def test_appending_is_no_race_for_the_checker():
    compare(tpal.jit(fill_checked, check=True, cache=False), KEYS)


def test_containers_through_the_disk_cache(run_script):
    script = """
        import sys, numpy as np, tpal

        @tpal.jit
        def invert(table, rows):
            print("rows:", len(rows))
            rows.append(np.arange(2))
            return {value: [key, "new"] for key, value in table.items()}

        rows = [np.arange(1)]
        print(invert({"a": 1.5}, rows), rows, "tpal.frontend" in sys.modules)
    """
    printed = "rows: 1\n{1.5: ['a', 'new']} [array([0]), array([0, 1])] "
    assert run_script(script) == printed + "True\n"
    assert run_script(script) == printed + "False\n"


def _make_rows(n):
    return [[np.arange(k), np.ones(k)] for k in range(n)]


@agrees((9, 0), (9, 1), (9, 2), (9, 3), (9, 4), (9, 5))
def test_an_item_outlives_the_last_use_of_its_container(n, case):
    if case == 0:
        return _make_rows(n)[3]
    if case == 1:
        return [_make_rows(n)[5][1][1:]]
    if case == 2:
        return dict(enumerate(_make_rows(n))).get(4)
    if case == 3:
        return max(_make_rows(n), key=lambda row: len(row[0]))
    if case == 4:
        return _make_rows(n).pop(2)
    for row in _make_rows(n):
        last = row
    return last
