"""Ids, numbers, yes/no and headings as people store them, through each algorithm that reads them."""

import pytest

from tests.faults import village
from tests.inputs.echo import read, with_columns
from tests.support import column

# The algorithm, the input that refers to retailers, and its field.
_JOINS = [
    ("surveydistances", "SURVEY", "id"),
    ("clusterhierarchy", "TRIPS", "retailer"),
    ("classifyretailers", "TRAINING", "id"),
    ("validatelevels", "TRUTH", "id"),
]
_SPELLINGS = ["{}", "{}.0", " {} ", "00{}"]
_YES_NO = [("no", "yes"), ("FALSE", "True"), ("0", "1"), ("N", "y")]
each_join = pytest.mark.parametrize(("algorithm", "parameter", "field"), _JOINS)


def rewritten(source, **changes):
    """Each change takes a row's number and its cell."""
    cells = {field: [change(*pair) for pair in enumerate(column(source, field))] for field, change in changes.items()}
    return with_columns(source, **cells)


def as_price(row, price):
    return "n/a" if price is None else f"${price:,.2f}"


def as_yes_or_no(row, flag):
    return _YES_NO[row % len(_YES_NO)][int(flag)]


@each_join
@pytest.mark.parametrize("spell", [lambda row, id: float(id), lambda row, id: _SPELLINGS[row % 4].format(id)])
def test_ids_join_however_they_are_stored(steps, layers, baseline, algorithm, parameter, field, spell):
    step = steps[algorithm]
    respelled = rewritten(step.inputs(layers)[parameter], **{field: spell})
    results, said = village.attempt(step, layers, **{parameter: respelled})
    assert results, said
    village.assert_same(results["OUTPUT"], baseline[algorithm]["OUTPUT"], algorithm)


@pytest.mark.parametrize("algorithm", [join[0] for join in _JOINS])
def test_a_repeated_id_is_named(steps, layers, algorithm):
    retailers = steps[algorithm].inputs(layers)["INPUT"]
    first = column(retailers, "id")[0]
    twice = rewritten(retailers, id=lambda row, id: f" {first}.0" if row == 1 else str(id))
    results, said = village.attempt(steps[algorithm], layers, INPUT=twice)
    assert results is None
    assert f"repeats the ids “{first}”" in said


@each_join
def test_a_join_that_matches_nothing_shows_ids_of_both_sides(steps, layers, algorithm, parameter, field):
    inputs = steps[algorithm].inputs(layers)
    others = rewritten(inputs[parameter], **{field: lambda row, id: f"shop {id}"})
    results, said = village.attempt(steps[algorithm], layers, **{parameter: others})
    assert results is None
    wanted, known = said.split("matches nothing")
    assert "“shop " in wanted
    assert any(f"“{id}”" in known for id in column(inputs["INPUT"], "id"))


@each_join
def test_a_join_that_matches_little_shows_what_is_left_out(steps, layers, algorithm, parameter, field):
    others = rewritten(
        steps[algorithm].inputs(layers)[parameter], **{field: lambda row, id: f"shop {id}" if id % 3 else str(id)}
    )
    results, said = village.attempt(steps[algorithm], layers, **{parameter: others})
    assert results, said
    assert "“shop " in said


@pytest.mark.parametrize("algorithm", ["classifyretailers", "applyclassifier"])
def test_prices_and_yes_or_no_as_text_give_the_same_levels(steps, layers, baseline, algorithm):
    typed = rewritten(layers["described"], price=as_price, is_chain=as_yes_or_no, famous=as_yes_or_no)
    results, said = village.attempt(steps[algorithm], layers, INPUT=typed)
    assert results, said
    found, expected = read(results["OUTPUT"]), read(baseline[algorithm]["OUTPUT"])
    added = [field for field in expected.field_names if not read(typed).has(field)]
    assert len(added) > 3
    assert list(map(found.cells, added)) == list(map(expected.cells, added))


def test_yes_or_no_in_any_spelling_marks_the_same_areas(steps, layers):
    flags = with_columns(layers["LOCATIONS"], urban=[row % 3 > 0 for row in range(len(layers["LOCATIONS"]))])

    def far_people(areas):
        rule = {"URBAN_FIELD": "urban", "URBAN_DISTANCE": 300, "RURAL_DISTANCE": 900}
        return village.attempt(steps["fooddeserts"], layers, LOCATIONS=areas, **rule)[0]["FAR_PEOPLE"]

    all_urban = far_people(rewritten(flags, urban=lambda row, flag: True))
    assert 0 < far_people(rewritten(flags, urban=as_yes_or_no)) == far_people(flags) < all_urban
