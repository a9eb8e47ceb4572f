"""How unevenly access is spread."""

from __future__ import annotations

import numpy as np


def lorenz(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Cumulative shares of weight and of value, from the worst served up. NaN is left out."""
    weights = np.ones(len(values)) if weights is None else weights
    rows = np.flatnonzero(~np.isnan(values) & (weights > 0))
    rows = rows[np.argsort(values[rows])]
    people, access = np.cumsum(np.r_[0, weights[rows]]), np.cumsum(np.r_[0, (values * weights)[rows]])
    if not access[-1]:  # where nobody has anything, all are equal
        return np.array([0.0, 1.0]), np.array([0.0, 1.0])
    return people / people[-1], access / access[-1]


def gini(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    people, access = lorenz(values, weights)
    return max(0.0, float(1 - (np.diff(people) * (access[1:] + access[:-1])).sum()))
