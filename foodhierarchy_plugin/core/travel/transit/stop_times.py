"""Reads stop_times.txt: puts it in order, fills in blank times, and leaves out the trips that cannot be right."""

from __future__ import annotations

from typing import Any

import numpy as np

from foodhierarchy_plugin.core.errors import examples
from foodhierarchy_plugin.core.travel.transit.feed import DAY_SECONDS
from foodhierarchy_plugin.core.travel.transit.files import FeedFiles
from foodhierarchy_plugin.core.travel.transit.tables import Table

_NOT_AVAILABLE = 1
_ON_DEMAND = ("location_id", "location_group_id", "start_pickup_drop_off_window")


class StopTimes:
    def __init__(
        self, files: FeedFiles, trip_ids: np.ndarray, has_service: np.ndarray, stop_ids: np.ndarray, degrees: np.ndarray
    ) -> None:
        required = ["trip_id", "stop_id", "stop_sequence", "arrival_time", "departure_time"]
        optional = ["pickup_type", "drop_off_type", "shape_dist_traveled", *_ON_DEMAND]
        self._table = table = Table(files, "stop_times.txt", required, optional)
        self.flaws: list[str] = []
        self._flawed_ids: set[str] = set()
        trip, stop = table.rows_in("trip_id", trip_ids), table.rows_in("stop_id", stop_ids) % len(degrees)
        sequence = table.numbers("stop_sequence")
        arrival, departure = table.seconds("arrival_time"), table.seconds("departure_time")

        scheduled = ~np.any([table.filled(column) for column in _ON_DEMAND], axis=0)
        self.on_demand_count = len(np.setdiff1d(trip[~scheduled], trip[scheduled]))
        self._note(scheduled & np.isnan(degrees[stop, 0]), "stop_id", "Stops have no position in stops.txt")
        wrong = self._note(trip < 0, "trip_id", "Trips are not in trips.txt")
        wrong |= self._note(~np.append(has_service, True)[trip], "trip_id", "Trips have a service_id in no calendar")
        wrong |= self._note(np.isnan(sequence), "stop_sequence", "stop_sequence is no number")
        for column, seconds in (("arrival_time", arrival), ("departure_time", departure)):
            wrong |= self._note(np.isnan(seconds) & table.filled(column), column, f"{column} is not HH:MM:SS")
        rows = np.flatnonzero(scheduled & ~np.isin(trip, trip[wrong]))
        rows = rows[np.lexsort((sequence[rows], trip[rows]))]

        times = np.column_stack([arrival[rows], departure[rows]])
        times = np.where(np.isnan(times), times[:, ::-1], times)
        first, last = np.diff(trip[rows], prepend=-1) != 0, np.diff(trip[rows], append=-1) != 0
        repeated = ~first & (np.diff(sequence[rows], prepend=-1) == 0)
        visits = np.column_stack([stop[rows], np.nan_to_num(times)])
        differing = repeated & (visits != np.roll(visits, 1, axis=0)).any(axis=1)
        faults = {
            "Trips have a stop_sequence twice": differing,
            "Trips have no time at their first or last stop": (first | last) & np.isnan(times[:, 0]),
        }
        times[~repeated], backwards = _past_midnight(times[~repeated], trip[rows[~repeated]])
        faults["Trips go back in time"] = np.isin(trip[rows], backwards)
        for phrase, faulty in faults.items():
            self._note(rows[faulty], "trip_id", phrase)
        kept = ~repeated & ~np.isin(trip[rows], trip[rows[np.any(list(faults.values()), axis=0)]])
        rows, times = rows[kept], times[kept]
        _interpolate(times, degrees[stop[rows]], table.numbers("shape_dist_traveled")[rows])

        self.flawed_share = len(self._flawed_ids) / max(1, len(self._flawed_ids.union(trip_ids[np.unique(trip[rows])])))
        self.columns: dict[str, Any] = {
            "trip": trip[rows],
            "stop": stop[rows],
            "arrival": times[:, 0].astype(np.int32),
            "departure": times[:, 1].astype(np.int32),
            "boards": table.numbers("pickup_type")[rows] != _NOT_AVAILABLE,
            "alights": table.numbers("drop_off_type")[rows] != _NOT_AVAILABLE,
        }

    def _note(self, rows: np.ndarray, column: str, phrase: str) -> np.ndarray:
        """Record a flaw of some rows, given as a mask or by number."""
        if rows.any() if rows.dtype == bool else len(rows):
            self.flaws.append(f"{phrase}: {examples(sorted(set(self._table.texts(column)[rows])), 3)}.")
            self._flawed_ids.update(self._table.texts("trip_id")[rows])
        return rows


def _past_midnight(times: np.ndarray, trip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some feeds write 00:05 for 24:05. Gives the times without that, and the trips that still go back in time."""
    known = ~np.isnan(times)
    seconds, owner = times[known], np.repeat(trip, known.sum(axis=1))
    goes_on = np.diff(owner, prepend=-1) == 0
    midnights = np.cumsum(goes_on & (np.diff(seconds, prepend=0) < -DAY_SECONDS / 2))
    times[known] = seconds = seconds + DAY_SECONDS * (
        midnights - np.maximum.accumulate(np.where(goes_on, 0, midnights))
    )
    return times, owner[goes_on & (np.diff(seconds, prepend=0) < 0)]


def _interpolate(times: np.ndarray, degrees: np.ndarray, travelled: np.ndarray) -> None:
    """Fill blank times by distance: along the shape where the feed gives that, or else in straight lines."""
    timed, blank = np.flatnonzero(~np.isnan(times[:, 0])), np.flatnonzero(np.isnan(times[:, 0]))
    if not len(blank):
        return
    gap = timed.searchsorted(blank) - 1
    before, after = timed[gap], timed[gap + 1]
    east, north = ((np.diff(degrees, axis=0) + 180) % 360 - 180).T
    # The small term spaces stops evenly where their positions say nothing.
    straight = np.nan_to_num(np.hypot(east * np.cos(np.radians(degrees[1:, 1])), north)) + 1e-8
    along_shape = np.diff(travelled)
    has_shape = np.logical_and.reduceat(np.append(along_shape >= 0, False), timed)[gap]
    has_shape &= travelled[after] > travelled[before]
    position = np.append(0, straight.cumsum())
    start, here, end = (np.where(has_shape, travelled[rows], position[rows]) for rows in (before, blank, after))
    duration = times[after, 0] - times[before, 1]
    times[blank] = np.round(times[before, 1] + duration * (here - start) / (end - start))[:, None]
