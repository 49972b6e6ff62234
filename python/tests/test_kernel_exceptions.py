"""`try`, `print`, and loops that end early, against the undecorated functions."""

import io
import math
import sys
from contextlib import redirect_stdout

import numpy as np
import pytest
from oracle import Raises, agrees, agrees_in_parallel, sample

import tpal
from tpal import prange

X = sample("d", 50)


class RefusedError(ValueError):
    pass


def invert(items, at, depth=0):
    if depth < 2:
        return invert(items, at, depth + 1)
    if at == 3:
        raise RefusedError(f"not {at}")
    return 1 / int(items[at])


@agrees(np.arange(6))
def test_handlers_see_the_variables_as_they_were(items):
    log, step = [], 0
    for at in range(9):
        try:
            step = 1
            x = invert(items, at)
            step = 2
            x += math.sqrt(4 - at)
        except (ZeroDivisionError, KeyError):
            log.append((step, "zero"))
        except LookupError:
            log.append((step, "index"))
        except Exception:
            log.append((step, "other"))
        else:
            log.append((step, x))
    return log


@agrees(0, 1, 2, 3, Raises(RefusedError, 4))
def test_finally_runs_on_every_way_out(case):
    log = []

    def run():
        for i in range(3):
            try:
                try:
                    if case == 0:
                        continue
                    if case == 1:
                        break
                    if case == 2:
                        return i
                    raise KeyError(i) if case == 3 else RefusedError()
                finally:
                    log.append(i)
            except KeyError:
                log.append(-1)
            finally:
                log.append(None)
        return -1

    return run(), log


@agrees((X, [1, 2]), (X, [1, 50]), (X[:0], [0]))
def test_whole_array_operations_can_be_caught(x, picks):
    out = np.zeros(3)
    try:
        out[0] = x.max()
        out[1] = x[np.array(picks)].sum()
        out[np.array(picks)] += np.sort(x)[0]
        out += x
    except IndexError:
        return out, 1
    except ValueError:
        return out, 2
    return out, 0


def test_an_exception_that_is_raised_again_keeps_its_message():
    @tpal.jit(cache=False)
    def get(x, at):
        try:
            try:
                return x[at]
            except KeyError:
                return 0.0
        except IndexError as error:
            x[0] = -1
            if at > 60:
                raise
            raise ValueError(at) from error

    with pytest.raises(
        IndexError, match="index 70 is out of bounds for axis 0 with size 50"
    ):
        get(x := X.copy(), 70)
    assert x[0] == -1
    with pytest.raises(ValueError, match="55"):
        get(x, 55)


@agrees_in_parallel(np.arange(200) % 7)
def test_an_iteration_catches_its_own_exceptions(x):
    out, bad = np.empty(len(x)), 0
    for i in prange(len(x)):
        try:
            out[i] = 1 / int(x[i])
        except ZeroDivisionError:
            out[i] = -1
            bad += 1
    return out, bad


def spoil(at, value=-1):
    x = np.arange(1, 10_000)
    x[at], x[at + 7 :: 11] = value, value
    return x


@agrees_in_parallel(spoil(0), spoil(777), spoil(9000), np.arange(1, 300))
def test_a_prange_returns_and_breaks_where_the_serial_loop_does(x):
    total, count, found = 0.0, 0, None
    for i in prange(len(x)):
        if x[i] < 0:
            found = i
            break
        total += np.log(x[i])
        count += 1
    else:
        count = -count
    for i in prange(len(x)):
        if x[i] == 250:
            return total, count, found, i
    return total, count, found


def count_steps(n):
    steps = 0
    while n != 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


@agrees_in_parallel((spoil(300, 0), 100), Raises(IndexError, (np.arange(1, 20), 100)))
def test_iterations_past_the_exit_neither_raise_nor_hang(x, limit):
    for i in prange(10**12):
        if count_steps(int(x[i])) > limit:
            return i
    return None


def test_endless_iterations_past_the_exit_all_stop(beats):
    @tpal.jit
    def find(x):
        for i in prange(len(x)):
            if count_steps(int(x[i])) > 100:
                return i
        return None

    x = np.arange(1, 10_000)
    x[27:] = 0
    assert {find(x) for _ in range(20)} == {26}


@agrees_in_parallel(spoil(777, 0), np.arange(1, 300))
def test_a_prange_in_a_try(x):
    total = 0.0
    try:
        for i in prange(len(x)):
            total += 1 / int(x[i])
    except ZeroDivisionError:
        return -total
    return total


def test_a_prange_that_writes_and_breaks_runs_in_order():
    def copy(x, out):
        for i in prange(len(x)):
            if x[i] < 0:
                break
            out[i] = x[i]

    with pytest.warns(tpal.errors.SerialLoopWarning, match="may end early"):
        tpal.jit(copy, cache=False)(spoil(777), out := np.zeros(9999))
    assert np.count_nonzero(out) == 777


def report(x, n):
    print()
    print("x:", x[:3], x[0], n, 1 / n, n > 2, None, (n, 2j), sep=" | ", end="!\n")
    print([n, {n: x[1:2]}], f"{x[1]:8.3f} {n!r:>4} {{}} é", np.float32(0.1), 2**63)
    print("to standard error", file=sys.stderr, flush=True)


def test_print_writes_what_python_writes(capsys):
    report(X, 3)
    expected = capsys.readouterr()
    kernel = tpal.jit(report)
    for _ in range(2):
        kernel(X, 3)
        assert capsys.readouterr() == expected


def test_print_raises_what_the_file_raises():
    file = io.StringIO()
    file.close()
    with redirect_stdout(file), pytest.raises(ValueError, match="closed file"):
        tpal.jit(lambda: print(1), cache=False)()
