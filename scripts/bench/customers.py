"""Cities in which every retailer's reach is known, and surveys drawn from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from foodhierarchy_plugin.core.constants import METRES_A_DEGREE
from foodhierarchy_plugin.core.survey import sites
from scripts.bench.harness import SHARED_DATA
from scripts.bench.markets import Market

FOLDER = SHARED_DATA / "customers"
TRIPS = 21
_Z_85 = 1.0364
_GRID, _NEAR_M = 24, 3000


@dataclass
class City:
    columns: dict[str, np.ndarray]
    xy: np.ndarray
    reach: np.ndarray
    trips_to: Callable[[int, np.random.Generator], np.ndarray]
    cells: np.ndarray

    def by_type(self, random: np.random.Generator, count: int) -> np.ndarray:
        """As `choosesurveysites` draws them."""
        areas, order = sites.blocks(self.xy, count), random.permutation(len(self.xy))
        return sites.spread(self.columns["type"].astype(str), areas, order, count, even=True)

    def survey(self, rows: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return np.repeat(rows, TRIPS), np.concatenate([self.trips_to(row, random) for row in rows])

    def counts(self, reaches: np.ndarray) -> np.ndarray:
        """In straight lines, by cell and column of `reaches`."""
        return np.array(
            [(reaches >= metres[:, None]).sum(axis=0) for metres in cdist(self.cells, self.xy).astype("f4")]
        )


def reviews() -> City:
    """Real trips, from Yelp's data as prepared in YijunSu/LBSN_Dataset."""
    table = pd.read_csv(FOLDER / "reviews_phoenix.csv")
    groups = pd.read_csv(FOLDER / "reviews_phoenix_trips.csv").groupby("id")["dist_m"]
    trips = [groups.get_group(own).to_numpy(float) for own in table["id"]]
    reach = np.array([np.percentile(own, 85) for own in trips])
    return _real(table, reach, lambda row, random: random.choice(trips[row], TRIPS, replace=False))


def stores() -> City:
    """SafeGraph's real median distances, from Colorado State University's AREC 330. The trips are simulated."""
    table = pd.read_csv(FOLDER / "stores_phoenix.csv")
    medians = pd.read_csv(FOLDER / "stores_phoenix_medians.csv").set_index("id")["median_m"][table["id"]].to_numpy()
    return _real(table, medians * np.exp(_Z_85), lambda row, random: medians[row] * random.lognormal(0, 1, TRIPS))


def simulated(market: Market) -> City:
    """With trips like those of `sampledata`."""
    reach = market.radii[market.level]

    def trips_to(row: int, random: np.random.Generator) -> np.ndarray:
        return reach[row] * random.lognormal(0, 0.12) * random.lognormal(-0.75 * _Z_85, 0.75, TRIPS)

    return City(market.columns, market.xy, reach, trips_to, market.cells[:: len(market.cells) // 300 | 1])


def _real(table: pd.DataFrame, reach: np.ndarray, trips_to: Callable[[int, np.random.Generator], np.ndarray]) -> City:
    degrees = table[["longitude", "latitude"]].to_numpy()
    xy = (degrees - degrees.mean(axis=0)) * [np.cos(np.radians(degrees[:, 1].mean())), 1] * METRES_A_DEGREE
    names = table.columns.difference(["id", "longitude", "latitude"])
    columns = {name: table[name].to_numpy(object if name == "type" else float) for name in names}
    cells = np.stack(np.meshgrid(*np.linspace(xy.min(axis=0), xy.max(axis=0), _GRID).T), axis=-1).reshape(-1, 2)
    return City(columns, xy, reach, trips_to, cells[cdist(cells, xy).min(axis=1) < _NEAR_M])
