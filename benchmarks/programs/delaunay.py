"""The Delaunay triangulation of distinct points, by divide and conquer.

Points are halved by lines that alternate in direction. The halves are triangulated,
and stitched together from their common tangent on, as by Guibas and Stolfi.
"""

from typing import NamedTuple

import numpy as np

import tpal
from benchmarks.programs.morton import sort_by_code, split


class Mesh(NamedTuple):
    """Edges `e` and `e ^ 1` are opposite. Each point brings three such pairs."""

    points: np.ndarray
    target: np.ndarray  # the point that an edge leads to, or -1 for a spare one
    ccw: np.ndarray  # the next edge around its origin; or the next spare one
    cw: np.ndarray

    def end(self, edge):
        point = self.target[edge]
        return self.points[point, 0], self.points[point, 1]


def is_left(a, b, c):
    """Whether `c` lies to the left of the line from `a` to `b`."""
    return (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])


def in_circle(a, b, c, d):
    """Whether `d` lies inside the circle through `a`, `b` and `c`."""
    ax, ay, bx, by = a[0] - d[0], a[1] - d[1], b[0] - d[0], b[1] - d[1]
    cx, cy = c[0] - d[0], c[1] - d[1]
    return (
        (ax * ax + ay * ay) * (bx * cy - by * cx)
        + (bx * bx + by * by) * (cx * ay - cy * ax)
        + (cx * cx + cy * cy) * (ax * by - ay * bx)
    ) > 0


def connect(mesh, spare, first, second):
    """Joins two edges' origins by an edge that lies counter-clockwise of each."""
    edge = mesh.ccw[spare]
    mesh.ccw[spare] = mesh.ccw[edge]
    mesh.target[edge] = mesh.target[second ^ 1]
    mesh.target[edge ^ 1] = mesh.target[first ^ 1]
    for new, before in (edge, first), (edge ^ 1, second):
        after = mesh.ccw[before]
        mesh.cw[new], mesh.ccw[new] = before, after
        mesh.ccw[before] = mesh.cw[after] = new
    return edge


def remove(mesh, spare, edge):
    for old in edge, edge ^ 1:
        before, after = mesh.cw[old], mesh.ccw[old]
        mesh.ccw[before], mesh.cw[after], mesh.target[old] = after, before, -1
    mesh.ccw[edge], mesh.ccw[spare] = mesh.ccw[spare], edge


def find_extreme(mesh, hull, axis, sign):
    """Returns the edge of a hull that leaves its last point along an axis."""
    best, edge, most = hull, hull, (-np.inf, -np.inf)
    while True:
        x, y = mesh.end(edge ^ 1)
        place = (sign * y, sign * x) if axis else (sign * x, sign * y)
        if place > most:
            best, most = edge, place
        edge = mesh.ccw[edge ^ 1]
        if edge == hull:
            return best


def find_tangent(mesh, left, right):
    """Walks down two hulls to the points that their lower tangent touches."""
    while True:
        a, b = mesh.end(left ^ 1), mesh.end(right ^ 1)
        if is_left(b, a, mesh.end(mesh.cw[left])):
            left = mesh.cw[left] ^ 1
        elif is_left(b, a, mesh.end(right)):
            right = mesh.ccw[right ^ 1]
        else:
            return left, right


def find_candidate(mesh, spare, edge, turn, a, b):
    """Removes the edges that would cross the triangle on `ab`; returns the next."""
    if not is_left(a, b, mesh.end(edge)):
        return edge, False
    while in_circle(a, b, mesh.end(edge), mesh.end(following := turn[edge])):
        remove(mesh, spare, edge)
        edge = following
    return edge, True


def stitch(mesh, spare, base):
    """Fills the gap above an edge from the left half to the right one."""
    while True:
        a, b = mesh.end(base ^ 1), mesh.end(base)
        left, has_left = find_candidate(mesh, spare, mesh.ccw[base], mesh.ccw, a, b)
        right, has_right = find_candidate(mesh, spare, mesh.cw[base ^ 1], mesh.cw, a, b)
        if has_left and has_right:
            has_left = not in_circle(a, b, mesh.end(left), mesh.end(right))
        if has_left:
            base = connect(mesh, spare, left ^ 1, right)
        elif has_right:
            base = connect(mesh, spare, base, mesh.cw[right ^ 1])
        else:
            return


@tpal.jit
def triangulate(mesh, codes, order, start, end):
    """Returns an edge that runs counter-clockwise on the hull, and a spare one."""
    if end - start == 1:
        edge = np.int32(6 * start)  # It stands for the lone point, and leads nowhere.
        mesh.target[edge] = mesh.target[edge + 1] = start
        mesh.ccw[edge] = mesh.cw[edge] = edge
        mesh.ccw[edge + 1] = edge + 1
        mesh.ccw[edge + 2], mesh.ccw[edge + 4] = edge + 4, edge + 2
        return edge, edge + 2

    middle, bit = split(codes, start, end)
    if bit < 0:  # The points are too close for their codes to differ.
        close = mesh.points[start:end]
        by_x = np.lexsort((close[:, 1], close[:, 0]))
        close[:], order[start:end] = close[by_x], order[start:end][by_x]
    (left, spare), (right, other) = tpal.par(
        lambda: triangulate(mesh, codes, order, start, middle),
        lambda: triangulate(mesh, codes, order, middle, end),
        independent=True,
    )
    mesh.ccw[spare], mesh.ccw[other] = mesh.ccw[other], mesh.ccw[spare]

    axis = max(bit, 0) % 2
    left, right = find_tangent(
        mesh, find_extreme(mesh, left, axis, 1), find_extreme(mesh, right, axis, -1)
    )
    base = connect(mesh, spare, mesh.cw[left], mesh.cw[right])
    for edge in left, right:
        if mesh.target[edge] == mesh.target[edge ^ 1]:
            mesh.cw[edge ^ 1] = edge ^ 1
            remove(mesh, spare, edge)
    stitch(mesh, spare, base)
    return base, spare


@tpal.jit
def delaunay(points):
    """Returns the triangles, each as three points in counter-clockwise order."""
    n = len(points)
    triangles, count = np.empty((2 * n, 3), np.int32), 0
    if n < 3:
        return triangles[:0]
    codes, order = sort_by_code(points)
    ccw, cw = np.empty(6 * n, np.int32), np.empty(6 * n, np.int32)
    mesh = Mesh(points[order], np.full(6 * n, -1, np.int32), ccw, cw)
    triangulate(mesh, codes, order, 0, n)

    for edge in tpal.prange(6 * n):
        a, b = mesh.target[edge ^ 1], mesh.target[edge]
        if a >= b or a >= (c := mesh.target[ccw[edge]]):
            continue  # It is spare, or not its triangle's first.
        if is_left(mesh.end(edge ^ 1), mesh.end(edge), mesh.end(ccw[edge])):
            triangles[count] = order[a], order[b], order[c]
            count += 1
    return triangles[:count]
