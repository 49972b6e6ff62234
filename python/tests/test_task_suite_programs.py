"""The benchmarks that come from BOTS and Inncabs, against simple references."""

import itertools
import math
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np

PROGRAMS = Path(__file__).parents[2] / "benchmarks/programs"


def load(name):
    return SimpleNamespace(**runpy.run_path(str(PROGRAMS / f"{name}.py")))


def test_qap(beats):
    qap, rng = load("qap"), np.random.default_rng(0)
    for n in 1, 2, 6, 7:
        flow, distance = rng.integers(20, size=(2, n, n))
        orders = itertools.permutations(range(n))
        lowest = min((flow * distance[np.ix_(x, x)]).sum() for x in orders)
        assert qap.lowest_cost(flow, distance) == lowest


def areas(cells, laid):
    """Of every plan. A cell is the ranges of its rows and columns."""
    if not cells:
        yield max(r.stop for r, _ in laid) * max(c.stop for _, c in laid)
        return
    (shapes, beside, under), *rest = cells
    for (height, width), top, left in itertools.product(shapes, range(16), range(16)):
        box = rows, columns = range(top, top + height), range(left, left + width)
        # A cell with two neighbours may touch them at a corner only.
        slack = beside >= 0 and under >= 0
        if beside >= 0 and not (
            left == laid[beside][1].stop
            and {*range(top, rows.stop + slack)} & {*laid[beside][0]}
        ):
            continue
        if under >= 0 and not (
            top == laid[under][0].stop
            and {*range(left, columns.stop + slack)} & {*laid[under][1]}
        ):
            continue
        if not any({*rows} & {*r} and {*columns} & {*c} for r, c in laid):
            yield from areas(rest, [*laid, box])


def test_floorplan(beats):
    floorplan, rng = load("floorplan"), np.random.default_rng(0)
    layouts = (
        [(0, -1), (-1, 1), (2, 1), (-1, 3)],
        [(0, -1), (1, -1), (-1, 1), (3, 2)],
        [(0, -1), (-1, 1), (2, -1), (1, -1)],
        [(0, -1), (0, -1)],  # Both need the corner.
    )
    for neighbours in layouts * 2:
        shapes = rng.integers(1, 4, size=(len(neighbours), 2, 2))
        cells = [(x, *pair) for x, pair in zip(shapes, neighbours, strict=True)]
        smallest = min(areas(cells, [(range(1), range(0))]), default=None)
        starts = np.array([0, *range(0, 2 * len(shapes) + 1, 2)])
        arguments = shapes.reshape(-1, 2), starts, np.array([(-1, -1), *neighbours])
        assert floorplan.smallest_area(*arguments) == smallest


def simulate_in_lists(health, people, villages, days, rules):
    """Returns the people's seeds, visits and days, and each village's four queues."""
    visits, stays, due = np.zeros((3, len(people)), int)
    queues = [(health.listed(people, x), [], [], []) for x in villages[:, health.HOME]]

    def draw(who):
        return health.draw.py_func(people, who)

    def keep(who, queue, length):
        queue.append(who)
        due[who] = day + length
        stays[who] += length

    def assess_while_staffed():
        while waiting and len(assessed + treated) < villages[v, health.IDLE_STAFF]:
            keep(waiting.pop(0), assessed, rules.days_to_assess)

    for day in range(days):
        referred = [[] for _ in villages]
        for v in reversed(range(len(villages))):
            home, waiting, assessed, treated = queues[v]
            while treated and due[treated[0]] == day:
                home.append(treated.pop(0))
            while assessed and due[assessed[0]] == day:
                who = assessed.pop(0)
                if draw(who) >= rules.chance_of_treatment:
                    home.append(who)
                elif draw(who) > rules.chance_of_referral or v == 0:
                    keep(who, treated, rules.days_to_treat)
                else:
                    referred[(v - 1) // rules.fanout].append(who)
            assess_while_staffed()
            stays[waiting] += 1
            ill = [who for who in home if draw(who) < rules.chance_of_illness]
            home[:] = [who for who in home if who not in ill]
            waiting += sorted(referred[v]) + ill
            visits[referred[v] + ill] += 1
            assess_while_staffed()
    return people[:, health.SEED], visits, stays, queues


def test_health(beats):
    health = load("health")
    rules = health.Rules(3, 2, 4, *np.float32([0.05, 0.6, 0.5]))
    people, villages = health.populate(3, rules.fanout, 5, 23)
    assert (len(people), len(villages)) == (5 * (8 + 3 * 4 + 9 * 2), 13)
    *columns, queues = simulate_in_lists(health, people.copy(), villages, 40, rules)
    health.simulate(people, villages, 40, rules)
    found = people[:, [health.SEED, health.VISITS, health.DAYS_IN_HOSPITAL]]
    assert np.array_equal(found.T, columns)
    kinds = [health.HOME, health.WAITING, health.ASSESSED, health.TREATED]
    for firsts, expected in zip(villages[:, kinds], queues, strict=True):
        assert tuple(health.listed(people, first) for first in firsts) == expected
    lengths = [sum(map(len, kind)) for kind in zip(*queues, strict=True)]
    assert min(lengths) > 0
    totals = [columns[1].sum(), *lengths, columns[2].sum()]
    assert health.census(people, villages) == totals


def equal_pairs_by_full_table(a, b, similarity, opening, extension):
    """Each entry is the best score of an alignment that ends there, and its count."""
    empty, impossible = (0, 0), (-math.inf, 0)
    best, down, across = {}, {}, {}

    def gap(table, source):
        score, count = best.get(source, empty)
        score, count = max((score - opening, count), table.get(source, impossible))
        return score - extension, count

    for i, j in itertools.product(range(len(a)), range(len(b))):
        down[i, j], across[i, j] = gap(down, (i - 1, j)), gap(across, (i, j - 1))
        score, count = best.get((i - 1, j - 1), empty)
        paired = score + similarity[a[i]][b[j]], count + (a[i] == b[j])
        best[i, j] = max(empty, paired, down[i, j], across[i, j])
    return max(best.values())[1]


def test_alignment(beats):
    alignment, rng = load("alignment"), np.random.default_rng(0)
    # Such varied similarities make the best alignment's count unique.
    similarity = rng.integers(-300, -100, size=(20, 20), dtype=np.int32)
    np.fill_diagonal(similarity, rng.integers(300, 900, size=20))
    ancestor, sequences = rng.integers(20, size=60), [[7]]
    for cut, length in rng.integers((10, 1), (45, 6), size=(5, 2)):
        mutant = np.where(rng.random(60) < 0.1, rng.integers(20, size=60), ancestor)
        mutant[cut : cut + length] = -1
        sequences.append([*rng.integers(20, size=length), *mutant[mutant >= 0]])
    expected = np.zeros((6, 6), int)
    for (i, a), (j, b) in itertools.combinations(enumerate(sequences), 2):
        shorter = min(len(a), len(b))
        opening = int(2 * 50 * (10 + math.log(shorter)))
        count = equal_pairs_by_full_table(a, b, similarity.tolist(), opening, 10)
        expected[i, j] = 100 * count // shorter
    residues = np.concatenate(sequences).astype(np.uint8)
    starts = np.cumsum([0, *map(len, sequences)])
    found = alignment.identities(residues, starts, similarity, 50)
    assert np.array_equal(found, expected)
