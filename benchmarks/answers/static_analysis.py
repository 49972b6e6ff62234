"""The answers of the static-analysis paper's benchmarks."""

import hashlib
import math

from benchmarks.answers.driver import MOST_STEPS

T3 = (2000, 124_875, 8, 42)
T3L = (2000, 200_014, 5, 7)
_PUBLISHED_TREES = {T3: 4_112_897, T3L: 111_345_631}
_PUBLISHED_QUEENS = (1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596)


def fib(n: int) -> int:
    number, following = 0, 1
    for _ in range(n):
        number, following = following, number + following
    return number


def delannoy(m: int, n: int) -> int:
    return sum(math.comb(m, k) * math.comb(n, k) << k for k in range(m + 1))


def nqueens(n: int) -> int | None:
    return _PUBLISHED_QUEENS[n] if n < len(_PUBLISHED_QUEENS) else None


def uts(b: int, q_millionths: int, m: int, seed: int) -> int | None:
    if published := _PUBLISHED_TREES.get((b, q_millionths, m, seed)):
        return published

    def children(state: bytes, count: int) -> list[bytes]:
        return [hashlib.sha1(state + i.to_bytes(4)).digest() for i in range(count)]

    unvisited = children(hashlib.sha1(seed.to_bytes(20)).digest(), b)
    for nodes in range(1, MOST_STEPS):
        if not unvisited:
            return nodes
        state = unvisited.pop()
        if int.from_bytes(state[-4:]) % 2**31 / 2**31 < q_millionths / 1e6:
            unvisited += children(state, m)
    return None
