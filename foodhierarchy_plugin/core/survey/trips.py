"""From answers to trips, and from trips to each retailer's statistics."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from foodhierarchy_plugin.core.constants import RADIUS_PERCENTILE
from foodhierarchy_plugin.core.tables import ids


class Answers(NamedTuple):
    first_row: np.ndarray
    metres: np.ndarray
    """NaN for an answer that is empty or cannot be right."""
    passes: np.ndarray
    counts: np.ndarray


def sum_of_legs(legs: np.ndarray) -> np.ndarray:
    """Each row's total. An empty leg is a mode not used; a negative one makes the row -1."""
    total = np.where(np.isnan(legs).all(axis=1), np.nan, np.nansum(legs, axis=1))
    return np.where((legs < 0).any(axis=1), -1, total)


def answer_numbers(retailers: Sequence[Any], respondents: Sequence[Any]) -> np.ndarray:
    """Which answer each row belongs to. Respondents may be numbered afresh at each retailer."""
    number_of: dict[Any, int] = {}
    pairs = zip(map(ids.key, retailers), map(ids.key, respondents))
    keys = [row if pair[1] is None else pair for row, pair in enumerate(pairs)]
    return np.array([number_of.setdefault(key, len(number_of)) for key in keys])


def answers(answer: np.ndarray, metres: np.ndarray, screen: np.ndarray, counts: np.ndarray) -> Answers:
    """Join rows into answers. `screen` is 1, 0 or NaN a row; often only one row of an answer has what it asks about."""

    def any_row(mask: np.ndarray) -> np.ndarray:
        return np.bincount(answer, mask) > 0

    most = np.zeros(answer.max() + 1)
    np.fmax.at(most, answer, counts)
    usable = any_row(metres >= 0) & ~any_row(metres < 0) & (most > 0)
    return Answers(
        np.unique(answer, return_index=True)[1],
        np.where(usable, np.bincount(answer, np.nan_to_num(metres)), np.nan),
        any_row(screen == 1) & ~any_row(screen == 0),
        most,
    )


def percentiles(retailer: np.ndarray, metres: np.ndarray, percentile: float | np.ndarray) -> np.ndarray:
    """Of each retailer's trips, by linear interpolation. Retailers are numbered from 0, and each has a trip."""
    counts = np.bincount(retailer)
    position = np.cumsum(counts) - counts + (counts - 1) * percentile / 100
    return np.interp(position, np.arange(len(metres)), metres[np.lexsort((metres, retailer))])


def counted_percentiles(retailer: np.ndarray, metres: np.ndarray, counts: np.ndarray, percentile: float) -> np.ndarray:
    """As `percentiles` would be with each trip repeated: the mean of the sorted lengths over one customer's width."""
    order, totals = np.lexsort((metres, retailer)), np.bincount(retailer, counts)
    width = np.ones(len(totals))
    np.minimum.at(width, retailer, counts)
    start = np.cumsum(totals) - totals + (totals - width) * percentile / 100
    customers, travelled = (np.append(0, np.cumsum(each[order])) for each in (counts, counts * metres))
    return ((np.interp(start + width, customers, travelled) - np.interp(start, customers, travelled)) / width).round(3)


def statistics(retailer: np.ndarray, metres: np.ndarray, counts: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """`counts` says how many customers made each trip."""
    totals, weights = np.bincount(retailer, counts), 1 if counts is None else counts
    mean = np.bincount(retailer, weights * metres) / totals
    squares = np.bincount(retailer, weights * (metres - mean[retailer]) ** 2)
    return {
        "n_trips": whole_if_possible(totals),
        "mean_m": mean,
        "sd_m": np.sqrt(squares / np.where(totals > 1, totals - 1, np.nan)),
        "p85_m": percentiles(retailer, metres, RADIUS_PERCENTILE)
        if counts is None
        else counted_percentiles(retailer, metres, counts, RADIUS_PERCENTILE),
    }


def whole_if_possible(counts: np.ndarray) -> np.ndarray:
    return counts if (counts % 1).any() else counts.astype(np.int64)
