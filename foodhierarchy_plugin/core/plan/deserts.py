"""Which areas are food deserts: by each retailer's reach along the roads, and by the straight line."""

from __future__ import annotations

from typing import Any, TypedDict

import numpy as np

from foodhierarchy_plugin.core import straight_lines
from foodhierarchy_plugin.core.access.inequality import palma
from foodhierarchy_plugin.core.plan import counting, equity
from foodhierarchy_plugin.core.plan.low_access import Thresholds, both, percent
from foodhierarchy_plugin.core.plan.people import People
from foodhierarchy_plugin.core.plan.supply import Supply
from foodhierarchy_plugin.core.progress import Progress, silent
from foodhierarchy_plugin.core.travel.roads import segments
from foodhierarchy_plugin.core.travel.routers import router_for
from foodhierarchy_plugin.core.travel.travel import Travel

_SUMS = {"POPULATION": "people", "NON_ROUTABLE_PEOPLE": "noroad_pop", "FAR_PEOPLE": "far_pop", "NONE_SURE": "none_sure"}
_COUNTS = {"DESERT_COUNT": "desert", "LOW_ACCESS_COUNT": "low_access", "LILA_COUNT": "lila"}


class Deserts(TypedDict):
    """The first five are for each point of the people."""

    access: np.ndarray
    out_chance: np.ndarray
    """Of having nothing in reach; 0 where that is not known."""
    sure: np.ndarray | None
    """The retailers in reach that are known to be open."""
    straight_m: np.ndarray
    near_edge: np.ndarray
    """Has nothing in reach, and lies near a cut in the data that may hide a retailer."""
    routable_areas: np.ndarray
    routable_retailers: np.ndarray
    by_area: dict[str, np.ndarray]
    by_group: dict[str, np.ndarray]
    numbers: dict[str, Any]


def find(
    travel: Travel,
    people: People,
    supply: Supply,
    supermarkets_xy: np.ndarray,
    thresholds: Thresholds,
    residents: equity.Residents,
    progress: Progress = silent,
) -> Deserts:
    router = router_for(travel, people.xy, supply.xy)
    counts = counting.in_reach(router, people.xy, supply, progress)
    access, out_chance = counting.expected(counts), counting.chance_of_none(counts)
    near_edge = (out_chance > 0) & counting.near_edge(travel, router, people.xy, supply, access)
    by_area = by_reach(people, counts, near_edge, thresholds)
    if (sure := counting.known_open(router, people.xy, supply)) is not None:
        by_area["sure"] = people.mean(counting.expected(sure))
        by_area["none_sure"] = people.per_area(counting.chance_of_none(sure) * ~np.isnan(access))
    index = segments.index_of_points(supermarkets_xy)
    straight_m = straight_lines.between(people.xy, segments.point_on(index, segments.nearest(index, people.xy, np.inf)))
    by_area |= by_straight_line(people, straight_m, residents["urban"], thresholds)
    if (low_income := residents["low_income"]) is not None:
        by_area |= {"li_desert": both(by_area["desert"], low_income), "lila": both(by_area["low_access"], low_income)}
    by_group = equity.by_group(
        access, out_chance, ((name, count[people.area] * people.share) for name, count in residents["groups"])
    )
    amounts = {
        **{name: np.nansum(by_area[field]) for name, field in _SUMS.items() if field in by_area},
        **{field.upper(): by_group[field][0] for field in ("mean", "gini", "palma")},
        **counting.headline("OUT_OF_REACH", counting.people_by_draw(people.count, counts == 0)),
        "OUT_OF_REACH_SHARE": by_group["out_pct"][0] / 100,
        "NEAR_EDGE_PEOPLE": people.count @ (out_chance * near_edge),
    }
    if supply.draws is None:
        # Summed by area, so that whole people stay whole.
        amounts |= counting.headline("OUT_OF_REACH", by_area["out_pop"].sum(keepdims=True))
    if (income := residents["income"]) is not None:
        amounts["INCOME_PALMA"] = palma(access, people.count, income[people.area])
    return Deserts(
        access=access,
        out_chance=out_chance,
        sure=None if sure is None else counting.expected(sure),
        straight_m=straight_m,
        near_edge=near_edge,
        routable_areas=people.any_in_area(router.routable_locations),
        routable_retailers=router.routable_destinations,
        by_area=by_area,
        by_group=by_group,
        numbers={name: float(amount) if np.isfinite(amount) else None for name, amount in amounts.items()}
        | {name: int(np.nansum(by_area[field])) for name, field in _COUNTS.items() if field in by_area},
    )


def by_reach(
    people: People, counts: np.ndarray, near_edge: np.ndarray, thresholds: Thresholds
) -> dict[str, np.ndarray]:
    """The columns of each area, from `counting.in_reach`. A person counts by their chance of having nothing."""
    access, out_chance = counting.expected(counts), counting.chance_of_none(counts)
    within, without, unknown = map(people.per_area, (~np.isnan(access) - out_chance, out_chance, np.isnan(access)))
    desert = thresholds.verdict(without, unknown, people.population)
    surely = thresholds.met(people.per_area(out_chance * ~near_edge), people.population)
    columns = {
        "people": people.population,
        "access": np.where(people.population > 0, people.mean(access), np.nan),
        "in_pop": within,
        "out_pop": without,
        "noroad_pop": unknown,
        "out_pct": percent(without, within + without),
        "desert": desert,
        "near_edge": desert * ~surely,
    }
    if counts.shape[1] > 1:
        by_draw = np.column_stack([people.per_area(none) for none in np.ascontiguousarray((counts == 0).T)])
        columns["out_low"], columns["out_high"] = counting.interval(by_draw)
    return columns


def by_straight_line(
    people: People, straight_m: np.ndarray, urban: np.ndarray, thresholds: Thresholds
) -> dict[str, np.ndarray]:
    """It needs no roads, so it measures everyone who has a place."""
    is_far = straight_m > np.where(urban, thresholds.urban_m, thresholds.rural_m)[people.area]
    far, unknown = people.per_area(is_far), people.per_area(np.isnan(straight_m))
    low_access = thresholds.verdict(far, unknown, people.population)
    far[np.isnan(low_access)] = np.nan
    return {"far_pop": far, "far_pct": percent(far, people.population - unknown), "low_access": low_access}
