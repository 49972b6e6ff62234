"""The quadratic assignment problem, by branch and bound.

Each plant gets a site of its own. Two plants cost the flow between them times the
distance between their sites, and neither is negative. All branches share the lowest
cost so far, so the work depends on the schedule, though the answer does not.
"""

from typing import Any, TypeAlias

import numpy as np

import tpal

Array: TypeAlias = np.ndarray[Any, Any]


@tpal.jit
def assign(
    flow: Array, distance: Array, sites: Array, plant: int, cost: Any, lowest: Array
) -> None:
    """Tries each free site for `plant`. Earlier plants have `sites[:plant]`."""
    if plant == len(sites):
        tpal.atomic.min(lowest, 0, cost)
    for choice in tpal.prange(plant, len(sites)):
        site = sites[choice]
        total = cost + flow[plant, plant] * distance[site, site]
        for other in tpal.prange(plant):
            total += flow[plant, other] * distance[site, sites[other]]
            total += flow[other, plant] * distance[sites[other], site]
        if total < tpal.atomic.load(lowest, 0):
            chosen = sites.copy()
            chosen[plant] = site
            chosen[plant + 1 : choice + 1] = sites[plant:choice]
            assign(flow, distance, chosen, plant + 1, total, lowest)


@tpal.jit
def lowest_cost(flow: Array, distance: Array) -> int:
    lowest = np.array([np.iinfo(np.int64).max])
    assign(flow, distance, np.arange(len(flow)), 0, np.int64(0), lowest)
    return int(lowest[0])
