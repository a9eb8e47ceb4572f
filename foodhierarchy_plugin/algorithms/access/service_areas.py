"""Draw each retailer's service area."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import Qgis, QgsGeometry

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.travel import parameters, trip_ends
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.levels import LEVEL_FIELD
from foodhierarchy_plugin.core.travel.travel import Travel
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.layers.output import Output, as_integers
from foodhierarchy_plugin.layers.rows import new_rows, reshaped
from foodhierarchy_plugin.layers.shapes import from_wkb
from foodhierarchy_plugin.reports import palette
from foodhierarchy_plugin.runtime.remote import core

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.access.service_areas import Areas

_BYTES_AT_ONCE = 16_000_000
_ALIASES = {"road_km": "Road in reach (km)", LEVEL_FIELD: "Level", "retailers": "Retailers"}


class ServiceAreas(Algorithm):
    identifier = "serviceareas"
    title = "Retailer service areas"
    section = Group.ACCESS
    keywords = ("catchment", "isochrone", "network", "trade area", "polygon")
    worker_modules = (*parameters.WORKER_MODULES, core.access.service_areas)
    description = (
        "Finds the roads from which each retailer is within its own radius, and draws a polygon that follows them. "
        "The lines are cut at the exact limit.\n\n"
        "The polygon is for maps. It holds a margin around those roads, and the blocks that they enclose unless a road "
        "in the block is out of reach. To count who is covered, use “Food accessibility”."
    )

    def declare(self) -> list[Any]:
        return [
            parameters.network(),
            *parameters.travel(),
            *parameters.retailers(),
            parameters.level_field(),
            declare.flag("MERGE_LEVELS", "Merge by level", "One feature for each level, not one for each retailer."),
            *declare.advanced(
                declare.number(
                    "MARGIN",
                    "Margin around the roads (m)",
                    "How far the polygon extends from the roads in reach. At least 1% of the radius is used.",
                    50,
                    least=1,
                )
            ),
            *parameters.routing(),
            declare.sink("OUTPUT", "Service areas", "With no geometry where no road is in reach.", declare.POLYGONS),
            declare.sink(
                "OUTPUT_LINES", "Roads in reach", "Each stretch once.", declare.LINES, optional=True, by_default=False
            ),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        job.stage("Reading the roads and retailers", 10)
        network = Network.read(job)
        merge = job.flag("MERGE_LEVELS")
        retailers = trip_ends.read_retailers(job, network, [job.text("LEVEL_FIELD")] if merge else None)
        table, level_of = retailers.table, trip_ends.read_levels(job, retailers.table)
        levels, groups = np.unique(level_of, return_inverse=True)
        counts = np.bincount(groups[~retailers.shops.repeated], minlength=len(levels))
        job.stage("Preparing the road graph", 40)
        travel = network.travel(job)
        job.stage("Drawing the service areas", 80)
        map_ends = None
        if job.given("OUTPUT_LINES"):
            ends = job.call(core.access.service_areas.road_ends, travel)
            map_ends = network.plane.points_to(table.crs, ends)
        areas = job.call(
            core.access.service_areas.service_areas,
            travel,
            xy=retailers.xy,
            limits=retailers.limits,
            groups=groups if merge else None,
            margin=job.number("MARGIN"),
            map_ends=map_ends,
        )
        trip_ends.check_on_road(job, network, table, areas["on_road"], "retailer")
        if not any(areas["polygons"]):
            raise InputError(
                f"No retailer of “{table.name}” reaches a road within its limit. Radii are in metres, "
                "and a closed retailer reaches nobody."
            )

        columns = {LEVEL_FIELD: as_integers(levels), "retailers": counts} if merge else {}
        columns["road_km"] = areas["road_metres"] / 1000
        style = styles.plain(palette.ACCENT)
        if not np.isnan(levels).all():
            field = LEVEL_FIELD if merge else job.text("LEVEL_FIELD")
            known = [int(level) for level in levels if not np.isnan(level)]
            style = styles.areas_by_level(field, known)

        def write(name: str, kind: Qgis.WkbType, shapes: list[QgsGeometry], stream: Any = None) -> None:
            rows = new_rows(shapes, kind, table.crs) if merge else reshaped(table, shapes, kind)
            job.write(name, Output(rows, columns, _ALIASES, style, shapes=stream))

        polygons = network.plane.geometries_to(table.crs, list(map(from_wkb, areas["polygons"])))
        write("OUTPUT", Qgis.WkbType.MultiPolygon, polygons)
        if map_ends is not None:
            stream = _streamed_lines(job, areas, travel, retailers, map_ends)
            write("OUTPUT_LINES", Qgis.WkbType.MultiLineString, [QgsGeometry()] * len(polygons), stream)
        return {}


def _streamed_lines(
    job: Job, areas: Areas, travel: Travel, retailers: trip_ends.Retailers, map_ends: np.ndarray
) -> Iterator[list[QgsGeometry]]:
    """A few retailers' at a time, since all at once can take gigabytes."""
    sizes = areas["line_bytes"]
    for rows in np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(sizes.cumsum() // _BYTES_AT_ONCE)) + 1):
        lines = {row: areas["lines"][row] for row in rows}
        if missing := [row for row in rows if sizes[row] and not lines[row]]:
            xy, limits = retailers.xy[missing], retailers.limits[missing]
            lines.update(zip(missing, job.call(core.access.service_areas.lines_of, travel, xy, limits, map_ends)))
        yield list(map(from_wkb, lines.values()))
