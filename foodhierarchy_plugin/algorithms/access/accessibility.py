"""Count, over the road network, whose service areas cover each location."""

from __future__ import annotations

from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.access import accessibility_outputs as outputs
from foodhierarchy_plugin.algorithms.access import measures, non_routable, uncertainty
from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.travel import columns, parameters, trip_ends
from foodhierarchy_plugin.algorithms.travel.columns import amounts_or_zero, categories
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.algorithms.travel.road_settings import unit_of
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.travel.travel import METRES, MINUTES, Unit
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.runtime.remote import core, reports

_SINGLE_LIMIT = {METRES: "SINGLE_RADIUS", MINUTES: "SINGLE_MINUTES"}


class Accessibility(Algorithm):
    identifier = "accessibility"
    title = "Food accessibility"
    section = Group.ACCESS
    keywords = ("access", "network", "catchment", "service area", "gini", "gravity", "2sfca", "nearest")
    worker_modules = (*parameters.WORKER_MODULES, core.access.accessibility)
    description = (
        "Counts at each location the retailers whose own radius reaches it along the roads, in all (access) and "
        "for each level (access_1…). Beside that stand the count if every retailer had one radius (single), the "
        "difference (diff) and the distance to the nearest retailer (nearest_m).\n\n"
        "A trip is the straight walk to the nearest point on a road, the way along the roads, and the straight walk "
        "to the retailer, in metres on the ellipsoid whatever the CRS.\n\n"
        "A location with no road near it is NULL; one with nothing in reach is 0. near_edge is 1 where the data were "
        "cut off nearby, and retailers beyond the cut would probably count."
    )

    def declare(self) -> list[Any]:
        return [
            parameters.network(),
            *parameters.travel(),
            *parameters.retailers(),
            parameters.level_field(),
            *parameters.locations(),
            declare.field(
                "POPULATION_FIELD",
                "Population",
                "The people at each location, for the mean and Gini by population and the floating catchment.",
                "LOCATIONS",
                declare.NUMERIC,
                optional=True,
            ),
            declare.choice(
                "MEASURE",
                "Measure",
                "count: the retailers in reach. gravity: each counts less the further it is. "
                "floating_catchment: retailers per person, each shared among the people in its reach.",
                ["count", "gravity", "floating_catchment"],
            ),
            *declare.advanced(
                declare.field(
                    "CATEGORY_FIELD",
                    "Category",
                    "Adds a field a_<category> for each value, such as healthy and less healthy.",
                    "RETAILERS",
                    optional=True,
                ),
                declare.field(
                    "WEIGHT_FIELD",
                    "Weight",
                    "What each retailer counts for, such as its floor area.",
                    "RETAILERS",
                    declare.NUMERIC,
                    optional=True,
                ),
                declare.source(
                    "LEVEL_TABLE",
                    "Level table",
                    "From the clustering. Gravity takes each level's fitted decay from it.",
                    declare.TABLE,
                    optional=True,
                ),
                declare.number(
                    "SINGLE_RADIUS",
                    "Single radius to compare with (m)",
                    "The one radius of a usual study. By default the smallest, or the median of estimated reaches.",
                    optional=True,
                ),
                declare.number(
                    "SINGLE_MINUTES",
                    "Single time limit to compare with (min)",
                    "The same for limits in minutes.",
                    optional=True,
                ),
                declare.flag(
                    "UNCERTAINTY",
                    "Add the expected count and its interval",
                    "From a classified layer's level probabilities: expected, and a 95% interval from low to high.",
                ),
            ),
            *parameters.routing(),
            declare.sink("OUTPUT", "Food accessibility", "The locations with their accessibility.", optional=True),
            declare.raster(
                "OUTPUT_RASTER",
                "Food accessibility as a raster",
                "A GeoTIFF of the generated grid's access, much faster than its polygons.",
            ),
            declare.sink(
                "OUTPUT_NON_ROUTABLE",
                "Non-routable features",
                "The locations and retailers that could not be counted, with the reason.",
                declare.POINTS,
                optional=True,
                by_default=False,
            ),
            declare.report(),
            declare.number_output("TOTAL", "Total accessibility"),
            declare.number_output("TOTAL_LOW", "Low end of the total's 95% interval, for uncertain reaches"),
            declare.number_output("TOTAL_HIGH", "High end of that interval"),
            declare.number_output("SURE_TOTAL", "Total of the retailers known to be open"),
            declare.number_output("MEAN", "Mean accessibility"),
            declare.number_output("GINI", "Gini coefficient"),
            declare.number_output("SINGLE_TOTAL", "Total under a single radius"),
            declare.number_output("SINGLE_GINI", "Gini coefficient under a single radius"),
            declare.number_output("POPULATION_MEAN", "Mean accessibility by population"),
            declare.number_output("POPULATION_GINI", "Gini coefficient by population"),
            declare.number_output("LOCATION_COUNT", "Locations measured"),
            declare.number_output("NEAR_EDGE_COUNT", "Locations near the edge of the data"),
            declare.number_output("NON_ROUTABLE_LOCATIONS", "Locations that are not routable"),
            declare.number_output("NON_ROUTABLE_RETAILERS", "Retailers that are not routable"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        measure, unit = job.choice("MEASURE"), unit_of(job)
        _check_options(job, measure, unit)
        job.stage("Reading the roads and retailers", 10)
        network = Network.read(job)
        fields = [job.text(name) for name in ("LEVEL_FIELD", "CATEGORY_FIELD", "WEIGHT_FIELD")] + [*uncertainty.FIELDS]
        retailers = trip_ends.read_retailers(job, network, None if job.flag("UNCERTAINTY") else fields)
        table, limits = retailers.table, retailers.limits
        level_of, members = trip_ends.read_levels(job, table), categories(table, job.text("CATEGORY_FIELD"))
        members = {name: retailers.shops.in_any_row(rows) for name, rows in members.items()}
        weights = amounts_or_zero(job, table, job.text("WEIGHT_FIELD")) if job.given("WEIGHT_FIELD") else None
        doubt = uncertainty.read(job, table, limits, level_of, in_metres=unit == METRES)
        is_estimated = doubt is not None and doubt["levels"] is None
        single = (
            job.number(_SINGLE_LIMIT[unit]) if job.given(_SINGLE_LIMIT[unit]) else _usual_limit(limits, is_estimated)
        )
        decays = measures.decay_terms(job, unit, retailers, level_of, single) if measure == "gravity" else None
        if is_estimated and measure != "count":
            job.note("This measure takes each retailer's middle estimate as its reach, and so has no interval.")
        locations, field = trip_ends.read_locations(job, network), job.text("POPULATION_FIELD")
        population = columns.population(job, locations.table, field) if locations and field else None

        job.stage("Preparing the road graph", 65)
        travel = network.travel(job)
        locations = locations or trip_ends.grid_among_roads(job, network, travel)
        job.stage("Searching the roads", 85)
        found = job.call(
            core.access.accessibility.measure,
            travel,
            locations_xy=locations.xy,
            retailers_xy=retailers.xy,
            limits=limits,
            weights=np.ones(len(table)) if weights is None else weights,
            level_of=level_of,
            categories=members,
            single_limit=single,
            decays=decays,
            demand=population if measure == "floating_catchment" else None,
            doubt=doubt if measure == "count" else None,
            known_open=retailers.hours.open if retailers.hours else None,
        )
        on_road, retailer_on_road = found["routable_locations"], found["routable_retailers"]
        trip_ends.check_on_road(job, network, table, retailer_on_road, "retailer")
        trip_ends.check_on_road(job, network, locations.table, on_road[locations.reported], "location")

        numbers = outputs.numbers(found, locations.reported, population)
        if numbers["NEAR_EDGE_COUNT"]:
            job.warn(
                f"{numbers['NEAR_EDGE_COUNT']:,} of {numbers['LOCATION_COUNT']:,} locations lie near where the roads "
                "or retailers were cut off, so their count may be too low (near_edge). Use data that reach further."
            )
        job.write("OUTPUT", outputs.layer(job, found, locations, unit))
        if locations.cells and job.given("OUTPUT_RASTER"):
            content = locations.cells.geotiff(found["access"], outputs.measure_name(job, locations))
            job.write_raster("OUTPUT_RASTER", content, styles.graduated_raster(found["access"]))
        job.write("OUTPUT_NON_ROUTABLE", non_routable.listing(network, locations, on_road, retailers, retailer_on_road))
        counted = retailer_on_road & ~np.isnan(limits)
        job.report(
            reports.access.accessibility.page,
            found,
            measured=locations.reported & on_road,
            numbers=numbers,
            measure=outputs.measure_name(job, locations).lower() + ("" if weights is None else ", weighted"),
            unit=unit,
            single_limit=single,
            retailer_levels=level_of[counted],
            retailer_limits=limits[counted],
            population=population,
            noun=outputs.population_noun(job, locations),
        )
        return numbers


def _usual_limit(limits: np.ndarray, is_estimated: bool) -> float:
    """The smallest. Among estimated reaches that is an outlier, so they give their median."""
    known = limits[limits > 0]
    return float(np.quantile(known, 0.5 if is_estimated else 0, method="lower")) if len(known) else 0.0


def _check_options(job: Job, measure: str, unit: Unit) -> None:
    if measure == "floating_catchment" and not job.given("POPULATION_FIELD"):
        raise InputError("The floating catchment shares retailers among people. Give LOCATIONS and POPULATION_FIELD.")
    if measure != "count" and job.flag("UNCERTAINTY"):
        raise InputError("The uncertainty is that of the count. Set MEASURE to count, or turn UNCERTAINTY off.")
    others = (name for own, name in _SINGLE_LIMIT.items() if own != unit)
    job.refuse_unused(f"Its limits are in {unit.symbol}: give {_SINGLE_LIMIT[unit]} instead.", *others)
    if job.given("LOCATIONS"):
        job.refuse_unused("No grid is generated when LOCATIONS are given.", "CELL_SIZE", "OUTPUT_RASTER")
    if unit == MINUTES or not (measure == "gravity" or job.flag("UNCERTAINTY")):
        job.mark_unused("LEVEL_TABLE")
