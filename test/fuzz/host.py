"""Runs compiled programs under many schedules, in a process that may crash.

Prints `SEED SCHEDULE` before each run and `= OUTCOME` after it, and at the end
`promotions SOURCE COUNT` for each source of beats.
"""

import ctypes
import os
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

SOURCES = ("every", "random", "steal", "demand", "ping", "timer")

_MOST_ROUNDS = 20


class Schedule(NamedTuple):
    workers: int
    heartbeat: str

    def __str__(self) -> str:
        return f"TPAL_NUM_THREADS={self.workers},TPAL_HEARTBEAT={self.heartbeat}"


def _schedules(variation: int) -> Iterator[Schedule]:
    many = 3 + variation % 6
    seeded = f"random:{variation}", f"steal:{variation}"
    yield Schedule(1, "off")
    for period in (1, 2, 3, 5 + variation % 40):
        yield Schedule(1, f"every:{period}")
    yield Schedule(1, f"random:{variation}")
    for heartbeat in ("every:1", "every:4", *seeded, *SOURCES[3:]):
        yield Schedule(2, heartbeat)
    for heartbeat in ("every:2", *seeded, "demand"):
        yield Schedule(many, heartbeat)


def main(library: str, variation: int, seeds: list[int]) -> None:
    code = ctypes.CDLL(library)
    for text in ("take_error", "set_num_workers", "set_heartbeat", "set_period_us"):
        getattr(code, f"tpal_{text}").restype = ctypes.c_char_p
    code.tpal_get_counter.restype = ctypes.c_uint64

    def run(seed: int, schedule: Schedule) -> None:
        os.write(1, f"{seed} {schedule} ".encode())
        program = getattr(code, f"program_{seed}")
        program.restype = ctypes.c_uint64
        result = program(ctypes.c_uint64(0))
        error = code.tpal_take_error()
        os.write(1, b"= %d %s\n" % (result, error or b""))

    promotions: Counter[str] = Counter()
    for schedule in _schedules(variation):
        if refusal := (
            code.tpal_set_num_workers(schedule.workers)
            or code.tpal_set_heartbeat(schedule.heartbeat.encode())
            or code.tpal_set_period_us(ctypes.c_double(20))
        ):
            sys.exit(refusal.decode())
        source = schedule.heartbeat.partition(":")[0]
        code.tpal_reset_counters()
        # A real beat may miss programs this short.
        for _ in range(_MOST_ROUNDS if source in SOURCES[3:] else 1):
            for seed in seeds:
                run(seed, schedule)
            if count := code.tpal_get_counter(b"promotions"):
                promotions[source] += count
                break
    for source, count in promotions.items():
        print("promotions", source, count)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), [int(seed) for seed in sys.argv[3:]])
