"""Numbers that several methods share."""

MILE_M = 1609.344
METRES_A_DEGREE = 111_195
METRES_A_MINUTE_AT_1_KMH = 1000 / 60

Z_95 = 1.959964
"""The standard errors on each side of a 95% interval."""

RADIUS_PERCENTILE = 85
"""Of the trips that a radius covers, as Chen et al. have it."""

SPEEDS_KMH = {"walk": 4, "bike": 10, "ebike": 12, "bus": 15, "metro": 30, "car": 30, "taxi": 30}
"""Those of Chen et al., and 30 for car and taxi, for which they print none."""

SAME_VERTEX_METRES = 1e-6
"""Reprojection leaves noise on road vertices that were meant to be the same."""
