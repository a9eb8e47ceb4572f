"""The point and polygon layers of an extract, with each place once however often it is mapped."""

from __future__ import annotations

from typing import Callable, NamedTuple, Optional

import numpy as np
from qgis.core import Qgis, QgsCoordinateTransformContext, QgsGeometry, QgsSpatialIndex

from foodhierarchy_plugin.core.data.osm import places
from foodhierarchy_plugin.core.data.osm.roads import Tags
from foodhierarchy_plugin.core.plan import food_types
from foodhierarchy_plugin.core.progress import Progress
from foodhierarchy_plugin.core.tables.names import fold
from foodhierarchy_plugin.layers.osm.extract import Element, Extract
from foodhierarchy_plugin.layers.output import Output
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.polygons import containing
from foodhierarchy_plugin.layers.projection import WGS84
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.layers.shapes import point_geometries
from foodhierarchy_plugin.layers.table import Table

Kind = Callable[[Tags], Optional[str]]


class Place(NamedTuple):
    id: str
    name: str | None
    kind: str
    shape: QgsGeometry
    tags: Tags


def find(elements: list[Element], kind_of: Kind) -> list[Place]:
    kinds = ((element, kind_of(element.tags)) for element in elements)
    return [
        Place(element.id, places.name(element.tags), kind, element.shape, element.tags)
        for element, kind in kinds
        if kind
    ]


def once_each(found: list[Place], namesakes_m: float, progress: Progress) -> list[Place]:
    """Drops a place that repeats a node or a smaller area.

    Two are one if they share a name and are within `namesakes_m`, or if they are of one kind, one has no name,
    and the area holds the other. Differently named shops under one roof stay apart.
    """
    if not found:
        return []
    table = _rows(found, Qgis.WkbType.Unknown)
    shapes = Plane.around(table, QgsCoordinateTransformContext()).geometries(table)
    index = QgsSpatialIndex()
    kept: dict[int, Place] = {}
    for done, row in enumerate(np.argsort([shape.area() for shape in shapes], kind="stable").tolist()):
        progress(done / len(found))
        place, shape = found[row], shapes[row]
        if shape.isEmpty():
            continue
        near = sorted(index.intersects(shape.boundingBox().buffered(namesakes_m)))
        twins = [other for other in near if _same(place, shape, kept[other], shapes[other], namesakes_m)]
        if not twins:
            kept[row] = place
            index.addFeature(row, shape.boundingBox())
            continue
        twin = kept[twins[0]]
        name = twin.name if any(kept[other].name for other in twins) else place.name
        # A supermarket must not vanish into the café or the kiosk that bears its name.
        is_healthy, twin_is_healthy = food_types.is_healthy([place.kind, twin.kind])
        main, lesser = (place, twin) if is_healthy and not twin_is_healthy else (twin, place)
        kept[twins[0]] = twin._replace(name=name, kind=main.kind, tags={**lesser.tags, **main.tags})
    return [kept[row] for row in sorted(kept)]


def shopping_centres(extract: Extract, buildings: list[Place]) -> list[Place]:
    """One that is mapped only as a node takes the outline of the building that it is in."""
    areas, nodes = find(extract.areas, places.shopping_centre), find(extract.nodes, places.shopping_centre)
    if not nodes:
        return areas
    degrees = np.array([[node.shape.constGet().x(), node.shape.constGet().y()] for node in nodes])
    outlined = set(containing([area.shape for area in areas], degrees)[0].tolist())
    homes = zip(*containing([building.shape for building in buildings], degrees))
    by_building = {home: nodes[row]._replace(shape=buildings[home].shape) for row, home in homes if row not in outlined}
    return areas + list(by_building.values())


def point_layer(found: list[Place], kind_field: str) -> Output:
    """An area gives a point inside it."""
    table = _rows(found, Qgis.WkbType.Unknown)
    degrees = np.empty((0, 2))
    if found:
        plane = Plane.around(table, QgsCoordinateTransformContext())
        degrees = plane.points_to(WGS84, plane.points(table)).round(7)
    return Output(new_rows(point_geometries(degrees), Qgis.WkbType.Point, WGS84), _columns(found, kind_field))


def tagged(found: list[Place], key: str) -> np.ndarray:
    return np.array([place.tags.get(key) for place in found], dtype=object)


def polygon_layer(found: list[Place]) -> Output:
    return Output(_rows(found, Qgis.WkbType.MultiPolygon), _columns(found, "type"))


def _same(place: Place, shape: QgsGeometry, smaller: Place, smaller_shape: QgsGeometry, namesakes_m: float) -> bool:
    if place.name and smaller.name:
        return fold(place.name) == fold(smaller.name) and shape.distance(smaller_shape) <= namesakes_m
    return place.kind == smaller.kind and shape.area() > 0 and shape.intersects(smaller_shape.pointOnSurface())


def _rows(found: list[Place], wkb_type: Qgis.WkbType) -> Table:
    return new_rows([place.shape for place in found], wkb_type, WGS84)


def _columns(found: list[Place], kind_field: str) -> dict[str, np.ndarray]:
    return dict(
        zip(("id", "name", kind_field), np.array([place[:3] for place in found], dtype=object).reshape(-1, 3).T)
    )
