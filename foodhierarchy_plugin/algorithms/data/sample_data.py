"""A simulated city to try the tools on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem

from foodhierarchy_plugin.algorithms.data.appearance import (
    ATTRIBUTE_ALIASES,
    COMMON_ALIASES,
    HIDDEN,
    OWN_ALIASES,
    SYMBOLS,
)
from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core.data.sample.plans import PLANS
from foodhierarchy_plugin.core.levels import LEVEL_FIELD, RADIUS_FIELD
from foodhierarchy_plugin.core.travel.directions import NAMES
from foodhierarchy_plugin.layers import road_fields, shapes, styles
from foodhierarchy_plugin.layers.output import Output, as_integers, plain_table
from foodhierarchy_plugin.layers.projection import WGS84, conversion, transformed
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.layers.shapes import point_geometries
from foodhierarchy_plugin.runtime.remote import core

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.data.sample.city import City

# In the open sea, so that nobody takes it for a real place, and where a UTM metre is a true metre.
_CRS, _ORIGIN = "EPSG:32631", (680_000, 300_000)
_ALIASES = {
    **COMMON_ALIASES,
    **ATTRIBUTE_ALIASES,
    **road_fields.ALIASES,
    **OWN_ALIASES,
    "population": "Population",
    LEVEL_FIELD: "True level",
    RADIUS_FIELD: "True radius (m)",
    "price_m2": "Housing price per m²",
}
_LAYERS = (
    ("RETAILERS", "retailers", "Food retailers with the fifteen attributes of Chen et al., and hours.", declare.POINTS),
    ("NETWORK", "roads", "Roads with directions and speeds.", declare.LINES),
    ("SURVEY", "survey", "One row for each answer: the retailer's id and the minutes by each mode.", declare.TABLE),
    ("LOCATIONS", "population grid", "Square cells over the city, with their population.", declare.POLYGONS),
    ("TRUTH", "true levels", "Each retailer's true level and radius, to check results against.", declare.POINTS),
    ("PARKING", "parking lots", "For “Retailer attributes”.", declare.POINTS),
    ("METRO", "metro stations", "For “Retailer attributes”.", declare.POINTS),
    ("BUS", "bus stops", "For “Retailer attributes”.", declare.POINTS),
    ("CENTRES", "shopping centres", "For “Retailer attributes”.", declare.POLYGONS),
    ("BUILDINGS", "buildings", "For “Retailer attributes”.", declare.POLYGONS),
    ("HOUSING", "housing prices", "Districts with a price in the field price_m2.", declare.POLYGONS),
)


class SampleData(Algorithm):
    identifier = "sampledata"
    title = "Create a simulated city"
    section = Group.DATA
    keywords = ("sample", "example", "demo", "test", "synthetic")
    description = (
        "Makes a city to try the other tools on: roads, a river with a few bridges, food retailers, a customer survey, "
        "a bus timetable and a population grid. Everything in it is simulated, and it lies in the open sea.\n\n"
        "Each retailer has a true level, which follows from its attributes and from chance, so you can check "
        "what the tools find. Next, run the model “From survey to accessibility map” on the results."
    )
    worker_modules = (core.data.sample.city,)

    def declare(self) -> list[Any]:
        return [
            declare.choice(
                "SIZE",
                "Size",
                "town: 3,000 retailers on 150 km², for a first try. wuhan: 79,419 on 8,600 km², as in the paper.",
                list(PLANS),
            ),
            *declare.advanced(
                declare.number(
                    "SCALE",
                    "Times that size",
                    "Multiplies the area, the roads and the retailers, at the same density. For speed tests.",
                    1,
                    least=1,
                    most=20,
                    integer=True,
                )
            ),
            declare.seed(),
            *(
                declare.sink(name, f"Simulated {label}", help, kind, optional=True)
                for name, label, help, kind in _LAYERS
            ),
            declare.file_output(
                "GTFS",
                "Simulated bus timetable",
                "For travel by transit. Buses run from 06:00 to 23:00, and half of them at weekends.",
                "GTFS feeds (*.zip)",
            ),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        job.stage("Simulating the city", 50)
        city = job.call(
            core.data.sample.city.build_city,
            size=job.choice("SIZE"),
            scale=job.integer("SCALE"),
            seed=job.integer("SEED"),
        )
        job.stage("Making the layers")
        for done, (name, *_) in enumerate(_LAYERS):
            job.progress(done / len(_LAYERS))
            if job.given(name):
                job.write(name, _output(name, city))
        if job.given("GTFS"):
            job.write_file("GTFS", _bus_feed(job, city))
        job.info(
            f"Simulated {len(city['xy']):,} retailers, {len(city['roads']['speed']):,} road links and "
            f"{len(city['survey']['row']):,} survey answers. None of it is real."
        )
        return {}


def _bus_feed(job: Job, city: City) -> bytes:
    buses = core.data.sample.buses
    xy, lines = job.call(buses.lay_lines, job.choice("SIZE"), job.integer("SCALE"), job.integer("SEED"), city["roads"])
    to_degrees = conversion(QgsCoordinateReferenceSystem(_CRS), WGS84, job.context.transformContext())
    return job.call(buses.feed, transformed(xy + _ORIGIN, to_degrees), lines)


def _output(name: str, city: City) -> Output:

    def layer(geometries: list[Any], columns: dict[str, Any], style: Any = None) -> Output:
        rows = new_rows(geometries, geometries[0].wkbType(), QgsCoordinateReferenceSystem(_CRS))
        numbered = {"id": np.arange(len(rows)) + 1, **columns}
        return Output(rows, numbered, _ALIASES, style or styles.plain(*SYMBOLS[name]), name in HIDDEN)

    if name == "SURVEY":
        minutes = {mode: as_integers(column) for mode, column in city["survey"].items() if mode != "row"}
        aliases = {"id": "Retailer id", **{mode: f"Minutes by {mode}" for mode in minutes}, "walk": "Minutes on foot"}
        return plain_table({"id": city["survey"]["row"] + 1, **minutes}, aliases)
    if name == "NETWORK":
        roads = city["roads"]
        directions = [NAMES[sign] for sign in roads["direction"].tolist()]
        columns = {
            "highway": roads["highway"],
            road_fields.DIRECTION_FIELD: np.array(directions, dtype=object),
            road_fields.SPEED_FIELD: roads["speed"],
        }
        return layer(shapes.line_geometries(roads["vertices"] + _ORIGIN, roads["vertex_counts"]), columns)
    if name == "RETAILERS":
        return layer(point_geometries(city["xy"] + _ORIGIN), {**city["retailers"], "hours": city["hours"]})
    if name == "TRUTH":
        columns = {LEVEL_FIELD: city["levels"], RADIUS_FIELD: np.array(city["radii_m"], float)[city["levels"] - 1]}
        return layer(
            point_geometries(city["xy"] + _ORIGIN), columns, styles.levels(dict(enumerate(city["radii_m"], 1)))
        )
    if name in ("PARKING", "METRO", "BUS"):
        return layer(point_geometries(city["stops"][f"n_{name.lower()}"] + _ORIGIN), {})
    if name in ("CENTRES", "BUILDINGS"):
        return layer(shapes.polygon_geometries(city["centres" if name == "CENTRES" else "buildings"] + _ORIGIN), {})
    rings, field, column = {
        "HOUSING": (city["districts"], "price_m2", city["housing"]),
        "LOCATIONS": (city["cells"], "population", city["population"]),
    }[name]
    return layer(shapes.polygon_geometries(rings + _ORIGIN), {field: column}, styles.graduated(field, column))
