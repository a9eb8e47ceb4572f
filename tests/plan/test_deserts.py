"""`fooddeserts` against worked examples. The areas are strips along one street, so that shares are lengths."""

import numpy as np
import pytest
from qgis.core import QgsGeometry, QgsPointXY, QgsProcessingException

from foodhierarchy_plugin.algorithms.plan.people import evenly
from foodhierarchy_plugin.core.access.inequality import palma
from tests.plan.cases import STREET, lattice, local, square
from tests.support import Log, column, opened, run


def strip(start, stop):
    return square(start, -5, stop - start, 10)


def deserts(areas, people, shops=((0, 0),), radius=1000, types=None, fields=None, **parameters):
    given = {
        "NETWORK": local([STREET]),
        "RETAILERS": local(shops, radius_m=[radius] * len(shops), type=types or ["supermarket"] * len(shops)),
        "LOCATIONS": local(areas, title="tracts", pop=people, **fields or {}),
        "POPULATION_FIELD": "pop",
        "OUTPUT_PEOPLE": "TEMPORARY_OUTPUT",
        "OUTPUT_GROUPS": "TEMPORARY_OUTPUT",
    }
    return run("fooddeserts", **{**given, **parameters})


def field(results, name, output="OUTPUT"):
    return pytest.approx(column(results[output], name), abs=0.02)


def alias(results, name):
    return opened(results["OUTPUT"]).fields().field(name).alias()


def test_a_desert_has_500_people_or_33_percent_out_of_reach():
    # The middle of each of the first four is in reach.
    areas = [strip(200, 1200), strip(200, 1200), strip(400, 1400), strip(0, 1000), strip(1500, 2500), strip(1500, 2500)]
    results = deserts(areas, [2500, 2495, 100, 9000, 10, 0])
    assert field(results, "out_pop") == [500, 499, 40, 0, 10, 0]
    assert field(results, "out_pct") == [20, 20, 40, 0, 100, None]
    assert field(results, "desert") == [1, 0, 1, 0, 1, 0]
    assert (results["OUT_OF_REACH"], results["DESERT_COUNT"]) == (pytest.approx(1049, 1e-4), 3)
    assert field(deserts([strip(330, 1330), strip(320, 1320)], [100, 100], CELL_SIZE=10), "desert") == [1, 0]


def test_the_usda_rule_takes_straight_lines_of_1_or_10_miles(tmp_path):
    areas = [(1609, 0), (1610, 0), (16_093, 0), (16_094, 0), (0, 1500), (5000, 0)]
    fields = {"urban": ["Urban", "yes", "rural", "0", "1", "1"], "poor": ["yes", "yes", "no", "no", None, None]}
    report = tmp_path / "report.html"
    files = {"REPORT": report, "OUTPUT": tmp_path / "deserts.gpkg"}
    deserts(areas, [10] * 6, types=[None], **files)
    assert "USDA" not in report.read_text() and "from a retailer" in report.read_text()

    results = deserts(areas, [10] * 6, fields=fields, URBAN_FIELD="urban", LOW_INCOME_FIELD="poor", **files)
    assert field(results, "low_access") == [0, 1, 0, 1, 0, 1]
    assert field(results, "lila") == [0, 1, 0, 0, 0, None]
    assert field(results, "li_desert") == [1, 1, 0, 0, None, None]
    assert "USDA" in alias(results, "low_access") and "2019 Atlas" in report.read_text().split("<footer>")[0]

    results = deserts(areas, [10] * 6, URBAN_DISTANCE=1550, **files)
    assert field(results, "low_access") == [1, 1, 1, 1, 0, 1]
    assert "USDA" not in alias(results, "low_access") + report.read_text()


def test_a_river_makes_a_desert_that_the_straight_line_misses():
    banks = local([[(0, 0), (3000, 0), (3000, 400), (0, 400)]])
    results = deserts([(0, 400)], [800], radius=1609, NETWORK=banks)
    assert (field(results, "desert"), field(results, "low_access")) == ([1], [0])


def test_mrfei_counts_within_half_a_mile_and_keeps_no_retailers_apart_from_0(tmp_path):
    areas = [square(0, 0, 1000, 1000), square(5000, 0, 1000, 1000), square(10_000, 0, 1000, 1000)]
    shops = {
        (500, 500): "Supermarket",
        (1804, 500): "fast_food",
        (1805.5, 500): "fast_food",
        (1568, 1568): "convenience",
        (1570, 1570): "convenience",
        (600, 600): "convenience",
        (700, 700): "restaurant",
        (5500, 500): "fast_food",
        (10_500, 500): "restaurant",
    }
    case = {"shops": list(shops), "types": list(shops.values()), "CATEGORY_FIELD": "type", "HEALTHY": "supermarket"}
    results = deserts(areas, [1, 1, 1], LESS_HEALTHY="Fast food, convenience", OUTPUT=tmp_path / "cdc.gpkg", **case)
    assert [field(results, name) for name in ("n_healthy", "n_less", "mrfei")] == [[1, 0, 0], [3, 1, 0], [25, 0, None]]
    assert column(results["OUTPUT"], "out_pct")[1:] == [100, 100]
    assert "CDC" in alias(results, "mrfei")

    results = deserts(areas, [1, 1, 1], OUTPUT=tmp_path / "all.gpkg", **case)
    assert field(results, "mrfei") == [20, 0, 0]
    assert "CDC" not in alias(results, "mrfei")


def test_nobody_is_lost_whatever_the_shape():
    areas = [
        "MultiPolygon (((0 0, 900 0, 900 900, 0 900, 0 0), (100 100, 800 100, 800 800, 100 800, 100 100)))",
        "MultiPolygon (((0 0, 1 0, 1 1, 0 0)), ((5000 900, 5001 900, 5001 901, 5000 900)))",
        "MultiPolygon (((0 0, 2000 900, 2000 0, 0 900, 0 0)))",
        "MultiPolygon (((0 0, 100 0, 100 4000, 0 4000, 0 0)))",
        "MultiPolygon (((0 50000, 900 50000, 900 50900, 0 50000)))",
        None,
    ]
    people, log = [1000, 7, 333, 400, 5000, 11], Log()
    results = deserts(areas, people, [(0, 0), (0, 3500)], feedback=log)
    parts = np.array([column(results["OUTPUT"], name) for name in ("in_pop", "out_pop", "noroad_pop")])
    assert parts.sum(axis=0) == pytest.approx(people, 1e-12)
    # The second shop has no road, and neither have the people within 1 km of it.
    assert parts[2] == pytest.approx([0, 0, 0, 150, 0, 11])
    assert results["POPULATION"] == sum(people)
    assert sum(column(results["OUTPUT_PEOPLE"], "people")) == pytest.approx(sum(people[:-1]), 1e-12)
    assert column(results["OUTPUT"], "desert")[-2:] == column(results["OUTPUT"], "low_access")[-2:] == [1, None]
    assert "161 people have no place" in log.text


def test_people_beyond_every_radius_in_a_straight_line_are_out_of_reach_roads_or_not():
    homes, shops = [(2200, 2300), (30_000, 3000), (2200, 9000), (2200, 17_500)], [(2200, 2200), (4000, 4000)]
    given = {"NETWORK": local(lattice(4800, 200)), "RETAILERS": local(shops, radius_m=[16_000, 300])}
    results = deserts(homes, [1, 800, 20, 5], fields={"urban": [1, 0, 1, 0]}, URBAN_FIELD="urban", **given)
    assert field(results, "out_pop") == [0, 800, 0, 0]
    assert field(results, "noroad_pop") == [0, 0, 20, 5]
    assert field(results, "desert") == [0, 1, None, None]
    assert field(results, "low_access") == [0, 1, 1, 0]
    assert results["NEAR_EDGE_PEOPLE"] == 800

    common = {**given, "LOCATIONS": local(homes, pop=[1, 800, 20, 5]), "POPULATION_FIELD": "pop"}
    assert column(run("comparescenario", **common)["OUTPUT"], "before") == [1, 0, None, None]
    assert run("bestsites", **common, CANDIDATES=local([(0, 0)]), COUNT=1)["IN_NEED"] == 800


def test_a_scenario_leaves_unmeasured_those_whom_the_deserts_do():
    # 800 m beyond the roads, 894 m from the shop in a straight line and 1,200 m by road.
    given = {"NETWORK": local(lattice(4800, 200)), "RETAILERS": local([(2600, 4800)], radius_m=[1000])}
    given |= {"LOCATIONS": local([(2200, 5600), (2200, 4800)], pop=[1, 1]), "POPULATION_FIELD": "pop"}
    assert column(run("fooddeserts", **given)["OUTPUT"], "desert") == [None, 0]
    assert column(run("comparescenario", **given)["OUTPUT"], "before") == [None, 1]


def test_500_people_make_a_desert_of_a_tract_but_not_of_a_large_ward():
    areas, people = [strip(100, 1100), strip(100, 1100), strip(400, 1400)], [6000, 30_000, 30_000]
    rule = {"URBAN_DISTANCE": 1000}
    results = deserts(areas, people, **rule)
    assert field(results, "out_pct") == [10, 10, 40]
    assert field(results, "desert") == [1, 0, 1] == field(results, "low_access")
    assert field(deserts(areas, people, TRACT_PEOPLE=40_000), "desert") == [1, 1, 1]
    assert field(deserts(areas, people, MIN_PEOPLE=2500), "desert") == [0, 1, 1]


@pytest.mark.parametrize(
    ("homes", "dwellings", "out_of_reach"),
    [
        ([square(0, -5, 40, 10)], None, 4000),
        ([(100, 0), (200, 0), (300, 0)], None, 4000),
        ([[(0, 0), (150, 0)]], None, 4000),
        ([(100, 0)], [4], 4000),
        ([(100, 0)], [2000], 0),
        ([(x, 0) for x in range(10, 900, 10)], None, 0),
    ],
)
def test_homes_that_cannot_hold_the_people_are_not_trusted(homes, dwellings, out_of_reach):
    finer = local(homes, dwellings=dwellings or [1] * len(homes))
    results = deserts([strip(0, 5000)], [5000], HOMES=finer, HOMES_FIELD=dwellings and "dwellings")
    assert results["OUT_OF_REACH"] == pytest.approx(out_of_reach)


def test_crowded_homes_are_towers_only_where_they_cover_enough_ground():
    def out_of_reach(depth):
        homes = local([square(0, 0, 200, 100)])
        return deserts([square(0, 0, 2000, depth)], [6000], HOMES=homes)["OUT_OF_REACH"]

    assert out_of_reach(100) == 0 and out_of_reach(1000) > 3000


@pytest.mark.parametrize(
    "incomes", [[20, 30, 50, 70, 90, -666666666], ["2,500-", "30000", "50000", "70000", "250,000+", "-"]]
)
def test_codes_are_no_incomes_and_caps_keep_their_rank(incomes):
    homes = [(3000, 0), (3200, 0), *[(500, 0)] * 4]
    results = deserts(homes, [1000] * 6, fields={"income": incomes}, INCOME_FIELD="income")
    assert column(results["OUTPUT_GROUPS"], "out_pct")[1:] == pytest.approx([100, 100, 0, 0, 0, 0])
    assert column(results["OUTPUT_GROUPS"], "group")[-1] == "income: no value"


def test_households_are_not_called_people_and_a_percentage_is_no_count(tmp_path):
    fields, report = {"households": [400, 100], "no_car_pct": [25.0, 50.0]}, tmp_path / "report.html"
    given = {"POPULATION_FIELD": "households", "GROUP_COUNT_FIELDS": ["no_car_pct"], "REPORT": report}
    results = deserts([(3000, 0), (500, 0)], [1, 1], fields=fields, **given)
    assert field(results, "out_pop", "OUTPUT_GROUPS") == [400, 100]
    assert "400 households" in report.read_text() and alias(results, "out_pop") == "Households out of reach"
    today = {"NETWORK": local([STREET]), "LOCATIONS": results["OUTPUT_PEOPLE"]}
    run("bestsites", **today, CANDIDATES=local([(3000, 0)]), COUNT=1, REPORT=report)
    assert "would serve 400 households" in report.read_text()


def test_the_people_keep_their_area_and_groups():
    fields = {"ward_name": ["North", "South"], "income": [10, 20], "over65": [40, 60], "access": ["a", "b"]}
    given = {"INCOME_FIELD": "income", "GROUP_FIELD": "access", "GROUP_COUNT_FIELDS": ["over65"]}
    people = deserts([strip(0, 200), strip(2000, 2100)], [100, 70], fields=fields, **given)["OUTPUT_PEOPLE"]
    assert column(people, "area") == ["North", "North", "South"]
    assert (column(people, "income"), column(people, "old_access")) == ([10, 10, 20], ["a", "a", "b"])
    assert column(people, "over65") == pytest.approx([20, 20, 60])


@pytest.mark.parametrize("seed", range(4))
def test_the_points_lie_in_their_polygon_and_share_out_its_area(seed):
    corners = [QgsPointXY(*xy) for xy in np.random.default_rng(seed).uniform(0, 3000, (12, 2))]
    shape = QgsGeometry.fromPolygonXY([corners]).makeValid()
    xy, _, size = evenly([shape], np.zeros(1, dtype=int), 50)
    assert all(shape.contains(QgsPointXY(*point)) for point in xy)
    disc = QgsGeometry.fromPointXY(QgsPointXY(1500, 1500)).buffer(900, 64)
    assert size.sum() == pytest.approx(shape.area(), 0.01)
    assert size[np.hypot(*(xy - 1500).T) <= 900].sum() == pytest.approx(shape.intersection(disc).area(), 0.02)


@pytest.mark.parametrize(
    ("homes", "weight", "out_of_reach"),
    [
        ([(100, 0), (200, 0), (300, 0), (1900, 0), (9000, 0)], None, 250),
        ([(100, 0), (200, 0), (300, 0), (1900, 0), (9000, 0)], [1, 0, 0, 9, 50], 900),
        ([[(700, 0), (800, 0), (1200, 0)], [(8000, 0), (9000, 0)]], None, 400),
        ([strip(0, 100), strip(1700, 2600)], None, 750),
        ([strip(0, 100), strip(1700, 2600)], [70, 90], 300),
    ],
)
def test_people_are_spread_over_a_finer_layer(homes, weight, out_of_reach):
    log, finer = Log(), local(homes, dwellings=weight or [1] * len(homes))
    results = deserts(
        [strip(0, 2000), strip(3000, 4000)], [1000, 60], HOMES=finer, HOMES_FIELD=weight and "dwellings", feedback=log
    )
    assert field(results, "out_pop") == [out_of_reach, 60]
    assert "nothing in 1 area" in log.text


def test_access_by_income_and_other_groups(tmp_path):
    shops, homes = [(0, 0), (500, 0), (900, 0)], [(2500, 0), (1700, 0), (1200, 0), (500, 0)]
    fields = {"income": [10, 20, 30, 40], "ward": ["<b>", "<b>", "West", None], "carless": [100, 100, 0, 0]}
    results = deserts(
        homes,
        [200, 200, 500, 100],
        shops,
        fields=fields,
        INCOME_FIELD="income",
        GROUP_FIELD="ward",
        GROUP_COUNT_FIELDS=["carless"],
        REPORT=tmp_path / "report.html",
    )
    assert field(results, "access") == [0, 1, 2, 3]
    assert field(results, "people", "OUTPUT_GROUPS") == [1000, *[200] * 5, 400, 500, 100, 200]
    assert field(results, "mean", "OUTPUT_GROUPS") == [1.5, 0, 1, 2, 2, 2.5, 0.5, 2, 3, 0.5]
    each = np.repeat([0, 1, 2, 3], [2, 2, 5, 1])
    assert results["GINI"] == pytest.approx(np.abs(each[:, None] - each).mean() / (2 * each.mean()))
    assert (results["PALMA"], results["INCOME_PALMA"]) == pytest.approx((300 / 200, 3 / 0.5))
    assert "<b>" not in (tmp_path / "report.html").read_text()


def test_palma_shares_ties_and_is_undefined_when_the_poorest_have_nothing():
    assert palma(np.ones(3), np.ones(3)) == pytest.approx(0.25)
    assert palma(np.array([1.0, 9.0]), np.ones(2), np.zeros(2)) == pytest.approx(1)
    assert np.isnan(palma(np.array([0.0, 9.0]), np.ones(2)))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"CATEGORY_FIELD": "type", "HEALTHY": "grocer"}, "has “supermarket”"),
        ({"CATEGORY_FIELD": "type", "types": ["A"]}, "HEALTHY must list"),
        ({"HEALTHY": "supermarket", "types": [None]}, "as CATEGORY_FIELD"),
        ({"types": ["fast_food"]}, r"of a healthy type: it has fast_food \(1\)"),
        ({"HEALTHY": "supermarket", "HEALTHY_TYPES": ["bakery"]}, "Either list"),
        ({"HOMES_FIELD": "dwellings"}, "would ignore HOMES_FIELD"),
        ({"RURAL_DISTANCE": 5000}, "would ignore RURAL_DISTANCE"),
        ({"POPULATION_FIELD": "poor_pct", "fields": {"poor_pct": [12.5]}}, "cannot be added up"),
        ({"CATEGORY_FIELD": "type", "HEALTHY": "supermarket", "LESS_HEALTHY": "supermarket"}, "in both"),
        ({"URBAN_FIELD": "pop"}, "“pop” of “tracts” must hold yes/no"),
    ],
)
def test_bad_input_is_explained(parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        deserts([strip(0, 100)], [50], **parameters)
