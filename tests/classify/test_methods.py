import itertools

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

from foodhierarchy_plugin.core.classify import committee, decision, encoding, labels, shares, training, tritraining
from foodhierarchy_plugin.core.classify.kinds import PUBLISHED_KINDS
from foodhierarchy_plugin.core.classify.learners import LEARNERS, Examples
from foodhierarchy_plugin.core.levels import Level
from scripts.bench import markets

CITY_SHARES = np.array([0.85, 0.1, 0.05])


def evidence(random, level, at_random=False, apart=1.5):
    """Scores are twice the true log-likelihoods of a normal measurement, so the right slope is one half."""

    def scores(levels):
        logs = 2 * norm.logpdf(random.normal(apart * levels)[:, None], apart * np.arange(3))
        return logs - logs.mean(axis=1, keepdims=True)

    city = random.choice(3, 10_000, p=CITY_SHARES)
    return shares.Evidence(scores(level), level, np.full(len(level), at_random), scores(city), np.full(10_000, 1e-4))


def test_shares_are_recovered_from_a_survey_with_another_mix():
    found = shares.estimate(evidence(np.random.default_rng(0), np.repeat([0, 1, 2], 500)), None)
    assert found.shares == pytest.approx(CITY_SHARES, abs=0.02)
    assert (found.interval[0] < CITY_SHARES).all()
    assert (found.interval[1] > CITY_SHARES).all()
    assert found.random_chance < 0.01


def test_a_survey_drawn_at_random_is_recognised_and_keeps_its_mix():
    found = shares.estimate(evidence(np.random.default_rng(0), np.repeat([0, 1, 2], [170, 20, 10]), apart=0.5), None)
    assert found.random_chance > 0.9
    assert found.shares == pytest.approx(CITY_SHARES, abs=0.02)


def test_calibrated_probabilities_are_the_true_posterior():
    given = evidence(np.random.default_rng(1), np.repeat([0, 1, 2], 500))
    logits = given.city_scores @ shares.estimate(given, CITY_SHARES).slopes
    found = softmax(logits + decision.matching_intercepts(logits, CITY_SHARES), axis=1)
    assert np.abs(found - softmax(given.city_scores / 2 + np.log(CITY_SHARES), axis=1)).mean() < 0.01


@pytest.mark.parametrize("seed", range(5))
def test_offsets_find_the_best_assignment_with_the_wanted_counts(seed):
    probabilities, rows = np.random.default_rng(seed).dirichlet([3, 1, 1], 8), np.arange(8)
    best = max(set(itertools.permutations([0, 0, 0, 0, 1, 1, 2, 2])), key=lambda way: probabilities[rows, way].sum())
    offsets = decision.matching_offsets(probabilities, np.array([0.5, 0.25, 0.25]))
    assert tuple((probabilities + offsets).argmax(axis=1)) == best


def test_published_is_the_papers_loop():
    random = np.random.default_rng(0)
    market = markets.attraction(random, 1000)
    known = np.where(np.isin(np.arange(1000), market.purposive_survey(random)), market.level, -1)
    x = encoding.encode(encoding.describe(market.columns, known >= 0)[0], market.columns)
    level = known
    for _ in range(3):
        rows = np.concatenate([np.flatnonzero(known >= 0), np.flatnonzero((level >= 0) & (known < 0))])
        models = [LEARNERS[kind].fit(Examples(x[rows], level[rows], np.ones(len(rows))), 0) for kind in PUBLISHED_KINDS]
        votes = np.array([model.probabilities(x) for model in models])
        first, second, third = votes.argmax(axis=2)
        level = np.where((known < 0) & (first == second) & (second == third), first, known)
    trained = tritraining.published(committee.Problem(x, known, known > 9, PUBLISHED_KINDS, 0), 2)
    assert (trained.stop, trained.rounds[-1]["added"]) == ("limit", len(rows) - (known >= 0).sum())
    found = decision.decide(trained.decision, committee.votes(trained.committee, x))[1]
    np.testing.assert_allclose(found, votes.mean(axis=0), atol=1e-3)


def test_correction_halves_the_error_of_the_squared_radii():
    errors = {"corrected": [], "published": []}
    for seed in range(3):
        random = np.random.default_rng(seed)
        market = markets.attraction(random, 2000)
        known = np.where(np.isin(np.arange(2000), market.purposive_survey(random)), market.level, -1)
        levels = [Level(number=n, label=str(n), radius=radius) for n, radius in enumerate(market.radii, 1)]
        for method, found in errors.items():
            level = training.classify(market.columns, known, levels, method, most_refits=1)["prediction"]["level"]
            found.append(abs(np.log((market.radii[level] ** 2).sum() / (market.radii[market.level] ** 2).sum())))
    assert np.mean(errors["corrected"]) < np.mean(errors["published"]) / 2


def test_the_spelling_of_a_level_does_not_depend_on_the_order_of_rows():
    cells = ["low", "High", None, "Low", "high"]
    assert labels.distinct(cells, "") == labels.distinct(cells[::-1], "") == ["High", "Low"]
