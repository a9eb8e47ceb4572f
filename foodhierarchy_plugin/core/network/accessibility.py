"""Every measure of `accessibility`, from points on the plane to columns."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.network import data_edge, store, ties, uncertainty
from foodhierarchy_plugin.core.network.coverage import Coverage
from foodhierarchy_plugin.core.progress import Progress, part, silent


class Measured(TypedDict):
    retailer_on_road: np.ndarray
    sums: np.ndarray
    """All retailers, then each level, then each category."""
    single: np.ndarray
    nearest: np.ndarray
    """To any retailer, then to each level."""
    near_edge: np.ndarray
    """For any retailer, then for each level."""
    uncertainty: dict[str, np.ndarray]


def measure(
    graph: str,
    tolerance: float,
    locations_xy: np.ndarray,
    retailers_xy: np.ndarray,
    limits: np.ndarray,
    weights: np.ndarray,
    levels: np.ndarray,
    categories: np.ndarray,
    single_limit: float,
    decay: np.ndarray | None = None,
    single_decay: np.ndarray | None = None,
    demand: np.ndarray | None = None,
    level_chances: tuple[np.ndarray, np.ndarray] | None = None,
    progress: Progress = silent,
) -> Measured:
    """`levels` and `categories` have a yes/no column for each group. A retailer whose limit is NaN is left out."""
    roads = store.held(graph)
    coverage = Coverage(roads, ties.tie(roads, locations_xy, tolerance))
    retailers = ties.tie(roads, retailers_xy, tolerance)
    counted = retailers.on_road & ~np.isnan(limits)
    groups = np.column_stack([counted, levels & counted[:, None]])
    searches_end = 0.9 if level_chances is None else 0.1

    columns = np.column_stack([groups, categories]) * weights[:, None]
    sums = coverage.sums(retailers, limits, columns, decay, demand, part(progress, 0, searches_end))
    single_terms = None if single_decay is None else np.tile(single_decay, (len(limits), 1))
    single = coverage.sums(retailers, np.where(counted, single_limit, np.nan), weights[:, None], single_terms, demand)

    without_level = counted & ~levels.any(axis=1)
    nearest = np.column_stack(
        threads.in_threads(lambda group: coverage.nearest(retailers.take(group)), [without_level, *groups.T[1:]])
    )
    nearest[:, 0] = nearest.min(axis=1)
    reach = roads.top_speed * np.array([limits[group].max(initial=0) for group in groups.T])
    to_edge = data_edge.distances(roads, retailers_xy[counted], locations_xy, float(np.max(reach)))
    doubt = {}
    if level_chances is not None:
        rest = part(progress, searches_end, 1)
        doubt = uncertainty.expected_and_interval(coverage, retailers, weights * counted, *level_chances, rest)
    return Measured(
        retailer_on_road=retailers.on_road,
        sums=sums,
        single=single[:, 0],
        nearest=nearest,
        near_edge=to_edge[:, None] < reach,
        uncertainty=doubt,
    )
