"""The minimum spanning forest, by Borůvka's algorithm.

In each round every tree joins the one at the end of its lightest edge. The trees
then become the vertices of a smaller graph.
"""

import numpy as np

import tpal

NO_EDGE = 2**63 - 1


@tpal.jit
def mst(vertex_count, edges, weights):
    """Returns the forest's edges. The weights are float32, and not negative."""
    forest, size = np.empty(vertex_count, np.int32), 0
    names = np.arange(len(edges), dtype=np.int32)
    while len(edges):
        # The edge's number breaks ties, so no cycle but of two trees can form.
        lightest = np.full(vertex_count, NO_EDGE)
        for e in tpal.prange(len(edges)):
            u, v = edges[e, 0], edges[e, 1]
            key = np.int64(weights[e].view(np.int32)) << 32 | e
            if u != v:
                lightest[u] = min(lightest[u], key)
                lightest[v] = min(lightest[v], key)

        parent = np.arange(vertex_count, dtype=np.int32)
        for u in tpal.prange(vertex_count):
            if lightest[u] != NO_EDGE:
                e = lightest[u] & 0xFFFFFFFF
                v = edges[e, 0] ^ edges[e, 1] ^ u
                if lightest[v] != lightest[u] or v < u:
                    parent[u] = v
        for u in tpal.prange(vertex_count):
            if parent[u] != u:
                forest[size] = names[lightest[u] & 0xFFFFFFFF]
                size += 1

        while not np.array_equal(grandparent := parent[parent], parent):
            parent = grandparent
        is_root = (parent == np.arange(vertex_count)) & (lightest != NO_EDGE)
        numbers = np.cumsum(is_root, dtype=np.int32)
        tree, vertex_count = numbers[parent] - 1, int(numbers[-1])

        edges = tree[edges]
        crosses = edges[:, 0] != edges[:, 1]
        edges, weights, names = edges[crosses], weights[crosses], names[crosses]
    return forest[:size]
