"""The smallest floor plan of a chip, by branch and bound.

Cells are laid in order, and must not overlap. Each has a choice of shapes, and must
touch a given cell on its left, or one above it, or both. Cell 0 is the chip's left
edge in its top row. The area of a plan is that of the rectangle around it. All branches
share the smallest area so far, so the work depends on the schedule, though the answer
does not.
"""

from typing import Any, TypeAlias

import numpy as np

import tpal

Array: TypeAlias = np.ndarray[Any, Any]

#: The columns of a plan, which has a row for each cell. The last two are exclusive.
TOP, LEFT, BOTTOM, RIGHT = range(4)


@tpal.jit
def track(plan: Array, beside: int, under: int, height: int, width: int) -> Any:
    """The places where a shape touches its neighbours, which lie in a line.

    Returns the first one's top and left, the step down and across, and their number.
    """
    if under < 0:
        top = max(plan[beside, TOP] - height + 1, 0)
        return top, plan[beside, RIGHT], 1, 0, plan[beside, BOTTOM] - top
    if beside < 0:
        left = max(plan[under, LEFT] - width + 1, 0)
        return plan[under, BOTTOM], left, 0, 1, plan[under, RIGHT] - left
    top, left = plan[under, BOTTOM], plan[beside, RIGHT]
    touches = (
        plan[beside, TOP] - height <= top < plan[beside, BOTTOM]
        and plan[under, LEFT] - width <= left < plan[under, RIGHT]
    )
    return top, left, 0, 0, np.int64(touches)


@tpal.jit
def overlaps(plan: Array, top: int, left: int, bottom: int, right: int) -> bool:
    # The latest cells are the likeliest to be in the way.
    return any(
        plan[i, TOP] < bottom
        and top < plan[i, BOTTOM]
        and plan[i, LEFT] < right
        and left < plan[i, RIGHT]
        for i in range(len(plan) - 1, -1, -1)
    )


@tpal.jit
def lay(cells: Any, plan: Array, cell: int, size: Any, smallest: Array) -> None:
    """Tries each shape and place for `cell`. Those before it span `size`."""
    shapes, starts, neighbours = cells
    if cell == len(plan):
        tpal.atomic.min(smallest, 0, size[0] * size[1])
        return
    beside, under = neighbours[cell]
    for shape in tpal.prange(starts[cell], starts[cell + 1]):
        height, width = shapes[shape]
        row, column, down, across, places = track(plan, beside, under, height, width)
        for step in tpal.prange(places):
            top, left = row + step * down, column + step * across
            box = top, left, top + height, left + width
            rows, columns = max(size[0], top + height), max(size[1], left + width)
            is_promising = rows * columns < tpal.atomic.load(smallest, 0)
            if is_promising and not overlaps(plan[:cell], *box):
                fuller = plan.copy()
                fuller[cell] = box
                lay(cells, fuller, cell + 1, (rows, columns), smallest)


@tpal.jit
def smallest_area(shapes: Array, starts: Array, neighbours: Array) -> int | None:
    """Returns None if there is no plan.

    Args:
        shapes: Heights and widths. Cell `i` has those from `starts[i]` to
            `starts[i + 1]`, and cell 0 has none.
        neighbours: For each cell, the earlier ones on its left and above it, or -1.
    """
    plan = np.zeros((len(neighbours), 4), np.int64)
    plan[0, BOTTOM] = 1
    unsolved = np.iinfo(np.int64).max
    smallest = np.array([unsolved])
    lay((shapes, starts, neighbours), plan, 1, (np.int64(0), np.int64(0)), smallest)
    return int(smallest[0]) if smallest[0] < unsolved else None
