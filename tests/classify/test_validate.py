from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException
from scipy.stats import binomtest
from sklearn import metrics

from foodhierarchy_plugin.core.classify.scores import score
from tests.support import Log, column, layer, run


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_scikit_learns_and_scipys(seed):
    random = np.random.default_rng(seed)
    truth = random.choice(4, 200, p=[0.7, 0.1, 0.1, 0.1])
    given = np.where(random.random(200) < 0.6, truth, random.integers(4, size=200))
    found = score(truth, given, 4)
    assert (found["confusion"] == metrics.confusion_matrix(truth, given)).all()
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, given))
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(truth, given))
    assert found["precision"] == pytest.approx(metrics.precision_score(truth, given, average=None))
    assert found["interval"] == pytest.approx(binomtest((truth == given).sum(), 200).proportion_ci(method="wilson"))


def test_by_hand_leaving_out_training_and_unclassified_retailers(tmp_path):
    retailers = layer(id=range(8), hier_level=[1, 1, 1, 3, 3, 7, None, 1], labelled=[0, 0, 0, 0, 0, 0, 0, 1])
    truth = layer(id=["0", " 1", "2.0", "3", "4", "5", "6", "7", "99"], hier_level=[1, 1, 3, 3, 1, 1, 1, 1, 1])
    log = Log()
    result = run("validatelevels", INPUT=retailers, TRUTH=truth, REPORT=tmp_path / "r.html", feedback=log)
    assert (result["COUNT"], result["ACCURACY"], result["BALANCED_ACCURACY"]) == (6, 0.5, 0.5)
    assert result["BASELINE"] == pytest.approx(4 / 6)
    matrix = [column(result["OUTPUT"], name) for name in ["hier_level", "as_1", "as_3", "as_7", "recall"]]
    assert matrix == [[1, 3, 7], [2, 1, 0], [1, 1, 0], [1, 0, 0], [0.5, 0.5, None]]
    assert "“99”" in log.text
    assert "not clearly different from the 66.7%" in Path(result["REPORT"]).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("truth", "message"),
    [({"id": [2], "hier_level": [1]}, "none is left to check"), ({"id": [1], "hier_level": ["low"]}, "the same way")],
)
def test_mistakes_get_a_message(truth, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("validatelevels", INPUT=layer(id=[1, 2], hier_level=[1, 2], labelled=[0, 1]), TRUTH=layer(**truth))


@pytest.mark.parametrize("second_id", [1, 9])
def test_a_shop_that_is_listed_twice_is_scored_once(second_id):
    xy = [(680_000 + x, 5_000_000) for x in (0, 0, 900)]
    retailers = layer(xy, id=[1, second_id, 2], name=["Oak", "Oak", "Elm"], hier_level=[1, 1, 2])
    result = run("validatelevels", INPUT=retailers, TRUTH=layer(id=[1, 9, 2], hier_level=[1, 1, 1]))
    assert (result["COUNT"], result["ACCURACY"]) == (2, 0.5)
