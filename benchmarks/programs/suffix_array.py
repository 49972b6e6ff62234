"""The suffix array, by prefix doubling.

Suffixes are sorted by their first few letters. Those that tie are sorted again by
the rank of what follows, which doubles the number of letters that count.
"""

import numpy as np

import tpal


@tpal.jit
def pack_prefixes(text):
    """Returns the start of each suffix as one number, and how many letters fit."""
    digits = np.cumsum(np.bincount(text, minlength=256) > 0)  # 0 is the end.
    bits = 1
    while digits[-1] >> bits:
        bits += 1
    letters = 63 // bits
    padded = np.zeros(len(text) + letters, np.uint16)
    padded[: len(text)] = digits[text]
    keys = np.empty(len(text), np.int64)
    for i in tpal.prange(len(text)):
        key = np.int64(0)
        for digit in padded[i : i + letters]:
            key = key << bits | digit
        keys[i] = key
    return keys, letters


@tpal.jit
def suffix_array(text):
    n = len(text)
    order = np.arange(n, dtype=np.int32)
    rank = np.zeros(n + 1, np.int32)  # The empty suffix has rank 0.
    tied = order.copy()  # the places in `order` that are not settled
    keys, letters = pack_prefixes(text)
    while len(tied):
        by_key = np.argsort(keys)
        keys, suffixes = keys[by_key], order[tied[by_key]]

        is_first = np.ones(len(tied) + 1, np.bool_)  # of a run of equal keys
        is_first[1:-1] = keys[1:] != keys[:-1]
        firsts = np.maximum.accumulate(np.where(is_first[:-1], tied, 0))
        for i in tpal.prange(len(tied), independent=True):
            order[tied[i]] = suffixes[i]
            rank[suffixes[i]] = firsts[i] + 1

        is_tied = ~(is_first[:-1] & is_first[1:])
        tied, rests = tied[is_tied], suffixes[is_tied] + letters
        keys = firsts[is_tied] * np.int64(n + 1) + rank[np.minimum(rests, n)]
        letters *= 2
    return order
