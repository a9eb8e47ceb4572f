"""A table's places in another CRS, with a message for each way in which that can fail."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
    QgsLineString,
    QgsRectangle,
    QgsWkbTypes,
)

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers.table import Table

WGS84 = QgsCoordinateReferenceSystem("EPSG:4326")

_POINT_WKB = np.dtype([("head", "V5"), ("xy", "<f8", 2)])
_LIST_HEAD_BYTES = 9
_DEGREES = QgsRectangle(-360, -90.001, 360, 90.001)


def shapes_in(
    table: Table, crs: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext
) -> list[QgsGeometry]:
    """Each row's shape in a CRS, flat and without curves. A row without one gets a null geometry."""
    transform = conversion(_crs_of(table), crs, context)
    shapes = table.geometries()
    in_degrees = table.crs.isGeographic()
    with _explained(table):
        for row, shape in enumerate(shapes):
            if shape.isEmpty():
                shapes[row] = QgsGeometry()
                continue
            if in_degrees and not _DEGREES.contains(shape.boundingBox()):
                raise QgsCsException("")
            # convertToStraightSegment would leave a curved type that has no arc in it.
            if QgsWkbTypes.isCurvedType(shape.wkbType()):
                shapes[row] = shape = QgsGeometry(shape.constGet().segmentize())
            shape.transform(transform)
            flat = shape.get()
            flat.dropZValue()
            flat.dropMValue()
            # A vertex that cannot be converted becomes infinite with no error, and would crash the graph builder.
            if not math.isfinite(flat.length() + flat.perimeter()):
                raise QgsCsException("")
    return shapes


def points_in(table: Table, crs: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext) -> np.ndarray:
    """One (x, y) for each row, NaN without a geometry. Other shapes give a point at their middle."""
    source_crs = _crs_of(table)
    shapes = table.geometries()
    rows = [row for row, shape in enumerate(shapes) if not shape.isEmpty()]
    xy = np.full((len(table), 2), np.nan)
    if not rows:
        return xy
    shapes = [shapes[row] for row in rows]
    points = QgsGeometry.collectGeometry(shapes if QgsWkbTypes.flatType(table.wkb_type) == Qgis.WkbType.Point else [])
    if points.isNull() or points.constGet().nCoordinates() != len(rows):
        points = QgsGeometry.collectGeometry(list(map(middle_of, shapes)))
    points.get().dropZValue()
    points.get().dropMValue()
    raw = np.frombuffer(points.asWkb().data(), _POINT_WKB, offset=_LIST_HEAD_BYTES)["xy"]
    with _explained(table):
        if source_crs.isGeographic() and (np.abs(raw) > (360, 90)).any():
            raise QgsCsException("")
        xy[rows] = transformed(raw, conversion(source_crs, crs, context))
        if not np.isfinite(xy[rows]).all():
            raise QgsCsException("")
    return xy


def conversion(
    source: QgsCoordinateReferenceSystem, target: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext
) -> QgsCoordinateTransform:
    """One that is not valid would hand coordinates back unchanged."""
    transform = QgsCoordinateTransform(source, target, context)
    if not transform.isValid():
        raise InputError(
            f"QGIS cannot convert from {source.userFriendlyIdentifier()} to {target.userFriendlyIdentifier()}. "
            "Check each layer's CRS. If they are right, save the project and restart QGIS."
        )
    return transform


def transformed(xy: np.ndarray, transform: QgsCoordinateTransform) -> np.ndarray:
    if not len(xy):
        return xy
    # As one line, all points pass through PROJ in a single call.
    line = QgsLineString(xy[:, 0].tolist(), xy[:, 1].tolist())
    line.transform(transform)
    return np.frombuffer(line.asWkb().data(), "<f8", offset=_LIST_HEAD_BYTES).reshape(-1, 2)


def _crs_of(table: Table) -> QgsCoordinateReferenceSystem:
    if table.wkb_type == Qgis.WkbType.NoGeometry:
        raise InputError(
            table.why_no_geometry
            or f"“{table.name}” has no geometry. Name its coordinate columns “longitude” and “latitude”, "
            "or give it a column “WKT” of shapes, or run “Create points layer from table” on it first."
        )
    if not table.crs.isValid():
        raise InputError(f"“{table.name}” has no CRS. Set it in the layer's properties, or run “Assign projection”.")
    return table.crs


@contextlib.contextmanager
def _explained(table: Table) -> Iterator[None]:
    try:
        yield
    except QgsCsException:
        raise InputError(
            f"The coordinates of “{table.name}” do not fit its CRS ({table.crs.userFriendlyIdentifier()}). "
            "Assign the right CRS, or, if longitude and latitude are swapped, run “Swap X and Y coordinates”."
        ) from None


def middle_of(shape: QgsGeometry) -> QgsGeometry:
    middle = shape.centroid()
    # The centroid of a crescent, or of a group of islands, may lie in the sea.
    if middle.isEmpty() or (not shape.intersects(middle) and shape.type() == Qgis.GeometryType.Polygon):
        middle = shape.pointOnSurface()
        return QgsGeometry(shape.vertexAt(0)) if middle.isEmpty() else middle
    return middle
