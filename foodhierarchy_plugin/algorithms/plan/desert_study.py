"""One run of `fooddeserts`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import QgsGeometry

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import places
from foodhierarchy_plugin.algorithms.network.network import Network
from foodhierarchy_plugin.algorithms.plan import categories, groups, looks
from foodhierarchy_plugin.algorithms.plan.people import Areas, People, evenly, over_homes
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.network.inequality import palma
from foodhierarchy_plugin.core.plan import equity
from foodhierarchy_plugin.core.plan.low_access import HALF_MILE, Thresholds, both, percent
from foodhierarchy_plugin.layers import polygons
from foodhierarchy_plugin.layers.output import Output, plain_table, whole

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.plan.deserts import Homes

_FLAGS = ("desert", "near_edge", "low_access", "li_desert", "lila")
_ALIASES = {
    "people": "People",
    "access": "Healthy retailers in reach",
    "in_pop": "People with a healthy retailer in reach",
    "out_pop": "People out of reach",
    "noroad_pop": "People beyond the roads, not measured",
    "out_pct": "People out of reach (%)",
    "desert": "Food desert, by each retailer's reach",
    "near_edge": "May be due to the edge of the data",
    "li_desert": "Low-income food desert",
    "far_pop": "People beyond the straight-line distance",
    "far_pct": "People beyond the straight-line distance (%)",
    "n_healthy": "Healthy retailers within half a mile",
    "n_less": "Less healthy retailers within half a mile",
    "area_row": "Row of the area, from 1",
    "straight_m": "Straight line to a supermarket (m)",
    "group": "Group",
    "mean": "Mean healthy retailers in reach",
    "gini": "Gini coefficient",
    "palma": "Palma ratio",
}


class DesertStudy:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.thresholds = Thresholds(
            *map(job.number, ("MIN_PEOPLE", "MIN_PERCENT", "URBAN_DISTANCE", "RURAL_DISTANCE"))
        )
        job.stage("Reading the roads and retailers", 10)
        self.network = Network.read(job)
        self._read_retailers()

        job.stage("Spreading the people", 25)
        plane, step = self.network.plane, job.number("CELL_SIZE")
        self.areas = Areas.read(job, self.network)
        table = self.areas.table
        self.urban = groups.urban(job, table)
        self.low_income = groups.yes_no(table, job.text("LOW_INCOME_FIELD")) if job.given("LOW_INCOME_FIELD") else None
        self.income = table.numbers(job.text("INCOME_FIELD")) if job.given("INCOME_FIELD") else None
        self.outlines: list[QgsGeometry] = plane.geometries(table)
        self.people = People.spread(
            self.areas,
            over_homes(job, plane, self.outlines, step)
            if job.given("HOMES")
            else evenly(self.outlines, np.arange(len(table)), step),
        )
        self.groups = groups.read(job, self.areas, self.low_income, self.income)

    def run(self) -> dict[str, Any]:
        job, network, people = self.job, self.network, self.people
        job.stage("Preparing the road graph", 65)
        network.open()
        job.stage("Searching the roads", 85)
        homes: Homes = job.call(
            "core.plan.deserts.measure",
            graph=network.path,
            tolerance=network.point_tolerance,
            xy=people.xy,
            retailers_xy=self.retailers.xy,
            limits=self.retailers.limits,
            supermarkets_xy=self.supermarkets_xy,
        )
        access = homes["access"]
        places.check_on_road(job, network, self.retailers.table, homes["retailer_on_road"][self.healthy], "retailer")
        self.on_road = np.bincount(people.area, ~np.isnan(access)) > 0
        if not self.on_road.any():
            places.check_on_road(job, network, self.areas.table, self.on_road, "area")
        columns = {**self._by_reach(homes), **self._by_straight_line(homes), **self._healthy_share()}
        if self.low_income is not None:
            columns["li_desert"] = both(columns["desert"], self.low_income)
            columns["lila"] = both(columns["low_access"], self.low_income)
        by_group = equity.by_group(access, ((name, count[people.area] * people.share) for name, count in self.groups))
        numbers = self._numbers(homes, columns, by_group)
        self._warn(numbers)

        # The USDA measures to supermarkets, so its name is not for a distance to any retailer at all.
        to_supermarkets = job.given("SUPERMARKETS") or job.given("HEALTHY")
        rule = "the USDA's rule" if self.thresholds.are_usda and to_supermarkets else "the straight-line rule"
        index = "mRFEI (CDC)" if job.given("LESS_HEALTHY") else "Healthy share of all retailers (%)"
        aliases = {"low_access": f"Low access, by {rule}", "lila": f"Low income and low access, by {rule}"}
        aliases = {**_ALIASES, **aliases, "mrfei": index, "access": "Mean healthy retailers in reach"}
        fields = {name: whole(column) if name in _FLAGS else column for name, column in columns.items()}
        job.write("OUTPUT", Output(self.areas.table, fields, aliases, looks.DESERTS))
        job.write("OUTPUT_GROUPS", plain_table(by_group, _ALIASES))
        if job.given("OUTPUT_PEOPLE"):
            job.write("OUTPUT_PEOPLE", self._people_layer(homes))
        job.report(
            "deserts",
            numbers=numbers,
            columns=columns,
            groups=by_group,
            thresholds=list(self.thresholds),
            rule=rule,
            target="supermarket" if to_supermarkets else "retailer",
            is_mrfei=job.given("LESS_HEALTHY"),
            any_rural=not self.urban.all(),
            names=looks.row_names(self.areas.table),
        )
        return numbers

    def _read_retailers(self) -> None:
        job = self.job
        retailers = places.read_retailers(job, self.network, [job.text("CATEGORY_FIELD")])
        table = retailers.table
        self.healthy = categories.healthy(job, table)
        self.retailers = categories.counting_only(retailers, self.healthy)
        self.less_healthy = ~self.healthy
        if job.given("LESS_HEALTHY"):
            self.less_healthy = categories.listed(job, table, "LESS_HEALTHY", may_be_none=True)
        if (self.healthy & self.less_healthy).any():
            raise InputError("A category is in both HEALTHY and LESS_HEALTHY. Take it out of one.")
        supermarkets = categories.listed(job, table, "SUPERMARKETS") if job.given("SUPERMARKETS") else self.healthy
        self.supermarkets_xy = retailers.xy[supermarkets & ~np.isnan(retailers.xy[:, 0])]
        if not len(self.supermarkets_xy):
            raise InputError(f"No supermarket of “{table.name}” has a geometry. Check the layer and the categories.")

    def _by_reach(self, homes: Homes) -> dict[str, np.ndarray]:
        access, population, per_area = homes["access"], self.areas.population, self.people.per_area
        within, without, unknown = per_area(access > 0), per_area(access == 0), per_area(np.isnan(access))
        desert = self.thresholds.verdict(without, unknown, population)
        surely = self.thresholds.met(per_area((access == 0) & ~homes["near_edge"]), population)
        return {
            "people": population,
            "access": percent(per_area(np.nan_to_num(access)), within + without) / 100,
            "in_pop": within,
            "out_pop": without,
            "noroad_pop": unknown,
            "out_pct": percent(without, within + without),
            "desert": desert,
            "near_edge": desert * ~surely,
        }

    def _by_straight_line(self, homes: Homes) -> dict[str, np.ndarray]:
        people, population = self.people, self.areas.population
        limit = np.where(self.urban, self.thresholds.urban_m, self.thresholds.rural_m)
        is_far = homes["straight_m"] > limit[people.area]
        # Beyond the data, as in an area with no road near it, the supermarkets are missing too.
        beyond = homes["beyond_data"] | ~self.on_road[people.area]
        far, unknown = people.per_area(is_far & ~beyond), people.per_area(is_far & beyond)
        low_access = self.thresholds.verdict(far, unknown, population)
        far[(far == 0) & np.isnan(low_access)] = np.nan
        return {"far_pop": far, "far_pct": percent(far, population - unknown), "low_access": low_access}

    def _healthy_share(self) -> dict[str, np.ndarray]:
        if not self.job.given("CATEGORY_FIELD"):
            return {}
        counted = np.flatnonzero(self.healthy | self.less_healthy)
        point, area = polygons.containing(self.outlines, self.retailers.xy[counted], HALF_MILE)
        near = np.bincount(area, minlength=len(self.outlines))
        healthy = np.bincount(area[self.healthy[counted[point]]], minlength=len(self.outlines))
        return {"n_healthy": healthy, "n_less": near - healthy, "mrfei": percent(healthy, near)}

    def _numbers(self, homes: Homes, columns: dict[str, np.ndarray], by_group: dict[str, np.ndarray]) -> dict[str, Any]:
        people = self.people
        sums = {
            "POPULATION": "people",
            "OUT_OF_REACH": "out_pop",
            "NON_ROUTABLE_PEOPLE": "noroad_pop",
            "FAR_PEOPLE": "far_pop",
        }
        counts = {"DESERT_COUNT": "desert", "LOW_ACCESS_COUNT": "low_access", "LILA_COUNT": "lila"}
        amounts = {
            **{name: np.nansum(columns[field]) for name, field in sums.items()},
            **{field.upper(): by_group[field][0] for field in ("mean", "gini", "palma")},
            "OUT_OF_REACH_SHARE": by_group["out_pct"][0] / 100,
            "NEAR_EDGE_PEOPLE": people.count[homes["near_edge"]].sum(),
        }
        if self.income is not None:
            amounts["INCOME_PALMA"] = palma(homes["access"], people.count, self.income[people.area])
        return {
            **{name: float(amount) if np.isfinite(amount) else None for name, amount in amounts.items()},
            **{name: int(np.nansum(columns[field])) for name, field in counts.items() if field in columns},
        }

    def _warn(self, numbers: dict[str, Any]) -> None:
        if lost := round(numbers["NON_ROUTABLE_PEOPLE"]):
            self.job.warn(
                f"{lost:,} people live beyond the roads of “{self.network.table.name}”. They are counted apart "
                "(noroad_pop), as neither in nor out of reach."
            )
        if doubtful := round(numbers["NEAR_EDGE_PEOPLE"]):
            self.job.warn(
                f"{doubtful:,} of the people out of reach live near or beyond the edge of the roads or retailers, and "
                "may have a shop that the data lack (near_edge). Unless that edge is a coast, use data that reach "
                "further, or a smaller study area."
            )

    def _people_layer(self, homes: Homes) -> Output:
        people = self.people
        columns = {
            "area_row": people.area + 1,
            "people": people.count,
            "access": whole(homes["access"]),
            "straight_m": homes["straight_m"],
            "near_edge": homes["near_edge"],
        }
        return people.output(self.network.plane, columns, _ALIASES, looks.PEOPLE)
