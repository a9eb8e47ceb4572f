"""From the classifiers' mean probabilities to the city's probabilities, and from those to one level each."""

from __future__ import annotations

from typing import TypedDict

import numpy as np
from scipy.special import softmax

_FLOOR = 1e-4
_SWEEPS = 30


class Decision(TypedDict):
    """The probabilities are softmax(scores @ slopes + intercepts); the level has the largest probability + offset."""

    weights: list[float]
    """Of the classifiers, in the scores."""
    slopes: list[list[float]]
    intercepts: list[float]
    offsets: list[float]


def uncorrected(level_count: int) -> Decision:
    zeros = [0.0] * level_count
    return Decision(weights=[1.0] * 3, slopes=np.eye(level_count).tolist(), intercepts=zeros, offsets=zeros)


def scores_of(votes: np.ndarray, weights: list[float] | None = None) -> np.ndarray:
    """Centred logarithms of the mean of probabilities given by classifier, row and level."""
    logs = np.log(np.maximum(np.average(votes, axis=0, weights=weights), _FLOOR))
    return logs - logs.mean(axis=1, keepdims=True)


def decide(decision: Decision, votes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's level, counted from 0, and its probabilities."""
    scores = scores_of(votes, decision["weights"])
    probabilities = softmax(scores @ np.array(decision["slopes"]) + decision["intercepts"], axis=1)
    return (probabilities + decision["offsets"]).argmax(axis=1), probabilities


def matching(votes: np.ndarray, weights: list[float], slopes: np.ndarray, shares: np.ndarray) -> Decision:
    """The decision under which both the mean probabilities and the counts of these rows come to `shares`."""
    logits = scores_of(votes, weights) @ slopes
    intercepts = matching_intercepts(logits, shares)
    offsets = matching_offsets(softmax(logits + intercepts, axis=1), shares)
    return Decision(weights=weights, slopes=slopes.tolist(), intercepts=intercepts.tolist(), offsets=offsets.tolist())


def matching_intercepts(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    odds, factors = softmax(logits, axis=1), np.ones(len(shares))
    wanted = np.maximum(shares, 1e-9) / np.maximum(shares, 1e-9).sum()
    for _ in range(1000):
        step = wanted / (factors * ((1 / (odds @ factors)) @ odds) / len(odds))
        factors *= step
        if np.abs(step - 1).max() < 1e-5:
            break
    return np.log(factors / factors.max())


def matching_offsets(probabilities: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Of all ways to give each level its share, adding a constant a level makes the fewest expected mistakes.

    Rows with the same probabilities stay together, so the counts are the nearest that those allow.
    """
    count, level_count = probabilities.shape
    by_level = np.ascontiguousarray(probabilities.T)
    offsets, best, least_miss = np.zeros(level_count), np.zeros(level_count), np.inf
    for _ in range(_SWEEPS):
        for level in np.argsort(shares, kind="stable"):
            rivals = np.delete(by_level + offsets[:, None], level, axis=0).max(axis=0)
            needed, repeats = np.unique((rivals - by_level[level]).round(9), return_counts=True)
            taken = np.abs(np.append(0, repeats.cumsum()) - shares[level] * count).argmin()
            edges = np.concatenate([[needed[0] - 1e-3], needed, [needed[-1] + 1e-3]])
            offsets[level] = edges[taken : taken + 2].mean()
        counts = np.bincount((probabilities + offsets).argmax(axis=1), minlength=level_count)
        miss = np.abs(counts - shares * count).max()
        if miss < least_miss:
            best, least_miss = offsets.copy(), miss
        if miss < max(0.99, count * 1e-4):
            break
    return best
