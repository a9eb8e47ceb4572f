import numpy as np
import pytest
from qgis.core import QgsProcessingException

from tests.support import Log, column, layer, run


def shops():
    return layer([(0, 0), (1, 1), (2, 2)], id=[17, 18, 19], name=["a", "b", "c"])


def distances(survey, **settings):
    settings = {"ID_FIELD": "id", "SURVEY_ID_FIELD": "id", "TRIPS": "TEMPORARY_OUTPUT", **settings}
    return run("surveydistances", INPUT=shops(), SURVEY=layer(title="answers", **survey), **settings)


def metres(survey, **settings):
    return column(distances(survey, **settings)["TRIPS"], "dist_m")


def test_a_column_for_each_mode_with_every_answer_accounted_for():
    log = Log()
    survey = {
        "id": ["19", " 17", "17.0", "17", "17", "99", "17"],
        "Walk (min)": ["15", "3", "n/a", None, "-9", "5", "30"],
        "E-Bike": [None, None, 10, None, 5, None, None],
        "bus_min": [None, 20, None, None, None, None, None],
        "Subway (h)": [None, None, None, None, None, None, 0.5],
    }
    result = distances(survey, feedback=log)
    assert column(result["TRIPS"], "retailer") == [19, 17, 17, 17]
    assert column(result["TRIPS"], "dist_m") == pytest.approx([1000, 5200, 2000, 17000])
    assert [result[name] for name in ("SURVEYED", "USED", "DROPPED", "UNMATCHED")] == [2, 4, 2, 1]
    assert len(log.warnings) == 1
    assert "“99”" in log.warnings[0]
    output, own = result["OUTPUT"], [5200, 2000, 17000]
    assert column(output, "name") == ["a", "c"]
    assert column(output, "n_trips") == [3, 1]
    assert column(output, "mean_m") == pytest.approx([np.mean(own), 1000])
    assert column(output, "sd_m") == [pytest.approx(np.std(own, ddof=1)), None]
    assert column(output, "p85_m") == pytest.approx([np.percentile(own, 85), 1000])


def test_columns_that_look_like_travel_but_are_not_used_are_named():
    log = Log()
    assert metres({"id": [17], "walk": [15], "Q2 bus": [5], "Wait (min)": [3]}, feedback=log) == [pytest.approx(1000)]
    assert "“Q2 bus”, “Wait (min)”" in log.warnings[0]


LEGS = {
    "id": [17, 17, 18, 17, 17, 17],
    "who": [1, 1, 1, 2, 3, 3],
    "how": ["Walk", "BUS", "on foot", "car", "walk", None],
    "time": [3, 20, 15, 2, 5, 5],
    "visits": ["10", None, "2,5", "n/a", "9", None],
}
BY_LEG = {"MODE_FIELD": "how", "MINUTES_FIELD": "time", "RESPONDENT_FIELD": "who"}


def test_a_row_for_each_mode_adds_up_and_a_leg_without_a_mode_spoils_its_trip():
    assert metres(LEGS, **BY_LEG) == pytest.approx([5200, 1000, 1000])


def test_screening_keeps_whole_trips_and_compares_text_as_numbers():
    result = distances(LEGS, **BY_LEG, SCREEN='"visits" >= 3')
    assert column(result["TRIPS"], "dist_m") == pytest.approx([5200])
    assert (result["SCREENED"], result["DROPPED"]) == (2, 1)


@pytest.mark.parametrize(("unit", "expected"), [("m", 2), ("km", 2000), ("mi", 3218.688)])
def test_distances_in_each_unit(unit, expected):
    assert metres({"id": [17], "far": [2]}, DISTANCE_FIELD="far", DISTANCE_UNIT=unit) == pytest.approx([expected])


def test_a_unit_in_the_heading_is_used():
    assert metres({"id": [17], "distance_km": [2]}, DISTANCE_FIELD="distance_km") == [2000]


@pytest.mark.parametrize("speeds", [["Walking", 6, "tram", "18"], "walk,6,tram,18"])
def test_speeds_can_be_changed_and_added(speeds):
    assert metres({"id": [17], "walk": [10], "tram": [10], "car": [2]}, SPEEDS=speeds) == pytest.approx([5000])


@pytest.mark.parametrize(
    ("survey", "settings", "message"),
    [
        ({"time": [5]}, {}, "no column named after a mode"),
        ({"walk": [5], "Tram": [5]}, {}, "no speed: “Tram”"),
        ({"walk": [5], "Walk (min)": [5]}, {}, "several columns"),
        ({"bus": [5], "Walk (m)": [300]}, {}, "a length, not a time"),
        ({"walk": ["long"]}, {}, "“walk” of “answers”.*“long”"),
        ({"walk": [None]}, {}, "gives no trip"),
        ({"walk": [5]}, {"SPEEDS": ["walk", -1]}, "km/h"),
        ({"walk": [5]}, {"SPEEDS": ["walk", 4, "bus"]}, "2 values a row"),
        ({"walk": [5]}, {"SCREEN": '"age" > 14'}, "no field “age”"),
        ({"walk": [5]}, {"SCREEN": "1 +"}, "not valid"),
        ({"how": ["horse"], "time": [5]}, {"MODE_FIELD": "how", "MINUTES_FIELD": "time"}, "no speed: “horse”"),
        ({"time": [5]}, {"MINUTES_FIELD": "time"}, "needs both"),
        ({"d (km)": [5]}, {"DISTANCE_FIELD": "d (km)", "DISTANCE_UNIT": "m"}, "another unit"),
    ],
)
def test_what_cannot_be_read_is_explained(survey, settings, message):
    with pytest.raises(QgsProcessingException, match=message):
        distances({"id": [17], **survey}, **settings)
