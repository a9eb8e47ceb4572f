"""The layers and the report of `comparescenario`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import Qgis

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import appearance, place_names, report_context
from foodhierarchy_plugin.algorithms.plan.people import Areas
from foodhierarchy_plugin.algorithms.plan.retailer_changes import RetailerChanges
from foodhierarchy_plugin.algorithms.plan.retailers import Retailers
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.plan.people import People
from foodhierarchy_plugin.core.travel.travel import Travel
from foodhierarchy_plugin.layers.output import Output, as_integers
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.layers.shapes import point_geometries
from foodhierarchy_plugin.runtime.remote import reports

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.plan.scenario import Compared

_ALIASES = {
    "before": "Healthy retailers in reach before",
    "after": "Healthy retailers in reach after",
    "change": "Change in healthy retailers in reach",
    "sure_old": "Known to be open, before",
    "sure": "Known to be open, after",
    "newly_in": "People who get their first",
    "newly_out": "People who lose their last",
    "rank": "Rank",
    "dependent": "People who would lose all access",
    "n_places": "Their locations",
    "status": "Status",
    "name": "Name",
    "category": "Category",
    "healthy": "Counts",
}
_LISTED = 10


@dataclass
class Run:
    network: Network
    travel: Travel
    retailers: Retailers
    changes: RetailerChanges
    areas: Areas
    people: People
    phrases: list[str]
    new_lines: list[np.ndarray]
    """Of the roads and routes that are added."""


def write(job: Job, found: Compared, run: Run) -> None:
    aliases = report_context.in_own_words(_ALIASES, run.retailers, run.areas)
    job.write("OUTPUT", _locations(job, found, run, aliases))
    dependent, xy = found["dependent"], run.changes.before.xy
    order = np.lexsort((*xy.round(3).T, -dependent.round(6)))[: np.count_nonzero(dependent)]
    descending = -dependent[order].round(6)
    columns = {"rank": descending.searchsorted(descending) + 1, "dependent": dependent[order]}
    columns["n_places"] = found["dependent_places"][order]
    ranking = Output(run.retailers.table.take(order), columns, aliases, appearance.critical_retailers(dependent[order]))
    # Today's ranking would draw the eye from the change.
    ranking.hidden, ranking.on_top = bool(run.phrases), True
    job.write("RANKING", ranking)
    changed_xy, changed = _changed(run.changes)
    if len(changed_xy):
        crs = run.retailers.table.crs
        rows = new_rows(point_geometries(run.network.plane.points_to(crs, changed_xy)), Qgis.WkbType.Point, crs)
        job.write("OUTPUT_RETAILERS", Output(rows, changed, aliases, appearance.changed_retailers, on_top=True))
    if job.given("REPORT"):
        _report(job, found, run, order[:_LISTED], {**changed, "xy": changed_xy})


def _locations(job: Job, found: Compared, run: Run, aliases: dict[str, str]) -> Output:
    people, symbol, states = run.people, run.network.unit.symbol, (found["before"], found["after"])
    are_whole = len(people.xy) == len(run.areas.table) and run.changes.before.draws is None
    as_counts = as_integers if are_whole else np.asarray
    before, after = (people.mean(state["access"]) for state in states)
    if once := int((np.isnan(before) != np.isnan(after)).sum()):
        job.warn(
            f"{words.counted(once, 'location')} can be measured only before or only after the change. "
            "Their change is NULL, and among those who gain and lose, having no road counts as having no retailer."
        )
    columns = {"before": as_counts(before), "after": as_counts(after), "change": as_counts(after - before)}
    for moment, state in zip(("before", "after"), states):
        columns[f"{moment}_{symbol}"] = people.mean(state["nearest"])
        aliases = {**aliases, f"{moment}_{symbol}": f"Nearest retailer {moment} ({symbol})"}
    for name, state in zip(("sure_old", "sure"), states):
        if state["sure"] is not None:
            columns[name] = as_counts(people.mean(state["sure"]))
    for name, kind in (("newly_in", "NEWLY_IN_REACH"), ("newly_out", "NEWLY_OUT_OF_REACH")):
        columns[name] = people.per_area(found["chances"][kind])
    return Output(run.areas.table, columns, aliases, appearance.change)


def _changed(changes: RetailerChanges) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The retailers that open, close or change, with those that count first."""
    layers, xy = changes.layers, changes.after.xy
    columns = {
        "status": changes.status,
        "name": np.concatenate([place_names.of_retailers(layer.table) for layer in layers]),
        "category": np.concatenate(
            [np.full(len(layer.table), None) if (own := layer.healthy.categories) is None else own for layer in layers]
        ),
        "healthy": np.concatenate([layer.healthy.rows for layer in layers]),
    }
    rows = np.lexsort((*xy.round(3).T, changes.status.astype(str), ~columns["healthy"]))
    rows = rows[(changes.status.astype(bool) & ~np.isnan(xy[:, 0]))[rows]]
    return xy[rows], {name: column[rows] for name, column in columns.items()}


def _report(job: Job, found: Compared, run: Run, critical: np.ndarray, changed: dict[str, np.ndarray]) -> None:
    people, network, table = run.people, run.network, run.retailers.table

    def described(own: np.ndarray, xy: np.ndarray) -> list[str]:
        return place_names.described(own, xy, network.table, network.plane, run.areas.names_at(xy, people))

    xy, listed = run.changes.before.xy[critical], slice(2 * _LISTED)
    changed_names = described(changed["name"][listed], changed["xy"][listed])
    states: list[dict[str, Any]] = [dict(found["before"]), dict(found["after"])]
    job.report(
        reports.plan.scenario.page,
        report_context.of_run(
            job, network, run.travel, run.retailers, run.areas, [each for each, _ in run.changes.added]
        ),
        numbers=found["numbers"],
        phrases=run.phrases,
        homes={"xy": people.xy, "people": people.count},
        states=[{name: state[name] for name in ("access", "out_chance")} for state in states],
        by_area=_by_area(found, run),
        changed={**changed, "names": changed_names, "lines": run.new_lines},
        critical={
            "names": described(place_names.of_rows(table, "retailer", place_names.retailer_field(table))[critical], xy),
            "xy": xy,
            "dependent": found["dependent"][critical],
            "total": found["dependent"].sum(),
        },
    )


def _by_area(found: Compared, run: Run) -> dict[str, np.ndarray]:
    """The named areas in which the most people gain or lose."""
    names, area = np.unique(np.array([name or "" for name in run.areas.names], dtype=object), return_inverse=True)
    sums = {kind: np.bincount(area, run.people.per_area(chances)) for kind, chances in found["chances"].items()}
    touched, decisive = sums["GAINING"] + sums["LOSING"], sums["NEWLY_IN_REACH"] + sums["NEWLY_OUT_OF_REACH"]
    rows = np.lexsort((-touched.round(6), -decisive.round(6)))
    rows = rows[((touched >= 0.5) & names.astype(bool))[rows]][:_LISTED]
    return {"names": names[rows], **{kind: column[rows] for kind, column in sums.items()}}
