"""One run of `comparescenario`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import places
from foodhierarchy_plugin.algorithms.network.network import Network
from foodhierarchy_plugin.algorithms.plan import categories, changes, looks
from foodhierarchy_plugin.algorithms.plan.people import Areas
from foodhierarchy_plugin.core.network.inequality import gini
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.layers.output import Output, whole
from foodhierarchy_plugin.reports import words

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.plan.scenario import Compared

_RANKING_ALIASES = {"rank": "Rank", "dependent": "People who would lose all access", "n_places": "Their locations"}
_REPORTED_RETAILERS = 10


class ScenarioStudy:
    def __init__(self, job: Job) -> None:
        self.job = job
        job.stage("Reading the roads and retailers", 15)
        self.network = network = Network.read(job, changes.fields_in(job, "REMOVE_ROADS"))
        fields = None if job.given("RANKING") else changes.fields_in(job, "CLOSE", "RELEVEL")
        if fields is not None:
            fields += [job.text("CATEGORY_FIELD"), job.text("LEVEL_FIELD"), *looks.NAMING_FIELDS]
        self.retailers = places.read_retailers(job, network, fields)
        healthy = categories.healthy(job, self.retailers.table)
        self.changes = changes.change_retailers(job, network, self.retailers, healthy)
        self.new_network, road_phrases = changes.change_roads(job, network)
        self.phrases = self.changes.phrases + road_phrases
        job.info(f"The scenario: {', '.join(self.phrases) or 'no change'}.")

        job.stage("Preparing the road graph", 45)
        self.areas = Areas.read(job, network)
        if self.areas.has_people and (large := len(self.areas.large(network.plane))):
            job.warn(
                f"All the people of {words.counted(large, 'large polygon')} are measured at its middle. For a finer "
                "count, use the “People” from “Find food deserts” as the locations."
            )

    def run(self) -> dict[str, Any]:
        job, network, people = self.job, self.network, self.areas.population
        network.open()
        job.stage("Preparing the changed roads", 70)
        self.new_network.open()
        job.stage("Searching the roads", 85)
        found: Compared = job.call(
            "core.plan.scenario.compare",
            graph_before=network.path,
            graph_after=self.new_network.path,
            tolerance=network.point_tolerance,
            xy=self.areas.middles,
            retailers_xy=self.changes.xy,
            limits_before=self.changes.before,
            limits_after=self.changes.after,
        )
        self._check(found)
        # Someone who is left with no road has lost what they had.
        before, after = np.nan_to_num(found["before"]), np.nan_to_num(found["after"])
        gini_before, gini_after = gini(found["before"], people), gini(found["after"], people)
        numbers = {
            "GAINING": float(people[after > before].sum()),
            "LOSING": float(people[after < before].sum()),
            "NEWLY_IN_REACH": float(people[(before == 0) & (after > 0)].sum()),
            "NEWLY_OUT_OF_REACH": float(people[(before > 0) & (after == 0)].sum()),
            "TOTAL_BEFORE": float(before.sum()),
            "TOTAL_AFTER": float(after.sum()),
            "GINI_BEFORE": gini_before,
            "GINI_AFTER": gini_after,
            "GINI_CHANGE": gini_after - gini_before,
        }
        ranking = self._ranking(found["only_retailer"])
        job.write("OUTPUT", self._output(found))
        job.write("RANKING", ranking)
        job.report(
            "scenario",
            numbers=numbers,
            phrases=self.phrases,
            unit=self.areas.unit,
            before=found["before"],
            after=found["after"],
            people=people,
            names=looks.row_names(ranking.rows.take(range(min(_REPORTED_RETAILERS, len(ranking.rows))))),
            dependent=ranking.columns["dependent"],
        )
        return numbers

    def _check(self, found: Compared) -> None:
        job, table, opened = self.job, self.retailers.table, self.changes.opened
        places.check_on_road(job, self.network, table, found["on_road_before"][: len(table)], "retailer")
        places.check_on_road(job, self.network, self.areas.table, ~np.isnan(found["before"]), "location")
        if opened:
            places.check_on_road(job, self.new_network, opened, found["on_road_after"][len(table) :], "retailer")
        if once := int((np.isnan(found["before"]) != np.isnan(found["after"])).sum()):
            job.warn(
                f"{words.counted(once, 'location')} can be routed only before or only after the change of roads. "
                "Their change is NULL, and among those who gain and lose, having no road counts as having no retailer."
            )

    def _output(self, found: Compared) -> Output:
        change = found["after"] - found["before"]
        unit = "min" if self.network.rules.fastest else "m"
        fields = {
            "before": ("Retailers in reach before", whole(found["before"])),
            "after": ("Retailers in reach after", whole(found["after"])),
            "change": ("Change in retailers in reach", whole(change)),
            f"before_{unit}": (f"Nearest retailer before ({unit})", found["nearest_before"]),
            f"after_{unit}": (f"Nearest retailer after ({unit})", found["nearest_after"]),
        }
        columns = {name: column for name, (_, column) in fields.items()}
        aliases = {name: alias for name, (alias, _) in fields.items()}
        return Output(self.areas.table, columns, aliases, styles.diverging("change", change, "No road nearby"))

    def _ranking(self, only_retailer: np.ndarray) -> Output:
        depends = (only_retailer >= 0) & (self.areas.population > 0)
        rows, retailer, place_count = np.unique(only_retailer[depends], return_inverse=True, return_counts=True)
        dependent = np.bincount(retailer, self.areas.population[depends]).astype(float)
        order = np.argsort(-dependent, kind="stable")
        rank = (-dependent[order]).searchsorted(-dependent[order]) + 1
        columns = dict(zip(_RANKING_ALIASES, (rank, dependent[order], place_count[order])))
        style = looks.critical_retailers(dependent)
        return Output(self.retailers.table.take(rows[order]), columns, _RANKING_ALIASES, style)
