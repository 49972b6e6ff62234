"""A spanning forest, by a union-find that all iterations share, without locks."""

import numpy as np

import tpal
from tpal import atomic


@tpal.jit
def find_root(parent, vertex):
    while (above := atomic.load(parent, vertex)) != vertex:
        # Halves the path. Any ancestor is right, so it matters not who writes last.
        skip = atomic.load(parent, above)
        if skip != above:
            atomic.store(parent, vertex, skip)
        vertex = skip
    return vertex


@tpal.jit
def spanning(vertex_count, edges):
    """Returns the edges of some spanning forest."""
    parent = np.arange(vertex_count, dtype=np.int32)
    link = np.full(vertex_count, -1, np.int32)  # the edge that ended a vertex's reign
    for e in tpal.prange(len(edges)):
        u, v = edges[e, 0], edges[e, 1]
        while (u := find_root(parent, u)) != (v := find_root(parent, v)):
            # Links lead to lower numbers, so they form no cycle.
            low, high = min(u, v), max(u, v)
            if atomic.compare_exchange(parent, high, high, low) == high:
                atomic.store(link, high, e)
                break
    return link[link >= 0]
