"""Accessibility before and after a change, and who depends on a single retailer."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

from foodhierarchy_plugin.core.plan.reach import Reach
from foodhierarchy_plugin.core.progress import Progress, part, silent


class Compared(TypedDict):
    before: np.ndarray
    after: np.ndarray
    nearest_before: np.ndarray
    nearest_after: np.ndarray
    only_retailer: np.ndarray
    """For each location, the one retailer in its reach before the change; -1 if it has none or several."""
    on_road_before: np.ndarray
    on_road_after: np.ndarray
    """These two are for the retailers."""


def compare(
    graph_before: str,
    graph_after: str,
    tolerance: float,
    xy: np.ndarray,
    retailers_xy: np.ndarray,
    limits_before: np.ndarray,
    limits_after: np.ndarray,
    progress: Progress = silent,
) -> Compared:
    """A retailer's limit is NaN while it is not open."""
    reach = Reach(graph_before, tolerance, xy)
    retailers = old_retailers = reach.tie(retailers_xy)
    same_roads = graph_after == graph_before
    first_ends = 0.9 if same_roads else 0.5
    # Where one retailer is in reach, the sum of the row numbers is its row.
    weights = np.column_stack([np.ones(len(retailers_xy)), np.arange(len(retailers_xy))])
    before, row_sum = reach.coverage.sums(retailers, limits_before, weights, progress=part(progress, 0, first_ends)).T
    nearest_before = reach.nearest(retailers, limits_before)
    if same_roads:
        changed = np.flatnonzero(np.nan_to_num(limits_before, nan=-1) != np.nan_to_num(limits_after, nan=-1))
        lost, won = (reach.count(retailers.take(changed), limits[changed]) for limits in (limits_before, limits_after))
        after = before - lost + won
    else:
        reach = Reach(graph_after, tolerance, xy)
        retailers = reach.tie(retailers_xy)
        after = reach.count(retailers, limits_after, part(progress, first_ends, 1))
    return Compared(
        before=before,
        after=after,
        nearest_before=nearest_before,
        nearest_after=reach.nearest(retailers, limits_after),
        only_retailer=np.where(before == 1, row_sum, -1).astype(np.int64),
        on_road_before=old_retailers.on_road,
        on_road_after=retailers.on_road,
    )
