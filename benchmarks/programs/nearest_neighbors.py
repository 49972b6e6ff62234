"""Each point's nearest neighbour, in any number of dimensions.

A search starts at the point's own leaf of a tree of boxes. It climbs, and looks into
each sibling, until no point outside the box that it has reached can be nearer.
"""

import numpy as np

import tpal
from benchmarks.programs.morton import build_tree, sort_by_code


@tpal.jit
def search(tree, node, point, best):
    """Improves on `best`, a squared distance and a point, from one subtree."""
    distance = 0.0
    for axis, x in enumerate(point):
        gap = max(tree.boxes[node, 0, axis] - x, x - tree.boxes[node, 1, axis], 0.0)
        distance += gap * gap
    if distance >= best[0]:
        return best
    if node < 0:
        return distance, ~node
    best = search(tree, tree.children[node, 0], point, best)
    return search(tree, tree.children[node, 1], point, best)


@tpal.jit
def contains_ball(box, point, squared_radius):
    margin = np.inf
    for axis, x in enumerate(point):
        margin = min(margin, x - box[0, axis], box[1, axis] - x)
    return margin * margin > squared_radius


@tpal.jit
def nearest_neighbors(points):
    """A lone point gets -1."""
    nearest = np.full(len(points), -1, np.int32)
    if len(points) < 2:
        return nearest
    codes, order = sort_by_code(points)
    points = points[order]
    tree, root = build_tree(codes, points, points)
    for i in tpal.prange(len(points), independent=True):
        node, best = np.int32(~i), (np.inf, np.int32(0))
        while node != root:
            parent = tree.parents[node]
            sibling = tree.children[parent, 0] ^ tree.children[parent, 1] ^ node
            best, node = search(tree, sibling, points[i], best), parent
            # Only a box that a plane has split off is free of other points.
            is_apart = codes[node - 1] != codes[node]
            if is_apart and contains_ball(tree.boxes[node], points[i], best[0]):
                break
        nearest[order[i]] = order[best[1]]
    return nearest
