"""Morton order, which keeps near points together, and the binary tree that it implies.

A point's code interleaves the bits of its coordinates. In sorted codes, the highest
bit that differs splits the points by a plane.
"""

from typing import NamedTuple

import numpy as np

import tpal


class Tree(NamedTuple):
    """Node `i` splits item `i - 1` from item `i`. The leaf of item `i` is `~i`.

    That is negative, so the leaves' parents and boxes lie at the arrays' ends.
    """

    children: np.ndarray
    parents: np.ndarray
    boxes: np.ndarray  # by node, low and high corner, and axis


@tpal.jit
def sort_by_code(points):
    """Returns the codes, ascending, and the order that sorts the points so."""
    axes = points.shape[1]
    bits = 62 // axes
    low, high = points.min(), points.max()
    scale = (2**bits - 1) / (float(high - low) or 1.0)
    spread = np.zeros(256, np.int64)  # A byte, with room for the other axes' bits.
    for byte in range(256):
        spread[byte] = spread[byte >> 1] << axes | byte & 1
    codes = np.empty(len(points), np.int64)
    for i in tpal.prange(len(points)):
        code = np.int64(0)
        for axis in range(axes):
            cell = int((points[i, axis] - low) * scale)
            for shift in range(0, bits, 8):
                code |= spread[cell >> shift & 255] << shift * axes + axis
        codes[i] = code
    order = np.argsort(codes)
    return codes[order], order


@tpal.jit
def split(codes, start, end):
    """Returns where the second half starts, and the bit that differs, or -1."""
    bit = int(codes[start] ^ codes[end - 1]).bit_length() - 1
    if bit < 0:
        return (start + end) // 2, bit
    return start + np.searchsorted(codes[start:end], codes[end - 1] >> bit << bit), bit


@tpal.jit
def link(tree, codes, start, end):
    """Fills in the subtree over some items, and returns its root."""
    if end - start == 1:
        return ~start
    node, _ = split(codes, start, end)
    left, right = tpal.par(
        lambda: link(tree, codes, start, node),
        lambda: link(tree, codes, node, end),
        independent=True,
    )
    tree.children[node] = left, right
    tree.parents[left] = tree.parents[right] = node
    for axis in range(tree.boxes.shape[2]):
        tree.boxes[node, 0, axis] = min(
            tree.boxes[left, 0, axis], tree.boxes[right, 0, axis]
        )
        tree.boxes[node, 1, axis] = max(
            tree.boxes[left, 1, axis], tree.boxes[right, 1, axis]
        )
    return node


@tpal.jit
def build_tree(codes, lows, highs):
    """Returns the tree over sorted items with these corners, and its root."""
    n, axes = lows.shape
    boxes = np.empty((2 * n, 2, axes), lows.dtype)
    boxes[: n - 1 : -1, 0], boxes[: n - 1 : -1, 1] = lows, highs
    tree = Tree(np.empty((n, 2), np.int32), np.empty(2 * n, np.int32), boxes)
    return tree, link(tree, codes, 0, n)
