"""The benchmarks that come from PBBS, against SciPy and brute force."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse, spatial
from scipy.sparse import csgraph


@pytest.fixture
def load(monkeypatch, beats):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return lambda name: getattr(
        importlib.import_module(f"benchmarks.programs.{name}"), name
    )


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_samplesort(load, rng):
    for keys in rng.random(30_000), rng.random(3000).round(1), np.ones(1), np.ones(0):
        assert np.array_equal(load("samplesort")(keys), np.sort(keys))


def test_suffix_array(load, rng):
    words = bytes(rng.integers(97, 100, 1500, np.uint8))
    for text in words * 2, b"a" * 300, bytes(range(256)) * 2, b"banana", b"":
        expected = sorted(range(len(text)), key=lambda start: text[start:])
        found = load("suffix_array")(np.frombuffer(text, np.uint8).copy())
        assert list(found) == expected


def test_nearest_neighbors(load, rng):
    # The outlier leaves the others with equal codes.
    crowded = np.vstack([rng.random((300, 2)), [1e15, 0]])
    repeated = rng.integers(5, size=(200, 3)).astype(float)
    for points in rng.random((3000, 2)), rng.normal(size=(999, 3)), crowded, repeated:
        nearest = load("nearest_neighbors")(points)
        distances = np.linalg.norm(points[nearest] - points, axis=1)
        assert np.all(nearest != np.arange(len(points)))
        assert np.allclose(distances, spatial.KDTree(points).query(points, 2)[0][:, 1])
    assert list(load("nearest_neighbors")(np.zeros((1, 2)))) == [-1]


def areas(points, triangles):
    a, b, c = points[triangles].transpose(1, 2, 0)
    return ((b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0]) / 2


def test_delaunay(load, rng):
    def as_set(triangles):
        return set(map(frozenset, triangles.tolist()))

    delaunay = load("delaunay")
    for n in 3, 4, 9, 3000:
        points = rng.random((n, 2))
        assert as_set(delaunay(points)) == as_set(spatial.Delaunay(points).simplices)
    grid = np.argwhere(np.ones((13, 9))).astype(float)
    assert list(areas(grid, delaunay(grid))) == [0.5] * (2 * 12 * 8)
    assert len(delaunay(grid[:9])) == len(delaunay(grid[:2])) == 0
    # Points with equal codes are triangulated as they are alone.
    points = np.vstack([rng.random((50, 2)) * 1e-10, [[-1, -1], [1, -1], [0, 1]]])
    triangles = delaunay(points)
    assert len(triangles) == 2 * 53 - 5 and np.all(areas(points, triangles) > 0)


def test_ray_cast(load, rng):
    corners = rng.random((200, 1, 3)) + 0.3 * rng.random((200, 3, 3))
    origins, directions = rng.random((300, 3)), rng.normal(size=(300, 3))
    directions[:50, 0] = 0
    expected = []
    for origin, direction in zip(origins, directions, strict=True):
        sides = corners[:, 1:] - corners[:, :1]
        systems = np.dstack([sides.mT, np.broadcast_to(-direction, (200, 3))])
        u, v, t = np.linalg.solve(systems, (origin - corners[:, 0])[..., None]).T[0]
        t[(u < 0) | (v < 0) | (u + v > 1) | (t <= 0)] = np.inf
        expected.append(t.argmin() if np.isfinite(t.min()) else -1)
    triangles = np.arange(600, dtype=np.int32).reshape(-1, 3)
    hits = load("ray_cast")(corners.reshape(-1, 3), triangles, origins, directions)
    assert list(hits) == expected and 0 < expected.count(-1) < 200


def as_graph(edges, weights):
    matrix = np.full((500, 500), np.inf)
    np.minimum.at(matrix, tuple(np.sort(edges).T), weights)
    return sparse.csr_array(np.where(np.isinf(matrix), 0, matrix))


@pytest.mark.parametrize("name", ["mst", "spanning"])
def test_forests(load, rng, name):
    for count in 0, 300, 20_000:
        edges = rng.integers(500, size=(count, 2), dtype=np.int32)
        weights = rng.integers(1, 9, count).astype(np.float32)
        forest = load(name)(500, edges, *[weights] * (name == "mst"))
        whole, part = as_graph(edges, weights), as_graph(edges[forest], weights[forest])
        trees = csgraph.connected_components(whole, directed=False)[0]
        assert len(forest) == 500 - trees
        assert csgraph.connected_components(part, directed=False)[0] == trees
        if name == "mst":
            assert weights[forest].sum() == csgraph.minimum_spanning_tree(whole).sum()
