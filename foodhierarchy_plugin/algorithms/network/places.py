"""The two ends of every trip: retailers with their limits, and the locations to report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network.columns import amounts
from foodhierarchy_plugin.algorithms.network.network import Network
from foodhierarchy_plugin.core import headings
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.layers import grid, polygons
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.reports import words

MOST_LEVELS = 20


@dataclass
class Retailers:
    table: Table
    xy: np.ndarray
    limits: np.ndarray
    """Metres or minutes; NaN for a retailer that has none."""


@dataclass
class Locations:
    table: Table
    xy: np.ndarray
    reported: np.ndarray
    """Which are in the study area."""


def read_retailers(job: Job, network: Network, other_fields: Sequence[str] | None) -> Retailers:
    """`other_fields` are those that the caller will read too; None reads all."""
    field = job.text("MINUTES_FIELD" if network.rules.fastest else "RADIUS_FIELD")
    if not field:
        raise InputError(
            "The fastest path needs each retailer's limit in minutes. Choose it as MINUTES_FIELD."
            if network.rules.fastest
            else "Choose the field that holds each retailer's radius in metres as RADIUS_FIELD."
        )
    table = job.table("RETAILERS", None if other_fields is None else [field, *other_fields])
    limits = read_limits(table, field, network)
    missing = int(np.isnan(limits).sum())
    if missing == len(table):
        raise InputError(f"{table.label(field)} is empty. Classify the retailers or assign levels first.")
    if missing:
        job.warn(f"{table.label(field)} is empty for {words.counted(missing, 'retailer')}, in nobody's reach.")
    return Retailers(table, network.plane.points(table), limits)


def read_limits(table: Table, field: str, network: Network) -> np.ndarray:
    """Minutes on the fastest path and otherwise metres, from whatever unit the heading names."""
    units = headings.MINUTES if network.rules.fastest else headings.METRES
    return amounts(table, field) * units.get(headings.with_unit(table.name_of(field), units)[1], 1)


def read_levels(job: Job, table: Table) -> np.ndarray:
    """Each retailer's level, or NaN. The default field need not exist."""
    field = job.text("LEVEL_FIELD")
    if not field or (field == job.algorithm.parameterDefinition("LEVEL_FIELD").defaultValue() and not table.has(field)):
        return np.full(len(table), np.nan)
    levels = amounts(table, field)
    distinct = np.unique(levels[~np.isnan(levels)])
    if len(distinct) > MOST_LEVELS or (distinct % 1).any() or (distinct > 99).any():
        raise InputError(
            f"{table.label(field)} must hold at most {MOST_LEVELS} levels, as whole numbers below 100, "
            f"but has {examples(map(words.number, distinct))}. Choose another field."
        )
    return levels


def read_locations(job: Job, network: Network) -> Locations:
    if job.given("POPULATION_FIELD") and not job.given("LOCATIONS"):
        raise InputError("A generated grid has no population. Give LOCATIONS that hold POPULATION_FIELD.")
    plane = network.plane
    area_table = job.table("STUDY_AREA", []) if job.given("STUDY_AREA") else None
    area = plane.geometries(area_table) if area_table else None
    if job.given("LOCATIONS"):
        table = job.table("LOCATIONS")
        xy = plane.points(table)
        reported = polygons.first_containing(area, xy) >= 0 if area else np.ones(len(xy), dtype=bool)
    else:
        size = job.number("CELL_SIZE")
        if area:
            xy = grid.centres_in(area, size)
        else:
            xy = grid.centres_over(network.open()["corners"], size)
            xy = xy[job.call("core.network.open_space.among_roads", graph=network.path, centres=xy, size=size)]
        table = grid.cells(xy, size, plane, network.table.crs)
        table.name = "the generated grid"
        reported = np.ones(len(xy), dtype=bool)
    if area_table and not reported.any():
        raise InputError(f"No location lies in “{area_table.name}”. Check the CRS of the layers, or use smaller cells.")
    return Locations(table, xy, reported)


def check_on_road(job: Job, network: Network, table: Table, on_road: np.ndarray, noun: str) -> None:
    """Refuse a layer that does not meet the roads at all, and count the rows that do not."""
    near = f"within {words.distance(network.point_tolerance)} of a road"
    if not on_road.any():
        raise InputError(
            f"No {noun} of “{table.name}” lies {near} of “{network.table.name}”: the layers do not overlap. "
            "Check that each has the right CRS and that X and Y are not swapped, or raise POINT_TOLERANCE."
        )
    if off := int((~on_road).sum()):
        job.warn(f"Not routable: {words.counted(off, noun)} of “{table.name}”, with no geometry or not {near}.")
