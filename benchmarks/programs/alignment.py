"""How alike each pair of proteins is, as ClustalW measures it.

An alignment pairs residues of two sequences, in order, and leaves the others in gaps.
It gains the similarity of each pair, and loses a penalty for each gap. Smith and
Waterman's method finds the ends of the parts that align best. Myers and Miller's then
finds their alignment in linear space, by halving. The measure is the number of equal
pairs, as a percentage of the shorter sequence.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import tpal

Array: TypeAlias = np.ndarray[Any, Any]

ZERO, NO_FLOOR = np.int32(0), np.int32(-(2**30))


class Scoring(NamedTuple):
    """A gap of `k` residues loses `opening + k * extension`."""

    similarity: Array
    opening: np.int32
    extension: np.int32


@tpal.jit
def advance(
    row: Array, gapped: Array, gains: Array, first: Any, floor: Any, scoring: Scoring
) -> None:
    """Adds a residue to the first sequence, which gains `gains[j]` with the second's.

    `row[j]` is the best score against `j` residues of the second sequence, and
    `gapped[j]` the best that leaves the new residue in a gap.
    """
    _, opening, extension = scoring
    # With `j` extensions added, the best place to open a gap along the row is simply
    # the highest so far.
    tilted = np.empty_like(row)
    tilted[0] = first
    for j in tpal.prange(1, len(row)):
        gapped[j] = max(gapped[j], row[j] - opening) - extension
        score = max(row[j - 1] + gains[j - 1], gapped[j], floor)
        tilted[j] = score + np.int32(j) * extension
    highest = np.maximum.accumulate(tilted)
    for j in tpal.prange(len(row)):
        row[j] = max(tilted[j], highest[j] - opening) - np.int32(j) * extension


@tpal.jit
def best_end(a: Array, b: Array, scoring: Scoring, known: int) -> tuple[int, int, int]:
    """The best score of any two parts, which may be `known`, and their first ends."""
    profile = scoring.similarity[:, b]
    row = np.zeros(len(b) + 1, np.int32)
    gapped = row - scoring.opening
    best, a_end, b_end = 0, 0, 0
    for i in range(len(a)):
        advance(row, gapped, profile[a[i]], ZERO, ZERO, scoring)
        if row.max() > best:
            a_end, b_end = i + 1, int(row.argmax())
            best = int(row[b_end])
            if best == known:
                break
    return best, a_end, b_end


@tpal.jit
def last_row(a: Array, b: Array, head: Any, scoring: Scoring) -> tuple[Array, Array]:
    """Aligns all of `a` with each prefix of `b`. A leading gap opens for `head`."""
    profile = scoring.similarity[:, b]
    row = -head - scoring.extension * np.arange(len(b) + 1, dtype=np.int32)
    row[0] = 0
    gapped = row - scoring.opening
    for i in range(len(a)):
        first = -head - scoring.extension * np.int32(i + 1)
        advance(row, gapped, profile[a[i]], first, NO_FLOOR, scoring)
    gapped[0] = row[0]
    return row, gapped


@tpal.jit
def equal_pairs(a: Array, b: Array, head: Any, tail: Any, scoring: Scoring) -> int:
    """Of the best alignment, whose first and last gaps open for `head` and `tail`."""
    similarity, opening, extension = scoring
    n, half = len(b), len(a) // 2
    if len(a) == 0 or n == 0:
        return 0
    if len(a) == 1:
        best, partner = -head - tail - 2 * extension, -1
        for j in tpal.prange(n):
            score = similarity[a[0], b[j]] - head * (j > 0) - tail * (j < n - 1)
            if score > best:
                best, partner = score, j
        return int(partner >= 0 and a[0] == b[partner])

    (upper, upper_gapped), (lower, lower_gapped) = tpal.par(
        lambda: last_row(a[:half], b, head, scoring),
        lambda: last_row(a[half:][::-1], b[::-1], tail, scoring),
    )
    # The alignment passes the middle of `a` between two steps, or within a gap.
    between = within = NO_FLOOR, 0
    for j in tpal.prange(n + 1):
        # Of equal places, ClustalW takes the last where a gap starts, else the first.
        starts_gap = upper[j] != upper_gapped[j] and lower[n - j] == lower_gapped[n - j]
        between = max(between, (upper[j] + lower[n - j], j if starts_gap else -j))
        within = max(within, (upper_gapped[j] + lower_gapped[n - j] + opening, j))
    if within[0] > between[0]:
        cut, skipped, middle = within[1], 1, ZERO
    else:
        cut, skipped, middle = abs(between[1]), 0, opening
    before, after = tpal.par(
        lambda: equal_pairs(a[: half - skipped], b[:cut], head, middle, scoring),
        lambda: equal_pairs(a[half + skipped :], b[cut:], middle, tail, scoring),
    )
    return int(before + after)


@tpal.jit
def identity(a: Array, b: Array, similarity: Array, mismatch: int) -> int:
    shorter = min(len(a), len(b))
    opening = np.int32(2 * mismatch * (10 + math.log(shorter)))
    scoring = Scoring(similarity, opening, np.int32(10))
    score, a_end, b_end = best_end(a, b, scoring, -1)
    _, a_length, b_length = best_end(a[:a_end][::-1], b[:b_end][::-1], scoring, score)
    a, b = a[a_end - a_length : a_end], b[b_end - b_length : b_end]
    return int(100 * equal_pairs(a, b, ZERO, ZERO, scoring) // shorter)


@tpal.jit
def identities(
    residues: Array, starts: Array, similarity: Array, mismatch: int
) -> Array:
    """Returns the percentages of all pairs, above the diagonal of a matrix.

    Args:
        residues: The sequences, end to end. Each has `starts[i]` to `starts[i + 1]`,
            and none is empty.
        similarity: Of each two kinds of residue, as int32.
        mismatch: What a pair of different residues loses, on average.
    """
    count = len(starts) - 1
    percentages = np.zeros((count, count), np.int64)
    for i in tpal.prange(count):
        for j in tpal.prange(i + 1, count):
            a = residues[starts[i] : starts[i + 1]]
            b = residues[starts[j] : starts[j + 1]]
            percentages[i, j] = identity(a, b, similarity, mismatch)
    return percentages
