"""The length over the roads of each trip from a customer's home to a retailer."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core import straight_lines
from foodhierarchy_plugin.core.progress import Progress, silent
from foodhierarchy_plugin.core.travel.router import LANES, SLACK, Router
from foodhierarchy_plugin.core.travel.routers import router_for
from foodhierarchy_plugin.core.travel.travel import Travel

# Nearly every trip is within so many times its straight line, plus so many metres. The rest need a full search.
_USUAL_DETOUR = (1.6, 1000)


def metres(
    travel: Travel,
    homes_xy: np.ndarray,
    retailers_xy: np.ndarray,
    home: np.ndarray,
    retailer: np.ndarray,
    progress: Progress = silent,
) -> np.ndarray:
    """For each pair of rows. NaN if either is not near a road, and infinite if no road joins them."""
    router = router_for(travel, homes_xy, retailers_xy)
    found = np.where(router.routable_locations[home] & router.routable_destinations[retailer], np.inf, np.nan)
    usual = _USUAL_DETOUR[0] * straight_lines.between(homes_xy[home], retailers_xy[retailer]) + _USUAL_DETOUR[1]
    for longest in (usual, np.full(len(home), 1e9)):
        if len(open_trips := np.flatnonzero(np.isinf(found))):
            limits = np.full(len(retailers_xy), np.nan)
            np.fmax.at(limits, retailer[open_trips], longest[open_trips])
            found[open_trips] = _within(router, limits, home[open_trips], retailer[open_trips], progress)
    return found


def _within(
    router: Router, limits: np.ndarray, home: np.ndarray, retailer: np.ndarray, progress: Progress
) -> np.ndarray:
    """Picks the wanted trips out of the router's blocks, which hold those from every home in reach."""
    batches, home_count = router.batches(limits), len(router.routable_locations)
    slot = np.empty(len(limits), np.int64)
    slot[batches[batches >= 0]] = np.flatnonzero(batches >= 0)
    batch, lane = np.divmod(slot[retailer], LANES)
    keys, row = np.unique(batch * home_count + home, return_inverse=True)
    order = np.argsort(row)
    first = np.searchsorted(row[order], np.arange(len(keys) + 1))
    found = np.full(len(home), np.inf)
    for block in router.blocks(batches, limits):
        offered = block.batch * home_count + block.locations
        at = np.searchsorted(keys, offered).clip(max=len(keys) - 1)
        rows = np.flatnonzero(keys[at] == offered)
        counts = first[at[rows] + 1] - first[at[rows]]
        trips = order[np.repeat(first[at[rows]] + counts - counts.cumsum(), counts) + np.arange(counts.sum())]
        found[trips] = block.costs[np.repeat(rows, counts), lane[trips]]
        progress(block.batch[-1] / len(batches))
    return np.where(found <= limits[retailer] + SLACK, found, np.inf)
