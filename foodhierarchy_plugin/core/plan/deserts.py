"""For each home: the healthy retailers in reach by road, and the straight line to the nearest supermarket."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

from foodhierarchy_plugin.core.network import segments
from foodhierarchy_plugin.core.plan.reach import Reach, usual_limit
from foodhierarchy_plugin.core.progress import Progress, silent


class Homes(TypedDict):
    access: np.ndarray
    straight_m: np.ndarray
    near_edge: np.ndarray
    """Has nothing in reach, but a usual healthy retailer just beyond the data would be."""
    beyond_data: np.ndarray
    retailer_on_road: np.ndarray


def measure(
    graph: str,
    tolerance: float,
    xy: np.ndarray,
    retailers_xy: np.ndarray,
    limits: np.ndarray,
    supermarkets_xy: np.ndarray,
    progress: Progress = silent,
) -> Homes:
    """The limit of a retailer that is not healthy is NaN. It still shows how far the data go."""
    reach = Reach(graph, tolerance, xy)
    retailers = reach.tie(retailers_xy)
    access = reach.known_count(retailers, limits, progress)
    return Homes(
        access=access,
        straight_m=segments.nearest(segments.index_of_points(supermarkets_xy), xy, np.inf).distance,
        near_edge=reach.near_edge(np.flatnonzero(access == 0), retailers_xy, usual_limit(limits)),
        beyond_data=reach.beyond_data,
        retailer_on_road=retailers.on_road,
    )
