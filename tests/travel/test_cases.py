"""Cases that network tools get wrong, each with its value worked out by hand."""

import numpy as np
import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingException, QgsProject

from tests.support import Log, column, layer, run
from tests.travel.by_hand import STREET, access, field, lattice, local, nearest
from tests.travel.oracle import DIRECTIONS, random_city


def test_figure_1_of_chen_et_al():
    results = access([[(-3000, 0), (12000, 0)]], [(600, 0), (-2500, 0), (9000, 0)], [(0, 0)], [1000.0, 1000.0, 15000.0])
    assert [field(results, name) for name in ("access", "single", "diff")] == [[2], [1], [1]]


def test_a_trip_is_two_legs_and_the_road_between_them():
    assert nearest([STREET], [(900, -40)], [(600, 30), (1000, 0), (900, -40), (-30, 40)]) == [370, 140, 80, 990]


@pytest.mark.parametrize(("way", "expected"), [("F", [500, 0, None]), ("T", [None, 0, 500]), ("B", [500, 0, 500])])
def test_one_way_streets_count_from_the_location_to_the_retailer(way, expected):
    results = access([STREET], [(1000, 0)], [(500, 0), (1000, 0), (1500, 0)], ways=[way])
    assert field(results, "nearest_m") == pytest.approx(expected, abs=0.01)
    assert field(results) == [int(metres is not None) for metres in expected]


def test_a_one_way_loop_is_driven_round():
    ring = [(0, 0), (500, 0), (500, 500), (0, 500), (0, 0)]
    assert nearest([ring], [(200, 0)], [(100, 0), (300, 0), (0, 0)], ways=["F"]) == [100, 1900, 200]
    assert nearest([ring], [(0, 100)], [(100, 0)]) == [200]


def test_the_way_round_can_be_shorter_than_the_link_that_both_are_on():
    detour = [(0, 0), (0, 1000), (100, 1000), (100, 0)]
    assert nearest(
        [detour, [(0, 0), (100, 0)], [(0, 0), (-99, 0)], [(100, 0), (199, 0)]], [(100, 200)], [(0, 200)]
    ) == [500]


def test_two_opposite_one_way_lines_in_one_place_are_a_two_way_street():
    assert nearest([STREET, STREET[::-1]], [(1000, 0)], [(400, 0), (1300, 0)], ways=["F", "F"]) == [600, 300]


def test_a_point_at_a_junction_may_leave_by_any_road():
    square = [[(0, 0), (500, 0)], [(0, 0), (0, 500)], [(500, 0), (500, 500), (0, 500)]]
    assert nearest(square, [(0, 300)], [(-30, -40)], ways=["F", "B", "F"]) == [350]


def test_exactly_at_the_limit_counts_and_a_millimetre_less_does_not():
    trip = ([STREET], [(1234.5, 7)] * 2, [(17.3, -9)])
    (metres,) = field(access(*trip), "nearest_m")
    assert field(access(*trip, [metres, metres - 0.001])) == [1]
    assert field(access([STREET], [(1500, 0)], [(500, 0)], 1000.0)) == [1]


@pytest.mark.parametrize(
    ("trap", "way"),
    [
        ([(1000, 12), (1003, 12)], "B"),
        ([(900, 12), (1100, 12)], "B"),
        ([(2000, 0), (2000, 12), (990, 12)], "F"),
        ([(2000, 0), (2000, 12), (990, 12)], "T"),
    ],
    ids=["stub", "detached path", "one-way dead end", "one-way with no entrance"],
)
def test_a_road_that_leads_nowhere_captures_nobody(trap, way):
    roads = [STREET, [(0, 0), (0, -3000)], trap]
    assert nearest(roads, [(1001, 10)], [(501, 0)], ways=["B", "B", way]) == [510]
    assert nearest(roads, [(501, 0)], [(1001, 10)], ways=["B", "B", way]) == [510]


def test_an_island_keeps_its_own_shops():
    roads = [*lattice(4000), [(1000, -400), (1400, -400)]]
    results = access(roads, [(1100, -390)], [(1300, -405), (1100, 0)], 5000.0)
    assert field(results) == [1, 0]
    assert field(results, "nearest_m") == pytest.approx([215, None], abs=0.01)


def test_a_bridge_does_not_join_the_road_below():
    roads = [STREET, [(1000, -1000), (1000, 1000)], [(0, 0), (0, 1000), (1000, 1000)]]
    assert nearest(roads, [(1000, 100)], [(900, 0)]) == [3800]
    assert field(access(roads[:2], [(1000, 100)], [(900, 0)])) == [0]


def test_what_is_off_the_roads_is_listed_and_left_out():
    log = Log()
    shops, places = [(100, 0), (100, 5000), None, (150, 0)], [(0, 0), (0, 5000), None, (2000, 0)]
    results = access([STREET], shops, places, [500.0, 25000.0, 500.0, None], feedback=log)
    assert field(results) == [1, None, None, 0]
    assert field(results, "near_edge") == [0, None, None, 0]
    assert (results["TOTAL"], results["MEAN"], results["NON_ROUTABLE_RETAILERS"]) == (1, 0.5, 2)
    listed = results["OUTPUT_NON_ROUTABLE"]
    assert list(zip(column(listed, "kind"), column(listed, "feature_id"), column(listed, "reason"))) == [
        ("location", 2, "too far from a road"),
        ("location", 3, "no geometry"),
        ("retailer", 2, "too far from a road"),
        ("retailer", 3, "no geometry"),
        ("retailer", 4, "no radius"),
    ]
    assert "2 retailers" in log.text


@pytest.mark.parametrize(("shop", "place", "name"), [((0, 90_000), (0, 0), "shops"), ((0, 0), (0, 90_000), "places")])
def test_layers_that_do_not_overlap_are_an_error(shop, place, name):
    with pytest.raises(QgsProcessingException, match=f"“{name}”.*do not overlap"):
        access([STREET], [shop], [place])


def test_lines_that_cross_without_vertices_are_diagnosed_and_the_remedy_works():
    across = [[(-50, y), (2050, y)] for y in range(0, 2001, 500)]
    roads = across + [[(y, x) for x, y in line] for line in across]
    with pytest.raises(QgsProcessingException, match=r"10 unconnected pieces.*Split with lines"):
        access(roads, [(500, 250)], [(250, 0)])
    split = run("native:splitwithlines", INPUT=local(roads), LINES=local(roads))["OUTPUT"]
    shapes = [feature.geometry().asWkt() for feature in split.getFeatures()]
    assert nearest(shapes, [(500, 250)], [(250, 0)], TOLERANCE=1) == [500]


def test_the_topology_tolerance_closes_gaps():
    roads, trip = [[(0, 0), (1000, 0)], [(1002, 0), (2000, 0)]], ([(1500, 0)], [(500, 0)], 1200.0)
    assert field(access(roads, *trip)) == [0]
    assert field(access(roads, *trip, TOLERANCE=3)) == [1]


@pytest.mark.parametrize(
    ("roads", "metres"),
    [
        (["MultiLineString ((0 0, 400 0), (400 0, 1000 0))"], 1000),
        (["LineString ZM (0 0 0 1, 500 0 900 2, 1000 0 0 3)"], 1000),
        (["CircularString (0 0, 500 500, 1000 0)"], 500 * np.pi),
        (["CompoundCurve ((0 0, 200 0), CircularString (200 0, 600 400, 1000 0))"], 200 + 400 * np.pi),
        (["LineString (0 0, 0 0, 1000 0)", None, "LineString EMPTY", "LineString (5 5, 5 5)"], 1000),
        (
            [
                "LineString (0 0, 100 0)",
                "MultiLineString ((100 0, 200 0), (900 0, 1000 0))",
                "LineString Z (200 0 5, 900 0 9)",
            ],
            1000,
        ),
        ([[(x, 0), (x + 4, 0)] for x in range(0, 1000, 4)], 1000),
    ],
)
def test_every_kind_of_line(roads, metres):
    assert field(access(roads, [(1000, 0)], [(0, 0)]), "nearest_m") == pytest.approx([metres], abs=0.05)


def test_polygons_and_multipoints_count_once_at_their_middle():
    square = "Polygon ((480 10, 520 10, 520 50, 480 50, 480 10))"
    results = access([STREET], ["MultiPoint ((90 0), (110 0))"], [square])
    assert (field(results), field(results, "nearest_m")) == ([1], pytest.approx([430], abs=0.01))


def test_a_radius_of_zero_reaches_its_own_spot_and_a_negative_one_is_an_error():
    assert field(access([STREET], [(0, 0)], [(0, 0), (1, 0)], 0.0)) == [1, 0]
    with pytest.raises(QgsProcessingException, match=r"“radius_m” of “shops” cannot be negative"):
        access([STREET], [(0, 0)], [(0, 0)], -5.0)
    with pytest.raises(QgsProcessingException, match=r"“radius_m” of “shops” is empty"):
        access([STREET], [(0, 0)], [(0, 0)], [None])


@pytest.mark.parametrize(("kmh", "minutes"), [(60.0, 5), (None, 7), (-1.0, 7), (0.0, None)])
def test_speeds_that_are_empty_or_negative_take_the_default_and_zero_closes_the_road(kmh, minutes):
    roads = [[(0, 0), (1000, 0)], [(1000, 0), (2000, 0)], [(2000, 0), (3000, 0)]]
    timed = {"STRATEGY": 1, "MINUTES_FIELD": "radius_m", "SPEED_FIELD": "kmh", "DEFAULT_SPEED": 20}
    results = access(roads, [(3000, 0)], [(0, 0)], kmh=[30.0, kmh, 30.0], **timed)
    assert field(results, "near_min") == pytest.approx([minutes], abs=1e-4)


def test_the_fastest_path_never_takes_a_radius_for_minutes():
    with pytest.raises(QgsProcessingException, match="MINUTES_FIELD"):
        access([STREET], [(0, 0)], [(0, 0)], STRATEGY=1)


def test_a_road_without_a_direction_is_not_made_one_way_by_an_empty_value():
    assert nearest([STREET], [(1000, 0)], [(500, 0)], ways=[None], VALUE_BACKWARD="") == [500]


def test_imported_directions_and_speeds_need_no_naming():
    roads = local([STREET], oneway_dir=["forward"], speed_kmh=[6.0])
    layers = {"RETAILERS": local([(1000, 0)], minutes=[9.0]), "LOCATIONS": local([(500, 0), (1500, 0)])}
    results = run("accessibility", NETWORK=roads, STRATEGY=1, MINUTES_FIELD="minutes", **layers)
    assert field(results, "near_min") == pytest.approx([5, None], abs=1e-4)


def test_only_the_study_area_is_reported_but_all_beyond_it_counts():
    area = local(["Polygon ((-10 -10, 600 -10, 600 10, -10 10, -10 -10))"])
    layers = {"NETWORK": local([STREET]), "RETAILERS": local([(1000, 0)], radius_m=[600.0]), "STUDY_AREA": area}
    places = local([(0, 0), (1500, 0), (500, 0)], people=[5, 30, 10])
    assert field(run("accessibility", LOCATIONS=places, **layers)) == [0, 1]
    shared = run("accessibility", LOCATIONS=places, MEASURE="floating_catchment", POPULATION_FIELD="people", **layers)
    assert field(shared) == pytest.approx([0, 1 / 40])


def test_a_grid_fills_the_study_area_or_follows_the_roads():
    area = local(["Polygon ((0 0, 2000 0, 2000 1000, 0 1000, 0 0))"])
    cells = access(lattice(4000), [(0, 0)], None, CELL_SIZE=250, STUDY_AREA=area)["OUTPUT"]
    assert [cell.geometry().area() for cell in cells.getFeatures()] == pytest.approx([250**2] * 32)
    corner = access([[(10, 4990), (10, 10), (4990, 10)]], [(0, 0)], None)
    assert 19 <= corner["LOCATION_COUNT"] <= 25  # a row along each road, and the nook between them
    blocks = access(
        [[(x + 10, y + 10) for x, y in line] for line in lattice(3000, 1000)], [(0, 0)], None, CELL_SIZE=100
    )
    assert blocks["LOCATION_COUNT"] == 31 * 31 - 1  # no road comes near the far corner's centre
    with pytest.raises(QgsProcessingException, match="limit is 2,000,000"):
        access(lattice(4000), [(0, 0)], None, CELL_SIZE=1)


def test_every_crs_gives_the_same_answer(qgis_new_project):
    city = random_city(3)
    layers = {
        "NETWORK": city.roads,
        "RETAILERS": layer(city.retailers_xy, radius_m=[1200.0] * len(city.retailers_xy)),
        "LOCATIONS": layer(city.locations_xy),
    }
    reference = run("accessibility", **layers, **DIRECTIONS)
    degrees, mercator, feet = "EPSG:4326", "EPSG:3857", "PROJ:+proj=utm +zone=10 +datum=WGS84 +units=us-ft"
    for systems in ([degrees] * 3, [mercator] * 3, [feet] * 3, [feet, degrees, mercator]):
        QgsProject.instance().setCrs(QgsCoordinateReferenceSystem(systems[1]))
        moved = {
            name: run("native:reprojectlayer", INPUT=source, TARGET_CRS=QgsCoordinateReferenceSystem(crs))["OUTPUT"]
            for (name, source), crs in zip(layers.items(), systems)
        }
        results = run("accessibility", **moved, **DIRECTIONS)
        assert results["OUTPUT"].crs() == moved["LOCATIONS"].crs()
        assert (field(results), field(results, "near_edge")) == (field(reference), field(reference, "near_edge"))
        assert field(results, "nearest_m") == pytest.approx(field(reference, "nearest_m"), abs=1e-4)


@pytest.mark.parametrize("noise", [0, 1e-8])
def test_a_graph_built_in_parts_equals_the_one_built_whole(noise):
    """Any tolerance has QGIS build it whole."""
    random = np.random.default_rng(0)
    roads = [line + random.uniform(-noise, noise, (2, 2)) for line in random.permutation(lattice(9000))]
    ways = random.choice(["B", "B", "B", "F", "T"], len(roads)).tolist()
    shops, places = (random.uniform(0, 9000, (count, 2)) for count in (30, 200))
    parts, whole = (access(roads, shops, list(places), 3000.0, ways, TOLERANCE=metres) for metres in (0, 0.001))
    assert len(roads) > 600
    assert field(parts) == field(whole)
    assert field(parts, "nearest_m") == pytest.approx(field(whole, "nearest_m"))
