"""PBBS's file formats, and the checks that are added to its own."""

import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).parents[2]))

from benchmarks.harness.tools import SetupError
from benchmarks.peers import pbbs_files, pbbs_geometry

SQUARE_AND_CENTRE = np.array([[0, 0], [2, 0], [2, 2], [0, 2], [1, 0.5]])
FAN = np.array([[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]], np.int32)


@pytest.mark.parametrize("numbers", [np.int32([7]), np.array([-1.5, 2.5e-30])])
def test_a_sequence_is_read_as_written(tmp_path, numbers):
    pbbs_files.write_sequence(tmp_path / "file", numbers)
    (found,) = pbbs_files.read(tmp_path / "file")
    np.testing.assert_array_equal(found, numbers, strict=True)


def test_triangles_are_read_as_written(tmp_path):
    pbbs_files.write_triangles(tmp_path / "file", SQUARE_AND_CENTRE, FAN)
    assert (tmp_path / "file").read_text().startswith("pbbs_triangles\n5\n4\n")
    vertices, triangles = pbbs_files.read(tmp_path / "file")
    np.testing.assert_array_equal(vertices, SQUARE_AND_CENTRE, strict=True)
    np.testing.assert_array_equal(triangles, FAN, strict=True)


def test_an_untidy_file_is_read(tmp_path):
    text = "\ufeffWeightedEdgeArray \r\n0\t1 2.5e-01 \r\n\r\n2 1 3"
    (tmp_path / "file").write_bytes(text.encode())
    edges, weights = pbbs_files.read(tmp_path / "file")
    np.testing.assert_array_equal(edges, np.int32([[0, 1], [2, 1]]), strict=True)
    np.testing.assert_array_equal(weights, np.float32([0.25, 3]), strict=True)


def test_an_unknown_header_is_refused(tmp_path):
    (tmp_path / "file").write_text("AdjacencyGraph\n1\n")
    with pytest.raises(SetupError, match="unknown header 'AdjacencyGraph'"):
        pbbs_files.read(tmp_path / "file")


def test_the_mesh_is_closed():
    _, triangles = pbbs_geometry.bumpy_sphere(5)
    edges = [(t[i - 1], t[i]) for t in triangles.tolist() for i in range(3)]
    assert len(set(edges)) == 3 * 50
    assert set(edges) == {(b, a) for a, b in edges}


def test_only_a_whole_triangulation_passes():
    assert pbbs_geometry.tiles_hull(SQUARE_AND_CENTRE, FAN)
    no_centre = np.array([[0, 1, 2], [0, 2, 3]])
    for wrong in FAN[1:], FAN[:, ::-1], FAN[[0, 0, 1, 2, 3]], no_centre:
        assert not pbbs_geometry.tiles_hull(SQUARE_AND_CENTRE, wrong)


def test_only_nearest_neighbours_pass():
    points, theirs = np.array([[0.0, 0], [1, 0], [2, 0]]), np.array([1, 0, 1])
    assert pbbs_geometry.are_as_near(points, np.array([1, 2, 1]), theirs)
    for wrong in [2, 0, 1], [0, 0, 1], [1, -1, 1]:
        assert not pbbs_geometry.are_as_near(points, np.array(wrong), theirs)


def test_only_first_hits_pass():
    corners = [(0, 0), (1, 0), (0, 1), (1, 1)]
    vertices = np.array([(x, y, z) for z in (1.0, 2.0) for x, y in corners])
    triangles = np.array([[0, 1, 2], [1, 3, 2], [4, 5, 6]])

    def passes(x, ours):
        ray = np.array([[x, 0.5, 0]]), np.array([[0, 0, 1.0]])
        hits = np.array([ours]), np.array([0])
        return pbbs_geometry.hit_as_soon(*hits, vertices, triangles, *ray)

    assert passes(0.5, 1)  # On the edge that the first two share.
    assert [passes(0.25, x) for x in (0, 1, 2, -1)] == [True, False, False, False]
