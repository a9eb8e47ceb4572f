"""The retailers in reach of each home, in each draw of their limits. Certain limits make a single, exact draw."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core import straight_lines
from foodhierarchy_plugin.core.access import data_edge, draws, uncertainty
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.plan.supply import Supply
from foodhierarchy_plugin.core.progress import Progress, silent
from foodhierarchy_plugin.core.travel.router import Router
from foodhierarchy_plugin.core.travel.travel import Travel

MOST_UNCERTAIN_POINTS = 1_000_000


def by_roads(
    router: Router, supply: Supply, weights: np.ndarray | None = None, progress: Progress = silent
) -> np.ndarray:
    """Homes by draws; NaN where a home is not routable."""
    weights = np.ones(len(supply.xy)) if weights is None else weights
    if supply.draws is None:
        return router.sum_at_locations(supply.limits, weights, progress=progress)[:, None]
    if len(router.routable_locations) > MOST_UNCERTAIN_POINTS:
        raise InputError(
            f"With uncertain reaches, people can live at no more than {MOST_UNCERTAIN_POINTS:,} points. "
            "Use a larger CELL_SIZE, or a smaller region."
        )
    return uncertainty.counts(router, np.where(supply.counted[:, None], supply.draws, np.nan), weights, progress)


def in_reach(router: Router, xy: np.ndarray, supply: Supply, progress: Progress = silent) -> np.ndarray:
    """As `by_roads`, but NaN exactly where the answer depends on roads that the data lack."""
    return judged(by_roads(router, supply, progress=progress), router, xy, supply)


def judged(counts: np.ndarray, router: Router, xy: np.ndarray, supply: Supply) -> np.ndarray:
    """The counts of `by_roads`, changed in place to those of `in_reach`."""
    counts[~counts.any(axis=1) & data_edge.beyond_data(router.graph, xy)] = np.nan
    # No road could bring into reach those who are beyond every limit in a straight line.
    rows = np.flatnonzero(np.isnan(counts[:, 0]) & ~np.isnan(xy[:, 0]))
    if len(rows):
        placed = supply.counted & ~np.isnan(supply.xy[:, 0])
        limits = supply.limits[placed] if supply.draws is None else supply.draws[placed].max(axis=1).astype(float)
        counts[rows[~_within_any(xy[rows], supply.xy[placed], limits * router.top_speed)]] = 0
    return counts


def known_open(router: Router, xy: np.ndarray, supply: Supply) -> np.ndarray | None:
    """`in_reach` of the retailers known to be open; None for a run at no given time."""
    return None if supply.known_open is None else in_reach(router, xy, supply.only(supply.known_open))


def near_edge(travel: Travel, router: Router, xy: np.ndarray, supply: Supply, access: np.ndarray) -> np.ndarray:
    """Near a cut in the data, or beyond the roads, where the retailers may be missing too."""
    return beyond_roads(router, xy) | data_edge.near_edge(travel, router, xy, supply.xy, supply.limits, access)


def beyond_roads(router: Router, xy: np.ndarray) -> np.ndarray:
    return ~router.routable_locations | data_edge.beyond_data(router.graph, xy)


def expected(counts: np.ndarray) -> np.ndarray:
    return counts.mean(axis=1, dtype=float)


def chance_of_none(counts: np.ndarray) -> np.ndarray:
    """0 where the count is not known."""
    return (counts == 0).mean(axis=1)


def people_by_draw(people: np.ndarray, happens: np.ndarray) -> np.ndarray:
    # A product of matrices would first copy all of `happens` as floats.
    return np.einsum("i,ij->j", people, happens)


def interval(by_draw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval along the last axis, widened to hold the mean, which a rare draw can lift above it."""
    (low, high), mean = draws.interval(by_draw), by_draw.mean(axis=-1)
    return np.minimum(low, mean), np.maximum(high, mean)


def headline(name: str, by_draw: np.ndarray) -> dict[str, float]:
    """The mean under `name`, and the ends of its range, which are the same number if all is certain."""
    low, high = interval(by_draw) if len(by_draw) > 1 else (by_draw[0], by_draw[0])
    return {name: float(by_draw.mean()), f"{name}_LOW": float(low), f"{name}_HIGH": float(high)}


def _within_any(xy: np.ndarray, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Lifting each centre by what its radius lacks of the largest makes this one search for a nearest neighbour."""
    if not len(centres):
        return np.zeros(len(xy), dtype=bool)
    from scipy.spatial import KDTree  # slow to import, and often not needed

    largest = radii.max()
    tree = KDTree(np.column_stack([straight_lines.in_space(centres), np.sqrt(largest**2 - radii**2)]))
    points = np.column_stack([straight_lines.in_space(xy), np.zeros(len(xy))])
    return np.isfinite(tree.query(points, distance_upper_bound=largest + 1e-3)[0])
