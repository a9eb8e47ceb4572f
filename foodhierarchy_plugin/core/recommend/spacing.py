"""How far each business's nearest outlet is."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

SAME_SPOT_M = 5.0
"""Outlets this close are held out together, since one may be a second record of the other."""


def metres_to(
    xy: np.ndarray, outlets: np.ndarray, business: np.ndarray, count: int, left_out: sparse.csr_matrix | None = None
) -> np.ndarray:
    """By (place, business), with NaN where there is none. `left_out` marks the outlets that a place must not see."""
    result = np.full((len(xy), count), np.nan)
    placed = ~np.isnan(xy[:, 0])
    for code in range(count):
        members = np.flatnonzero((business == code) & ~np.isnan(outlets[:, 0]))
        tree = cKDTree(outlets[members])
        result[placed, code] = tree.query(xy[placed])[0]
        if left_out is not None and (marks := left_out[:, members]).nnz:
            rows = np.flatnonzero(marks.getnnz(axis=1))
            metres, found = tree.query(xy[rows], k=int(marks.getnnz(axis=1).max()) + 1)
            hidden = marks[rows[:, None], np.minimum(found, len(members) - 1)].toarray()
            result[rows, code] = np.where(hidden, np.inf, metres).min(axis=1)
    return np.where(np.isinf(result), np.nan, result)


def same_spot(xy: np.ndarray, outlets: np.ndarray) -> sparse.csr_matrix:
    """Marks by (place, outlet)."""
    rows, columns = (np.flatnonzero(~np.isnan(points[:, 0])) for points in (xy, outlets))
    found = cKDTree(xy[rows]).sparse_distance_matrix(cKDTree(outlets[columns]), SAME_SPOT_M, output_type="ndarray")
    marks = (np.ones(len(found), bool), (rows[found["i"]], columns[found["j"]]))
    return sparse.csr_matrix(marks, (len(xy), len(outlets)))
