"""The road layer of an extract."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from qgis.core import Qgis, QgsGeometry

from foodhierarchy_plugin.core.constants import SPEEDS_KMH
from foodhierarchy_plugin.core.data.osm import roads
from foodhierarchy_plugin.core.travel.directions import CLOSED, NAMES
from foodhierarchy_plugin.layers import road_fields
from foodhierarchy_plugin.layers.osm.extract import Extract
from foodhierarchy_plugin.layers.output import Output
from foodhierarchy_plugin.layers.projection import WGS84
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.layers.shapes import line_vertices

# About a metre, on each side of a bollard. A narrower gap would be closed as a slip of the pen.
_BLOCKED_DEGREES = 1e-5


class Road(NamedTuple):
    id: str
    tags: dict[str, str]
    line: QgsGeometry


def find(extract: Extract, with_bollards: bool) -> list[Road]:
    """A square or a yard that is mapped as an area gives its outline, which joins the ways that end on it."""
    found = []
    for element in extract.ways + extract.areas:
        if (kind := roads.road_class(element.tags)) in roads.CLASSES:
            lines = [element.shape]
            if element.shape.type() == Qgis.GeometryType.Polygon:
                lines = [QgsGeometry.fromPolylineXY(ring) for part in element.shape.asMultiPolygon() for ring in part]
            tags = element.tags if element.tags.get("highway") == kind else {**element.tags, "highway": str(kind)}
            found += [Road(element.id, tags, line) for line in lines]
    bollards = {tuple(node.shape.asPoint()) for node in extract.nodes if roads.stops_cars(node.tags)}
    return _cut_at(bollards, found) if with_bollards and bollards and found else found


def layer(network: list[Road], directions: dict[str, np.ndarray]) -> Output:
    """The first mode is the layer's own, which other tools follow too."""
    names = {mode: np.array([NAMES[one] for one in own.tolist()], dtype=object) for mode, own in directions.items()}
    own_mode, driving_kmh = next(iter(names)), np.array([roads.driving_speed(road.tags) for road in network])
    columns = {
        "osm_id": np.array([road.id for road in network], dtype=object),
        **{key: np.array([road.tags.get(key) for road in network], dtype=object) for key in ("name", "highway")},
        road_fields.DIRECTION_FIELD: names[own_mode],
        road_fields.SPEED_FIELD: driving_kmh
        if own_mode == "drive"
        else np.full(len(network), float(SPEEDS_KMH[own_mode])),
        **{
            key: np.array([road.tags.get(key) for road in network], dtype=object)
            for key in ("bridge", "tunnel", "layer")
        },
        **{road_fields.MODE_FIELDS[mode]: own for mode, own in names.items()},
    }
    if "drive" in names:
        columns[road_fields.CAR_SPEED_FIELD] = np.where(directions["drive"] == CLOSED, np.nan, driving_kmh)
    used = np.flatnonzero(np.any([own != CLOSED for own in directions.values()], axis=0))
    rows = new_rows([network[row].line for row in used], Qgis.WkbType.LineString, WGS84)
    return Output(rows, {field: column[used] for field, column in columns.items()}, road_fields.ALIASES)


def _cut_at(bollards: set[tuple[float, ...]], network: list[Road]) -> list[Road]:
    """One on a junction is passed over, since it is meant for one of the roads and does not say which."""
    degrees, counts = line_vertices([road.line for road in network])
    rows = np.repeat(np.arange(len(network)), counts)
    points, barred = degrees @ [1, 1j], np.sort([complex(*point) for point in bollards])
    hits = np.flatnonzero(barred[barred.searchsorted(points) % len(barred)] == points)
    hits = hits[[roads.direction(network[row].tags, "drive") != CLOSED for row in rows[hits]]] if len(hits) else hits
    arms: Counter[tuple[float, ...]] = Counter()
    for hit in hits:
        arms[tuple(degrees[hit])] += int((rows[max(hit - 1, 0) : hit + 2] == rows[hit]).sum()) - 1
    blocked = {point for point, count in arms.items() if count == 2}
    cut = set(rows[hits].tolist())
    return [piece for row, road in enumerate(network) for piece in (_pieces(road, blocked) if row in cut else [road])]


def _pieces(road: Road, blocked: set[tuple[float, ...]]) -> Iterator[Road]:
    points, closed = road.line.asPolyline(), {**road.tags, "motorcar": "no"}
    piece = points[:1]
    for start, end in zip(points, points[1:]):
        step = (end - start) * min(_BLOCKED_DEGREES / max(start.distance(end), 1e-12), 0.4)
        if tuple(start) in blocked:
            yield Road(road.id, closed, QgsGeometry.fromPolylineXY([start, start + step]))
            piece = [start + step]
        if tuple(end) in blocked:
            yield road._replace(line=QgsGeometry.fromPolylineXY([*piece, end - step]))
            yield Road(road.id, closed, QgsGeometry.fromPolylineXY([end - step, end]))
            piece = []
        piece.append(end)
    if len(piece) > 1:
        yield road._replace(line=QgsGeometry.fromPolylineXY(piece))
