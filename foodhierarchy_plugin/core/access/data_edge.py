"""Whose result may suffer because the roads or the retailers were cut out of a larger region.

Beyond a cut, retailers are taken to be about as dense as just inside it. A location is flagged if enough of those
would be in its reach.
"""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.travel.roads.graph import CUT_SPACING, Graph
from foodhierarchy_plugin.core.travel.router import Router
from foodhierarchy_plugin.core.travel.routers import router_for
from foodhierarchy_plugin.core.travel.travel import Travel

# A network with fewer junctions says nothing about where a region was cut off.
_FEWEST_JUNCTIONS = 500
_BEYOND_METRES = 500
# The retailers were cut where so many lie within so many metres of their outline, and the roads go on half as dense.
_RIM_RETAILERS, _RIM_METRES, _ROADS_GO_ON = 8, 1000, 0.5
# Any town has some roads beyond its last shop. This share of them is too much to be that.
_ROADS_OUTSIDE = 0.15
# Limits within this ratio are routed as one, and only this share of a limit, since little lies in the rest.
_LIMIT_RATIO, _REACH_SHARE = 1.5, 0.8
# Flagged from this much missing weight, plus this much for each retailer in reach.
_LEAST_MISSING, _PER_RETAILER = 0.02, 0.03


def beyond_data(graph: Graph, xy: np.ndarray) -> np.ndarray:
    """Which points lie well outside the extent of the roads, so that their own streets and shops are missing."""
    low, high = graph.corners
    return (np.maximum(low - xy, xy - high).max(axis=1) > _BEYOND_METRES) & (graph.node_count >= _FEWEST_JUNCTIONS)


def near_edge(
    travel: Travel,
    router: Router,
    xy: np.ndarray,
    retailers_xy: np.ndarray,
    limits: np.ndarray,
    counts: np.ndarray | None = None,
) -> np.ndarray:
    """For each of `xy`, whose `counts` are the router's. A retailer with no limit still shows how far the data go."""
    placed = ~np.isnan(retailers_xy[:, 0])
    cuts = np.vstack([router.graph.cuts, _cuts_of_retailers(router.graph, retailers_xy[placed] @ [1, 1j])]) @ [1, 1j]
    counted = placed & (limits > 0)
    if not (len(cuts) and len(xy) and counted.any()):
        return np.zeros(len(xy), dtype=bool)
    speed = router.top_speed if travel.timetable else 1 / np.median(router.graph.link_pace.min(axis=1))
    shops, own_limits = retailers_xy[counted] @ [1, 1j], limits[counted]
    size_class = (np.log(own_limits) / np.log(_LIMIT_RATIO)).round()
    parts = []
    for members in (size_class == one for one in np.unique(size_class)):
        limit = np.median(own_limits[members])
        points, weights = _missing_beyond(cuts, shops[members], limit * speed)
        parts.append((points, weights, np.full(len(points), limit)))
    points, weights, reach = map(np.concatenate, zip(*parts))
    # The further a location is from the cut, the less of the land beyond it is in reach.
    decay = np.column_stack([2 / reach, 3 / reach**2, 0 * reach, np.inf * reach])
    to_cuts = router_for(travel, xy, np.column_stack([points.real, points.imag]))
    missing = to_cuts.sum_at_locations(_REACH_SHARE * reach, weights, decay)
    return missing > _LEAST_MISSING + _PER_RETAILER * (router.count(limits) if counts is None else counts)


def _missing_beyond(cuts: np.ndarray, shops: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """Points on the cuts, and the retailers that a strip one radius deep behind each would hold."""
    width, spacing = max(radius / 2, 500), max(radius / 10, CUT_SPACING)
    cuts = cuts[np.unique((cuts / spacing).round(), return_index=True)[1]]
    cells, counts = np.unique((shops * 8 / width).round() * width / 8, return_counts=True)

    def smoothed(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        sums = np.empty(len(cuts))
        for rows in threads.slices(len(cuts), 64):
            # The cuts are in order from west to east, and nothing counts from five widths away.
            near = (points.real > cuts[rows].real.min() - 5 * width) & (points.real < cuts[rows].real.max() + 5 * width)
            sums[rows] = np.exp(-(np.abs(cuts[rows, None] - points[near]) ** 2) / width**2) @ weights[near]
        return sums

    density = smoothed(cells, counts) / (np.pi * width**2 / 2)
    length = np.minimum(np.sqrt(np.pi) * width / smoothed(cuts, np.ones(len(cuts))), 1.5 * spacing)
    # A stretch with no retailer inside may still have one outside.
    return cuts, (0.8 * density + 0.2 * density.mean()) * length * radius


def _cuts_of_retailers(graph: Graph, shops: np.ndarray) -> np.ndarray:
    """Points on their convex outline, given as complex numbers, where they stop although the streets go on."""
    found = [np.empty(0, complex)]
    if len(shops) >= 2 * _RIM_RETAILERS:
        outwards = np.exp(2j * np.pi * np.arange(32) / 32)
        corners = shops[[(shops / one).real.argmax() for one in outwards]]
        roads = graph.index.ends[np.unique(graph.segment_link, return_index=True)[1], :2] @ [1, 1j]
        # For sparse retailers, the rim is as deep as it takes to hold so many.
        depth = max(_RIM_METRES, np.sqrt(_RIM_RETAILERS * np.ptp(shops.real) * np.ptp(shops.imag) / len(shops)))
        sides = [(start, end) for start, end in zip(corners, np.roll(corners, -1)) if start != end]
        outside = np.any([((roads - start) / (end - start)).imag < 0 for start, end in sides], axis=0)
        for start, end in sides if outside.mean() >= _ROADS_OUTSIDE else []:
            length = abs(end - start)
            along = (end - start) / length
            found.append(start + along * _cut_along((shops - start) / along, (roads - start) / along, length, depth))
    points = np.concatenate(found)
    return np.column_stack([points.real, points.imag])


def _cut_along(shops: np.ndarray, roads: np.ndarray, length: float, depth: float) -> np.ndarray:
    """On a side that runs along the real axis from 0, with the retailers above it."""
    steps = np.arange(0, length, CUT_SPACING)

    def near(points: np.ndarray, low: float, high: float) -> np.ndarray:
        along = np.sort(points.real[(points.imag > low * depth) & (points.imag <= high * depth)])
        return along.searchsorted(steps + 2 * depth) - along.searchsorted(steps - 2 * depth)

    rim, behind = near(shops, -0.1, 0.5), near(shops, 0.5, 1)
    is_abrupt = (rim >= _RIM_RETAILERS) & (rim >= _ROADS_GO_ON * behind)
    return steps[is_abrupt & (near(roads, -0.6, -0.1) >= _ROADS_GO_ON * near(roads, 0, 0.5))]
