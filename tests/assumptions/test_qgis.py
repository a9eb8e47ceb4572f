"""Behaviour that QGIS does not promise, and whose change would give other numbers without an error."""

import math

import pytest
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
    QgsPoint,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from tests.support import column, layer

RING = "(0 0, 9 0, 9 9, 0 9, 0 0)"


def _conversion(source, target):
    return QgsCoordinateTransform(*map(QgsCoordinateReferenceSystem, (source, target)), QgsCoordinateTransformContext())


def _plane(longitude, latitude):
    return f"PROJ:+proj=sterea +lon_0={longitude} +lat_0={latitude} +datum=WGS84"


@pytest.mark.parametrize(("crs", "centre"), [("EPSG:27700", (-1.5, 53)), ("EPSG:31467", (9, 50))])
def test_a_proj_string_on_wgs84_gets_the_datum_shift_of_epsg_4326(crs, centre):
    """Without it, layers on these datums would lie about 100 m beside those in WGS 84."""
    local = _conversion("EPSG:4326", crs).transform(*centre)
    assert _conversion(crs, _plane(*centre)).transform(local).distance(0, 0) < 0.05


def test_a_vertex_that_cannot_be_converted_never_becomes_a_place():
    line = QgsGeometry.fromWkt("LineString (500000 4000000, 50000000 4000000, 500100 4000000)")
    try:
        line.transform(_conversion("EPSG:32610", _plane(-123, 36)))
    except QgsCsException:
        return
    assert not math.isfinite(line.constGet().length())


@pytest.mark.parametrize(
    ("wkt", "straight"),
    [
        (f"CompoundCurve ({RING})", Qgis.WkbType.LineString),
        (f"MultiCurve (CompoundCurve ({RING}))", Qgis.WkbType.MultiLineString),
        (f"CurvePolygon (CompoundCurve ({RING}))", Qgis.WkbType.Polygon),
        (f"MultiSurface (CurvePolygon (CompoundCurve ({RING})))", Qgis.WkbType.MultiPolygon),
    ],
)
def test_segmentize_changes_the_type_of_a_curve_without_an_arc(wkt, straight):
    """`convertToStraightSegment` does not, and the network graph skips curved types."""
    shape = QgsGeometry.fromWkt(wkt)
    assert shape.constGet().segmentize().wkbType() == straight


def test_a_prepared_polygon_is_measured_as_an_area_with_its_border():
    polygon = QgsGeometry.fromWkt(f"Polygon ({RING}, (4 4, 6 4, 6 6, 4 6, 4 4))")
    engine = QgsGeometry.createGeometryEngine(polygon.constGet())
    engine.prepareGeometry()
    inside, on_border, in_hole = QgsPoint(2, 2), QgsPoint(0, 5), QgsPoint(5, 5)
    assert [engine.distance(point) for point in (inside, on_border, in_hole)] == [0, 0, 1]
    assert [engine.intersects(point) for point in (inside, on_border, in_hole)] == [True, True, False]


def test_a_geopackage_that_is_replaced_while_open_is_read_anew(tmp_path):
    """QGIS pools its open files by path, and a second run renames its output over that of the first."""
    target, draft = tmp_path / "output.gpkg", tmp_path / "draft.gpkg"
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.layerName = "output"
    for path, cells in ((target, [1, 2]), (draft, [3, 4])):
        rows = layer([(0, 0), (1, 1)], value=cells)
        QgsVectorFileWriter.writeAsVectorFormatV3(rows, str(path), QgsCoordinateTransformContext(), options)
    earlier = QgsVectorLayer(str(target))
    assert column(earlier, "value") == [1, 2]
    draft.replace(target)
    assert column(target, "value") == [3, 4]
