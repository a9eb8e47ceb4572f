"""Turns feeds into a run's timetable, and refuses what would silently give a walk."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

import numpy as np

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.travel.roads import snapping
from foodhierarchy_plugin.core.travel.roads import store as graphs
from foodhierarchy_plugin.core.travel.transit import selection, store
from foodhierarchy_plugin.core.travel.transit.feed import REMEDY, Feed, day_text
from foodhierarchy_plugin.core.travel.transit.selection import PlacedFeed
from foodhierarchy_plugin.core.travel.transit.service import Service, same_weekday, typical_morning
from foodhierarchy_plugin.core.travel.transit.timetable import Loaded, Timetable
from foodhierarchy_plugin.core.travel.travel import Travel

MOST_FLAWED_SHARE = 0.05
# Further from the roads' extent, a vehicle passes its stops by: nobody would go out there to change.
FURTHEST_STOP_METRES = 50_000


def stop_degrees(paths: list[str], cache: str) -> list[np.ndarray]:
    """The longitudes and latitudes of each feed's stops, for QGIS to project."""
    found = []
    for name, feed in store.feeds(paths, cache):
        if feed.flawed_share > MOST_FLAWED_SHARE:
            raise InputError(f"{_flaws(name, feed)} {REMEDY}")
        found.append(feed.stop_degrees)
    return found


def load(
    paths: list[str],
    cache: str,
    stop_xy: list[np.ndarray],
    travel: Travel,
    start: str | None,
    window: int,
    max_walk: float,
    or_same_weekday: bool = False,
) -> Loaded:
    """`start` is a local date and time in ISO form. Without it, a typical weekday morning is taken.

    With `or_same_weekday`, feeds of another period take that weekday and time in a typical week of their own.
    """
    graph, feeds, warnings = graphs.held(travel.graph, travel.edges), [], []
    low, high = graph.corners + np.array([[-1], [1]]) * FURTHEST_STOP_METRES
    for (name, feed), xy in zip(store.feeds(paths, cache), stop_xy):
        xy = np.where(((low <= xy) & (xy <= high)).all(axis=1)[:, None], xy, np.nan)
        stops = snapping.snap(graph, xy, travel.tolerance)
        feeds.append(PlacedFeed(name, feed, xy, stops.on_road & (stops.leg <= max_walk)))
        if not feeds[-1].local_trips().any():
            raise _elsewhere(name, feed)
        if len(feed.flaws):
            warnings.append(f"{_flaws(name, feed)} Those trips or stops are left out.")
        if feed.on_demand_count:
            warnings.append(f"“{name}” has {words.counted(feed.on_demand_count, 'trip')} on demand, left out.")

    services = [Service(placed) for placed in feeds]
    when = datetime.fromisoformat(start) if start else typical_morning(services)
    if or_same_weekday and not all(service.covers(when.toordinal()) for service in services):
        when = same_weekday(services, when)
    timetable, sources = selection.select(feeds, when, window, max_walk)
    # A trip that leaves after the window still carries those who set out late in it.
    span, day = window + 60, when.toordinal()
    uses = [_Use.of(timetable, sources, number, placed, span) for number, placed in enumerate(feeds)]
    idle = [service for service, use in zip(services, uses) if not use.trips]
    dayless = [service for service in idle if day not in service.days]
    if len(dayless) == len(feeds) or not all(service.covers(day) for service in dayless):
        covered = " ".join(service.dates_text(day) for service in dayless)
        raise InputError(f"There is no service on {day_text(day)}. {covered} Choose another WHEN or another feed.")
    for service in idle:
        warnings.append(
            f"No trip of “{service.name}” leaves within {span} minutes of {when:%H:%M} on {day_text(day)}"
            f"{', so these are trips on foot' if len(idle) == len(feeds) else ''}. {service.hours_text(day)}"
        )
    summary = (
        f"Trips leave over {words.counted(window, 'minute')} from {when:%H:%M} on {day_text(day)}"
        f"{'' if start else ', a typical day of the timetable (WHEN sets another)'}. "
        f"In the {span} minutes from then they can use {', and '.join(use.text for use in uses)}."
    )
    return Loaded(timetable, summary, warnings)


class _Use(NamedTuple):
    trips: int
    text: str

    @classmethod
    def of(cls, timetable: Timetable, sources: np.ndarray, number: int, placed: PlacedFeed, minutes: int) -> _Use:
        rows = np.flatnonzero((sources[timetable.stop, 0] == number) & (timetable.departure < 60 * minutes))
        stops = sources[timetable.stop[rows], 1]
        on_road = placed.on_road[stops]
        trips, near, beyond = (
            len(np.unique(ids)) for ids in (timetable.trip[rows[on_road]], stops[on_road], stops[~on_road])
        )
        text = f"{words.counted(trips, 'trip')} and {words.counted(near, 'stop')} of “{placed.name}”"
        return cls(trips, f"{text} ({beyond:,} more stops lie beyond the roads)" if beyond else text)


def _flaws(name: str, feed: Feed) -> str:
    share = words.percent(feed.flawed_share)
    return f"stop_times.txt of “{name}” breaks the GTFS specification in {share} of its trips. {' '.join(feed.flaws)}"


def _elsewhere(name: str, feed: Feed) -> InputError:
    degrees = feed.stop_degrees[np.unique(feed.stop)]
    (west, south), (east, north) = np.nanmin(degrees, axis=0), np.nanmax(degrees, axis=0)
    return InputError(
        f"No stop of “{name}” is within a walk of the roads. Its stops lie between longitudes {west:.3f} and "
        f"{east:.3f}, and latitudes {south:.3f} and {north:.3f}. Use a feed for this place, and check the roads' CRS."
    )
