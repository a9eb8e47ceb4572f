"""From whole feeds to the timetable of one place and time."""

from __future__ import annotations

import itertools
import zoneinfo
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timezone, tzinfo

import numpy as np

from foodhierarchy_plugin.core import runs
from foodhierarchy_plugin.core.travel.transit.feed import ANY, DAY_SECONDS, WALK, Feed
from foodhierarchy_plugin.core.travel.transit.timetable import MOST_MINUTES, Timetable, check_size


@dataclass
class PlacedFeed:
    """A feed on the plane of a run."""

    name: str
    feed: Feed
    stop_xy: np.ndarray
    """NaN for a stop too far away to matter."""
    on_road: np.ndarray

    def local_trips(self) -> np.ndarray:
        """Which trips call at a stop on the roads."""
        return np.bincount(self.feed.trip[self.on_road[self.feed.stop]], minlength=len(self.feed.trip_id)) > 0


def select(feeds: list[PlacedFeed], when: datetime, window: int, max_walk: float) -> tuple[Timetable, np.ndarray]:
    """The timetable from a local time on, and for each of its stops the feed and the stop that it stands for."""
    zones, counts = np.unique(np.concatenate([one.feed.stop_zone[one.on_road] for one in feeds]), return_counts=True)
    local = _zone(zones[counts.argmax()], timezone.utc)
    parts: dict[str, list[np.ndarray]] = defaultdict(list)
    stop_count = station_count = trip_count = 0
    for number, placed in enumerate(feeds):
        feed = placed.feed
        trip, rows, shift = _stop_times(placed, when.replace(tzinfo=local), 60 * (window + MOST_MINUTES))
        source, stop, transfers = _split_stops(feed, rows)
        part = {
            "stop_xy": placed.stop_xy[source],
            "stop_station": feed.stop_station[source] + station_count,
            "trip": trip + trip_count,
            "stop": stop + stop_count,
            "arrival": feed.arrival[rows] + shift,
            "departure": feed.departure[rows] + shift,
            "boards": feed.boards[rows],
            "alights": feed.alights[rows],
            "transfers": transfers + np.array([stop_count, stop_count, 0]),
            "source": np.column_stack([np.full(len(source), number), source]),
        }
        for name, array in part.items():
            parts[name].append(array)
        stop_count += len(source)
        station_count += len(feed.stop_station)
        trip_count += trip.max(initial=0) + 1
        check_size(sum(map(len, parts["trip"])))
    joined = {name: np.concatenate(arrays) for name, arrays in parts.items()}
    sources = joined.pop("source")
    return Timetable(when.isoformat(timespec="minutes"), window, max_walk, **joined), sources


def _zone(name: str, otherwise: tzinfo | None) -> tzinfo | None:
    try:
        return zoneinfo.ZoneInfo(str(name))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return otherwise


def vehicle_trips(feed: Feed, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each departure of the `chosen` trips: its first stop time, its last, and the seconds to add to them."""
    first = feed.trip.searchsorted(np.arange(len(chosen) + 1, dtype=feed.trip.dtype))
    chosen = chosen & (np.diff(first) > 0)
    repeated, start, end, headway = feed.frequencies[chosen[feed.frequencies[:, 0]]].T
    counts = np.maximum((end - start - 1) // headway + 1, 1)
    check_size(counts.sum())
    row = runs.owners(counts)
    starts = start[row] + headway[row] * runs.counting_from(0, counts)
    single = np.setdiff1d(np.flatnonzero(chosen), repeated)
    trips = np.append(single, repeated[row])
    shifts = np.append(np.zeros_like(single), starts - feed.departure[first[repeated[row]]])
    return first[trips], first[trips + 1] - 1, shifts


def _stop_times(placed: PlacedFeed, when: datetime, end: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each stop time up to `end` seconds after `when`: a trip number, its row in the feed, and its shift."""
    feed, near = placed.feed, ~np.isnan(placed.stop_xy[placed.feed.stop, 0])
    useful = np.bincount(feed.trip[near], minlength=len(feed.trip_id)) > 1
    days_back = (int(feed.arrival.max()) + feed.frequencies[:, 2].max(initial=0)) // DAY_SECONDS + 1
    found = []
    for day in range(max(1, when.toordinal() - days_back), min(when.toordinal() + 1, date.max.toordinal()) + 1):
        # A service day starts 12 hours before its noon, which is not midnight when the clocks change.
        noon = datetime.combine(date.fromordinal(day), time(12), _zone(feed.zone, when.tzinfo))
        first, last, shift = vehicle_trips(feed, feed.trips_on(day) & useful)
        shift += round(noon.timestamp() - DAY_SECONDS / 2 - when.timestamp())
        under_way = (feed.arrival[last] + shift >= 0) & (feed.departure[first] + shift <= end)
        found.append(np.array([first, last, shift])[:, under_way])
    first, last, shift = np.hstack(found)
    counts = last + 1 - first
    near_before = np.append(0, near.cumsum())
    check_size((near_before[last + 1] - near_before[first]).sum())
    trip, rows = runs.owners(counts), runs.counting_from(first, counts)
    kept = near[rows] & (feed.departure[rows] + shift[trip] >= 0) & (feed.arrival[rows] + shift[trip] <= end)
    return trip[kept], rows[kept], shift[trip[kept]]


def _split_stops(feed: Feed, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gives a route or trip a copy of each stop at which a transfer names it, so that rules join plain stops.

    Returns the feed's stop behind each copy, the copy of each stop time, and the transfers between copies.
    """
    stop, trip = feed.stop[rows].astype(np.int64), feed.trip[rows]
    rules = feed.transfers[np.isin(feed.transfers[:, [0, 3]], stop).all(axis=1)]
    named, size = rules[:, :6].reshape(-1, 3), len(feed.trip_id) + 1
    route = feed.trip_route[trip]
    by_route = np.isin(stop * size + route, named[:, 0] * size + named[:, 1])
    by_trip = np.isin(stop * size + trip, named[:, 0] * size + named[:, 2])
    route, trip = np.where(by_route, route, ANY), np.where(by_trip, trip, ANY)
    _, example, copy = np.unique((stop * size + route + 1) * size + trip + 1, return_index=True, return_inverse=True)

    copies = defaultdict(list)
    if len(rules):
        for number, (at, of_route, of_trip) in enumerate(np.column_stack([stop, route, trip])[example].tolist()):
            for key in {(at, ANY, ANY), (at, of_route, ANY), (at, ANY, of_trip)}:
                copies[key].append(number)
    seconds = {
        pair: rule[6]
        for rule in map(tuple, rules.tolist())
        for pair in itertools.product(copies[rule[:3]], copies[rule[3:6]])
    }
    transfers = [(*pair, least) for pair, least in seconds.items() if least != WALK]
    return stop[example], copy, np.array(transfers, dtype=int).reshape(-1, 3)
