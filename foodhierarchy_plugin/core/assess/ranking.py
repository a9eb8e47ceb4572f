"""The order of the areas, and which are the worst."""

from __future__ import annotations

import math

import numpy as np

from foodhierarchy_plugin.core.assess.study import DAY, OVERALL, SCALES, Findings

_MOST_WORST = 10


def ranks(out: np.ndarray, out_locally: np.ndarray, minutes: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """1 has the most people out of reach. Ties go by the local mode, the longer trip and the place, never the row."""
    keys = [*middles.round(1).T, *(-np.nan_to_num(column).round(4) for column in (minutes, out_locally, out))]
    return np.argsort(np.lexsort(keys)) + 1


def worst_count(areas: int) -> int:
    """Ten, or a third of the areas if that is fewer."""
    return min(_MOST_WORST, math.ceil(areas / 3))


def among_worst(found: Findings, case: str = DAY) -> np.ndarray:
    rank = found.ranks[case]
    return (rank <= worst_count(len(rank))) & (found.tallies[case][OVERALL].out >= 0.5)


def worst(found: Findings) -> np.ndarray:
    """Their rows, in order."""
    return np.argsort(found.ranks[DAY])[: among_worst(found).sum()]


def always_worst(found: Findings) -> np.ndarray:
    """Which areas are among the worst with smaller and with larger limits too."""
    return np.all([among_worst(found, case) for case in SCALES], axis=0)
