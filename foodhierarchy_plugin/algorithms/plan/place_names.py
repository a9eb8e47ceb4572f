"""What reports and layers call areas, sites and retailers."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY, QgsRectangle, QgsSpatialIndex

from foodhierarchy_plugin.core.tables import values
from foodhierarchy_plugin.core.tables.names import fold
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.projection import WGS84
from foodhierarchy_plugin.layers.table import Table

STREET_FIELDS = ("name", "street", "street_name", "st_name", "fullname", "road_name", "nombre", "nom", "名称")
RETAILER_FIELDS = ("name", "store_name", "business_name", "brand", "nombre", "nom", "名称", "id")
_NAME_WORDS = ("name", "nombre", "nome", "naam", "nazwa", "名称", "名")
_AREA_WORDS = ("neighbo", "ward", "barri", "bairro", "quartier", "district", "distrito", "borough", "suburb", "zone")
_CODE_WORDS = ("tract", "geoid", "code")
_STREET_METRES = 250


def of_rows(table: Table, noun: str, field: str = "") -> np.ndarray:
    """Each row's name, or None. A bare number gets a word before it, as in “Ward 4”."""
    field = field or _name_field(table)
    if not field:
        return np.full(len(table), None, dtype=object)
    word = next((word for word in ("ward", "tract", "district", "zone") if word in fold(field)), noun).capitalize()
    texts = table.texts(field)
    named = {text: f"{word} {text}" if text and values.is_number(text) else text for text in set(texts)}
    return np.array([named[text] for text in texts], dtype=object)


def of_retailers(table: Table) -> np.ndarray:
    """Each one's trading name, or None."""
    field = retailer_field(table)
    return table.texts(field) if field else np.full(len(table), None, dtype=object)


def retailer_field(table: Table) -> str:
    """Not the id, which may differ between two editions."""
    return next(filter(table.has, RETAILER_FIELDS[:-1]), "")


def streets(roads: Table, plane: Plane, xy: np.ndarray) -> list[str | None]:
    """The nearest named road to each of a few points, if there is one near."""
    field = next(filter(roads.has, STREET_FIELDS), "")
    if not field or np.isnan(xy).all():
        return [None] * len(xy)
    texts, index = roads.texts(field), QgsSpatialIndex()
    for row in np.flatnonzero(texts.astype(bool)).tolist():
        if roads.features[row].hasGeometry():
            index.addFeature(row, roads.features[row].geometry().boundingBox())

    def nearest(x: float, y: float) -> str | None:
        around = QgsGeometry.fromRect(QgsRectangle(x, y, x, y).buffered(_STREET_METRES))
        rows = index.intersects(plane.geometries_to(roads.crs, [around])[0].boundingBox())
        point = QgsGeometry.fromPointXY(QgsPointXY(x, y))
        lines = plane.geometries(roads.take(rows)) if rows else []
        found = min(((round(line.distance(point), 1), texts[row]) for line, row in zip(lines, rows)), default=None)
        return found[1] if found and found[0] <= _STREET_METRES else None

    return [nearest(x, y) if x == x else None for x, y in xy.tolist()]


def described(
    own: np.ndarray, xy: np.ndarray, roads: Table, plane: Plane, areas: np.ndarray | None = None
) -> list[str]:
    """A few places by their own name, their street and their area, as far as known, or else by their coordinates."""
    parts = zip(own, streets(roads, plane, xy), [None] * len(xy) if areas is None else areas)
    return [
        ", ".join(dict.fromkeys(filter(None, known))) or f"At {place}"
        for known, place in zip(parts, _coordinates(plane, xy))
    ]


def of_areas(own: np.ndarray, middles: np.ndarray, roads: Table, plane: Plane) -> list[str]:
    """A few areas. A code, or no name at all, tells a reader little, so it gets the street at the area's middle."""
    is_named = [name and not any(map(str.isdigit, name)) for name in own]
    found = streets(roads, plane, np.where(np.array(is_named, dtype=bool)[:, None], np.nan, middles))
    return [
        (f"{name}, around {street}" if street else name) if name else f"Around {street or place}"
        for name, street, place in zip(own, found, _coordinates(plane, middles))
    ]


def _coordinates(plane: Plane, xy: np.ndarray) -> list[str]:
    return [f"{y:.4f}, {x:.4f}" if x == x else "an unknown place" for x, y in plane.points_to(WGS84, xy).tolist()]


def _name_field(table: Table) -> str:
    """Of the fields with the likeliest kind of heading, the one that tells most rows apart."""
    if table.has("area_row"):
        return "area" if table.has("area") else ""
    headings = {field: fold(field) for field in table.field_names if not field.startswith("old_")}
    texts = set(table.text_fields)
    kinds = (
        lambda field, heading: any(word in heading for word in _NAME_WORDS) or heading == "nom" or heading[-2:] == "nm",
        lambda field, heading: any(heading.startswith(word) for word in _AREA_WORDS) or heading == "address",
        lambda field, heading: heading in ("area", "brand", "label", "site", "title") and field in texts,
        lambda field, heading: any(word in heading for word in _CODE_WORDS) or heading == "id",
    )
    fallback = ""
    for is_of_kind in kinds:
        distinct = {
            field: len(set(table.cells(field)) - {None, ""})
            for field, heading in headings.items()
            if is_of_kind(field, heading)
        }
        field = max(distinct, key=distinct.__getitem__, default="")
        # The name of the city, which every ward shares, names none of them.
        if field and distinct[field] and (distinct[field] > len(table) / 2 or headings[field] == "name"):
            return field
        fallback = fallback or (field if distinct.get(field, 0) > 1 else "")
    return fallback
