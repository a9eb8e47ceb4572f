"""What a change of retailers or roads would do."""

from __future__ import annotations

from typing import Any

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import (
    categories,
    conditions,
    place_names,
    report_context,
    retailer_changes,
    retailers,
    scenario_outputs,
    travel_changes,
)
from foodhierarchy_plugin.algorithms.plan import parameters as planning
from foodhierarchy_plugin.algorithms.plan.people import Areas
from foodhierarchy_plugin.algorithms.travel import parameters, routes, trip_ends
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.runtime.remote import core

_IN_VIEW = (
    *("NETWORK", "TRAVEL", "MINUTES", "RETAILERS", "HEALTHY_TYPES", "LOCATIONS", "POPULATION_FIELD"),
    *("OPEN", "CLOSE", "ADD_ROADS", "REMOVE_ROADS", "LATER_RETAILERS"),
)
_GRID_SPACING = 100


class CompareScenario(Algorithm):
    identifier = "comparescenario"
    title = "Compare a scenario"
    section = Group.PLAN
    keywords = (
        "what if",
        "open",
        "close",
        "closure",
        "bridge",
        "new road",
        "change",
        "critical",
        "gini",
        "two years",
        "bus line",
    )
    worker_modules = (*parameters.WORKER_MODULES, core.plan.scenario)
    description = (
        "Opens, closes or re-levels retailers, adds or removes roads and adds bus routes, in any mix, or compares two "
        "years of retailers, roads or timetables. Gives the healthy retailers in reach of each location before and "
        "after, with the people who gain and lose. Your layers are not changed.\n\n"
        "It also ranks today's retailers by the people who would have none in reach if that one closed. For this "
        "alone, leave the scenario empty."
    )

    def declare(self) -> list[Any]:
        def condition(name: str, label: str, example: str, of: str) -> Any:
            help = f"An expression such as {example}, or is_selected() for the features selected on the map."
            return declare.condition(name, label, help, of)

        declared = [
            parameters.network(),
            *parameters.travel(),
            *parameters.retailers(),
            parameters.level_field(),
            *planning.healthy(),
            *parameters.locations(),
            planning.population(),
            planning.area_name(),
            planning.uncertainty(),
            declare.source(
                "OPEN",
                "Retailers to open",
                "Each counts or not by its own category, and all do if they have none or are “Best sites”. Each takes "
                "its own radius, or that of its own level, or else the new level or radius under Advanced.",
                optional=True,
            ),
            condition("CLOSE", "Close the retailers where", "\"name\" = 'Corner Market'", "RETAILERS"),
            condition("RELEVEL", "Re-level the retailers where", '"id" IN (17, 23)', "RETAILERS"),
            declare.number(
                "NEW_LEVEL",
                "New level",
                "For re-levelled and new retailers, which take the radius of that level's retailers.",
                least=1,
                integer=True,
                optional=True,
            ),
            declare.number("NEW_RADIUS", "Or new radius (m)", "In place of a level.", optional=True),
            declare.source(
                "ADD_ROADS",
                "Roads to add",
                "Each end joins the nearest road. Without a speed, a road takes the network's median.",
                declare.LINES,
                optional=True,
            ),
            condition("REMOVE_ROADS", "Remove the roads where", "\"name\" = 'Old Bridge'", "NETWORK"),
            *routes.parameters(),
            declare.source(
                "LATER_RETAILERS",
                "Retailers of a later year",
                "They replace all the present ones, and the result shows which opened and which closed.",
                optional=True,
            ),
            declare.source(
                "LATER_NETWORK",
                "Roads of a later year",
                "They replace all the present ones.",
                declare.LINES,
                optional=True,
            ),
            *declare.advanced(
                declare.number(
                    "JOIN_DISTANCE",
                    "Join the ends of new roads within (m)",
                    "An end is extended to the nearest point on a road this near, which need not be a vertex.",
                    25,
                ),
                declare.flag(
                    "JOIN_CROSSINGS",
                    "Join new roads wherever they cross another",
                    "For streets at ground level. Otherwise they pass over or under, as bridges do.",
                ),
                declare.number(
                    "NEW_MINUTES",
                    "New time limit (min)",
                    "In place of the new radius, when trips are measured in minutes.",
                    optional=True,
                ),
            ),
            *parameters.routing(),
            declare.sink("OUTPUT", "Change in accessibility", "The locations, before and after."),
            declare.sink(
                "RANKING",
                "Retailers that people depend on",
                "Each retailer that is someone's only one, with those people, the most first.",
                optional=True,
            ),
            declare.sink(
                "OUTPUT_RETAILERS",
                "Retailers that open or close",
                "With a status: opened, closed or changed. Made only if there are any.",
                declare.POINTS,
                optional=True,
            ),
            declare.report(),
            *planning.ranged("GAINING", "People with more retailers in reach"),
            *planning.ranged("LOSING", "People with fewer retailers in reach"),
            *planning.ranged("NEWLY_IN_REACH", "People who had none and now have one"),
            *planning.ranged("NEWLY_OUT_OF_REACH", "People who lose all access"),
            planning.none_sure("BEFORE"),
            planning.none_sure("AFTER"),
            declare.number_output("OPENED", "Retailers that open"),
            declare.number_output("CLOSED", "Retailers that close"),
            declare.number_output("TOTAL_BEFORE", "Total accessibility before"),
            declare.number_output("TOTAL_AFTER", "Total accessibility after"),
            declare.number_output("GINI_BEFORE", "Gini coefficient before, by population if given"),
            declare.number_output("GINI_AFTER", "Gini coefficient after"),
            declare.number_output("GINI_CHANGE", "Change in the Gini coefficient"),
        ]
        return planning.showing(_IN_VIEW, declared)

    def execute(self, job: Job) -> dict[str, Any]:
        job.stage("Reading the roads and retailers", 15)
        network = Network.read(job, conditions.fields_in(job, ["REMOVE_ROADS"], report_context.fields_of_roads(job)))
        locations = trip_ends.read_locations(job, network)
        choice = categories.Choice.read(job, locations.table if locations else None)
        fields = conditions.fields_in(
            job, ["CLOSE", "RELEVEL"], [job.text("LEVEL_FIELD"), *place_names.RETAILER_FIELDS]
        )
        shops = retailers.read(job, network, choice, None if job.given("RANKING") else fields)
        changed = retailer_changes.read(job, network, shops, choice)
        roads = travel_changes.read(job, network)
        areas = Areas.read(job, locations) if locations else None
        if job.given("LOCATIONS"):
            job.refuse_unused("It sizes the grid that is generated when there are no LOCATIONS.", "CELL_SIZE")

        job.stage("Preparing the road graph", 45)
        travel = network.travel(job)
        areas = areas or Areas.read(job, trip_ends.grid_among_roads(job, network, travel))
        people = areas.spread_if_large(job, network.plane, _GRID_SPACING)
        job.stage("Preparing the changes", 70)
        new_travel = travel_changes.travel_after(job, travel, roads)
        phrases = changed.phrases + roads.phrases
        job.info(f"The scenario: {', '.join(phrases) or 'no change'}.")
        job.stage("Searching the roads", 85)
        found = job.call(core.plan.scenario.compare, travel, new_travel, people, changed.before, changed.after)
        before, after = found["before"], found["after"]
        trip_ends.check_on_road(job, network, shops.table, before["routable_retailers"][: len(shops.table)], "retailer")
        on_road = people.any_in_area(before["routable_locations"])
        trip_ends.check_on_road(job, network, areas.table, on_road, "location")
        for table, rows in changed.added:
            trip_ends.check_on_road(job, roads.network, table, after["routable_retailers"][rows], "retailer")

        run = scenario_outputs.Run(
            network, travel, shops, changed, areas, people, phrases, travel_changes.new_lines(job, network)
        )
        scenario_outputs.write(job, found, run)
        return found["numbers"] | {status.upper(): changed.count(status) for status in ("opened", "closed")}
