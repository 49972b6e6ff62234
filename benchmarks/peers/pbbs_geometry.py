"""What PBBS lacks for its geometric problems: a mesh, and checks of whole answers."""

import numpy as np

from benchmarks.peers.pbbs_files import Array

_TOLERANCE = 1e-9


def bumpy_sphere(rings: int) -> tuple[Array, Array]:
    """A closed mesh of `2 * rings**2` triangles, in place of PBBS's scanned statues."""
    steps = np.arange(rings) * np.pi / rings
    polar, azimuth = np.meshgrid(steps + steps[1] / 2, 2 * steps, indexing="ij")
    across = np.sin(polar)
    grid = across * np.cos(azimuth), np.cos(polar), across * np.sin(azimuth)
    unit = np.vstack([np.stack(grid, -1).reshape(-1, 3), [[0, 1, 0], [0, -1, 0]]])
    bumps = sum(np.sin(f * unit + (1, 2, 3)).prod(1) / f for f in (3, 7, 19))

    here = np.arange(rings**2).reshape(rings, rings)
    beside, pole = np.roll(here, -1, 1), np.full(rings, rings**2)
    corners = (
        (here[:-1], beside[:-1], here[1:]),
        (beside[:-1], beside[1:], here[1:]),
        (pole, beside[0], here[0]),
        (pole + 1, here[-1], beside[-1]),
    )
    triangles = np.vstack([np.stack(each, -1).reshape(-1, 3) for each in corners])
    return (unit.T * (1 + bumps)).T, triangles


def are_as_near(points: Array, ours: Array, theirs: Array) -> bool:
    """Whether each of our neighbours is another point, no farther than theirs."""
    near, far = (np.linalg.norm(points - points[x], axis=1) for x in (ours, theirs))
    is_other = (ours >= 0) & (ours != np.arange(len(points)))
    return bool(np.all(is_other & (near <= far * (1 + _TOLERANCE))))


def tiles_hull(points: Array, triangles: Array) -> bool:
    """Whether counter-clockwise triangles use every point, and tile the convex hull."""

    def turn(a: Array, b: Array, c: Array) -> Array:
        u, v = (b - a).T, (c - a).T
        return np.asarray(u[0] * v[1] - u[1] * v[0])

    n = len(points)
    tails, heads = (np.roll(triangles, k, 1).ravel().astype(int) for k in (0, -1))
    edges = np.unique(tails * n + heads)
    outer = ~np.isin(heads * n + tails, edges)
    border = zip(points[tails[outer]], points[heads[outer]], strict=True)
    return bool(
        np.array_equal(np.unique(tails), np.arange(n))
        and len(edges) == len(tails)
        and len(triangles) == 2 * n - 2 - outer.sum()  # Euler's formula for a disc.
        and turn(*points[triangles.T]).min() > 0
        and all(turn(a, b, points).min() >= 0 for a, b in border)
    )


def hit_as_soon(
    ours: Array,
    theirs: Array,
    vertices: Array,
    triangles: Array,
    origins: Array,
    directions: Array,
) -> bool:
    """Whether each ray hits our triangle no later than theirs, as on a shared edge."""

    def distance(ray: int, triangle: int) -> float:
        if triangle < 0:
            return np.inf
        a, b, c = vertices[triangles[triangle]]
        basis = np.column_stack([b - a, c - a, -directions[ray]])
        u, v, along = np.linalg.solve(basis, origins[ray] - a)
        return float(along) if min(u, v, 1 - u - v, along) >= -_TOLERANCE else np.nan

    return ours.shape == theirs.shape and all(
        distance(ray, ours[ray]) <= distance(ray, theirs[ray]) + _TOLERANCE
        for ray in np.flatnonzero(ours != theirs).tolist()
    )
