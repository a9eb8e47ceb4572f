"""Which candidate sites do the most for the people who need them."""

from __future__ import annotations

from typing import TypedDict

import numpy as np
from scipy import sparse

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.network.coverage import Coverage
from foodhierarchy_plugin.core.network.inequality import lowest_share
from foodhierarchy_plugin.core.network.ties import Ties
from foodhierarchy_plugin.core.plan import covering
from foodhierarchy_plugin.core.plan.reach import Reach
from foodhierarchy_plugin.core.progress import Progress, part, silent

MOST_PAIRS = 50_000_000


class Sites(TypedDict):
    """`chosen` and the four arrays after it are in order of rank."""

    chosen: np.ndarray
    gain: np.ndarray
    """The people in need whom a site reaches and none ranked before it does."""
    only_here: np.ndarray
    """Those whom no other chosen site reaches."""
    in_reach: np.ndarray
    """Everyone, in need or not."""
    edge_gain: np.ndarray
    """The part of the gain that is near the edge of the data."""
    access: np.ndarray
    in_need: np.ndarray
    """At each place, the people whom the objective is about."""
    first_site: np.ndarray
    """At each place, the best rank among the sites that reach it; NaN for none."""
    value: float
    bound: float
    greedy_value: float
    candidate_on_road: np.ndarray
    retailer_on_road: np.ndarray


def choose(
    graph: str,
    tolerance: float,
    xy: np.ndarray,
    people: np.ndarray,
    retailers_xy: np.ndarray,
    limits: np.ndarray,
    candidates_xy: np.ndarray,
    service_limit: float,
    count: int,
    worst_share: float | None,
    seconds: float,
    progress: Progress = silent,
) -> Sites:
    """In need are the people with nothing in reach, or else the `worst_share` of all who have the least."""
    reach = Reach(graph, tolerance, xy)
    retailers, candidates = reach.tie(retailers_xy), reach.tie(candidates_xy)
    access = reach.known_count(retailers, limits, part(progress, 0, 0.2))
    people = np.where(np.isnan(access), 0, people)
    if worst_share is None:
        in_need = people * (access == 0)
    else:
        nearest = reach.nearest(retailers, limits)
        # Of two with the same count, the one further from a retailer is worse off.
        closeness = 1 / (2 + np.nan_to_num(nearest).round(3))
        in_need = lowest_share(np.nan_to_num(access) + closeness, people, worst_share)
    urgency = 1 / (1 + np.nan_to_num(access))

    def covers(rows: np.ndarray, sites: Ties, told: Progress = silent) -> sparse.csc_matrix:
        return _covers(Coverage(reach.roads, reach.places.take(rows)), len(rows), sites, service_limit, told)

    needy, inhabited = np.flatnonzero(in_need), np.flatnonzero(people)
    weights = in_need * urgency
    matrix = covers(needy, candidates, part(progress, 0.2, 0.4))
    best = covering.solve(matrix, weights[needy], count, seconds, part(progress, 0.4, 1))
    chosen = best.chosen[covering.Problem(matrix[:, best.chosen], weights[needy], best.chosen).greedy(count)]
    if len(chosen) < count:
        spare = np.setdiff1d(np.flatnonzero(candidates.on_road), chosen)
        everyone = covering.Problem(covers(inhabited, candidates.take(spare)), (people * urgency)[inhabited], spare)
        useful = spare[everyone.greedy(count - len(chosen))]
        chosen = np.concatenate([chosen, useful, np.setdiff1d(spare, useful)])[:count]

    reached = covers(np.arange(len(xy)), candidates.take(chosen)).tocoo()
    first_site = np.full(len(xy), np.nan)
    np.fmin.at(first_site, reached.row, reached.col + 1)
    first = in_need[reached.row] * (first_site[reached.row] == reached.col + 1)
    alone = in_need[reached.row] * (np.bincount(reached.row)[reached.row] == 1)
    near_edge = reach.near_edge(reached.row[first > 0], retailers_xy, service_limit)

    def by_site(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(reached.col, amounts, len(chosen)).astype(float)

    return Sites(
        chosen=chosen,
        gain=by_site(first),
        only_here=by_site(alone),
        in_reach=by_site(people[reached.row]),
        edge_gain=by_site(first * near_edge[reached.row]),
        access=access,
        in_need=in_need,
        first_site=first_site,
        value=best.value,
        bound=best.bound,
        greedy_value=best.greedy_value,
        candidate_on_road=candidates.on_road,
        retailer_on_road=retailers.on_road,
    )


def _covers(coverage: Coverage, places: int, sites: Ties, limit: float, progress: Progress) -> sparse.csc_matrix:
    """Places by sites, 1 where the site is in reach."""
    pairs, total, seen = [np.empty((2, 0), dtype=np.int32)], 0, np.zeros(len(sites.link), dtype=bool)
    for rows, columns, _ in coverage.pairs(sites, np.full(len(seen), limit)):
        pairs.append(np.array([rows, columns], dtype=np.int32))
        total, seen[columns] = total + len(rows), True
        if total > MOST_PAIRS:
            raise InputError(
                f"More than {MOST_PAIRS:,} pairs of a candidate and a location are in reach of each other. "
                "Use fewer candidates, coarser locations or a smaller service radius."
            )
        progress(float(seen.mean()))
    return sparse.csc_matrix((np.ones(total), tuple(np.hstack(pairs))), shape=(places, len(seen)))
