"""Where the people of each area live, as weighted points."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from qgis.core import Qgis, QgsGeometry

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import categories, place_names
from foodhierarchy_plugin.algorithms.travel import columns, trip_ends
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.plan import samples
from foodhierarchy_plugin.core.plan.people import People, can_hold, joined, shared_out
from foodhierarchy_plugin.core.plan.samples import Samples
from foodhierarchy_plugin.layers import polygons, shapes
from foodhierarchy_plugin.layers.output import Output, Style, as_integers
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.layers.shapes import point_geometries
from foodhierarchy_plugin.layers.table import Table

# A little over a grid cell of 500 m. The middle of anything larger is too far from many of its people.
LARGE_M2 = 300_000
_NEAR_METRES = 500
_AREA_ALIASES = {"area_row": "Row of the area, from 1", "area": "Area"}


@dataclass
class Areas:
    """The reported locations."""

    table: Table
    middles: np.ndarray
    population: np.ndarray
    unit: str
    """“people”, “households” and the like, or “locations” if each counts as one."""
    name_field: str = ""

    @classmethod
    def read(cls, job: Job, locations: trip_ends.Locations | None) -> Areas:
        if locations is None:
            raise InputError("Choose the layer of where people live as LOCATIONS.")
        table = locations.cells.table() if locations.cells else locations.table.take(np.flatnonzero(locations.reported))
        is_output = categories.is_planning_output(table)
        # The points of “People” hold very different numbers, so counting them would mislead.
        field = job.field("POPULATION_FIELD", table, *["people"] * (table.has("area_row") or is_output))
        population, unit = np.ones(len(table)), "locations"
        if field:
            population, unit = columns.population(job, table, field), columns.counted_noun(table, field)
        if field == "people" and is_output:
            unit = categories.unit_written_in(table)
        if name_field := job.text("NAME_FIELD"):
            table.index(name_field)
        return cls(table, locations.xy[locations.reported], population, unit, name_field)

    @property
    def has_people(self) -> bool:
        return self.unit != "locations"

    @functools.cached_property
    def names(self) -> np.ndarray:
        """None for an area that has none."""
        return place_names.of_rows(self.table, "area", self.name_field)

    def names_at(self, xy: np.ndarray, people: People) -> np.ndarray:
        """For each of a few points, the name of the area whose people live nearest, if they are near."""
        names, found = self.names, np.full(len(xy), None, dtype=object)
        for row, point in enumerate(xy if any(names) else ()):
            near = np.flatnonzero(np.abs(people.xy[:, 0] - point[0]) <= _NEAR_METRES)
            metres = np.hypot(*(people.xy[near] - point).T).round(3)
            if metres.min(initial=np.inf) <= _NEAR_METRES:
                found[row] = min(filter(None, names[people.area[near[metres == metres.min()]]]), default=None)
        return found

    def large(self, plane: Plane) -> np.ndarray:
        """The rows of the polygons that are too large to be measured at one point."""
        areas = np.array([shape.area() for shape in self.table.geometries()])
        if not areas.max() > 0:
            return np.zeros(0, dtype=int)
        # One polygon gives the scale of all, which spares projecting them.
        scale = plane.geometries(self.table.take([int(areas.argmax())]))[0].area() / areas.max()
        return np.flatnonzero(areas * scale > LARGE_M2)

    def spread(self, over: Samples) -> People:
        return People(self.population, *shared_out(over, self.middles))

    def spread_if_large(self, job: Job, plane: Plane, step: float) -> People:
        """The others stay at their middle, as do locations that have no population."""
        large = self.large(plane) if self.has_people else np.zeros(0, dtype=int)
        if len(large):
            job.note(f"The {self.unit} of {words.counted(len(large), 'large polygon')} are spread evenly over each.")
        return self.spread(evenly(plane.geometries(self.table.take(large)), large, step))

    def points(
        self, people: People, plane: Plane, fields: Mapping[str, np.ndarray], aliases: Mapping[str, str], style: Style
    ) -> Output:
        """The layer of the points at which someone lives, each with its area."""
        rows = self.table.numbers("area_row") if self.table.has("area_row") else np.arange(len(self.table)) + 1.0
        own = {"area_row": as_integers(rows[people.area])}
        if any(names := self.names):
            own["area"] = names[people.area]
        fields, aliases = {**own, **fields}, {**_AREA_ALIASES, **aliases}
        kept, crs = (people.count > 0) & ~np.isnan(people.xy[:, 0]), self.table.crs
        points = new_rows(point_geometries(plane.points_to(crs, people.xy[kept])), Qgis.WkbType.Point, crs)
        return Output(points, {name: column[kept] for name, column in fields.items()}, aliases, style)


def evenly(outlines: list[QgsGeometry], rows: np.ndarray, step: float) -> Samples:
    """Over the polygons or along the lines, which stand for `rows`. Points give nothing."""
    parts = [Samples(np.empty((0, 2)), rows[:0], np.empty(0))]
    for kind, sample in (
        (Qgis.GeometryType.Polygon, samples.in_polygons),
        (Qgis.GeometryType.Line, samples.along_lines),
    ):
        edges, shape = shapes.edges_of([outline if outline.type() == kind else QgsGeometry() for outline in outlines])
        if len(edges):
            parts.append(sample(edges, rows[shape], step))
    return joined(*parts)


def read_people(job: Job, plane: Plane, areas: Areas, outlines: list[QgsGeometry], step: float) -> People:
    """Over the layer HOMES if there is one, or else evenly."""
    if job.given("HOMES"):
        return areas.spread(_over_homes(job, plane, areas, outlines, step))
    job.refuse_unused("It weighs the features of HOMES, so give that layer.", "HOMES_FIELD")
    return areas.spread(evenly(outlines, np.arange(len(outlines)), step))


def _over_homes(job: Job, plane: Plane, areas: Areas, outlines: list[QgsGeometry], step: float) -> Samples:
    """Over the parts of HOMES that lie in each area, or evenly in an area whose people they cannot hold."""
    field = job.text("HOMES_FIELD")
    table = job.table("HOMES", [field])
    rows = np.arange(len(table))
    homes = [] if table.geometry_type == Qgis.GeometryType.Point else plane.geometries(table)
    sizes = np.array([max(home.area() or home.length(), 0) for home in homes]) if homes else np.ones(len(table))
    weights = columns.amounts_or_zero(job, table, field) if field else sizes
    xy, home, share = shared_out(evenly(homes, rows, step), plane.points(table))
    point, area = polygons.containing(outlines, xy)
    if not weights[home[point]].any():
        raise InputError(f"Nothing of “{table.name}” lies in any area. Check the CRS of the layers.")
    size, weight = ((share * amounts[home])[point] for amounts in (sizes, weights))
    size_sums, weight_sums = (np.bincount(area, amounts, len(outlines)) for amounts in (size, weight))
    kind = {Qgis.GeometryType.Polygon: "m2", Qgis.GeometryType.Line: "m"}.get(table.geometry_type, "point")
    ground = np.array([outline.area() for outline in outlines])
    trusted = (weight_sums > 0) & can_hold(areas.population, ground, kind, size_sums, weight_sums if field else None)
    inhabited = areas.population > 0
    if empty := int((inhabited & (weight_sums == 0)).sum()):
        job.warn(f"“{table.name}” has nothing in {words.counted(empty, 'area')}, whose people are spread evenly.")
    if (crowded := ~trusted & (weight_sums > 0)).any():
        named = examples(sorted(filter(None, areas.names[crowded])))
        job.warn(
            f"“{table.name}” has too little in {words.counted(int(crowded.sum()), 'area')} to hold the people, who "
            f"are spread evenly instead{named and ': '}{named}."
        )
    kept, rest = trusted[area] & (weight > 0), np.flatnonzero(~trusted)
    return joined(
        Samples(xy[point[kept]], area[kept], weight[kept]), evenly([outlines[row] for row in rest], rest, step)
    )
