"""A spanning forest, by a union-find that all iterations share, without locks."""

import numpy as np

import tpal
from tpal import atomic


@tpal.jit
def find_root(parent, vertex):
    above = atomic.load(parent, vertex)
    while (higher := atomic.load(parent, above)) != above:
        # A short cut. Any ancestor is right, so it does not matter who writes last.
        atomic.store(parent, vertex, higher)
        vertex, above = above, higher
    return above


@tpal.jit
def spanning(vertex_count, edges):
    """Returns the edges of some spanning forest."""
    parent = np.arange(vertex_count, dtype=np.int32)
    link = np.full(vertex_count, -1, np.int32)  # the edge that joined each to another
    for e in tpal.prange(len(edges)):
        u, v = edges[e, 0], edges[e, 1]
        while (u := find_root(parent, u)) != (v := find_root(parent, v)):
            # Links lead to lower numbers, so they form no cycle.
            low, high = min(u, v), max(u, v)
            if atomic.compare_exchange(parent, high, high, low) == high:
                atomic.store(link, high, e)
                break
    return link[link >= 0]
