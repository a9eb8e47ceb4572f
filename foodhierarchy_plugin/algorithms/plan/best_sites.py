"""Where new retailers would do the most."""

from __future__ import annotations

from typing import Any

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import categories, place_names, report_context, retailers, site_outputs
from foodhierarchy_plugin.algorithms.plan import parameters as planning
from foodhierarchy_plugin.algorithms.plan.people import Areas
from foodhierarchy_plugin.algorithms.travel import parameters, trip_ends
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.plan.supply import Supply
from foodhierarchy_plugin.core.travel.travel import METRES
from foodhierarchy_plugin.layers.row_order import by_position
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.runtime.remote import core

_IN_VIEW = (
    *("NETWORK", "TRAVEL", "MINUTES", "GTFS", "RETAILERS", "HEALTHY_TYPES", "LOCATIONS", "POPULATION_FIELD"),
    *("CANDIDATES", "COUNT", "SERVICE_RADIUS", "OBJECTIVE"),
)


class BestSites(Algorithm):
    identifier = "bestsites"
    title = "Choose the best sites"
    section = Group.PLAN
    keywords = ("location-allocation", "maximal covering", "mclp", "facility", "new store", "optimise")
    worker_modules = (*parameters.WORKER_MODULES, core.plan.sites)
    description = (
        "Chooses the candidates that together bring the most people into reach who have no retailer now, or that do "
        "most for the worst served. Existing retailers keep their own radii.\n\n"
        "The answer is proven best unless the time limit ends the search, and then the gap says how much better the "
        "best could be. The sites are ranked, and each one's gain is what it adds to those before it.\n\n"
        "Give the result to “Compare a scenario” as the retailers to open, or to “Profile outlets and sites” and then "
        "“Recommend a business”."
    )

    def declare(self) -> list[Any]:
        declared = [
            parameters.network(),
            *parameters.travel(),
            *parameters.retailers(optional=True),
            *planning.healthy(),
            declare.source(
                "LOCATIONS",
                "Locations",
                "Where people live, best the “People” from “Find food deserts”. A polygon larger than a 500 m grid "
                "cell has its people spread over it, and a smaller one is measured at its middle.",
            ),
            planning.population(),
            planning.area_name(),
            parameters.study_area(),
            declare.source("CANDIDATES", "Candidate sites", "Such as vacant units, lots or the cells of a grid."),
            declare.number("COUNT", "Sites to choose", "How many new retailers.", 3, least=1, integer=True),
            declare.number("SERVICE_RADIUS", "Radius of a new retailer (m)", "Along the roads.", 1000),
            declare.choice(
                "OBJECTIVE",
                "Objective",
                "coverage: the most people who have no retailer in reach. worst_served: the most of the share below, "
                "where a person with n retailers in reach counts 1 / (n + 1).",
                ["coverage", "worst_served"],
            ),
            *declare.advanced(
                declare.number(
                    "WORST_PERCENT",
                    "The worst served (%)",
                    "The share of people with the fewest retailers in reach, and among equals the furthest from one.",
                    20,
                    least=0.01,
                    most=100,
                ),
                declare.number(
                    "TIME_LIMIT",
                    "Longest search (s)",
                    "For improving and proving the answer. 0 gives the greedy one.",
                    60,
                ),
                declare.number(
                    "SERVICE_MINUTES",
                    "Time limit of a new retailer (min)",
                    "In place of the radius, when trips are measured in minutes. By default the limit of all.",
                    optional=True,
                ),
                planning.spacing(),
                planning.uncertainty(),
                parameters.level_field(),
            ),
            *parameters.routing(),
            declare.sink("OUTPUT", "Best sites", "The chosen candidates, in order of rank, with their gains."),
            declare.sink(
                "OUTPUT_PEOPLE",
                "People reached",
                "Where the people in need live, and which new site reaches them.",
                declare.POINTS,
                optional=True,
            ),
            declare.report(),
            *planning.ranged("COVERED", "People in need whom the new sites reach"),
            *planning.ranged("IN_NEED", "People in need"),
            planning.none_sure(),
            declare.number_output("SCORE", "Value of the objective"),
            declare.number_output("BOUND", "The most that any choice could score"),
            declare.number_output("GAP", "Gap to the bound, as a share of it"),
            declare.number_output("GREEDY_SCORE", "Score when choosing one site at a time"),
        ]
        return planning.showing(_IN_VIEW, declared)

    def execute(self, job: Job) -> dict[str, Any]:
        count, worst_share = job.integer("COUNT"), _worst_share(job)
        planning.refuse_level_field(job)
        job.stage("Reading the layers", 10)
        network = Network.read(job, [*place_names.STREET_FIELDS, *report_context.fields_of_roads(job)])
        limit, candidates = _service_limit(job, network), job.table("CANDIDATES")
        candidates_xy = network.plane.points(candidates)
        _check_count(count, candidates, len(candidates), "")
        order = by_position(candidates, candidates_xy)
        candidates, candidates_xy = candidates.take(order), candidates_xy[order]
        areas = Areas.read(job, trip_ends.read_locations(job, network))
        choice = categories.Choice.read(job, areas.table)
        shops = _existing(job, network, choice, areas)
        choice = shops.as_made(choice) if shops else choice
        people = areas.spread_if_large(job, network.plane, job.number("CELL_SIZE"))
        if len(people.xy) == len(areas.table):
            job.mark_unused("CELL_SIZE")

        job.stage("Preparing the road graph", 50)
        travel = network.travel(job)
        job.stage("Choosing the sites", 85)
        found = job.call(
            core.plan.sites.choose,
            travel,
            xy=people.xy,
            people=people.count,
            supply=shops.supply if shops else Supply.empty(),
            candidates_xy=candidates_xy,
            service_limit=limit,
            count=count,
            worst_share=worst_share,
            seconds=job.number("TIME_LIMIT"),
        )
        if shops and shops.healthy.rows.any():
            on_road = found["retailer_on_road"][shops.healthy.rows]
            trip_ends.check_on_road(job, network, shops.table, on_road, "retailer")
        on_road = people.any_in_area(found["location_on_road"])
        trip_ends.check_on_road(job, network, areas.table, on_road, "location")
        trip_ends.check_on_road(job, network, candidates, found["candidate_on_road"], "candidate")
        _check_count(count, candidates, int(found["candidate_on_road"].sum()), " near a road")

        run = site_outputs.Run(
            network, travel, shops, choice, areas, people, candidates, candidates_xy, limit, worst_share
        )
        site_outputs.write(job, found, run)
        return found["numbers"]


def _worst_share(job: Job) -> float | None:
    if job.choice("OBJECTIVE") == "worst_served":
        return job.number("WORST_PERCENT") / 100
    job.refuse_unused("It belongs to OBJECTIVE=worst_served.", "WORST_PERCENT")
    return None


def _service_limit(job: Job, network: Network) -> float:
    if network.unit == METRES:
        job.refuse_unused("Trips are measured in metres, so give SERVICE_RADIUS.", "SERVICE_MINUTES")
        return job.number("SERVICE_RADIUS")
    minutes = job.number("SERVICE_MINUTES") if job.given("SERVICE_MINUTES") else trip_ends.one_limit(job)
    if minutes is None:
        raise InputError("SERVICE_RADIUS is in metres. With trips in minutes, give SERVICE_MINUTES.")
    job.refuse_unused("Trips are measured in minutes, so SERVICE_MINUTES or MINUTES takes its place.", "SERVICE_RADIUS")
    return minutes


def _existing(job: Job, network: Network, choice: categories.Choice, areas: Areas) -> retailers.Retailers | None:
    if not job.given("RETAILERS"):
        unused = (*planning.HEALTHY, "RADIUS_FIELD", "MINUTES_FIELD", "HOURS_FIELD", "UNCERTAINTY")
        job.refuse_unused("They describe the existing retailers, so give RETAILERS.", *unused)
        if not network.by_transit:
            job.refuse_unused("It decides which retailers are open, so give RETAILERS.", "WHEN")
        job.warn(f"No existing retailers were given, so all {areas.unit} are in need.")
        return None
    shops = retailers.read(job, network, choice)
    if not shops.healthy.rows.any():
        job.warn(categories.none_healthy(shops.table, shops.healthy))
    return shops


def _check_count(count: int, candidates: Table, available: int, which: str) -> None:
    if available < count:
        raise InputError(
            f"COUNT is {count:,}, but “{candidates.name}” has only "
            f"{words.counted(available, 'candidate')}{which}. Choose fewer sites, or add candidates."
        )
