from collections import Counter

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from tests.support import Log, column, layer, run

RANDOM = np.random.default_rng(0)
XY = RANDOM.uniform(0, 1000, (600, 2)) * (1, 0.9)
TYPES = RANDOM.permutation(["cafe"] * 500 + ["shop"] * 96 + ["mall"] * 4).tolist()
CONFIDENCE = RANDOM.random(600)


def choose(count, **settings):
    shops = layer(XY, id=range(600), type=TYPES, confidence=CONFIDENCE, labelled=[1] * 300 + [0] * 300)
    return column(run("choosesurveysites", INPUT=shops, COUNT=count, **settings)["OUTPUT"], "id")


def strips(*edges):
    return layer([f"Polygon (({a} 0, {b} 0, {b} 900, {a} 900, {a} 0))" for a, b in zip(edges, edges[1:])])


@pytest.mark.parametrize(
    ("allocation", "expected"),
    [("even", {"cafe": 23, "shop": 23, "mall": 4}), ("proportional", {"cafe": 42, "shop": 8})],
)
def test_types_get_their_share(allocation, expected):
    assert Counter(TYPES[row] for row in choose(50, TYPE_FIELD="type", ALLOCATION=allocation)) == expected


def test_unequal_areas_are_sampled_alike_for_each_type():
    rows = choose(34, TYPE_FIELD="type", AREAS=strips(0, 150, 400, 900))
    assert XY[rows, 0].max() < 900
    assert np.ptp(np.histogram(XY[rows, 0], [0, 150, 400, 900])[0]) <= 1
    for kind in ("cafe", "shop"):
        assert np.ptp(np.histogram([XY[row, 0] for row in rows if TYPES[row] == kind], [0, 150, 400, 900])[0]) <= 1


def test_without_areas_each_half_of_the_city_gets_half_and_a_seed_repeats():
    for seed in range(5):
        assert (XY[choose(20, SEED=seed), 0] < np.median(XY[:, 0])).sum() == 10
    assert choose(20, SEED=1) == choose(20, SEED=1) != choose(20, SEED=2)


def test_a_further_round_takes_the_least_confident_of_the_unlabelled():
    doubtful = 300 + np.argsort(CONFIDENCE[300:])
    assert choose(10, CONFIDENCE_FIELD="confidence") == sorted(doubtful[:10])
    assert set(choose(10, CONFIDENCE_FIELD="confidence", TYPE_FIELD="type")) <= set(doubtful[:30])


def test_too_few_retailers():
    log = Log()
    assert choose(700, feedback=log) == list(range(600))
    assert "Only 600" in log.text
    with pytest.raises(QgsProcessingException, match="outside the areas"):
        choose(5, AREAS=strips(2000, 3000))
