"""The groups that an assessment compares, under names that a reader understands."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import groups
from foodhierarchy_plugin.algorithms.plan.people import Areas
from foodhierarchy_plugin.algorithms.travel import columns
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.assess.study import SLOW
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.tables import people
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.reports.assess.facts import Group, sentence_case

_TOTALS = {
    "households": ("households", "total_households", "hh", "hogares", "menages", "haushalte"),
    "dwellings": ("dwellings", "total_dwellings", "viviendas", "logements"),
    "families": ("families", "total_families"),
}
_PHRASES = {"Income: lowest fifth": "those in the poorest areas", "Low-income areas": "those in low-income areas"}
# Agencies round each count apart, so a part may slightly exceed its whole.
_MOST_SHARE = 1.1


def no_car_shares(job: Job, areas: Areas) -> np.ndarray | None:
    return _shares(job, areas, job.text("NO_CAR_FIELD")) if job.given("NO_CAR_FIELD") else None


def groups_of(job: Job, areas: Areas, no_car: np.ndarray | None) -> list[Group]:
    found = [] if no_car is None else [Group("Without a car", no_car, "those without a car", has_no_car=True)]
    if job.given("OLDER_FIELD"):
        found.append(Group("Older people", _shares(job, areas, job.text("OLDER_FIELD")), "older people", SLOW))
    headings = {field: _heading(areas.table, field) for field in job.texts("GROUP_COUNT_FIELDS")}
    prefixes = {f"{job.text('GROUP_FIELD')}: ": "", f"{job.text('INCOME_FIELD')}: ": "Income: "}
    phrases = _PHRASES | {heading: f"the group “{heading}”" for heading in headings.values()}
    for name, members in groups.read(job, areas)["groups"][1:]:
        prefix = next(filter(name.startswith, prefixes), None)
        label = headings.get(name) or (name if prefix is None else prefixes[prefix] + name[len(prefix) :])
        if members.any():
            shares = _over(members, areas.population)
            found.append(Group(label.replace("no value", "Not known"), shares, phrases.get(label, "")))
    return found


def _shares(job: Job, areas: Areas, field: str) -> np.ndarray:
    """Of each area. A count of households is a share of the households, not of the people."""
    table, whole = areas.table, areas.population
    noun = columns.counted_noun(table, field)
    if noun not in ("people", areas.unit) and not people.share_kind(table.name_of(field), table.cells(field)):
        total = next((name for name in _TOTALS[noun] if table.has(name) and name != field), None)
        if total is None:
            raise InputError(
                f"{table.label(field)} counts {noun}, and the population counts {areas.unit}. Add a field “{noun}” "
                "with each area's total, or give a percentage, with “pct” in the field's name."
            )
        job.note(f"{table.label(field)} is read as a part of “{total}”, and that share is applied to the {areas.unit}.")
        whole = columns.amounts_or_zero(job, table, total)
    shares = _over(columns.group_members(job, table, field, whole), whole)
    if over := int((shares > _MOST_SHARE).sum()):
        raise InputError(
            f"{table.label(field)} is larger than the whole in {words.counted(over, 'area')}. Choose a field that "
            "counts a part of the population, or give a percentage, with “pct” in the field's name."
        )
    return shares.clip(max=1)


def _over(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(len(whole)), where=whole > 0)


def _heading(table: Table, field: str) -> str:
    return sentence_case(table.fields[table.index(field)].displayName().replace("_", " "))
