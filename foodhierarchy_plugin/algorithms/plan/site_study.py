"""One run of `bestsites`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import places
from foodhierarchy_plugin.algorithms.network.network import Network
from foodhierarchy_plugin.algorithms.plan import categories, looks
from foodhierarchy_plugin.algorithms.plan.people import Areas, People, evenly
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers.output import Output, whole
from foodhierarchy_plugin.reports import words

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.plan.sites import Sites

_SITE_ALIASES = {
    "rank": "Rank",
    "gain": "People in need added to the sites ranked before",
    "only_here": "People in need whom only this site reaches",
    "in_reach": "All people in reach",
    "edge_gain": "Part of the gain near the edge of the data",
}
_PEOPLE_ALIASES = {
    "people": "People",
    "in_need": "People in need",
    "access": "Existing retailers in reach",
    "site": "Rank of the first new site in reach",
}


class SiteStudy:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.count = job.integer("COUNT")
        self.worst_share = job.number("WORST_PERCENT") / 100 if job.choice("OBJECTIVE") == "worst_served" else None
        job.stage("Reading the layers", 10)
        self.network = network = Network.read(job)
        if network.rules.fastest and not job.given("SERVICE_MINUTES"):
            raise InputError("SERVICE_RADIUS is in metres. With the fastest path, give SERVICE_MINUTES.")
        self.limit = job.number("SERVICE_MINUTES" if network.rules.fastest else "SERVICE_RADIUS")
        self.candidates = job.table("CANDIDATES")
        self.candidates_xy = network.plane.points(self.candidates)
        self._check_count(len(self.candidates), "")
        self.retailers = None
        if job.given("RETAILERS"):
            retailers = places.read_retailers(job, network, [job.text("CATEGORY_FIELD")])
            self.retailers = categories.counting_only(retailers, categories.healthy(job, retailers.table))
        areas = Areas.read(job, network)
        large = areas.large(network.plane) if areas.has_people else np.zeros(0, dtype=int)
        if len(large):
            job.info(f"The people of {words.counted(len(large), 'large polygon')} are spread evenly over each.")
        outlines = network.plane.geometries(areas.table.take(large))
        self.people = People.spread(areas, evenly(outlines, large, job.number("CELL_SIZE")))

    def run(self) -> dict[str, Any]:
        job, network, people, retailers = self.job, self.network, self.people, self.retailers
        job.stage("Preparing the road graph", 50)
        network.open()
        job.stage("Choosing the sites", 85)
        found: Sites = job.call(
            "core.plan.sites.choose",
            graph=network.path,
            tolerance=network.point_tolerance,
            xy=people.xy,
            people=people.count,
            retailers_xy=retailers.xy if retailers else np.empty((0, 2)),
            limits=retailers.limits if retailers else np.empty(0),
            candidates_xy=self.candidates_xy,
            service_limit=self.limit,
            count=self.count,
            worst_share=self.worst_share,
            seconds=job.number("TIME_LIMIT"),
        )
        numbers = {
            "COVERED": float(found["gain"].sum()),
            "IN_NEED": float(found["in_need"].sum()),
            "SCORE": found["value"],
            "BOUND": found["bound"],
            "GAP": 1 - found["value"] / found["bound"] if found["bound"] else 0.0,
            "GREEDY_SCORE": found["greedy_value"],
        }
        self._check(found, numbers)
        chosen = self.candidates.take(found["chosen"])
        columns = {
            "rank": np.arange(self.count) + 1,
            "gain": found["gain"],
            "only_here": found["only_here"],
            "in_reach": found["in_reach"],
            "edge_gain": found["edge_gain"],
        }
        limit, alias = ("minutes", "Time limit (min)") if network.rules.fastest else ("radius_m", "Radius (m)")
        fields = {**columns, limit: np.full(self.count, self.limit)}
        job.write("OUTPUT", Output(chosen, fields, {**_SITE_ALIASES, limit: alias}, looks.ranked_sites))
        if job.given("OUTPUT_PEOPLE"):
            job.write("OUTPUT_PEOPLE", self._people_layer(found))
        job.report(
            "sites",
            numbers=numbers,
            sites=columns,
            names=looks.row_names(chosen),
            unit=people.areas.unit,
            reach=f"{words.number(self.limit)} min" if network.rules.fastest else words.distance(self.limit),
            candidate_count=int(found["candidate_on_road"].sum()),
            worst_share=self.worst_share,
        )
        return numbers

    def _check_count(self, available: int, which: str) -> None:
        if available < self.count:
            raise InputError(
                f"COUNT is {self.count:,}, but “{self.candidates.name}” has only "
                f"{words.counted(available, 'candidate')}{which}. Choose fewer sites, or add candidates."
            )

    def _check(self, found: Sites, numbers: dict[str, Any]) -> None:
        job, network = self.job, self.network
        if self.retailers:
            counted = found["retailer_on_road"][~np.isnan(self.retailers.limits)]
            places.check_on_road(job, network, self.retailers.table, counted, "retailer")
        on_road = np.bincount(self.people.area, ~np.isnan(found["access"])) > 0
        places.check_on_road(job, network, self.people.areas.table, on_road, "location")
        places.check_on_road(job, network, self.candidates, found["candidate_on_road"], "candidate")
        self._check_count(int(found["candidate_on_road"].sum()), " near a road")
        if spare := int((found["gain"] == 0).sum()):
            job.warn(
                f"All in need whom a candidate can reach are served by {words.counted(self.count - spare, 'site')}. "
                f"The other {spare:,} have a gain of 0, and go where most people have little in reach."
            )
        if numbers["GAP"]:
            job.warn(
                f"The answer is not proven best: the gap to the bound is {numbers['GAP']:.2%}. "
                "To narrow it, raise TIME_LIMIT, or use fewer candidates or coarser locations."
            )
        if doubtful := int((found["edge_gain"] > found["gain"] / 2).sum()):
            job.warn(
                f"For {words.counted(doubtful, 'site')}, most of the gain lies near the edge of the roads or retailers "
                "(edge_gain). Unless that edge is a coast, those people may have a shop that the data lack."
            )

    def _people_layer(self, found: Sites) -> Output:
        people = self.people
        columns = (people.count, found["in_need"], whole(found["access"]), whole(found["first_site"]))
        return people.output(self.network.plane, dict(zip(_PEOPLE_ALIASES, columns)), _PEOPLE_ALIASES, looks.REACHED)
