"""Accessibility before and after a change, and who depends on a single retailer."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TypedDict

import numpy as np

from foodhierarchy_plugin.core.access.inequality import gini
from foodhierarchy_plugin.core.plan import counting
from foodhierarchy_plugin.core.plan.people import People
from foodhierarchy_plugin.core.plan.supply import Supply
from foodhierarchy_plugin.core.progress import Progress, part, silent
from foodhierarchy_plugin.core.travel.router import Router
from foodhierarchy_plugin.core.travel.routers import router_for, routers_for_change
from foodhierarchy_plugin.core.travel.travel import Travel


class State(TypedDict):
    """For each point of the people, but for `none_sure` and the last."""

    access: np.ndarray
    out_chance: np.ndarray
    sure: np.ndarray | None
    """The retailers in reach that are known to be open."""
    none_sure: float | None
    """The people who have none of those."""
    nearest: np.ndarray
    routable_locations: np.ndarray
    routable_retailers: np.ndarray


class Compared(TypedDict):
    before: State
    after: State
    chances: dict[str, np.ndarray]
    """At each point, the chance of GAINING, LOSING, NEWLY_IN_REACH and NEWLY_OUT_OF_REACH."""
    dependent: np.ndarray
    """For each retailer, the people who have no other in reach before the change."""
    dependent_places: np.ndarray
    """How many locations those live in."""
    numbers: dict[str, float]


def compare(
    travel: Travel,
    travel_after: Travel | None,
    people: People,
    supply: Supply,
    supply_after: Supply,
    progress: Progress = silent,
) -> Compared:
    """The two supplies have the same rows. `travel_after` is None if the way of travelling stays as it is."""
    old = router_for(travel, people.xy, supply.xy)
    row_sums = None
    if supply.draws is None:  # one search then serves the ranking too
        weights = np.column_stack([np.ones(len(supply.xy)), np.arange(len(supply.xy))])
        before, row_sums = np.hsplit(old.sum_at_locations(supply.limits, weights, progress=part(progress, 0, 0.5)), 2)
    else:
        before = counting.by_roads(old, supply, progress=part(progress, 0, 0.4))
    dependent, dependent_places = dependence(old, people, supply, before, row_sums)
    if travel_after is None:
        new, after = [old], recounted(old, before, supply, supply_after)
    else:
        new = routers_for_change(travel_after, people.xy, supply.xy)
        after = _most(counting.by_roads(router, supply_after, progress=part(progress, 0.5, 1)) for router in new)
    states = _state([old], people, supply, before), _state(new, people, supply_after, after)
    chances, numbers = changes(before, after, people.count)
    for name, state in zip(("BEFORE", "AFTER"), states):
        numbers[f"TOTAL_{name}"] = float(np.nansum(people.mean(state["access"])))
        numbers[f"GINI_{name}"] = gini(state["access"], people.count)
        if state["none_sure"] is not None:
            numbers[f"NONE_SURE_{name}"] = state["none_sure"]
    return Compared(
        before=states[0],
        after=states[1],
        chances=chances,
        dependent=dependent,
        dependent_places=dependent_places,
        numbers={**numbers, "GINI_CHANGE": numbers["GINI_AFTER"] - numbers["GINI_BEFORE"]},
    )


def recounted(router: Router, counts: np.ndarray, supply: Supply, supply_after: Supply) -> np.ndarray:
    """`counting.by_roads` of `supply_after`, given that of `supply`. Only the retailers that changed are searched."""
    changed = np.nan_to_num(supply.limits, nan=-1) != np.nan_to_num(supply_after.limits, nan=-1)
    if supply.draws is not None:
        changed |= supply.counted & (supply.draws != supply_after.draws).any(axis=1)
    if changed.sum() > supply_after.counted.sum():
        return counting.by_roads(router, supply_after)
    return (
        counts - counting.by_roads(router, supply.only(changed)) + counting.by_roads(router, supply_after.only(changed))
    )


def changes(
    before: np.ndarray, after: np.ndarray, people: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    """Each home's chance of each kind of change, and the people in all. A draw is compared with itself."""
    # Someone who is left with no road has lost what they had.
    before, after = np.nan_to_num(before), np.nan_to_num(after)
    kinds = {
        "GAINING": after > before,
        "LOSING": after < before,
        "NEWLY_IN_REACH": (before == 0) & (after > 0),
        "NEWLY_OUT_OF_REACH": (before > 0) & (after == 0),
    }
    numbers: dict[str, float] = {}
    for name, happens in kinds.items():
        numbers |= counting.headline(name, counting.people_by_draw(people, happens))
    return {name: happens.mean(axis=1) for name, happens in kinds.items()}, numbers


def dependence(
    router: Router, people: People, supply: Supply, counts: np.ndarray, row_sums: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each retailer, the people who have no other in reach, and the number of their locations."""
    size, (point, draw) = len(supply.xy), np.nonzero((counts == 1) & (people.count > 0)[:, None])
    if not len(point):
        return np.zeros(size), np.zeros(size, dtype=int)
    # Where one retailer is in reach, the sum of the row numbers is its row.
    if row_sums is None:
        row_sums = counting.by_roads(router, supply, np.arange(size, dtype=float))
    retailer = row_sums[point, draw].astype(np.int64)
    places = np.unique(people.area[point] * size + retailer) % size
    return np.bincount(retailer, people.count[point], size) / counts.shape[1], np.bincount(places, minlength=size)


def _state(routers: list[Router], people: People, supply: Supply, counts: np.ndarray) -> State:
    """Each home takes the best answer of the routers."""
    counting.judged(counts, routers[0], people.xy, supply)
    sure = None
    if supply.known_open is not None:
        known = supply.only(supply.known_open)
        sure = counting.judged(_most(counting.by_roads(one, known) for one in routers), routers[0], people.xy, known)
    return State(
        access=counting.expected(counts),
        out_chance=counting.chance_of_none(counts),
        sure=None if sure is None else counting.expected(sure),
        none_sure=None if sure is None else float(people.count @ counting.chance_of_none(sure)),
        nearest=-_most(-router.nearest(supply.counted) for router in routers),
        routable_locations=_most(router.routable_locations for router in routers),
        routable_retailers=_most(router.routable_destinations for router in routers),
    )


def _most(answers: Iterable[np.ndarray]) -> np.ndarray:
    return functools.reduce(np.fmax, answers)
