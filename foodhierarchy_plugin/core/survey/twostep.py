"""TwoStep clustering: merge by log-likelihood distance, then choose the count by BIC and the jump in distance."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

MOST_CLUSTERS = 15
_MOST_SUBCLUSTERS = 500
_SMALL_BIC_CHANGE = 0.04
_CLEAR_LEAD = 1.15


class Clustering(TypedDict):
    labels: np.ndarray
    chosen: int
    """The count that the method itself picks, even if another was asked for."""
    bic: np.ndarray
    """For one cluster, two, and so on."""


def cluster(rows: np.ndarray, count: int | None = None) -> Clustering:
    spread = rows.std(axis=0, ddof=1) if len(rows) > 1 else np.ones(rows.shape[1])
    scaled = (rows - rows.mean(axis=0)) / np.where(spread > 1e-9 * np.abs(rows).max(axis=0), spread, np.inf)
    # A cluster is its count, sums and sums of squares, so that merging is adding.
    singles = np.column_stack([np.ones(len(rows)), scaled, scaled**2])
    solutions, gaps = _merge(np.array([singles[members].sum(axis=0) for members in _subclusters(scaled)]))
    counts = range(1, min(MOST_CLUSTERS, len(solutions)) + 1)
    bic = np.array([-2 * _score(solutions[j]).sum() + j * 2 * rows.shape[1] * np.log(len(rows)) for j in counts])
    chosen = _choose(bic, gaps)
    clusters = solutions[min(count or chosen, len(solutions))]
    nearest = np.argmin([_distance(one, singles) for one in clusters], axis=0)
    return {"labels": np.unique(nearest, return_inverse=True)[1], "chosen": chosen, "bic": bic}


def _score(clusters: np.ndarray) -> np.ndarray:
    size = clusters[..., :1]
    means, mean_squares = np.split(clusters[..., 1:] / size, 2, axis=-1)
    return -0.5 * (size * np.log1p(mean_squares - means**2)).sum(axis=-1)


def _distance(one: np.ndarray, others: np.ndarray) -> np.ndarray:
    return _score(one) + _score(others) - _score(one + others)


def _subclusters(scaled: np.ndarray) -> list[np.ndarray]:
    """Each row alone, or in a large survey tight groups, made by halving the most scattered one again and again."""
    if len(scaled) <= _MOST_SUBCLUSTERS:
        return list(np.arange(len(scaled))[:, None])
    groups, scatter = [np.arange(len(scaled))], [1.0]
    while len(groups) < _MOST_SUBCLUSTERS and max(scatter) > 1e-12:
        widest = int(np.argmax(scatter))
        members, _ = groups.pop(widest), scatter.pop(widest)
        along = scaled[members, scaled[members].var(axis=0).argmax()]
        for half in filter(len, (members[along <= along.mean()], members[along > along.mean()])):
            groups.append(half)
            scatter.append(len(half) * scaled[half].var(axis=0).sum())
    return groups


def _merge(clusters: np.ndarray) -> tuple[dict[int, np.ndarray], dict[int, float]]:
    """At each count of clusters, those clusters and the smallest distance between two of them."""
    alive = np.ones(len(clusters), dtype=bool)
    distances = np.array([_distance(one, clusters) for one in clusters])
    np.fill_diagonal(distances, np.inf)
    solutions, gaps = {len(clusters): clusters.copy()}, {}
    for count in range(len(clusters), 1, -1):
        kept, gone = divmod(int(distances.argmin()), len(clusters))
        gaps[count] = distances[kept, gone]
        clusters[kept] += clusters[gone]
        alive[gone] = False
        distances[kept] = distances[:, kept] = np.where(alive, _distance(clusters[kept], clusters), np.inf)
        distances[gone] = distances[:, gone] = distances[kept, kept] = np.inf
        solutions[count - 1] = clusters[alive]
    return solutions, gaps


def _choose(bic: np.ndarray, gaps: dict[int, float]) -> int:
    change = bic[:-1] - bic[1:]
    if not len(change) or change[0] <= 0:
        return 1
    small = np.flatnonzero(change / change[0] < _SMALL_BIC_CHANGE)
    most = small[0] + 1 if len(small) else len(bic)
    jumps = {j: gaps[j] / max(gaps[j + 1], 1e-12) for j in range(2, most + 1) if j + 1 in gaps}
    if len(jumps) < 2:
        return 2
    best, second = sorted(jumps, key=jumps.__getitem__, reverse=True)[:2]
    return best if jumps[best] > _CLEAR_LEAD * jumps[second] else max(best, second)
