"""What the plugin takes for granted when it reads the classifiers' raw outputs and trees."""

import catboost
import numpy as np
import pytest
import xgboost
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier


def _xgboost(x, level):
    settings = {"objective": "multi:softprob", "num_class": level.max() + 1, "base_score": 0, "min_child_weight": 0}
    model = xgboost.train({**settings, "nthread": 1}, xgboost.DMatrix(x, level), 10)
    return model.inplace_predict(x, predict_type="margin"), model.inplace_predict(x)


def _catboost(x, level):
    settings = {"loss_function": "MultiClass", "iterations": 30, "learning_rate": 0.5, "thread_count": 1}
    model = catboost.CatBoost({**settings, "logging_level": "Silent", "allow_writing_files": False}).fit(x, level)
    return model.predict(x, "RawFormulaVal"), model.predict(x, "Probability")


@pytest.mark.parametrize("fit", [_xgboost, _catboost])
@pytest.mark.parametrize("level_count", [2, 15])
def test_a_booster_has_one_softmax_score_a_level_in_numeric_order(fit, level_count):
    """Neither in the order of appearance, nor in that of text, where 10 comes before 2."""
    level = np.tile(np.arange(level_count)[::-1], 10)
    scores, probabilities = fit(level[:, None].astype(np.float32), level)
    assert scores.shape == (len(level), level_count)
    np.testing.assert_array_equal(scores.argmax(axis=1), level)
    np.testing.assert_allclose(softmax(scores, axis=1), probabilities, atol=1e-6)


def test_a_tree_of_a_forest_keeps_the_column_of_a_level_that_its_sample_missed():
    random = np.random.default_rng(0)
    x, level = random.normal(size=(41, 2)), np.repeat([0, 1, 2], [20, 1, 20])
    forest = RandomForestClassifier(20, max_depth=2, random_state=0).fit(x, level, random.uniform(0.5, 2, 41))
    leaves = np.array([tree.tree_.value[tree.apply(x), 0] for tree in forest.estimators_])
    assert not leaves[:, :, 1].any(axis=1).all()
    np.testing.assert_allclose((leaves / leaves.sum(axis=2, keepdims=True)).mean(axis=0), forest.predict_proba(x))
