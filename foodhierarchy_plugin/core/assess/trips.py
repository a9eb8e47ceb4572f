"""Who has no shop in reach. An answer is 1, 0, or NaN for a home that cannot be measured."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core.assess.study import BUS, DRIVE, NO_CAR, OVERALL, WALK, Study, Tally
from foodhierarchy_plugin.core.plan import counting
from foodhierarchy_plugin.core.plan.low_access import both
from foodhierarchy_plugin.core.travel.router import SLACK
from foodhierarchy_plugin.core.travel.routers import router_for
from foodhierarchy_plugin.core.travel.travel import Travel

Answers = dict[str, dict[str, np.ndarray]]
"""Who is out of reach: by case, and then by mode."""


class Trips:
    """From the homes to the shops by one way of travelling."""

    def __init__(self, study: Study, travel: Travel) -> None:
        self._study, self._xy = study, study.people.xy
        self.router = router_for(travel, self._xy, study.shops_xy)

    def out_of_reach(self, counted: np.ndarray, *limits: float) -> list[np.ndarray]:
        """All shops have the same limit, so one search for the nearest answers every limit."""
        nearest, answers = self.router.nearest(counted, max(limits)), []
        for limit in limits:
            has_one = np.where(np.isnan(nearest), np.nan, nearest <= limit + SLACK)[:, None]
            answers.append(
                1 - counting.judged(has_one, self.router, self._xy, self._study.supply(counted, limit))[:, 0]
            )
        return answers


def without_car(out: dict[str, np.ndarray]) -> np.ndarray:
    """They walk or take the bus. Where the roads are not for walking, the one mode that they serve stands in."""
    return both(out[WALK], out[BUS]) if BUS in out else next(iter(out.values()))


def parts(study: Study, out: dict[str, np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For those without a car and those with one: their share of each area, and their answer at each home."""
    if study.no_car is None:
        return [(np.ones(len(study.middles)), without_car(out))]
    # With no roads for driving, those who have a car are not measured.
    return [(study.no_car, without_car(out)), (1 - study.no_car, out.get(DRIVE, np.full_like(out[WALK], np.nan)))]


def overall(study: Study, out: dict[str, np.ndarray]) -> np.ndarray:
    """The share of each home's people who are out of reach as they travel."""
    return np.sum([share[study.people.area] * (answer == 1) for share, answer in parts(study, out)], axis=0)


def tallies(study: Study, out: dict[str, np.ndarray]) -> dict[str, Tally]:
    def tally(answer: np.ndarray) -> Tally:
        return Tally(study.people.per_area(answer == 1), study.people.per_area(~np.isnan(answer)))

    own = [tally(answer).among(share) for share, answer in parts(study, out)]
    together = Tally(np.sum([each.out for each in own], axis=0), np.sum([each.measured for each in own], axis=0))
    return {**{mode: tally(answer) for mode, answer in out.items()}, NO_CAR: own[0], OVERALL: together}
