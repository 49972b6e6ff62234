"""PageRank of a graph in which a few pages get most of the links.

.venv/bin/python examples/pagerank.py
"""

import numpy as np
from scipy import sparse

import tpal


@tpal.jit
def iterate(starts, sources, out_degree, damping, tolerance):
    n = len(out_degree)
    rank = np.full(n, 1 / n)
    share = np.zeros(n)
    change = np.inf
    while change > tolerance:
        # A page with no links shares its rank among all pages.
        stranded = 0.0
        for page in tpal.prange(n):
            if out_degree[page] == 0:
                stranded += rank[page]
            else:
                share[page] = rank[page] / out_degree[page]

        change = 0.0
        for page in tpal.prange(n):
            received = 0.0
            for link in tpal.prange(starts[page], starts[page + 1]):
                received += share[sources[link]]
            new = (1 - damping) / n + damping * (received + stranded / n)
            change += abs(new - rank[page])
            rank[page] = new
    return rank


def pagerank(links, damping=0.85, tolerance=1e-10):
    """`links[i, j]` is nonzero if page i links to page j."""
    incoming = sparse.csc_array(links != 0)
    out_degree = incoming.sum(axis=1)
    return iterate(incoming.indptr, incoming.indices, out_degree, damping, tolerance)


def random_web(pages, links):
    rng = np.random.default_rng(0)
    ends = rng.integers(pages, size=links), (rng.zipf(1.3, links) - 1) % pages
    return sparse.coo_array((np.ones(links), ends), shape=(pages, pages))


if __name__ == "__main__":
    rank = pagerank(random_web(100_000, 1_000_000))
    for page in np.argsort(-rank)[:3]:
        print(f"page {page}: {rank[page]:.4f}")
