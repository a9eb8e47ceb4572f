"""The default speeds: the paper's, and 30 km/h for car and taxi, for which it prints none."""

SPEEDS_KMH = {"walk": 4, "bike": 10, "ebike": 12, "bus": 15, "metro": 30, "car": 30, "taxi": 30}
