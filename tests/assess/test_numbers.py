"""The assessment's numbers, against the single tools' and against answers by hand."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from tests.assess import street
from tests.support import Log, column, opened, run
from tests.travel.by_hand import local

DATE, SCRATCH = "2025-04-16", "TEMPORARY_OUTPUT"
WAYS = {"walk": ("walk", 15), "bike": ("bike", 15), "bus": ("transit", 30), "drive": ("drive", 10)}


@pytest.fixture(scope="module")
def assessed(town, tmp_path_factory):
    book = tmp_path_factory.mktemp("assessed") / "book.xlsx"
    return run("assessment", **town, DATE=DATE, OUTPUT_RETAILERS=SCRATCH, OUTPUT_SITES=SCRATCH, WORKBOOK=book)


def single(town, tool, mode, scale=1, when=f"{DATE}T10:00", **more):
    names = ["NETWORK", "RETAILERS", "LOCATIONS", "POPULATION_FIELD", *["GTFS"] * (mode == "bus")]
    names += ["HOMES", "HOMES_FIELD", "CELL_SIZE"] * (tool == "fooddeserts")
    travel, minutes = WAYS[mode]
    return run(tool, **{name: town[name] for name in names} | more, TRAVEL=travel, MINUTES=minutes * scale, WHEN=when)


def deserts(town, mode, field="out_pop", **more):
    return numbers(single(town, "fooddeserts", mode, **more)["OUTPUT"], field)


def numbers(source, field):
    return np.array(column(source, field), dtype=float)


@pytest.mark.parametrize("mode", WAYS)
def test_each_mode_is_that_of_the_desert_tool(town, assessed, mode):
    expected = deserts(town, mode)
    assert expected.sum() > 500
    assert numbers(assessed["OUTPUT"], f"out_{mode}") == pytest.approx(expected)
    assert assessed[f"OUT_{mode.upper()}"] == pytest.approx(expected.sum())


@pytest.mark.parametrize(
    ("field", "settings"),
    [
        ("out_pop", {}),
        ("out_low", {"scale": 4 / 3}),
        ("out_high", {"scale": 2 / 3}),
        ("out_eve", {"when": f"{DATE}T20:00"}),
        ("out_sun", {"when": "2025-04-20T11:00"}),
    ],
)
def test_those_without_a_car_ride_and_the_rest_drive(town, assessed, field, settings):
    no_car = numbers(town["LOCATIONS"], "no_car") / numbers(town["LOCATIONS"], "population")
    expected = no_car * deserts(town, "bus", **settings) + (1 - no_car) * deserts(town, "drive", **settings)
    assert numbers(assessed["OUTPUT"], field) == pytest.approx(expected)


def test_groups_are_those_of_the_desert_tool_and_older_people_walk_slowly(town, assessed):
    rows = {row["Group"]: row for row in street.sheets(assessed["WORKBOOK"])["Groups"]}
    for mode, heading in (("walk", "Out on foot"), ("bus", "Out by public transport")):
        for speed, ours, theirs in (
            (4, "Income: lowest fifth", "income: lowest fifth"),
            (3, "Older people", "over_65"),
        ):
            groups = {"INCOME_FIELD": "income", "GROUP_COUNT_FIELDS": ["over_65"], "OUTPUT_GROUPS": SCRATCH}
            found = single(town, "fooddeserts", mode, WALK_SPEED=speed, **groups)["OUTPUT_GROUPS"]
            expected = dict(zip(column(found, "group"), column(found, "out_pop")))[theirs]
            assert rows[ours][heading] == pytest.approx(expected, abs=0.5)


def test_people_are_conserved(town, assessed):
    parts = [numbers(assessed["OUTPUT"], field) for field in ("in_pop", "out_pop", "noroad_pop")]
    assert np.sum(parts, axis=0) == pytest.approx(numbers(town["LOCATIONS"], "population"))
    assert assessed["OUT_OF_REACH_LOW"] < assessed["OUT_OF_REACH"] < assessed["OUT_OF_REACH_HIGH"]
    book = street.sheets(assessed["WORKBOOK"])
    for row in book["Summary"]:
        assert row["Out of reach"] + row["In reach"] + row["Not measured"] == pytest.approx(
            assessed["POPULATION"], abs=2
        )
    fifths = [row["Out of reach"] for row in book["Groups"] if row["Group"].startswith("Income")]
    assert sum(fifths) == pytest.approx(assessed["OUT_OF_REACH"], abs=3)
    by_rank = parts[1][numbers(assessed["OUTPUT"], "rank").argsort()]
    assert [row["Out of reach"] for row in book["Areas"]] == by_rank.round().tolist() == sorted(by_rank.round())[::-1]


def test_shops_sites_and_proposals_are_those_of_the_other_tools(town, tmp_path):
    everyone = {name: value for name, value in town.items() if name != "NO_CAR_FIELD"} | {"DATE": DATE}
    people = single(town, "fooddeserts", "walk", OUTPUT_PEOPLE=SCRATCH)["OUTPUT_PEOPLE"]
    homes = {"LOCATIONS": people, "POPULATION_FIELD": "people"}
    lots = run("native:extractbyexpression", INPUT=town["HOMES"], EXPRESSION="id % 9 = 0")["OUTPUT"]
    best = single(town, "bestsites", "walk", **homes, CANDIDATES=lots, COUNT=5)["OUTPUT"]
    store = run("native:extractbyexpression", INPUT=best, EXPRESSION="rank = 1")["OUTPUT"]
    store = run("native:retainfields", INPUT=store, FIELDS=["id"])["OUTPUT"]  # or it would keep its 15 minutes
    ends = [shape.geometry().centroid().asPoint() for shape in best.getFeatures()]
    line = local([[tuple(point) for point in ends[:3]]], name=["Line"])
    line.setCrs(opened(town["NETWORK"]).crs())
    outputs = {"OUTPUT_RETAILERS": SCRATCH, "OUTPUT_SITES": SCRATCH, "WORKBOOK": tmp_path / "book.xlsx"}
    found = run("assessment", **everyone, CANDIDATES=lots, PROPOSALS=[store, line], **outputs)

    assert column(found["OUTPUT_SITES"], "gain") == pytest.approx(column(best, "gain"))
    ranking = single(town, "comparescenario", "walk", **homes, RANKING=SCRATCH)["RANKING"]
    ours, theirs = (np.sort(numbers(each, "dependent"))[-20:] for each in (found["OUTPUT_RETAILERS"], ranking))
    assert ours == pytest.approx(theirs) and ours[0] > 0
    gains = {
        row["Proposal"] == "Line": row["Gained on any day"] for row in street.sheets(found["WORKBOOK"])["Proposals"]
    }
    for is_line, change in ((False, {"OPEN": store}), (True, {"ADD_ROUTES": line})):
        expected = single(town, "comparescenario", "bus", **homes, **change)["NEWLY_IN_REACH"]
        assert gains[is_line] == pytest.approx(expected, abs=0.5) and expected > 0


def test_a_street_by_hand():
    found = run(
        "assessment",
        **street.inputs(hours="Mo-Su 08:00-19:00", share_no_car=[1, 0.5, 0.2, 0.1]),
        NO_CAR_FIELD="share_no_car",
    )
    assert [found[f"OUT_{mode}"] for mode in ("WALK", "BIKE", "BUS", "DRIVE")] == [1110, 1100, None, 1000]
    assert column(found["OUTPUT"], "out_pop") == pytest.approx([0, 5, 20, 1000])
    assert column(found["OUTPUT"], "rank") == [4, 3, 2, 1]
    assert column(found["OUTPUT"], "out_slow") == [1, 10, 100, 1000]
    ranges = [found[name] for name in ("OUT_OF_REACH_LOW", "OUT_OF_REACH_HIGH", "OUT_EVENING", "OUT_SUNDAY")]
    assert ranges == pytest.approx([120, 1026, 1111, 1025])


def test_households_without_a_car_are_a_share_of_the_households():
    fields = {"hh_no_car": [0, 1, 10, 0]}
    found = run("assessment", **street.inputs(households=[1, 4, 50, 400], **fields), NO_CAR_FIELD="hh_no_car")
    assert column(found["OUTPUT"], "out_pop") == pytest.approx([0, 2.5, 20, 1000])
    with pytest.raises(QgsProcessingException, match="counts households, and the population counts people"):
        run("assessment", **street.inputs(**fields), NO_CAR_FIELD="hh_no_car")


def test_a_market_counts_for_the_days_on_which_it_is_open(tmp_path):
    proposals = local(
        [(3000, 0), (6000, 0), (3100, 0), (1500, 0)],
        name=["Store", "Van", "Van", "Kiosk"],
        stop_name=["North", "East", "South", "West"],
        hours=[None, "Sa 09:00-12:00", "Tu,Sa 14:00-16:00", None],
        cost=[5000, 600, 600, 10],
    )
    run("assessment", **street.inputs(), PROPOSALS=[proposals], WORKBOOK=tmp_path / "book.xlsx")
    headings = ("Proposal", "Gained on an average day", "Gained on any day", "Days a week", "Cost", "Rank by cost")
    assert [[row[heading] for heading in headings] for row in street.sheets(tmp_path / "book.xlsx")["Proposals"]] == [
        ["Van", round(1000 / 7 + 200 / 7), 1100, 2, 1200, 2],
        ["Store", 100, 100, 7, 5000, 3],
        ["Kiosk", 10, 10, 7, 10, 1],
    ]


def test_an_area_that_was_not_measured_is_blank_in_the_workbook(tmp_path):
    homes = local([(800, 0), (1200, 0), (0, 900)], name=["Near", "Far", "Off"], population=[1, 10, 100])
    run("assessment", **street.inputs() | {"LOCATIONS": homes}, POINT_TOLERANCE=100, WORKBOOK=tmp_path / "book.xlsx")
    areas = street.sheets(tmp_path / "book.xlsx")["Areas"]
    assert {row["Area"]: row["Out on foot"] for row in areas} == {"Near": 0, "Far": 10, "Off": None}


def test_the_order_of_rows_changes_nothing(town, assessed):
    turned = {
        name: run("native:orderbyexpression", INPUT=town[name], EXPRESSION="fid", ASCENDING=False)["OUTPUT"]
        for name in ("RETAILERS", "LOCATIONS")
    }
    found = run("assessment", **town | turned, DATE=DATE, OUTPUT_SITES=SCRATCH)
    assert column(found["OUTPUT"], "rank")[::-1] == column(assessed["OUTPUT"], "rank")
    assert column(found["OUTPUT_SITES"], "gain") == pytest.approx(column(assessed["OUTPUT_SITES"], "gain"))


@pytest.mark.parametrize(("field", "mode", "out"), [("walk_dir", "WALK", 1110), ("car_dir", "DRIVE", 1000)])
def test_roads_for_one_mode_give_that_mode(field, mode, out, tmp_path):
    roads, log = local([[(0, 0), (9000, 0)]], speed_kmh=[30.0], **{field: ["both"]}), Log()
    files = {"DOCUMENT": tmp_path / "a.pdf", "WORKBOOK": tmp_path / "a.xlsx"}
    found = run("assessment", **street.inputs() | {"NETWORK": roads}, **files, feedback=log)
    assert (found["OUT_OF_REACH"], found[f"OUT_{mode}"], found["OUT_BIKE"]) == (out, out, None)
    assert "The other ways of travelling are left out" in log.text
    assert "was not measured, for lack of its roads" in street.text_of(files["DOCUMENT"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (lambda: {"TRANSIT_MINUTES": 45}, "would ignore TRANSIT_MINUTES"),
        (lambda: {"PROPOSALS": [local([[(0, 0), (6000, 0)]])]}, "Give their timetable as GTFS"),
        (lambda: {"PROPOSALS": [local([(0, 0)], hours=["now and then"])]}, "Write the hours as OpenStreetMap does"),
        (lambda: {"PROPOSALS": [local([(x, 0) for x in range(51)])]}, "more than 50 proposals"),
        (lambda: {"OLDER_FIELD": "old"}, "larger than the whole in 1 area"),
    ],
)
def test_what_cannot_be_assessed_is_refused(settings, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("assessment", **street.inputs(old=[0, 0, 200, 0]), **settings())
