import itertools
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import xgboost
from qgis.core import QgsProcessingException

from foodhierarchy_plugin.core.classify import classifier, explain, storage, training
from foodhierarchy_plugin.core.levels import Level
from scripts.bench import markets
from tests.classify.town import FIELDS, Town
from tests.support import column, run


def shares_of(table):
    keys = zip(column(table, "classifier"), column(table, "attribute"), column(table, "hier_level"))
    return dict(zip(keys, column(table, "share")))


def trained(generator, count, path, **options):
    random = np.random.default_rng(1)
    market = generator(random, count)
    known, rows = np.full(count, -1), market.purposive_survey(random)
    known[rows] = market.level[rows]
    levels = [Level(number=n, label=str(n), radius=radius) for n, radius in enumerate(market.radii, 1)]
    path.write_bytes(training.classify(market.columns, known, levels, with_file=True, **options)["file"])
    return str(path), market.columns


def test_shares_sum_to_one_and_planted_attributes_beat_noise(classified, tmp_path):
    result = run(
        "explainlevels", INPUT=classified["OUTPUT"], CLASSIFIER=classified["CLASSIFIER"], REPORT=tmp_path / "r.html"
    )
    shares, stored = shares_of(result["OUTPUT"]), storage.read_header(classified["CLASSIFIER"])["importance"]
    assert len(shares) == 4 * len(FIELDS) * 3
    for kind in ["xgboost", "catboost", "tree", "mean"]:
        totals = Counter({name: sum(shares[kind, name, level] for level in (1, 2, 3)) for name in FIELDS})
        assert sum(totals.values()) == pytest.approx(1)
        assert {name for name, _ in totals.most_common(2)} == {"size", "type"}
        assert [shares[kind, name, level] for name in FIELDS for level in (1, 2, 3)] == pytest.approx(
            np.ravel(stored[kind])
        )
    assert shares["mean", "size", 2] == pytest.approx(
        np.mean([shares[kind, "size", 2] for kind in ["xgboost", "catboost", "tree"]])
    )
    assert result["TOP_ATTRIBUTE"] == "size"
    assert Path(result["REPORT"]).read_text(encoding="utf-8").count("<svg") == 4


@pytest.mark.parametrize(
    ("generator", "kinds"),
    [
        (markets.rules, ["xgboost", "catboost", "tree"]),
        (markets.profiles, ["xgboost", "catboost", "tree"]),
        (markets.attraction, ["forest", "extratrees", "tree"]),
    ],
)
def test_values_add_up_to_each_models_output(generator, kinds, tmp_path):
    path, columns = trained(generator, 1200, tmp_path / "c.fhc", kinds=kinds, most_refits=1)
    found = explain.explain(path, columns)
    assert found["values"].shape[:3] == (3, 1200, len(columns))
    np.testing.assert_allclose(found["base"][:, None] + found["values"].sum(axis=2), found["outputs"], atol=1e-4)
    one = explain.explain(path, {name: cells[7:8] for name, cells in columns.items()})
    np.testing.assert_allclose(one["values"][:, 0], found["values"][:, 7], atol=1e-9)


def test_xgboost_values_are_those_that_xgboost_computes(town, classified):
    model = classifier.load(classified["CLASSIFIER"])
    columns = {name: np.array(town.columns[name], float if name in ("size", "noise") else object) for name in FIELDS}
    columns["chain"] = (columns["chain"] == "yes").astype(float)
    own = model.committee[0].model.predict(xgboost.DMatrix(model.encode(columns)), pred_contribs=True)
    found = explain.explain(classified["CLASSIFIER"], columns, ["xgboost"])
    np.testing.assert_allclose(found["values"][0, :, 0], own[:, :, 0], atol=1e-4)
    np.testing.assert_allclose(found["values"][0, :, 1], own[:, :, 1:4].sum(axis=2), atol=1e-4)


def test_tree_values_are_shapley_values_by_their_definition(tmp_path):
    random = np.random.default_rng(0)
    columns = dict(zip("abc", random.normal(size=(3, 200))))
    known = np.where(np.arange(200) < 80, columns["a"] * columns["b"] + columns["c"] > 0, -1)
    levels = [Level(number=n, label=str(n), radius=500 * n) for n in (1, 2)]
    path = tmp_path / "c.fhc"
    path.write_bytes(training.classify(columns, known, levels, most_refits=0, with_file=True)["file"])
    (tree,) = classifier.load(str(path)).committee[2].model
    row = np.array([columns[name][150] for name in "abc"], np.float32)

    def expected(given, node=0):
        left, right = tree.left[node], tree.right[node]
        if left < 0:
            return tree.value[node]
        if tree.column[node] in given:
            return expected(given, left if row[tree.column[node]] <= tree.threshold[node] else right)
        return sum(tree.weight[child] * expected(given, child) for child in (left, right)) / tree.weight[node]

    by_hand = np.zeros((3, 2))
    for order in itertools.permutations(range(3)):
        for step, index in enumerate(order):
            by_hand[index] += (expected(order[: step + 1]) - expected(order[:step])) / math.factorial(3)
    np.testing.assert_allclose(explain.explain(str(path), columns, ["tree"])["values"][0, 150], by_hand, atol=1e-9)


def test_sampled_importance_is_within_a_point_of_the_full_value(tmp_path):
    path, columns = trained(markets.attraction, 8000, tmp_path / "c.fhc")
    sampled = explain.importance(path, columns)
    assert min(sampled["sampled"].values()) < 4000
    for kind, sizes in zip(sampled["sampled"], np.abs(explain.explain(path, columns)["values"]).mean(axis=1)):
        errors = sampled["shares"][kind] - sizes / sizes.sum()
        assert max(np.abs(errors).max(), np.abs(errors.sum(axis=1)).max()) < 0.01


def test_values_per_retailer(classified):
    given = {"INPUT": classified["OUTPUT"], "CLASSIFIER": classified["CLASSIFIER"], "VALUES": "TEMPORARY_OUTPUT"}
    values = run("explainlevels", **given, VALUES_CLASSIFIER="catboost", VALUES_LEVEL=3)["VALUES"]
    total = np.sum([column(values, name) for name in ["shap_base", *(f"s_{name}" for name in FIELDS)]], axis=0)
    np.testing.assert_allclose(total, column(values, "shap_out"), atol=1e-6)
    assert set(column(values, "shap_level")) == {3}
    assert np.corrcoef(np.log(column(values, "size")), column(values, "s_size"))[0, 1] > 0.7
    own = run("explainlevels", **given)["VALUES"]
    rows = zip(column(own, "shap_level"), column(own, "hier_level"), column(own, "labelled"))
    assert all(explained == level for explained, level, labelled in rows if not labelled)
    with pytest.raises(QgsProcessingException, match="no level 4"):
        run("explainlevels", **given, VALUES_LEVEL=4)
    with pytest.raises(QgsProcessingException, match="holds no “forest”"):
        run("explainlevels", **given, VALUES_CLASSIFIER="forest")


def test_one_attribute_has_all_the_importance(tmp_path):
    town = Town((0.7, 0.3), count=200)
    result = town.classify(FIELDS=["size"], CLASSIFIER=tmp_path / "c.fhc")
    assert run("explainlevels", INPUT=result["OUTPUT"], CLASSIFIER=result["CLASSIFIER"])["TOP_SHARE"] == pytest.approx(
        1
    )
