"""Tables 6 to 8 of Ting et al. (2020), from the accuracies of their Table 5."""

import numpy as np
import pytest

from foodhierarchy_plugin.core.recommend import significance

CATEGORIES = ["Beverage"] * 3 + ["Food"] * 3 + ["Beverage and food"] * 3
TABLE_5 = {
    "one_min": [91.30, 78.00, 68.00, 86.67, 80.46, 66.32, 57.53, 54.22, 74.56],
    "retail_average": [82.61, 72.00, 60.00, 72.00, 66.67, 69.47, 52.05, 49.40, 71.93],
    "cluster_mean": [86.96, 82.00, 60.00, 78.67, 70.11, 74.74, 64.38, 51.81, 78.95],
}


@pytest.fixture(scope="module")
def found():
    tests = significance.tests_of(CATEGORIES, {method: np.array(row) / 100 for method, row in TABLE_5.items()})
    return {(test["test"], test["compared"]): test for test in tests}


@pytest.mark.parametrize(
    ("compared", "expected"),
    [("categories", (0.1048, 0.2396, 5.249, 0.0129)), ("published methods", (0.0239, 0.3205, 0.895, 0.422))],
)
def test_tables_6_and_8(found, compared, expected):
    test = found["ANOVA", compared]
    assert (test["df"], test["df_resid"]) == (2, 24)
    assert [test[key] for key in ("sum_sq", "resid_sq", "statistic", "p")] == pytest.approx(expected, rel=4e-3)


@pytest.mark.parametrize(
    ("compared", "expected"),
    [
        ("Beverage and food – Beverage", (-0.14004288, -0.257669493, -0.02241628, 0.0175150)),
        ("Food – Beverage", (-0.01751111, -0.135137720, 0.10011550, 0.9268747)),
        ("Food – Beverage and food", (0.12253177, 0.004905165, 0.24015838, 0.0400516)),
    ],
)
def test_table_7(found, compared, expected):
    test = found["Tukey", compared]
    assert [test[key] for key in ("difference", "lower", "upper", "p")] == pytest.approx(expected, abs=5e-5)


def test_the_t_test(found):
    test = found["Welch", "Beverage and food – the rest"]
    assert [test["statistic"], test["df"], test["p"]] == pytest.approx([-3.0612, 13.579, 0.008716], rel=1e-3)


def test_equal_accuracies_give_no_test():
    assert significance.tests_of(["a", "b"], dict.fromkeys(TABLE_5, (1.0, 1.0))) == []
