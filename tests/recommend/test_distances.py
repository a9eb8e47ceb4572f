import numpy as np
import pytest
from scipy.spatial.distance import cdist

from foodhierarchy_plugin.core.recommend.distances import Space
from scripts.bench.distances import distance_matrix


def table(**columns):
    return {
        name: np.array(cells, dtype=object if any(isinstance(cell, str) for cell in cells) else float)
        for name, cells in columns.items()
    }


def by_double_loop(sites, outlets, weights):
    def term(name, x, y):
        if x is None or y is None or x != x or y != y:
            return None
        if outlets[name].dtype == object:
            return float(x != y)
        known = [value for value in outlets[name] if value == value]
        if set(known) <= {0, 1}:
            return None if x == y == 0 else float((x == 0) != (y == 0))
        return min(abs(x - y) / (max(known) - min(known)), 1) if max(known) > min(known) else None

    result = np.full((len(next(iter(sites.values()))), len(next(iter(outlets.values())))), np.nan)
    for site, outlet in np.ndindex(result.shape):
        terms = {name: term(name, sites[name][site], outlets[name][outlet]) for name in outlets}
        used = {name: value for name, value in terms.items() if value is not None and weights[name] > 0}
        if used:
            result[site, outlet] = sum(weights[n] * value for n, value in used.items()) / sum(map(weights.get, used))
    return result


def random_table(rng, rows, kinds, spread):
    def column(kind):
        missing = rng.random(rows) < 0.15
        if kind == "text":
            return np.where(missing, None, rng.choice(list("abcde"[: 2 + spread]), rows).astype(object))
        values = {"number": rng.normal(0, spread, rows), "flag": rng.random(rows) < 0.3, "same": np.full(rows, 7)}
        return np.where(missing, np.nan, values[kind])

    return {f"{kind}{number}": column(kind) for number, kind in enumerate(kinds)}


@pytest.mark.parametrize(
    ("sites", "outlets", "expected"),
    [
        (  # (5/20 + 0 + 1) / 3 and (15/20 + 1) / 2, since no-no is skipped
            table(age=[25], kind=["mall"], bank=[0]),
            table(age=[20, 40], kind=["mall", "street"], bank=[1, 0]),
            [[1.25 / 3, 1.75 / 2]],
        ),
        (table(x=[-5]), table(x=[0, -5]), [[1, 0]]),
        (table(x=[None], y=[3]), table(x=[2, 8], y=[2, 6]), [[0.25, 0.75]]),
        (table(x=[2, 4]), table(x=[12, 2]), [[1, 0], [0.8, 0.2]]),
        (table(x=[100]), table(x=[2, 4]), [[1, 1]]),
        (table(a=["p"], b=["q"]), table(a=["p", "r"], b=["s", "s"]), [[0.5, 1]]),
        (table(same=[9], x=[3]), table(same=[5, 5], x=[2, 4]), [[0.5, 0.5]]),
        (table(same=[5]), table(same=[5, 5]), [[np.nan, np.nan]]),
        (table(a=[0, 1], b=[0, 0]), table(a=[0], b=[0]), [[np.nan], [1]]),
    ],
    ids=["mixed", "negative", "missing", "equal lengths", "floor", "text", "constant", "all constant", "all no"],
)
def test_worked_examples(sites, outlets, expected):
    np.testing.assert_allclose(distance_matrix(sites, outlets), expected, atol=1e-12)


def test_integer_columns_are_not_divided_as_integers():
    assert distance_matrix({"x": np.array([3])}, {"x": np.array([2, 6])}).tolist() == [[0.25, 0.75]]


@pytest.mark.parametrize("seed", range(25))
def test_gower_equals_a_double_loop(seed):
    rng = np.random.default_rng(seed)
    kinds = rng.choice(["number", "flag", "text", "same"], rng.integers(1, 12))
    sites, outlets = random_table(rng, 70, kinds, 2), random_table(rng, 9, kinds, 1)
    weights = {name: rng.choice([0, 0.1, 1, 3.7]) if seed % 2 else 1 for name in outlets}
    found = distance_matrix(sites, outlets, "gower", weights)
    np.testing.assert_allclose(found, by_double_loop(sites, outlets, weights), atol=1e-12)


@pytest.mark.parametrize(
    ("metric", "theirs"),
    [("euclidean", "euclidean"), ("manhattan", "cityblock"), ("jaccard", "jaccard"), ("hamming", "hamming")],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_other_metrics_equal_scipy(metric, theirs, weighted):
    rng = np.random.default_rng(1)
    sites, outlets = (rng.integers(-2, 3, (rows, 7)) * 1.5 for rows in (20, 15))
    weights = rng.uniform(0.2, 3, 7) if weighted else np.ones(7)
    named = [dict(zip("abcdefg", columns)) for columns in (sites.T, outlets.T, weights)]
    pair = (sites != 0, outlets != 0) if metric == "jaccard" else (sites, outlets)
    found = distance_matrix(named[0], named[1], metric, named[2])
    np.testing.assert_allclose(found, cdist(*pair, theirs, w=weights), atol=1e-12)


def test_the_columns_shares_add_up_to_the_distance():
    rng = np.random.default_rng(2)
    kinds = ["number", "flag", "flag", "text", "number"]
    sites, space = random_table(rng, 30, kinds, 2), Space(random_table(rng, 8, kinds, 1))
    rows = space.encode(sites)
    shares = space.shares(rows, np.tile(np.arange(8), (30, 1)))
    np.testing.assert_allclose(shares.sum(axis=1), np.nanmean(space.distances(rows), axis=1))
