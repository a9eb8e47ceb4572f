"""A small simulated town in which `size` and `type` decide the level, and the other fields are noise."""

import numpy as np

from tests.support import layer, run

FIELDS = ["size", "type", "chain", "noise", "district"]


class Town:
    def __init__(self, shares=(0.8, 0.12, 0.08), each=20, count=600, seed=0, noise=0.25):
        random = np.random.default_rng(seed)
        size, kind = random.normal(size=count), random.choice(["cafe", "bakery", "market"], count)
        score = size + 1.5 * (kind == "market") + random.normal(0, noise, count)
        self.level = np.searchsorted(np.quantile(score, np.cumsum(shares)[:-1]), score) + 1
        self.ids = np.arange(count) + 100
        self.surveyed = np.concatenate([np.flatnonzero(self.level == n + 1)[:each] for n in range(len(shares))])
        self.xy = [tuple(point) for point in random.uniform(0, 5000, (count, 2)) + np.array([490_000, 5_450_000])]
        self.radii = ",".join(str(500 * 3**n) for n in range(len(shares)))
        self.columns = {
            "id": self.ids,
            "size": np.exp(4 + size),
            "type": kind,
            "chain": random.choice(["yes", "no"], count),
            "noise": [None if value > 0.9 else value for value in random.random(count)],
            "district": random.choice(["north", "south", "east", "n/a"], count),
        }

    def retailers(self, **changed):
        columns = {name: cells for name, cells in {**self.columns, **changed}.items() if cells is not None}
        return layer(self.xy, title="retailers", **columns)

    def labels(self, rows=None, names=None):
        rows = self.surveyed if rows is None else rows
        levels = [names[level - 1] for level in self.level[rows]] if names else self.level[rows]
        return layer(title="labels", id=self.ids[rows], hier_level=levels)

    def classify(self, **changed):
        given = {"INPUT": self.retailers(), "FIELDS": FIELDS, "TRAINING": self.labels(), "RADII": self.radii}
        return run("classifyretailers", **{**given, **changed})
