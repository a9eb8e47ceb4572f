"""How well levels agree with the truth."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

from foodhierarchy_plugin.core.constants import Z_95


class Scores(TypedDict):
    confusion: np.ndarray
    """Counts by true level and by level given."""
    accuracy: float
    interval: tuple[float, float]
    """Wilson's 95% interval of the accuracy."""
    baseline: float
    """The accuracy of always naming the most common level."""
    balanced_accuracy: float
    recall: np.ndarray
    precision: np.ndarray
    kappa: float


def score(truth: np.ndarray, given: np.ndarray, level_count: int) -> Scores:
    """Levels are counted from 0. What is undefined, such as the recall of a level that is absent, is NaN."""
    confusion = np.bincount(truth * level_count + given, minlength=level_count**2).reshape(level_count, level_count)
    count, in_truth, in_given = len(truth), confusion.sum(axis=1), confusion.sum(axis=0)
    accuracy, by_chance = np.trace(confusion) / count, (in_truth / count) @ (in_given / count)
    with np.errstate(invalid="ignore", divide="ignore"):
        recall, precision = np.diag(confusion) / in_truth, np.diag(confusion) / in_given
        kappa = (accuracy - by_chance) / (1 - by_chance)
    pull = Z_95**2 / count
    middle = (accuracy + pull / 2) / (1 + pull)
    half_width = np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4) / (1 + pull)
    return Scores(
        confusion=confusion,
        accuracy=float(accuracy),
        interval=(max(float(middle - half_width), 0), min(float(middle + half_width), 1)),
        baseline=float(in_truth.max() / count),
        balanced_accuracy=float(np.nanmean(recall)),
        recall=recall,
        precision=precision,
        kappa=float(kappa),
    )
