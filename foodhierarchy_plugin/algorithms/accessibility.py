"""Count, over the road network, whose service areas cover each location."""

from __future__ import annotations

from typing import Any

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import parameters


class Accessibility(Algorithm):
    identifier = "accessibility"
    title = "Food accessibility"
    section = Group.ACCESS
    keywords = ("access", "network", "catchment", "service area", "gini", "gravity", "2sfca", "nearest")
    worker_modules = (*parameters.WORKER_MODULES, "core.network.accessibility")
    description = (
        "Counts at each location the retailers whose own radius reaches it along the roads, in all (access) and "
        "for each level (access_1…). Beside that stand the count if every retailer had one radius (single), the "
        "difference (diff) and the distance to the nearest retailer (nearest_m).\n\n"
        "A trip is the straight walk to the nearest point on a road, the way along the roads, and the straight walk "
        "to the retailer, in metres on the ellipsoid whatever the CRS.\n\n"
        "A location with no road near it is NULL; one with nothing in reach is 0. near_edge is 1 where the data end "
        "within the largest radius, so that the count may be too low."
    )

    def declare(self) -> list[Any]:
        return [
            parameters.network(),
            *parameters.retailers(),
            parameters.level_field(),
            *parameters.locations(),
            declare.field(
                "POPULATION_FIELD",
                "Population",
                "The people at each location, for the mean and Gini by population and the floating catchment.",
                "LOCATIONS",
                declare.NUMERIC,
                optional=True,
            ),
            declare.choice(
                "MEASURE",
                "Measure",
                "count: the retailers in reach. gravity: each counts less the further it is. "
                "floating_catchment: retailers per person, each shared among the people in its reach.",
                ["count", "gravity", "floating_catchment"],
            ),
            *declare.advanced(
                declare.field(
                    "CATEGORY_FIELD",
                    "Category",
                    "Adds a field a_<category> for each value, such as healthy and less healthy.",
                    "RETAILERS",
                    optional=True,
                ),
                declare.field(
                    "WEIGHT_FIELD",
                    "Weight",
                    "What each retailer counts for, such as its floor area.",
                    "RETAILERS",
                    declare.NUMERIC,
                    optional=True,
                ),
                declare.source(
                    "LEVEL_TABLE",
                    "Level table",
                    "From the clustering. Gravity takes each level's fitted decay from it.",
                    declare.TABLE,
                    optional=True,
                ),
                declare.number(
                    "SINGLE_RADIUS",
                    "Single radius to compare with (m)",
                    "The one radius that a usual study would give all. By default the smallest of the retailers.",
                    optional=True,
                ),
                declare.number(
                    "SINGLE_MINUTES",
                    "Single time limit to compare with (min)",
                    "The same for the fastest path.",
                    optional=True,
                ),
                declare.flag(
                    "UNCERTAINTY",
                    "Add the expected count and its interval",
                    "From a classified layer's level probabilities: expected, and a 95% interval from low to high.",
                ),
            ),
            *parameters.routing(),
            declare.sink("OUTPUT", "Food accessibility", "The locations with their accessibility."),
            declare.sink(
                "OUTPUT_NON_ROUTABLE",
                "Non-routable features",
                "The locations and retailers that could not be counted, with the reason.",
                declare.POINTS,
                optional=True,
                by_default=False,
            ),
            declare.report(),
            declare.number_output("TOTAL", "Total accessibility"),
            declare.number_output("MEAN", "Mean accessibility"),
            declare.number_output("GINI", "Gini coefficient"),
            declare.number_output("SINGLE_TOTAL", "Total under a single radius"),
            declare.number_output("SINGLE_GINI", "Gini coefficient under a single radius"),
            declare.number_output("POPULATION_MEAN", "Mean accessibility by population"),
            declare.number_output("POPULATION_GINI", "Gini coefficient by population"),
            declare.number_output("LOCATION_COUNT", "Locations measured"),
            declare.number_output("NEAR_EDGE_COUNT", "Locations near the edge of the data"),
            declare.number_output("NON_ROUTABLE_LOCATIONS", "Locations that are not routable"),
            declare.number_output("NON_ROUTABLE_RETAILERS", "Retailers that are not routable"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        from foodhierarchy_plugin.algorithms.network.access_study import AccessStudy

        return AccessStudy(job).run()
