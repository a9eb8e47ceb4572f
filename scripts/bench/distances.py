"""The recommendation's distances as a matrix, to set beside other tools. The plugin reduces each block at once."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from foodhierarchy_plugin.core.recommend.distances import BLOCK, Columns, Space
from foodhierarchy_plugin.core.threads import in_threads, slices


def distance_matrix(
    sites: Columns, outlets: Columns, metric: str = "gower", weights: Mapping[str, float] | None = None
) -> np.ndarray:
    space = Space(outlets, metric, weights)
    rows = space.encode(sites)
    result = np.empty((len(rows), space.count))

    in_threads(lambda block: space.distances(rows[block], result[block]), slices(len(rows), 4 * BLOCK))
    return result
