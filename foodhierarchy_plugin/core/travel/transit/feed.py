"""One GTFS feed as arrays. Ids are row numbers, days are ordinals, and times are seconds of the service day."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

REMEDY = "Correct it, or ask the agency for a valid feed."
DAY_SECONDS = 24 * 3600
ANY = -1
"""In a transfer, for no particular route or trip."""
WALK, FORBIDDEN = -1, 10**6
"""In place of a transfer's seconds: as long as the walk takes, and not at all."""
BOARDING_SECONDS = 61
"""Boarding needs over a minute at the stop, as in R5."""


@dataclass
class Feed:
    zone: str
    """The time zone of the stop times."""
    stop_degrees: np.ndarray
    """NaN for a stop that has no position."""
    stop_station: np.ndarray
    """The parent station, or else the stop itself."""
    stop_zone: np.ndarray
    trip_id: np.ndarray
    trip_route: np.ndarray
    trip_service: np.ndarray
    trip: np.ndarray
    """This and the next five are the stop times, trip by trip and in order."""
    stop: np.ndarray
    arrival: np.ndarray
    departure: np.ndarray
    boards: np.ndarray
    alights: np.ndarray
    weeks: np.ndarray
    """Rows of service, first day, last day, and 0 or 1 for each weekday from Monday."""
    exceptions: np.ndarray
    """Rows of service, day, and 1 if it runs or 0 if not."""
    frequencies: np.ndarray
    """Rows of trip, start, end and headway."""
    transfers: np.ndarray
    """Rows of stop, route and trip from, the same three to, and seconds. A later row overrules an earlier one."""
    flaws: np.ndarray
    """A phrase for each way in which the feed breaks the specification."""
    flawed_share: float
    """Of its trips."""
    on_demand_count: int
    """Trips that are booked within an area or a span of time, and have no timetable."""

    def trips_on(self, day: int) -> np.ndarray:
        """Which trips run on a service day."""
        service, first, last = self.weeks[:, :3].T
        weekly = service[(first <= day) & (day <= last) & (self.weeks[:, 3 + weekday(day)] == 1)]
        changed, _, runs = self.exceptions[self.exceptions[:, 1] == day].T
        return np.isin(self.trip_service, np.union1d(np.setdiff1d(weekly, changed), changed[runs == 1]))

    def trips_by_day(self, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The days on which any of the `counted` trips run, and how many do."""
        service, first, last = self.weeks[:, :3].T
        changed, changed_day, runs = self.exceptions.T
        service_count = np.concatenate([self.trip_service, service, changed]).max() + 1
        sizes = np.bincount(self.trip_service[counted], minlength=service_count)
        bounds = np.concatenate([first, last, changed_day])
        days = np.arange(bounds.min(), bounds.max() + 2)
        counts, usually = np.zeros(len(days), dtype=int), np.zeros(len(changed), dtype=bool)
        for day_of_week, flags in enumerate(self.weeks[:, 3:].T):
            steps = np.bincount(first - days[0], sizes[service] * flags, len(days))
            steps -= np.bincount(last + 1 - days[0], sizes[service] * flags, len(days))
            counts += steps.cumsum().astype(int) * (weekday(days) == day_of_week)
        week_of = np.full(service_count, -1)
        week_of[service] = np.arange(len(service))
        known = np.flatnonzero(week_of[changed] >= 0)
        week, day = week_of[changed[known]], changed_day[known]
        usually[known] = (first[week] <= day) & (day <= last[week]) & (self.weeks[week, 3 + weekday(day)] == 1)
        np.add.at(counts, changed_day - days[0], sizes[changed] * (runs - usually))
        return days[counts > 0], counts[counts > 0]


def weekday(day: Any) -> Any:
    """Monday is 0."""
    return (day - 1) % 7


def day_text(day: int) -> str:
    return f"{date.fromordinal(day):%A} {date.fromordinal(day).isoformat()}"
