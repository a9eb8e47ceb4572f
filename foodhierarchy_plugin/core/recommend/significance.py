"""The tests of Ting et al.: Welch's t-test, one-way ANOVA (Tables 6 and 8) and Tukey's comparisons (Table 7)."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np
from scipy import stats

from foodhierarchy_plugin.core.recommend.fields import AUTO, PUBLISHED

_MOST_TUKEY_GROUPS = 6


class Test(TypedDict, total=False):
    test: str
    compared: str
    statistic: float
    df: float
    df_resid: float
    sum_sq: float
    resid_sq: float
    difference: float
    lower: float
    upper: float
    p: float


def tests_of(categories: Sequence[str], accuracies: Mapping[str, Sequence[float]]) -> list[Test]:
    """From each set's category and each method's accuracy on each set. Tests that lack the data are left out."""
    table = np.array([accuracies[method] for method in PUBLISHED])
    category = np.array(categories)
    by_category = {name: table[:, category == name].ravel() for name in sorted(set(categories))}
    result = [*_anova("categories", by_category), *_tukey(by_category)]
    for name in by_category if len(by_category) > 1 else ():
        result += _welch(f"{name} – the rest", by_category[name], table[:, category != name].ravel())
    result += _anova("published methods", dict(zip(PUBLISHED, table)))
    if AUTO in accuracies:
        result += _tukey({method: np.array(accuracies[method]) for method in (*PUBLISHED, AUTO)})
    return result


def _testable(groups: Sequence[np.ndarray]) -> bool:
    return len(groups) > 1 and min(map(len, groups)) > 1 and any(np.ptp(group) > 1e-12 for group in groups)


def _anova(compared: str, groups: Mapping[str, np.ndarray]) -> list[Test]:
    samples = list(groups.values())
    if not _testable(samples):
        return []
    pooled = np.concatenate(samples)
    between = sum(len(sample) * (sample.mean() - pooled.mean()) ** 2 for sample in samples)
    within = sum(len(sample) * sample.var() for sample in samples)
    df, df_resid = len(samples) - 1, len(pooled) - len(samples)
    ratio = between / df / (within / df_resid)
    p = stats.f.sf(ratio, df, df_resid)
    return [
        Test(
            test="ANOVA",
            compared=compared,
            statistic=ratio,
            df=df,
            df_resid=df_resid,
            sum_sq=between,
            resid_sq=within,
            p=p,
        )
    ]


def _tukey(groups: Mapping[str, np.ndarray]) -> list[Test]:
    if len(groups) > _MOST_TUKEY_GROUPS or not _testable(list(groups.values())):
        return []
    names, result = list(groups), stats.tukey_hsd(*groups.values())
    interval = result.confidence_interval()
    return [
        Test(
            test="Tukey",
            compared=f"{names[second]} – {names[first]}",
            difference=result.statistic[second, first],
            lower=interval.low[second, first],
            upper=interval.high[second, first],
            p=result.pvalue[second, first],
        )
        for first, second in itertools.combinations(range(len(names)), 2)
    ]


def _welch(compared: str, first: np.ndarray, second: np.ndarray) -> list[Test]:
    if not _testable([first, second]):
        return []
    result = stats.ttest_ind(first, second, equal_var=False)
    difference = first.mean() - second.mean()
    return [
        Test(
            test="Welch",
            compared=compared,
            statistic=result.statistic,
            df=result.df,
            difference=difference,
            p=result.pvalue,
        )
    ]
