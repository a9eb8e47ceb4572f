"""Who is in reach of the retailers that exist."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core.network import data_edge, store, ties
from foodhierarchy_plugin.core.network.coverage import Coverage
from foodhierarchy_plugin.core.progress import Progress, silent

# A network with fewer junctions says nothing about where a region was cut off.
_FEWEST_JUNCTIONS = 500
_BEYOND_METRES = 500


class Reach:
    """Some places on a graph. Counts are NaN for a place that is not on a road."""

    def __init__(self, graph: str, tolerance: float, xy: np.ndarray) -> None:
        self.roads = store.held(graph)
        self.tolerance = tolerance
        self.xy = xy
        self.places = self.tie(xy)
        self.coverage = Coverage(self.roads, self.places)

    def tie(self, xy: np.ndarray) -> ties.Ties:
        return ties.tie(self.roads, xy, self.tolerance)

    def count(self, retailers: ties.Ties, limits: np.ndarray, progress: Progress = silent) -> np.ndarray:
        return self.coverage.sums(retailers, limits, np.ones((len(limits), 1)), progress=progress)[:, 0]

    def nearest(self, retailers: ties.Ties, limits: np.ndarray) -> np.ndarray:
        """The cost to the nearest retailer that has a limit, whether or not it is within it."""
        return self.coverage.nearest(retailers.take(np.flatnonzero(~np.isnan(limits))))

    @property
    def beyond_data(self) -> np.ndarray:
        """Which places lie well outside the extent of the roads. Their own streets and shops are missing."""
        low, high = self.roads.corners
        outside = np.maximum(low - self.xy, self.xy - high).max(axis=1) > _BEYOND_METRES
        return outside & (self.roads.node_count >= _FEWEST_JUNCTIONS)

    def known_count(self, retailers: ties.Ties, limits: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """The count, but NaN for the 0 of a place beyond the data, which is no desert."""
        count = self.count(retailers, limits, progress)
        return np.where((count == 0) & self.beyond_data, np.nan, count)

    def near_edge(self, rows: np.ndarray, retailers_xy: np.ndarray, limit: float) -> np.ndarray:
        """Which places, among `rows`, a retailer with this limit could reach from beyond the data."""
        metres, result = self.roads.top_speed * limit, np.zeros(len(self.xy), dtype=bool)
        placed = retailers_xy[~np.isnan(retailers_xy[:, 0])]
        result[rows] = data_edge.distances(self.roads, placed, self.xy[rows], metres) < metres
        return result


def usual_limit(limits: np.ndarray) -> float:
    return float(np.nanquantile(limits, 0.5, method="higher"))
