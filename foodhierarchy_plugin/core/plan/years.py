"""Which retailers of a later year are those of an earlier one."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

# Two editions of a register or a map seldom put a shop on the very same spot.
SAME_NAME_METRES = 100
SAME_SPOT_METRES = 15


def earlier_rows(
    xy: np.ndarray,
    names: np.ndarray,
    healthy: np.ndarray,
    later_xy: np.ndarray,
    later_names: np.ndarray,
    later_healthy: np.ndarray,
) -> np.ndarray:
    """For each later retailer its earlier row, or -1. `names` are codes, with -1 for none.

    Namesakes near each other pair first, the nearest first, and then any two on one spot: a shop that changed hands.
    Among either, those that are both healthy or both not go first.
    """
    rows, later_rows = (np.flatnonzero(~np.isnan(points[:, 0])) for points in (xy, later_xy))
    pairs = KDTree(xy[rows]).sparse_distance_matrix(
        KDTree(later_xy[later_rows]), SAME_NAME_METRES, output_type="ndarray"
    )
    old, new, metres = rows[pairs["i"]], later_rows[pairs["j"]], pairs["v"].round(3)
    namesakes = (names[old] == later_names[new]) & (names[old] >= 0)
    order = np.lexsort((*xy[old].T, *later_xy[new].T, metres, healthy[old] != later_healthy[new], ~namesakes))
    order = order[(namesakes | (metres <= SAME_SPOT_METRES))[order]]
    earlier, taken = [-1] * len(later_xy), set()
    for old_row, new_row in zip(old[order].tolist(), new[order].tolist()):
        if earlier[new_row] < 0 and old_row not in taken:
            earlier[new_row] = old_row
            taken.add(old_row)
    return np.array(earlier, dtype=np.int64)
