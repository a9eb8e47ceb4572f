"""Every measure against a plain calculation on the oracle's costs."""

import itertools
import json

import numpy as np
import pytest

from foodhierarchy_plugin import about
from foodhierarchy_plugin.core.access.inequality import gini
from scripts import rivals
from tests.support import column, layer, run
from tests.travel.by_hand import STREET, local
from tests.travel.oracle import DIRECTIONS, random_city

RADII = np.array([600.0, 1500.0, 3500.0])
FITS = {
    "hier_level": [1, 2, 3],
    "decay": ["power", "exponential", "gaussian"],
    "beta": [1.5, 0.8, 6.0],
    "min_m": [150.0] * 3,
}


class Study:
    def __init__(self, seed, fastest=False, **sizes):
        self.city = random_city(seed, **sizes)
        self.costs = self.city.costs(fastest)
        random, (places, shops) = np.random.default_rng(seed), self.costs.shape
        self.level = random.choice([1, 2, 3], shops, p=[0.6, 0.25, 0.15])
        self.radius = RADII[self.level - 1]
        self.own = random.lognormal(7, 0.9, shops)
        self.minutes = random.uniform(2, 12, shops)
        self.area = random.uniform(20, 900, shops)
        self.kind = random.choice(["Healthy", "less healthy"], shops)
        self.chances = random.dirichlet([2, 1, 0.5], shops)
        self.people = random.integers(0, 500, places)

    def run(self, **parameters):
        fields = {"hier_level": self.level, "radius_m": self.radius, "own": self.own, "minutes": self.minutes}
        fields |= {"area": self.area, "kind": self.kind, **{f"p_{k + 1}": self.chances[:, k] for k in range(3)}}
        self.results = run(
            "accessibility",
            NETWORK=self.city.roads,
            RETAILERS=layer(self.city.retailers_xy, **fields),
            LOCATIONS=layer(self.city.locations_xy, people=self.people),
            **DIRECTIONS,
            **parameters,
        )
        return self

    def __getitem__(self, field):
        return np.array(column(self.results["OUTPUT"], field))

    def decayed(self):
        km = self.costs / 1000
        curves = [(np.maximum(km, 0.15) / 0.15) ** -1.5, np.exp(-0.8 * km), np.exp(-(km**2) / 6)]
        return np.choose(self.level - 1, curves) * (self.costs <= self.radius)


def pairwise_gini(values, weights):
    differences = np.abs(values[:, None] - values) * weights[:, None] * weights
    return differences.sum() / (2 * weights.sum() * (values * weights).sum())


@pytest.mark.parametrize("seed", range(8))
def test_counts_and_distances_equal_brute_force(seed):
    study = Study(seed).run(CATEGORY_FIELD="kind", POPULATION_FIELD="people")
    covered, single = study.costs <= study.radius, (study.costs <= 600).sum(axis=1)
    access = covered.sum(axis=1)
    assert study["access"].tolist() == access.tolist()
    assert study["single"].tolist() == single.tolist()
    assert study["diff"].tolist() == (access - single).tolist()
    assert study["a_healthy"].tolist() == covered[:, study.kind == "Healthy"].sum(axis=1).tolist()
    assert study["nearest_m"] == pytest.approx(study.costs.min(axis=1), abs=0.01)
    for level in (1, 2, 3):
        assert study[f"access_{level}"].tolist() == covered[:, study.level == level].sum(axis=1).tolist()
        assert study[f"nearest_{level}"] == pytest.approx(study.costs[:, study.level == level].min(axis=1), abs=0.01)
    everyone = np.ones(len(access))
    expected = {
        "TOTAL": access.sum(),
        "MEAN": access.mean(),
        "GINI": pairwise_gini(access, everyone),
        "SINGLE_TOTAL": single.sum(),
        "SINGLE_GINI": pairwise_gini(single, everyone),
        "POPULATION_MEAN": access @ study.people / study.people.sum(),
        "POPULATION_GINI": pairwise_gini(access, study.people),
    }
    assert {name: study.results[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10, 13))
def test_own_radii_and_weights(seed):
    study = Study(seed).run(RADIUS_FIELD="own", WEIGHT_FIELD="area", SINGLE_RADIUS=900)
    assert study["access"] == pytest.approx((study.costs <= study.own) @ study.area)
    assert study["single"] == pytest.approx((study.costs <= 900) @ study.area)


def test_many_points_on_few_roads():
    study = Study(14, junctions=6, locations=500, retailers=300).run(POINT_TOLERANCE=10_000)
    assert study["access"].tolist() == (study.costs <= study.radius).sum(axis=1).tolist()


@pytest.mark.parametrize("seed", range(20, 24))
def test_travel_time(seed):
    study = Study(seed, fastest=True).run(STRATEGY=1, MINUTES_FIELD="minutes", SPEED_FIELD="kmh", SINGLE_MINUTES=5)
    assert study["access"].tolist() == (study.costs <= study.minutes).sum(axis=1).tolist()
    assert study["single"].tolist() == (study.costs <= 5).sum(axis=1).tolist()
    assert study["near_min"] == pytest.approx(study.costs.min(axis=1), abs=1e-4)


@pytest.mark.parametrize("seed", range(30, 33))
def test_gravity(seed):
    study = Study(seed).run(MEASURE="gravity", LEVEL_TABLE=layer(**FITS))
    assert study["access"] == pytest.approx(study.decayed().sum(axis=1), rel=1e-4)
    lowest = (np.maximum(study.costs, 150) / 150) ** -1.5 * (study.costs <= 600)
    assert study["single"] == pytest.approx(lowest.sum(axis=1), rel=1e-4)
    unfitted = 0.15 ** (study.costs / study.radius) * (study.costs <= study.radius)
    assert study.run(MEASURE="gravity")["access"] == pytest.approx(unfitted.sum(axis=1), rel=1e-4)


@pytest.mark.parametrize("seed", range(40, 43))
def test_floating_catchment(seed):
    study = Study(seed).run(MEASURE="floating_catchment", POPULATION_FIELD="people", WEIGHT_FIELD="area")
    covered = study.costs <= study.radius
    served = study.people @ covered
    assert study["access"] == pytest.approx(covered[:, served > 0] @ (study.area[served > 0] / served[served > 0]))
    assert study["access"] @ study.people == pytest.approx(study.area[served > 0].sum())


def test_gravity_and_floating_catchment_equal_pysal_access(tmp_path):
    study = Study(50)
    study.people += 1
    np.savez(
        tmp_path / "study.npz", costs=study.costs, level=study.level, radii=RADII, area=study.area, people=study.people
    )
    theirs = json.loads(rivals.run(about.ROOT / "tests" / "access" / "pysal_access.py", tmp_path / "study.npz"))
    study.run(MEASURE="gravity", LEVEL_TABLE=layer(**FITS), WEIGHT_FIELD="area")
    assert study["access"] == pytest.approx(theirs["gravity"], rel=1e-4)
    study.run(MEASURE="floating_catchment", POPULATION_FIELD="people", WEIGHT_FIELD="area")
    assert study["access"] == pytest.approx(theirs["floating_catchment"])


def test_uncertainty_equals_going_through_every_way_to_assign_the_levels():
    study = Study(60, retailers=6)
    study.level[:3], study.radius[:3] = [1, 2, 3], RADII
    study.run(UNCERTAINTY=True, WEIGHT_FIELD="area")
    ways = np.array(list(itertools.product(range(3), repeat=6)))
    chance = study.chances[np.arange(6), ways].prod(axis=1)
    scores = (study.costs <= RADII[ways][:, None]) @ study.area
    mean = chance @ scores
    assert study["expected"] == pytest.approx(mean)
    held = chance @ ((study["low"] - 0.01 <= scores) & (scores <= study["high"] + 0.01))
    assert held.min() > 0.9
    assert (chance @ (scores < study["high"] - 0.01)).max() < 0.995


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 0, 0], 0), ([5, 5], 0), ([0, 0, 0, 8], 0.75), ([1, np.nan, 3], 0.25)]
)
def test_gini_by_hand(values, expected):
    assert gini(np.array(values, dtype=float)) == pytest.approx(expected)


def test_levels_that_the_classifier_numbers_100_and_200_are_counted():
    sizes, labels = list(range(40)), [100] * 20 + [200] * 20
    shops = local([(x, 0) for x in sizes], id=sizes, size=[3 * size for size in sizes])
    training = layer(id=sizes, hier_level=labels)
    classified = run("classifyretailers", INPUT=shops, FIELDS=["size"], TRAINING=training, RADII="500, 3000")["OUTPUT"]
    result = run("accessibility", NETWORK=local([STREET]), RETAILERS=classified, LOCATIONS=local([(100, 0), (1900, 0)]))
    assert (column(result["OUTPUT"], "access_100"), column(result["OUTPUT"], "access_200")) == ([20, 0], [20, 20])
    assert max(map(len, result["OUTPUT"].fields().names())) == 10


def test_a_category_is_one_however_it_is_spaced():
    shops = local([(0, 0)] * 3, radius_m=[500] * 3, kind=["Fast food", "fast\nfood", "Fast  food "])
    given = {"NETWORK": local([STREET]), "RETAILERS": shops, "LOCATIONS": local([(100, 0)])}
    output = run("accessibility", **given, CATEGORY_FIELD="kind")["OUTPUT"]
    assert [column(output, name) for name in output.fields().names() if name.startswith("a_")] == [[3]]
