"""Structured arrays, datetime64 and timedelta64, against NumPy."""

import numpy as np
import pytest
from oracle import agrees, agrees_in_parallel

import tpal
from tpal import prange

FIELDS = [("id", "i2"), ("x", "f8"), ("v", "f4", 3), ("name", "S3"), ("born", "M8[D]")]
PACKED, ALIGNED = np.dtype(FIELDS), np.dtype(FIELDS, align=True)


def make_bodies(dtype, count=40):
    return np.array(
        [(i, i / 2, (1, 2, i), b"abc"[: i % 4], 1000 * i) for i in range(count)], dtype
    )


@agrees_in_parallel(make_bodies(PACKED), make_bodies(ALIGNED))
def test_fields_are_read_and_written_in_place(bodies):
    total = 0.0
    for i in prange(len(bodies)):
        body = bodies[i]
        body["x"] += body["v"].sum()
        bodies["id"][i] *= 2
        bodies[i]["v"][0] = i
        total += bodies[i]["x"] * body[0]
    return total, bodies[3]["born"]


@agrees(make_bodies(PACKED), make_bodies(ALIGNED))
def test_records_are_copied_whole(bodies):
    bodies[0] = bodies[5]
    fresh = np.zeros((2, 3), bodies.dtype)
    fresh[1] = bodies[1:4]
    pairs = np.empty(2, [("a", "i4"), ("b", "f8")])
    pairs[0], pairs[1] = (1, 2.5), (3, 4)
    chosen = bodies[bodies["x"] > 17]
    return (
        fresh,
        pairs,
        chosen,
        bodies[::-2].copy(),
        bodies[7],
        [x["id"] for x in chosen],
    )


def test_a_record_is_a_view_with_attributes():
    @tpal.jit(cache=False)
    def move(body, bodies):
        body.x += bodies.x[1]
        return bodies[2:]

    bodies = make_bodies(ALIGNED)
    rest = move(bodies[4], bodies)
    assert bodies[4]["x"] == 2.5 and np.shares_memory(rest, bodies)
    with pytest.raises(tpal.errors.TypingError, match="no field 'y'"):
        tpal.jit(lambda a: a["y"], cache=False)(bodies)


DAYS = np.array(
    ["2024-02-29", "1969-12-31", "NaT", "1600-03-01", "2100-01-01"], "M8[D]"
)
HOUR = np.timedelta64(1, "h")


@agrees(
    (DAYS, np.datetime64("2020-06-01T12:30")), (DAYS[::-1].astype("M8[s]"), DAYS[0])
)
def test_arithmetic_on_times(times, start):
    gaps = times - start
    return (
        (
            gaps,
            gaps / HOUR,
            gaps * 2,
            gaps / -7,
            gaps * 0.3,
            -gaps,
            abs(gaps),
            gaps % HOUR,
        ),
        (times + HOUR, times > start, times != times, np.isnat(times), gaps[0] // HOUR),
        (
            times.max(),
            times[:2].min(),
            np.sort(times),
            np.diff(times),
            max(times[0], start),
        ),
        (
            times.astype("M8[M]"),
            times.astype("M8[Y]").astype("M8[h]"),
            times.view("i8"),
        ),
    )


@agrees(np.arange(-200_000, 200_000, 7).astype("M8[D]"))
def test_the_calendar(days):
    months = days.astype("M8[M]")
    return months, days - months


@agrees_in_parallel((np.arange(300).astype("M8[s]"), 40))
def test_times_in_loops(times, seconds):
    late, out = 0, np.empty(len(times), "m8[ms]")
    for i in prange(len(times)):
        out[i] = times[i] - np.datetime64("1970-01-01")
        late += out[i] > np.timedelta64(seconds, "s")
    times[0] = np.datetime64("NaT")
    return late, out, {times[1]: [out[2]]}
