"""One run of `accessibility`: its inputs, the call to the worker, and the fields and numbers that it gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import measures, non_routable, places
from foodhierarchy_plugin.algorithms.network.columns import amounts_or_zero, categories
from foodhierarchy_plugin.algorithms.network.network import Network
from foodhierarchy_plugin.algorithms.network.road_settings import is_fastest
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.network.inequality import gini
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.layers.output import Output, whole
from foodhierarchy_plugin.layers.table import Table

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.network.accessibility import Measured

_MEASURE_NAMES = {
    "count": "Retailers in reach",
    "gravity": "Gravity score",
    "floating_catchment": "Retailers per person",
}
_DOUBT_ALIASES = {"expected": "Expected count", "low": "95% interval, low end", "high": "95% interval, high end"}


class AccessStudy:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.measure = job.choice("MEASURE")
        self.fastest = is_fastest(job)
        self._check_options()
        job.stage("Reading the roads and retailers", 10)
        self.network = Network.read(job)
        fields = [job.text(name) for name in ("LEVEL_FIELD", "CATEGORY_FIELD", "WEIGHT_FIELD")]
        self.retailers = places.read_retailers(job, self.network, None if job.flag("UNCERTAINTY") else fields)
        table, limits = self.retailers.table, self.retailers.limits
        self.level_of = places.read_levels(job, table)
        self.levels = np.unique(self.level_of[~np.isnan(self.level_of)]).astype(int)
        self.category_names, self.categories = categories(table, job.text("CATEGORY_FIELD"))
        self.weights = self._amounts(table, "WEIGHT_FIELD")
        single = "SINGLE_MINUTES" if self.fastest else "SINGLE_RADIUS"
        self.single_limit = (
            job.number(single) if job.given(single) else float(min(np.unique(limits[limits > 0]), default=0))
        )

        job.stage("Preparing the road graph", 65)
        self.locations = places.read_locations(job, self.network)
        self.population = self._amounts(self.locations.table, "POPULATION_FIELD")

    def run(self) -> dict[str, Any]:
        job, network, reported = self.job, self.network, self.locations.reported
        found = self._search()
        on_road = ~np.isnan(found["sums"][:, 0])
        places.check_on_road(job, network, self.retailers.table, found["retailer_on_road"], "retailer")
        places.check_on_road(job, network, self.locations.table, on_road[reported], "location")
        measured = reported & on_road
        numbers = self._numbers(found, measured)
        if numbers["NEAR_EDGE_COUNT"]:
            job.warn(
                f"{numbers['NEAR_EDGE_COUNT']:,} of {numbers['LOCATION_COUNT']:,} locations lie within the "
                "largest radius of the edge of the roads or retailers, so their count may be too low (near_edge). "
                "Unless that edge is a coast, use data that reach further."
            )
        job.write("OUTPUT", self._output(found, on_road))
        job.write(
            "OUTPUT_NON_ROUTABLE",
            non_routable.listing(network, self.locations, on_road, self.retailers, found["retailer_on_road"]),
        )
        counted = found["retailer_on_road"] & ~np.isnan(self.retailers.limits)
        job.report(
            "accessibility",
            numbers=numbers,
            measure=_MEASURE_NAMES[self.measure].lower() + ("" if self.weights is None else ", weighted"),
            fastest=self.fastest,
            single_limit=self.single_limit,
            levels=self.levels,
            retailer_levels=self.level_of[counted],
            retailer_limits=self.retailers.limits[counted],
            categories=list(self.category_names.values()),
            population=None if self.population is None else self.population[measured],
            **{name: found[name][measured] for name in ("sums", "single", "nearest", "near_edge")},
        )
        return numbers

    def _check_options(self) -> None:
        job = self.job
        if self.measure == "floating_catchment" and not job.given("POPULATION_FIELD"):
            raise InputError(
                "The floating catchment shares retailers among people. Give LOCATIONS and POPULATION_FIELD."
            )
        if self.measure != "count" and job.flag("UNCERTAINTY"):
            raise InputError("The uncertainty is that of the count. Set MEASURE to count, or turn UNCERTAINTY off.")
        if self.fastest and job.given("SINGLE_RADIUS"):
            raise InputError("SINGLE_RADIUS is in metres. With the fastest path, give SINGLE_MINUTES instead.")

    def _amounts(self, table: Table, parameter: str) -> np.ndarray | None:
        field = self.job.text(parameter)
        return amounts_or_zero(self.job, table, field) if field else None

    def _search(self) -> Measured:
        job, retailers = self.job, self.retailers
        options: dict[str, Any] = {}
        if self.measure == "gravity":
            options |= measures.decay_terms(job, retailers, self.level_of, self.single_limit)
        if self.measure == "floating_catchment":
            options["demand"] = self.population
        if job.flag("UNCERTAINTY"):
            options["level_chances"] = measures.level_chances(job, retailers, self.level_of)
        self.network.open()
        job.stage("Searching the roads", 85)
        return job.call(
            "core.network.accessibility.measure",
            graph=self.network.path,
            tolerance=self.network.point_tolerance,
            locations_xy=self.locations.xy,
            retailers_xy=retailers.xy,
            limits=retailers.limits,
            weights=np.ones(len(retailers.table)) if self.weights is None else self.weights,
            levels=self.level_of[:, None] == self.levels,
            categories=self.categories,
            single_limit=self.single_limit,
            **options,
        )

    def _numbers(self, found: Measured, measured: np.ndarray) -> dict[str, Any]:
        access, single = found["sums"][measured, 0], found["single"][measured]
        numbers = {
            "TOTAL": float(access.sum()),
            "MEAN": float(access.mean()),
            "GINI": gini(access),
            "SINGLE_TOTAL": float(single.sum()),
            "SINGLE_GINI": gini(single),
            "LOCATION_COUNT": int(measured.sum()),
            "NEAR_EDGE_COUNT": int(found["near_edge"][measured, 0].sum()),
            "NON_ROUTABLE_LOCATIONS": int((self.locations.reported & ~measured).sum()),
            "NON_ROUTABLE_RETAILERS": int((~found["retailer_on_road"]).sum()),
        }
        if self.population is not None and self.population[measured].any():
            numbers["POPULATION_MEAN"] = float(np.average(access, weights=self.population[measured]))
            numbers["POPULATION_GINI"] = gini(access, self.population[measured])
        return numbers

    def _output(self, found: Measured, on_road: np.ndarray) -> Output:
        name, rows = _MEASURE_NAMES[self.measure], np.flatnonzero(self.locations.reported)
        as_score = whole if self.measure == "count" and self.weights is None else np.asarray
        nearest_field, prefix, unit = ("near_min", "nearmin", "min") if self.fastest else ("nearest_m", "nearest", "m")
        scores = {
            "access": name,
            **{f"access_{level}": f"{name}, level {level}" for level in self.levels},
            **{field: f"{name}: {category}" for field, category in self.category_names.items()},
            "single": f"{name} under a single radius",
            "diff": "Difference from a single radius",
        }
        nearest = {
            nearest_field: f"Nearest retailer ({unit})",
            **{f"{prefix}_{level}": f"Nearest of level {level} ({unit})" for level in self.levels},
        }
        values = [*found["sums"].T, found["single"], found["sums"][:, 0] - found["single"]]
        columns = {
            **dict(zip(scores, map(as_score, values))),
            **dict(zip(nearest, found["nearest"].T)),
            "near_edge": np.ma.masked_array(found["near_edge"][:, 0], ~on_road),
            **found["uncertainty"],
        }
        for field, category in self.category_names.items():
            self.job.info(f"The category “{category}” is in the field {field}.")
        aliases = {**scores, **nearest, "near_edge": "May be cut short by the edge of the data", **_DOUBT_ALIASES}
        style = styles.graduated("access", values[0][rows], "No road nearby")
        return Output(
            self.locations.table.take(rows), {field: column[rows] for field, column in columns.items()}, aliases, style
        )
