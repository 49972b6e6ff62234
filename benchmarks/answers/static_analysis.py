"""The answers of the static-analysis paper's benchmarks."""

import hashlib
import itertools
import math
import operator
from collections.abc import Iterable

from benchmarks.answers.driver import MOST_STEPS, WORD, checksum, random_below, tooth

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


def strassen(n: int) -> int:
    """Without the product: the checksum's weight, 2 n i + (2 j + 1), has one term
    for each factor, so it needs only sums down A's columns and along B's rows."""
    digits = [random_below(key, 10) for key in range(6 * n)]
    row_weights, column_weights = range(0, 2 * n * n, 2 * n), range(1, 2 * n, 2)
    total = 0
    for k in range(n):
        column, row = digits[k : k + 2 * n : 2], digits[3 * n + 2 * k :][:n]
        total += _dot(row_weights, column) * sum(row)
        total += sum(column) * _dot(column_weights, row)
    return total % WORD


def sparse_lu(n: int, m: int) -> int:
    """The program multiplies its factors by a vector; this is the matrix times it."""
    side = n * m
    digits = [random_below(key, 10) for key in range(3 * side)]
    x = [tooth(column) for column in range(side)]
    product = [10 * side * element for element in x]
    for i, j in itertools.product(range(n), repeat=2):
        if abs(i - j) <= 1 or (min(i, j) % 6 == 0 and max(i, j) % 2 == 0):
            for row in range(i * m, (i + 1) * m):
                key = 2 * row + j * m
                product[row] += _dot(digits[key : key + m], x[j * m : (j + 1) * m])
    return checksum(element << 16 for element in product)


def fft(levels: int) -> int:
    """Point k of the spectrum is 1024 k, whose weight is 4 k + 1."""
    n = 1 << levels
    total, squares = (n - 1) * n // 2, (n - 1) * n * (2 * n - 1) // 6
    return 1024 * (4 * squares + total) % WORD


def _dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(map(operator.mul, left, right))
