"""An OpenStreetMap extract to the layers that the other tools take."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.data.appearance import COMMON_ALIASES, HIDDEN, SYMBOLS
from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.data.osm import places as kinds
from foodhierarchy_plugin.core.data.osm import roads
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.plan import food_types
from foodhierarchy_plugin.core.travel.directions import CLOSED
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.layers.osm import network, places
from foodhierarchy_plugin.layers.osm.extract import Extract, read
from foodhierarchy_plugin.layers.output import Output
from foodhierarchy_plugin.layers.shapes import line_vertices
from foodhierarchy_plugin.runtime.remote import core

CREDIT = "© OpenStreetMap contributors, ODbL"
_LAYERS = {
    "NETWORK": ("Roads", "With directions and speeds, which the network tools use by themselves.", declare.LINES),
    "RETAILERS": (
        "Food retailers",
        "Food shops, markets and places to eat, with their type, brand and opening hours.",
        declare.POINTS,
    ),
    "POIS": ("Points of interest", "All shops and named places, with a category, for site profiles.", declare.POINTS),
    "PARKING": ("Parking lots", "Those that are not private.", declare.POINTS),
    "METRO": ("Metro and rail stations", "Passenger stations of any railway.", declare.POINTS),
    "BUS": ("Bus stops", "One point for each side of the road.", declare.POINTS),
    "CENTRES": ("Shopping centres", "The outlines of malls.", declare.POLYGONS),
    "BUILDINGS": ("Buildings", "The outlines of buildings.", declare.POLYGONS),
}
# What belongs in each layer of points, and within how many metres two of one name are one place.
_POINTS = {
    "RETAILERS": (kinds.retailer, 15),
    "POIS": (kinds.point_of_interest, 15),
    "PARKING": (kinds.parking, 15),
    "METRO": (kinds.station, 300),
    "BUS": (kinds.bus_stop, 3),
}


class ImportOsm(Algorithm):
    identifier = "importosm"
    title = "Import an OpenStreetMap extract"
    section = Group.DATA
    keywords = ("osm", "pbf", "openstreetmap", "roads", "shops", "restaurants")
    description = (
        "Turns a .osm or .osm.pbf file into roads, food retailers and the layers that “Retailer attributes” takes. "
        "It needs no connection. A place that is mapped both as a point and as an area appears once.\n\n"
        "Take an extract that reaches well beyond your study area, since people cross its border to shop. "
        f"Maps made from it must say: {CREDIT}."
    )
    worker_modules = (core.data.osm.fragments,)

    def declare(self) -> list[Any]:
        return [
            declare.file(
                "INPUT", "OpenStreetMap file", "An extract of a city.", "OpenStreetMap (*.pbf *.osm);;All files (*.*)"
            ),
            declare.choice(
                "MODE",
                "Roads for",
                "all serves every way of travelling, and walks unless a tool is told otherwise. The others keep only "
                "the roads open to that mode, with its one-way rules and speeds.",
                ["all", "walk", "drive", "bike"],
            ),
            *declare.advanced(
                declare.number(
                    "SMALLEST_PIECE",
                    "Smallest cut-off piece of network to keep (m)",
                    "A point beside a fragment of road would seem to reach nothing, so pieces with less street than "
                    "this are left out. Islands keep theirs, and 0 keeps every road.",
                    2000,
                )
            ),
            *(declare.sink(name, *about, optional=True) for name, about in _LAYERS.items()),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        path = Path(job.text("INPUT"))
        job.stage("Reading the extract", 55)
        extract = read(path, job.given("BUILDINGS") or job.given("CENTRES"), job.progress)
        if not any(extract):
            raise InputError(f"“{path.name}” has no roads or places. Choose an extract of a town.")
        wanted = [name for name in _LAYERS if job.given(name)]
        for done, name in enumerate(wanted, 1):
            label = _LAYERS[name][0]
            job.stage(label, 55 + 35 * done / len(wanted))
            output = _roads(job, extract) if name == "NETWORK" else _places(job, extract, name)
            output.style, output.hidden = styles.plain(*SYMBOLS[name]), name in HIDDEN
            output.aliases = {**COMMON_ALIASES, **output.aliases}
            job.write(name, output)
            if name in ("NETWORK", "RETAILERS") and not len(output.rows):
                job.warn(f"{label}: “{path.name}” has none, so the layer is empty.")
            else:
                job.info(f"{label}: {len(output.rows):,}")
        job.info(f"Data {CREDIT}.")
        return {}


def _roads(job: Job, extract: Extract) -> Output:
    modes = roads.MODES if job.choice("MODE") == "all" else [job.choice("MODE")]
    found = network.find(extract, with_bollards="drive" in modes)
    directions = {mode: np.array([roads.direction(road.tags, mode) for road in found], dtype=int) for mode in modes}
    if found and job.number("SMALLEST_PIECE"):
        streets = np.array([roads.is_street(road.tags) for road in found])
        degrees, counts = line_vertices([road.line for road in found])
        kept = job.call(
            core.data.osm.fragments.without_fragments,
            degrees,
            counts,
            directions,
            streets,
            job.number("SMALLEST_PIECE"),
        )
        for mode in modes:
            if count := int(((kept[mode] == CLOSED) & (directions[mode] != CLOSED)).sum()):
                job.info(f"To {mode}, {words.counted(count, 'way')} left out, as cut off or with no way back.")
        directions = kept
    return network.layer(found, directions)


def _places(job: Job, extract: Extract, name: str) -> Output:
    if name in _POINTS:
        kind_of, namesakes_m = _POINTS[name]
        found = places.once_each(places.find(extract.nodes + extract.areas, kind_of), namesakes_m, job.progress)
        output = places.point_layer(found, "category" if name == "POIS" else "type")
        if name in ("RETAILERS", "POIS"):
            output.columns = {**output.columns, "brand": places.tagged(found, "brand")}
        if name == "RETAILERS":
            healthy = food_types.is_healthy(place.kind for place in found)
            output.columns = {**output.columns, "hours": places.tagged(found, "opening_hours"), "healthy": healthy}
        return output
    buildings = places.find(extract.areas, kinds.building)
    return places.polygon_layer(buildings if name == "BUILDINGS" else places.shopping_centres(extract, buildings))
