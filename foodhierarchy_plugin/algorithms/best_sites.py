"""Where new retailers would do the most."""

from __future__ import annotations

from typing import Any

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import parameters
from foodhierarchy_plugin.algorithms.plan import parameters as planning


class BestSites(Algorithm):
    identifier = "bestsites"
    title = "Choose the best sites"
    section = Group.PLAN
    keywords = ("location-allocation", "maximal covering", "mclp", "facility", "new store", "optimise")
    worker_modules = (*parameters.WORKER_MODULES, "core.plan.sites")
    description = (
        "Chooses the candidates that together bring the most people into reach who have no retailer now, or that do "
        "most for the worst served. Existing retailers keep their own radii.\n\n"
        "The answer is proven best unless the time limit ends the search, and then the gap says how much better the "
        "best could be. The sites are ranked, and each one's gain is what it adds to those before it.\n\n"
        "Give the result to “Compare a scenario” as the retailers to open, or to “Profile outlets and sites” and then "
        "“Recommend a business”."
    )

    def declare(self) -> list[Any]:
        return [
            parameters.network(),
            *parameters.retailers(optional=True),
            *planning.healthy(),
            declare.source(
                "LOCATIONS",
                "Where people live",
                "Points or polygons, best the “People” from “Find food deserts”. A polygon larger than a 500 m grid "
                "cell has its people spread over it, and a smaller one is measured at its middle.",
            ),
            planning.population(),
            parameters.study_area(),
            declare.source("CANDIDATES", "Candidate sites", "Such as vacant units, lots or the cells of a grid."),
            declare.number("COUNT", "Sites to choose", "How many new retailers.", 3, least=1, whole=True),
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
                    "TIME_LIMIT", "Time limit (s)", "For improving and proving the answer. 0 gives the greedy one.", 60
                ),
                declare.number(
                    "SERVICE_MINUTES",
                    "Time limit of a new retailer (min)",
                    "What the fastest path uses in place of the radius.",
                    optional=True,
                ),
                planning.spacing(),
            ),
            *parameters.routing(),
            declare.sink("OUTPUT", "Best sites", "The chosen candidates, in order of rank, with their gains."),
            declare.sink(
                "OUTPUT_PEOPLE",
                "People reached",
                "Where the people in need live, and which new site reaches them.",
                declare.POINTS,
                optional=True,
                by_default=False,
            ),
            declare.report(),
            declare.number_output("COVERED", "People in need whom the new sites reach"),
            declare.number_output("IN_NEED", "People in need"),
            declare.number_output("SCORE", "Value of the objective"),
            declare.number_output("BOUND", "The most that any choice could score"),
            declare.number_output("GAP", "Gap to the bound, as a share of it"),
            declare.number_output("GREEDY_SCORE", "Score when choosing one site at a time"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        from foodhierarchy_plugin.algorithms.plan.site_study import SiteStudy

        return SiteStudy(job).run()
