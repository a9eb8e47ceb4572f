"""Uncertain reaches on one street, against counting each draw by brute force."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from foodhierarchy_plugin.core.access import draws
from tests.plan.cases import STREET, local, square
from tests.support import column, run

SHOPS, HOMES = np.array([1000.0, 2600, 7000, 12_000]), np.arange(35.0, 15_000, 170)
PEOPLE = np.random.default_rng(0).integers(1, 500, len(HOMES))
_RANDOM = np.random.default_rng(1)
_DRAWN = 1100 * np.exp(0.35 * draws.even_normals(_RANDOM, 1) + _RANDOM.normal(0, 0.2, (len(SHOPS), draws.DRAWS)))
RADII = np.median(_DRAWN, axis=1).round()
TEXTS = draws.to_texts(_DRAWN, RADII)
# By home, shop and draw. The last shop sells fast food.
COVERS = (np.abs(HOMES[:, None] - SHOPS)[:, :, None] <= draws.from_texts(TEXTS, "")[0])[:, :3]
NONE = ~COVERS.any(axis=1)


def town(radii=RADII):
    types = ["supermarket"] * 3 + ["fast_food"]
    return {
        "NETWORK": local([STREET]),
        "RETAILERS": local([(x, 0) for x in SHOPS], id=range(4), type=types, radius_m=radii, radius_sim=TEXTS),
        "LOCATIONS": local([(x, 0) for x in HOMES], pop=PEOPLE),
        "POPULATION_FIELD": "pop",
    }


def assert_headline(results, name, happens):
    totals = np.sort(PEOPLE @ happens)
    found = [results[name + end] for end in ("", "_LOW", "_HIGH")]
    assert found == pytest.approx([totals.mean(), totals[4], totals[-5]]) and totals[4] < totals[-5]


def test_a_person_counts_by_their_chance_of_being_out_of_reach(tmp_path):
    results = run("fooddeserts", **town(), OUTPUT_PEOPLE="TEMPORARY_OUTPUT", REPORT=tmp_path / "report.html")
    assert_headline(results, "OUT_OF_REACH", NONE)
    assert column(results["OUTPUT"], "out_pop") == pytest.approx(PEOPLE * NONE.mean(axis=1))
    assert column(results["OUTPUT_PEOPLE"], "p_none") == pytest.approx(NONE.mean(axis=1))
    assert column(results["OUTPUT_PEOPLE"], "access") == pytest.approx(COVERS.sum(axis=1).mean(axis=1))
    assert f"95% range: {results['OUT_OF_REACH_LOW']:,.0f} to" in (tmp_path / "report.html").read_text()


def test_typed_radii_stay_exact():
    results = run("fooddeserts", **town([800] * 4))
    exact = PEOPLE[np.abs(HOMES[:, None] - SHOPS[:3]).min(axis=1) > 800].sum()
    assert results["OUT_OF_REACH"] == results["OUT_OF_REACH_LOW"] == results["OUT_OF_REACH_HIGH"] == exact


def test_a_scenario_compares_each_draw_with_itself(tmp_path):
    opened, report = local([(8500, 0)], radius_m=[900]), tmp_path / "report.html"
    results = run("comparescenario", **town(), CLOSE="id = 0", OPEN=opened, RANKING="TEMPORARY_OUTPUT", REPORT=report)
    after = COVERS[:, 1:].sum(axis=1) + (np.abs(HOMES - 8500) <= 900)[:, None]
    assert_headline(results, "NEWLY_IN_REACH", NONE & (after > 0))
    assert_headline(results, "NEWLY_OUT_OF_REACH", ~NONE & (after == 0))
    assert_headline(results, "LOSING", after < COVERS.sum(axis=1))
    dependent = PEOPLE @ (COVERS & (COVERS.sum(axis=1) == 1)[:, None]).mean(axis=2)
    ranked = column(results["RANKING"], "id")
    assert column(results["RANKING"], "dependent") == pytest.approx(dependent[ranked]) and len(ranked) == 3

    same = run("comparescenario", **town(), LATER_RETAILERS=town()["RETAILERS"])
    assert same["GAINING_HIGH"] == same["LOSING_HIGH"] == 0


@pytest.mark.parametrize("fields", [{}, {"radius_m": RADII}])
def test_a_later_year_without_draws_keeps_those_of_the_same_shops(fields):
    later = local([(x, 0) for x in SHOPS], type=["supermarket"] * 3 + ["fast_food"], **fields)
    results = run("comparescenario", **town(), LATER_RETAILERS=later)
    assert results["GAINING_HIGH"] == results["LOSING_HIGH"] == 0


def test_the_best_site_has_the_largest_expected_gain(tmp_path):
    xs = np.arange(100.0, 9000, 400)
    given = {"CANDIDATES": local([(x, 0) for x in xs], x=xs), "COUNT": 1, "SERVICE_RADIUS": 1500}
    results = run("bestsites", **town(), **given, REPORT=tmp_path / "report.html")
    reaches = np.abs(HOMES[:, None] - xs) <= 1500
    best = ((PEOPLE * NONE.mean(axis=1)) @ reaches).argmax()
    assert column(results["OUTPUT"], "x") == [xs[best]]
    assert_headline(results, "COVERED", NONE & reaches[:, [best]])
    assert_headline(results, "IN_NEED", NONE)


def test_the_worst_served_are_found_in_each_draw():
    given = {"CANDIDATES": local([(5000, 0)]), "COUNT": 1, "SERVICE_RADIUS": 2500, "OBJECTIVE": "worst_served"}
    results = run("bestsites", **town(), **given, WORST_PERCENT=70)
    nearest, covered = np.abs(HOMES[:, None] - SHOPS[:3]).min(axis=1), []
    for counts in COVERS.sum(axis=1).T:
        queue = np.repeat(order := np.lexsort((-nearest, counts)), PEOPLE[order])[: round(0.7 * PEOPLE.sum())]
        covered.append((np.abs(HOMES[queue] - 5000) <= 2500).sum())
    found = [results["COVERED" + end] for end in ("", "_LOW", "_HIGH")]
    assert found == pytest.approx([np.mean(covered), *np.sort(covered)[[4, -5]]], abs=1) and found[1] < found[2]


def test_too_many_points_for_the_draws_are_refused():
    areas = local([square(100 * n, 0, 100, 100) for n in range(101)], pop=[1] * 101)
    with pytest.raises(QgsProcessingException, match="no more than 1,000,000 points"):
        run("fooddeserts", **{**town(), "LOCATIONS": areas}, CELL_SIZE=1)
