"""The people of each area, as weighted points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foodhierarchy_plugin.core.plan.samples import Samples

# For a point, a metre of street and a square metre of footprint: the most people that it holds as a mean over an
# area, the same among tower blocks, and the square metres of ground that it stands for. 0.15 is five floors.
_ROOM = {"point": (50, 300, 10_000), "m": (2, 10, 50), "m2": (0.15, 0.5, 1)}
# Crowded homes on less of an area's ground than this are more likely the few that were mapped than towers.
_TOWERS_COVER = 0.05
_MOST_PEOPLE_A_DWELLING = 10


@dataclass
class People:
    """Every area has at least one point, and the shares of its points add up to 1."""

    population: np.ndarray
    xy: np.ndarray
    area: np.ndarray
    share: np.ndarray

    @property
    def count(self) -> np.ndarray:
        return self.share * self.population[self.area]

    def per_area(self, at_points: np.ndarray) -> np.ndarray:
        """The sum over each area's people. Dividing last makes “all of them” exactly the population."""
        return np.bincount(self.area, self.share * at_points) / np.bincount(self.area, self.share) * self.population

    def any_in_area(self, at_points: np.ndarray) -> np.ndarray:
        return np.bincount(self.area, at_points) > 0

    def mean(self, at_points: np.ndarray) -> np.ndarray:
        """For each area, over the points that have a value; NaN if none has."""
        known = ~np.isnan(at_points)
        shares = np.bincount(self.area, self.share * known)
        return np.bincount(self.area, np.where(known, self.share * at_points, 0)) / np.where(shares, shares, np.nan)


def can_hold(
    population: np.ndarray, ground_m2: np.ndarray, unit: str, sizes: np.ndarray, dwellings: np.ndarray | None
) -> np.ndarray:
    """Whether each area's homes, of so many points, m or m2, have room for its people. Their dwellings may vouch."""
    usual, in_towers, ground_of_one = _ROOM[unit]
    room = sizes * np.where(sizes * ground_of_one >= _TOWERS_COVER * ground_m2, in_towers, usual)
    return population <= (room if dwellings is None else np.maximum(room, dwellings * _MOST_PEOPLE_A_DWELLING))


def shared_out(found: Samples, middles: np.ndarray) -> Samples:
    """With sizes that add up to 1 for each shape. A shape that has no point gets its middle."""
    rest = np.setdiff1d(np.arange(len(middles)), found.shape)
    xy, shape, size = joined(found, Samples(middles[rest], rest, np.ones(len(rest))))
    return Samples(xy, shape, size / np.bincount(shape, size)[shape])


def joined(*parts: Samples) -> Samples:
    return Samples(*map(np.concatenate, zip(*parts)))
