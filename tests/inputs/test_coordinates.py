import pytest
from qgis.core import QgsCoordinateTransformContext

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers.plane import Plane
from tests.inputs.echo import read
from tests.support import layer


@pytest.mark.parametrize("names", [("lon", "lat"), ("Longitude (°)", "LATITUDE"), ("经度", "纬度")])
def test_longitude_and_latitude_make_points(names):
    table = read(layer(**dict(zip(names, [["-123,5", None], ["49,25", "49"]]))))
    assert [shape.asWkt() for shape in table.geometries()] == ["Point (-123.5 49.25)", ""]
    assert table.crs.authid() == "EPSG:4326"


def test_a_bad_coordinate_fails_only_where_places_are_needed():
    table = read(layer(lon=["12", "east"], lat=["1", "2"]))
    with pytest.raises(InputError, match=r"“lon”.*“east”"):
        Plane.around(table, QgsCoordinateTransformContext())


def test_a_real_file_is_points(shared_data):
    table = read(shared_data / "uci_restaurants.csv")
    assert len(table) == 130
    assert table.geometries()[0].asWkt(6) == "Point (-99.184871 18.915421)"
