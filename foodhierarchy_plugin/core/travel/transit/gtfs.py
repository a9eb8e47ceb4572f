"""Reads a GTFS feed by the specification (gtfs.org/schedule/reference). Routes of every type count alike."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.travel.transit.feed import (
    ANY,
    BOARDING_SECONDS,
    DAY_SECONDS,
    FORBIDDEN,
    REMEDY,
    WALK,
    Feed,
)
from foodhierarchy_plugin.core.travel.transit.files import FeedFiles
from foodhierarchy_plugin.core.travel.transit.stop_times import StopTimes
from foodhierarchy_plugin.core.travel.transit.tables import Table

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TIMED, _MINIMUM_TIME, _NOT_POSSIBLE, _IN_SEAT, _NOT_IN_SEAT = 1, 2, 3, 4, 5


def read(files: FeedFiles) -> Feed:
    zone = min(filter(None, Table(files, "agency.txt", [], ["agency_timezone"]).texts("agency_timezone")), default="")
    stop_ids, stops = _stops(files, zone)
    service_ids, calendars = _calendars(files)
    trips = Table(files, "trips.txt", ["trip_id", "service_id"], ["route_id"])
    trips.keep_one_row_for_each("trip_id")
    trip_ids, services = trips.texts("trip_id"), trips.rows_in("service_id", service_ids)
    route_ids, routes = np.unique(trips.texts("route_id"), return_inverse=True)
    times = StopTimes(files, trip_ids, services >= 0, stop_ids, stops["stop_degrees"])
    if not len(times.columns["trip"]):
        raise InputError(f"“{files.name}” has no trip with a timetable. {' '.join([*times.flaws, REMEDY])}")
    return Feed(
        zone=zone,
        **stops,
        trip_id=trip_ids.astype(str),
        trip_route=routes,
        trip_service=np.where(services >= 0, services, len(service_ids)),
        **times.columns,
        **calendars,
        frequencies=_frequencies(files, trip_ids),
        transfers=_transfers(files, stop_ids, stops["stop_station"], route_ids, trip_ids, times.columns),
        flaws=np.array(times.flaws, dtype=str),
        flawed_share=times.flawed_share,
        on_demand_count=times.on_demand_count,
    )


def _stops(files: FeedFiles, zone: str) -> tuple[np.ndarray, dict[str, Any]]:
    """One more stop is added at the end, with no position, to stand for every id that the file lacks."""
    table = Table(files, "stops.txt", ["stop_id", "stop_lat", "stop_lon"], ["parent_station", "stop_timezone"])
    table.keep_one_row_for_each("stop_id")
    ids = table.texts("stop_id")
    parent = table.rows_in("parent_station", ids)
    station = np.where(parent >= 0, parent, np.arange(len(ids)))
    degrees = np.column_stack([table.numbers("stop_lon"), table.numbers("stop_lat")])
    degrees[~(np.abs(degrees) <= (180, 90)).all(axis=1) | (degrees == 0).all(axis=1)] = np.nan
    degrees = np.where(np.isnan(degrees), degrees[station], degrees)
    zones = np.where(table.filled("stop_timezone"), table.texts("stop_timezone"), zone)[station]
    return ids, {
        "stop_degrees": np.vstack([degrees, [np.nan, np.nan]]),
        "stop_station": np.append(station, len(ids)),
        "stop_zone": np.append(zones, zone).astype(str),
    }


def _calendars(files: FeedFiles) -> tuple[np.ndarray, dict[str, Any]]:
    weeks = Table(files, "calendar.txt", ["service_id", "start_date", "end_date", *_WEEKDAYS])
    dates = Table(files, "calendar_dates.txt", ["service_id", "date", "exception_type"])
    weeks.keep_one_row_for_each("service_id")
    dates.keep_one_row_for_each("service_id", "date")
    ids = np.union1d(weeks.texts("service_id"), dates.texts("service_id"))
    first, last = weeks.days("start_date"), weeks.days("end_date")
    flags = [weeks.codes(day, (0, 1), blank=0) * (first <= last) for day in _WEEKDAYS]
    added = dates.codes("exception_type", (1, 2)) == 1
    return ids, {
        "weeks": np.column_stack([weeks.rows_in("service_id", ids), first, last, *flags]),
        "exceptions": np.column_stack([dates.rows_in("service_id", ids), dates.days("date"), added]),
    }


def _frequencies(files: FeedFiles, trip_ids: np.ndarray) -> np.ndarray:
    table = Table(files, "frequencies.txt", ["trip_id", "start_time", "end_time", "headway_secs"])
    trip, headway = table.rows_in("trip_id", trip_ids), table.numbers("headway_secs")
    start, end = table.seconds("start_time"), table.seconds("end_time")
    table.check("start_time", start >= 0, "times as HH:MM:SS")
    table.check("end_time", end >= 0, "times as HH:MM:SS")
    table.check("headway_secs", np.isfinite(headway) & (headway >= 1), "seconds above 0")
    end = np.where(end < start, end + DAY_SECONDS, end)
    return np.unique(np.column_stack([trip, start, end, headway])[trip >= 0].astype(int), axis=0)


def _transfers(
    files: FeedFiles,
    stop_ids: np.ndarray,
    station: np.ndarray,
    route_ids: np.ndarray,
    trip_ids: np.ndarray,
    times: dict[str, Any],
) -> np.ndarray:
    ids = {"stop": stop_ids, "route": route_ids, "trip": trip_ids}
    keys = {f"{side}_{kind}_id": ids[kind] for side in ("from", "to") for kind in ids}
    table = Table(files, "transfers.txt", [], [*keys, "transfer_type", "min_transfer_time"])
    kind, least = table.codes("transfer_type", range(6), blank=0), table.numbers("min_transfer_time")
    rules = pd.DataFrame({key: np.where(table.filled(key), table.rows_in(key, keys[key]), ANY) for key in keys})
    dangling = np.any([table.filled(key) & (rules[key] == ANY) for key in keys], axis=0)
    rules["seconds"] = np.select(
        [np.isin(kind, (_TIMED, _IN_SEAT)), (kind == _MINIMUM_TIME) & (least >= 0), kind == _NOT_POSSIBLE],
        [0, least.clip(BOARDING_SECONDS, FORBIDDEN), FORBIDDEN],
        WALK,
    )
    rules = rules[~dangling & (kind != _NOT_IN_SEAT)].assign(rank=0)
    stops_of_trip = pd.Series(times["stop"]).groupby(times["trip"])
    # A rule for a station holds for all its stops.
    own = np.arange(len(station))
    members = pd.DataFrame({"named": np.append(own, station), "member": np.append(own, own)}).drop_duplicates()
    for side, ends in (("from", stops_of_trip.last()), ("to", stops_of_trip.first())):
        stop, route, trip = (f"{side}_{kind}_id" for kind in ids)
        # Staying seated names no stop: it is where one trip ends and the next begins.
        rules[stop] = rules[stop].where(rules[stop] != ANY, ends.reindex(rules[trip], fill_value=ANY).to_numpy())
        rules = rules.merge(members, left_on=stop, right_on="named")
        # The specification's order: a trip outranks two routes, and a route any number of stops.
        rules["rank"] += np.select([rules[trip] != ANY, rules[route] != ANY], [9, 3]) + (rules[stop] == rules["member"])
        rules[route] = rules[route].where(rules[trip] == ANY, ANY)
        rules[stop] = rules.pop("member")
        del rules["named"]
    return rules.sort_values(["rank", "seconds"])[[*keys, "seconds"]].to_numpy(dtype=int)
