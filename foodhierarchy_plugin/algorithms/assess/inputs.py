"""The assessment's layers, all read and checked before the slow work."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from qgis.core import QgsGeometry

from foodhierarchy_plugin.algorithms.assess import moments, proposals, residents
from foodhierarchy_plugin.algorithms.assess.parameters import LIMITS
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import categories, place_names
from foodhierarchy_plugin.algorithms.plan.people import Areas, read_people
from foodhierarchy_plugin.algorithms.shops import Shops, read_shops
from foodhierarchy_plugin.algorithms.travel import road_settings, timetable, trip_ends
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.core.assess.study import BIKE, BUS, DRIVE, WALK, Proposal
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.plan.people import People
from foodhierarchy_plugin.core.travel.travel import MINUTES
from foodhierarchy_plugin.layers import credits
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.row_order import by_position
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.reports.assess.facts import Group

_NEEDS = {
    WALK: ("GTFS", "NO_CAR_FIELD", "OLDER_FIELD", "OLDER_SPEED"),
    BIKE: ("BIKE_SPEED",),
    DRIVE: ("SPEED_FIELD", "DEFAULT_SPEED"),
}


@dataclass
class Inputs:
    networks: dict[str, Network]
    """For each mode that the roads serve."""
    retailers: Table
    shops_xy: np.ndarray
    shops: Shops
    healthy: categories.Healthy
    counted: np.ndarray
    """The healthy retailers, each shop once."""
    areas: Areas
    outlines: list[QgsGeometry]
    people: People
    no_car: np.ndarray | None
    groups: list[Group]
    candidates: Table | None
    candidates_xy: np.ndarray | None
    proposals: list[Proposal]

    @property
    def network(self) -> Network:
        return next(iter(self.networks.values()))

    @property
    def plane(self) -> Plane:
        return self.network.plane


def read(job: Job) -> Inputs:
    moments.given_date(job)
    job.stage("Reading the roads and retailers", 8)
    networks = _networks(job)
    network = next(iter(networks.values()))
    plane, retailers = network.plane, job.table("RETAILERS")
    xy = plane.points(retailers)
    network.shop_layers.append((retailers.name, xy))
    shops = read_shops(job, retailers, xy)
    healthy = categories.healthy(job, retailers, categories.Choice.read(job), shops)
    if not healthy.rows.any():
        raise InputError(categories.none_healthy(retailers, healthy))

    job.stage("Spreading the people", 15)
    areas = Areas.read(job, trip_ends.read_locations(job, network))
    outlines, no_car = plane.geometries(areas.table), residents.no_car_shares(job, areas)
    candidates, candidates_xy = _candidates(job, plane)
    return Inputs(
        networks=networks,
        retailers=retailers,
        shops_xy=xy,
        shops=shops,
        healthy=healthy,
        counted=healthy.rows & ~shops.repeated,
        areas=areas,
        outlines=outlines,
        no_car=no_car,
        groups=residents.groups_of(job, areas, no_car),
        candidates=candidates,
        candidates_xy=candidates_xy,
        proposals=proposals.read(job, plane),
        people=read_people(job, plane, areas, outlines, job.number("CELL_SIZE")),
    )


def _networks(job: Job) -> dict[str, Network]:
    if job.given("GTFS"):
        timetable.prepare(job)
    else:
        job.refuse_unused("It needs a timetable, as GTFS.", LIMITS[BUS], "WINDOW", "MAX_WALK")
    table = road_settings.read_roads(job, "NETWORK", [*place_names.STREET_FIELDS, *credits.FIELDS])
    served, plane = road_settings.modes_served(table), job.plane(table)
    only = f"“{table.name}” holds only the roads to {' and '.join(served)}. Import the roads for all (MODE)."
    for mode in _NEEDS.keys() - served:
        job.refuse_unused(only, LIMITS[mode], *_NEEDS[mode])
    if len(served) < len(_NEEDS):
        job.warn(f"The other ways of travelling are left out: {only}")
    speed = job.number("WALK_SPEED")
    return {mode: Network(*road_settings.lines_and_rules(job, table, mode, MINUTES, speed), plane) for mode in served}


def _candidates(job: Job, plane: Plane) -> tuple[Table | None, np.ndarray | None]:
    if not job.given("CANDIDATES"):
        return None, None
    table = job.table("CANDIDATES")
    xy = plane.points(table)
    order = by_position(table, xy)
    return table.take(order), xy[order]
