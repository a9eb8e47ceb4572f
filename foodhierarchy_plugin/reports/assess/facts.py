"""An assessment's findings, with the names and the words that tell them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.assess.study import BIKE, BUS, DAY, DRIVE, NO_CAR, OVERALL, WALK, Findings, Study, Tally

WAYS = {WALK: "on foot", BIKE: "by bicycle", BUS: "by public transport", DRIVE: "by car"}
SHOPS_LISTED = 10


@dataclass
class Group:
    name: str
    shares: np.ndarray
    """Of each area's people."""
    phrase: str = ""
    """For a sentence. Only groups that have one are shown where there is no room for all."""
    case: str = DAY
    has_no_car: bool = False


@dataclass
class Facts:
    study: Study
    found: Findings
    title: str
    unit: str
    """“people”, or “households” and the like."""
    is_any_food: bool
    kinds: str
    """The categories of shop that count, with their numbers."""
    groups: list[Group]
    area_names: np.ndarray
    shop_rows: np.ndarray
    """The counted shops, from the one that most people depend on."""
    shop_names: list[str]
    site_names: list[str]
    times: dict[str, datetime]
    with_hours: int
    speeds: dict[str, float]
    """Walking, walking slowly and cycling, in km/h."""
    has_homes: bool
    sources: dict[str, str]
    """The name of each input, by what it holds."""
    is_from_osm: bool
    credit: str
    made_with: str

    @property
    def food(self) -> str:
        return "a food shop" if self.is_any_food else "healthy food"

    @property
    def by_day(self) -> dict[str, Tally]:
        return self.found.tallies[DAY]

    @property
    def headline(self) -> Tally:
        return self.by_day[OVERALL]

    @property
    def local(self) -> str:
        """Such as “within 15 minutes on foot”."""
        return f"within {self.limit(self.study.local_mode)}"

    @property
    def manner(self) -> str:
        """How the people of the headline travel."""
        if self.study.no_car is not None and DRIVE in self.study.minutes:
            return "by their usual means of travel"
        return "without a car" if BUS in self.study.minutes else WAYS[self.study.local_mode]

    @property
    def walkers(self) -> str:
        """Those whom new shops are for."""
        return self.unit if self.study.no_car is None else f"{self.unit} without a car"

    @property
    def key_shops(self) -> np.ndarray:
        """The rows of those that the document lists."""
        return self.shop_rows[: min(SHOPS_LISTED, int((self.found.dependent >= 0.5).sum()))]

    def limit(self, mode: str) -> str:
        return f"{words.number(self.study.minutes[mode])} minutes {WAYS[mode]}"

    def count(self, people: float) -> str:
        return f"{words.people(people)} {self.unit}"

    def out_by_area(self, case: str, measure: str) -> np.ndarray:
        """The people out of reach; NaN where nobody was measured."""
        tally, population = self.found.tallies.get(case, {}).get(measure), self.study.people.population
        nothing = np.full(len(population), np.nan)
        return nothing if tally is None else np.where((tally.measured > 0) | (population == 0), tally.out, nothing)

    def of_group(self, group: Group, measure: str) -> Tally:
        if group.has_no_car and measure == OVERALL:
            return self.by_day[NO_CAR]
        return self.found.tallies[group.case][measure].among(group.shares)

    def proposal_order(self) -> list[int]:
        """From the one that helps most."""
        return sorted(range(len(self.found.gains)), key=lambda row: -round(self.found.gains[row].by_area.sum(), 4))

    def cost_per_gain(self) -> np.ndarray:
        gained = np.array([gain.by_area.sum() for gain in self.found.gains])
        return np.array([one.cost for one in self.study.proposals]) / np.where(gained >= 0.5, gained, np.nan)

    def gained_by(self, group: Group, row: int) -> float:
        gain = self.found.gains[row]
        return gain.no_car if group.has_no_car else float(gain.by_area @ group.shares)


def share(percent: float) -> str:
    if not np.isfinite(percent):
        return "–"
    if 0 < percent < 0.05:
        return "<0.1%"
    return f"{percent:.1f}%" if 0 < percent < 9.95 or 99.5 <= percent < 99.95 else f"{percent:.0f}%"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
