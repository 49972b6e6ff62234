"""A simulation of a health service, whose villages form a tree.

Each village has a hospital. A person who falls ill waits there for one of its staff, is
assessed, and then goes home, stays for treatment, or is referred to the hospital of the
parent village. People settle where they were last seen. Village 0 is the capital, and
village `v` has the children `v * fanout + 1` to `v * fanout + fanout`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import tpal

Array: TypeAlias = np.ndarray[Any, Any]
Step: TypeAlias = Callable[[int], Any]

#: The columns of `people`. Each person is in one queue, which `BEHIND` links.
SEED, BEHIND, DAYS_LEFT, VISITS, DAYS_IN_HOSPITAL = range(5)
#: The columns of `villages`. A queue takes two, for its first and its last person.
#: `REFERRED` is the top of a stack, on which the children put people.
HOME, WAITING, ASSESSED, TREATED, REFERRED, IDLE_STAFF = 0, 2, 4, 6, 8, 9
NOBODY = -1


class Rules(NamedTuple):
    fanout: int
    days_to_assess: int
    days_to_treat: int
    chance_of_illness: np.float32
    chance_of_treatment: np.float32
    chance_of_referral: np.float32


@tpal.jit
def draw(people: Array, who: int) -> Any:
    """A person's next random fraction: Park and Miller's generator, scrambled."""
    modulus, multiplier, mask = 2**31 - 1, 16807, 123459876
    x = np.int64(people[who, SEED]) ^ mask
    quotient = np.sign(x) * (abs(x) // (modulus // multiplier))
    x = (multiplier * x - modulus * quotient) ^ mask
    x += modulus * (x < 0)
    people[who, SEED] = (x * modulus).astype(np.int32)
    return np.float32(x) / 2**31


@tpal.jit
def join(people: Array, village: Array, queue: int, who: int) -> None:
    people[who, BEHIND] = NOBODY
    if village[queue] == NOBODY:
        village[queue] = who
    else:
        people[village[queue + 1], BEHIND] = who
    village[queue + 1] = who


@tpal.jit
def sift(people: Array, village: Array, queue: int, leaves: Step, move: Step) -> None:
    """Asks of each person in turn if they leave the queue, and moves those who do."""
    ahead, who = NOBODY, int(village[queue])
    while who != NOBODY:
        behind = int(people[who, BEHIND])
        if leaves(who):
            if ahead == NOBODY:
                village[queue] = behind
            else:
                people[ahead, BEHIND] = behind
            move(who)
        else:
            ahead = who
        who = behind
    village[queue + 1] = ahead


@tpal.jit
def listed(people: Array, who: int) -> list[int]:
    """A person, and all who are behind them."""
    found = []
    while who != NOBODY:
        found.append(who)
        who = people[who, BEHIND]
    return found


@tpal.jit
def pass_day(people: Array, villages: Array, number: int, rules: Rules) -> None:
    first = number * rules.fanout + 1
    if first < len(villages):
        # No proof can know that the queues of two villages have nobody in common.
        for child in tpal.prange(first, first + rules.fanout, independent=True):
            pass_day(people, villages, child, rules)
    village = villages[number]

    def keep(who: int, queue: int, days: int) -> None:
        people[who, DAYS_LEFT] = days
        people[who, DAYS_IN_HOSPITAL] += days
        join(people, village, queue, who)

    def is_due(who: int) -> Any:
        people[who, DAYS_LEFT] -= 1
        return people[who, DAYS_LEFT] == 0

    def is_called(who: int) -> Any:
        people[who, DAYS_IN_HOSPITAL] += village[IDLE_STAFF] == 0
        return village[IDLE_STAFF] > 0

    def falls_ill(who: int) -> Any:
        return draw(people, who) < rules.chance_of_illness

    def assess(who: int) -> None:
        village[IDLE_STAFF] -= 1
        keep(who, ASSESSED, rules.days_to_assess)

    def admit(who: int) -> None:
        people[who, VISITS] += 1
        if village[IDLE_STAFF] > 0:
            assess(who)
        else:
            join(people, village, WAITING, who)

    def send_home(who: int) -> None:
        village[IDLE_STAFF] += 1
        join(people, village, HOME, who)

    def decide(who: int) -> None:
        if draw(people, who) >= rules.chance_of_treatment:
            send_home(who)
        elif draw(people, who) > rules.chance_of_referral or number == 0:
            keep(who, TREATED, rules.days_to_treat)
        else:
            village[IDLE_STAFF] += 1
            parent = villages[(number - 1) // rules.fanout]
            people[who, BEHIND] = tpal.atomic.exchange(parent, REFERRED, who)

    sift(people, village, TREATED, is_due, send_home)
    sift(people, village, ASSESSED, is_due, decide)
    sift(people, village, WAITING, is_called, assess)
    if village[REFERRED] != NOBODY:
        # They were stacked in an order that depends on the schedule.
        for who in sorted(listed(people, village[REFERRED])):
            admit(who)
        village[REFERRED] = NOBODY
    sift(people, village, HOME, falls_ill, admit)


@tpal.jit
def simulate(people: Array, villages: Array, days: int, rules: Rules) -> None:
    for _ in range(days):
        pass_day(people, villages, 0, rules)


@tpal.jit
def populate(levels: int, fanout: int, per_staff: int, seed: int) -> Any:
    """Returns `people` and `villages`. Each level has twice the staff of the next."""
    count = sum(fanout**depth for depth in range(levels))
    total = sum(fanout**depth * 2 ** (levels - depth) for depth in range(levels))
    people = np.zeros((total * per_staff, 5), np.int32)
    villages = np.full((count, 10), NOBODY, np.int32)
    first, pending = 0, [(0, 2**levels)]
    while pending:
        number, staff = pending.pop()
        villages[number, IDLE_STAFF] = staff
        people[first, SEED] = np.int64(number * (127773 + seed)).astype(np.int32)
        for who in range(first, first + staff * per_staff):
            join(people, villages[number], HOME, who)
            if who > first:
                people[who, SEED] = people[who - 1, SEED]
                draw(people, who)
        first += staff * per_staff
        if staff > 2:
            pending += [(number * fanout + 1 + k, staff // 2) for k in range(fanout)]
    return people, villages


@tpal.jit
def census(people: Array, villages: Array) -> list[int]:
    """The visits to hospitals, the people in each queue, and their days in hospital."""
    found = [int(people[:, VISITS].sum())]
    for queue in HOME, WAITING, ASSESSED, TREATED:
        found.append(sum(len(listed(people, first)) for first in villages[:, queue]))
    return [*found, int(people[:, DAYS_IN_HOSPITAL].sum())]
