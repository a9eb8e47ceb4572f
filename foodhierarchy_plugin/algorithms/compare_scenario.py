"""What a change of retailers or roads would do."""

from __future__ import annotations

from typing import Any

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import parameters
from foodhierarchy_plugin.algorithms.plan import parameters as planning


class CompareScenario(Algorithm):
    identifier = "comparescenario"
    title = "Compare a scenario"
    section = Group.PLAN
    keywords = ("what if", "open", "close", "closure", "bridge", "new road", "change", "critical", "gini")
    worker_modules = (*parameters.WORKER_MODULES, "core.plan.scenario")
    description = (
        "Opens, closes or re-levels retailers, and adds or removes roads, in any mix. Gives the retailers in reach of "
        "each location before and after, as “Food accessibility” counts them, with the people who gain and lose and "
        "the change in the Gini coefficient. Your layers are not changed.\n\n"
        "It also ranks today's retailers by the people who would have none in reach if that one closed. For this "
        "alone, leave the scenario empty."
    )

    def declare(self) -> list[Any]:
        def condition(name: str, label: str, example: str, of: str) -> Any:
            help = f"An expression such as {example}, or is_selected() for the features selected on the map."
            return declare.condition(name, label, help, of)

        return [
            parameters.network(),
            *parameters.retailers(),
            parameters.level_field(),
            *planning.healthy(),
            *parameters.locations(),
            planning.population(),
            declare.source(
                "OPEN",
                "Retailers to open",
                "All of them count as healthy. Each takes its own radius, or that of its own level, from fields named "
                "like the retailers', or else the new level or radius below.",
                optional=True,
            ),
            condition("CLOSE", "Close the retailers where", "\"name\" = 'Corner Market'", "RETAILERS"),
            condition("RELEVEL", "Re-level the retailers where", '"id" IN (17, 23)', "RETAILERS"),
            declare.number(
                "NEW_LEVEL",
                "New level",
                "For re-levelled and new retailers, which take the radius of that level's retailers.",
                least=1,
                whole=True,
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
                    "What the fastest path uses in place of the new radius.",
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
            declare.report(),
            declare.number_output("GAINING", "People with more retailers in reach"),
            declare.number_output("LOSING", "People with fewer retailers in reach"),
            declare.number_output("NEWLY_IN_REACH", "People who had none and now have one"),
            declare.number_output("NEWLY_OUT_OF_REACH", "People who lose all access"),
            declare.number_output("TOTAL_BEFORE", "Total accessibility before"),
            declare.number_output("TOTAL_AFTER", "Total accessibility after"),
            declare.number_output("GINI_BEFORE", "Gini coefficient before, by population if given"),
            declare.number_output("GINI_AFTER", "Gini coefficient after"),
            declare.number_output("GINI_CHANGE", "Change in the Gini coefficient"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        from foodhierarchy_plugin.algorithms.plan.scenario_study import ScenarioStudy

        return ScenarioStudy(job).run()
