import numpy as np
import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingException

from tests.support import Log, column, layer, run

# Where a UTM metre is a true metre.
X, Y = 680_000, 5_000_000
CONTEXT = ["PARKING", "METRO", "BUS", "CENTRES", "BUILDINGS", "HOUSING"]
FIELDS = ["n_nearby", "n_similar", "n_parking", "n_metro", "n_bus", "is_chain", "in_centre", "size_m2", "housing"]


def points(*offsets, **columns):
    return layer([None if offset is None else (X + offset[0], Y + offset[1]) for offset in offsets], **columns)


def box(x, y, width, height):
    corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]
    return "Polygon ((" + ", ".join(f"{X + east} {Y + north}" for east, north in corners) + "))"


def reprojected(source, crs):
    return run("native:reprojectlayer", INPUT=source, TARGET_CRS=QgsCoordinateReferenceSystem(crs))["OUTPUT"]


def attributes(retailers, **parameters):
    return run("retailerattributes", INPUT=retailers, **parameters)["OUTPUT"]


@pytest.mark.parametrize("crs", ["EPSG:32610", "EPSG:4326", "EPSG:3857"])
def test_counts_equal_brute_force_in_any_crs(crs):
    rng = np.random.default_rng(1)
    xy, stops, corners = rng.uniform(0, 2000, (120, 2)), rng.uniform(0, 2000, (90, 2)), rng.uniform(0, 2000, (30, 2))
    types = rng.choice(["a", "b", "c"], len(xy))
    result = attributes(
        reprojected(points(*xy, type=types), crs),
        TYPE_FIELD="type",
        BUS=points(*stops),
        METRO=reprojected(points(*stops), "EPSG:4326"),
        PARKING=reprojected(layer([box(x, y, 300, 40) for x, y in corners]), crs),
    )
    near = np.linalg.norm(xy[:, None] - xy, axis=2) <= 500
    to_stop = np.linalg.norm(xy[:, None] - stops, axis=2)
    to_lot = np.linalg.norm(xy[:, None] - xy[:, None].clip(corners, np.add(corners, (300, 40))), axis=2)
    assert column(result, "n_nearby") == (near.sum(axis=1) - 1).tolist()
    assert column(result, "n_similar") == ((near & (types[:, None] == types)).sum(axis=1) - 1).tolist()
    assert column(result, "n_bus") == (to_stop <= 200).sum(axis=1).tolist()
    assert column(result, "n_metro") == (to_stop <= 500).sum(axis=1).tolist()
    assert column(result, "n_parking") == (to_lot <= 200).sum(axis=1).tolist()


def test_counts_equal_qgis_buffer_and_count():
    rng = np.random.default_rng(2)
    retailers, stops = (points(*rng.uniform(0, 1500, (80, 2))) for _ in range(2))
    circles = run("native:buffer", INPUT=retailers, DISTANCE=200, SEGMENTS=200)["OUTPUT"]
    counted = run("native:countpointsinpolygon", POLYGONS=circles, POINTS=stops)["OUTPUT"]
    assert column(attributes(retailers, BUS=stops), "n_bus") == column(counted, "NUMPOINTS")


def test_chains_blanks_and_missing_geometry():
    names = ["McDonald's", "MCDONALDS", " Mc-Donald’s", "Duo", "Duo", "", None, "?"]
    types = ["Cafe", "cafe ", None, None, "bar", "bar", "bar", "bar"]
    log = Log()
    retailers = points(*[(25 * step, 0) for step in range(7)], None, name=names, type=types)
    result = attributes(retailers, NAME_FIELD="name", TYPE_FIELD="type", BUS=points((70, 9), None), feedback=log)
    assert result.fields().names() == ["name", "type", "n_nearby", "n_similar", "n_bus", "is_chain"]
    assert column(result, "is_chain") == [1, 1, 1, 0, 0, 0, 0, 0]
    assert column(result, "n_nearby") == [6] * 7 + [None]
    assert column(result, "n_similar") == [1, 1, None, None, 2, 2, 2, None]
    assert column(result, "n_bus") == [1] * 7 + [None]
    assert "no geometry" in log.warnings[0]


def test_polygons_around_a_retailer():
    shapes = [box(0, 0, 100, 100), box(0, 0, 20, 10), box(40, 40, 20, 20), None]
    polygons = reprojected(layer(shapes, price=[5, 7, None, 9]), "EPSG:4326")
    retailers = points((5, 5), (50, 50), (500, 0), None)
    result = attributes(retailers, CENTRES=polygons, BUILDINGS=polygons, HOUSING=polygons, HOUSING_FIELD="price")
    assert column(result, "in_centre") == [1, 1, 0, None]
    assert column(result, "size_m2") == [200, 400, None, None]
    assert column(result, "housing") == [7, 5, None, None]


def test_points_for_centres_and_prices():
    marks = points((0, 0), (300, 0), (1000, 0), price=["1200", None, "3400"])
    result = attributes(points((90, 0), (450, 0), (9000, 0)), CENTRES=marks, HOUSING=marks, HOUSING_FIELD="price")
    assert column(result, "in_centre") == [1, 0, 0]
    assert column(result, "housing") == [1200, 1200, None]


@pytest.mark.parametrize("prices", [[300, 900, 400, 800], [900, 300, 800, 400]])
def test_flats_of_one_building_give_their_median_price(prices):
    for flats in (points(*[(10, 0)] * 4, price=prices), layer([box(-5, -5, 20, 20)] * 4, price=prices)):
        assert column(attributes(points((0, 0)), HOUSING=flats, HOUSING_FIELD="price"), "housing") == [600]


def test_empty_layers_count_nothing():
    result = attributes(points((0, 0)), HOUSING_FIELD="price", **{name: layer([], price=[]) for name in CONTEXT})
    assert [column(result, field)[0] for field in FIELDS[2:5] + FIELDS[6:]] == [0, 0, 0, 0, None, None]


@pytest.mark.parametrize(("name", "message"), [("BUILDINGS", "BUILDINGS takes polygons"), ("HOUSING", "HOUSING_FIELD")])
def test_what_cannot_be_measured_is_explained(name, message):
    with pytest.raises(QgsProcessingException, match=message):
        attributes(points((0, 0)), **{name: points((0, 0))})


def test_the_sample_town_has_the_attributes_that_its_layers_give(headless, tmp_path):
    town = run("sampledata", **{name: tmp_path / f"{name}.gpkg" for name in ["RETAILERS", *CONTEXT]})
    retailers, fields = town.pop("RETAILERS"), {"NAME_FIELD": "name", "TYPE_FIELD": "type", "HOUSING_FIELD": "price_m2"}
    result = headless.run("retailerattributes", INPUT=retailers, OUTPUT=tmp_path / "out.gpkg", **fields, **town)
    for field in FIELDS:
        found, simulated = (np.array(column(source, field), float) for source in (result["OUTPUT"], retailers))
        assert np.isclose(found, simulated, rtol=1e-3, equal_nan=True).mean() > 0.98, field
