"""The layers, the warnings and the report of `fooddeserts`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from qgis.core import QgsGeometry

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import appearance, categories, groups, place_names, report_context
from foodhierarchy_plugin.algorithms.plan.people import Areas
from foodhierarchy_plugin.algorithms.plan.retailers import Retailers
from foodhierarchy_plugin.algorithms.plan.store_lists import Stores
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.core.plan.equity import Residents
from foodhierarchy_plugin.core.plan.low_access import Thresholds
from foodhierarchy_plugin.core.plan.people import People
from foodhierarchy_plugin.core.travel.travel import Travel
from foodhierarchy_plugin.layers.output import Output, as_integers, free_name, plain_table
from foodhierarchy_plugin.runtime.remote import reports

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.plan.deserts import Deserts

_FLAGS = ("desert", "near_edge", "low_access", "li_desert", "lila")
_LISTED_AREAS = 10
_ALIASES = {
    "people": "People",
    "access": "Healthy retailers in reach",
    "in_pop": "People with a healthy retailer in reach",
    "out_pop": "People out of reach",
    "out_low": "People out of reach, at least (95%)",
    "out_high": "People out of reach, at most (95%)",
    "noroad_pop": "People near a retailer but off the roads, not measured",
    "out_pct": "People out of reach (%)",
    "desert": "Food desert, by each retailer's reach",
    "near_edge": "May be due to the edge of the data",
    "sure": "Healthy retailers in reach that are known to be open",
    "none_sure": "People with none in reach that is known to be open",
    "p_none": "Chance of being out of reach",
    "li_desert": "Low-income food desert",
    "far_pop": "People beyond the straight-line distance",
    "far_pct": "People beyond the straight-line distance (%)",
    "n_healthy": "Healthy retailers within half a mile",
    "n_less": "Less healthy retailers within half a mile",
    "group": "Group",
    "mean": "Mean healthy retailers in reach",
    "gini": "Gini coefficient",
    "palma": "Palma ratio",
    **categories.CHOICE_ALIAS,
}


@dataclass
class Run:
    network: Network
    travel: Travel
    retailers: Retailers
    stores: Stores
    choice: categories.Choice
    areas: Areas
    outlines: list[QgsGeometry]
    people: People
    residents: Residents
    thresholds: Thresholds

    @property
    def rule(self) -> str:
        """The USDA measures to supermarkets, so its name is not for a distance to other retailers."""
        is_usda = self.thresholds.are_usda and self.stores.are_supermarkets
        return "the rule of the USDA's 2019 Atlas" if is_usda else "the straight-line rule"

    @property
    def target(self) -> str:
        return "supermarket" if self.stores.are_supermarkets else self.retailers.healthy.noun


def write(job: Job, found: Deserts, run: Run) -> None:
    _warn(job, found, run)
    aliases, table = _aliases(run), run.areas.table
    columns = dict(sorted(found["by_area"].items(), key=lambda item: item[0] in ("li_desert", "lila")))
    fields = {name: as_integers(column) if name in _FLAGS else column for name, column in columns.items()}
    of_areas = {**aliases, "access": aliases["mean"]}
    job.write(
        "OUTPUT", Output(table, fields | run.choice.column(len(table), run.areas.unit), of_areas, appearance.deserts)
    )
    job.write("OUTPUT_GROUPS", plain_table(found["by_group"], aliases))
    if job.given("OUTPUT_PEOPLE"):
        job.write("OUTPUT_PEOPLE", _people(job, found, run, aliases))
    if job.given("REPORT"):
        _report(job, found, run)


def _warn(job: Job, found: Deserts, run: Run) -> None:
    unit = run.areas.unit
    if lost := round(found["numbers"]["NON_ROUTABLE_PEOPLE"] or 0):
        job.warn(
            f"{lost:,} {unit} have no place, or live near a retailer but beyond the roads of "
            f"“{run.network.table.name}”. They are counted apart (noroad_pop), as neither in nor out of reach."
        )
    if doubtful := round(found["numbers"]["NEAR_EDGE_PEOPLE"] or 0):
        job.warn(
            f"{doubtful:,} of the {unit} out of reach live near or beyond the edge of the roads or retailers, and "
            "may have a shop that the data lack (near_edge). Use data that reach further, or a smaller study area."
        )


def _aliases(run: Run) -> dict[str, str]:
    own = {
        "low_access": f"Low access, by {run.rule}",
        "lila": f"Low income and low access, by {run.rule}",
        "mrfei": "mRFEI (CDC)" if run.stores.is_mrfei else "Healthy share of all retailers (%)",
        "straight_m": f"Straight line to a {run.target} (m)",
    }
    return report_context.in_own_words(_ALIASES, run.retailers, run.areas) | own


def _people(job: Job, found: Deserts, run: Run, aliases: dict[str, str]) -> Output:
    people, is_uncertain = run.people, run.retailers.supply.draws is not None
    as_counts = np.asarray if is_uncertain else as_integers
    fields = {"people": people.count, "access": as_counts(found["access"])}
    if is_uncertain:
        fields["p_none"] = np.where(np.isnan(found["access"]), np.nan, found["out_chance"])
    if found["sure"] is not None:
        fields["sure"] = as_counts(found["sure"])
    fields |= {
        "straight_m": found["straight_m"],
        "near_edge": found["near_edge"],
        **run.choice.column(len(people.xy), run.areas.unit),
    }
    taken, aliases = {*fields, "area_row", "area", "fid"}, dict(aliases)
    for field, column in groups.at_points(job, run.areas, run.residents, people).items():
        name = field if field.casefold() not in taken else free_name(f"old_{field}", taken)
        fields[name], aliases[name] = column, run.areas.table.fields[run.areas.table.index(field)].displayName()
    output = run.areas.points(people, run.network.plane, fields, aliases, appearance.people(is_uncertain))
    # Its dots would cover the areas.
    output.hidden = job.given("OUTPUT")
    return output


def _report(job: Job, found: Deserts, run: Run) -> None:
    columns, middles = found["by_area"], run.areas.middles
    worst = np.lexsort((*middles.round(3).T, -columns["out_pop"].round(6)))[:_LISTED_AREAS]
    worst = worst[columns["out_pop"][worst] >= 0.5]
    inhabited = (run.people.count > 0) & ~np.isnan(found["access"])
    job.report(
        reports.plan.deserts.page,
        report_context.of_run(job, run.network, run.travel, run.retailers, run.areas),
        numbers=found["numbers"],
        columns=columns,
        groups=found["by_group"],
        rule={
            "thresholds": run.thresholds,
            "name": run.rule,
            "target": run.target,
            "any_rural": not run.residents["urban"].all(),
            "is_mrfei": run.stores.is_mrfei,
        },
        places={
            "rings": report_context.rings(run.outlines),
            "middles": middles,
            "worst": worst,
            "names": place_names.of_areas(run.areas.names[worst], middles[worst], run.network.table, run.network.plane),
            "homes_xy": run.people.xy[inhabited],
            "out_chance": found["out_chance"][inhabited],
        },
    )
