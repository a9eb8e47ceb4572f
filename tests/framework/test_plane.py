import numpy as np
import pytest
from qgis.core import (
    QgsCoordinateTransformContext,
    QgsDistanceArea,
    QgsPointXY,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
)

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import silent
from foodhierarchy_plugin.layers import polygons, reader
from foodhierarchy_plugin.layers.plane import Plane
from tests.support import layer


def on_plane(source):
    rows = reader.read(QgsProcessingFeatureSource(source, QgsProcessingContext()), source, None, silent)
    return Plane.around(rows, QgsCoordinateTransformContext()), rows


@pytest.mark.parametrize("places", [[(-123.1, 49.2), (-123.0, 49.3)], [(179.95, -16.8), (-179.95, -16.8)]])
def test_distances_are_those_of_the_ellipsoid(places):
    plane, rows = on_plane(layer([places[0], None, places[1]], "EPSG:4326"))
    xy = plane.points(rows)
    ellipsoid = QgsDistanceArea()
    ellipsoid.setEllipsoid("EPSG:7030")
    expected = ellipsoid.measureLine(*(QgsPointXY(*place) for place in places))
    assert np.isnan(xy[1]).all()
    assert np.hypot(*(xy[0] - xy[2])) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("shapes", "crs", "message"),
    [
        ([(49.2, -123.1)], "EPSG:4326", "swapped"),
        ([(1, 2)], "", "no CRS"),
        ([None], "EPSG:4326", "has a geometry"),
    ],
)
def test_unusable_coordinates_get_a_remedy(shapes, crs, message):
    with pytest.raises(InputError, match=message):
        on_plane(layer(shapes, crs))


def test_a_crescent_and_a_bow_tie_hold_their_own_points():
    crescent = "Polygon Z((0 0 1, 90 0 1, 90 10 1, 10 10 1, 10 80 1, 90 80 1, 90 90 1, 0 90 1, 0 0 1))"
    bow_tie = "Polygon Z((200 0 1, 300 100 1, 300 0 1, 200 60 1, 200 0 1))"
    plane, rows = on_plane(layer([crescent, None, bow_tie], "EPSG:3857"))
    assert polygons.first_containing(plane.geometries(rows), plane.points(rows)).tolist() == [0, -1, 2]
