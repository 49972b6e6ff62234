"""The answers of the Heartbeat paper's benchmarks."""

from benchmarks.answers.driver import MOST_STEPS, WORD, checksum, random_below


def radix_sort(n: int) -> int | None:
    if n > MOST_STEPS:
        return None
    return checksum(sorted(random_below(i, 2**31) for i in range(n)))


def remove_duplicates(n: int) -> int | None:
    """The table is what plain linear probing makes of the keys, greatest first."""
    if n > MOST_STEPS:
        return None
    distinct = {random_below(i, n) for i in range(n)}
    table: dict[int, int] = {}
    for key in sorted(distinct, reverse=True):
        slot = random_below(key, 2 * n)
        while slot in table:
            slot = (slot + 1) % (2 * n)
        table[slot] = key
    return (checksum(table[slot] for slot in sorted(table)) + len(distinct)) % WORD
