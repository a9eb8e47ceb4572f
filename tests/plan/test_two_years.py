"""A later layer of retailers or roads."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from tests.plan.cases import STREET, local
from tests.support import column, layer, run
from tests.travel.oracle import DIRECTIONS, random_city

HOMES = [(x, 0) for x in (0, 3000, 6000, 9000, 12_000)]
EARLIER = [(0, "Oak #1", "supermarket"), (3000, "Elm", "supermarket"), (6000, "Ash", "supermarket")]


def shops(rows, **fields):
    xs, names, types = zip(*rows)
    return local([(x, 0) for x in xs], name=names, type=types, **fields)


def compare(later, **more):
    return run(
        "comparescenario",
        NETWORK=local([STREET]),
        RETAILERS=shops(EARLIER, radius_m=[500] * 3),
        LOCATIONS=local(HOMES, pop=[1, 20, 300, 4000, 50_000], ward=["A", "B", "C", "D", "E"]),
        POPULATION_FIELD="pop",
        LATER_RETAILERS=later,
        OUTPUT_RETAILERS="TEMPORARY_OUTPUT",
        **more,
    )


def test_what_opened_and_closed_and_who_gained_and_lost(tmp_path):
    later = [(9000, "Fir", "greengrocer"), (60, "OAK", "Supermarket"), (6000, "Ash", "fast_food")]
    results = compare(shops(later), NEW_RADIUS=400, REPORT=tmp_path / "report.html")
    assert column(results["OUTPUT"], "change") == [0, -1, -1, 1, 0]
    assert (results["NEWLY_IN_REACH"], results["NEWLY_OUT_OF_REACH"]) == (4000, 320)
    listed = zip(*(column(results["OUTPUT_RETAILERS"], name) for name in ("status", "name", "healthy")))
    assert sorted(listed) == [("closed", "Ash", 1), ("closed", "Elm", 1), ("opened", "Ash", 0), ("opened", "Fir", 1)]
    assert "<td>Elm, B</td>" in (tmp_path / "report.html").read_text()


def test_identical_years_in_another_order_show_no_change():
    results = compare(shops(EARLIER[::-1], radius_m=[500] * 3), LATER_NETWORK=local([STREET[::-1]]))
    assert [results[name] for name in ("GAINING", "LOSING", "OPENED", "CLOSED", "GINI_CHANGE")] == [0] * 5


@pytest.mark.parametrize("step", [1, -1])
def test_nameless_shops_under_one_roof_pair_by_their_kind(step):
    mall = [(0, None, "supermarket"), (0, None, "fast_food")]
    earlier, later = shops(mall, radius_m=[500] * 2), shops(mall[::step], radius_m=[500] * 2)
    given = {"NETWORK": local([STREET]), "LOCATIONS": local(HOMES)}
    results = run("comparescenario", **given, RETAILERS=earlier, LATER_RETAILERS=later)
    assert results["OPENED"] == results["CLOSED"] == 0


def test_two_years_equal_two_runs():
    cities = [random_city(seed, retailers=20) for seed in (0, 1)]
    common = {"LOCATIONS": layer(cities[0].locations_xy), **DIRECTIONS}
    years = [{"NETWORK": city.roads, "RETAILERS": layer(city.retailers_xy, radius_m=[1200] * 20)} for city in cities]
    results = run("comparescenario", **common, **years[0], **{f"LATER_{name}": years[1][name] for name in years[1]})
    before, after = (np.array(column(run("accessibility", **common, **year)["OUTPUT"], "access")) for year in years)
    assert column(results["OUTPUT"], "change") == (after - before).tolist() and (after != before).sum() > 20


def test_a_later_map_that_only_lacks_a_road_helps_nobody():
    banks = [[(0, 0), (3000, 0), (3000, 300)], [(3000, 300), (500, 300)], [(500, 300), (0, 300)]]
    today = {"NETWORK": local(banks), "RETAILERS": local([(0, 0)], radius_m=[1000]), "LOCATIONS": local([(0, 310)])}
    results = run("comparescenario", **today, LATER_NETWORK=local(banks[1::-1]))
    assert column(results["OUTPUT"], "after_m") == pytest.approx([6310], abs=0.1)
    results = run("comparescenario", **today, LATER_NETWORK=local([[(0, 300), (0, 0)], *banks]))
    assert column(results["OUTPUT"], "after_m") == pytest.approx([310], abs=0.1)


def test_years_that_cannot_be_compared_are_refused():
    with pytest.raises(QgsProcessingException, match="no field of food types"):
        compare(local([(0, 0)], radius_m=[500]))
    with pytest.raises(QgsProcessingException, match="would ignore CLOSE"):
        compare(shops(EARLIER), CLOSE="true")
