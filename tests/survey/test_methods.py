import numpy as np
import pytest
from scipy import optimize

from foodhierarchy_plugin.core.survey import decay, radius, twostep


def test_twostep_gives_the_figures_of_a_separate_implementation_on_the_wine_data():
    from importlib.metadata import distribution

    # Read as a file, since QGIS's process must not import scikit-learn.
    path = distribution("scikit-learn").locate_file("sklearn/datasets/data/wine_data.csv")
    result = twostep.cluster(np.loadtxt(path, delimiter=",", skiprows=1)[:, :13])
    assert result["bic"][:4] == pytest.approx([1732.160, 1491.559, 1382.491, 1467.782], abs=1e-3)
    assert sorted(np.bincount(result["labels"])) == [53, 62, 63]


def test_twostep_preclusters_a_large_survey():
    truth = np.repeat([0, 1, 2], 1000)
    result = twostep.cluster(np.random.default_rng(0).normal(10 * np.eye(3)[truth]))
    assert result["chosen"] == 3
    assert len(set(zip(truth, result["labels"]))) == 3


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("power", lambda d, a, b: a * d**-b),
        ("exponential", lambda d, a, b: a * np.exp(-b * d)),
        ("gaussian", lambda d, a, b: a * np.exp(-(d**2) / b)),
    ],
)
def test_fits_equal_scipy_s(name, formula):
    bins = decay.histogram(np.random.default_rng(0).exponential(2000, 800), 500)
    expected = optimize.curve_fit(formula, bins["centres_km"], bins["shares"], (0.2, 1))[0]
    fit = decay.fit(name, bins, 85)
    assert [fit["alpha"], fit["beta"]] == pytest.approx(expected, rel=1e-3)


def test_percentiles_equal_the_closed_forms():
    assert decay.percentile_under("exponential", 2, 0.01, 1e5, 85) == pytest.approx(-500 * np.log(0.15), rel=1e-4)
    assert decay.percentile_under("power", 1, 100, 10_000, 85) == pytest.approx(100 * 100**0.85, rel=1e-4)
    assert decay.percentile_under("gaussian", 2, 0.01, 1e5, 68.2689) == pytest.approx(1000, rel=1e-4)


@pytest.mark.parametrize("retailers", [3, 25])
def test_the_interval_covers_the_true_percentile(retailers):
    random, retailer = np.random.default_rng(0), np.repeat(np.arange(retailers), 20)
    samples = random.exponential(1000 / -np.log(0.15), (60, len(retailer)))
    levels = [radius.measure(retailer, metres, "checked", "best", 85, None, 0) for metres in samples]
    assert np.mean([level["low_m"] <= 1000 <= level["high_m"] for level in levels]) >= 0.85
