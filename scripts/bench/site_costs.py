"""Replaces a file of the arguments of `core.plan.sites.choose` with the same problem as a cost matrix."""

from __future__ import annotations

import sys

import numpy as np

from foodhierarchy_plugin.core.network import store
from foodhierarchy_plugin.core.plan.reach import Reach

given = dict(np.load(sys.argv[1]))
store.load(str(given["graph"]))
reach = Reach(str(given["graph"]), float(given["tolerance"]), given["xy"])
candidates, radius = reach.tie(given["candidates_xy"]), given["service_limit"]
costs = np.full((len(given["xy"]), len(candidates.link)), np.inf, dtype=np.float32)
for rows, columns, metres in reach.coverage.pairs(candidates, np.full(costs.shape[1], radius)):
    costs[rows, columns] = metres
np.savez(sys.argv[1], costs=costs, weights=given["people"], radius=radius, count=given["count"])
