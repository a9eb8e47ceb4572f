import numpy as np
import pytest
from qgis.core import QgsProcessingException

from tests.support import Log, column, layer, run

RADII = np.repeat([7500, 1000, 25000], [18, 36, 34])
LEVELS = np.repeat([2, 1, 3], [18, 36, 34]).tolist()


def survey(radii=RADII, answers=21):
    """Simulated exponential trips, of which 85% are within each retailer's radius."""
    retailer = np.repeat(np.arange(len(radii)), answers)
    return retailer, np.random.default_rng(1).exponential(np.asarray(radii)[retailer] / -np.log(0.15))


def cluster(retailer, metres, **settings):
    count = int(max(retailer)) + 1
    shops = layer([(row, row) for row in range(count)], id=range(count))
    trips = layer(retailer=retailer, dist_m=metres)
    return run("clusterhierarchy", INPUT=shops, ID_FIELD="id", TRIPS=trips, LEVEL_TABLE="TEMPORARY_OUTPUT", **settings)


def test_three_levels_are_found_and_twostep_s_other_count_is_reported(tmp_path):
    result = cluster(*survey(), REPORT=tmp_path / "levels.html")
    assert np.mean(np.equal(column(result["OUTPUT"], "hier_level"), LEVELS)) > 0.97
    table = result["LEVEL_TABLE"]
    assert column(table, "radius_m") == pytest.approx([1000, 7500, 25000], rel=0.1)
    assert column(table, "decay") == ["exponential"] * 3
    assert column(table, "beta") == pytest.approx(-np.log(0.15) / np.array([1, 7.5, 25]), rel=0.2)
    assert min(column(table, "min_m")) > 0
    page = (tmp_path / "levels.html").read_text(encoding="utf-8")
    assert "TwoStep would choose 2 levels" in page
    assert page.count("<svg") == 4


@pytest.mark.parametrize("method", ["mixture", "twostep"])
def test_a_tourist_and_retailers_with_few_answers_change_nothing(method):
    retailer, metres = survey()
    clean, log = cluster(retailer, metres, METHOD=method), Log()
    extra = {20: 900_000, 60: 900_000, 88: 80_000, 89: 10}
    result = cluster([*retailer, *extra], [*metres, *extra.values()], METHOD=method, feedback=log)
    assert column(result["OUTPUT"], "hier_level") == [*column(clean["OUTPUT"], "hier_level"), None, None]
    assert result["RADII"] == clean["RADII"]
    assert (result["FAR_TRIPS"], result["UNASSIGNED"]) == (2, 2)
    assert "900 km" in log.text
    assert "“88”, “89”" in log.text


def test_no_hierarchy_is_said_even_when_levels_are_forced():
    log = Log()
    assert cluster(*survey([2000] * 60))["LEVELS"] == 1
    assert cluster(*survey([2000] * 60), LEVEL_COUNT=2, feedback=log)["LEVELS"] == 2
    assert "no hierarchy" in log.warnings[0]


def test_an_unbroken_range_of_reaches_is_no_clear_hierarchy():
    log = Log()
    cluster(*survey(np.geomspace(500, 15_000, 88)), feedback=log)
    assert "no clear hierarchy" in log.warnings[0]


def test_visitors_from_another_city_make_no_level_of_their_own():
    retailer, metres = survey([3000] * 80, 8)
    metres[(retailer < 12) & (np.arange(len(metres)) % 8 < 3)] = 300_000
    result = cluster(retailer, metres)
    assert (result["LEVELS"], result["FAR_TRIPS"]) == (1, 36)


def test_a_rare_upper_level_is_not_taken_for_visitors():
    result = cluster(*survey([800] * 60 + [40_000] * 2))
    assert column(result["OUTPUT"], "hier_level") == [1] * 60 + [2] * 2
    assert result["FAR_TRIPS"] == 0


def test_five_levels():
    assert cluster(*survey(np.repeat(200 * 4 ** np.arange(5), 15), 30))["LEVELS"] == 5


@pytest.mark.parametrize("method", ["checked", "fitted", "empirical"])
def test_each_radius_method(method):
    retailer, metres = survey([2000] * 30)
    table = cluster(retailer, metres, RADIUS_METHOD=method, DECAY="power", PERCENTILE=70)["LEVEL_TABLE"]
    expected = column(table, "pow_m") if method == "fitted" else [np.percentile(metres, 70)]
    assert column(table, "radius_m") == pytest.approx(expected)
    assert not column(table, "low_m") < column(table, "pow_m") < column(table, "high_m")


@pytest.mark.parametrize("method", ["mixture", "twostep"])
@pytest.mark.parametrize("retailers", [1, 2, 12])
def test_identical_answers_give_one_level(tmp_path, retailers, method):
    retailer = np.repeat(np.arange(retailers), 6)
    result = cluster(retailer, [333.3] * len(retailer), METHOD=method, REPORT=tmp_path / "levels.html")
    assert result["RADII"] == "333"
    assert column(result["LEVEL_TABLE"], "decay") == [None]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"MIN_TRIPS": 30}, "No retailer has 30"), ({"LEVEL_COUNT": 5}, "Ask for fewer"), ({"BIN_WIDTH": 0.01}, "wider")],
)
def test_impossible_settings_are_explained(settings, message):
    with pytest.raises(QgsProcessingException, match=message):
        cluster(*survey([1000, 1000, 9000]), **settings)


def test_trips_that_match_no_retailer_are_named():
    retailer, metres = survey()
    log, trips = Log(), layer(retailer=retailer, dist_m=metres)
    run("clusterhierarchy", INPUT=layer(id=range(40)), TRIPS=trips, feedback=log)
    assert any("1,008 of the 1,848 ids" in text and "“40”, “41”" in text for text in log.warnings)
