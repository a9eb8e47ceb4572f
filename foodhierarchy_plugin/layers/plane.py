"""A flat map in metres around one place, on which every layer of a run is measured."""

from __future__ import annotations

import contextlib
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
    QgsPoint,
    QgsRectangle,
    QgsWkbTypes,
)

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers.overlap import WGS84, Region, without_shapes
from foodhierarchy_plugin.layers.table import Table

_POINT_WKB = np.dtype([("head", "V5"), ("xy", "<f8", 2)])
_LIST_HEAD_BYTES = 9
_DEGREES = QgsRectangle(-360, -90.001, 360, 90.001)


class Plane:
    """An oblique stereographic projection: angles are true, and lengths within 0.01% up to 125 km out."""

    def __init__(self, longitude: float, latitude: float, context: QgsCoordinateTransformContext) -> None:
        self.centre = (longitude, latitude)
        self.context = context
        self._region: Region | None = None
        self.crs = QgsCoordinateReferenceSystem(f"PROJ:+proj=sterea +lon_0={longitude} +lat_0={latitude} +datum=WGS84")

    @classmethod
    def around(cls, table: Table, context: QgsCoordinateTransformContext, others_may_be_far: bool = False) -> Plane:
        sample = table.take(range(0, len(table), max(1, len(table) // 500)))
        degrees = _points_in(sample, WGS84, context)
        if np.isnan(degrees).all():
            degrees = _points_in(table, WGS84, context)
        if np.isnan(degrees).all():
            raise without_shapes(table)
        # A real point, unlike a mean, survives outliers and the antimeridian.
        longitude, latitude = np.nanquantile(degrees, 0.5, axis=0, method="lower").round(1).tolist()
        plane = cls(longitude, latitude, context)
        plane._region = Region(table, context, others_may_be_far)
        return plane

    def points(self, table: Table) -> np.ndarray:
        """One (x, y) for each row, NaN without a geometry. Other shapes give a point at their middle."""
        xy = _points_in(table, self.crs, self.context)
        self._admit(table)
        return xy

    def geometries(self, table: Table) -> list[QgsGeometry]:
        """Each row's shape, flat, without curves and valid. A row without one gets a null geometry."""
        shapes = shapes_in(table, self.crs, self.context)
        self._admit(table)
        for row, shape in enumerate(shapes):
            if shape.type() == Qgis.GeometryType.Polygon and not shape.isGeosValid():
                shapes[row] = shape.makeValid()
                shapes[row].convertGeometryCollectionToSubclass(Qgis.GeometryType.Polygon)
        return shapes

    def points_to(self, crs: QgsCoordinateReferenceSystem, xy: np.ndarray) -> np.ndarray:
        return _transformed(xy, _conversion(self.crs, crs, self.context))

    def geometries_to(self, crs: QgsCoordinateReferenceSystem, shapes: list[QgsGeometry]) -> list[QgsGeometry]:
        transform = _conversion(self.crs, crs, self.context)
        copies = [QgsGeometry(shape) for shape in shapes]
        for shape in copies:
            shape.transform(transform)
        return copies

    def _admit(self, table: Table) -> None:
        if self._region:
            self._region.admit(table)


def shapes_in(
    table: Table, crs: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext
) -> list[QgsGeometry]:
    """Each row's shape in a CRS, flat and without curves. A row without one gets a null geometry."""
    transform = _conversion(_crs_of(table), crs, context)
    shapes = table.geometries()
    in_degrees = table.crs.isGeographic()
    with _explained(table):
        for row, shape in enumerate(shapes):
            if shape.isEmpty():
                shapes[row] = QgsGeometry()
                continue
            if in_degrees and not _DEGREES.contains(shape.boundingBox()):
                raise QgsCsException("")
            shape.convertToStraightSegment()
            shape.get().dropZValue()
            shape.get().dropMValue()
            shape.transform(transform)
    return shapes


def degrees(table: Table, context: QgsCoordinateTransformContext) -> np.ndarray:
    """One (longitude, latitude) for each row, NaN without a geometry."""
    return _points_in(table, WGS84, context)


def point_geometries(xy: np.ndarray) -> list[QgsGeometry]:
    return [QgsGeometry(QgsPoint(x, y)) for x, y in xy.tolist()]


def _conversion(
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


def _points_in(table: Table, crs: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext) -> np.ndarray:
    source_crs = _crs_of(table)
    shapes = table.geometries()
    rows = [row for row, shape in enumerate(shapes) if not shape.isEmpty()]
    xy = np.full((len(table), 2), np.nan)
    if not rows:
        return xy
    shapes = [shapes[row] for row in rows]
    points = QgsGeometry.collectGeometry(shapes if QgsWkbTypes.flatType(table.wkb_type) == Qgis.WkbType.Point else [])
    if points.isNull() or points.constGet().nCoordinates() != len(rows):
        points = QgsGeometry.collectGeometry(list(map(_middle, shapes)))
    points.get().dropZValue()
    points.get().dropMValue()
    raw = np.frombuffer(points.asWkb().data(), _POINT_WKB, offset=_LIST_HEAD_BYTES)["xy"]
    with _explained(table):
        if source_crs.isGeographic() and (np.abs(raw) > (360, 90)).any():
            raise QgsCsException("")
        xy[rows] = _transformed(raw, _conversion(source_crs, crs, context))
        if not np.isfinite(xy[rows]).all():
            raise QgsCsException("")
    return xy


def _middle(shape: QgsGeometry) -> QgsGeometry:
    middle = shape.centroid()
    # The centroid of a crescent, or of a group of islands, may lie in the sea.
    if middle.isEmpty() or (not shape.intersects(middle) and shape.type() == Qgis.GeometryType.Polygon):
        middle = shape.pointOnSurface()
        return QgsGeometry(shape.vertexAt(0)) if middle.isEmpty() else middle
    return middle


def _transformed(xy: np.ndarray, transform: QgsCoordinateTransform) -> np.ndarray:
    if not len(xy):
        return xy
    # As one line, all points pass through PROJ in a single call.
    line = QgsLineString(xy[:, 0].tolist(), xy[:, 1].tolist())
    line.transform(transform)
    return np.frombuffer(line.asWkb().data(), "<f8", offset=_LIST_HEAD_BYTES).reshape(-1, 2)
