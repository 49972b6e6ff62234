"""Counts primes on a Dask cluster. A kernel pickles, so each worker compiles its own.

.venv/bin/python examples/dask_primes.py
"""

from dask.distributed import Client, LocalCluster

import tpal


@tpal.jit
def is_prime(n):
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            return False
        divisor += 1
    return n >= 2


@tpal.jit
def count_primes(start, stop):
    count = 0
    for n in tpal.prange(start, stop):
        if is_prime(n):
            count += 1
    return count


if __name__ == "__main__":
    bounds = range(0, 1_000_001, 125_000)
    # One Dask thread per worker is enough: each kernel call uses all the cores.
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        counts = client.gather(client.map(count_primes, bounds[:-1], bounds[1:]))
    print(sum(counts), "primes below a million")
