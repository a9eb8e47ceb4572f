"""The planner's proposals, from layers of stores, market stops and bus lines."""

from __future__ import annotations

from collections import Counter

import numpy as np
from qgis.core import Qgis

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import place_names
from foodhierarchy_plugin.algorithms.travel import hours, routes
from foodhierarchy_plugin.core.assess.study import ORDINARY_DAY, Proposal
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.tables.names import fold
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.projection import WGS84
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.runtime.remote import core

MOST_PROPOSALS = 50


def read(job: Job, plane: Plane) -> list[Proposal]:
    """In order of name."""
    named: dict[str, Proposal] = {}
    unnamed: Counter[str] = Counter()
    for table in job.tables("PROPOSALS"):
        names, costs = (
            place_names.of_rows(table, "proposal", "name" * table.has("name")),
            _amounts(table, "cost", np.nan),
        )
        headways, xy = _amounts(table, "headway", job.number("HEADWAY")), plane.points(table)
        texts, shapes = _hours(job, table, xy, plane), table.geometries()
        if np.isnan(xy).any():
            raise InputError(f"A row of “{table.name}” has no shape. Draw it, or delete the row.")
        for row in np.lexsort(xy.round(3).T).tolist():
            is_line = shapes[row].type() == Qgis.GeometryType.Line
            kind = "Bus line" if is_line else "Market stop" if texts[row] else "Store"
            unnamed[kind] += not names[row]
            name = names[row] or f"{kind} {unnamed[kind]}"
            one = named.setdefault(fold(name) or name, Proposal(name, np.nan, xy[:0], [], xy[:0], []))
            one.cost = costs[row] if np.isnan(one.cost) else float(np.nansum([one.cost, costs[row]]))
            if is_line:
                one.lines += _lines(job, table.take([row]), plane, headways[row])
            else:
                one.xy, one.hours = np.vstack([one.xy, xy[row]]), [*one.hours, texts[row]]
                one.degrees = plane.points_to(WGS84, one.xy)
            if len(named) > MOST_PROPOSALS:
                raise InputError(
                    f"There are more than {MOST_PROPOSALS} proposals. To choose among many sites, give them as "
                    "CANDIDATES."
                )
    if not any(one.lines for one in named.values()):
        job.refuse_unused("It is for the bus lines among the PROPOSALS.", "HEADWAY", "ROUTE_SPEED")
    return [named[key] for key in sorted(named)]


def _amounts(table: Table, field: str, default: float) -> np.ndarray:
    amounts = table.amounts(field) if table.has(field) else np.full(len(table), np.nan)
    return np.where(np.isnan(amounts), default, amounts)


def _hours(job: Job, table: Table, xy: np.ndarray, plane: Plane) -> list[str]:
    field = next(filter(table.has, hours.USUAL_FIELDS), "")
    texts = [text or "" for text in table.texts(field)] if field else [""] * len(table)
    if any(texts):
        unreadable = job.call(core.travel.hours.states, texts, plane.points_to(WGS84, xy), ORDINARY_DAY.isoformat())[2]
        if unreadable.any():
            raise InputError(
                f"{table.label(field)} has {examples(np.array(texts, dtype=object)[unreadable], 3)}. Write the hours "
                "as OpenStreetMap does, such as “Tu,Sa 09:00-13:00”."
            )
    return texts


def _lines(job: Job, row: Table, plane: Plane, headway: float) -> list[tuple[np.ndarray, np.ndarray, float]]:
    if not job.given("GTFS"):
        raise InputError(
            f"“{row.name}” has a bus line, whose gain depends on the buses of today. Give their timetable as GTFS, or "
            "leave the line out."
        )
    found = routes.from_lines(row, plane)
    if headway < 1 or not all(metres[-1] > 0 for _, metres in found):
        raise InputError(f"Each bus line of “{row.name}” needs a length, and a headway of at least 1 minute.")
    return [(xy, metres, headway) for xy, metres in found]
