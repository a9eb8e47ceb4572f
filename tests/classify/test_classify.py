import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
)

from foodhierarchy_plugin.core.classify import storage
from foodhierarchy_plugin.layers.classifier_link import classifier_of
from tests.classify.town import FIELDS, Town
from tests.support import Log, column, layer, run, saved


def levels_of(result):
    return np.array(column(result["OUTPUT"], "hier_level"))


def test_levels_radii_and_probabilities(town, classified):
    output, levels = classified["OUTPUT"], levels_of(classified)
    labelled = np.array(column(output, "labelled")) == 1
    assert column(output, "id") == town.ids.tolist()
    assert set(np.flatnonzero(labelled)) == set(town.surveyed)
    assert (levels == town.level)[labelled].all()
    assert (levels == town.level)[~labelled].mean() > 0.88
    assert column(output, "radius_m") == (500 * 3 ** (levels - 1)).tolist()
    probabilities = np.array([column(output, f"p_{level}") for level in (1, 2, 3)])
    np.testing.assert_allclose(probabilities.sum(axis=0), 1)
    np.testing.assert_allclose(probabilities.sum(axis=1), np.bincount(levels)[1:], atol=2)
    assert column(output, "confidence") == probabilities[levels - 1, np.arange(len(levels))].tolist()
    assert probabilities.max(axis=0)[labelled].min() == 1


def test_the_same_seed_repeats_exactly(town, classified, tmp_path):
    again = town.classify(CLASSIFIER=tmp_path / "again.fhc")
    assert column(again["OUTPUT"], "p_2") == column(classified["OUTPUT"], "p_2")
    assert Path(again["CLASSIFIER"]).read_bytes() == Path(classified["CLASSIFIER"]).read_bytes()


def test_given_shares_are_the_maps(town):
    assert np.bincount(levels_of(town.classify(LEVEL_SHARES="70%, 20%, 10%")))[1:] == pytest.approx(
        [420, 120, 60], abs=1
    )


def test_a_random_sample_sets_the_shares_even_where_attributes_cannot(town):
    sample = layer(place=town.ids[300:], rank=town.level[300:])
    log = Log()
    result = town.classify(
        FIELDS=["noise", "district"],
        RANDOM_SAMPLE=sample,
        RANDOM_ID_FIELD="place",
        RANDOM_LEVEL_FIELD="rank",
        feedback=log,
    )
    assert np.bincount(levels_of(result))[1:] / 600 == pytest.approx([0.8, 0.12, 0.08], abs=0.04)
    assert all(column(result["OUTPUT"], "labelled")[300:])
    assert "say little about the levels" in log.text


def test_a_follow_up_of_unsure_retailers_keeps_the_shares_right(town, classified):
    unsure = np.argsort(column(classified["OUTPUT"], "confidence"))[:80]
    given = {"TRAINING": town.labels(np.append(town.surveyed, unsure))}

    def error(**more):
        return np.abs(np.bincount(levels_of(town.classify(**given, **more))) - np.bincount(town.level)).sum() / 600

    assert error(FOLLOW_UP=layer(id=town.ids[unsure])) < min(error(), 0.05)


def test_report(town, classified, tmp_path):
    text = Path(classified["REPORT"]).read_text(encoding="utf-8")
    assert all(part in text for part in ["corrected method ran", "Training stopped", "market (", "90% interval"])
    types = ["<script>$x^$" if kind == "cafe" else kind for kind in town.columns["type"]]
    town.classify(INPUT=town.retailers(type=types), METHOD="published", REFITS=1, REPORT=tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "published method ran" in text
    assert "<script>" not in text
    assert "&lt;script&gt;$x^$" in text


def test_classifiers_can_be_swapped(town, tmp_path):
    swapped = {"FIRST_CLASSIFIER": "forest", "THIRD_CLASSIFIER": "extratrees"}
    result = town.classify(**swapped, REFITS=0, CLASSIFIER=tmp_path / "c.fhc")
    assert storage.read_header(result["CLASSIFIER"])["classifiers"] == ["forest", "catboost", "extratrees"]
    assert (levels_of(result) == town.level).mean() > 0.8


@pytest.mark.parametrize("method", ["corrected", "published"])
@pytest.mark.parametrize("shares", [(0.8, 0.2), (0.4, 0.2, 0.15, 0.15, 0.1)])
def test_two_and_five_levels(shares, method):
    town = Town(shares, count=300, noise=0.05)
    levels = levels_of(town.classify(METHOD=method, REFITS=1))
    assert set(levels) == set(town.level)
    assert (levels == town.level).mean() > 0.7


def test_text_labels_are_numbered_by_radius(town, classified):
    names = ["Street", "district", "City"]
    result = town.classify(TRAINING=town.labels(names=names), RADII="city=4500, street=500, District=1500")
    assert (levels_of(result) == levels_of(classified)).all()
    assert column(result["OUTPUT"], "level_name") == [names[level - 1] for level in levels_of(result)]
    scores = run(
        "validatelevels", INPUT=result["OUTPUT"], TRUTH=town.labels(np.arange(600), [name.upper() for name in names])
    )
    assert scores["ACCURACY"] == np.delete(levels_of(result) == town.level, town.surveyed).mean()


def test_labels_1_3_and_7_keep_their_numbers(town, classified):
    table = layer(hier_level=[7, 1, 3], radius_m=[4500, 500, 1500])
    result = town.classify(TRAINING=town.labels(names=[1, 3, 7]), RADII=None, LEVEL_TABLE=table)
    assert (levels_of(result) == np.array([1, 3, 7])[levels_of(classified) - 1]).all()
    assert column(result["OUTPUT"], "p_7") == column(classified["OUTPUT"], "p_3")


@pytest.mark.parametrize("method", ["corrected", "published"])
def test_a_level_with_one_example(town, method):
    log = Log()
    levels = levels_of(town.classify(TRAINING=town.labels(town.surveyed[:41]), METHOD=method, REFITS=1, feedback=log))
    assert levels[town.surveyed[40]] == 3
    assert (levels == 3).mean() < 0.1
    assert "Level “3” has only 1 labelled" in log.text


def test_useless_fields_are_left_out_and_change_nothing(town, classified):
    extra = {
        "empty": [None] * 600,
        "same": [4] * 600,
        "row": np.arange(600),
        "osm_id": np.arange(600) * 977,
        "name": [f"Shop {row}" for row in range(600)],
        "p85_m": [900.0 + row if row in town.surveyed else None for row in range(600)],
        "hier_level": town.level,
    }
    log = Log()
    result = town.classify(INPUT=town.retailers(**extra), FIELDS=["id", *FIELDS, *extra], feedback=log)
    assert set(re.findall("“(.*?)” is left out", log.text)) == {"id", *extra}
    assert column(result["OUTPUT"], "p_1") == column(classified["OUTPUT"], "p_1")


def test_retailers_with_the_same_attributes_get_the_same_level(town):
    log = Log()
    result = town.classify(FIELDS=["type"], LEVEL_SHARES="80,12,8", feedback=log)
    assert (
        len(set(zip(np.delete(town.columns["type"], town.surveyed), np.delete(levels_of(result), town.surveyed)))) == 3
    )
    assert "many retailers have the same attributes" in log.text


def test_every_retailer_labelled(town, tmp_path):
    result = town.classify(TRAINING=town.labels(np.arange(600)), CLASSIFIER=tmp_path / "c.fhc")
    assert (levels_of(result) == town.level).all()
    applied = run("applyclassifier", INPUT=town.retailers(), CLASSIFIER=result["CLASSIFIER"])
    assert (levels_of(applied) == town.level).mean() > 0.9


def test_one_level_goes_to_every_retailer(town, tmp_path):
    log = Log()
    files = {"CLASSIFIER": tmp_path / "c.fhc", "REPORT": tmp_path / "r.html"}
    result = town.classify(TRAINING=town.labels(town.surveyed[:20]), RADII="800", **files, feedback=log)
    assert set(column(result["OUTPUT"], "radius_m")) == {800}
    assert "only one level" in log.text
    assert set(levels_of(run("applyclassifier", INPUT=town.retailers(), CLASSIFIER=result["CLASSIFIER"]))) == {1}
    explained = run("explainlevels", INPUT=result["OUTPUT"], **files, VALUES="TEMPORARY_OUTPUT")
    assert set(column(explained["OUTPUT"], "share")) == {0}
    assert explained["TOP_ATTRIBUTE"] == ""


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"RADII": None}, "Give either the level table"),
        ({"RADII": "500,1500"}, "Write it as “1=…, 2=…, 3=…”"),
        ({"RADII": "1, 7.5, 25"}, "metres, not kilometres"),
        ({"RADII": "1=500, 2=900"}, "no radius above 0 for the level “3”"),
        ({"RADII": "500, far, 9000"}, "RADII must hold numbers"),
        ({"LEVEL_SHARES": "50,20,10"}, "add up to 1 or to 100"),
        ({"LEVEL_SHARES": "50,20,20,10"}, "level “4”, of which no retailer is labelled"),
        ({"LEVEL_FIELD": "id"}, "Field “id” of “labels” has 60 different values"),
        ({"FIELDS": ["id"]}, "No attribute is left"),
        ({"FIELDS": ["sise"]}, "has no field “sise”"),
        ({"ID_FIELD": "type"}, "repeats the ids"),
        ({"SECOND_CLASSIFIER": "tree"}, "three different classifiers"),
        ({"TRAINING": {"id": [100, 101], "hier_level": ["low", "high"]}}, "Write it as “high=…, low=…”"),
        ({"TRAINING": {"id": [100, 100], "hier_level": [1, 2]}}, "more than one level to the ids “100”"),
        ({"TRAINING": {"id": [100, 101], "hier_level": [1, 2]}}, "only one labelled retailer"),
        ({"TRAINING": {"id": [1, 2], "hier_level": [1, 2]}}, "matches nothing"),
    ],
)
def test_mistakes_get_a_message(town, changed, message):
    changed = {name: layer(**value) if isinstance(value, dict) else value for name, value in changed.items()}
    with pytest.raises(QgsProcessingException, match=message):
        town.classify(**changed)


def test_a_layer_that_opens_knows_its_classifier(town, classified):
    context, project = QgsProcessingContext(), QgsProject()
    context.setProject(project)
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("foodhierarchy:classifyretailers")
    given = {"INPUT": town.retailers(), "FIELDS": FIELDS, "TRAINING": town.labels(), "RADII": town.radii}
    results, _ = algorithm.run(
        {**given, "OUTPUT": QgsProcessingOutputLayerDefinition("memory:", project)}, context, Log()
    )
    output = QgsProcessingUtils.mapLayerFromString(results["OUTPUT"], context)
    assert classifier_of(output) is None
    context.layerToLoadOnCompletionDetails(results["OUTPUT"]).postProcessor().postProcessLayer(output, context, Log())
    assert classifier_of(output).read_bytes() == Path(classified["CLASSIFIER"]).read_bytes()
    assert output.renderer().categories()[2].label() == "Level 3: 4.5 km"


def test_all_four_run_under_qgis_process(town, headless, tmp_path):
    files = saved(tmp_path, retailers=town.retailers(), labels=town.labels(), truth=town.labels(range(600)))
    given = {"INPUT": files["retailers"], "CLASSIFIER": "relative.fhc"}
    first = headless.run(
        "classifyretailers",
        **given,
        FIELDS=FIELDS,
        TRAINING=files["labels"],
        RADII=town.radii,
        OUTPUT=tmp_path / "1.gpkg",
    )
    second = headless.run("applyclassifier", **given, OUTPUT=tmp_path / "2.shp")
    assert not np.delete(levels_of(first) != levels_of(second), town.surveyed).any()
    assert headless.run("explainlevels", **given, OUTPUT=tmp_path / "shares.csv")["TOP_ATTRIBUTE"] == "size"
    scores = headless.run("validatelevels", INPUT=first["OUTPUT"], TRUTH=files["truth"], OUTPUT=tmp_path / "matrix.csv")
    assert scores["COUNT"] == 540
    with (tmp_path / "matrix.csv").open(encoding="utf-8-sig") as matrix:
        totals = {int(row["hier_level"]): int(row["total"]) for row in csv.DictReader(matrix)}
    assert totals == Counter(np.delete(town.level, town.surveyed))
