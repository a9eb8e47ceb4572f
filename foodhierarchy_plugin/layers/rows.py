"""Rows that are made here, and a table's rows with other shapes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsFeature, QgsFields, QgsGeometry, QgsWkbTypes

from foodhierarchy_plugin.layers.projection import middle_of
from foodhierarchy_plugin.layers.table import Table


def new_rows(shapes: Sequence[QgsGeometry], wkb_type: Qgis.WkbType, crs: QgsCoordinateReferenceSystem) -> Table:
    """Rows with a geometry and no fields yet."""
    features = [QgsFeature() for _ in shapes]
    for feature, shape in zip(features, shapes):
        feature.setGeometry(shape)
    return Table("", QgsFields(), features, crs, wkb_type)


def blank_rows(count: int) -> Table:
    """With neither geometry nor fields. They are all one object, which the writer copies."""
    return Table("", QgsFields(), [QgsFeature()] * count, QgsCoordinateReferenceSystem(), Qgis.WkbType.NoGeometry)


def reshaped(table: Table, shapes: Sequence[QgsGeometry], wkb_type: Qgis.WkbType) -> Table:
    """The same rows with other geometries, in the same CRS."""
    features = list(map(QgsFeature, table.features))
    for feature, shape in zip(features, shapes):
        feature.setGeometry(shape)
    return replace(table, features=features, wkb_type=wkb_type)


def of_one_type(table: Table) -> Table:
    """If any shape has parts, all do. A GeoJSON file may mix the two, and a database column may not."""
    shapes = table.geometries()
    if not any(shape.isMultipart() for shape in shapes):
        return table
    for shape in shapes:
        shape.convertToMultiType()
    return reshaped(table, shapes, QgsWkbTypes.multiType(table.wkb_type))


def as_points(table: Table) -> Table:
    """Each shape as the point at which it is measured."""
    middles = [QgsGeometry() if shape.isEmpty() else middle_of(shape) for shape in table.geometries()]
    flat = [middle if middle.isNull() else QgsGeometry.fromPointXY(middle.asPoint()) for middle in middles]
    return reshaped(table, flat, Qgis.WkbType.Point)
