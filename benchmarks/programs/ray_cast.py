"""The first triangle that each ray hits, found in a tree of bounding boxes."""

import numpy as np

import tpal
from benchmarks.programs.morton import build_tree, sort_by_code


def vector(row):
    return row[0], row[1], row[2]


def minus(a, b):
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a, b):
    return (
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    )


@tpal.jit
def reach_triangle(corners, origin, direction):
    """How far along the ray it is hit, by Möller and Trumbore's method, or infinity."""
    apex = vector(corners[0])
    first, second = minus(vector(corners[1]), apex), minus(vector(corners[2]), apex)
    offset = minus(origin, apex)
    p, q = cross(direction, second), cross(offset, first)
    scale = 1 / dot(first, p)
    u, v, t = dot(offset, p) * scale, dot(direction, q) * scale, dot(second, q) * scale
    return float(t) if u >= 0 and v >= 0 and u + v <= 1 and t > 0 else np.inf


@tpal.jit
def reach_box(box, origin, slowness):
    """How far along the ray it is entered, or infinity."""
    enter, leave = 0.0, np.inf
    for axis in range(3):
        low = float((box[0, axis] - origin[axis]) * slowness[axis])
        high = float((box[1, axis] - origin[axis]) * slowness[axis])
        enter, leave = max(enter, min(low, high)), min(leave, max(low, high))
    return enter if enter <= leave else np.inf


@tpal.jit
def trace(tree, corners, node, origin, direction, slowness, best):
    """Improves on `best`, a distance and a triangle, from one subtree."""
    if node < 0:
        distance = reach_triangle(corners[~node], origin, direction)
        return (distance, ~node) if distance < best[0] else best
    near, far = tree.children[node, 0], tree.children[node, 1]
    to_near = reach_box(tree.boxes[near], origin, slowness)
    to_far = reach_box(tree.boxes[far], origin, slowness)
    if to_far < to_near:
        near, far, to_near, to_far = far, near, to_far, to_near
    if to_near < best[0]:
        best = trace(tree, corners, near, origin, direction, slowness, best)
    if to_far < best[0]:
        best = trace(tree, corners, far, origin, direction, slowness, best)
    return best


@tpal.jit
def ray_cast(vertices, triangles, origins, directions):
    """A ray that hits nothing gets -1."""
    hits = np.full(len(origins), -1, np.int32)
    if len(triangles) == 0:
        return hits
    codes, order = sort_by_code(vertices[triangles].sum(axis=1))
    corners = vertices[triangles[order]]
    tree, root = build_tree(codes, corners.min(axis=1), corners.max(axis=1))
    for ray in tpal.prange(len(origins)):
        origin, direction = vector(origins[ray]), vector(directions[ray])
        slowness = 1 / direction[0], 1 / direction[1], 1 / direction[2]
        nothing = np.inf, np.int32(-1)
        _, hit = trace(
            tree, corners, np.int32(root), origin, direction, slowness, nothing
        )
        if hit >= 0:
            hits[ray] = order[hit]
    return hits
