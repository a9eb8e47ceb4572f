"""Importing this loads the kernels, or compiles them the first time, while QGIS is still reading layers."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core.network import segments, ties
from foodhierarchy_plugin.core.network.coverage import Coverage
from foodhierarchy_plugin.core.network.graph import Graph

_one_road = Graph(
    link_nodes=np.array([[0, 1]]),
    link_length=np.ones(1),
    link_pace=np.ones((1, 2)),
    first_arc=np.arange(3),
    arc_origin=np.array([1, 0]),
    arc_cost=np.ones(2),
    index=segments.index_of(np.array([[0.0, 0.0, 1.0, 0.0]])),
    segment_link=np.array([0]),
    segment_span=np.array([[0.0, 1.0]]),
    leg_pace=1.0,
    piece_count=1,
    largest_piece_share=1.0,
    unjoined_piece_count=0,
    unjoined_share=0.0,
)
_point = ties.tie(_one_road, np.zeros((1, 2)), 1.0)
Coverage(_one_road, _point).sums(_point, np.ones(1), np.ones((1, 1)))
Coverage(_one_road, _point).nearest(_point)
